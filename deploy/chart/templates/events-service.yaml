{{- if (include "homeostat.events" . | fromYaml).receiver.enabled -}}
apiVersion: v1
kind: Service
{{ include "homeostat.metadata" (list . "homeostat-events") }}
spec:
  selector:
    {{- include "homeostat.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 80
      targetPort: events
{{- end }}
