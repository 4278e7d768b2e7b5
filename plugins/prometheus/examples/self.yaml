# A Service for the Prometheus `main` to scrape. It leads to that server itself.
apiVersion: v1
kind: Service
metadata:
  name: main-metrics
  labels: {scraped-by: main}
spec:
  selector: {prometheus.homeostat.dev/server: main}
  ports:
    - {name: metrics, port: 9090}
