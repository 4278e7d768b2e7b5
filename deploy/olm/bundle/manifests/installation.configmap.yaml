# Made from deploy/chart by deploy/generate. Do not edit.
apiVersion: v1
kind: ConfigMap
metadata:
  name: "homeostat.installation"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
data:
  format: homeostat.dev/v1
  serviceAccount: homeostat
  hasGuard: "false"
  managesRoles: "true"
  onlyNamespaces: ""
  servesWebhooks: "true"
