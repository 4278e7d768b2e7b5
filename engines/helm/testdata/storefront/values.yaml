replicas: 2
image: shop:2.1
greeting: "Welcome to {{ .Release.Name }}"
maxBytes: 10000000
nothing: null
global:
  region: north
  owner: {team: shop}
resources:
  limits: {cpu: 500m, memory: 128Mi}
ingress:
  host: ""
monitor: false
extraObjects: []
tags:
  extras: false
cache:
  enabled: true
  size: 64
imported:
  limits: {keys: 5}
