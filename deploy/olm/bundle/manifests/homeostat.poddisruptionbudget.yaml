# Made from deploy/chart by deploy/generate. Do not edit.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "homeostat"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: homeostat
