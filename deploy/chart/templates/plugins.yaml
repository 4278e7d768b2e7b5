{{- /*
The same objects as `homeostat push` makes, except that a ClusterRole is bound and not aggregated. An uninstall would
delete it together with the role that aggregates it, and Kubernetes' update of that role can then create it again.
*/}}
{{- range $plugin, $entry := .Values.plugins }}
{{- if and $entry.settings (not $entry.code) (not (get $entry.settings "oci")) }}
{{- fail (printf "plugins.%s has settings and no code: give settings.oci or code, or keep the settings beside the .wasm file" $plugin) }}
{{- end }}
{{- if and $entry.signature (not (or $entry.settings $entry.code)) }}
{{- fail (printf "plugins.%s has a signature and no code: give settings.oci or code, or keep the signature beside the .wasm file" $plugin) }}
{{- end }}
{{- if and $entry.clusterRules $.Values.onlyNamespaces }}
{{- fail (printf "plugins.%s has clusterRules, and a host with onlyNamespaces gets no cluster-wide rights: give `homeostat rbac` the flag --only-namespaces" $plugin) }}
{{- end }}
{{- if or $entry.settings $entry.code }}
{{- include "homeostat.source" (list $ $plugin $entry) }}
{{- end }}
{{- if $.Values.rbac.create }}
{{- $name := printf "homeostat:%s:plugin:%s" $.Release.Namespace $plugin }}
{{- $labels := dict "homeostat.dev/host" $.Release.Namespace "homeostat.dev/role-for" $plugin }}
{{- with $entry.clusterRules }}
{{- $metadata := dict "metadata" (dict "name" $name "labels" $labels) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ toYaml $metadata }}
rules:
  {{- toYaml . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ toYaml $metadata }}
{{ include "homeostat.binds" (list $ "ClusterRole" $name) }}
{{- end }}
{{- range $namespace, $rules := $entry.namespaceRules }}
{{- $metadata := dict "metadata" (dict "name" $name "namespace" $namespace "labels" $labels) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ toYaml $metadata }}
rules:
  {{- toYaml $rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ toYaml $metadata }}
{{ include "homeostat.binds" (list $ "Role" $name) }}
{{- end }}
{{- end }}
{{- end }}
