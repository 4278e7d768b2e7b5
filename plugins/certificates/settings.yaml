# For `homeostat dev` and `verify`, which start the server of outside.yaml. The README has settings for a real one.
config:
  servers: [{url: "https://127.0.0.1:${PORT}/dir", ca: pebble-ca}]
  selfCheck: false
grant:
  rules:
    - {kind: Secret, verbs: [read]}
  probes:
    - {protocol: https, to: [127.0.0.1], secrets: [pebble-ca]}
  calls:
    - {protocol: https, to: [127.0.0.1], secrets: [pebble-ca]}
