apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
      annotations:
        checksum: {{ include (print .Template.BasePath "/settings.yaml") . | sha256sum }}
    spec:
      containers:
        - name: shop
          image: {{ required "image is required" .Values.image }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
