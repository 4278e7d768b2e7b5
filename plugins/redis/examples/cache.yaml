apiVersion: cache.example.com/v1
kind: RedisCluster
metadata:
  name: cache
spec:
  replicas: 3
  version: "7.2.11"
