grant:
  rules:
    - {kind: ConfigMap, verbs: [patch], names: [directory]}
