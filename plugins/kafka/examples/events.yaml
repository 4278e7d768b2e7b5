apiVersion: examples.homeostat.dev/v1
kind: KafkaCluster
metadata:
  name: events
spec:
  brokers: 3
  version: "4.3.1"
---
apiVersion: examples.homeostat.dev/v1
kind: KafkaTopic
metadata:
  name: orders
spec:
  cluster: events
  partitions: 6
  config:
    retention.ms: "-1"
