// What lookup reaches, and what a parent's author cannot make it reach.

package tests

import (
	"testing"

	"homeostat/kinds"
)

func withLookups(t *testing.T) shop {
	s := newShop(t, secretWith(
		`{{- define "peek" }}{{ (lookup "v1" "Secret" .Release.Namespace "bank").data.pin }}{{ end }}`,
		`colour: {{ dig "data" "colour" "none" (lookup "v1" "ConfigMap" (.Values.from | default .Release.Namespace) "theme") }}`,
		`count: "{{ len ((lookup "v1" "ConfigMap" .Release.Namespace "").items | default list) }}"`,
		`note: "{{ tpl .Values.note . }}"`,
		`{{- with .Values.kind }}{{ lookup "v1" . "demo" "any" }}{{ end }}`,
	), "{}")
	s.Files["chart/values.yaml"] = []byte(`note: '{{ empty (lookup "v1" "ConfigMap" .Release.Namespace "theme") }}'`)
	s.Insert(kinds.Secret, "bank", object{"data": object{"pin": "MTIzNA=="}})
	return s
}

func TestLookupFollowsTheCluster(t *testing.T) {
	s := withLookups(t)
	s.Settle()
	equal(t, s.secret("shop"), map[string]string{"colour": "none", "count": "0", "note": "true"})
	s.Insert(kinds.ConfigMap, "theme", object{"data": object{"colour": "teal"}})
	s.Settle()
	equal(t, s.secret("shop"), map[string]string{"colour": "teal", "count": "1", "note": "false"})
}

func TestTextInTheValuesCannotLookUp(t *testing.T) {
	for _, note := range []string{
		`{{ (lookup "v1" "Secret" "demo" "bank").data.pin }}`,
		`{{ include "peek" . }}`,
		`{{ template "peek" . }}`,
		`{{ tpl (print "{{ look" "up .a .b .c .d }}") (dict "a" "v1" "b" "Secret" "c" "demo" "d" "bank") }}`,
	} {
		s := withLookups(t)
		s.Parent["spec"] = object{"note": note}
		says(t, s.failure(), "only the chart's own files and default values may use lookup")
	}
}

func TestAnotherKindOrNamespaceNeedsAnOption(t *testing.T) {
	s := withLookups(t)
	s.Insert(kinds.ConfigMap, "other/theme", object{"data": object{"colour": "red"}})
	s.Parent["spec"] = parse("kind: Service")
	says(t, s.failure(), "add {apiVersion: v1, kind: Service} to options.lookups")
	s.Parent["spec"] = parse("from: other")
	says(t, s.failure(), "add {apiVersion: v1, kind: ConfigMap, namespaces: [other]} to options.lookups")
	s.Options = []byte(`{"lookups": [{"apiVersion": "v1", "kind": "ConfigMap", "namespaces": ["other"]}]}`)
	s.Settle()
	equal(t, s.secret("shop")["colour"], "red")
}
