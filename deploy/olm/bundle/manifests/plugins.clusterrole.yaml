# Made from deploy/chart by deploy/generate. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: homeostat:homeostat-system:plugins
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        homeostat.dev/aggregate-to: "homeostat-system"
