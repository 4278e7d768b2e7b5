# A namespace holds one host, so the objects in it have fixed names whatever the release is called.

image:
  # Required. No image is published: `homeostat image REPOSITORY --push` makes one.
  repository: ""
  # By default, the chart's appVersion.
  tag: ""
  # sha256:..., which wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

replicas: 2

# Namespace-only mode: the host works in these namespaces alone, and the chart makes nothing cluster-wide.
onlyNamespaces: []

# cosign's public keys, in PEM. With any, the host runs only plugins that one of them has signed.
trustedKeys: []

# By name. `homeostat rbac FILE.wasm -o helm` prints an entry's roles.
#   webapp:
#     settings:            # NAME.yaml
#       oci: {reference: registry.example.com/webapp@sha256:...}
#     code: H4sI...        # in place of settings.oci: NAME.wasm, which may be compressed, in base64
#     signature: '{...}'   # NAME.wasm.sigstore.json
#     clusterRules: []     # the host's rights for it across the cluster,
#     namespaceRules: {}   # and by namespace
plugins: {}

# ConfigMaps of NAME.wasm and NAME.yaml files, mounted together as the plugin directory. One that is missing is left out,
# so keep both files of a plugin in one.
pluginConfigMaps: []

rbac:
  # With false, the chart and `homeostat push` make no roles, and the host's rights are up to you.
  create: true

# Admission policies that keep the host's service account out of these namespaces, which RBAC cannot do.
guard:
  enabled: true
  namespaces: [kube-system]

webhooks:
  # Always off in namespace-only mode.
  enabled: true
  port: 9443

metrics:
  # For /metrics and the health checks.
  port: 8080

# CloudEvents.
events:
  # Events that wake parents come to the Service homeostat-events, as POST /v1/events/PLUGIN.
  receiver:
    enabled: false
    port: 8090
    # A Secret of yours in the host's namespace, with each plugin's bearer token under the plugin's name.
    secret: homeostat-event-tokens
  # Changes of readiness and of rollouts go to this URL.
  sink:
    url: ""
    # A Secret of yours in the host's namespace, whose key `token` is sent as a bearer token.
    secret: ""

# For clusters whose API server cannot reach Pods. Each replica then needs a node on which the ports above are free.
hostNetwork: false

# Puts the host's Leases at the priority level leader-election. It is made only along with the host's cluster-wide roles.
flowSchema:
  enabled: true

log:
  format: json
  # RUST_LOG
  filter: ""

# For compiled code. It may be lost at any time.
cache:
  sizeLimit: 2Gi

# The host keeps within the memory limit. Compiling a Python or TypeScript plugin takes about 450 MiB of it for some seconds.
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# By default, replicas prefer different nodes. A list here replaces that, and can add zones.
topologySpreadConstraints: []
affinity: {}
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
priorityClassName: ""
podLabels: {}
podAnnotations: {}

podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

monitoring:
  # These two need the Prometheus operator's CRDs.
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
  # A ConfigMap, for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
