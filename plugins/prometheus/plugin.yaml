apiVersion: homeostat.dev/v1
engine: kro
name: prometheus
version: 1.0.0
source: graph.yaml
