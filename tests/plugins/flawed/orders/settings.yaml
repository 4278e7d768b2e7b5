config:
  shop:
    port: ${PORT}
grant:
  probes:
    - {protocol: http, to: [127.0.0.1], secrets: [shop]}
  calls:
    - {protocol: http, to: [127.0.0.1], secrets: [shop]}
