{{- /* Tells `homeostat push` and `homeostat preflight` how this host is set up. */ -}}
apiVersion: v1
kind: ConfigMap
{{ include "homeostat.metadata" (list . "homeostat.installation") }}
data:
  format: homeostat.dev/v1
  serviceAccount: homeostat
  hasGuard: {{ include "homeostat.hasGuard" . | default "false" | quote }}
  managesRoles: {{ quote .Values.rbac.create }}
  onlyNamespaces: {{ join "," .Values.onlyNamespaces | quote }}
  servesWebhooks: {{ include "homeostat.servesWebhooks" . | default "false" | quote }}
