grant:
  rules:
    - {kind: Pod, verbs: [mutate]}
    - {group: examples.homeostat.dev, kind: SidecarSet, verbs: [validate]}
