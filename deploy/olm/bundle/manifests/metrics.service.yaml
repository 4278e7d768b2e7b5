# Made from deploy/chart by deploy/generate. Do not edit.
apiVersion: v1
kind: Service
metadata:
  name: "homeostat"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
    app.kubernetes.io/component: "metrics"
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: homeostat
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
