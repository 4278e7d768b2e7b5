apiVersion: prometheus.homeostat.dev/v1
kind: Prometheus
metadata:
  name: main
spec:
  selector:
    matchLabels: {scraped-by: main}
