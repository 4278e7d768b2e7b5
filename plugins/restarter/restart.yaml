apiVersion: restarter.homeostat.dev/v1
kind: Restart
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  batchSize: 1
