# CRDs with all that is hard to give a type to.
apiVersion: v1
kind: ConfigMap
metadata: {name: not-a-crd}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.types.test.example}
spec:
  group: types.test.example
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: false
      storage: false
      schema: {openAPIV3Schema: {type: object}}
    - name: v1beta1
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {replicas: {type: integer}}}
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: A widget, or "thing"
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [title, mode]
              properties:
                title:
                  type: string
                  description: "Ends */ and \"\"\"\" and C:\\new\\x \uFEFF\u202E\u2028\0\n\n\n    indented\n```\nfenced\n```\n+build x\n\\"
                mode: {type: string, enum: [fast, slow], default: fast}
                enabled: {type: boolean, default: true}
                replicas: {type: integer, format: int32, default: 1}
                ratio: {type: number}
                serial: {type: integer, format: int64}
                limits:
                  type: object
                  additionalProperties: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
                podIPs: {type: array, items: {type: string, nullable: true}}
                selfSigned: {type: object}
                anything: {x-kubernetes-preserve-unknown-fields: true}
                open: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: string}}}
                template: {type: object, x-kubernetes-embedded-resource: true, properties: {size: {type: integer}}}
                rules:
                  type: array
                  items:
                    type: object
                    description: One rule.
                    properties:
                      port: {x-kubernetes-int-or-string: true}
                      backend: {type: object, properties: {weight: {type: integer}}}
                rulesBackend: {type: object, properties: {host: {type: string}}}
                names:
                  type: object
                  properties:
                    $ref: {type: string}
                    2fa: {type: string}
                    URL: {type: string}
                    __init__: {type: string}
                    class: {type: string}
                    example.com/key: {type: string}
                    from: {type: string}
                    größe: {type: string}
                    hs: {type: string}
                    list: {type: array, items: {type: string}}
                    max-age: {type: string}
                    maxAge: {type: string}
                    max_age: {type: string}
                    self: {type: string}
                    str: {type: string}
                    type: {type: string}
                    url: {type: array, items: {type: string}}
                quoted: {type: object, properties: {'a,"b"\`': {type: string}}}
            status:
              type: object
              required: [phase]
              properties:
                phase: {type: string, enum: [Pending, Ready]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgetclasses.types.test.example}
spec:
  group: types.test.example
  names: {kind: WidgetClass, plural: widgetclasses}
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            driver: {type: string}
            isDefault: {type: boolean}
            api_version: {type: string}
            Metadata: {type: string}
            status: {type: object, properties: {users: {type: integer}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: records.types.test.example}
spec:
  group: types.test.example
  names: {kind: Record, plural: records}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: options.types.test.example}
spec:
  group: types.test.example
  names: {kind: Option, plural: options}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object}}
