apiVersion: certificates.homeostat.dev/v1
kind: Issuer
metadata:
  name: pebble
spec:
  acme:
    server: https://127.0.0.1:${PORT}/dir
    agreeToTerms: true
    ingressClassName: public
---
apiVersion: certificates.homeostat.dev/v1
kind: Certificate
metadata:
  name: shop
spec:
  issuer: pebble
  dnsNames: [shop.example.test]
