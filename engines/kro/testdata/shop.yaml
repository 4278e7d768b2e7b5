# A chain: the input `tier`, then settings, web, service and address. Each is written before what it refers to.
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: shop
spec:
  schema:
    group: example.com
    apiVersion: v1
    kind: Shop
    spec:
      image: string | default=nginx:1
      replicas: integer | default=1 minimum=0
      exposed: boolean | default=true
      regions: "[]string | default=[]"
      pod:
        annotations: map[string]string | default={}
    status:
      available: ${web.status.availableReplicas}
      url: http://${service.spec.clusterIP}
      regions: ${regions.map(it, it.metadata.name)}
  resources:
    - id: address
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${service.metadata.name}-address
        data:
          ip: ${service.spec.?clusterIP.orValue("none")}
    - id: service
      includeWhen:
        - ${schema.spec.exposed}
      template:
        apiVersion: v1
        kind: Service
        metadata:
          name: ${web.metadata.name}
        spec:
          selector: ${web.spec.selector.matchLabels}
          ports: [{port: 80}]
    - id: web
      readyWhen:
        - ${web.status.availableReplicas == web.spec.replicas}
      template:
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: ${schema.metadata.name}
        spec:
          replicas: ${schema.spec.replicas}
          selector:
            matchLabels:
              app: ${schema.metadata.name}
          template:
            metadata:
              annotations: ${schema.spec.pod.annotations}
              labels:
                app: ${schema.metadata.name}
            spec:
              containers:
                - name: web
                  image: ${schema.spec.image}
                  env:
                    - name: TIER
                      value: ${settings.data.tier}
    - id: settings
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${schema.metadata.name}-settings
        data:
          tier: ${tier.data.name}
    - id: tier
      externalRef:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: tier
    - id: regions
      forEach:
        - region: ${schema.spec.regions}
      template:
        apiVersion: v1
        kind: Secret
        metadata:
          name: ${schema.metadata.name}-${region}
        stringData:
          tier: ${tier.data.name}
