apiVersion: examples.homeostat.dev/v1
kind: Bundle
metadata:
  name: guestbook
spec:
  objects:
    - apiVersion: v1
      kind: ConfigMap
      metadata:
        name: guestbook
      data:
        TITLE: Guestbook
    - apiVersion: batch/v1
      kind: Job
      metadata:
        name: guestbook-migrate
        annotations:
          # A Job's template cannot change, so a new one replaces it.
          homeostat.dev/update: recreate
      spec:
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: migrate
                image: busybox:1.37
                command: [echo, migrated]
    # This one waits until the Job is complete.
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: guestbook
        annotations:
          homeostat.dev/wave: "1"
      spec:
        selector:
          matchLabels: {app: guestbook}
        template:
          metadata:
            labels: {app: guestbook}
          spec:
            containers:
              - name: web
                image: nginx:1.27
                envFrom:
                  - configMapRef: {name: guestbook}
