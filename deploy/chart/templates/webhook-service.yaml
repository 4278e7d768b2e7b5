{{- if include "homeostat.servesWebhooks" . -}}
apiVersion: v1
kind: Service
{{ include "homeostat.metadata" (list . "homeostat-webhooks") }}
spec:
  selector:
    {{- include "homeostat.selector" . | nindent 4 }}
  ports:
    - name: webhooks
      port: 443
      targetPort: webhooks
{{- end }}
