apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
  labels: {{- include "labels.standard" . | nindent 4 }}
data:
  greeting: {{ tpl .Values.greeting . | quote }}
  page: {{ tpl (.Files.Get "pages/index.txt") . | quote }}
  defined: {{ tpl `{{ define "cache.colour" }}inner{{ end }}{{ include "cache.colour" . }}` . }}, {{ include "cache.colour" . }}
  absent: "{{ .Values.absent }}{{ tpl "{{ .Values.absent }}" . }}"
  maxBytes: "{{ .Values.maxBytes }}"
  lines: {{ .Files.Lines "pages/list.txt" | join "+" }}
  values: {{ toYaml .Values | quote }}
  pretty: {{ toYamlPretty (dict "list" (list 1 2)) | quote }}
  toml: {{ toToml .Values.resources | quote }}
  parsed: {{ list (fromYaml "a: 1") (fromYamlArray "[1]") (fromJson `{"b":2}`) (fromToml "c = 3") | toJson | quote }}
  chart: {{ .Chart.AppVersion }} by {{ (first .Chart.Maintainers).Name }}, {{ len .Chart.Dependencies }} {{ .Chart.IsRoot }}
  subcharts: {{ keys .Subcharts | sortAlpha | join "," }}
  template: {{ .Template.Name }} in {{ .Template.BasePath }}
  cluster: {{ .Capabilities.KubeVersion }} {{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has "apps/v1" }}
  release: {{ .Release.Namespace }} {{ .Release.Service }} {{ .Release.Revision }} {{ .Release.IsInstall }}
  {{- (.Files.Glob "pages/*").AsConfig | nindent 2 }}
---
# A document with only a comment.
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Secret
    metadata:
      name: {{ .Release.Name }}-pages
      annotations:
        helm.sh/resource-policy: keep
    data: {{- (.Files.Glob "pages/**").AsSecrets | nindent 6 }}
