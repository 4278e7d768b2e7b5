apiVersion: v1
kind: ServiceAccount
{{ include "homeostat.metadata" (list . "homeostat") }}
