apiVersion: v1
kind: ConfigMap
metadata:
  name: homeostat.installation
data:
  format: homeostat.dev/v1
  serviceAccount: homeostat
  hasGuard: "true"
  managesRoles: "true"
  onlyNamespaces: ""
  servesWebhooks: "true"
