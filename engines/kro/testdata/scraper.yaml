# Builds one ConfigMap's text from the Services that a selector finds.
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: scraper
spec:
  schema:
    group: example.com
    apiVersion: v1
    kind: Scraper
    spec:
      team: string | required=true
    status:
      targets: ${size(services)}
      conditions:
        - "${runtime.newCondition({type: 'Ready', status: runtime.condition(schema, 'ResourcesReady').status})}"
        - "${runtime.newCondition({type: 'HasTargets', status: size(services) > 0 ? 'True' : 'False', reason: 'Counted'})}"
  resources:
    - id: services
      externalRef:
        apiVersion: v1
        kind: Service
        metadata:
          namespace: ${schema.metadata.namespace}
          selector:
            matchLabels:
              team: ${schema.spec.team}
    - id: config
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${schema.metadata.name}
        data:
          targets: |
            ${services.map(it, "%s:%d".format([it.metadata.name, it.spec.ports[0].port])).join("\n")}
          labels: ${json.marshal(services.map(it, it.metadata.labels.map(key, key)))}
