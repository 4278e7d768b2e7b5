apiVersion: examples.homeostat.dev/v1
kind: ShardSet
metadata:
  name: db
spec:
  image: redis:7
  shards: 3
