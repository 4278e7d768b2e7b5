apiVersion: flawed.test.example/v1
kind: Order
metadata:
  name: tea
spec:
  size: 1
