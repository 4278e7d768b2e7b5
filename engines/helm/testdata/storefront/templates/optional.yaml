apiVersion: storefront.example.com/v1
kind: Coupon
metadata:
  name: {{ .Release.Name }}
spec: {percent: 5}
{{- with .Values.ingress.host }}
---
apiVersion: {{ ternary "networking.k8s.io/v1" "extensions/v1beta1" (semverCompare ">=1.19-0" $.Capabilities.KubeVersion.Version) }}
kind: Ingress
metadata:
  name: {{ $.Release.Name }}
spec:
  rules:
    - host: {{ . }}
{{- end }}
{{- if and .Values.monitor (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
{{- end }}
{{- range .Values.extraObjects }}
---
{{ tpl (toYaml .) $ }}
{{- end }}
