apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: shardsets.examples.homeostat.dev
spec:
  group: examples.homeostat.dev
  names: {kind: ShardSet, plural: shardsets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [image, shards]
              properties:
                image: {type: string}
                shards: {type: integer, minimum: 0, maximum: 100}
                settings: {type: string, description: A ConfigMap whose data becomes each shard's environment.}
            status:
              type: object
              properties:
                readyShards: {type: integer}
---
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: shards
spec:
  generateSelector: true
  parentResource: {apiVersion: examples.homeostat.dev/v1, resource: shardsets}
  childResources:
    - apiVersion: v1
      resource: pods
      updateStrategy:
        method: RollingRecreate
        statusChecks:
          conditions: [{type: Ready, status: "True"}]
  hooks:
    sync: {webhook: {url: "http://shards.example/sync"}}
    finalize: {webhook: {url: "http://shards.example/finalize"}}
    customize: {webhook: {url: "http://shards.example/customize"}}
