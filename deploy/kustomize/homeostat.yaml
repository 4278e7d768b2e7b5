# Made from deploy/chart by deploy/generate. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: homeostat-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "homeostat"
  namespace: "homeostat-system"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: homeostat
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "homeostat"
  namespace: "homeostat-system"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "homeostat.installation"
  namespace: "homeostat-system"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
data:
  format: homeostat.dev/v1
  serviceAccount: homeostat
  hasGuard: "true"
  managesRoles: "true"
  onlyNamespaces: ""
  servesWebhooks: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: homeostat:homeostat-system
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [plugins.homeostat.dev]
    verbs: [get, create, patch]
  - apiGroups: [homeostat.dev]
    resources: [plugins]
    verbs: [list]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: homeostat:homeostat-system:plugins
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        homeostat.dev/aggregate-to: "homeostat-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: homeostat:homeostat-system
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "homeostat:homeostat-system"
subjects:
  - kind: ServiceAccount
    name: homeostat
    namespace: "homeostat-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: homeostat:homeostat-system:plugins
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "homeostat:homeostat-system:plugins"
subjects:
  - kind: ServiceAccount
    name: homeostat
    namespace: "homeostat-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "homeostat:homeostat-system"
  namespace: "homeostat-system"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: ["homeostat-system"]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [homeostat.dev]
    resources: [plugins]
    verbs: [get, list, watch, create]
  - apiGroups: [homeostat.dev]
    resources: [plugins/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "homeostat:homeostat-system"
  namespace: "homeostat-system"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "homeostat:homeostat-system"
subjects:
  - kind: ServiceAccount
    name: homeostat
    namespace: "homeostat-system"
---
apiVersion: v1
kind: Service
metadata:
  name: "homeostat"
  namespace: "homeostat-system"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
    app.kubernetes.io/component: "metrics"
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: homeostat
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: v1
kind: Service
metadata:
  name: "homeostat-webhooks"
  namespace: "homeostat-system"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
spec:
  selector:
    app.kubernetes.io/name: homeostat
  ports:
    - name: webhooks
      port: 443
      targetPort: webhooks
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "homeostat"
  namespace: "homeostat-system"
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: homeostat
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: homeostat
        app.kubernetes.io/version: 1.1.0
    spec:
      serviceAccountName: homeostat
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: host
          image: "registry.invalid/homeostat:1.1.0"
          imagePullPolicy: IfNotPresent
          args:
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
          ports:
            - name: metrics
              containerPort: 8080
            - name: webhooks
              containerPort: 9443
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: cache
              mountPath: /var/cache/homeostat
      volumes:
        - name: cache
          emptyDir:
            sizeLimit: "2Gi"
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: homeostat
      nodeSelector:
        kubernetes.io/os: linux
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: homeostat-system.leases.homeostat.dev
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
spec:
  matchingPrecedence: 250
  priorityLevelConfiguration:
    name: leader-election
  distinguisherMethod:
    type: ByUser
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            name: homeostat
            namespace: "homeostat-system"
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          namespaces: ["homeostat-system"]
          verbs: ["*"]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: homeostat-system.guard.homeostat.dev
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
spec:
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: In
          values: ["kube-system"]
    resourceRules:
      - apiGroups: ["*"]
        apiVersions: ["*"]
        resources: ["*/*"]
        operations: ["*"]
  matchConditions:
    - name: host
      expression: request.userInfo.username == "system:serviceaccount:homeostat-system:homeostat"
  variables:
    - name: guarded
      expression: "[\"kube-system\"]"
    - name: mutators
      expression: >-
        request.kind.kind == "MutatingWebhookConfiguration" && object != null && has(object.webhooks)
        ? object.webhooks.filter(hook, has(hook.rules)) : []
  validations:
    - expression: "!has(request.namespace) || !(request.namespace in variables.guarded)"
      reason: Forbidden
      message: the host may change nothing in this namespace; see guard.namespaces in its chart's values
    - expression: >-
        variables.mutators.all(hook, hook.rules.all(rule, rule.apiGroups.all(group,
        !(group in ["*", "rbac.authorization.k8s.io"]))))
      reason: Forbidden
      message: the host may register no webhook that mutates RBAC objects; see guard in its chart's values
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: homeostat-system.guard.homeostat.dev
  labels:
    app.kubernetes.io/name: homeostat
    app.kubernetes.io/version: "1.1.0"
spec:
  policyName: homeostat-system.guard.homeostat.dev
  validationActions: [Deny]
