apiVersion: v2
name: homeostat
description: Runs Kubernetes operators that are WebAssembly components.
type: application
version: 1.1.0
appVersion: 1.1.0
kubeVersion: ">=1.30.0-0"
