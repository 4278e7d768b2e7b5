# Made from deploy/chart by deploy/generate. Do not edit.
apiVersion: v1
kind: Service
metadata:
  name: "homeostat-webhooks"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
spec:
  selector:
    app.kubernetes.io/name: homeostat
  ports:
    - name: webhooks
      port: 443
      targetPort: webhooks
