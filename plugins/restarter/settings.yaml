grant:
  rules:
    - {group: apps, kind: Deployment, verbs: [parent, patch]}
    - {group: apps, kind: StatefulSet, verbs: [parent, patch]}
    - {group: apps, kind: DaemonSet, verbs: [parent, patch]}
    - {kind: Secret, verbs: [read]}
  calls:
    - protocol: exec
      to: [pods/*]
      commands:
        - [sh, -c, kill -s TERM 1]
        - [sh, -c, kill -s INT 1]
        - [sh, -c, kill -s QUIT 1]
