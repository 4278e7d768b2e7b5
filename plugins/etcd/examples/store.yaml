apiVersion: examples.homeostat.dev/v1
kind: EtcdCluster
metadata:
  name: store
spec:
  size: 3
  version: 3.5.37
  storage: {size: 8Gi}
  compactAfter: 1h
---
apiVersion: examples.homeostat.dev/v1
kind: EtcdBackup
metadata:
  name: hourly
spec:
  cluster: store
  schedule: "@hourly"
  keep: 6
  storage: {size: 4Gi}
