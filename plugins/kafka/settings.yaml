grant:
  probes:
    - {protocol: tcp, to: [own/pods, "*.svc"], ports: [9092]}
  calls:
    - {protocol: tcp, to: [own/pods, "*.svc"], ports: [9092]}
