package expression

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"cel.dev/cel-go/cel"

	"homeostat"
	"homeostat-engines/kro/source"
)

// rendered checks the YAML as describe does, and renders it as a pass does. Its one variable is a Secret, `it`.
func rendered(t *testing.T, yaml string, hasSecrets bool) (string, error) {
	t.Helper()
	file, err := source.Parse("graph.yaml", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	template := NewTemplate(file.Documents[0])
	for _, e := range template.Expressions {
		NewChecker().With("it", cel.DynType).InTemplate(e)
	}
	if err := file.Err(); err != nil {
		t.Fatal(err)
	}
	it := FromObject(homeostat.Object{
		"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"creationTimestamp": "2024-05-06T07:08:09Z"},
		"data": map[string]any{"key": "aHVudGVyMg=="}, "a-b": json.Number("9007199254740993"), "none": nil,
	}, nil)
	value, err := template.Render(Scope{map[string]any{"it": it}, hasSecrets})
	encoded, _ := json.Marshal(value)
	return string(encoded), err
}

func TestTemplates(t *testing.T) {
	for written, want := range map[string]string{
		`["a ${it.kind} b${'c'}", "${1 + 1}", "${'}'}", "$x ${", '${"${HOME}"}']`: `["a Secret bc",2,"}","$x ${","${HOME}"]`,
		`{a: "${omit()}", b: ["${omit()}", 1], c: "${[omit(), {'d': omit()}]}"}`:  `{"b":[1],"c":[{}]}`,
		`["${it.?spec.x}", "${has(it.none)}", "${it.a__dash__b}"]`:                `[null,false,9007199254740993]`,
		`["${it.data}", "${string(it.data.key)}"]`:                                `[{"key":"aHVudGVyMg=="},"hunter2"]`,
		`"${it.metadata.creationTimestamp + duration('1h')}"`:                     `"2024-05-06T08:08:09Z"`,
		"|-\n  ${1 + // it's {\n  size('''a'}''' + r'\\')}":                       `5`,
		`[yes, "yes", 0644, 2024-01-02, 1.5, {on: off}, {a: 1, a: 2}]`:            `[true,"yes",420,"2024-01-02",1.5,{"on":false},{"a":2}]`,
		`[&base {a: 1, b: 1}, {b: 2, <<: *base}]`:                                 `[{"a":1,"b":1},{"a":1,"b":2}]`,
	} {
		if got, err := rendered(t, written, false); got != want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", written, got, err, want)
		}
	}
}

func TestEachLibraryWorksWithoutTheTypeChecker(t *testing.T) {
	for _, claim := range []string{
		`{'f': 1, 'c': 1, 'e': 1, 'a': 1, 'd': 1, 'b': 1}.map(k, k).join() == 'abcdef'`,
		`{'c': 3, 'a': 1, 'd': 4, 'b': 2}.transformList(k, v, [v].map(w, w)[0]) == [1, 2, 3, 4]`,
		`cel.bind(x, [3, 1], x.sortBy(y, y) + lists.range(1)) == [1, 3, 0] && type(1) == int`,
		`[1, 5, 3].sum() == 9 && [1.5, 1.0].sum() == 2.5 && [2, 1, 3].min() == 1 && ['a', 'b'].max() == 'b'`,
		`[1, 1, 2].isSorted() && ![2, 1].isSorted() && [7, 8, 7].lastIndexOf(7) == 2 && [7].indexOf(8) == -1 && 'ab'.indexOf('b') == 1`,
		`lists.setAtIndex([1, 2], 1, 3) == [1, 3] && lists.insertAtIndex([1], 1, 2) == [1, 2] && lists.removeAtIndex([1, 2], 0) == [2]`,
		`{'a': {'b': 1}}.merge({'a': {'c': 2}}) == {'a': {'c': 2}} && {'a': {'b': 1}}.deepMerge({'a': {'c': 2}}) == {'a': {'b': 1, 'c': 2}}`,
		`json.marshal({'b': [1], 'a': null}) == '{"a":null,"b":[1]}' && json.unmarshal('{"a": 1}').a == 1.0`,
		`'%x'.format([hash.md5('a')]) == '0cc175b9c0f1b6a831c399e269772661' && '%x'.format([hash.fnv64a('a')]) == 'af63dc4c8601ec8c'`,
		`base64.encode(hash.sha256('a')) == 'ypeBEsobvcr6wjGzmiPcTaeG7/gUfE5yuYB3ha/uSLs='`,
		`random.seededString(10, 'seed') == 'qakd42wvqa' && random.seededInt(10, 100, 'seed') == 52`,
		`'a1b22'.find('[0-9]+') == '1' && 'a1b22'.findAll('[0-9]+') == ['1', '22'] && 'a1b2'.findAll('[0-9]', 1) == ['1']`,
		`url('https://a.example:80/x y?q=1#f').getQuery() == {'q': ['1']} && url('https://a:80/').getHostname() == 'a' && !isURL('a/b')`,
		`quantity('1Gi').sub(quantity('512Mi')).add(1).asInteger() == 536870913 && quantity('500m') == quantity('.5')`,
		`quantity('1e3').compareTo(quantity('1k')) == 0 && quantity('2E').isGreaterThan(quantity('1Ei')) && quantity('-1n').sign() == -1`,
		`!quantity('1.5').isInteger() && ['', 'Gi', '1K', '1 ', '1/2', '1e', '1e999', '0x1', '1.2.3'].all(q, !isQuantity(q))`,
		`cidr('10.0.0.0/8').containsIP('10.1.2.3') && ip('::1').family() == 6 && string(cidr('10.1.0.0/8').masked()) == '10.0.0.0/8'`,
		`semver('1.2.3-rc.1').isLessThan(semver('v1.3', true)) && semver('1.2.3').patch() == 3 && !isSemver('1.2')`,
		`runtime.condition({'status': {'conditions': [{'type': 'A', 'status': 'True'}]}}, 'A') == runtime.newCondition({type: 'A', status: 'True'})`,
		`runtime.condition(it, 'Ready').status == ''`,
	} {
		if got, err := rendered(t, "|-\n  ${"+claim+"}", false); got != "true" || err != nil {
			t.Errorf("%s: got %s, %v", claim, got, err)
		}
	}
}

func TestOnlyWhatIsAbsentIsPending(t *testing.T) {
	for written, isPending := range map[string]bool{
		"${it.status.ip}": true, "${has(it.status.ip)}": true, "${[1][size(it)]}": true, "${[1].map(x, it.spec)}": true,
		"${it.kind + 1}": false, "a${it.data}": false, "${it.data.key}": false, "${lists.removeAtIndex([1], 1)}": false,
		"${1.0 / 0.0}": false, "${{1: 2}}": false, "${quantity('no such key')}": false,
	} {
		_, err := rendered(t, "|-\n  "+written, false)
		if err == nil || errors.Is(err, ErrPending) != isPending || !strings.HasPrefix(err.Error(), "graph.yaml:2: ${") {
			t.Errorf("%s: got %v", written, err)
		}
	}
}

func TestAnErrorDoesNotQuoteASecret(t *testing.T) {
	for _, written := range []string{`"${quantity(string(it.data.key))}"`, `"${it[string(it.data.key)]}"`} {
		for _, hasSecrets := range []bool{false, true} {
			if _, err := rendered(t, written, hasSecrets); err == nil || strings.Contains(err.Error(), "hunter2") == hasSecrets {
				t.Errorf("%s: got %v", written, err)
			}
		}
	}
}
