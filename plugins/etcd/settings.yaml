apiVersion: homeostat.dev/v1
grant:
  probes:
    - protocol: http
      to: [own/services]
      ports: [2379]
      methods: [GET, POST]
      paths: [/health, /v3/maintenance/status, /v3/cluster/member/list]
  calls:
    - protocol: http
      to: [own/services]
      ports: [2379]
      methods: [POST]
      paths:
        - /v3/cluster/member/add
        - /v3/cluster/member/promote
        - /v3/cluster/member/remove
        - /v3/maintenance/transfer-leadership
