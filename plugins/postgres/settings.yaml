# For `homeostat dev` and `verify`, which start the server of outside.yaml. The README has settings for a real one.
config:
  host: 127.0.0.1
  port: ${PORT}
  secret: postgres-admin
grant:
  rules:
    - {kind: Secret, verbs: [read], names: [postgres-admin]}
  probes:
    - {protocol: tcp, to: [127.0.0.1]}
  calls:
    - {protocol: tcp, to: [127.0.0.1]}
