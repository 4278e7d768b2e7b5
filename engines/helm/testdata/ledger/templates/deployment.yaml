apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations:
        secret: {{ include (print .Template.BasePath "/secret.yaml") . | sha256sum }}
        tls: {{ include (print .Template.BasePath "/tls.yaml") . | sha256sum }}
        installed: {{ now | date "2006-01-02 15:04:05" | quote }}
    spec:
      containers:
        - name: ledger
          image: {{ .Values.image }}
