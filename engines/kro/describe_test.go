package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"homeostat"
	"homeostat-engines/project"
)

func projectOf(text string) project.Project {
	files := map[string][]byte{"graph.yaml": []byte(text)}
	return project.Project{Name: "test", Version: "1", Source: "graph.yaml", Options: []byte("{}"), Files: files}
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// graphOf puts more keys of the schema on line 5, and each resource on a line of its own from line 7.
func graphOf(schema string, resources ...string) string {
	return fmt.Sprintf(`apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
spec:
  schema: {apiVersion: v1, kind: App, spec: {name: string, size: integer, ratio: float, zones: "[]string"},
    %s}
  resources:
  - %s
`, schema, strings.Join(resources, "\n  - "))
}

// configMap is a resource with these further keys, and this value in its data.
func configMap(id, keys, value string) string {
	return fmt.Sprintf(`{id: %s, template: {apiVersion: v1, kind: ConfigMap, metadata: {name: %[1]s}, data: {v: %q}}, %s}`, id, value, keys)
}

func pluginOf(t *testing.T, text string) homeostat.Plugin {
	t.Helper()
	plugin, err := describe(projectOf(text))
	if err != nil {
		t.Fatal(err)
	}
	return plugin
}

func manifestOf(t *testing.T, text string) homeostat.Object {
	t.Helper()
	manifest, err := pluginOf(t, text).Manifest()
	if err != nil {
		t.Fatal(err)
	}
	return manifest
}

func assertJSON(t *testing.T, value any, want string) {
	t.Helper()
	if got, _ := json.Marshal(value); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTheCRDHasTheGraphsNamesAndAStatusOfItsTypes(t *testing.T) {
	schema := `scope: Cluster, shortNames: [ap], status: {size: "${schema.spec.size}", in: {text: "${a.kind}!", any: "${a.data}"}}`
	crd := manifestOf(t, graphOf(schema, configMap("a", "", "x"))).Objects("crds")[0]
	assertJSON(t, []any{crd.Get("metadata", "name"), crd.Get("spec", "scope"), crd.Get("spec", "names", "shortNames")},
		`["apps.kro.run","Cluster",["ap"]]`)
	properties := crd.Objects("spec", "versions")[0].Object("schema", "openAPIV3Schema", "properties")
	assertJSON(t, properties.Get("spec", "properties", "ratio"), `{"type":"number"}`)
	assertJSON(t, properties.Get("status"), `{"properties":{"in":{"properties":{"any":{"x-kubernetes-preserve-unknown-fields":true},`+
		`"text":{"type":"string"}},"type":"object"},"size":{"type":"integer"},"state":{"type":"string"}},"type":"object"}`)
}

func TestTheManifestAsksForNoMoreThanTheGraphCanReach(t *testing.T) {
	resource := func(id, key, kind, metadata string) string {
		return fmt.Sprintf(`{id: %s, %s: {apiVersion: v1, kind: %s, metadata: {%s}}}`, id, key, kind, metadata)
	}
	manifest := manifestOf(t, graphOf("",
		resource("a", "template", "ConfigMap", `name: a, namespace: "${schema.metadata.namespace}"`),
		resource("b", "template", "Service", `name: b, namespace: "${ca.metadata.namespace}"`),
		resource("c", "template", "Pod", `name: c, namespace: "team-${schema.spec.name}"`),
		resource("d", "template", "Pod", `name: d, namespace: other`),
		resource("ca", "externalRef", "Secret", `name: ca, namespace: trust`),
		resource("all", "externalRef", "Service", `selector: {}`),
	))
	assertJSON(t, manifest.Objects("controllers")[0]["owns"], `[{"apiVersion":"v1","kind":"ConfigMap"},`+
		`{"apiVersion":"v1","kind":"Service","namespaces":["trust"]},{"apiVersion":"v1","kind":"Pod","namespaces":["*"]}]`)
	assertJSON(t, manifest["reads"], `[{"apiVersion":"v1","kind":"Secret","names":["ca"],"namespaces":["trust"]},`+
		`{"apiVersion":"v1","kind":"Service","namespaces":["*"]}]`)
}

func TestMistakesHaveTheirFileAndLine(t *testing.T) {
	good := configMap("a", "", "x")
	second := func(keys, value string) string { return graphOf("", good, configMap("b", keys, value)) }
	for _, each := range []struct{ graph, want string }{
		{"", "graph.yaml is empty"},
		{"a: b\n c: d", "graph.yaml:2: mapping values"},
		{"a: &a [*a]", "graph.yaml:1: this is nested too deeply"},
		{"apiVersion: kro.run/v1alpha1\nkind: Graph", `graph.yaml:2: the kind "Graph" is not supported`},
		{graphOf("", good) + "---\n" + graphOf("", good), "graph.yaml:9: this is a second ResourceGraphDefinition"},
		{graphOf("scope: Global", good), "graph.yaml:5: scope must be"},
		{graphOf("metadata: {labels: {a: b}}", good), "graph.yaml:5: labels and annotations for the CRD are not supported"},
		{graphOf("status: {url: string}", good), "graph.yaml:5: the status field url needs an expression"},
		{graphOf(`status: {url: "${omit()}"}`, good), "graph.yaml:5: ${omit()}: omit() can only"},
		{graphOf(`status: {conditions: ["${true}"]}`, good), "graph.yaml:5: ${true} gives bool, not runtime.newCondition"},
		{graphOf(`status: {conditions: ["${runtime.newCondition({type: 'A', status: 'yes'})}"]}`, good), "one of the statuses"},
		{graphOf(`status: {conditions: ["${runtime.condition(schema, 'Redy')}"]}`, good), "can be read from schema"},
		{graphOf("scope: Cluster", configMap("a", "", "${schema.metadata.namespace}")), "undefined field 'namespace'"},
		{graphOf("", good, good), "graph.yaml:8: another resource has the id a"},
		{graphOf("", good, "{id: b}"), "graph.yaml:8: b needs either a template or an externalRef"},
		{graphOf("", good, "3"), "graph.yaml:8: an item of resources must be a map"},
		{graphOf("", configMap("my-map", "", "x")), `graph.yaml:7: the name "my-map" must be`},
		{graphOf("", configMap("schema", "", "x")), `graph.yaml:7: the name "schema" is reserved`},
		{graphOf("", configMap("a", "", "${b.kind}"), configMap("b", "", "${a.kind}")), "graph.yaml:7: these refer to each other in a circle: a -> b -> a"},
		{graphOf("", strings.Replace(good, "ConfigMap", `"${a}"`, 1)), "graph.yaml:7: kind cannot be an expression"},
		{graphOf("", good, strings.Replace(configMap("b", "", ""), "v1", "v2", 1)), "graph.yaml:8: the graph also has ConfigMap (v1)"},
		{graphOf("", "{id: a, externalRef: {apiVersion: v1, kind: Pod, metadata: {selector: {app: web}}}}"), `graph.yaml:7: selector has the unknown key "app"`},
		{second("readywhen: []", "x"), `graph.yaml:8: an item of resources has the unknown key "readywhen"`},
		{second("", "${a.kind +}"), "graph.yaml:8: ${a.kind +}: Syntax error"},
		{second("", "${c.kind}"), "graph.yaml:8: ${c.kind}: c is not known here, only schema, a, b"},
		{second("", "${schema.spec.nam}"), "graph.yaml:8: ${schema.spec.nam}: undefined field 'nam'"},
		{second("", "${a.kind.shout()}"), "undeclared reference to 'shout'"},
		{second("", "n${schema.spec.size}"), "graph.yaml:8: ${schema.spec.size} gives int, and only a string"},
		{second("", "${hash.md5('a')}"), "gives bytes"},
		{second("includeWhen: [true]", "x"), "graph.yaml:8: an item of includeWhen must be one expression"},
		{second(`includeWhen: ["${schema.spec.name}"]`, "x"), "gives string, not true or false"},
		{second(`readyWhen: ["${has(a.data)}"]`, "x"), "a is not known here, only b"},
		{second(`forEach: [z: "${schema.spec.size}"]`, "x"), "gives int, not a list"},
		{second(`forEach: [z: "${schema.spec.zones}"]`, "${z}"), "graph.yaml:8: z must be used in metadata.name"},
		{second(`forEach: [a: "${[1]}"]`, "x"), `the name "a" is taken`},
		{strings.Replace(testdata(t, "scraper.yaml"), "${services.map", "one\n            ${servces.map", 1), "graph.yaml:37: "},
	} {
		if _, err := describe(projectOf(each.graph)); err == nil || !strings.Contains(err.Error(), each.want) {
			t.Errorf("got %v, want %q", err, each.want)
		}
	}
}

func TestTheOnlyOptionIsThePlural(t *testing.T) {
	attached := projectOf(graphOf("", configMap("a", "", "x")))
	attached.Options = []byte(`{"plural": "applications"}`)
	if plugin, err := describe(attached); err != nil || plugin.CRDs[0].Plural != "applications" {
		t.Errorf("got %v, %v", plugin.CRDs, err)
	}
	attached.Options = []byte(`{"kind": "App"}`)
	if _, err := describe(attached); err == nil || !strings.Contains(err.Error(), `plugin.yaml: options: unknown field "kind"`) {
		t.Errorf("got %v", err)
	}
}
