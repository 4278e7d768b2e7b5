{{- with .Values.monitoring }}
{{- if .serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "homeostat.metadata" (list $ "homeostat" .serviceMonitor.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "homeostat.selector" $ | nindent 6 }}
      app.kubernetes.io/component: metrics
  endpoints:
    - port: metrics
      interval: {{ .serviceMonitor.interval }}
{{- end }}
{{- if .prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "homeostat.metadata" (list $ "homeostat" .prometheusRule.labels) }}
spec:
  {{- $.Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "homeostat.metadata" (list $ "homeostat.dashboard" .dashboard.labels) }}
data:
  homeostat.json: {{ $.Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
{{- end }}
