# Pods that are made with the label logs=shipped get a container that follows their log file.
apiVersion: examples.homeostat.dev/v1
kind: SidecarSet
metadata:
  name: logs
spec:
  selector:
    matchLabels: {logs: shipped}
  sidecars:
    - mode: Native
      container:
        name: log-shipper
        image: busybox:1.37
        command: [tail, -F, /var/log/app/app.log]
        volumeMounts: [{name: app-logs, mountPath: /var/log/app, readOnly: true}]
        resources:
          requests: {cpu: 10m, memory: 16Mi}
  volumes:
    - {name: app-logs, emptyDir: {}}
