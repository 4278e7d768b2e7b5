apiVersion: homeostat.dev/v1
engine: helm
name: web
version: 1.2.0
source: chart
options:
  group: shop.example.com
  kind: Shop
