// What is inferred from a chart, and what is refused.

package tests

import (
	"testing"

	"homeostat"
	"homeostat-engines/helm/chart"
	"homeostat-engines/helm/infer"
	"homeostat-engines/project"
	"homeostat/kinds"
)

func chartOf(p *project.Project) *chart.Chart {
	return must(chart.Load(p.Files, p.Source))
}

func words(list []infer.Access) (words []string) {
	for _, access := range list {
		words = append(words, access.APIVersion+" "+access.Name)
	}
	return words
}

func TestKindsAreInferredWhateverTheValues(t *testing.T) {
	equal(t, words(infer.Kinds(chartOf(fromFolder("../testdata/storefront")))), []string{
		"v1 ConfigMap", "storefront.example.com/v1 Coupon", "apps/v1 Deployment", "networking.k8s.io/v1 Ingress",
		"monitoring.coreos.com/v1 ServiceMonitor",
	})
	equal(t, words(infer.Kinds(chartOf(fromFolder("../testdata/ledger")))), []string{"apps/v1 Deployment", "batch/v1 Job", "v1 Secret"})

	p := withTemplate(`{{ define "version" }}{{ if .old }}keda.sh/v1alpha1{{ end }}{{ end }}
apiVersion: {{ include "version" . }}
kind: ScaledObject
metadata: {}
---
apiVersion: apps/v1
kind: {{ .Values.kind }}
metadata: {{ if eq .Values.kind "DaemonSet" }}{{ end }}
---
apiVersion: policy/v1beta1
kind: PodSecurityPolicy
metadata: {}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration`)
	p.Files["chart/values.yaml"] = []byte("kind: StatefulSet")
	equal(t, words(infer.Kinds(chartOf(p))), []string{"apps/v1 DaemonSet", "keda.sh/v1alpha1 ScaledObject", "apps/v1 StatefulSet"})
}

func TestAKindThatOnlyTheValuesNameIsRefusedUntilTheOptionsHaveIt(t *testing.T) {
	s := newShop(t, fromFolder("../testdata/storefront"), "{extraObjects: [{apiVersion: v1, kind: Service, metadata: {name: extra}}]}")
	says(t, s.failure(), "chart/templates/optional.yaml", "add {apiVersion: v1, kind: Service} to options.owns")
	equal(t, len(s.Objects()), 0)
	s.Options = []byte(`{"owns": [{"apiVersion": "v1", "kind": "Service"}]}`)
	s.Settle()
	equal(t, s.names(kinds.Service), []string{"extra"})

	s.Options = []byte(`{"exclude": ["Deployment"]}`)
	s.Parent["spec"] = object{}
	says(t, s.failure(), "Deployment", "options.exclude")
}

func TestAnExclusionThatNamesNoKindOfTheChartIsRefused(t *testing.T) {
	s := newShop(t, secretWith("a: b"), "{}")
	s.Options = []byte(`{"exclude": ["Secrets"]}`)
	says(t, s.failure(), `options.exclude has "Secrets"`, "kinds are Secret")
}

func TestTheKindIsNamedAfterTheChartUnlessTheOptionsSayOtherwise(t *testing.T) {
	s := newShop(t, secretWith("a: b"), "{}")
	s.Settle()
	equal(t, s.Parent.Ref(), homeostat.Ref{APIVersion: "charts.homeostat.dev/v1", Kind: "SmallShop", Namespace: "demo", Name: "shop"})
	s = newShop(t, secretWith("a: b"), "{}")
	s.Options = []byte(`{"group": "example.com", "version": "v2", "kind": "Store"}`)
	s.Settle()
	equal(t, s.Parent.Ref(), homeostat.Ref{APIVersion: "example.com/v2", Kind: "Store", Namespace: "demo", Name: "shop"})
}

func TestTheSchemaComesFromTheChartsOwnOrElseFromTheDefaults(t *testing.T) {
	own := infer.Schema(chartOf(fromFolder("../testdata/storefront")))
	equal(t, own.Object("properties", "replicas"), object{"type": "integer", "nullable": true, "minimum": 0.0, "description": "How many Pods."})
	equal(t, own.Text("properties", "image", "pattern"), ":")
	equal(t, own.Get("properties", "maxBytes", "type"), nil)
	equal(t, own.Get("required"), nil)

	p := withTemplate("")
	p.Files["chart/values.yaml"] = []byte(`{replicaCount: 1, on: {debug: true}, name: web, cpu: 1, tag: latest, empty: "", labels: {}, args: [a]}`)
	types := map[string]string{}
	for key := range chartOf(p).Defaults {
		types[key] = infer.Schema(chartOf(p)).Text("properties", key, "type")
	}
	// In the YAML of Helm, `on` is true.
	equal(t, types, map[string]string{
		"replicaCount": "integer", "true": "object", "name": "string", "args": "array", "cpu": "", "tag": "", "empty": "", "labels": "",
	})
}

func TestMistakesAreReportedWithTheirFileAndLine(t *testing.T) {
	for _, mistake := range []struct{ file, text, says string }{
		{"templates/all.yaml", "\n{{ nonsense }}", `chart/templates/all.yaml:2: function "nonsense" not defined`},
		{"templates/all.yaml", "\n\n{{ .Values.a.b }}", "chart/templates/all.yaml:3:10: at <.Values.a.b>: nil pointer"},
		{"templates/all.yaml", `{{ env "HOME" }}`, `function "env" not defined`},
		{"templates/all.yaml", "a: b\n  c: d", "chart/templates/all.yaml: in its output: yaml: line 2"},
		{"values.yaml", "a: b\n  c: d", "chart/values.yaml: error converting YAML to JSON: yaml: line 2"},
		{"values.schema.json", `{"type": 1}`, "chart/values.schema.json"},
		{"crds/map.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", "chart/crds/map.yaml: crds/ may hold only"},
		{"Chart.yaml", "{name: a, version: 1.0.0, dependencies: [{name: db}]}", "the dependency db is not in charts/"},
		{"Chart.yaml", "{name: a, version: 1.0.0, kubeVersion: <1.20}", "config.kubeVersion is v1.34.0"},
	} {
		s := newShop(t, withTemplate(""), "{}")
		s.Files["chart/"+mistake.file] = []byte(mistake.text)
		says(t, s.failure(), mistake.says)
	}
	s := newShop(t, withTemplate(""), "{}")
	s.Options = []byte(`{"grop": "example.com"}`)
	says(t, s.failure(), `plugin.yaml: options: unknown field "grop"`)
}

func TestAChartThatRequiresAValueLoadsWithoutIt(t *testing.T) {
	s := newShop(t, secretWith(`host: {{ (required "give db" .Values.db).host }}`), "{db: {host: here}}")
	s.Settle()
	equal(t, s.secret("shop"), map[string]string{"host": "here"})
}
