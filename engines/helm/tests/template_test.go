// The children against those of the real `helm template`.

package tests

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"homeostat"
	"homeostat/kinds"
)

// written is what a chart says of an object, without what the host and the server add.
func written(body object) string {
	body = maps.Clone(body)
	metadata := object{"name": body.Text("metadata", "name")}
	for _, key := range []string{"labels", "annotations"} {
		entries := maps.Clone(body.Object("metadata", key))
		if maps.DeleteFunc(entries, func(key string, _ any) bool { return strings.HasPrefix(key, "homeostat.dev/") }); len(entries) > 0 {
			metadata[key] = entries
		}
	}
	body["metadata"] = metadata
	return string(must(json.Marshal(body)))
}

func (s shop) assertLikeHelm(chart, values string) {
	s.t.Helper()
	s.change(values)
	got, want := map[string]string{}, map[string]string{}
	for _, child := range s.Objects() {
		if child.Ref().Name != stateName && child.Text("kind") != "CustomResourceDefinition" {
			got[child.Ref().String()] = written(child)
		}
	}
	for _, rendered := range helmTemplate(s.t, chart, values) {
		want[rendered.Ref().String()] = written(rendered.Object)
	}
	equal(s.t, got, want)
	s.assertRest()
}

func TestOurChartRendersAsInHelm(t *testing.T) {
	const chart = "../testdata/storefront"
	for name, values := range map[string]string{
		"defaults":         "{}",
		"a condition":      "{cache: {enabled: false}, ingress: {host: shop.example.com}}",
		"tags and aliases": "{tags: {extras: true}, sessions: {size: 1, limits: {keys: 9}}}",
		"globals":          "{global: {region: east, owner: {name: ann}}, cache: {global: {region: west, own: 1}}}",
		"nulls":            "{resources: {limits: {cpu: null}}, cache: {policy: null, size: null}, monitor: null, other: null}",
		"tpl":              `{greeting: '{{ include "cache.colour" . }}', extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-extra"}}]}`,
	} {
		t.Run(name, func(t *testing.T) { newShop(t, fromFolder(chart), "{}").assertLikeHelm(chart, values) })
	}
}

func TestTheChartOfHelmCreateRendersAsInHelmAndNeedsNoState(t *testing.T) {
	chart := filepath.Join(t.TempDir(), "web")
	helm(t, "create", chart)
	s := newShop(t, fromFolder(chart), "{}")
	for _, values := range []string{"{}", "{ingress: {enabled: true}, httpRoute: {enabled: true}, autoscaling: {enabled: true}}", "{replicaCount: 3}"} {
		s.assertLikeHelm(chart, values)
	}
	equal(t, s.names(kinds.Secret), []string(nil))
}

func TestAnArchiveRendersAsItsFolderDoes(t *testing.T) {
	folder, p := t.TempDir(), newProject()
	helm(t, "package", "../testdata/storefront", "--destination", folder)
	archive := filepath.Join(folder, "storefront-1.4.0.tgz")
	p.Source, p.Files["chart.tgz"] = "chart.tgz", must(os.ReadFile(archive))
	newShop(t, p, "{}").assertLikeHelm(archive, "{}")
}

func TestACRDIsCreatedOnceAndIsThenNobodysChild(t *testing.T) {
	const name = "coupons.storefront.example.com"
	crd := homeostat.Kind{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", ClusterScoped: true}
	first := newShop(t, fromFolder("../testdata/storefront"), "{}")
	first.Settle()
	equal(t, first.Object(crd, name).Text("spec", "group"), "storefront.example.com")
	equal(t, first.Object(crd, name).Get("metadata", "labels", "homeostat.dev/parent-uid"), nil)

	second := newShop(t, fromFolder("../testdata/storefront"), "{}")
	second.Insert(crd, name, object{"spec": object{"group": "as it was"}})
	second.Settle()
	equal(t, second.Object(crd, name).Text("spec", "group"), "as it was")
	equal(t, second.names(kinds.Deployment), []string{"shop"})
}

func TestAKeptObjectOutlivesItsParentAndItsTemplate(t *testing.T) {
	s := newShop(t, fromFolder("../testdata/storefront"), "{}")
	s.Settle()
	equal(t, s.Object(kinds.Secret, "shop-pages").Get("metadata", "ownerReferences"), nil)
	s.edit("templates/settings.yaml", "-pages", "-leaves")
	s.MakeReady(kinds.Deployment, "shop")
	s.Settle()
	equal(t, s.names(kinds.Secret), []string{stateName, "shop-leaves", "shop-pages"})
}

func TestBadValuesFailWithTheirCauseAndChangeNothing(t *testing.T) {
	s := newShop(t, fromFolder("../testdata/storefront"), "{}")
	s.Settle()
	for values, cause := range map[string]string{
		"{maxBytes: some}": "chart/values.schema.json",
		"{replicas: 51}":   "chart/templates/NOTES.txt:1:40: at most 50 replicas",
		"{image: null}":    "chart/templates/deployment.yaml:17:20: image is required",
		"{cache: 1}":       "cache must be a map",
		`{greeting: "{{ tpl .Values.greeting . }}"}`: "nested more than",
		"{extraObjects: [{kind: ConfigMap}]}":        "chart/templates/optional.yaml: in its output: an object needs",
	} {
		s.Parent["spec"] = parse(values)
		says(t, s.failure(), cause)
	}
	s.Parent["spec"] = object{}
	s.assertRest()
}
