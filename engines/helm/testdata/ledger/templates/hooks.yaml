{{- define "ledger.job" }}
spec:
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: job
          image: {{ .Values.image }}
          args: [--revision={{ .Release.Revision }}]
{{- end }}
{{- if .Values.hooks }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-backup
  annotations:
    helm.sh/hook: pre-upgrade,pre-delete
    helm.sh/hook-weight: "-1"
{{- include "ledger.job" . }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-alter
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
{{- include "ledger.job" . }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-announce
  annotations:
    helm.sh/hook: post-install,post-delete
    helm.sh/hook-delete-policy: hook-succeeded
{{- include "ledger.job" . }}
{{- end }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}-test
  annotations:
    helm.sh/hook: test
spec:
  containers:
    - name: test
      image: {{ .Values.image }}
