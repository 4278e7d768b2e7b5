{{- /*
A right across the cluster reaches kube-system too, where a Pod or a token Secret can act as any controller.
A mutating webhook could do as much by rewriting RBAC objects.
*/}}
{{- if include "homeostat.hasGuard" . }}
{{- if has .Release.Namespace .Values.guard.namespaces }}
{{- fail (printf "guard.namespaces names %s, where the host could then write no Lease; give the host a namespace of its own" .Release.Namespace) }}
{{- end }}
{{- $name := printf "%s.guard.homeostat.dev" .Release.Namespace }}
{{- $guarded := toJson .Values.guard.namespaces -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "homeostat.labels" . | nindent 4 }}
spec:
  matchConstraints:
    {{- /* Without it, servers before 1.34.3 can refuse anyone's write to a namespace that has just been made. */}}
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          {{- if .Values.guard.namespaces }}
          operator: In
          values: {{ $guarded }}
          {{- else }}
          operator: DoesNotExist
          {{- end }}
    resourceRules:
      - apiGroups: ["*"]
        apiVersions: ["*"]
        resources: ["*/*"]
        operations: ["*"]
  matchConditions:
    - name: host
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:homeostat"
  variables:
    - name: guarded
      expression: {{ quote $guarded }}
    - name: mutators
      expression: >-
        request.kind.kind == "MutatingWebhookConfiguration" && object != null && has(object.webhooks)
        ? object.webhooks.filter(hook, has(hook.rules)) : []
  validations:
    - expression: "!has(request.namespace) || !(request.namespace in variables.guarded)"
      reason: Forbidden
      message: the host may change nothing in this namespace; see guard.namespaces in its chart's values
    - expression: >-
        variables.mutators.all(hook, hook.rules.all(rule, rule.apiGroups.all(group,
        !(group in ["*", "rbac.authorization.k8s.io"]))))
      reason: Forbidden
      message: the host may register no webhook that mutates RBAC objects; see guard in its chart's values
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "homeostat.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
