# Made from deploy/chart by deploy/generate. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - homeostat.yaml
