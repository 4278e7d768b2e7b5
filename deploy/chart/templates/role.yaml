{{- if .Values.rbac.create }}
{{- $name := printf "homeostat:%s" .Release.Namespace -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "homeostat.metadata" (list . $name) }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [{{ quote .Release.Namespace }}]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [homeostat.dev]
    resources: [plugins]
    verbs: [get, list, watch, create]
  - apiGroups: [homeostat.dev]
    resources: [plugins/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "homeostat.metadata" (list . $name) }}
{{ include "homeostat.binds" (list . "Role" $name) }}
{{- end }}
