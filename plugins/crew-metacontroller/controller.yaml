apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: crews.examples.homeostat.dev
spec:
  group: examples.homeostat.dev
  names: {kind: Crew, plural: crews}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [image, roster]
              properties:
                image: {type: string}
                roster:
                  type: string
                  description: A ConfigMap with a key for each worker, whose value is that worker's task.
            status:
              type: object
              properties:
                workers: {type: integer}
---
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: crew
spec:
  generateSelector: true
  parentResource: {apiVersion: examples.homeostat.dev/v1, resource: crews}
  childResources:
    - apiVersion: v1
      resource: pods
      updateStrategy:
        method: RollingRecreate
        statusChecks:
          conditions: [{type: Ready, status: "True"}]
  hooks:
    customize:
      webhook: {url: "http://crew-hooks.default/customize"}
    sync:
      webhook: {url: "http://crew-hooks.default/sync"}
    finalize:
      webhook: {url: "http://crew-hooks.default/finalize"}
