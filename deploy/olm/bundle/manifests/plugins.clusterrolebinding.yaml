# Made from deploy/chart by deploy/generate. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: homeostat:homeostat-system:plugins
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "homeostat:homeostat-system:plugins"
subjects:
  - kind: ServiceAccount
    name: homeostat
    namespace: "homeostat-system"
