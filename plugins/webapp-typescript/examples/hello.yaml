apiVersion: examples.homeostat.dev/v1
kind: WebApp
metadata:
  name: hello
spec:
  image: nginx:1.27
  replicas: 2
  env:
    GREETING: Hello
  resources:
    requests: {cpu: 100m, memory: 64Mi}
