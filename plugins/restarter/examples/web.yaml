apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  GREETING: hello
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    restarter.homeostat.dev/roll: "true"
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: busybox:1.37
          command: [sh, -c, 'trap exit TERM; echo "$GREETING"; sleep 86400 & wait']
          envFrom:
            - configMapRef: {name: web}
