{{- /* deploy/generate renders this among the chart's templates. */}}
{{- $deployment := include (print .Template.BasePath "/deployment.yaml") . | fromYaml }}
{{- $role := include (print .Template.BasePath "/role.yaml") . | splitList "\n---\n" | first | fromYaml }}
{{- $clusterRole := include (print .Template.BasePath "/cluster-roles.yaml") . | splitList "\n---\n" | first | fromYaml -}}
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: homeostat.v{{ .Chart.AppVersion }}
  annotations:
    alm-examples: "[]"
    containerImage: {{ include "homeostat.image" . | quote }}
    olm.skipRange: "<{{ .Chart.AppVersion }}"
    operatorframework.io/suggested-namespace: {{ quote .Release.Namespace }}
spec:
  displayName: homeostat
  description: >-
    {{ .Chart.Description }} Install it in the namespace {{ .Release.Namespace }},
    and deliver plugins with `homeostat push`. A bundle cannot hold the admission policy that keeps the host out of
    kube-system, or the FlowSchema for its Leases: apply those two from the Helm chart.
  version: {{ .Chart.AppVersion }}
  minKubeVersion: {{ regexFind "[0-9]+[.][0-9]+[.][0-9]+" .Chart.KubeVersion }}
  provider:
    name: homeostat
  installModes:
    {{- range list "OwnNamespace" "SingleNamespace" "MultiNamespace" "AllNamespaces" }}
    - type: {{ . }}
      {{- /* In any other mode, OLM would copy the host's Role to further namespaces. */}}
      supported: {{ eq . "OwnNamespace" }}
    {{- end }}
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
            {{- toYaml $role.rules | nindent 12 }}
      clusterPermissions:
        - serviceAccountName: homeostat
          rules:
            {{- toYaml $clusterRole.rules | nindent 12 }}
      deployments:
        - name: homeostat
          spec:
            {{- toYaml $deployment.spec | nindent 12 }}
