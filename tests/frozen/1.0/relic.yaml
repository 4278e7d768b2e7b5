config:
  age: great
grant:
  rules:
    - {group: frozen.test.example, kind: Relic, verbs: [validate]}
limits:
  admissionMs: 29000
