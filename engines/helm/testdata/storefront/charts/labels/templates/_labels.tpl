{{- define "labels.standard" -}}
chart: {{ .Chart.Name }}-{{ .Chart.Version }}
region: {{ .Values.global.region }}
{{- end }}
