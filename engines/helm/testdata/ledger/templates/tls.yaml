{{- if .Values.tls }}
{{- $ca := genCA "ledger" 100 }}
{{- $own := genSignedCert .Values.host nil (list .Values.host) 100 $ca }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-tls
type: kubernetes.io/tls
data:
  ca.crt: {{ $ca.Cert | b64enc }}
  tls.crt: {{ $own.Cert | b64enc }}
  tls.key: {{ $own.Key | b64enc }}
{{- end }}
