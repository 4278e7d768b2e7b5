package simpleschema

import (
	"encoding/json"
	"strings"
	"testing"

	"homeostat-engines/kro/source"
)

func convert(t *testing.T, text string) (*Schema, error) {
	t.Helper()
	file, err := source.Parse("graph.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Convert(file.Documents[0].Get("spec"), file.Documents[0].Get("types")), file.Err()
}

func assertJSON(t *testing.T, schema *Schema, want string) {
	t.Helper()
	if got, err := json.Marshal(schema); err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestEachTypeAndMarkerHasItsOpenAPI(t *testing.T) {
	for written, want := range map[string]string{
		`float | minimum=0 maximum=1.5 default=1`:           `{"type":"number","default":1,"minimum":0,"maximum":1.5}`,
		`boolean | default=false`:                           `{"type":"boolean","default":false}`,
		`integer | enum="1, 2" default=0`:                   `{"type":"integer","default":0,"enum":[1,2]}`,
		`string | default=""`:                               `{"type":"string","default":""}`,
		`string | default=100 enum=100,true`:                `{"type":"string","default":"100","enum":["100","true"]}`,
		`string | default="a\nb" description="a \"b\" | à"`: `{"type":"string","description":"a \"b\" | à","default":"a\nb"}`,
		`string | pattern="^\d+$" minLength=0 maxLength=3`:  `{"type":"string","pattern":"^\\d+$","minLength":0,"maxLength":3}`,
		`object | default={"a": [1, "] "]}`:                 `{"type":"object","x-kubernetes-preserve-unknown-fields":true,"default":{"a":[1,"] "]}}`,
		`map[string][]integer`:                              `{"type":"object","additionalProperties":{"type":"array","items":{"type":"integer"}}}`,
		`[]string | uniqueItems=true minItems=1 maxItems=2`: `{"type":"array","items":{"type":"string"},"minItems":1,"maxItems":2,"x-kubernetes-list-type":"set"}`,
		`string | immutable=true validation="self != 'x'"`: `{"type":"string","x-kubernetes-validations":[` +
			`{"rule":"self == oldSelf","message":"field is immutable"},{"rule":"self != 'x'","message":"validation failed"}]}`,
	} {
		schema, err := convert(t, "spec:\n  field: |-\n    "+written)
		if err != nil {
			t.Fatalf("%s: %v", written, err)
		}
		assertJSON(t, schema.Properties["field"], want)
	}
}

func TestNamedTypesAreCopiedAndObjectsWithOnlyDefaultsGetOne(t *testing.T) {
	schema, err := convert(t, `
types:
  Port: {name: Name}
  Name: string | required=true
spec:
  ports: "[]Port | listType=map listMapKey=name"
  short: Name | maxLength=3
  limits: {cpu: string | default=1}
`)
	if err != nil {
		t.Fatal(err)
	}
	assertJSON(t, schema, `{"type":"object","properties":{`+
		`"limits":{"type":"object","properties":{"cpu":{"type":"string","default":"1"}},"default":{}},`+
		`"ports":{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"}},"required":["name"]},`+
		`"x-kubernetes-list-type":"map","x-kubernetes-list-map-keys":["name"]},`+
		`"short":{"type":"string","maxLength":3}},"required":["short"]}`)
}

func TestMistakesHaveTheirLine(t *testing.T) {
	for written, want := range map[string]string{
		`strng`:                      `unknown type "strng"`,
		`map[int]string`:             `unknown type "map[int]string"`,
		`Loop`:                       "the type Loop contains itself",
		`string | defualt=x`:         "no such marker",
		`string | default=two words`: "needs double quotes",
		`string | default="open`:     "do not match",
		`string | default="open\`:    "do not match",
		`integer | default=x`:        "not a whole number",
		`integer | minLength=1`:      "for the type string, not integer",
		`[]string | default={}`:      "not a JSON array",
		`[]string | listMapKey=a`:    "need each other",
		`string | pattern=(`:         "missing closing )",
	} {
		_, err := convert(t, "{types: {Loop: '[]Loop'},\n spec: {field: '"+written+"'}}")
		line := "graph.yaml:2: field"
		if written == "Loop" {
			line = "graph.yaml:1: "
		}
		if err == nil || !strings.Contains(err.Error(), line) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", written, err, want)
		}
	}
}
