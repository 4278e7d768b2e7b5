apiVersion: homeostat.dev/v1
config:
  anything: [1, 0.5, two, {three: null}]
grant:
  namespaces: [shop, billing]
  rules:
    - group: apps
      kind: Deployment
      verbs: [parent, own, adopt, read, patch, delete, validate, mutate]
      namespaces: ["*"]
      names: [web]
      subresources: [scale]
    - {kind: Pod, verbs: [evict]}
  serviceAccount: shop/operator
  takeOver:
    crds: [widgets.example.com]
    fieldManagers: [widget-operator]
    finalizers: [example.com/clean-up]
  probes:
    - {protocol: tcp, to: [own/pods], ports: [6379], secrets: ["*-auth"]}
    - {protocol: exec, to: [own/pods], commands: [[etcdctl, endpoint, "..."]]}
    - {protocol: http, to: [own/services]}
  calls:
    - {protocol: https, to: [api.example.com], ports: [443], methods: [PUT], paths: [/v1/zones/*], secrets: [dns/token]}
limits:
  timeMs: 1001
  waitMs: 1002
  memoryMib: 103
  tableElements: 1004
  stackKib: 505
  returnedMib: 6
  children: 107
  steps: 108
  reads: 109
  logKib: 10
  replyKib: 11
  componentMib: 12
  compileSeconds: 113
  workers: 14
  admissionMs: 1015
  admissionWorkers: 6
paused: true
rollout:
  maxFailures: 1
  maxDeletes: 2
  maxDeletePercent: 3
  allowDeleteAll: true
  canary: {percent: 4, selector: tier=test, seconds: 5}
  probationSeconds: 6
  approve: sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
oci:
  reference: registry.example.com/team/relic@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
  pullSecret: registry
  plainHttp: true
