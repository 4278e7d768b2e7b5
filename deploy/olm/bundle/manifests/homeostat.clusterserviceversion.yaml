# Made from deploy/chart by deploy/generate. Do not edit.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: homeostat.v1.1.0
  annotations:
    alm-examples: "[]"
    containerImage: "registry.invalid/homeostat:1.1.0"
    olm.skipRange: "<1.1.0"
    operatorframework.io/suggested-namespace: "homeostat-system"
spec:
  displayName: homeostat
  description: >-
    Runs Kubernetes operators that are WebAssembly components. Install it in the namespace homeostat-system,
    and deliver plugins with `homeostat push`. A bundle cannot hold the admission policy that keeps the host out of
    kube-system, or the FlowSchema for its Leases: apply those two from the Helm chart.
  version: 1.1.0
  minKubeVersion: 1.30.0
  provider:
    name: homeostat
  installModes:
    - type: OwnNamespace
      supported: true
    - type: SingleNamespace
      supported: false
    - type: MultiNamespace
      supported: false
    - type: AllNamespaces
      supported: false
  customresourcedefinitions:
    owned:
      - name: plugins.homeostat.dev
        kind: Plugin
        version: v1
        displayName: Plugin
        description: The state of one plugin. The host makes it.
  install:
    strategy: deployment
    spec:
      permissions:
        - serviceAccountName: homeostat
          rules:
            - apiGroups:
              - ""
              resources:
              - configmaps
              verbs:
              - get
              - list
              - watch
              - create
              - delete
            - apiGroups:
              - ""
              resourceNames:
              - homeostat-system
              resources:
              - namespaces
              verbs:
              - get
            - apiGroups:
              - coordination.k8s.io
              resources:
              - leases
              verbs:
              - get
              - list
              - watch
              - create
              - update
              - delete
            - apiGroups:
              - homeostat.dev
              resources:
              - plugins
              verbs:
              - get
              - list
              - watch
              - create
            - apiGroups:
              - homeostat.dev
              resources:
              - plugins/status
              verbs:
              - patch
            - apiGroups:
              - ""
              resources:
              - secrets
              verbs:
              - get
              - list
              - watch
              - create
              - patch
              - delete
      clusterPermissions:
        - serviceAccountName: homeostat
          rules:
            - apiGroups:
              - apiextensions.k8s.io
              resourceNames:
              - plugins.homeostat.dev
              resources:
              - customresourcedefinitions
              verbs:
              - get
              - create
              - patch
            - apiGroups:
              - homeostat.dev
              resources:
              - plugins
              verbs:
              - list
            - apiGroups:
              - autoscaling
              resources:
              - horizontalpodautoscalers
              verbs:
              - list
      deployments:
        - name: homeostat
          spec:
            replicas: 2
            selector:
              matchLabels:
                app.kubernetes.io/name: homeostat
            strategy:
              rollingUpdate:
                maxSurge: 1
                maxUnavailable: 0
              type: RollingUpdate
            template:
              metadata:
                labels:
                  app.kubernetes.io/name: homeostat
                  app.kubernetes.io/version: 1.1.0
              spec:
                containers:
                - args:
                  - run
                  - --listen=:8080
                  - --cache-dir=/var/cache/homeostat
                  - --log-format=json
                  - --await-roles
                  - --webhook-listen=:9443
                  - --webhook-service=homeostat-webhooks
                  env:
                  - name: HOMEOSTAT_NAMESPACE
                    valueFrom:
                      fieldRef:
                        fieldPath: metadata.namespace
                  - name: POD_NAME
                    valueFrom:
                      fieldRef:
                        fieldPath: metadata.name
                  image: registry.invalid/homeostat:1.1.0
                  imagePullPolicy: IfNotPresent
                  lifecycle:
                    preStop:
                      sleep:
                        seconds: 5
                  livenessProbe:
                    failureThreshold: 6
                    httpGet:
                      path: /healthz
                      port: metrics
                    timeoutSeconds: 5
                  name: host
                  ports:
                  - containerPort: 8080
                    name: metrics
                  - containerPort: 9443
                    name: webhooks
                  readinessProbe:
                    httpGet:
                      path: /readyz
                      port: metrics
                    periodSeconds: 5
                    timeoutSeconds: 5
                  resources:
                    limits:
                      memory: 1Gi
                    requests:
                      cpu: 100m
                      memory: 128Mi
                  securityContext:
                    allowPrivilegeEscalation: false
                    capabilities:
                      drop:
                      - ALL
                    readOnlyRootFilesystem: true
                  terminationMessagePolicy: FallbackToLogsOnError
                  volumeMounts:
                  - mountPath: /var/cache/homeostat
                    name: cache
                enableServiceLinks: false
                nodeSelector:
                  kubernetes.io/os: linux
                securityContext:
                  runAsNonRoot: true
                  seccompProfile:
                    type: RuntimeDefault
                serviceAccountName: homeostat
                terminationGracePeriodSeconds: 40
                topologySpreadConstraints:
                - labelSelector:
                    matchLabels:
                      app.kubernetes.io/name: homeostat
                  maxSkew: 1
                  topologyKey: kubernetes.io/hostname
                  whenUnsatisfiable: ScheduleAnyway
                volumes:
                - emptyDir:
                    sizeLimit: 2Gi
                  name: cache
