{{- if has .Release.Namespace .Values.onlyNamespaces }}
{{- fail (printf "onlyNamespaces names %s, the host's own namespace, which no plugin may reach; give the host a namespace of its own" .Release.Namespace) }}
{{- end }}
{{- $webhooks := include "homeostat.servesWebhooks" . }}
{{- if and $webhooks (eq (int .Values.webhooks.port) (int .Values.metrics.port)) }}
{{- fail "webhooks.port and metrics.port are the same" }}
{{- end }}
{{- $events := include "homeostat.events" . | fromYaml }}
{{- $receiver := $events.receiver }}
{{- if $receiver.enabled }}
{{- if or (eq (int $receiver.port) (int .Values.metrics.port)) (and $webhooks (eq (int $receiver.port) (int .Values.webhooks.port))) }}
{{- fail "events.receiver.port is the same as metrics.port or webhooks.port" }}
{{- end }}
{{- end }}
{{- if and $events.sink.secret (not $events.sink.url) }}
{{- fail "events.sink.secret is set, and events.sink.url is not" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "homeostat.metadata" (list . "homeostat") }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "homeostat.selector" . | nindent 6 }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      {{- if .Values.hostNetwork }}
      {{- /* A new Pod may find its ports free on no node until an old one has gone, and some may have no node at all. */}}
      maxSurge: 0
      maxUnavailable: {{ max 1 (sub .Values.replicas 1) }}
      {{- else }}
      maxSurge: 1
      maxUnavailable: 0
      {{- end }}
  template:
    metadata:
      labels:
        {{- merge (include "homeostat.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: homeostat
      enableServiceLinks: false
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      terminationGracePeriodSeconds: 40
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: host
          image: {{ include "homeostat.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --listen=:{{ .Values.metrics.port }}
            - --cache-dir=/var/cache/homeostat
            - --log-format={{ .Values.log.format }}
            {{- if .Values.rbac.create }}
            - --await-roles
            {{- end }}
            {{- with .Values.onlyNamespaces }}
            - --only-namespaces={{ join "," . }}
            {{- end }}
            {{- if .Values.trustedKeys }}
            - --trusted-key=env://TRUSTED_KEYS
            {{- end }}
            {{- if .Values.pluginConfigMaps }}
            - --plugins=/plugins
            {{- end }}
            {{- if $webhooks }}
            - --webhook-listen=:{{ .Values.webhooks.port }}
            - --webhook-service=homeostat-webhooks
            {{- end }}
            {{- if $receiver.enabled }}
            - --events-listen=:{{ $receiver.port }}
            - --events-secret={{ $receiver.secret }}
            - --pod-ip=$(POD_IP)
            {{- end }}
            {{- with $events.sink.url }}
            - {{ printf "--events-sink=%s" . | quote }}
            {{- end }}
            {{- with $events.sink.secret }}
            - --events-sink-secret={{ . }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: HOMEOSTAT_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            {{- if $receiver.enabled }}
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            {{- end }}
            {{- with .Values.trustedKeys }}
            {{- /* Not in a ConfigMap, which whoever delivers plugins could change. */}}
            - name: TRUSTED_KEYS
              value: {{ join "\n" . | quote }}
            {{- end }}
            {{- with .Values.log.filter }}
            - name: RUST_LOG
              value: {{ quote . }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: {{ .Values.metrics.port }}
            {{- if $webhooks }}
            - name: webhooks
              containerPort: {{ .Values.webhooks.port }}
            {{- end }}
            {{- if $receiver.enabled }}
            - name: events
              containerPort: {{ $receiver.port }}
            {{- end }}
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
          {{- if or $webhooks $receiver.enabled }}
          {{- /* The Service stops sending requests here only some moments after the Pod starts to end. */}}
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          {{- end }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - name: cache
              mountPath: /var/cache/homeostat
            {{- if .Values.pluginConfigMaps }}
            - name: plugins
              mountPath: /plugins
              readOnly: true
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: cache
          emptyDir:
            sizeLimit: {{ .Values.cache.sizeLimit | quote }}
        {{- with .Values.pluginConfigMaps }}
        - name: plugins
          projected:
            sources:
              {{- range . }}
              - configMap:
                  name: {{ quote . }}
                  {{- /* Otherwise removing one plugin would keep each new Pod, and so all plugins, from starting. */}}
                  optional: true
              {{- end }}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        {{- with .Values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- /* A constraint for zones would switch this one off on nodes that have no zone. */}}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "homeostat.selector" $ | nindent 14 }}
        {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key := list "affinity" "nodeSelector" "priorityClassName" "tolerations" }}
      {{- with get $.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
