grant:
  probes:
    - {protocol: tcp, to: [own/pods], ports: [6379], secrets: ["*-auth"]}
  calls:
    - {protocol: tcp, to: [own/pods], ports: [6379], secrets: ["*-auth"]}
