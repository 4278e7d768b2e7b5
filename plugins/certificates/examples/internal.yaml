apiVersion: certificates.homeostat.dev/v1
kind: Issuer
metadata:
  name: internal
spec:
  ca: {}
---
apiVersion: certificates.homeostat.dev/v1
kind: Certificate
metadata:
  name: db
spec:
  issuer: internal
  dnsNames: [db.default.svc]
