{{- define "homeostat.selector" -}}
app.kubernetes.io/name: homeostat
{{- end }}

{{- define "homeostat.labels" -}}
{{ include "homeostat.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of an object in the host's namespace. Takes a list of the root, a name and, if any, more labels. */}}
{{- define "homeostat.metadata" -}}
{{- $root := first . -}}
metadata:
  name: {{ index . 1 | quote }}
  namespace: {{ $root.Release.Namespace | quote }}
  labels:
    {{- include "homeostat.labels" $root | nindent 4 }}
    {{- range $key, $value := ternary (last .) dict (eq (len .) 3) }}
    {{ $key }}: {{ $value | quote }}
    {{- end }}
{{- end }}

{{/* A binding of a role to the host. Takes a list of the root, Role or ClusterRole, and the role's name. */}}
{{- define "homeostat.binds" -}}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ index . 1 }}
  name: {{ index . 2 | quote }}
subjects:
  - kind: ServiceAccount
    name: homeostat
    namespace: {{ (first .).Release.Namespace | quote }}
{{- end }}

{{/* Not empty where the host serves webhooks. Registering one takes cluster-wide rights. */}}
{{- define "homeostat.servesWebhooks" -}}
{{- if and .Values.webhooks.enabled (not .Values.onlyNamespaces) }}true{{ end }}
{{- end }}

{{/* Not empty where the host has a guard. Without cluster-wide rights it needs none. */}}
{{- define "homeostat.hasGuard" -}}
{{- if and .Values.guard.enabled (not .Values.onlyNamespaces) }}true{{ end }}
{{- end }}

{{/* The values under `events`, as YAML. `helm upgrade --reuse-values` leaves out the defaults that the release did not have. */}}
{{- define "homeostat.events" -}}
{{- $defaults := dict "receiver" (dict "port" 8090 "secret" "homeostat-event-tokens") "sink" dict }}
{{- mergeOverwrite $defaults (.Values.events | default dict) | toYaml }}
{{- end }}

{{- define "homeostat.image" -}}
{{- $repository := required "image.repository is missing: publish an image with `homeostat image REPOSITORY --push`, and name it" .Values.image.repository }}
{{- if .Values.image.digest }}{{ $repository }}@{{ .Values.image.digest }}
{{- else }}{{ $repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}{{ end }}
{{- end }}
