apiVersion: v1
kind: ConfigMap
metadata:
  name: homeostat.installation
data:
  format: homeostat.dev/v1
  serviceAccount: homeostat
  managesRoles: "true"
  onlyNamespaces: ""
  servesWebhooks: "true"
