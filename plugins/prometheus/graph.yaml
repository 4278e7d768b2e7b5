# A Prometheus server on a volume, and the list of what it scrapes.
apiVersion: kro.run/v1alpha1
kind: ResourceGraphDefinition
metadata:
  name: prometheus
spec:
  schema:
    group: prometheus.homeostat.dev
    apiVersion: v1
    kind: Prometheus
    types:
      Selector:
        matchLabels: map[string]string
        matchExpressions: "[]Requirement"
      Requirement:
        key: string | required=true
        operator: string | required=true enum="In,NotIn,Exists,DoesNotExist"
        values: "[]string"
      Amounts:
        cpu: string | pattern="^[0-9]+([.][0-9]+|m)?$"
        memory: string | pattern="^[0-9]+([.][0-9]+)?[MGT]i?$"
    spec:
      selector: Selector | required=true description="The Services to scrape, in this namespace."
      port: string | default=metrics minLength=1 description="The name of their port that has the metrics."
      path: string | default=/metrics pattern="^/[^?#]*$"
      intervalSeconds: integer | default=30 minimum=1 maximum=86400
      retentionDays: integer | default=15 minimum=1 maximum=36500
      image: string | default=quay.io/prometheus/prometheus:v3.5.0 minLength=1
      runAsUser: integer | default=65534 minimum=1 maximum=2147483647
      resources:
        requests: Amounts
        limits: Amounts
      storage:
        size: string | default=8Gi pattern="^[1-9][0-9]*[MGT]i?$"
        storageClassName: string | immutable=true
    status:
      url: http://${service.metadata.name}.${service.metadata.namespace}.svc:9090
      services: ${size(services)}
      targets: ${size(json.unmarshal(config.data['targets.json']))}
      servicesWithoutPort: >-
        ${services
          .filter(it, !it.spec.?ports.orValue([]).exists(port, port.?name.orValue('') == schema.spec.port))
          .map(it, it.metadata.name)}
    additionalPrinterColumns:
      - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
      - {name: Services, type: integer, jsonPath: .status.services}
      - {name: Targets, type: integer, jsonPath: .status.targets}

  resources:
    - id: services
      externalRef:
        apiVersion: v1
        kind: Service
        metadata:
          namespace: ${schema.metadata.namespace}
          selector: ${schema.spec.selector}

    # Each endpoint is a target. At a Service's own address, each scrape could reach another Pod's counters.
    - id: slices
      externalRef:
        apiVersion: discovery.k8s.io/v1
        kind: EndpointSlice
        metadata:
          namespace: ${schema.metadata.namespace}
          selector:
            matchExpressions:
              - key: kubernetes.io/service-name
                operator: In
                # In needs a value even where there is no Service.
                values: ${[''] + services.map(it, it.metadata.name)}

    - id: config
      template:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: ${schema.metadata.name}-prometheus
        data:
          prometheus.yml: |
            global:
              scrape_interval: ${string(schema.spec.intervalSeconds)}s
            scrape_configs:
              - job_name: services
                metrics_path: ${json.marshal(schema.spec.path)}
                file_sd_configs:
                  - files: [targets.json]
          # Prometheus watches this file. A Service with two IP families has each Pod in both, so only its first counts.
          targets.json: |-
            ${json.marshal(services.map(svc,
              slices.filter(slice,
                slice.metadata.labels['kubernetes.io/service-name'] == svc.metadata.name &&
                slice.addressType == svc.spec.?ipFamilies[0].orValue('')
              ).map(slice,
                slice.?ports.orValue([]).filter(port, port.?name.orValue('') == schema.spec.port && has(port.port)).map(port,
                  slice.?endpoints.orValue([]).map(endpoint, {
                    'targets': [(slice.addressType == 'IPv6' ? '[%s]:%d' : '%s:%d').format([endpoint.addresses[0], port.port])],
                    'labels': {'job': svc.metadata.name, 'namespace': svc.metadata.namespace, ?'pod': endpoint.?targetRef.name}
                  })))
            ).flatten(3))}

    # It has no readyWhen, since a claim may stay unbound until its Pod is scheduled.
    - id: claim
      template:
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          name: ${schema.metadata.name}-prometheus
        spec:
          accessModes: [ReadWriteOnce]
          storageClassName: ${schema.spec.storage.?storageClassName.orValue(omit())}
          resources:
            requests:
              storage: ${schema.spec.storage.size}

    - id: server
      readyWhen:
        - ${server.status.observedGeneration == server.metadata.generation}
        - ${server.status.?updatedReplicas.orValue(0) == 1 && server.status.?availableReplicas.orValue(0) == 1}
      template:
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: ${schema.metadata.name}-prometheus
        spec:
          replicas: 1
          # Only one server at a time can open the data.
          strategy: {type: Recreate}
          selector:
            matchLabels: &labels
              prometheus.homeostat.dev/server: ${schema.metadata.name}
          template:
            metadata:
              labels: *labels
              annotations:
                # Prometheus does not watch this file, so a change to it must replace the Pod.
                prometheus.homeostat.dev/config: ${'%x'.format([hash.sha256(config.data['prometheus.yml'])])}
            spec:
              automountServiceAccountToken: false
              terminationGracePeriodSeconds: 300
              securityContext:
                runAsNonRoot: true
                runAsUser: ${schema.spec.runAsUser}
                runAsGroup: ${schema.spec.runAsUser}
                fsGroup: ${schema.spec.runAsUser}
                seccompProfile: {type: RuntimeDefault}
              containers:
                - name: prometheus
                  image: ${schema.spec.image}
                  args:
                    - --config.file=/etc/prometheus/prometheus.yml
                    - --storage.tsdb.path=/prometheus
                    - --storage.tsdb.retention.time=${string(schema.spec.retentionDays)}d
                  ports:
                    - {name: http, containerPort: 9090}
                  readinessProbe:
                    httpGet: {path: /-/ready, port: http}
                  resources: ${schema.spec.?resources.orValue(omit())}
                  securityContext:
                    allowPrivilegeEscalation: false
                    readOnlyRootFilesystem: true
                    capabilities: {drop: [ALL]}
                  volumeMounts:
                    - {name: config, mountPath: /etc/prometheus}
                    - {name: data, mountPath: /prometheus}
              volumes:
                - name: config
                  configMap:
                    name: ${config.metadata.name}
                - name: data
                  persistentVolumeClaim:
                    claimName: ${claim.metadata.name}

    - id: service
      template:
        apiVersion: v1
        kind: Service
        metadata:
          name: ${schema.metadata.name}-prometheus
        spec:
          selector: *labels
          ports:
            - {name: http, port: 9090, targetPort: http}
