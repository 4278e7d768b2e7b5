apiVersion: v1
kind: ConfigMap
metadata:
  name: directory
data:
  title: All greeters
---
apiVersion: flawed.test.example/v1
kind: Greeter
metadata:
  name: hello
spec:
  greeting: Hello
  copies: 1
