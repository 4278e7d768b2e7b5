{{- $password := randAlphaNum 20 }}
{{- $old := (lookup "v1" "Secret" .Release.Namespace .Release.Name).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  password: {{ $password | b64enc }}
  url: {{ printf "db://root:%s@%s" $password .Values.host | b64enc }}
  {{- range .Values.users }}
  user-{{ . }}: {{ randAlphaNum 12 | b64enc }}
  {{- end }}
  hashed: {{ randAlphaNum 12 | sha256sum | b64enc }}
  looked-up: {{ get $old "looked-up" | default (uuidv4 | b64enc) }}
  pin: {{ randNumeric 4 | b64enc }}
