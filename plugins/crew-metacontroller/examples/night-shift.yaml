apiVersion: v1
kind: ConfigMap
metadata:
  name: night-roster
data:
  ada: backups
  bo: reports
---
apiVersion: examples.homeostat.dev/v1
kind: Crew
metadata:
  name: night
spec:
  image: nginx:1.27
  roster: night-roster
