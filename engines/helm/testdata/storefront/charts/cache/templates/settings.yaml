{{- define "cache.colour" }}the subchart's{{ end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
  labels: {{- include "labels.standard" . | nindent 4 }}
data:
  values: {{ toJson .Values | quote }}
  colour: {{ include "cache.colour" . }}
  template: {{ .Template.Name }}
