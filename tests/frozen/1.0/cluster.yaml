apiVersion: v1
items:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      homeostat.dev/applied: 3e289d4a51075d2cdd93c46d731ca602
      homeostat.dev/plugin: homeostat.dev
    creationTimestamp: '2026-12-25T19:40:43Z'
    generation: 1
    managedFields:
    - apiVersion: apiextensions.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:homeostat.dev/applied: {}
            f:homeostat.dev/plugin: {}
        f:spec:
          f:group: {}
          f:names:
            f:kind: {}
            f:plural: {}
            f:singular: {}
          f:scope: {}
          f:versions: {}
      manager: homeostat
      operation: Apply
      time: '2026-12-25T19:40:43Z'
    - apiVersion: apiextensions.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:acceptedNames:
            f:kind: {}
            f:listKind: {}
            f:plural: {}
            f:singular: {}
          f:conditions:
            k:{"type":"Established"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"NamesAccepted"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kube-apiserver
      operation: Update
      subresource: status
      time: '2026-12-25T19:40:43Z'
    name: plugins.homeostat.dev
    resourceVersion: '207'
    uid: 2a372ab3-2a97-4482-9fb7-fbeb9d132f85
  spec:
    conversion:
      strategy: None
    group: homeostat.dev
    names:
      kind: Plugin
      listKind: PluginList
      plural: plugins
      singular: plugin
    scope: Namespaced
    versions:
    - additionalPrinterColumns:
      - jsonPath: .status.version
        name: Version
        type: string
      - jsonPath: .status.shortDigest
        name: Digest
        type: string
      - jsonPath: .status.state
        name: State
        type: string
      - jsonPath: .status.parents
        name: Parents
        type: integer
      - jsonPath: .status.failing
        name: Failing
        type: integer
      - jsonPath: .metadata.creationTimestamp
        name: Age
        type: date
      - jsonPath: .status.host.pod
        name: Pod
        priority: 1
        type: string
      - jsonPath: .status.source
        name: Source
        priority: 1
        type: string
      - jsonPath: .status.message
        name: Message
        priority: 1
        type: string
      name: v1
      schema:
        openAPIV3Schema:
          description: What the homeostat host of this namespace knows about one plugin. The host makes it.
          properties:
            spec:
              properties:
                request:
                  description: Set by homeostat approve, rollback and release. The host acts once on each id.
                  properties:
                    action:
                      maxLength: 100
                      type: string
                    digest:
                      pattern: ^sha256:[0-9a-f]{64}$
                      type: string
                    id:
                      maxLength: 100
                      type: string
                  required:
                  - id
                  - action
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
              type: object
              x-kubernetes-preserve-unknown-fields: true
            status:
              description: The fields that are not described here are the host's own memory.
              properties:
                conditions:
                  description: Ready is True while the offered version is accepted.
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  type: array
                digest:
                  description: Names the code and the settings that serve.
                  type: string
                failing:
                  description: Parents whose last pass failed.
                  type: integer
                ignoredSources:
                  description: Others that offer the same name.
                  items:
                    type: string
                  type: array
                message:
                  description: Why it is in that state and what to do next.
                  type: string
                observedGeneration:
                  type: integer
                offered:
                  description: The digest of the version that the state is about.
                  type: string
                parents:
                  type: integer
                shortDigest:
                  type: string
                source:
                  description: Where its files come from.
                  type: string
                state:
                  description: Checking, Live, Canary, Paused, Held, RolledBack, Refused, Waiting or Removed.
                  type: string
                version:
                  description: The version that serves.
                  type: string
              type: object
              x-kubernetes-preserve-unknown-fields: true
          type: object
      served: true
      storage: true
      subresources:
        status: {}
  status:
    acceptedNames:
      kind: Plugin
      listKind: PluginList
      plural: plugins
      singular: plugin
    conditions:
    - lastTransitionTime: '2026-12-25T19:40:43Z'
      message: no conflicts found
      reason: NoConflicts
      status: 'True'
      type: NamesAccepted
    - lastTransitionTime: '2026-12-25T19:40:43Z'
      message: the initial names have been accepted
      reason: InitialNamesAccepted
      status: 'True'
      type: Established
    storedVersions:
    - v1
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    annotations:
      homeostat.dev/applied: a2e001a72118346607db0518dd5dea36
      homeostat.dev/host: homeostat-system
      homeostat.dev/plugin: relic
    creationTimestamp: '2026-12-25T19:40:45Z'
    generation: 2
    managedFields:
    - apiVersion: apiextensions.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:homeostat.dev/applied: {}
            f:homeostat.dev/host: {}
            f:homeostat.dev/plugin: {}
        f:spec:
          f:conversion:
            f:strategy: {}
            f:webhook:
              f:clientConfig:
                f:caBundle: {}
                f:url: {}
              f:conversionReviewVersions: {}
          f:group: {}
          f:names:
            f:kind: {}
            f:listKind: {}
            f:plural: {}
            f:singular: {}
          f:scope: {}
          f:versions: {}
      manager: homeostat
      operation: Apply
      time: '2026-12-25T19:40:46Z'
    - apiVersion: apiextensions.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:acceptedNames:
            f:kind: {}
            f:listKind: {}
            f:plural: {}
            f:singular: {}
          f:conditions:
            k:{"type":"Established"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            k:{"type":"NamesAccepted"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      manager: kube-apiserver
      operation: Update
      subresource: status
      time: '2026-12-25T19:40:45Z'
    name: relics.frozen.test.example
    resourceVersion: '238'
    uid: 5b332af8-62e7-47be-83dd-bc50873b6ea0
  spec:
    conversion:
      strategy: Webhook
      webhook:
        clientConfig:
          caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUIvekNDQVlhZ0F3SUJBZ0lVRjJMclNLaDJ1bnRpZ3VZbElUelg0UnlqWmJRd0NnWUlLb1pJemowRUF3TXcKTHpFdE1Dc0dBMVVFQXd3a2FHOXRaVzl6ZEdGMElHRjFkR2h2Y21sMGVTQTVOell5WldJME9HRTROelppWVRkaQpNQjRYRFRJMk1USXlOREU1TkRBME0xb1hEVEkzTVRJeU5URTVOREEwTTFvd0x6RXRNQ3NHQTFVRUF3d2thRzl0ClpXOXpkR0YwSUdGMWRHaHZjbWwwZVNBNU56WXlaV0kwT0dFNE56WmlZVGRpTUhZd0VBWUhLb1pJemowQ0FRWUYKSzRFRUFDSURZZ0FFWWZSaTlWUlhuRm5wV2FZN0t3eGl0K2xFL2ErQmFYRkRXbXVHeVF2MzI2eUpGTDJuM2NNcwpwbEY3UjBYUFJucXo0c01Bdks4V1RWQTNjSEYrNUVrYlpNNWFOZmFCenFoTldMaHVhOHZjL1IxaHNCUmlFQUxnCnAwOGhWTjEvRUlSZG8yTXdZVEFmQmdOVkhTTUVHREFXZ0JUWU5hRjN2ZWcvNGlvRGYxWkhPdXB6TmhFZ1NqQU8KQmdOVkhROEJBZjhFQkFNQ0FnUXdIUVlEVlIwT0JCWUVGTmcxb1hlOTZEL2lLZ04vVmtjNjZuTTJFU0JLTUE4RwpBMVVkRXdFQi93UUZNQU1CQWY4d0NnWUlLb1pJemowRUF3TURad0F3WkFJd1BRNGxyR2RYN0xsUEFzVXpROXhGCldHUm1SMzhwd1VPYmt6TGZqTTJaK0dtcWNmenNCWERKVjlXWjU5UFYyR0RKQWpCRFlsdGszU2tvbDZpRUdsa20KdnlKQlNYcFZick9FUmluOW4wcTFCc2QvUWpabDVzcXd2MWVUbDcyejZrc0xHRnM9Ci0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
          url: https://127.0.0.1:42275/convert/relic
        conversionReviewVersions:
        - v1
    group: frozen.test.example
    names:
      kind: Relic
      listKind: RelicList
      plural: relics
      singular: relic
    scope: Namespaced
    versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                mood:
                  type: string
              type: object
            status:
              default:
                observedGeneration: 0
              properties:
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        format: int64
                        type: integer
                      reason:
                        type: string
                      status:
                        type: string
                      type:
                        type: string
                    required:
                    - type
                    - status
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  type: array
                  x-kubernetes-list-map-keys:
                  - type
                  x-kubernetes-list-type: map
                observedGeneration:
                  format: int64
                  type: integer
                saw:
                  type: string
              type: object
          type: object
      served: true
      storage: true
      subresources:
        status: {}
    - name: v1beta1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                temper:
                  type: string
              type: object
            status:
              default:
                observedGeneration: 0
              properties:
                conditions:
                  items:
                    properties:
                      lastTransitionTime:
                        format: date-time
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        format: int64
                        type: integer
                      reason:
                        type: string
                      status:
                        type: string
                      type:
                        type: string
                    required:
                    - type
                    - status
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  type: array
                  x-kubernetes-list-map-keys:
                  - type
                  x-kubernetes-list-type: map
                observedGeneration:
                  format: int64
                  type: integer
                saw:
                  type: string
              type: object
          type: object
      served: true
      storage: false
      subresources:
        status: {}
  status:
    acceptedNames:
      kind: Relic
      listKind: RelicList
      plural: relics
      singular: relic
    conditions:
    - lastTransitionTime: '2026-12-25T19:40:45Z'
      message: no conflicts found
      reason: NoConflicts
      status: 'True'
      type: NamesAccepted
    - lastTransitionTime: '2026-12-25T19:40:45Z'
      message: the initial names have been accepted
      reason: InitialNamesAccepted
      status: 'True'
      type: Established
    storedVersions:
    - v1
- apiVersion: v1
  binaryData:
    relic.wasm: KLUv/aB/7QEA3dYF7rGH0BhTEHBWxDnwEARzCILjjILj8lgpHOKhEIAAcwg8ANIpzXkPx9BtVVt97OG/rd6dOB08LvZlsRJB6xnoZ+3RJ8RJ3hWzmXGKH+M03wYu13ppEylTSgFiF3kXHRljff9xBjDo/hEcYeRnEcgO+oPOgzEIGw7aAAgAkERiYWGCheW6FwHycxAujAIIvX8ASZeh+HBpMKIcxB9U3dq21uvvro0fqLux+OKLW7/+F0C1prdOAYK8gxH1wYcLJuFyP9iexYiORpffyfGCXL1rSksQvv5+bUDePQaWyw++/HgJLwfBY4wR2mtvfbBxMHIPOnNxa4myF9VynXeD8QtHt77L97mX7COu5DFowMLCAkUV6Hc7dJMr+aP+LLw6tbQ3sEsUyGst0Zzrb+NKXH+b6iT6cq2P+AOq3SsAQRWVDz7iB/v7vs+/X/ERfyWLj3jkGP7eZRzGbSMvHynBMUf46PObhNd53nOW4/570JIslyNdbo/LkaTr4mqkuh7pwwV99L34qIYdyVxcj+QurhVXQTjm80L/XL/rPat84KBrSdbikk49XkYuz8Ix39t4hyFy5VqS5YIeeg++iyuvTO0VPchiV6JAt3uPRMfrved5Lq5E75Fg2ZGiEPnXki93XLEhi7jyShcfWfK7HBnejhyvR65ckLPVa4r3IXK8lly53X8++r7nmO9BL3QRDENhKAJTwlAUQxVxtcIx33fkX498ueHovfXR53WcTWGO+cr6/uPtyPBy5HctaS/YYBlAkAu6oge/b2UHHryNP9eALz6Ja+qLJdl3VFM8/BA9+IIrnhrHGzEv+vGGmy4PfmgDsEpRpTiBo0oFFSIoMvhfU6MHXeVtPEjaeJEMH1TCiKdYkMCyA+ZFr8SOIzz1SXgcXl70YJAgPNVj9Bg4cnjRB2E3dTxKvli++GBJshaXJDno6iD9Cix8JLriWV7EAqbCfXBThxdf5WZZAzKowogeTevV8WUQSJLhJVc6hFeHJ58kn5yChxWu6K0Vwih1eHt5kE3+5oYHe5A85VCgjDIv+h4/ktzxxVPeRReXxutATnHDgywunnIv3AuPhYjvxsfoKQfjBsbVgWtSPgwxwriikgye4uFdki+XJP/qIP3GxEciv7m46b34LG6SL14xghPwkehlNBHDm1zRs6fcSYmm9up40gsnV/TWCzfBLzzFQ0dpnfhI9KHDyFjxkYwXPQ/SOoyMb/FHyT6S8ZaJDBaH8PE2bifgJipjud7LkCHjubiit1y42QVIem/v6CmPIgoppGAPS3LlkuR4dZAuBhnEoOFjjFFrWJIslyRXrg7SqfAqfHSj4tLg8eKP3cO/+DxIf1JhRKg/uaK3YozxxGPAXKjyVENpKC1f40V/4hqWFx8cdRddkDe86Efke6q98AIHV4ABRhhhiCHGFTjgOiqoMIEUT55ccUVQkBQmsF74nuom3eQDUbSTdtJRdBRSSBHFB+oXvqdywsCAEx4xkozRt745wYCHwvdUECgSaDJEF0l4YQSMJhJoUfieGo0ujRe9vXFNyou+ssk9wcwml+PBFa7hy+IpEul+avSiX+GavuKz+CP0lEplw0Hc7Qk2cbz4OEAwDD1VnTixnqpRRPFd8cEwHD1VbzceOrzoP0/VJhVG9GKTm0P5ordc09M35cVnrvGu+KAoBH6i8v3ayudYwGboRc9RwT1x83vRczFgU8d3V3wdZOWRjv9I5pGOB8mTR+CHyBwegS+DnGL0HjmFj7LJ34werN78eR1nayilZQiO7y7qRYkSJcrF8aiMw7jiu7wOEkVdMCxxkCw+An9EAuEw4L+Q1mHA30GGPgIfhhwdBvwcSBeHAb8kX3wEPg9y5DDg60CSfAR+CnniGPBpkD74CPwnbXwEfgsZhMOAX4M8wkfgk2QSPgL/BlIJhwGfhXxxDPgjKfMR+DIkj8OAz4k/QBslymNc8EVvU0WSb5Mol4OstRVXM95q4aZKicp4jDvjr8DCTVB80VsotooreluFmzhe9PaJp2wThxFXOErLxIXkMO6MsoJhL2pv1wuyfuEj0d8gqxV8JPoYsoZRYUTfgweyknUNHCP6FbKK4SPR70BWMjiM6NtrTZmCx481VZ/cnlzRfzVVr6hXXNHnQNYxKozocZCVDD4S/QtZu+AwohfJGoaPRD8iK5QKI3p7E7/6xRV97aJWL0AeZQ2qMCIqjKi94oreXlFTVgyHCXLTjhGFm96L3oLAUzxe1PyiftHbCTgRvc2A6O0JRA/y+EKhD0u0b/h2DPFFz1zzM16WR5kJF3y2bq48+J+bNB78cHRzxoO/4qaMB5/FxU2VB//dTHnwX9ys8eCPPDV68El/8hTMg++DmzYefBtPtTz4QdzE8eAH4akbHvwjuObGg58E1+h48JHgHlgeFN+SwUciK4YYPhK9WNoxfCQCwreno1wdD8KQTIDYUQbpcAf4I5LJSo2SxUfi+Daug/SBtHnigs3kgt4AsIYtJJORjbKHj0iOEnGoOEZ80IY2nLgtpL1VGNGDOEjbxEeiB9/lWVyBpazHzVGh4Pgcr4NESVfH2yDRHtcGjhLti+NFOjxqdzz6meWjYYrHo6NJPsqSennUxcTh0ZdUDs9u7niwRHW8ZeIj0RQjam9X9CwCsTcfiR6Hj/51INlH4IM5vOAwuuCDHeLQ01HujidRe8EHX1hIlwv+2/gOkjlmx4M8SCbsKDS8YAmCb+Ml+SRzDLpywd9Bon/BErXxLm9TdZB8bZB8ceR4e2PSBAfJl5TDhRxxoY0ufMBtIZlYgaPs4SPxHfA3I0eJfwPJxIob74C/ITlKfBby57s3ypOPxAe5Wq7z9ryUF44R30YNcoVkH4lPg7Q+En8G+flIfBlk6CPxR3LkGFH8FPJ9JIYhydfFVeitGG6CL3pLBjcrFB+JXvR2DDf5imqQj0QPklULH4lCj9agKxKVOlzQB9QO5DXRQN1EA6mITC0A+/m/spJfyD7iv/z8X1PsMG1+o48YXZnCyKUOqQsgWGut9Ucf8YqPVC6/f4srLmUrtx/o1mcSXbn842WOQb9rK5P+lexvcdXsZJNAtp0DYNDnZor4HhbjyUNVTbGwdPifx4Pmwf+tKfA/jwc88P5rSvQeD0AuZBFIl91XEl0Bv+upr8J8j4b38xD6/UiNFeb7Ot7v+4kMvP/evQ+Rnv3vOfFHyT7yfgk3UZbrfW9TK5nyluzbJF8rrkS0K2UsV3yO474tjGif4H7fJ6DCv6/lEj763sZTyCQ++mQrVyyD+Oh7ez3SxkffcyQQPvpCP9bUaHS//2qKVGG+957c71HS/T4keSrM903KfPQ9SL4c5vtKGvHR9yLSpsJ8n6SmjnCYTwkfPampIBXm++/7CjeH8NH3n8eDUKmqMN+DMaI8xv0eVd3v24mb3n/fGfBU6L9PsoSb/F//983E//uegJv1v28QcI3978EQycSKzuO+UqeDvAkL1PWDAcf9KDmOAB3IbloXV/ZBS3begx22uPqeRfs2LvO33f33If9CH3GeF+pImf2v5FVH8h0dAiCDHdb2D8QC2KGL3mANrZt8+WvRvi2n4LiyCSu6ie5+AeePeiTfC3YkX+tm9R6swljfszCCzqJ3hdG/vvf9YA09sr6L/ix65ecjLvQRZx+07ZEy+96HbtbnHuyQe88r2UfN4hCd+l5O8T2LUzT5m69swgp/K+ztyL5jdQ9Bfe658vNRDRkEO+RIJ62P+C0p8+9qyRyJhreOTb5g4TEO0H3WTe7bIz/ro84Kr2wZ8r33X9nyoy/3LUK+JZf7vvZ+1ytbhnjv75VpX/ZRo1ZIfS9Rf5F7G79d7d5ivB0+iz+SlFSMpGtv30e/29+lzthtgGpLFOjaZxLty1V8bnIlCjKL1tDfPcq9FVf9YIfck7Fv337u/VkUQof7+h0Z+qg+325ONBlRllsf5duzuImu3PrVxU308qi/4iZ//XT4+/ltvJY6b7ujgHy7OVHF2M8qHNd5neVsOfqI47x6O/vdO4mG10u0r/1+NMkNLXFDoRL1d/ERx3Ffu/eW5Mtxz3HccxznkdZH3Hfk5yPuASP39uv7c10vAAaNqL3+oMvLZ1185OXnPOhh6CbX3POzuLhZn//dtM//MvKU+PwkN8HnZ0/xVBhP4iMXSSanr1T56CM1yZEvluzhI2/CU1N9E4X1w28SZbldon3ruw09+oXdo+Pl0JXLPbsZ+mbiI1/BzUf+9W3cC3VfFYVv431z077n+MiIj/zFEpYuPvIHyRUf+YtIlpHJeEQSnrLMblruwY8cgrm4/UHc/N4fCDdD3AVzUUs0vfU5Ev0ut8S1z4Xekuh3bWTh/Z7F1Req9yuBUHGNfX8fPJXEEZbkS/LU6IVr6vvIUycXT7mMfv3BDi2Jutiv1x/08CNf/va7dA+j9tFgDT/SB1R1+0dudu//4qb3/hyJ/kXH629JtMf1B0EWgXAlynK5/8ZbH/2uffYUOwxqby1R7kNvvQ+RPWQst3sWV90rwR+1118O4+8yjzSihTG1tytJF2Uwrr+Lp37FUysO0+8/cg1ff47kC7LXZpvSEoQv935tXBmGleRrPcVBt9vtduPfTkAXjeEProjP/OG4AnqYYnGY7xe7TOv9+r+3ZCXR79Z/N7tE+/Y7muR26BK3e3aT+65E7bv4yJfsYERZgPTbuEeyj+pzlvxuJcXvr9/93Z995CMPv0dfrj+LzDEuktZH/h/5+cifGP1VPuXF7rm3H3rRgx8+KJJ9U8iTj/pVSBVJheSbQvIVSb4hKAqBlezrfWSPF9CSfTmyI/9yfCvJ11PaDuGvP8hudkr0/KCIZDI6yrsEwteFY/z52boZ+si7HEM3+/lHN1dW3OyS5UEPm2wx5Bh/fydG9Lv+76N+l//e+/r2ue8e9Mi+HznyUX+I7OGjlxDJ9yP5eiTfjuTIb/RRfyW91PkG+txVAJJuP3sqdJh+/s9NdhlzcSvz7ebEE2OPKv6oz5VoX+5X3ET7rnw/WzdDb/9z83v7oZvg2x89VePts7i4KeNV3v7LyM0Zb7+Hm+PbJ7lJ4+2fPGXj7fvgpvj2bdwUvX0g3MTx9oO42fL2gxjCzRve/hFusrz9JLjmxtsSlfEXd+VHFoxouFKugC2kqPTBR93jIFU+6v4G0sZH3bOQQPio+xskEL5BOKZ7720ctEEy6eGo7h3wN1bQKEk0RiBZg3RxmH4ZJIuPulchXXzU/QzyfdT9SL74qHt77YfP4sqWqb0pD7IIZPyUVyFRlqvylkTHa//dHEu07/hN41E749EvlPHoCD66clee3ZzxKyWq8i4+6l/BiLIAYfFR//g2ToNkH9mfYa99GSDJPkLDa9+mjiRfS4avQvJlcZXyNs7i8pUlpVzxUSeSoY+6D8nRR92DHYKk+HFMJyJDJPuo+4+0PureI08c05WojLm43PvbVI7kW8VV/dBN+/2jmz181N+/4ibffhZ/9H2x5KgFI39x7eVb0Zfb7yT7qH/s55rimy51SE040Er1JgCCKiofThzD34M04hjuH7tcYXHV01Fuv41bYezr//mIn8WVl6GP+G28SeYYfiDv1gDYj7aTa7/Jk6qmxpG/t3/it3Fw1GEPT7GwpLy3P/pRQRau8Ruy/NdU9116yMI1fG341dT3XVW1YbCrd02Zgvuxpv6v/a+mRkgYR9f+R+ZUGPtMvnxk3yOVcBj7lUzCR/Y7UlVh7PetpoJwGHsET03ZVBgbxEf27TPX9O0S5VtQUJMlPFgkot5wJanC2JfCiPbt2kdZjGsfJV37fWsmbvrb7yZu1rfPk7rJbz+Jm/32+Xa7hTHaUqedXB5NWKB2bgIgymDc+uym9/ygR4IdenFRyw+CHLr4g3t/S/qDLgJJcrvdbtcrrY/qgx3y7XbTwcgikL7MMZ1100u0n1m0Bv7i2kftrW9Tbbwj2Uf+LP7gytBH/ba0Puq3cRt/qaUOg3H5drvdeABx3TkA2R0D9gc/EHkKHAWeAVeBr8Aj4BVwCfgEfEl3obnQW2gtdBidhc6iP9AgaA+0Ff2kW9BVNAvaBTwtReegVdBU9BS9gsZBx6Bl0CSwtQm6BH2CTkFj0S9oGNT6Bm2DHkFf0TVoETQNegYdgp5GQeugnfQDHAPdgSaY6Jtb4SUoQPcAhx9AwL7cLYFQ64BdNJmsddbCIZiHInzWYiMiOwjBKUwQOQxh1AD4rMVmhPD5qp2ymGtGc521UxBOZzSXCQinsZ1Xi8eMFrPZYjuvFiu10XhYMZyWi8SupEbbOXe60DrhgbxFD7S43baQIgdfrCEDl4FAUYorjAFmcQPjMhDo8cCL7jIQyNXLQGBfBgI56Ha7DWSjL9DJ4K5ckCDN05yt1rq1IbY2FLIhr7WGXRGJQFDEWStyEY0qqta2SOz2FrFoa1vLXEEQrCBora0gCFqO45ATQRAMwxC0tTIzg8wMglYURa7ViiFnzmtXW2213dW6t4PuDbq13W291trtFhSJITMost2WOZFovdlDkdhubXNKiJm5xRTLLBJFy4msiFsk4mbIYBltRd3N3KgSchyLPIasEgqFQiJmTmGRDXU3MycSHQOugcpcq50kUo6Qa7WTFDIJ5B2kGt7STGIS6yBxDlIOlxYS3yBxAnhotVfM6ar50GxnDQErJBGH+GOPO07PI5WbXUQPcKDmjAB1yAh7RoD6M8JAnRFmI0DNRoAaqI0wEGekiWYjDJRihIFERoDajQA1EBBQNcJAQEBA1ggDAbkRBmojNtoGzcy9Y2txZwQ0tEutdrbgsJ360GjcYOOFXHulY7Edk55HZrCtzDbtOjduOgAeyLVpdDa6qtzwauTgLkVdY2StWWyndqYpNryVWu2s1U4aM3xotVMfmkjGjMdx7RnduMJ9g6h2THoeCbF1ZpvuWDOr3DTJ47i2jC4llqTTWJLTsuXmtmlmtOtN5/BEHzGZK52dOzNaLfYzO2PS84gK22a2aeZpm81pbW/6xQttNbhxiGT0iROruWw4PrYdbMcv1iqdY/ORwWKOzGIvbMWUFrYih7Z0dqYzmusLuU13zWgzwdNgjI7rzHHJkGxFHOoaSaPdOe0x2F6dC9kyv04bTebq2PbrlMVasJgZLZa2aidPDe/pGmtnUXt1kW3XndZZS20xqQ/PLBaytXHTDoZXuXJ1G12IBjeLqCvbvmnR+zhTZkaGZCOT0Xh80GI1MVsLyQzuGyJvHRdNhiOTAATYYMvdMNlps23TnNNdTxlOSyaj8Xxs7U3TeN4RmgwH9w6R95nGakg4ttztNs1cZefPKePYzmotJJYGm8XsER+c88XZnbY3/cPrzp/aacOh6eDmIdrRtjNVghOzQ3vNWrWQrQ5Wks58aC6ubZoJns7Rtp0YJLRZxxYJs027tC0mtbVkItsWZpv2eBpHnzi0Gg/H9gaW0Y02S8/O2ksWy3F9bG2w2/SNfs1iMMvWBqvUaLRBnl7p9DxS2dLgUHoeqbXSrm26tthoz+gjMdiM5urYgsw2PXLt1VO4KqmdPj0cWzHsQq7WoE7bdFpk26t/tb16x/XcoblSH5rHluOsTXbitGRcbZ12b6/O3V59dNO1BB5XjqZjjiRDkinZ2E4eJamPWeyIj4ynJm2lNtq5Q8tx4SZFObieNR9ZrAXrbD5pK7V1LlytW7gqqaXMMTNaiJG0bSemdqaw1scMg9F0XC0cr/b0DR6L1/oG1/PIrJXjSnJ+bNlGr7TrTHJaltE8rrSySvOkaY61PV2D64wWs83ONMkZYltt6ezc8TlSa4VouM4kZ8iWm8VeqY2b8Zq1dnZoLg+snbNYK53RXCHxReOpttY2nh5dKciWe81Om2VAWqPxWFtqo+XYWusUrqnt9Ok5azE8aZoTsrXJaj7V9qLlpOdOZ2sdcoWdtZjUdaI4NBFb8HS1eEK21yymY20zWsxWO39iYjwt0NbaptMhrjGpjZYjYgv0OmMyHp5WzImjpLUj2s4jLZvt3PFsM5qtdda6WmuPqxIZz1nj2Ha2GS2W8tA8LvXhSX1oMTVarXaGnJIXDcdam6fkfNFclqt11WkmeLp52rnOaDbUsrU1c62dr9aZ07G1nT6y1g9nO3daM+u13nHTlggeN4s7thYH4QdynP1qy/SnVs5+tc+hD5W1+naIyrUrIMvI3K+AHY5ucg++j0BR2YOEv4nL+RMg/sRHXYmmfrl08VHobRzkxhjrh96zX23XPUtoufLto6FnCT+ye48Mb4j8LjiGytFHYIn22BsKkT85rn0Xf3hcht5aD/zQg2Vqv2+otCTqTy6a+rUfKrN4ctO9C2i9z+F6z5bcESLD+7nZdZa978vlkI5yve9ep/ueJq71Uei7Dz3IohB+W6L22mv/5Ya+G3qvQQ5jP/QlWqGEniUUvRWVPG6obBGCjrd7+7ZE70V7VK4Ofyr03n+ljv2QW/ITwiVqv+uyeCKuer4bcgx/iETB977I6KMsnoi+Z/BDb98rdbwXlSj4oY/4K1Gv+yQ93w19xEW87x700PJ7zxKCD5ahUifIBb8rUet9kut9V6J/O2s/9KzS4trTDZXMJUq61pZo9+ImB1UtKhdu8i1HN72vofgDDZW2fBYfCVFl4CNbn4BfnyxBVbc+WOp4b7+/W/wB5JGhb3FI6MGKhZs1eysWLgIBut6D3RdypA07EQjQtc+FOHTA5wuSKPhAtxOiK3t0uueLduW3RRMd8L8HKoIylFsfJL234g+PK3vA1+H3HvzCFoF4b8EHPXFI9/yeKIR9LlHwbb0iiyeWrE981EVpwwW/E4WoD74l0R7U++51vA9535V2iyZk6DvxB9D1yjDyBUEWbflVUQhqvyvdkmgNumKPvRULjiEJYYXoXlSioe/K+qRe4aMh9UNlD1jq2Ofr8Q9ufWuGS7Zo4t2zlDr1+bkSrf9chj5aKTvylty/kPFyXPn5CBR5zB7JoVAoBIZCLGIRnSyedN/CH+K3LHZCOJJ7ccWVPaL/3m+oFnrubRwEWQS/I8FnMu3Lz5Et3nPf8gMsRx+hPfb+5Lj83XvvcWT3IbJ7S3rPYhH7Hpm2/Nhxv9f56fv9DZdv/VD3PV/wI9EAXJ2074+OLY/k4EWJ0oXLO5js4bm2RGkMAdrB5a8k0AXDEBxH7rmye5AMvU0FQ6OPGF25XK58HIuPuCO5Z7Kle37uLdnSlUK60sUVV674qBt91L0lder3JCn9iY/Q1G+O6Fei0vooJbS/UpIhGCJrofe+J1SmP/V+39db8dHooj1J7ve27J5LtL591D4Xdl7Zg8RySfIR97bM6anpcM+XK1P7flP7nBBf+fkoiydgSliitVbB8L8eJPWbuN4DKUklOrq2lra+Nfs9fbl/wpU/tvypt5YtQsDL31PFuCiNyz/e7sLlt27WOgxydbrXsV+fK9Gu7FG5OvaTXFty7/JcWaouGsStJcgiEL9dW6J/LZT6zEFcXK5DWYtTWR/14XIlav9JtSTfdxPocv9Sn1QZuNk992NQ1cLNrtSx3z1XdqRlUQg34eo4ybdFIdzz4EgepY1bgRJW4MXt4bkVCzf52rdMbrcb7kNPAd1wv1LacosmJYuPsngCdowJlpzhSUBsfkaOEiUdLwuARSKgTk9HuXwZ6Adf62Qpej8A1OHv6vY6ygB0CVu7Sx1+oNpdBNBJID8Ovt2WiDFWLr8ftZdJ1Kb66zhqa3X396/+jraXNn5PA1i5gX6g9nLb/Gt1UvYxcWIJkJ4kTJxYcru1+jq1ZCZO3K6Ng1z98g/bUy/Kzy0CeRbrqqde9i6AFu3Llcwx/bZkjmGg2kLaQxadZBd/AOAyx3iJ1vcnw2hJHl5LHX7ndzCMALj8PxiBbPcHQH6yhyqMqF3C+FFhRL/bZCthDKdQU3i0PA1wDe3k8nVybZxvjEkYpTB6aMEYwWb3FBTIljfQrEcYbRRGfhZrVgwDkfAZwY5FGPu5H+iCLQ4A6HL77Qe7P28xCF8hjOgIdMeaYnEYfn6XHFiBhdTlyu37DgOQ+y7GJVAYuQbI6B4N+dZ05cdcjPw2zpFAF4vbyN8HPPCj79eBEf1u942CAxsY+dOAu3sRYNf3t10C6Ws5pj4GRluVGFNM7LcMYcuPS/X5xgF/EzqqvvflClqwnT3lAmP9isQCTkZOAUf0u6gKUGACEni2EbhBwB/9Lliyj6yPGCDFJwphH4lBuEm+VABdJj33JD+XTDKXq1rKwsuVLfzfTfsykCou91JcrgRCxa1/gjuFfSenaPI3tmSH4a+k5QEAYWHMAgS11ilAfpDDMLoWLBZB+/o3k26LLIbRn0Uw6hYjb3FVhtAXFT3YPdqXawBwQyUaevBZXIW6NllBsET9ikrUI20qV7/JFlc1iyi8DJnQJIftaQBBKCOLQIBywF6MKvw8gPx1CSv4ucL4+wv5xYiO/YQv9AC0HMG9fa60wj+wxSGaMI5YKkx9JvmZzEGEccVHdeQYkoOcMPbwUWWpKb6pJNBlkQhfYURfbn0mtVcLgECX3XS5fHnFTa7ryO+CXHe7B7vbkfZ2V9ZvvXIKz7N/ObKv5cFY30t/rkz7cu+lLW0JgsawGwnQH2zRV+5f38V+G/8BYtGFDoly7/VBLuy+Re67rly1YrgBFW5yF7pHMPZ/kyEJfLtt3G0A2qCKrvPaVutZz3tr33pe+VWYWjuyb8g1/W5vmKJSbyimWPuc35Brav6irSNnqxf8Rx+F4VdTtt+SX2WpKVu+1LLHSw+ScyDIfv/31ZQtVxzG3390s5YuOG5Axcp1iYECeO7PjNtewbjekBolyk94m2tqHcQ13Nv/6W4/R9aAbrdHALe/UfuW/fnBWouMt9tF+nb7v65dBZ+bqNdaS5SzJeq9tdZa2721XcfZt5frOg4M+72X6Hfde+7b8x7s0PM6UAgdrvzSeitHop/1SNRe1D+tt+MeZBFIV37vkehf7y2Joihqc3iul+R6z91H9nCUKFHWcOt7PbU+GGoQIHNNCOzLFmSusfXyN/fA99b6lrQXqPsI0K5YYb9rL4ttK8kkkDcCwBDE4gm3gNaJEYxBuP9BFpcr3/vucUBF/Y/7vn73dTbe2R/2cuXHMZZ79lFIh3tSp3vvqyiE+1CJpvV2H2pyueci3A9crhRX3YtCOlKURIdE+7vftyjke1Et04raG3qwC7GI4n5fF1ruQzc5a63ltBhbhIzX+/F6H3q/aFrvp/N9/Sr++IR87yW53X8k2vd7jmzRpqJ9f+pFk9yuTOut79ZrrgrQvvW28S7CYtEFqWPfCrHv9uMae6sl0a+l/hfiHriGL9D1wXhtPQOI1rc+Wnn9XGB9sJJ92VPdc+9Zz3pE2JsnOsoNFlF4b+NfTS1hxffd2350ipYjQt99qLTCR7ZFiL/3zr33XqkzRcsRrxIlSpQoN135VRj7XPndJhqoWqdABvw/h/HyBHcJDxySICP0kfWRC9gPNun9XSahr5fshAeQ9w7YTnp4m8QCEXzDpAE33G7QgCCIQQVVyMJN9w2gAYUgfBGFHvBgSRluvLdxJz2SK0z9jvwegkkDgGzggy2+oIEcdMCJMW4awFUoQxIaMAQaWHEDL9xwhan9TtpbHah6hwEII4dA/+npMW5ab/2Rye2Jy2IRWy+Lq/rMNS0lc0z9yoMv6nv37a4KL9gCFi7zyMX6Tvptst4WgZAuc4wtv3Znm4ICXSB2iQXGlDsCLwj5osl6eQZg6KPvdvu2yJX2+1rrqe+2aN+KQti39XvlJRkaCGtxLRQ8bOqSIIz29tmbvV0/AsvlfttcAJCZu+YPgs69tSHH1P/h5OejmobRxyqurO238a5R+MhDJ5Pc8AZOagZ8VN8DI1ozcOv7yq0e5XoNQDsF92CLQfAA+PZbcfXsxSUBFz3iEzJqKeOSAAc23r33eT7qyimafBH15omOAqRL66PPYTIwsjfRQLV6D8zgA4oRrGoY+3I/yOAa+Pm2R2CMEbUpmHYVyD23hrE+v399bhHS4srLsPrba+1zQtR3D4EoBPabYeRv6Q9vt2HkbxlyXRRiyHfbe7oQUiAHtgtuw8CI2stf8oub7e9e3wrXLzCiLEucGHGAhY/Lz1xyccsVS6PgJZljujB6qjkw1jjJ4pC+7CMedCFyDNdLqh/wJFzv2q8AD/se19S3RkD/mxfGuP7MAzVcCvBAVS4/XyeBqHCNk8wxbYHLFQjBFUEP+LsSB1f0yDH1xUfhrWCS261h5IuGQ3wCPLiv79W52MDIoQlAoUNwe7Cke2Qy8kWdYKuB0caXPDF+HOPouGTH9R89ZNE64G+s4Jjq5FYSWK4w9pm9/avV4tpvKy4Nri2B2GttUAXz2/94ZAL2O6GB0QkgMLHCWcLbz5US4OHPzrZHYG9fGG0X1x+UwRMXH4Uoy/XvaxWB1CujvwJg+Pdn8uWGPlTaKnzkFhijuLfbz7dFIXbJ7dJK4SO/XVoqOMajjKh9cv0rAAYbBRXX3z6pKa5kYgX37pVMrEDH63y73SLAw98G1VRXMune30KpKVsy4Ur/jmRH8dso3DqKv0kLAjft7fpbKcA12NvlO9ZUTXEPWrJ7rqmWLomw331XcuUSfWO/s2giEgF0k0WTWwTfcGVLi+AG/mHo2ucKw0MENGiSL9hiEXwjRlhJe5tsIeKrMFcENGhxCFtyheGBGJVEV27JtguvXwccMPYTpBBDfaDLXMNJuHy7LWnAqPLUh6quylNjheGeexsguKY+9yuusSs+Gm/3XgnFBlwgAPrJR9yTKkAF6XKvermdYmIFOrrcO+BvrEBvl9yP3Gzp7+FmS5d8LYuPwAqG0Qcfca/imCUPGHkMdwQy4CJc7lHV5d7FAQBdHmBze03p6SiXb7clUYx9TX/uXdzk5/7d7Oeeu+CgfF9QpXqKK4yT2/bBj/vOiquuCh12PoaRextnFrmSb7clXhjt56PqBAXq+we+uP79TqphDHEM/8cxfIOg+/zTfmtpuwo0LBlltPT787jdbg7gAeRdczvDyM8gyI9a+9U+i9Wrb1/2QujYr+UU39f6VnBNNJB708C6acnPR5+POO7LMJYtQ/r927693/WyZYh/v5dpX/9+i9rLPV++LBbx7xLl2gowSN+Svb20PmLmmBiHt7++W77dbjcZ9d1H9bzAiPItCAspLj+DoQQnuFwCdecAxcg9Gt7uvQTBRb/bvX/3QiyBwMgh/m6A7P72U2FP8Q0/i/5GgCAIRiaZY6BcFKjClQKjKIGxvowIjP4qS5qM7WJwHwJTvEvx29e7fUGVKsWtfcM/1lQ/AQq3G36SD1zjPT9L/VGTJXA3uQLKrcIHTzy59tFugvoVtz6UWx91Ly5am9z6aIXCfuGmv3+5Bh71KxRcQ4ASFlE00MXthm+3mwPG+rWJm1JUJzUDNYr6oYfhXbAeBjfxUT1dVXVCUtkE8VF9L74AAwy/blKjcNNLJ0N1UlPeBYepD4abLoYXHoaL4WPUm4dxgrG7O7heLuHhULjwLsC3VsSt+Kg+OfqoSjGKLlqd3Pr+YrjpZUMJo6Y6yGHqd+FmawEFCy24SAIWPqp+hWMR5N9iNXA/J/d7jiMbDB/V/0jyR0j80be9IPsLH1UvW370CS7XVrj1PcjNpsKvqClRTYnKlgKMmmoqwqipfuIw1ewrfFRfCh9VE4xoe5HqKG6325Kb+t0FMTwVuukeQte+/8c1H8dYMK4nrjzUgxKI4al+crvdHnBT32/ORAI3Hpsej5TQiSsO5Ky4Ap0EI9peSHHrdxc8xWDcbrcK3NRvMozhZnfrOxM3Tz5ag6d6+AW/foPhxE39DsNN+/W/5z4oisB9FVccBEa0M3DrcxwUPPAemApmuOC3uAL9dgY6Cu/W969sVh7ZK653U27f7/YFPQS/OounugmXajBut1uTG/sp1/8EAvly1HGqYxgPARWdkuIu0KADLTADC4CQxRY33HdtvMvBGHpWAhxxqEvQ5ykg+yzcv/iovgpG9EUgP74c2RBtL5wwoh5Gd01BgW5LEL72u2sTfRg1JSpZjJr6fIyaGh3Gv369uclCumiPHj6qIRIlXbTH9cJH9UMwfiXaXGBx6zcXbqI7sAhy079+a+Em9/UbipuozEvrI39PcVD9kZt86+/gGq/80bcrXzimv9Ym48lH9Uk+qt+3vXjB5R7tces3GG6iHgZHetFftBXc5FHfw3DTll+VwqstGgDZUx2DJx+4DH7gAhS4DX7g9mWxwQ9cGwfqPgDoWoz94Mr1z3/ko5Esx00bI/5/vYe11okXIS30cPMLt5b+pPH27W7fBowMxrUX5ELmFDNMffsfpz6GqaUF2MA15Tf8o5vd5V9hqSm/3W43B9ykgG5ObvhPI7PJPLJf33IPln3Y0gJnaHFV+3aXC60FqtDj+v/LyFMqh/G37wNLFrd+6Drh1u8u9yhDeVR1HcoHgUILQbjZXQt0gLOACF7uF6N4hVufhxlufXvFcOuHLueVSbiJchcX/Rw3UZUSL5mbXek/hJtc6cWt73+EmyFzCrfaFMlh/FVO7ODWR3tcZy98aIAt7WUwLntxvQFWuPXRFX8l/L24SxjRJNys76+Em7ZUGXGzlj6MqOr6f1dVU3zj3T3Crc9idC3ywVhF3/339j8f8RNG8LkPvfeW3OGKyNANkTjcj/QuyJUgicMVkd4NkTvcjwxdIDgZQRRQjIEjW4Z8X6CrwxyD+uW+dFkEwlEww7VlT40S5dZ+vms//a4tmX1wJcrERbkOrZMorn0PijFc+x0Qrr0FORnBtZcrvzHUtQVV1FS94f8eLjUVek1x0DgBLa7LE6GbfLvdoDBaKMBw7X8+8t4CWF+Ma6sAK/mj7+cjFtQV325LvjD283PfIpB+B8EasthVrOUP7pv0no7S4hDv9leSOYZ7sIaVfPGR/Zdr/bnvZy/S7+Ij+z6yfUnXMrn1UZZrv57ctD+usBjePoSgG/LQi49C33vv7yRJ/NF35KPQN9nDR6H2RjfkAA9cf9Tlhn7kJmpJbqKhKvShd7LHyQc3veQRCj2Lm92HQqEPhT5U6nCQu0CJB1XQ7r/nZ++5e7R2oe9KnfohEmQxRNbvuue60M2v9Oyjof98FHrR2zj4keET+9+zKITO99ZH3ttSJ/SiMgklavViRDkJ1wkSjPbR8Xref9573hE+8pLwkdeC2zKke+8/kq9X6jAYFQ2gVQGtrd3e3RAAWch7D4Zk6F3cDH1fEQb3IRs0aRkSeu9Vvn4HxqhP48EahkKvI75H45ljZnyIRPuGfgZJg0RDL+NdLFIfDb33YBdy4gp8EYs/mGNQGu/PHIOG3n4Vi9SnUaLeh54Ti3AfKlGgG3oQDENkh54fdHGTu7fxFTdDQkI/I0SKP4Ns6T58viwCCf0YIlVeBol67z+SLUO4V3nuVcqW7luGhC+K3YdIvitueiXKsbga4om+acJcQkPvn/IpJFeYfjEkXXRE5fihEv1KFOhy399EA3m1ssEEI8q3oCu8uPa7t891E0a+9e17/333QKSTygcV7mvdtCHX8E3p0AZ0uxLtPLJFiL3d7vf21suikPHml0Uhfbt9K9nXxZ4maz0sxu120xlX9LUeAdyahldUhOd+tR4BXOcY79PuhmqhT7shrPu9jYvInh33+xDZI4DbHOP1dJQggO5XMvfwSrR77of9Tgxic5l7oN1zD3phiz/s2+86G7dx0inkmH4WUzim38Y91PYBLRh7xVMj/1efxUf1UzCiI1pT1mHqhz6qY5NrH7Um6mJXXNzs9+8hgJ+bjtoOr7/1EbOPwiK1BMJXx8uPZq8FVayPPhGIu6CODQS2PzvZ4zZJum1F928S/W53N2nLry8sLkyqbpM+XA/FlTiufC1+HMMPxLVfAeyga7+DoIxG3EFQmAQCKFCgQBlB4cIeHkUoCMrb+LsZfv+Lm6LvsjsKFr1J8CuJNjs/ecKR/Q2WaHibyfAr2ZfFlehtvE/gJuqlLLyi728pqHCTr53Atd8TcOKplqJBEJIdhY+s6O2FYt9ZKvfWy/oFQQntg+9fEJSPNCL+UMJHlczxkX2OlPkQPrLfpChEpkkqjIWiUtkE9W2JlGeIKKwsiQpjjUAJEoUR7SiufbSfQLn2OwoQSPGkZeAmv/2+wnKhMshgDP33Li8YPZYYjPyJwAgBXlfPnqwP298N1WWJ9xwLbilVLJHR2ZYPCCesFJwoWc9R2pCFJnhhhC6AAMXniBGrGwEAIEWbgeELPnQYVT4PAQcoQiQKEXZAQYqCAzbsASkwoQg/2EENXDCFD5kcfFIobLUyhEGML5SQBB/MAKgJBShxgCSKEAHyY4eOGzawwIEQUoiCC1rQBBOsHC602Y4UKUShZ+cWpQ1nMIMSCLhhQwYTfrAFD3ZQAxq8AIoKQIClAAMUoAgRIUUgwhZDyEEUQZ7ghCL8wAc70EEKTiCBBjwRBjGYoIQd6AALGDC5nS8hKxmiGFewghSA4AMc3EAGKrAABc4XSwEIKICQVQ81MDLEIhABCCH4gAWYnC8FDEDIj1UPNacSzAwZKaLlK1ihCEQIwhY4uIEMXqCCC1SASQIGIAQAPdSkTiWYGTIsR7mCFaIQBCBs4QMc3OAFKriABSpAASZUYCVACQH4kFmDGoIYopICBRcnE5BAEgUglYACElCSxIpQlNoGTg2eho8FdgWugp7xkiW1DBjjPNS3scNduiWEo97QLPZG2wjRmDGjjlYlTBnFG8IbQBeRjJD3dZ53HcfVZo6JGm6eyOqwPVSw5viSWKJDKMVtj2/UiT6VDVXahp0TblWsMmoTnvDArUtxL2R7iDlULbiJCBC+bI+UJX5q4ZCw3fmQxQ0AQQAh4wm3IhsEzBluYNz8M4NubXlYwm2HLpY0VyNjh80StzhqDE+TAeB4UMKt63YMwaSGyk0DKpAlD7jdECpAuBKuLOBHDZ7PJjLDzYc0BERFhsqNTgZLKhtuRqAYvVAVOR0LgQks+WxKl6NVTEvYQAJb62GWAIKQB3I2MjwaO6THiUPAFreaJ0tocCPRD1EOnRJ2B4/GiS0cUGMDDwBxgvsAFCIbI4mJ6AoiAlrcQB/YB54QZ1QaiRy1B+8GM9xEtkcn8mg60ZdSU0KA1ByiH50opUziI4DIEyIa8QVpWf0QhYKERrx8sMHthu3hstKJuhoaYicCV6UCUnATfUF04OTwzwAgV0euOyI6EddDt0MAbkCfkA5fkE7k3SACEXqxREI3VlxywGFjh0+GDH3dWEQXN/9y1Bw60SfjmURTSsgQXmg9HFxNNUOh1eFtvJAnsj64IVaVQwvXUknOBin0uSrNqgeWT2QjlFoSnioR8PSN7It96VZw2yHFAsHxwOkIvVgXlVLN4cRNxkdXWI2xlWNAqQAMRAEKP6DNXNCCLoKeuGAFJ4gAEBNJbDqw02VEAUocIAkCIGHEEEEMIEiNyjTKAQceb7fwQRQwdCELUhBAAHAocdzgSTEELqZIARErAdTkqBGCnRZY3MAKKqY4gQlIIEUIkBjp4EPmAx44wogoayDDDWyAcwAwfGEHLJqMC0ARgwWgB5FHhQWcpEJN8EIFVNTQmDdWQNHnubTUgAZKLEEIW2jRAx7QAAoKTCAC56sIkQEI+bGqOZVgZshIEa0IKgCBB8wAA5UDF7RgBUAFIEDKZFmxRuhiDAQIAADMkNe9wAE3gEEJNoABCTBgBCIQARRFiASgBx3CVgOXBh/DivFf8DBsFhoLPgUOjHaCM8GXEFJCmAQ3ghfBsfAXVBf4zHUs2i+948vBuYg3+A2v0SsuNLgZLqNHm+IgJ/LQ97nncW67dndMQ6OiSdGYNCiaE42JZoamREOioVGpVCmVqUKpTiqTakZVUpFUNClVKpUyU6jUKWVKzaRKKVKKxlSZKdM0UebJNJkzZskkmTQoFSqFMlEo1AllQs2gSigSiuakOqVO5gl1Op1Mp5lT6UQ60ZhUppTJNKFMJ5PJNGMqmUgmmhnVTGrGnEHNnGZMMzMzpRnSDE1JVUqVzBKqdCqZSjOlUolUoiGpSCmSSUKRTiQTaYZUIpFItjPHlbZ2AEACAACnj6z180bOGY2IkW/9jPZGYEY8rRqSmU9NzYwWS3mKGPnXKZO1XAmQkZFBAOx8uXBaNKqUiTqZZkokFuNmhL0dj5tzr73H4G2wbAHQ7EnRL05Ge6zSnI1O6W/GprhmwOrw/Pu6yvENl2FnB5sIK4BmrweOaw1ZpWvuG5XjTg46d3f1IN1ee3ftFuDt7bmNIrq79oDQXbu38BZlqnfdSPRt3a2TtlbUZfAOMdcn6t3+IeEt3t5Zby54OxF9o7v6h4SndNfO+weueik1vtohaO/OemW12687dPKwA/A191IB0J67LVWRe8OomM0AWwJ/dEI4c9eyo6BtHVnOuzKngaZCs/M4jtzctr2/0J/v0O2ce+02tY/+OnR3737ol3Z3602qPbrBG74cWpyBwznQnN/QtmuzD+Evasse6/iNNAUqkz1ottnCa3dtvRa7RuH+qbhWdW7fw1AO1YpIdiV0GVK7qPu8u9vrrmn3J9SuQ27rT5fu011jOgR6f167jevwHNXFcuVW6c69RTtW6ze4e3dtYR16aZDz5jol1eJCPDDkjfOFnjcR/XVXb9tBOofTuIuD7tmuXO1Ode1Rhzrs7h5ah4uq159t767p7mz4SltvzjaNg11dR9fqbt02jXvjcFGH+rPe3TWdw0VebfvZ7k59s+wQ6qHywHXtUFuWDoVqQAS06Ggett07984ea5DAIN3e3t0x7DHPCglNBqudP7RXksZcLZ6W63WmNp9WTpLz0xjO1wAh5E+fntjM508bDad2/nzLiEzmA+vxOtM0tkP7s9Z6myzWSs/Xnzs0I0Q1Oq5WaqudMJgPzp8yWg6SP9NYDclrFkMy84mZ0Wb/Om0+LVcAlMzuz5S8fEhCu2FbGjOCJqQWO3PSf81oSk6ct9Fis9bPq/VnLebT42q9Etn5k9Jms5bryCyWxmpIvkaD/evUcdFkSGo3cBg9WjCAnizQwMEOVwiDx6YMNpBAS08BUnCTuLgwRI8lCCEBO8wsar2SlozHFnvJcFqxWuvn30gJAKsfbhFHDPnh3rCOMAKJIox8ThpD8jOf2tecKW0WgNe505rNfHyYxVo7QSBB5F9n6jp5kpwznz93WrM/ZTFYSpv9K/b6PzKLKZHVztfM58+cdNb61zmr+aRnLZ2dO6eMZyf2aaxVS1s7NRrsW7aTduRzUhETogT0KI/MYmnrFZO1fr5HqeM6c1xIytZZW0BM1prFYOV/2YOJcoaEVqazs9biibV2RAyonTIZrZbOaAlg4l/ERAJeJOrBxIt80lbKBBNlLK2dPLRa6jpRHJqS1AgTAYQMcWcnD621c+a4ziOtGi21ld/j9KmlX1O+yu9Rln7+X6RDo+XgnAUov6ZUcuRMW7XUVjLgy39Zq+Yj4ym/CNvrdLV4bOdOi0j5NeXJQ3PZyv/ya0oeH1rtSPn/TJQytp/RYCcQRezQUpvPD+X/l3580GIyNpWOjO3/X8QABHxNaXvVXOXXlOW/qEdZ/r+IATo1GhKZLIbk05gRTLRqaZIzxxb7acleZ9qqnbPzCBOlEtmMFnOmrbPmKmvKM229eHxKBjBRvs4kMRgTZQBy8KGsKVtlj3KmRO0cQQ9o0IPakbKmXEDJgJTn1GHi9KmlNSXPeeqUDDhfrR2elhBHYrAZ7YfZKZP52GrK2smzc6ZlWWqlJ05Z+vFxynh2WklOmdR2pjKzcwG0Gux8+dSMKMmQZEgyqZkSAE4ZrVY7ec5TJ5350Fyue7piP7XTiNJPKvNpwc4Xi5qW/unz+htY1DApQaPXoQbpEGKRjMyRWcxmO120Gs+fslgOkn+dOiJTkKjGX6dOyCmiI7NYWqPhtHr8mbZiaWwWe1r6NTVarXb+uRNLZz61l7XSFgzFIh/XWXtZK5bOzpTG868Y7af1tPSPzGJ/ulq1VMfVwvkjsxgPT0zHZgMS9DBa65XUaDvnTg32wa6Y7Kz9+fKpPW32tlOnlf5K0IeC3tbKeS6IbTUZ1/lDi/lg0WI+aDEfNiW2mA/X+cNC0qq9aDs+aLFThtNKZ7Eaj4/zRXPFZj5HZjEdV2zW4pnVzjRt8fiopWeN5rK9WmctJ2XRZj6SnKnPjg/XTInNh02J7ZXabDWZdAfmw1Wz+XDRZLKWDyW1Vg0nJvNBMlWm1ulMvcwUTep1KrlaODCc00yKdELNtGCl0yyZKZKKBuXDldp8aj6YiQ7qwURZg8qa8txpzUoGtNJzp+xR2pjFdMoeZemnrCkJEONplQxoodF2SgbUlK6Tx1aOrxoNic3W4ikZAMSRWayW2koczETpQWVNiaRlKxnwcdDXeNBYIwoFfU0KO2X/otcpi7VgbyTNORKr/Y2gT2GnzMjPaLG0dtpsrdfsHDnoc9Ijs1P2MNqfNRqsDDqPzFq1GRz0Oi6azPU9wKA/cWg1Hlt61lyn7XuIgv4186HBvscX9CntiOWgt8Vy0hlBb4v97JT9mZN+Db9m56c+OC8Gfdp6mysms9ngoJoOqukgDqopW2nrVXowXdDbzlQJzui/oD9fMdss9rbYp7HvQUmtVWvluL71KW32ttjn8JqdKjDa214zHxrOw2if+tDeFnsbQZ/kfM1if6ZKcD6ttVKbDA4y0kFG/sgs5orJbD87c5A8zBj0AfgaNPrX7PwA/Cx25MQRT59aetpkLRizx5i/B6ogkINsPgD2p1xhhcoVVIjcA8jeo3J/qgq2SLnuFwCZ5Gv9q3mv45W27r3vdb7S1j3b946U9XSUIRza4g/vmWPQ7v1t6te1CCl1/O37p8CFiQvXgC647/KXOBn5ebhPuDhAe0UU1donbgZu/SuiuGID/WOv/WpVsIV3UbdkXy/B2D1/u91GB4D1Vzpcel09L7m1FDcw+pLL3KUO10IRg+qrVozPe9BrFYH01+q1vvfvUsmuz+9ikf769n3JCFwu91tc77m3CeKVlsTDq/W7jj/tblfrPu1u9Xp29AjgNsew917J3INL1Hv291wMYuO9955/B1Q2lvSJ4bOPji536wGJ+0qO+36vRIGu9+09+1uxSL+7OKQO6a/v7z13uev1d993CdfzSLAjOxyBMHG7El3idl+9d3EAHYnW2z3IBSFys+GyKMSX3K4u7uAEI41R1DEQcxOX4y6jTdwu9HHce11XSdF1jwIIwh1UAQIsLMCF+HxTRE/E18HQ2xuGwhK1N/wu/Bp2ZM8SV2SvqKde0YMdikRP6rQM+V7lv1d5+yrjgx6qDOlUuFFF9N2DIYmGvoV7viFX/ug+/LBDUOf7sET7qoS+I1sIx3390BOL2OdKHfR78L3/bEA39Drg21cpUfBDZRh2KNC1QNcjxQdJoNsyRHxQR3wLkikkSKKhr6LwU0gmTJgwSXkHMJfaL/h94wDmElovWPaNTQ3JniWuvUGBrojsqeKjoq/2wW9RiPiisgX8TyxbwHKI9917oPd53xAbB1kUAr6oA+MOJhA+2CGo0xcFX/SghyISFX1L+HxDD5ItYfmD+9CHShGJ9hV9R14u/JCQsGSOQcOvH5Z9Q2Rf2zXFN92DL7n8KaSTyodQDa8AnT30livRJi4XGhIaYqlQRZQbeo5El7gc+KL/HvXrgaJSR8ZEcHJtOWMiOLmhD5X2v3IFFihR7ru3qbZ+R6JLeGFwZAX62q0AdYBFSCH+tnT7oee69ye7it17z899Rexz3Hk29KC7TpFPR+cj0ZYhtPt9vfYauR/HiT+858rvbWpHvoM2BHrOQ+31qn8l6n174XXn/Nvflintg/8WdLvdbvWaEwHYVwj4PQiS/4WePVRy/5HVu0SXuP3sZE91WRLl/rg3iTbZ3tNruN6v/me8MntbclH/Hm8NS6Lcn+/6h0jUvtel256PiRNLbu2nu6H/8a4N6IbK+o72e5c9nhjXlqlfzytbhHTQ5b6DLlfJ0NvUj0T7vQfdm3v4ez32Q19DJdo39P09fyVq7/dNVvcS/Z6/36YOWeKGSh3/76nX/vjXHRdA8UGRFD33Iu/zVMrzd61iEX5/kRTC7yX3fy6ConfRkq47GfquIRgfLEUl+4g/N2t+u92e3B4lUW63250ipfxGH4FikZ6eWkUkkyHypw33+x50bnab0lPvT47r6YS+y7B98IfIlv6Yi4beE5Uo0BW9SHrkeyj4LgJL1F7ww/fI6n3FRwcAtIPL3EMsUfA9JHvCW0GSr4jsqSAY67tFuf+p0eKVPX273W5XflrcbpeH24EA5A/tW9FG7VchuLcl+t1a616ns9+gRZPcKnZdd6244jjuWnFlrb1WXNVarxVX7n6tuKq1ikO4Ek1y/W0t0e7E1bdOv31b9ixx0Xr7wS6s3BDv+tuuK0BDtfW/sMLAnhNcrv1ybzkZaMH6CTjLyUALdQybDvf2pxh30AWvMcegfdPv9nCUy41xu7fx7pl7oPwtgIBNZUvyF52EKmbQSfAvnAVNsHHQhk2GLq6qjVtg3MEX/qgP4fY36SC43XctAmEuuq/ikPrdKFc2x7TDYMnPx7dHiOoJMY7AQhouCqQNNwZc1NaEJ6kILpreZFG4aOrkdvl7hPRcNKXCyeXv6QEiEkMEtx+IaAhg3B6OEgWMyw8EDEELbpc9HCVKGy5/i0K+2+3yN0f5y9+1RwSwp68D8SHMMai/CX7ApA5qA7r+9XIPVvKnxrU+2nHtc1Gukz81LmofFVLf/0d9L9F2W9Zsy5BapuDlT8HLPqqVLUJsCFhQAyckXyCuHQqhyDX9/H5B7h5Yi77dJnvJbVJ0wY970KFjhw0bNm59HC0uOW6wwcI1zLebE1GM/WAVi9jb7fZ4UaJEIcLtCu+LzwqhDkMUcvfAYHxx+b2/8OMeVtpHDa5hNqTChqnPX1zUS7SJ62W4KNDl1HC5EvXyx++RcZQRzvho9KjcH3tbhWuYY9CfldtvSxVsEXaK5wQHxn5PFIKLcvs9cdXDiT/4C6+7+7PdXO32UUp/7aQAuWewctg9gG8/pXsIvX0wFPrLvW0faFrBr+P1QiSzD79OMvv43knU7/eggyKyeeT/kSjH3e+9B20NnUT9OS+bfdTrHGhDJ1Gue67s6SgccismMqyP6n+e6m63mxQ39hlIB93Q7YbKHu7DH+5rSwYRrID1nfjAqFN/5aKXY9C07xTcD8E9i0NYkCOtYOZyCu5riTaRROiGAJYKVUS58b6S6BK36sjYCjeENtEDsw807RsqZ2yF+5VTMNEEE8HJDVfemAhObrz3Su67cgUWWOKi4bXiEV4YN7bkunLdnfMsTGBEVy4aXpfuYXwgTKYImUzRT3zB66Pjte+EET4WG34uCtHPz5EtDnF/fi341/qmfWswicKI5D3699PA/Zr6XovL/fekmmJixfeh/0Ll5Uoe349Y7pcBHt+zuLjZ/ffjDtZw/b9f6TL12yOD6+V/IbvJQc4EHSSBHTCiK5fFxfu4lX2PbLFlxzH9XXf9OY67Lq6stdfFVa31urhyjnFvsIZe3/b4ot/t7HNB+HIl+lUGB+g4dmJEAXdNkAXf8OV4T8W4hmu7cO2jKrc+L6EL15ZJuF3Zt7MPWjEIX1t6PULGy733nbVlT1fzfsV9R/q1j/b4/elrH/3JcWupd7/vsSl3vzLJd7tH/aIk2j13ezrKtQMAukGWb0e2f8WBDrS4/DyegIOKLfv71u8StV9Lyz66QgVG/n4G+/L3g93dfdu7fjt5wNjvAnZlMnrZMuS7/tW/jgCsXOr0+9cSRceeJLe+v+1KFL2cTi11/LlEW4aoXB3/W0s0ye3R4eeLAl2Unyt5iVsfBbqgChpetEsdfpsL8tfyr4+Xf6xWgPXBjjL6twwZb/9IuiwKodNvc73Hlj/eU4XY219Jl8sikPH2EiBoVb7Q+9Za699w2Z/zMq3fl6vPlbX253B7x63dXbub3/1z9+ruXqu17v19K84c+sgr18q11srMtXJ9r7XWyszccWUtdWw/1+d+8QP+3Pckudy3JLlL3NLGRd+i71Bopbu7va857itdfOR54IMdjly5UnIfkt/bVPAjW1xx6Mr1nr0mLnuf9yJSxz8UKlHuv2+ldJI57rvmFoUAWSm7zOJJ6CMgLJ8Ks8Hrzm+tp699Uch4u9RxIf7cc98JkfYVwv123X5PkmtLXqJFCHj7e3guSuP2jxdU4SvE5nY/i2CHRgCyP19+5hh0idK/BQjfKZr8TX1/oMtijaeoLAPBB7pdokD3SyZZbiX5fqEl7Y8c95Zz8QfLZfK71k1ru9ta+7nJ/bXW+tXQfn3QvdZaQzc5Wx1U+b6VFRHISnePX2tLW4RlhaXruo6zlitdfNTduYp1s+ZA6rXVcpaz75Hc21SQW7m98jkLx30Tl4HY8uN+xUdZPLFxIWOXOlzZ49evo1z2JLm+RJKvU5xYkgb0C1n+C0PR8zzyJ0eX3ttUd+a4Z7He+/f1Suvt75Xcu4Duzp/D5R2X3d35m8v05/J3yc/12wdtiXZvn0mUv1thGe238tkfffR538S13u2VLj6yD3rIy/4Q6b1NBT3S/sq19gv9I1l85O/5T739TVz2yq9DsifJ7Z56UX/uv/9WVj5kKbN4osOVaH+S2/61THL5gbz+ugByHPmtcBxXvQ95z5Vfx12J1mdmZnfnH33kPUhCodLFRwx+4ReWX+h13z85fthads9xlvlZuu/KlPu+orfxyj3HWbvjgh0GTmqutjnQSBxhRBEgEUMUISLEzbUBgA891NCocsDhhYeOHC4tJg6VG1hSbpA2voa5QsNkmSHKMG+MoYqZkkM0WUKQE5k2QjFK0hpfDo/sOOutJN3BqOo9geMGlhs2arWzRupDW6ExQ8aokiKGoCg9j9TQ53Wcrd7SdQNdY4Wk4WPGyxhN0zRDEzRFZsj8TM/E0ZkmDWvKZDSeGTY4TgXNzbAdqbViRDJGlRQxBEUhHJ/Xcbb66Zq1Utss1sI0ZnCF0jw+SWIwGn7KfF60nZidWI4tJo0huaFnsdaO5SqDaZrbGezfieXYRNzNKo06mWZKJB8yMT142AFmpEMOOLzwKMnfoSOHS612tqQ+tB5w0NxQq50sqQ/tho0aMaYVGjNk/DDWqMTE2KSIISgSQzAkr5PhYuxrFoP1qOl5hAdHdUxM6jprsdcsdmKTeYaTPndas5iUHkxgXuFSp5kSDpVEqj5YZGJqDpX0Ukk88KgkHTvAVB1qDiTqEUbUIogYgqUIERtC2MBxAwvp3JwWuFq3h7hlgBwGZjF8C43yE3gq6dG6uzvuFJC/wHwEDkKzFxrlJPBUHJ6smz/uEWQuMNvYmqE06qHHsTC4iyxggaf24PFpuUVW4Cq8xzh1Rot1OAXmgqXQDAQGAgMBCAwEHI+NsAIqFIYCAwHGYyVC7hlgv3h8gI47BLkLbgIQRh4nUXkILQRmAi+Bx10eI8FdcBdsBMcNQlnxmAjugosAhaHoeIzHRCo3CDJLdalgyHZEQCBdYwtGvYyafdCot3hAcJ21ZDzcg5KzYB7wVBrPhivPmdpKAQTAc3gA4MokH2poeOCBBx54aAN4PXBNZ+fP2Tk8F64kFVcniVKeg2dyjTnxeA6eqZzhoXHwSlyZ5EOmE+CxcCWBXEmuEsXwdPV6cPWybB6e5Uraoc9azE0iGH4ZtQ6NOg0vxDnwdPVw4Fr2DI8H15KsrcPb0SeODpHX3OI+cHitbXg34BAxiw0aMnTwbtTgbhF1K7Ti1Vhxa+NxHLwZN7hziFRqeCMLtw6RSgoTPCJP5eGFM7hZRDau1qMn4uF9fYPI8zqu2uB2Ebmt2XQcxsYMLHPlGsOTpjkhc83pQgvogkCdxmbmQadjITAHAQaLvWyqURmemsMTYpoZm/msxUZnx1AYxuW1jY7mHzS6A0+94f0occy1kpgb/MZmHpt9wGxjAz2ewZHcOoA6KmnlhhNcSjd73CqgCIYNNuo5RJ02iyjkfe016jlqEJeCBcKHzNjMMEc67gHb6OgcjboOj0fuuXMAdZQ5buq1seExd2+AY+lmjlsEb/Aoo21wDY9bBGms0JgxclfbbYAqHeOa+cBsiFLYEzvsuJJWGOSaumKv2vkzIwqJQp/XXEkzmg3luNJg9yGytuq4jOcyuG+IcIg5eZSkMSO3DZGt3eNmEQpWSS09a1zN0QkghrM9mFv8xmYem9lbXQA4h+c2Orps1F08GTO4nXngU8l3YFPJYXim5CMulVwHJpU8B6ZpHFjVL5xqHmx2yagm+dTPpt7BM62DS52DSWM7Es61a9Rqp8pK6kNL4W6WjmvTELn7xoyOu1c6ri3jBabj2iPH3d9xbRXu9j6Ou3PomKuncPf3OXeLxOZuMWzuBsHmbpGouTsU6v46drFc68fdoq+5e0bnYrn6N3Zz89jOtqZT0ZGiQwxngDNEK6EZpG8GaXbu4PB0dDm4GTXsjDqD5DN6hgpzC9dqp9cb+AkHpz40Gt19g5tu4FlsRnez+AwL12pnV6udohvc3aMz50MThbhbpbPB3a3ibD/uTulqcHeLnGsaS3Jaj7tD3Up31/BSyb+OBuvo7hcHQO36zeAYWY7u5uE+1K6fDB75RaUlJYYUOcYl5JiWrruF4OwcN4lpVDbV9VC7fjW16weyiG94t+ncMjYqd7d0NLXr12IX6m4crqpdvxZ1H3eDnvJ4dta+jjlbndPzSG3+uo9ws72Ombu5z7YTg4Q265obdTLNlJq7mT0f3WfadmJmsZhZrHWkBY5QNp4ztXFcDYnOicdUO1NYi5uZ0WpKeEqdxnZOyzi0TNZyWSY18+jUFfs5OebRZ8c8+rS1TtlZ85hHpzy0V4tjHh3qAfJqzUe3A8fHBsbMaDZU5IqFziO1c4dTIuPhaXF2B+h1pq1X6kP7Ys60ldo4Hul5pNZKO1vjHPqlX6fHtp4diZ01GiwFmW0+Mp6aj83jHv06U1is9vKYYzses2umxBYzi3lfDw88O2rnkdasteONZC2f1NXqRi/PlpO2eKzN4bWRDqetlcPD5ehEtpZDR3baztcpO1/f+RNLXa2u7siwTTyuNY+5WlT3No+0HZnFZrUWku9zXGmLh9sha8Vm56uzNRtPDh2bjuXB4+orHTe39RQxBEWhz+s4kC93jZCKSvNw88k0U3JuLpWcmUklZ49pmplVzR2nmjk2m5tRzZZPzZVNzc4zzUxqHo14+6BBbhkpYtgyQJEnI8Qs4+tkeJeT0V0ZILcMzsqwIFcZ9Yo8QHYZ3n3LaBl8QZWGgoj75UvhU8lFNpU85JmSg1wquYhJJQ8xTX+sao9T3bHZHKPa8qkrm9p5pptLzUzqUQhPRaW7mz3uuFYZq2U38t3UDDTXrbT1otVkPHYZoRpGrLxmpwsNntaZk2PGi4wjiCBR5AfWD0KI3CFYQdybIkEAUZUKMNJmtdp5QwXVG0gJ4hKAFcQlUsTqCCJCWEAcYQTrCCOQKILFYplmSAYQQggkgEC9YixWqXbqtJCgXDs8O6cfkohHEFkVUQQSP6RCIkAlLxEQQmZesZkfQjTfALwhRYoEOaG6FYfGiLCumQ9M5ogiQM562lo4Ovy0tXBYLJaMrDWTaaWtl8wRRYDsaBoPS8fVSm0slgrbALXwzlgLcGxJuBXpDsykymGdtiSqeJ2sU6mW49o5d0wW2NLZueNzpHZpVsBS3SS5YQWxAkIFVLxOU2kKluom3UHPI7NWESgh55FZq4ay8dCSSIELtSXhKEhrLJpSLbWZZvwEPtwEO6oSIDlnJh+bEE6CdAfGYp12pKilNh/Bq8VjQokgSQx21nhYM6UUEQ+BrdbKcbFor1MJVUttIJC1akdeLZ6ZUu1MWwHwD8h8ZizbmSrBKdVSI344sVAmD9hYqpR3gGWLzZROGU6LJgofHRpNViqdO2cOT6t2BFVqpa0Xa6aUcg6kSU4W6+RpuWynWXLZUrVWjuvkg28g3YGZeLgGWKqbDCjh2YmZdnxmpnQHZnoJwDGQ7sBYNH4BlllCna6YzIaicQu4ExqHgmXeGMArIOPZibGQnDNTScazIwTJScR18hhRKuUYUQSSc2aicTkFfAIugXQHNqQHj8APqHNGk7lQB3AI1M7ZLMaaKZnpThNWCuUPcJ0/LBZN6YcU63STEqmlNpYLFYPBTEG4A1SlkzeAlboJ4kxmSv4Eq3Xj406whtysCuBLYPwmo6PMjsRkrZ1zh5UkZqPxpHQbdGY+OS7WaaPx2GIvsdng9RpcXavhPGsw2avrNJxnDWYbDa/ZyXPWeMQeQ/b6+gw7XZtBp4Zjs10Gnh3XrJbavCbD7JSNgcfnJQYlPK5aaus6DEp4XDypjcX6WgyZz6yW46qlNhYLbDDw7Lh2zp2uv/AzO72gJE1btljYXZDB0vMIS5bOXDAWLcaFtJXaYGBvwUZr4dWq0WGcZw3GEnUWaLHYLFajsdBXSGMzH5YsZovlpKxZjHXafFiumAzHh+d01WgwFo2Vzs4ZjWeH5mKxhGgr1GpnFXg0FcieAhgyWgoqHYUcGgo89BdlP2HUTsDRTQi1F7Nzp6WZMOol5NBKcOkk6Ggk2Fr6CDMkNFaONgISWq1Gw1npLmZIaDa6CDMkNNaNJsJ51mAzp4zHJ2WltpiMNcMTs7WQ4NBDgJ01VnoeYWku0tppm8VYNVrKc6OF8ELiSs8jXQeBayA0lLPmY5udLBdOTBa7oX+QxpKsWFxv0T746VqLU3Zk1to5X6xTieVzqr1URpB8dnhaRnQPWKSTkiS0Gg9qAJ1FEs2DINbMAGYRlRAG2Enx6Nh+MFkok02IHbQOWK0bmayVAwNgwaK5OYtIlXAwgb4Bi+YmJWKDCvQVLJobJ12DBjQNWDQ3qZ8H9AxkcALqGNRSGwxqrRwXqXSAF7BobmSyFosGp5+waG5cwKK5oWkBi0bWVrBobnS6ChbNjU3GsxND0WIzNDnNghXk2HxkMBQRrQJbLKWApuJUwjEhoKeY8ekUHPHBOYFA4RRxZNUoSELDYZ06rVTlRJ/AvLUJ0vOIqZYa4YqlrdQIs8REl8DEItmSNAlYrZvXWaOlrvOHJZO1VCUlWgooegQWaBGwzJtaajsJSaJJhwAErxjr5FGSppTMrknJrNUfYP04oj3ACsIVm7WGmCkBQQRasp3dgdPWOmuuWUzFKtV0FC0Wz2mmOSBrzWpnOouxYrYWkpOsxWOyKbGZNnDKlKQ21nmEpoRqDdRir1LpZ3aaMsAa4gYJTWZbsVI3rto1zWxCLGkMsHBuhEAJQc1othiNx3TNlNhOKBvaF7DRWLXWD4uV+pmdJhzaAiaqmbQTKMyZCqgowErJ9AQkYOKhI5DWaDgNAdmrxmKxSjDdhNWixWZYrVrtfKVGmEliM58TLfZKbSibEpupiH4ASYd2QDcApeOiBXFjKrFmblIizUTHRZOdYvoJFurGbCdQqRx6iQ6NlsNinWZUfWPR3NCcaaxWABQrdZMSocVmDDAEKAjVjBZTHWniLCLdgZliJSBMsFQ3pJUPiaRDo+XMsFQ3PxA5d1ozVqqUzs5azceV+oFIESx0CR0aLQdlYgBLdbNa2YqoaqmNZaOZMRjMxFLdmDSzltpcrJw0hmSGtWM7lWy1k0d25qRsSmymDyyAhbpJKZklYaFuimDFIGGZN6sFkHZoNFZq86mpzJuUyA+RH4iw0hotx8Z6zU5zhsamxGZ6/ZxsQvwQKYJVAB9ZC4cmA9Ja8ZRKLNVNSkTIjE2IHyYpS4ib1atFkylpDfGDplRDYoPVWERuVqtVjhFE/GDWaLaaj8tkBXFT6Q6MlSrRYjP9RM8qx3USwOQ6f0wuHhZN6Wa1QqFosZmUiE8RZirzsZ01MyUipIdGg+ScmV5CjlCxTjcpkVdsxhTih8gPkSJYP8xeqc3EKgAsnUl/imjBksix/bDCwWGZSkdmMR2aHyJCimAF2WGltVZqU5VIshWOSaOCvWCwFM7JpKLBgeWkSrQaEDIyPLTaS0bGxkMzTSIHYBnRWalwaEqvVwnnhJFKp9SJVKPBTBNdlU6miwZVeplULZM5M4PKSZWQnDNTyhRb0cycXCWz5IKdXq5XawZnRmPNfGqnUlqbSeXM/LBsMx+WLcbaieXYWLQZynSPvE5a7VwAi6YEq52nHq+ZEovFSrGCiKFKQlamElgQMNsPP0SKYO3gWrVaJBqTdKpeOCWS60WDs1LR0JwtE6wES5lUqJlTtaS1MrVOk/mCnakWTap00uCYNSAjK1QKBmudOK9SCoaDeqFeOalSmkLdWCsXzYxJBYPhuFIq0/RKpVAnGiIHYDGhgJPJRIMimWZgqNOkQrVotB2WrZVjk4CVaZpIptTM69TCmTFnUDyUeKlgpBeJ1FKlTq1XyQXLSZXOWiq1yXh2YqWZWmozIWCVmiGZWjMu1AxOSuUyqVBn2kqNUNVSHp8DrEjnq9UimTQkE4mkwnElOWcnJa0C0JAccSoBwAA5rrS1w0qTnDNSSVU7c1y11mlELTWiVErVUhvrpycJlElK0Zg0JxTKZDJRKVRqZibdgZmASKU7MBYRSIhYABKqk+qHh8b2Q0okJWKyUDcpERPFUmKEET+GCEkihYOqbD+kRFg9tiR+iBTBqhVgRUPzmoGdSqjzRMFoSi5VTqq0Q6vBaHZotR8yMqnrlMlorlIGCLB60ZxOLxgJRSrh0NCYYDg5qVJJyMp18hghI/NiuU4eW4qGyAFY/QAkVq8U7IS1XqUZnNMM6lSljlidUiUSTgunpCKhzJZJY8pJlV5nEhqOWTJLrvPHZMQKhwY1gzPjOlEoE8pFonHlpEo0Cihi9UqRVC2akusEc7lMM7BSbOfVUpVoEkAED0OctdioyA5EYIQIAjXkrMVmBiDEFATISlVCwVInEk7LdMKZMWlaOamS7cgsNqPFUtdpY7lYOrOYjMUinX6szlSK1KI5uUqqM0WjapGKmE6sVjgwHBoTqYUyTyaOyQVr5aRKSc50RkOpkACxwoHhvFAoGlcJpqqdPkTIyPxQQqFM1QlFoyKVaE6mE2mGREqVTKWZ00ThmFSks5Rq5aRKNB24WaFUqdN5mpkxnSQTp0VSIuM5i6A5clculEmD4yKdrfPUeqlMr5xUyWfWOmU/yMikNRmZ2XnkNYvhsNIYEhXMZpWCoVIzLRSNCcfkmjFLsJxUCWW6BLAy0ZjnmTpVKRKJhNMiwXJSJdVPAFYwHJgL1Xq9Ui2cmRYsZeakSi+vlM/LWfOx0WSuF5yUz4uMDJCXH374IYvBTiSTIwEAKxXpTLVaNKqX6Xy9zBTpJYvl/DBTBB9WKBqYiYOjOqlSJRNG03oVUYr1sHqVVKXX2SrNzJBMqpNGBTuLKGJK6dSsSikXzcmkeZ0kmEl6lVo8Z2pEKUUEmpVqBoaTOqlIr5epcpFcM7Xz1TqDyMjYTh4lKQ0qC9XKRJMiqVDn60SZYCrTCBkZGZmVjMyOz+wsmVKQWplMNC0SjER6kVozODgnnJxU6eUIICksVgNCRqYmIyMjIyNjk5GRkTldLRkPaxZj8dBqL5NUqqU8prNGc52IHIDVFDBXrpeKBHvBVCXXCXOVaGZyUiXTC7VyzaBmXieUq0UyvVSu0syM67SaKZlSKFfJRVNKvVAm0gknVnOVZnBMK1KKZIKdVDMok0nCOZFmWjOrkyZVMqVUJpoWCQU74bhoSjUjpRUKZSrN0OCcJ5jppKExz5xU6ZS9Zq0c1mvWYrFor9LMWUuRVjgwFYrUeqVMp4v0OqFKMx+WzixWy7GZQvhYtUgq03mmWjOumRkSjhljnWmLpaSWokgzQcicqVbrRUPCoTlPmlTrdOakSkhotSOsHFtsFoOVSDMxKxiMZHqdcGCmEg3JPEmmnFTpTFvni0SaAdJj5UqZphmXKgUjnVSqkutFU/qBh9WM2SqlUC8c2CtlMqVwTjSlH3ZYtU7Si+aEeqlMKNiJBmcGxjRDOp3MEs0pdUqpaGhMqRKqJLPzI5PJrHBK54xpulKk81UycWBmTqr0OhcQS2u0ndapNJsJIc2coxVN6dSiOWGl1KtkepVKpZxU6ZzRWEhotSMq10kAJK0iaEopHVYl2Ol0IrVocFAnmMtUtU4/Xn54EfJyRBAvPC0hZGR4WjsyMrbamfK0Xq2ZBuSwgrVoWqmS6vQ6wUopEweVkyqlOzDTyxFAXpKcQWonEloQMjLpDuyIlx9FvKBORA7AGgAOK9SJar1gJRwUrAQrmUw0OakgLyuaGRzTpHq9SGephdNSqXJSKx4r1cl8mcwSjqr1Kpk0JFhOCohy5aKZoTmpWuZJg+MyYbBUTuoHctWC4ZwnFamEcp1mzNJJlZP6VSrVMlEoHBSNinSaqhcsJ1VilXB2rEovmhcKhwZnpnQ60eC8TjmpUgyn5WKlLBZphlRKazSeJGeqpWNFgtGcUjiqkul6pU4qmjMnVXrJaDCWklqqejkCyIsQGZkaLW3Z0lirlsrInDWay9Z6Ic34vLwcAeTlvvzwcsTLEUG81M5UCC2dCZGRqZ1pjEVLZzEZGdf5IyPzckQQLywTqUTkAKyOQA5bjZa6WDJZyyXDpVY7W1IfWgmHjxtqtbNWO1lSH1rqQ9txYxZ75bBxqsE6MovRrNBgsWzmDBmxJDfG8wgLRoWHVnvNpPDQai+SmPrQRqEPzyzGsukA8tBqLxZLJqPxvIiHVnuxaDHWjq2FhMUiQyvTS+UynSkThgN7lUgkMydVKqGO0GQmIt/qLNGY5swrRULBUKqZEywnVTKpkPBW56tFSpler9NJMqFwSLYdFhLazDSiW7lmSDgqlAmHpgSjMU8zpJxUqWRyq7NUOrVKKRoS6jzNlAmVkyrRzJw4tBoPygi7SpVgOCaTi6aVer3Ml0mTkyqRSjOl1ywGOxVRVylTyZw5oVKmC5VyqVQ4OalSKj2PmIbwFYzUminhvFSoVAmWgpVerNTWkpkQ0CsV7EXTUuHAcE44KRWs5cpJlUppjcazE2OlMSSlEmuH9pq1ajOllEljw1GhiByAdQB2F/QKnOgdWwuJjCsmO2sikM+d1sz2DMTAPNYQ8Vjj47FGh0PEzEjwaD3AzDO4dAMa6I44FMwchMdaAGa+Yea+zGzDzAIIADNzQ/DI1TAAmH3gHriGmWmYWcVjh4AoUaJESXkGMFE5cBLgUUd4YxxHwMwnZjYx8wwzl5iZxMw+2Mb0YGYemGGYecTMOjB3SYhJ8Mh50R0gpASPVQpmzoGZcWDmF2bmUfIz8w5m1vEx52BmF2ZuwcHMMsxtg5mD4NEKwWMOy8y+A48qITPfwMwszHzDBjPXYOYVb8LMQni0YjAzDWaewcwyQmYemVnFMqc0gVxh5q7AzEV4rGxg5hdmG2PmIjxWNjBzM3MzczNzM3Mzc3tQQA66IugyM3vM7MzszHz61NLTJmvBfqyA+OHm0qhSJupkmimRkpBkZFhALYYCvsCfgFYYXSgxBSt0AQEkFVpgABKAwUmQTuACkMAIZwFaRWACtLAIARJToBVBooWKccQUWjqMIMHJZgipYww1JIsPGhKksEBFii+plqhTZLPBlCKKCEwjbWCZV4OOmKfCe0iRAhoPYJB24MFIDzDsMPLhjr8xg6WgkQA2wlmA3z7BXJmZRZXaUnVwsxS42SC6HT4GTnBc6OXghCWWBCV7IzwBC7oI3GwQIRsiF5YnbiED2ANUHWDahd+PT9WJqg8rULh9V9xWlFgSSlURiCE0hRs3LsGxhFuYljq4hVhS3OuB88FloEkN0IYHnLATuKmQKWWNkeHjY5ERxQmOh0/FBaCqVB8+MtxWguhEXRW3CnY4bA+wVNuGtofoB8eDZ4AORyfq0HAlXAmxhGx4BqhscKLDUZ84wUG54YDanWfhkMPWhCqdDNs1pv5ghwhZOPcK4LV4RLgaKd2BlbNhrdWrV78aErnY6iHhzVAZQiTD6wKlxKi0q28WykiSkphSSKGhmpkkoAATEwBAQDQgkgrFcl1V5QMUAASqyGZAHYhjWRKkOIoxpJAhhgDAAICIAGkaEACo0PB1p13peNNATwmrfQZg3D6wDnWDD4FevMUHD7GXvNqKpHpEeAioBSvhT6HvFtbBhTMDV0N5NYdmDSyGhReDqigL7XTWU3wp1+xeL8GFw24sNFTjp4fu4idryt8PMyts03lGBWrbmGgec3Dtqdnm9Xi57NKsyo40p1sIUJMGGARJDtPFVF4BWX6OVJTvcV7KimnfJKBYUViYWroUJxEGKUzL3Ck9k6cIazzFNSbUzlMgQB9UEHocMydaisNUe3wWUdIW0PBWG2BM82GcRXd9vK2JpdRf48I7l1cl0Foaqi8RP0Ghogb6FxHOh8lWKMOoYeZC6s3oB/sM/7toTmsafVYNDa+532zU9TZ8BzgHEHLM2Nx1+WEIO7EtvyGeHuHB+5B+I3y+rlwje1kxGlKYbzVSAmwq/RkWp55gddvGYAjO5HU9/8fhN3dn8R9WupWd6f/pG5KKRi0mmOW6TYRHPXss51XFW2L5xHAc5LzciBrgXfWtEPasCxJN2ci3BhIeW/NyPnyzuK0bUKKEIB1BWzCCJJMgFLwBPfSaIHM+UKsMuA7OGGoF2UWtcRQI+GyNtn5BnhqDzN+N3TyD3CZynNTHbEBjY5xX454K3T4ImXYlV+0AsOk0gEEHN1ixoYPJX2Y4sZOGXno2NfTuqZ1/TnbcwLIrtnTD1M3vufTELPTFvYTc2KV/g8qf+e9GcHsrupKJ7ix2BTDBlDNRMVZzNDRQGT+HXIaG8UAvl0jf7uzFLs7dD+3Kw/fkwQJ6tdPjsE2noi47nRxVH9C9MJAdQB3442MourZ+pGrKVMHTlUzrB1X5Oodp7giG+3UyBQKxFJAaIIE++gux4QxKrV1kPBK8p/uQeu0v0ZHsS6w9Dpa7aEtaUhJIbWSxLARiV1NMkCubzxTrx/WRBZSpnZqxW12/6rSDzD4x6O2BLte12wM1yPmJPpzYsguEr9ex3BFi04FeaodFERGXoYafwR4WczgAs8qZvKK481KXqGNYWVop0g05KcxhR0nLBP5QLoLGVljpAocscfP+x/l84F9Po+irW3/YysQyMlM58xqUqffnLxIimPwtyevsIrqTIYn7oRIoKOanRk24+EsxYn27G7QE2AmvkO1wAtj7tbSG6rzW9CoI6eJI6AY5tdeIAO2est9u6MJD/mJm1IXoFFvPBT4ljioImicTByX7lYY9paU4m2NzbOXJZxYtZgpuJf6AvOXy4KkM8Mxcob9CaGtJ8QwFcbtNOjydvQp7e06S6BY67uFXLClqkrgWqZ+lFMEkHyvn+MgPWkwYVhipCiRMAYYmiinpNJRKBE8CkO/PUpMkHldOOUtDX9jLYt4sepjaaVNFOabZdjpUQ1ls+xwcyLpOlSaOEDMFVmFp0YOHouCNX4tiXIGH3Bsva1W4ZadQXa9PqsZOusQ9PNtvuBykM3EPzKpZjh+XkcV4Go+2WJIAQWuh3RsSyXhN26Lh6geYORVqIwYMuvV3km+tRYybzX6aQ9apvh1qBcw0zy4RCXYoFdVCWJnBMfzMer4JHgcyC3pHkZLwAFixqU6WD6t8I2Ah0DOvoGEX7nJrY0v0aZPK1LtZQOl+adxVDl2KnPZfuaV36kZkEJ0I4t5jo/YC1UFwSxAB+/Ahht92AJgQr0hCAb7+26+PSZNv2mmK/IDZ8meIeyWUAQKkMoKH/YTJbZyBZtQRP9clfyxPcwipeCuWJXfUO80GdGzycqn/6HeIGBWqe1/Jc1XRdKjg/SPwvP6Fj0csChS/Qu7QqKSo5cN9eXIF3BuryxOCzqJjnZfajl8EeRjv2MifEzEBPN73860cQWuQYXCEeT8CZBGLjCcfZoRWJb3oSxEn5NXKhFNAtfTDeyIOYXfCKteRfsmtzoUh0IFlT5RzCJcNRPOfTk3Kuicyt+pZHDZTuZFPjNBzIwd6IOFpI9rK5w+o9DHQpHySZVGvVAVEzYZfZqwuIalQ+FHtOYuBxoeoSG0MitBYtn/d/pKqyLWeP+PnHwNQxG/jNpkGvcfeGVnWoTt9/hY2ouio/DxO6La3XJ1DahxaCw29GmUSeiBk1wJFisxS7WljZH8PkKtLoakt0F99vriztph93aada49iavXwhFXIvqdubJQcEONkKyIS0Cn4DbT92hqVZnqDYtWjZyH74Fje+F3i5hL8na+7DkZX5FPixH8l1ZAshv1vlzgWej6xaB80+F3B+U/1r6K8Z/mdMoPvXECfU6QTSMEHM78GGDPxK7JhbW25BfJYi+2xc2sijskV9SGeZ2uHX7FJj6saE+W+br2Vk8uo2PaDdPNQtTVwJQUKgWFHMobVhMG4ZWvta8UcxlVVC6Ajql61rpdToLdd1LPA6ib8GtjLzKSr0EuyRR0gA7FhPb99xIoEg2nJSvrrwShXZS3JNzqUqlj1n94QwvNl4VqVqQNWgVb+oSH6JVb1nDQHHY2Z36PNY9uErTefhranmm0O4Yp5WHiS3vFnb4ku4/Ukg7NzuiRx9JcWYMXlkrTq4SNgmYWN5GjeGXuNlyTbjgK7tMdb19lVwtLrMnVkVK/wzme7VySMVYfp8OwjU7lpiuq+BMI4yazKepVk1g4pOqtuzaT1YkhRa8+xvTVxgBlUIZUhujhfBqxBEKtd3xK9mxbU+PigFx/u8Dz5gqNbFVfex3viHDK4bepRlVa9yfkOaYxGnmg9rT3HYHSjzMfohB4/brhu06OGcprNVpsZEI/DDGpATG23648AbpwvtrTfQRbof2/2GsSW2b6pK8qfuLPXjK2WbZUC8E/kEtMeA/2D2cRSc8oiU7Czrz7R8zUXlSnWeaWWjcfHuWfxNYxAyTypyRS5l6q6FHfCMQpDQ/cg4nAWWgKH4BaxEWXviLRg4b8T7TzqMn34GeOoF+2h9tX1AXHUK+OK2kX9o2pG32g95rfkJW0hUVzS7E3CtYmCtpGbEj9FFaKMRVLtPBxSV6HgOE3wZM7DMa8Yi7OAIi2iiAXz3qnnZJ173Og7ZqRwi1GpCkozN3FE65lDBdNqySDrA/v378ZE1u2xmrjT3A8g6CuatDUqxq4awAxwJZHiE5KDNxooP80aoGF+lHetAn/6y4B5ug2fUpEshZCOPpYQK5dbRHOz0KIHflP3AAii/pgWtJIZTuhHAn4KgXa/m14PMomh7NkSdXmcYg63+hhjEBeYlmyVADKrmly4u/Arb/7ToGwsJZz5wxGzs5y6GTj19oy69zDkhbm0I6JylBT3DvG5QaFV1/7i0zOzTdcHvGku0silLFpkwTo4bMcFK2INhDW9e3E+VC/DHQTaKa55V72eXlwWjH530MJiqM75q/aAGeo+oFbXU051mC0BvPB1DlaOU6n74gBGx7SrIgBjikQyFVbjc4B1QSnf1261wF691bf4hUUty5XLPxk/MOIR1DnZszDBtzOHAhZOh8RY38RrDUik7J1jY8QV7FTPtz0CmAKizBnQsYrIPOp9Htm0meUrh7aqFfEwPHN2QOsavc1NVixkWxXOL5gvR2GrdHFmw5gPTL75iF/1PaLMOuYevbXbO1A7BDQ2TUYDhhhY8cxK5Nm5SaTeIX3LaevMllIEpW+G5rV+l53zUPAAph2uiP6MPBOZNFkIFRtfJwNFJFHlUuAv58Fis+mq7WlNZJxEpxK8B7H8XBmQlfdPgyShGHKqBlDWm21Cq/IDct2ib3t94jPjAzqExLbh8rkabySfMQudLFwEVH0W0sGxv9i+63MCC83S9mhoZfLpQv5cr7p5e12NSU3M8Y4QFcGZf30MRcaX3q7l//us45C/ZSHKH12z1UmHM3SJSl5DlmxnR4Yw5+wd+CS/NqtswViaBZu2IsD260mF4h/kdkOp03AhqDPhykavGlL/Y2znYwqU0wXdlWqhiKlCiWqwTbS2D9T9ie8aMxX5Cxn9ssmHgIpDybP+Ty967FgLUwzoxxNs1YznJwUaPtkWsqJ5AdPVPxYYX2akXK+BGqAauBBIt9DLvuCMp83qh61LqNyFO8ULr9rMl6qSNRulUny9rXAhvOBfIGDIA+MUuDvdVntcYD/4HYHpSwCh/+guJmLkfA/AJiKAWI8t8DsanGCwC3d3EVsCBJErIpvM5oOzZPmbGhRfp9RD8Y1/ekd2ati97FaNcFZicB15j+dt3I/oUmXF/NPoEU8etZRsNGigD9k5CI+JjrV4Vd+BLxjDYOj5h9hMEmL6ZbkqAeGcr5aXWEjDory4tPokHvFabVGtSxlMKwY0063IFQg2BPp1hRtZzHgNcHGmj0HbtHQBeF4Vd1FkCWZLFd+Ea627ORGTkRMNAF9EATQSKPWz8itFLK9/mduIgRfAjDYjaYQzZv1yxwNdRtaRO/r+5Q1uogh/Fwtv+wIcoWsh6Zhq7TT47mEJWK4caNdcAYhAhvgz6sBLgrzXw8ypQ3yWm1N6DmJSXKb+FRMtPemvpyokspT9RZEB+/Exl6IzdpkKRt/VGsnEjS9Qf9u4xktXfoUrhsPa/Rzgbvuq0v5n3Ss9wlfkCJxJNlWG1qWka+nxNr7FBCZBlJQWK4hkx9AeRTIs1eIWP+whWWETtRVr+RChk+9hflCKaCT4YXgh0kG7dt39gY8Z53z8aVw/GKhVF4Jjrk21SwWrZ+jPCGEwS+ir7MVY7UAHEVdTVtcvk9eXKIvlbpz+L10p7JYs3wCGnNGBFZuugDymj6NyMg7Cc+NRiGbnHqFQqoOONSK3LjFOwAFaRclhnhhc97IEvwIijwQpl6+PeDcAP9c9gFi8/v02CfbwSfqM0XIrGZFKe1w1BWLWaAwQRTFfqsVJoag8dIrgxtzheuiZPiBlJTgmiZG2qSQ3LL8I6mMQwoNFiazWKvzxxl25MfKWieYHQdBJmH1mjtooRMZXQvdyN9Y9QNAny4eRRixAJb45+x2w+hW8nBsdp0nKeIHaz5b8i05WV6j0xEIN3UueZJn2gZD/cGK2cDRyKQLrYOQHvQUlonRgMvsSDiPiDo4MSCQawcbN1N/ujzhZNwjpYn5cxKh3NWBcxaVg/g9Xc6HwXHEE8ffI9Qsd0nwuAIsHb/yERt4AmcL+QyGi22sOqbMwcmUguEVz8OtTFnvJHOig2lolH44qnvlGz+DvjRL8oPp7m2uS+zk6Rgq/pHUoZBXKLUERGk5p4sxQ2CAFF6y+ZN+BBiQYs9ym514qYS3YTLevTay9qVYZqq3KT+3ixYLi4Hip1F9g6CJ1Gns23PIdaj5dLGJJyzy1z06VKqjirrVpQ0NHq1CewYtlKoZsi2CxIVwTvkZZiR7pfSkJxkQ9lENRsrw4c03RAkCv+Ky7cm0p0HAWIF5HLgT990SFKz6pAhg2EwewCAlLrDDap7FdyBbqpylGfiKQal/C6+fwakA76kkH8eg7mujWu+KK2cS1E1zXHiAhDUGEU1p2E26OZBFYuKA4r7tKO2aTd9NwPyCIEIXXuGzbqbOtGgKAeXgEyHgEX1Fn54WdKEm/qNNakS/QqULi1iq/6/+mUAaCl8KL4upRyPxaQ9DHyebxuwKw5K/M1neR6ppCWRHS3GKmeXGstd53mcd5RJ+smeM0LeegLV/yZglSLm9MdvYseOV+9MhxbrRFgy89v/Tl/jUHftZHo+10buYBrOfi5tQYe5cIAaMfFZy1tw/U18w1C0W36BiOXIg7O0TQsccNUwb2Wh2A4Eg6da1YlTCJeU0fBV95LqISTmTDTlhy/3KPW2xyC8gqIpZ5AFo+v4bAiK3y/0dGHQjJ8mGhT5q/fMwH7gqXy7cICeXNiTDynPPzhcGga9kYPAqF4vWtRc1ce85t+nbKz1ARceJIzKnoaRuMZf3p9koj6ohelA+XdzPEEHvY4Ajl48FLH18yX9krZYi7sdV/mkfQcj64xuT64uX+df4omWLA5WPiep7y57GlcFBr3VLdLAQViQgt24ws3QWPuhePSRWTgiSIm2eT/Vi9UmF6CDlfqTNYqs51NtUf7/2R6+uoXHe7hHNvgut9Ol5fF5OCyr7bpUTW3VbYl45OmtdhGZ0mqzERm2Nf9brWRtmpJgf1dGowXyHGgZU+/PsaKtfBDI5Fh8KD4OUv6+YiH+4QMRR0kBftYAEOGz1h6IfgDAIoFJ3gyR6X5f+pQGQ/lhcrNNLmDsawUq5kwp5/Lgi60/UqZZtIngzefZav+LnPvgSDCG1V6F8134IFpeuuvFhY1dJi+ynGFh22TRijRcxRb3yyyUJZZFb7QuJpcX1vIfO7DRBFz35QPFR9pbSaUIzbOVm3XG8PnUW2yLWEwd6AE9lkX4xWUhpw7nSUTN2E/kgsw96P4PogX4mrqHq08BdOy2KJuQcaUP07A48kOOr+/qJ7gqslTwE5PFDk6kFu10Sjv1vVwOPPxU0KPGStQ3N55rxesiv8BKNod25eGpzuEDRY75Zn1Iy7kZVk9kgg/wj9PmZl9WoVnyoRzvabivZdkTrjijCEPepQrggTlRGCkr75t7RtEWxvdzdLzobg1r8tXY1sbuoOhLOcabssuHH/kynj99MxXvJW1phROuY5zbjLBVdEkmF9qkNHfti/6h8QL+GVbPmJnguz8WMEz7vwoVUye7wy5ncqvGm+71DorjE8pz1cUhMVkyxLgwVMThYmRulW+T5Ek3zgnInXIPqixyyaaVek7uv6SWg9H2VYbjhKbAan3rpCzc2XU/Uw4+yw9V3zN00GTfVOVKw1BB5k7V5gAEcBnxJpR2rfVGXxk91Tt2kVGxuZRtunwxefEmYZwI6guxCMMpWc8k2dLrZ4/Q+5Uj/ETCR1Bmy3wtIfdORmQAOcYhvHIGAORNzcL7S6MIVo6qabCGFfVxxjr0sYzufeFCa5ADTV7ADIEba+/lJ8eSslU7Wlvo2EHzHjMFhG8s1UjFPdTi0Ecz2ZT0aLWoIW9TQvM2lPdszRZg/kcG7hbZVJMWor0qWAn5uclHGbogsrfAJcjcYWqpDQuirIR7lVkCKde8zoWl/TM+VytVEd4ROdSEfb//Cde73a/eAJaOD41/tiTAbHtzC+KUbMI+TDvOKcBF5w0ISkg40o9qOQ1eH4f84HsdrLDXjOLy6euFALHlF468QThIODNzN9evYM5wFkkeoR2wc1mBq+skg7R2qNQ6lkb4juOLnL2pb6XO6Son82QAd/Lp21zbaavNb/yyR6N5nMQNZPyX/NnL/g+oMgSAoO9F0+YMS7jeAPGDb1ZxXDfxIOLKaSB2UEnSurJavtV083YHhyEbrm8/bcewVPQTxmbNVvpK050yoYg7z2DPGcnr9Kk9tKkDI3htEgHj9KDWNC/GjhSqzfjzCU3lN5Qed3EDx4nvcSRpgPMXp/fJE92OHzX6DvbWBLUPVZltH1RyVO3+skQP8ZdA3m4QRyr4VvoGXK1Np8jIysdeMSMMOGwBduZZB5d57uIyYluBmWpI7qy178dz28XSDVF790IeL7L7huIZ2y3uf7yRFZX/BPpdDjOQ/D2r1gfYi6daPu71qRDRizMO5Mhu5dafbvM33NzDPbkwuSRj7NaV3Aho3xWYxIN05XWsUO4ue9BmkRZQrY+HaVXPGyKrak0NEZoPEtWiYgi3K5so9O7XmNlGVqLeMIMGf0xKG9KKWgvXiMlIQEJoswN8p+GLbruFeYhQei9ig3g+8V0pkQTR3OdO6a0Jb+rQlNx5ZsiT4utoC08R1b1nHmqISLboTm5R2yBu7c2qJwjopux/tV30wAPHC7o+PwptU7OfuovWHeDrlzbVRbin0aa1B95Yh6lNWAk58iy8WDwJxenQGKHl1OcMAbD6su8oRDOkdIGhfGfs24fdmht/XCgLYC3imgr8XuJD0pMhoNAdHQzoxC/9w6ntgtLvXL3MKANHqaGodhMjlAdsgTiA/scVAz0RTytbYCylB0arhmJuIHCO3EGPiS0ieUgvvhUsr1h/7hCfZeozs52OzWa+0W/D3+/8nGKiOzGDT/ypVyyKandMoe4pnr+yhflJdNqQaViDK4HZPkxtUD9s3I8Z9cBkBLLZsc1z+D+J+yEXx6s2MYffjGBEUYLMbHGah2FqYsH2E028QqSJq5G+cFCB+ltYEqzej0rw5mxYSbddiweR/ub9GXDiTSh+xPIlAULbeVqHkdBTkwvCtToWiI07luEpk9taI/LVa0+6qnUxAbqWeMM6rj8pf8stS/3MkQWhTqUoaT9IilZBIswpjrD9BVA7+h1NYVxI/NzMB5oq5IWKy3V7rune/vuAeHJio479erkGH2s6QL4jrJgZ3mqetKkZJo95oB3cWllQM76bZteN9OrwW/LI4SgwnoVrvo7w3rROHjVEQQUyBzUcubodfctjf0KKjPb6g0NXSTtoHsDD5lQUMHmuyEYguu46WX72PFlTCgPrdLosKA2dVe4uU75w3YsBK2+YeEaaZ5nIrcvGolELQwGCdYnzjKxO78RB6EVt0teuxHQh3WhpDy0e/gY8ePlAkle7swBfvXn/AeoMQ7vfxupB2TUYXdRUZmNZHBjWfVKvDDaB0szpfXIRyigAag57HEQ71Tkd01ZUEGeBkiZIEbDJGuq4WHaLZQsSzUVPNLNFfi7d0vcYNfMEhzafAmluJ/Fu+QrVETXzBQyAGGQZOomjJLD6J3SA2IAvgl3TVM77gJ7lURwKQLZj/0UZzfiA9sdNRu8baZh8zBENRtVdyKUaOooR+rUXXP9LCvkaDx/sOpo9SR2SCr+67GtUF6HMuCEf4BUIX+1mH99wWPaH2aQqib6gLcseWfo4lWlsqLMrAZ/2zbqqY3mL9zwIlWcpzSEW/GxBBLVj5a1RhmUuQp/7cYkar0xO4HgwiB0n2CEOCEu6vJJdhPGiwJnFq+ytt+6jznKMAF2FlUBMhmp8nEGQuU62DXQ+5dFqhio/enWeWg/ZLr0A33R+BzbETC3GZ0C0oUFl5kvFeUnyWbo2AFjG4k5JGteSbsnpOEHbZa+EhL388SYJ1MKOQ240vLypuK4cx2r3Vqa5ji8J50Jaz4gXYwIuGncuar5CliV22me3x69zhc+V/QYo7pxzcJgPB7wOiQBj6mAWKlO/V4Ofz0VJYYpiakJvz4wLN89kpoGaDeqEgFH4V6nUffxpR2+4Ms9cSi1eOqHxTQmnAWGQI7JseiXyH/iJ+QshKt2HuiPeVpguuv1wvDTTZS/NxDPaRSAgFQyVvTzzgpmskCNSsZWGGL0fRmObeOJfyUNA8Q2sttInUeCIhzAcAG5i0kE3BGU3o9GQqQQbG1+cd7jh0oUzXDy0hgGrK4Jg2d1nXQLSw0cHvfNzlglSsYBH1V1NkxriFFcvD/sOfw1Vevp/jKYbVttodnU5lsO+JB6OK9tg7TeO7C7TG3rUvk4j5kuLfiv8yNNIK2e7VwymDj1GC5EK0Vv7/zB6Vue6bkELcYy3Sg9Fsx7IfWH40CyXoP8j6dtw2bJG0vEklTYgwGMOpg13/mMeDonnmkXUAYqLAdXm/iZuVxQJX1K0bfyYpSv24TU2fqArPPPw+dtA0NS74oXI/QrXDZe4jTvZSQnGoKjVVUyMuHCuIGbN5WyYwLJBGEk+btgcGk25pTuBG8r+i+0lRREnCR3kPSos8CO1SrNWndEM9GcRCckQtE8oaRF8vQw1QAZ4v8c6MpR5QjMwko00CxkPMouaWoEDv+s5GcPgActHGICoKUqi0ILvv8Vv4PEM3aDPkUVLGuKqISIctGq4F/Rk+DZfODxZl8euhbRS+eDVfLk17PeRU7QwrdwR8EvvCkqL4KNl33x4VunCBSakrqyArCYmWxkBb0JD1vxLl5d03KYi6LiX1UEXiZeck57hF1cPgi3ZNvQM5lH0XROJwK1miweH78N4IuVN5o0BttRFoYh0zPWWD3l/DYMtsTjyutT4hpqUc3GZQNeUm0Yk/D+z15lhCpkizWohqGTT0NlUdeflHoRZGCjCZC6wQWIlr9qQGDg0SnnqjE8GfM0e0zAv3GNNIwmtTgG0lUsyAGJxOm+Tpm0uDlVXd+FAVDyZi9aSw6kC0/XykSkJSZ+K27n473+WmeGIVO2LVp+bmOfF6KlSf03qHv8vvsQVMj36hem1x/bZYIuRbGfeY94oGoaKsuXNyFQLNOwoaGH8ox57dykpDdcvjKJ4DLd5pl+B7JXAqhMAE1RTJPYE3/MgT8hC2SAmrAZq5tkX2PYiWfki2hzdY3KXgmIHYZ5HnYpL5VEL4GEpqpRK8yDHDBUWcF0Pymbo/eqDtRRZ68Mqka5ALeSkrEsaudAdP0p0Kwq+DJDmCdL9GBCW+KTWKIEhxoErknlOLnM/C3riUrf+UXOmgrZzw6RGg9g6/6mR+3g+plY3O5T3oQXPDBkbFPzYJlNAtYL67fvypCcGlJOOy6WKlhuZ2q+KiXpnK3pWBzqZHw99CaYfwdkVtUT1gpoysuNxlmYsYFG+LBVse4Rf3HPZcGaev+kYGq83rXoNNnXmL3DB14vm+IJn6jARif6duXM8JrL4krGmU8oHE6QzS92k/p1hT7Risrrd30iW+amrVNqiiYfobroTD5zXwJdm1hYPSXkV4CIRgDK1ovsPAp0TiCAGNie2y1CGOL+u5Rz0agEvgJVze9TAsahq66Mpx97lYsWfe+0GFwMVs8xvS/u9OC/l99iegPBKSxuLwkkWyIfrkEO3SjDfYu2X99AaNmKfEHHU1/ecQJhbW8MsQIkY3dlmUNyOVIQ5PMlrl3GA1rfzAswEfOy762usm74v0bE5MsbDeZtw/nB2b8DT3BiDvefQp+qIzJlBI45aaaeCHdobG11R4kbNrz18p0ogCla90SU/CzAGNxZHeWlreKMarOizXVutWiZC+zYeSVRH4SyL2E8NgzvzpzZqkYjAsN2VoT0zPD6FfqKRRPwxC8ZjisZ5hCwM1HoqkpuZ1I4eCL3GfNXIfZYF4gDtWOwEaTSh1Rl0oi/ngQUhWIFtW5ykFE0DLWB5+d4j3+/vU35P5uiSAhN7dd48gZvT3PUW9S8rQKvRLE+5CNB0EgqPnDrWuZ+krXSNfPttP2dy/Sr+31dNhE3i02LGb5z4qCu/xelOIW4Z512HZ5VOzq8lYj1vQ20rCwaV+aDq8BAQ/jfbvGPArkbyUJn88CHdby8657xqGEOqO6JpSIEbXNayTlbWLFSgpmj/TPv3fetZ1heWwhTGqC5LXCRfivP2Dc7AS45wmxsd4qIzHSc2aOQpeUorrQ4s/HjksGrbcCmOtKlWBYkZt2dg8nkjy3AG3hz0cMa/x3dMz9ig3Ekz6q9IdgZYvrSThxD1qbYJuQRtKc8m0jEjpNAKs9a7oBP8448gVDMVKMxWmKYr/k0XhbAunLOzDhIhtaMLJGbx0JKX5fMrTRpLbvASpvE371keLfA3SVuttggUXZoNck9RH58d6NZV2QQcyeeWysKbDLnq0cj/FO1YVLRAhL/eb0LIsgu2ydFlYYDzIqxn/DtJKKREKwcOvW1Z2y9OSs0xPAB1G0G9HWDRQhkFcN2LB0EeZ4Dh1ubZNfs7Q9g+MUJwIoQsRslYxxnB/LUcYtz0aNRkuhjFBhYxWkbU3SL6W3x7bPRu4IvV3maXYLT8BSdEngImL1ba6lzsOxgVdt78KqJsDppWMQLPe705fLGmDsKp18ksNR9b4CAthlmj9UJm3pwbO3EEcJ1UyME99LMFB8whBv78SzVKogjBYGNhvKsNy6xIrHWLM/OQNXc10IwyMMwUMj6Y/EZesC6a8RcdFua7MUsZ4VOgRn/Gtq8bHW8ZgNQzcXCjO1f13QZUeHVBTR/Ve64IxV5UF5MaWWovM99FEyz4PyFVepsxR1efZd19eTDr1kjIAjm2O0/kFWUBN+ylLjQ45gbhYw0OILIWocbOsDW0GMAYReKXWow9fFibpyaw7fIInDVDhNHOLtHLn1we1074J6BVoRUS/qwRf2YVcXx4rqkUmP8ghk4IfWJFDD5LZidNV2+y2eJtspDowE7W7tpmrTNDLXM6xGW3imqQkxtddLlaElnTuSN4/rq/qEIqtkQz1AYk25DQn7El/M9XZTIpX+SLjl8/c0u2KzHUgnQIm48LLlaTLbw7m6okoYF3qp0ELlm49D4+tFWEMq24qheaqXPnIF1esfXhuysgducbU7rZREwVfnUwTaajYpFPGvVoqtkpcRZvbVEk2aNEfBgMIDB4yDjHKCRFwkvkhKBXfvbYJZp0dB8Sze6EMQmWnFnytWqKkr0BeiXBo457SC7DwGr8GlcPcZ3QZAjwDxzqBDwtskEO7r40XGMe5k+/VEvNFZ13rJnCWW85nOCZXpoZu2yg9DUKjDRMl9RwwzIoQaYFyLgg5DqVkmCi3fzldL6R+T4ZSdKTlNYkQX4PcukwG96734Eg1LvGZxnmlJnsndLoFJFKMwDP93JHcsLEvvGava3nB/mC6S1zfiZAPxOaUAi2JGS6kjdGZSJ+AOyYUhti+9C9ywkwWCcZRlIK3eKcbpc9xydUc6S5CFnBNHHo/UnQFZg7CwOybDdd16Ay8XrdKWk2qo1W/2Qm0igpqyFIYNR4jGDSSsZRe/KyzwJeQMBBc7ZSZDhZnpwDj3cM2zABrDak3xN6EqGOKUUxnrt8rl3Rao+uM7iJdI7LswOXToy4llxRtTC2LXCI8LU9CjCchQTnjGEM/A8JZ1ayJHbFgCwSPNFoJY8FgmiZIm319yfWX0b0fmflkXeI6IhgpLNJMMZOIT+HR2CNHWFI0fzHSBja8W77HB+Nw+xKeYKPUMizPrifSOdXfZVQUJl5ZfkhNxF0tALOCCjmWvPZ86NXaJBWBmbx5AYGekxbAfqsfVW4wmLWaFD2Kk+01Icb6k7dsjhG0a0QfWmETmA2mwYrrUKw/A314AG/75F/jVVu+fGSp0PpR+ZxjHJcZyUKHIcmgKeXvAkFZ61WYG5OVL4ZFDWI6ItD6SYhabqxxsr8YPsf/l0HAbNr6+BGwPwakBYvw4k2pfDK1uYtroDJBte7yOEAZY+3/uo+HYARC+ceVzaOhxDOYAOlQ0pQFhq75EuGF06DUAlxcFlntqu6uPpHjuZPBvb52MMVxR9cnYHrjNQ5h+sRphQAIjkCnB516vqfo+w4NrrN5UlsZS4tTnjf7hppk/4zdlIKTg/Skv93CprlqIy98RQt/pMQ5800YNBdzlJKhdq0qVPNuULIxPpZGQL2wL+B+84oSfzcRxZPbtHDELIfk4OZsUGmEaBHXrqP8pHO0B+MoeFSe47MjhuJCUX2U31So52ahIj0mDbyqlAjg4W1DYeIEOwV2Wib4BpAgcK5SBkqbGiiWeuJuOqBNlDqGKh0bUuqolRRg2tdG5b4PIDR+gjEAhZSdGvAn+ZTAH1bKWYplg2zBeszJgrysYxmtEAxguewcY0kAyAxC3YvKY8RE5E/Sg/6zmfxDt++Ft+riGM6Q3V+ZEhtiIcYZL6m+yprMAgQEc/r66ptI8kVdvCUtWLVS5wQFAS7Q2+LMrTHDrZEtGpaiVxgvVec0DunhjNMqPTBMKl4Rg7dFqgH++YMJBs8JnyeCSVCi/RJmp6aaW7pMoKyTJfisBvZv9GeYmah+uFNimAgXLxSCMEWXO5oUkNNJwluAvDooF0yaiC1iEjlOfrmR0o7MmHVck4mHHjr+LqWbJdivVolmiddvwdkkDfDgueyV9hHJqZ3Sc0dBySVLaJKnkObm3/SLPOIkLovIa5vRNIuVLbC81huTs5gIGO2HloLIuiKo6YLu3vbH0JGtXSEZC+TwFVRTUlpa84RQc/PD/2A4vLkx1BWvk1KqGifl5Npa4gzJREMAUz8TVHr7gaJ/iA5LTztExGE1jGErvjmmJdrnuNoVRV9ih1oACtd9KDtaAIAlMREBweR0uKe5eJrd4bJTRXL7us1cZqWTARPuaWDzbFUr76RRzgIGDOQY9i6KnC2lr7JhS9G1bDAsAbNswcbsuBgyn13uXm1u++NglDTMxmqYltBL/D+tkIFVhRztEaq+4aVOgkDt58ITgEnjcVSur939asYxZhtPN/QPz0OldnOgIRMJZVLtcOIAgOhK927lML2cSaLmodPXSKTUDlNtQQGBBg32IwbbPzUmQtqC08NCDkMCy7+oCJ7/+5+uMj9epNhUglsTYGQfNBSbHi+jiYLcAWc0VqUBo2GXlAsYu9lFLSxJWu3odMp+La49THpjoc7Mv7qLJangFA1BoumhlJjc7NeV6XG2N0jb+F9qm5Urvpk5xhnUinzW55G4X8BP/mCjs1JOmCuIgGGHMCNllEe8uE0zfz9esXvB3ck17LvFB7CuXwDC1PLm3NJBZCcq/UZLZuAK2rU3Ag423Kcsh2Ka+QqSS5htJGqx4q5UcyDCQoquv341Ue1VAZXpulOA3tD2EHrLY47J/HFLbklU72k0Hubc/wP3rFsdPiBtCzMlXsXLZiLsYvQcQFRNLzCI4Z68mhNRuG6rb2W7XhvcKpmNlbvzkZvQr30ZpyDqBCkG31AY/+nOm6d8Tto8tCrENBQDgvejbc7U5vaNIbRlMgYqboCWSpIzUwQTLccsyDyOsn58bX+Uz5FzAo/ll394wXmSfVC3BLcViEdcYDyy5W5ZxHXtoyR8vz6GZygEGd7ZmcfMj0/wcZjLHXntOluvG/Oce0oz5K8EsSH46bJe3xEVGA09aKQZQIenwxqBG/rIz/FBahZXm8oYkr0Z+2iz60ajb68g4O1FG36I1uDp4VQoG7fpV2peZY32xAU02l2Vt7/T9j5BjqckiF6nzAbUQ1tFRvPhl0JvgiKwQX95QSCb8rGy31/EaThsdldTQkullqwx6qvr1CxuTJ4xcKcCsyDlGBwjB7sDafwVopeg3CawK16CoXGdN0TclD2GlVS80dpugN+PQ2LgsJnZVSuQHtU+1oWiLsTuYXeYsr9xok+E1dMF9cVtqdj+cTnOfVoorO9CVguqdrA24zUE4CGVTFGuw3RQx/huBJCGIpRnO70mIPZjfGusY9jtuZd1owiyxPYu8mrsjBfOAHSUPCI2naSLSrvmT9j8oN2AAPGxdDWELEMbKojnqM6nMsCZC8EhH5fNQuisdTPj7sMI7ys+pOhr1rR7QjQrMkkIzoYBAyVYWO+vpHASKpr7xO0aYVSWOB7LK53zGOOxPYujwddiT5XldYptnCBXMoJ2WR6UUqjALAufAKGj668gLRk0yBH7SdRM9x1BuND+8O7XQHhtxvWPWjUb4sQEx2c6L+4RD0KsxzAB6gMoQbo3iDSWxehltZnzJvYk8Tax8Q5DEYvhEuPIVwpfU7fTQIsQ+jKEDpHMm2LyBOeXVjfDnQOXpVHBijuneD19n8It8NVvjguxoscOoLARgPR9zQr7+nAWKxhuguUzM9R0CCfF8UdFwG3Ww5WJc88XRV0Nx512lI40jAiV4I02Qtjjhok5dbWs1/zXH5yqDAmHTfY/foANIpteQiLNp6456atp+qsTqkhAExiVcckwLMhVcAzYdS89yhEkDnkG5oWjk4s1OHq1P3yRHKaTH51QwAYLWt8t5Cr441FY2Vn/03OIVJ919VSAny4JRyViGLDDAa1Z8GvXlyg9U0eC5xHL0zY7V95JQPNXmLkEay+by2zq8FrAIxeG2eGKvpBBWUtp+vqNbYdJcSHhFHB0ctgjz2ev21ovYMmMyeF75LpQvE2cQoOEsxPNBLP3bItvx8JtsBEcv9toBP1tC6dUhJH1rnMeQdZau0H3xboZGT+blidAC9kImzoYYJJDRfhGlhjZawT+DTvd6Vvd60vpVNXP1NCZvh00AgfdBvosU5mGDvi7nBtK5acJBP+pVlOBIkhS3U92Z5zvvognhVX/l3FyUfvWBOYUqkTsD4BSaM4uKyY+iHVXKIWjxp7DLec7Pd5tVBJaJ5G06DB5wT+tU12SBxcxG9go43nu5siR7F/bvUe3IillK+HzxOWee1h89bqsH07cnEODmPYrEIYBCgU/CJxC/SLH0ChHNTyukpDD/ScqOx90I92hHqg7DhnCdG5GrXubEgc8uRHsyYwJQH7OlMkAfQDIcFzKOdOPnSRxBSYHPcEtVpN2kTATsk6sWYjPQrUGXgmWDCSt1L/8dAnGCTuYgbP2QnI9IP0N3s85yVqEW8JO0PRcIYseWAzZvscopeXbzSzfudHVRqZrt4zdDWHR/2nRFt0pqIxpCe+6VNzs6N5tJXaLK5PB1T/L4a0MHL1arwZ3Hprhhe7484OlnMe3QrsnmsELoGnPfTQxN2p+ae8iLmhDu7j8KhovHvamK5wG3KK8/1XJGl/YvbrclG/JV1UJ/5cjRnnC4Bu+YSMWAgiYYuRS7MDtox8cUt4ItGYAWS87/KMdgNA3kQeRR9h7RGOC+Zsooeb8qqKnKlCJdHlFhPJkJ/yJ54zGEcH2/Oec064iXkGIB+WE37YIlURcoss5VoYum+wYqmKCrFUXJHrmCqxV5MKx/fp5mMrKEOB3ULQhqG92O1tALwtIxaYJztEAWirIey2eADyQBTLkpAbBlJy55mPZWsEHbpyjaC4xWirj+G1g1YjJRlPKGUmRVpUsRLI/UrE6Iuf+BsUQjdPR7mnYg+blrNDccRt4cy0ginMNCuBsckLKzn9E/JwndIhacrJTeICdrm3F56W4Nk/PzzggSiAiojgkVzTlR7+IrshbaiyPRTjOXYc2Eo478tl+2lqA+6j14bwNpjf7mKicZBo4CIksuf7Z5c0lpcPxtv5uKmJEkwXmrzVx6pHZQ85LkbXgzaufBSA3UqPHALWqFLJOHW2mTh09FtDDDagp0yQ3iBr0Kfvcanvc6m6wOEFfNhJtmG9jaM6RBmQv1l/KAgz6EDX1jPrK338AjD5+5bwI0iT6USBDsF/UARSPThYBSX/aUT6LyAifQ38oiUegzdIR7Wfe/E4eaS+xEEfjvVlpHw8+uaRbD566d9z0mtyg3btaHzePOnAR6vCTuiK7xluYvQHBjXEJ3M/DMSdV2rtMyMDQ8rcsoFF+0qm7AjqUQYk8wCtd3zt+cDzaWRsOAsxt8EOTxSQZY/TAEHhehggdDOVxDtN+t8+Ke/Ugsg/qiCDZVElU2/yIDj87E+KRlUvMjFh253DIEgyhgM8ahZYC9ewzKkFHJ9g11bheOEyHFfLBBG2ULX+jnxY87V1KZLKoAGSuLnaSHQQL7BMO5qHzRThxQ7WgRyYE1DqYtkUVdVJom7sbMto3mbK5hgPxEimztavsjDdwxPH8V9a1guVEqfTo3ljoOmgmUwQ+Ss7MNgnkO6lVQPui8YQX9o8wbe2+vzLZ/qJIr8jQbuJIgURsTxbS8TegDCiOPkqkIlh/u9PrhngBnODT4TT1+KMGyDPLmUoLYu0k1Y8vCiHk5rh8oaWyA4XYYgD0Gt92HtK9OeLYHC5pMUE1L/npOlcF7vkx1mQh40VZ/h3yd8dQfPxV/29fvEf0AxLoJJtSelIwUT+PmIGuY/v81IvOaTl3uzi2U50Hqv0OsdvD76w7TgHGICu0fsQWyeW3TVmxBqouo4YGByi6JKCjN7a7qlqZalPsz5LQXftb7DltYy7uVkWKmXjeqaO+Q08M1kuqpjk1MKVead0ynA7rkyWTs+QniYQgLLAGfYIpVeHANuwvKDRBhGUqphAitKQ8CyBX7KCdnF05LZK6pG9w2MFFMVLxk8jLwcGWHA51hDuIcFfIInvjiDwDqievtmpJ58JGa4bwLx246mLzl/iYpkToYdayymBZKlzBxq/rdyhaYrvijQTevo67bG/C7zkKaqaUCSKoN8Oii4EV+1wOcNXSDsi6i8XVFmkTs9LGiK/ZD629X1xAWAosCGnXyRD4f33JGnCJMAo8ZLlSS1Y898UZ68KVLNkjip9xDPGVtChA2J2wzih9hrJj0iBn2lHZFG8meoZa8vYFioiK3PJURRYC3Gb7/vQEJyKyABo9MGVzz6t6g1EQTMQA/n1YysgyLsGALuSFMb6HRtCFUydc/nDp96NZAvDpHE8w1Xusc81OT2K/dKuAJ3z4aN4NiQpWlElHGl06dPurZoAbUSNS6Z8FgNBlTIWOwLClFBYaAG1XUtdi2mRpuu7nqJbY26TxJLakdtuNVaAgaPOehVfqjMoznEqrqioyausy0dooAFEM7HEq/7UU52PMLIK6xqZ8/LXuNPC0woxd3BK4d6e+Dwd9x0e/pVUoznJ9JwP0vCSSB6zaPuotJ+vGcgPlQM2S2AKmZSXA1GlxA6WtLm0zUNhwWP8WTYFAld64/btxN3+V9seC1hFykr0tm88x8K4XrEwyd/wa/381H8RsE4ehgPJ9SSJwp6ONRlvuleCIv1piUh0TrXNKdOyrOc4hI2FzxwCm0zptNit17IF7L9LBw6rONwovwANd30peuVgFR0ioY7CGAvcXbGDQ3jdRT+ZCVUlEE5+A7mzzFBM6Sm8qHKJ15u6JHGynISVbYEak/dyn6eCQohSk5ztUkGnBtrX1sG9LlOLHRI8AMLYNE4GiauOr64BcgcqgvvKGbZCLIERi+4RDzzi8RtUnqjUkscJ8ojMplcTvJ95vaat/uXUqwlHJc1K1ostok+Ezjux9Fb64feQrLE4B5uOdK1Ibnhxvx2rhO9kJSgmc2aT84vNCb7KRi4/L7Or+hHVvFn4EtgTtXZMm0ph8NZZdQSjDAFgmsfSPRmYwa2jRBXCepFyqdeU0Ki76E2a2dHFZrklNVVUbLRA4Mi39G2qiArfpaJHwr/zQcoWttUsX70wMw2reSxBgItnWwCQpll8JkAabIzhEa8zUXwlNUTTF3lQFK+JCB0QkbprMbF/kmmG0hUKDXiCEnbmIu9PqX9t4p4mZs5fWEJp64XZXGAJSK4ZkbUsSZTIK/rVPhEMQfliHOWLzcZQWn7AXVIhKTY6wTj/uJfOtBx6h9RH5uk35YpCROQF5tHhB6JE9butHhpG4xNU04BLMuyhtvWQd9KPgb5Zby3xZgjlg4f0oHCm9DnmEhwScWV4DVrRZqeMuML37hoCV6LRe4bRd9VFg9/4weAD7rlqhpmpWQzJkDEpHDsHoc/h/bF1eI//7AUTIPAGv6CtnRh8jWar11sophQaxGwNbxtLH5SnRUlj46ulmY/bgf/VFeopCHhgsrJDvDbo+aCUaSRu8akCrhlm6KnzgcgVLQbu6hPrw3FIzkqtSsZRZa0LPMM3UUDQHUYETCXwyGTU8gQZPcnzZ99hr+MMb/wWKf63eAmelJVXl3dazzoVicvZIzxo+UF1c+UtqbmKarSsZY8OwKoZPEc0v5abAm3wGlSxGUls2zLrSCo2JG6SJrpDVdRdPGCEFz7xt24tbti6gatT1Vh5YyyhM2yqG+4a82uSriX31xCQ7IkNHTFesrzVASh6ctwMrmJGiXrjwZ5Z39qomhenAaTHbdi1w4S0J5UIL8YbxRIb0y82RpyJzWarry6a7mKGBaGUCbSQVKm4JkANaVKBpRWesRzmIygy/IZ1IhFB2EGcmMfp7TTHifeIxmIhoWajavgfA7T3Unl5o5b8tjDEKt2Ae+mARJQ6BoyjclSP2qUOVJyw/FIKB3nO5Qmaz/CQrcfgsBqaVWOSCFN9S4c6OIPa2gPGB0T4Ns3P9shcgbwCm+FU5kzVoOID8mYhhYXmCWJTv2t8sC9Pgi94aHbMmwyT2UNLZ6LiuDqLQEBLvb7hykAaiTq8a7egx88ElMZLWUvUaIFy3izMApQO100AO5lorlMoOhbhAu5ZEv/INLiqCZ8APA03jTHCCOjrIJBEHXQfiXaiysqjCFm5IPPuOnPj8cmyIZmRolAwCh19KTITXs/gfcA6DKJuEnidGig9xpytbFVnbSRdpzcwTcc9tPHlUN2fW3Uqb0VtJ9UzKyurY9sJ2sMi2WuTHxw+uY8ljB/tkQta//2v8p2kPjc1aOHJLuy/ljAtdhCd9NsPfk2MKZZIhX0Ikd8uZPmkoLAo6RW0ZpqBZqYM08gTeKhGQU85JUroUJ0pQ50KjsZOtB2yiy8FRRFwgReo6pBbv+Rb76xbAThdsQm6zH5edqrm0ioFM1BpoU8s0XW2qAwm1tT9IJM8RYBXx2B6dMplAtMLY9MTn4pmwdqxi/xvQ6GkpVFZeVhDq4nkrHNjy9BPRmEqpqAJREEt4Grs+V0zggkpkN5QYKS8HdQFzNUlXbTxmDkPVTVhAGj0Ad4pLvYRVf0y7uT6+oUozKoNqaMyqSc6ZWwDrOlmJfUUv2BOY//2oO0A+sdwQEEA2MkNAjTR2ss61IM8OSAykNLqY24vfKUH6Bxjx0AsmrlF64I6XEcGamdBvZcGRE59oQgr4a5qIlpwRSNRaV1oO2wbOxvAcgLONiR8zuzD6W+REiz2ZCMCLCMjBoCBCZ/nTdE7X/7XlesHS4fAPjAcRIpSN1JcKW0iAnGiLFi3GzNqR33hqzeLLFvwPYG2c+l7rPAfnUTNtYgF7tKtKeB2zbCWeZ7Xtf6xiD2wmZ22vviVWkBDYyyxBJiQY9W0HyqKCTN8+PNRNATySuRqHg/lGvDh7hBAeBR79WqRqEN4/Pm2LRx0lAYYRdIID0A4uFTDqglUPOmGLS3y8KBqZad+VDsDnigMNO3c8fiRKQQPBXlrKHBme83pNkCtgO1bWoFYJ/LLEXLD2LXI9oDMeVBuauAphYok+z8pztf3YNHB53rhvHlbgUE5yW+0BKgmBmrUAB/MUzaGWk3ZlhOa4Mxk/jy7XDDfnmeG8hA2KII5zikn8D5FQRJQxcJLMwjeCxw23PRQnA0reyh+YsSRZydZKkwLFbw1rUwNp1NTnix29sYQNpw96r+pniji0jDn2O99HNgAxFPUTn3WJFh3ayDRZ5L9BJmnwbzZQ106fmSTZvMo076Qvv8EClPRG9aQRjdtCCX8HTkFr5hmq21S+gBJGOSGdAT/dUHaXkoLiNXbuRn5H+mAczCagGFcvqnWNSXKJXtqi8wI9yImdVnoFj1Ud9JiPfMiNMtKiV+CoJgy4S2ow9ipgZtK7LgsIDRMn0rAj+kMMtDcCPMs/sAgdPDtm4j95nTvHEW4Uc7Xyrg5Wm9dnY3KXuGVekqz6CTK/57yvk/LTSyikDIPN9N39morggRgkvby7jqut0NZmqLetFdAX6Kxqo+IZo97BURaq3bvM20TnCGgHHIoWphCS9B1TKvGpBFUmShMcbwmmhY/lXlCQ3sDoi+ykTQz8eyVXbXpePYHCwrOMYjLSMvYbIGU72dcJcx6qeDdJtGrA4QOsFJvTtKm1rZNu0PMV9jgf+bvWn8Le3WjJTM5lAvDY6jWccACw77AFYmMnCBK0M0tQCSjprPL5I5rPOLXp1RytXxLcHtB+EJHcRBUUHPBUYQSP6gI0N5YEjHMsivMgo//cU/5UC3aKbmMAK4ExZEHC6RU47oCMDo6T/hXB0Ve2UjXbpRqtPaVIi7fZuxyktxPm/Q1mneHWe4EQALOEPfvrjo4zReIi8V5Wohn145XNmu6EEnfnPsjEMcBkJs4kueyVuwaDmUQcnyui5DK61HzrNGp+Ht4lamTsHXsxYzIU+gCEBWRRL2smmzGgL11EdBPrTyd6Rs2ZlZT8FmkQ7SQSpN2N/ljPmWq44Jpu4I5yolxmXk1FhiJgC+pICS06omSE/FQSTxRuzxdKXVoS6v8gCpLvGOFEm4temWtL2KyaJnlpcLS/Dk1PxyjDxymoyJXoeMEoZFqhWEXAbVK4+weS/uLxWvDFtJf0dCaPBRsRLLM3j0J5Tq2h94IiQOY6ktF2fYqKLQWBFM7bIpKJI5urUKNgSAoWTiN7su58oqYCfieHbGUdGBKIhGBRdtq6bIrUQYFYM8+7FALOT1TmbRAGWHoxeUItYn86WwqQSkasZUUvJ36dHHUopFsJvQyEzgpGow3+WQRFZx09Qgelqh70XcLynl7L62P5EF8FU/svtjjWTIpwAw7TJ89eb23wX2npq9XURwKsQ4TiCijlipmMglfBVVF5vfUxCZo/Y6M54CUaPJO+FcVYRPeJQPyF5zHGUVcJA69IANEO46QbCDeGF9APepa4iH4BRm9J78A7Wzo0nasC4JyKCqlLpNEBr+3T2m4vpQYC2D6uSqPTZq3JnniMyJcfVrWhkN5DsvULQl8aeOLAqrUIHou6e7zcFMNHxRCyfJfxJ2EDPSS1OcizS8PBBhqOwzJkrBhYzZoMCR611us6hbrXmd6V8c3VaIdhKl7EwqnhCojxeF/28MVTcuQUpP+gBwezyoOePp/yDnn+OiEdA2nj/VGdsggnGujfQ8sn6DgJn9ehClhfbG3A+4pHqhdEY7GOZE6V6l+4UT9lgttKOmi5EOw3ssD9rM7DTObd+hLjsQGonA+OiKnyuiychxTdJVAyqXwuxDdHRKSBcb9+KfXA12PVxhEzEuoY28abImczn5/pZ+dX7nBV8nS7eH6mtK7kr2ul9mJ2Oq7AjAQ8TRrF5qpuGAen9zJ3fUEuJc9Y5AnAqU0E+nNzymAGSGp9udouQ+YGRTinhyKQemDeF857Og/VfHG9fiJdHCCKx/0+4Q9x+h0RPwPFqzZVzsX8AHnG6eqDAE2JzLl0tVtErMF/Fh0DJqfx+0ZZHraayMBwgloO6mSRwKBq9kTCQujYx5F3Qc+EIOleo7EdDicXQEOkARuOVVqLGaJqPhuW4X6qtHBcoHmn3d5zrexQvTIZEEggGMyffptyl4MvXyOwf4Oz7eDHU/CfcI0C1zc/+SdWbbtTibjBah/ygphDczlwc7nlsHnY39OVZNAw8n+wy9SYE2hSHHbvhpfX3bkexXniqvCP47E4xU5o7Rn+L7AghQqktyCaWAQO/65TzfkOxr/Ml6182Hk8KEquhTgGtUysF1pdCp7FN2RkDR8G6R5pe6c6wjUM1Thzegrdok1TuwbiZgdNGkDjCPprkrXZHa/8uM9AbhrNrf3EzpP65STUGWVDXq6BsWPYXkKjZLXBGw9v0VLU4YixpLdDS1MkpFUB3lXea8/XLFi0gNn1JWQZKR3q7cp0uWNByXo+0kSguI8PwetDoFSSwoFIYBdu5hDd/t0XDInuSToG9F1hR7/ixk+cS4R70Yqy18HZQKNTKQ7UBCElcKoT/2+8ipHwKZzi31CQevfXfAEfbjAEqiyFDK5r2zeN1lA+Zr2WNI/uoLuuS+FMOttufj5ElDD6RrGJni8uorSf5u/GSjBTXRGhZX7ow1godVIAkSAcBO6iNDoEfJVPXstxrrZ61pYYNv93i9RlkoRv6IHGEjxGieWip/i9Hjzx99OeyJW6KHvZtMimWUau4C13l1WJPXvTDmmDFPfmaw4GYtiKBthnJusAORzJkkWxTgFF+/GPaB16pgplSN11CPqcJSPPgkpB3Ys7s18hJCokPQdviC8KmFWSkT0VuEhtHGxbqtGkj0bARGXwSKKUfWbIRoUo1hfdFpyzBeBqQFSx8YZ5hMZ80Ip6NTBpeq8H7zIWPG+hNBF/NkDn9+IfhxPZc7ShDcbLRmGcwaTUmgoADDJLUU8ukd9VtS+t2QT4ao6ZUK29BZPwatSY8yaBJh7QcSYXfkJ4PYfHbAs0MWqH4EroKZcXFAGgRaoyjGkzAYf343EkoQZYddqAuExZhGFSdpZhk5Y31UxpOnxjocFW3IFLJUVhT5e9XMf8/AjBgBYUVDmc1QfGJFIkD/mscYUE5Fy1MELE8bMRxTIhFlO1Z8qdR3odoNNP7VIby5iFP9HkC/A53GR6GIjVx1Z/GG67rDaEAJManb/m80UqoimciSZrpulmnxPDfVlgMErOHHqZH1DM571hDavToYXmBo7sRog85VBbg3zSRcdsUaUlbxkcH9njDqb0+/0lqzcGcRuxLyz8gwHT1XnlybGMOXli/jqSFQwUQbb0eZ1hETOE/QKTONDIJU3laVlwbJP8WqhBP47ASnUvEd+n0qEQEtZlBKAxGWN4a1Og0HCgn8G4KMTTowKFp1kY2Kcsb5hVMFMlH8PpJK9TBKmKseXtFyeehtI31DLrVv4qhIL0XjFCSKdjVFrBOFi0hYxMBdPIPNVwh0LY/2xf6QZQB0gIci+vFDJGUrdqP0IOt0f2+xli6QxXuIBrh0cbfLHMdR7QpJYr8YS/TLRKctKIzuwoCSNe37xqPr1y04KOc43aI4J0rWzuJO/A985cVdFPwBFQw+FPU8y8Zh/9YiCTUbjaATIlSdlp+vXLkYQqYNS73+UbGKhI6uhgaV4INwNhYLIlhqSgWEwR9dKY9YtW+HPHiLsbGP5ceJvPhjjAhG3x6DuDZYkArheTZRPaFl0NoqwCqW4jiltGPT9klz2NxvhtcnWKBb4PzcA8W7P3EBPkj4slz1MKSJfSWpvT/zDn2mPxleTl8yCNCRaj9k+YtMrMMr5dE4CqEknOYu1Xj4AebXw2AmRoIWVv+U3ouggB1QVqoSXtqHk5PKtOn8wTXxcBK4EPXaXxEAiIF8qDnn00xVqWmyrrFywSPRiTwiHfr59QLLQhfHrTReFjFqp6MnIkHUgsHJk/3Pdv0++QNDoDbN17QnyrM/Xuf1fmObMjwusd5uehu7CF6y+izqiXW+Tqn3fISJsuFnK/d8jE66g38pnnxNx2Mcf0Ky3xptaWp8WTmZ+066PGlEoedEHmnbxJN4SZvbakY8xB79eAdpd1yBoD9qJkxBRlxuFl8P2AXSHcEoF1aR9Ckx1znkdPn+26gddLPBFFFA/ZRbk14OqMmbB3yGMFiVCyJES5ejYiXUO1GuwGr99Z0m1uIxEsrbI2xUh9x/hMSTznd1/rMcvAE3q6UXkTqX1GzFefiJRsbb6MW1pZHEhKWOkk/iEY3z/jP/57bkrO4EpuMDnxFa74QpTZCL7D8wuDLET/QiiXQ7x9/qntSbNNdenA6Sh+5+xtNLO4EixfqLEMuHllOoKprTFokazEHc6uc8HDq2IzSNlArojZQ7DQgobWkO3QMBa9gpVCtjjnreIX+P9PpoHo0pxIcnI4rtuwCM1rwwi9q1UgTYZnA6jgPCfDfOvah3rPoSeC2woBLFMeYxtgqQfihclDxlFqGnw7SNhZx9Q5iI4ffOg/sbRNwOiLWsiGwZqHg4H7TuoewOuAPyoZbrgC+/Hs/9MoY3P1o4x7wxz00XHA/+Mh7VPRe/W+e/cj8KAQZ5gdgm/VjiZLBAJhV7cPXdrNUX1zgN83AUhVfmS6icLipIUzYFOzQofWqDcAwTG83KPfUB5pgq8hX6bm0EHdi44UwWVbMhw7OJSFAeLY/IO5MYNcPSuOLThP/OLUDJtJwoReX82k01qnAQKPdlKtBMg5DUYlWX/d4AoNLWgV8BEj/ji+caHTq+6diqaJymZF+WZyjd+AaRA4GuS28RhYEk5A/Q4+TpZRs16ROLkSws5BnDNVSj+1lkRR1cfONgpDT0mv8q3Mx7Q5492zcs24ECetmo2Ybr+KOtfvfHoaQG/y8YjWRUIRkaXAt692woT/kSbbMEnMDNE5GrVXwGrPSLtwRxsLs8zkn7kGHPJyijGmPEISXn2Dww0um8bMkD9tjNhNXXBTtkmgZFZdcyss+YsJjSwNYx3BgjBT9cn7sREvpt0znpiGeVANjyVuBlErDm2AestsdG2q5v3MPq3qDrHy3QebAtbGIk6cIhciswr+prHmAZUtfKoLr2FSwADj7r5DZjkAVTD7moglfR1w1QcZYonDvyRSC3/Y8W7CtbqSdyRUkUZZaNXY5HziRz2FPxDLqg4k+0gEChHOkNgUAucsdKL7aEqiqHQmcWq5SpT2cBjLE8zJK5FlixEOnqlKOEz8jAovQy2rlDCpLlglHDG9pzXHiCztqN73eVG5XGGyirLUbxkQKjNixcls8F85SP5ncLzBiDsG6WvF0GnNQYYj2K0I3Dyq2eB8n5wmLm9oCzTGpyDcb12eh8iblNQxWnHR5DKFaDQWWqREF5/CWzoO8QpQl/asHleGBOQXmZiT62KTVyy6it9Sk3sU40H0x/J84Z9ObmiEMDE0uUrRRWT2CcOr7NDz4XqoJzk7Iu74KuhvTCJyyuaFw1lwXjbxl1Ri1868AwTwECprjqcwu3EiCq9nK1wI0u0MrGwApKuv/4vep6KMJMLaR0Xlc1eLDdEuqnH4ayqNQ33dBsXLKYrrN43IsdrkYe6/6hfNpJGAVjHQAdBFoQzMbdUouwlh7WOLmj8UyznAZot/GxUg0DrwJX8jESOaNhcUuMa4roK0BJlQeqrUpRo8XizvoweGdWFvzjSioUaCGOweM+5CnSkMC+UxJdvvYcEvJXI5qfrXy0q1Q3MdVBRaANER5kQJ8qXhO8RltvN0cvB0NT8GdrkG8/byyt700JH8dAtlQik/bttsPA9DlP81m9S1MCtJ/TA9RQhTFxEvVcc1Fl00h5CN/4pZdgDn8vgdy+AbPKSpm4LY+4SyZAkvZI4RpKp4xtdtjkj3tOjVPky8uRMHchBtz99d9dd9266RQiHT5siBsKnLdtSKFKIXscBegmTTJSB9n01qSLmSSK6+r9TkL4LeE+FyPbNr0TjdRj7TIsAIjV1WLzIVeXt1129uMmaD5knR3z7s47f8EuOMa4DHMWdBFV3w8gdX8DZpmmIXFibh8CFWhK98SUYi2yxUAzd6hy/wXc42eh3OdGvRS7GrCNUWUuokpCSss5HaortvLRkSNKbJLEL7ifYwyPIbicNwPEEbYlI+zZlTEHvwH8ndUUyH4JsY7IgnhKaQz7ygaYVzbEum32RA1qPWYjXTH3Q3x0jyfpJgKAp2v0EPQ+p8vFzU/QZ2ZHWTz90D/gIdY/tuPd/ogxftp360TwXRKrEtTyrSFX9lWkGDd9qnbZ4jybKuc/JyIWA6HpzoCgXeOTubmBC6mghiqgPm5DCRVYlRJgQgwfRQdCxL+IFGm+lcGtXVje5sYtiJ4GkdJpx2Y1OsWg/DblwL+KAtPgsfoToZowJlOyVpGYojgDA+/Z331vdd0gm4xSimktOA38L36+/mP/Kx0mi0ymMJzPXK5F1tXh1cb2QMMK0sgVGXwapbBUmyelj3MCowC2YV+tPhY3kNwGYEuu9kXjqKnYSc4bvlMwAqeXLFUTE2oCm6gd8x1Z4Kc21DTB5VCenX3Dml9FANjk+KDncnAdbsxQoGP1p3FSgoxCdERARIPxeDBEAnvu3qPNcn7KQxtmzQLLtP/8wjVQmMGg9RHcQDs1YTaAxDb7yFYdsFY6M7CemqzahVffQz7+M/uqAhwTL6kPAL3s6qdnFJ/qF73xfYgxihJhN3Mo+pbwx+x4a+FpbQv2yE5YM4Ivo7RlCT3+9X6bCwYA51pAdvx8jcY2JQskDcYvkbWttsDGsVzX24F5QuJ8BQsplUaukfNzv/cWQviYX64N69vPUctddwKdELmTKIsGsxnJGk0+TTQuWlxrghc47tJHNH7LUl6N2nz+FFfUXBLa+Bs60l1L/RjBX8t5DiAMlzV2MByYau7sVYQVPJBUXtLO7EU0ddl1JLjoY8WYCXIopyawTZjCnmjiATAr1WTY2ujk/orrbXAGqZ1mFhK9t3hIRwBseraN1wo9QGEPsNQOa0dkov7L0j9cIVxmnkb7KqSLKvR9qQX2Pxz0CD8GuRsPhnrL7PsZ25o4JI3OPEIVbDcKz5OwWOKWIr1GF+v1Q6HbE5EeWZlNzeERkoYdiWtjcrpwFVALu/IUwLvfkXIvnQkVFatzqf6vDFY10OzZK7bPHOOQZYR9EpamQTN7NI+KMDXCvJYm8BAoAqpLw8Fg+CJs8+9NmrB7iBTimT9HNMeRWb9E2lGTWFF5AwszQ4+WY8K4SP6UVrhvG+5kU3JVyrh+0VtO6LerCdgTASFfc5F/x+qHZplpbxVik6EPU1/8AJvYJnIQVyUaJVaUTF602GBZCtOsKG3cjYfWUSvOH2M0BNQPgKToncl+Vs+QROR3dqwwNxm0AIjRuu37/Zz5+U8HDxHQcVP7YoMu/g0/Bi+N6Za3YOp3buw7+KTA//zEPvF1IXLFIczoKs4VUZcIJUIrs9OZHpcbmKNie03gqAJ7etTfcmuZdbZlcDNTS4h8jFOSRuNprkp1J3nS+HpfONSIel+TPkFzOr3l840RyxgD5LYwHOye8T0N35yRxTCAA6pAiIOcNPGWh4Rp9rUlVj6Y4sR7zsSUkT9pCMW/zFob0NgvkCyrKRH1eaxgj86tZGSV/zkMQVw/CXfNstnr16nYfTSAGRq7gTdGJ6gvqEsPVpk+nmEDiOusmvu8XIhhG3UzUaJZ6ndtdTGVV8YS4WPXSPvwI9jLchVpJg7hBf4IOoelXUzXSSXF2pwzB8mwIiV15i+JxkGVcgDyaqSBPuRZa+OQFR00QEQfR/dGNnY9deP8Z584GtDZNOT8I3kXqbldsRNQU77QL+c3Beaggp1cJUbc1VoJwPfBFg13pW7cIBRMyNsJhVjSVziNSnWCX5bGJ7iu6EJvUtQ8TpFyS1BXjK78WAwd4ZX5DhwgJh1dzXOXXovpb4meZsdsSxbfa6SqWrT95QQ9IRO4t/pd4HZNiONFl4ZXQ75AGRGDJWDioAKk6XQDHXw1yL3hXBomObmd66xL7NNFvUlKFLJObHlCsiLk9cBKv79MGqSHRdl+AdpV1Hjn/6wnQI/JEQfQNFhRMrFnoS7uxknFRfb36WQV+Jt6OtGs/6828UBBGekmUv0I30B+R8UAwTXhSbbOW5b/qtfJBd56y9xEpLp56Twn2krVT2GxkN5gaosskaK/ybbkUY3EW88FLTNk8L/IjkliEoYNf15IO0FCgyfB9enebSn3nCy/les2oVRrKXGqR2b+yvO1OMFIh4d1Pdnmjh0ZxsUkTlzFq1Xe+RqkqDyQ4HbuCgBLO/Wz/pQkfUsXLkA2ttQnQNsdL71OU5UAc1cPkVw427Ew6eA112GRlRw6V/bb80vklK6gzpCg6WBmvmWQpCrHEuXiw8k5fwJySAulcQCf8agaLNxVBH3E1518OnqTbZTumuu/s86VEoHCS0+Uf+u+C+pKACt3Tl5phU9lrjvMg6G/D/7bgvJstcwu9E/0L/loupMJI+WNoGRXceVjNUNAwmAqPzCXIrQYNjXmd085X7E4eo+OURnz+pFXBFHHDLY5etQN+8AMG1qMzld0BvlWWhQG1mYexIsHg1I/Fd9/C86rdJzLzkp5gtMioOYkO0SBGQ0MH2ipaWEYwOovCS1dMEMWYIfYutBc4MUviE6h6sgiJnq0D8APtAmwKDbPxQJgH9d/erIB9OvMmJcqcBfQLywL63odDi7xReScvUIjweBiHfGrWdWAiytmRoJfnNDY6HCnSe7r0R3Z7oCkFlLb/taSoF+aCLczPpWSNnu9R5+t+CkLzdFYHk63sOQRZFkP1CPmc4dGCBGl7mvl3dyd0WcLM2GYAKrN+bwhqlL6wxwU4151siuFgwB319vgf8riqmADx8s2b9g7ACauXaIkd/Xkn2UVmV/Hxw7t0UHFazuC6q0FthHNfayO4wT8fxigZSw5IBJlJiIZa6AfxqFHscPQzVd14Zey4kq/8A5no8WJld25Dt0KQHTyIlcr3qyM7ZCEULklWLe+gxuOoV0AKBxHg0KhDXk0hn5VjzezhUl2PXCV7PjAQgP8+V0vNC3Qu+syeJrwIF9jLYuSeW82hw2oOSS8AAW9Cd1A6OR3KV+sZVGITf0aZAQB3OHMza6TGU9N+ElMkOm9YSHsjBLF347Q4b0d+JGhTQC5zahgYT/iYQt5MXBt2IbxMonMkH//0yVIJvAMIeyyL32l0n8D5VZ2DDOn5VSIQe5Yp5gqzXb81k98ejgaxZKBbH+7B7cs9pTVRLLuNmvFE+OLVKu1KjpVwvJwDuKXkxGeiGm0EL2sltzo3ok/pPV0sB/
  data:
    relic.yaml: "{\n  \"config\": {\n    \"age\": \"great\"\n  },\n  \"grant\": {\n    \"rules\": [\n      {\n        \"group\": \"frozen.test.example\",\n        \"kind\": \"Relic\",\n        \"verbs\": [\n          \"validate\"\n        ]\n      }\n    ]\n  },\n  \"limits\": {\n    \"admissionMs\": 29000\n  }\n}\n"
  kind: ConfigMap
  metadata:
    creationTimestamp: '2026-12-25T19:40:45Z'
    labels:
      homeostat.dev/kept-for: relic
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          .: {}
          f:relic.wasm: {}
        f:data:
          .: {}
          f:relic.yaml: {}
        f:metadata:
          f:labels:
            .: {}
            f:homeostat.dev/kept-for: {}
      manager: homeostat
      operation: Update
      time: '2026-12-25T19:40:45Z'
    name: relic.kept.22647aa65be4baf6456344e0687234e6
    namespace: homeostat-system
    resourceVersion: '221'
    uid: 9a7c722e-4296-482d-80a6-654d1ef4510d
- apiVersion: v1
  data:
    relic.wasm: '{"chunks":[{"configMap":"relic.plugin.618445172c5fff8f0ba01c0094b5f0c1","digest":"sha256:618445172c5fff8f0ba01c0094b5f0c1158226fa3401c0d72d3efaabac9cc81e","size":23924},{"configMap":"relic.plugin.303e64a997943712173b86785fac27c1","digest":"sha256:303e64a997943712173b86785fac27c1ab17fa750a5314f6ba37b637093e2310","size":23923}],"digest":"sha256:89eb1cf6f9aa5fef6e0c52494a41138fe6c0150922b6b180e6bc9006546d354f","format":"homeostat.dev/chunks/v1"}'
    relic.yaml: "config:\n  age: great\ngrant:\n  rules:\n    - {group: frozen.test.example, kind: Relic, verbs: [validate]}\nlimits:\n  admissionMs: 29000\n"
  kind: ConfigMap
  metadata:
    creationTimestamp: '2026-12-25T19:40:43Z'
    labels:
      homeostat.dev/plugin-source: 'true'
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:relic.wasm: {}
          f:relic.yaml: {}
        f:metadata:
          f:labels:
            f:homeostat.dev/plugin-source: {}
      manager: homeostat
      operation: Apply
      time: '2026-12-25T19:40:43Z'
    name: relic.plugin
    namespace: homeostat-system
    resourceVersion: '203'
    uid: 44e36e02-8cff-4313-8eb4-d7bb5bf14ba8
- apiVersion: v1
  binaryData:
    chunk: WLVO0ovmhHqpTCjYiQZnBsY0QzqdzBLNKXVKqWhoTKkSqiSz8yOTyaxwSueMabpSpPNVMnFgZk6q9DoXEEtrtJ3WqTSbCSHNnKMVTenUojlhpdSrZHqVSqWcVOmc0VhIaLUjKtdJACStImhKKR1WJdjpdCK1aHBQJ5jLVLVOP15+eBHyckQQLzwtIWRkeFo7MjK22pnytF6tmQbksIK1aFqpkur0OsFKKRMHlZMqpTsw08sRQF6SnEFqJxJaEDIy6Q7siJcfRbygTkQOwBoADivUiWq9YCUcFKwEK5lMNDmpIC8rmhkc06R6vUhnqYXTUqlyUiseK9XJfJnMEo6q9SqZNCRYTgqIcuWimaE5qVrmSYPjMmGwVE7qB3LVguGcJxWphHKdZszSSZWT+lUq1TJRKBwUjYp0mqoXLCdVYpVwdqxKL5oXCocGZ6Z0OtHgvE45qVIMp+VipSwWaYZUSms0niRnqqVjRYLRnFI4qpLpeqVOKpozJ1V6yWgwlpJaqno5AsiLEBmZGi1t2dJYq5bKyJw1msvWeiHN+Ly8HAHk5b788HLEyxFBvNTOVAgtnQmRkamdaYxFS2cxGRnX+SMj83JEEC8sE6lE5ACsjkAOW42WulgyWcslw6VWO1tSH1oJh48barWzVjtZUh9a6kPbcWMWe+WwcarBOjKL0azQYLFs5gwZsSQ3xvMIC0aFh1Z7zaTw0Govkpj60EahD88sxrLpAPLQai8WSyaj8byIh1Z7sWgx1o6thYTFIkMr00vlMp0pE4YDe5VIJDMnVSqhjtBkJiLf6izRmObMK0VCwVCqmRMsJ1UyqZDwVuerRUqZXq/TSTKhcEi2HRYS2sw0olu5Zkg4KpQJh6YEozFPM6ScVKlkcquzVDq1SikaEuo8zZQJlZMq0cycOLQaD8oIu0qVYDgmk4umlXq9zJdJk5MqkUozpdcsBjsVUVcpU8mcOaFSpguVcqlUODmpUio9j5iG8BWM1Jop4bxUqFQJloKVXqzU1pKZENArFexF01LhwHBOOCkVrOXKSZVKaY3GsxNjpTEkpRJrh/aatWozpZRJY8NRoYgcgHUAdhf0CpzoHVsLiYwrJjtrIpDPndbM9gzEwDzWEPFY4+OxRodDxMxI8Gg9wMwzuHQDGuiOOBTMHITHWgBmvmHmvsxsw8wCCAAzc0PwyNUwAJh94B64hplpmFnFY4eAKFGiREl5BjBROXAS4FFHeGMcR8DMJ2Y2MfMMM5eYmcTMPtjG9GBmHphhmHnEzDowd0mISfDIedEdIKQEj1UKZs6BmXFg5hdm5lHyM/MOZtbxMedgZhdmbsHBzDLMbYOZg+DRCsFjDsvMvgOPKiEz38DMLMx8wwYz12DmFW/CzEJ4tGIwMw1mnsHMMkJmHplZxTKnNIFcYeauwMxFeKxsYOYXZhtj5iI8VjYwczNzM3MzczNzM3N7UEAOuiLoMjN7zOzM7Mx8+tTS0yZrwX6sgPjh5tKoUibqZJopkZKQZGRYQC2GAr7An4BWGF0oMQUrdAEBJBVaYAASgMFJkE7gApDACGcBWkVgArSwCAESU6AVQaKFinHEFFo6jCDByWYIqWMMNSSLDxoSpLBARYovqZaoU2SzwZQiighMI21gmVeDjpinwntIkQIaD2CQduDBSA8w7DDy4Y6/MYOloJEANsJZgN8+wVyZmUWV2lJ1cLMUuNkguh0+Bk5wXOjl4IQllgQleyM8AQu6CNxsECEbIheWJ24hA9gDVB1g2oXfj0/ViaoPK1C4fVfcVpRYEkpVEYghNIUbNy7BsYRbmJY6uIVYUtzrgfPBZaBJDdCGB5ywE7ipkClljZHh42OREcUJjodPxQWgqlQfPjLcVoLoRF0Vtwp2OGwPsFTbhraH6AfHg2eADkcn6tBwJVwJsYRseAaobHCiw1GfOMFBueGA2p1n4ZDD1oQqnQzbNab+YIcIWTj3CuC1eES4GindgZWzYa3Vq1e/GhK52Ooh4c1QGUIkw+sCpcSotKtvFspIkpKYUkihoZqZJKAAExMAQEA0IJIKxXJdVeUDFAAEqshmQB2IY1kSpDiKMaSQIYYAwACAiABpGhAAqNDwdadd6XjTQE8Jq30GYNw+sA51gw+BXrzFBw+xl7zaiqR6RHgIqAUr4U+h7xbWwYUzA1dDeTWHZg0shoUXg6ooC+101lN8KdfsXi/BhcNuLDRU46eH7uIna8rfDzMrbNN5RgVq25hoHnNw7anZ5vV4uezSrMqONKdbCFCTBhgESQ7TxVReAVl+jlSU73Feyopp3ySgWFFYmFq6FCcRBilMy9wpPZOnCGs8xTUm1M5TIEAfVBB6HDMnWorDVHt8FlHSFtDwVhtgTPNhnEV3fbytiaXUX+PCO5dXJdBaGqovET9BoaIG+hcRzofJVijDqGHmQurN6Af7DP+7aE5rGn1WDQ2vud9s1PU2fAc4BxByzNjcdflhCDuxLb8hnh7hwfuQfiN8vq5cI3tZMRpSmG81UgJsKv0ZFqeeYHXbxmAIzuR1Pf/H4Td3Z/EfVrqVnen/6RuSikYtJpjluk2ERz17LOdVxVti+cRwHOS83Iga4F31rRD2rAsSTdnItwYSHlvzcj58s7itG1CihCAdQVswgiSTIBS8AT30miBzPlCrDLgOzhhqBdlFrXEUCPhsjbZ+QZ4ag8zfjd08g9wmcpzUx2xAY2OcV+OeCt0+CJl2JVftALDpNIBBBzdYsaGDyV9mOLGThl56NjX07qmdf0523MCyK7Z0w9TN77n0xCz0xb2E3Nilf4PKn/nvRnB7K7qSie4sdgUwwZQzUTFWczQ0UBk/h1yGhvFAL5dI3+7sxS7O3Q/tysP35MECerXT47BNp6IuO50cVR/QvTCQHUAd+ONjKLq2fqRqylTB05VM6wdV+TqHae4Ihvt1MgUCsRSQGiCBPvoLseEMSq1dZDwSvKf7kHrtL9GR7EusPQ6Wu2hLWlISSG1ksSwEYldTTJArm88U68f1kQWUqZ2asVtdv+q0g8w+MejtgS7XtdsDNcj5iT6c2LILhK/XsdwRYtOBXmqHRRERl6GGn8EeFnM4ALPKmbyiuPNSl6hjWFlaKdINOSnMYUdJywT+UC6CxlZY6QKHLHHz/sf5fOBfT6Poq1t/2MrEMjJTOfMalKn35y8SIpj8Lcnr7CK6kyGJ+6ESKCjmp0ZNuPhLMWJ9uxu0BNgJr5DtcALY+7W0huq81vQqCOniSOgGObXXiADtnrLfbujCQ/5iZtSF6BRbzwU+JY4qCJonEwcl+5WGPaWlOJtjc2zlyWcWLWYKbiX+gLzl8uCpDPDMXKG/QmhrSfEMBXG7TTo8nb0Ke3tOkugWOu7hVywpapK4FqmfpRTBJB8r5/jID1pMGFYYqQokTAGGJoop6TSUSgRPApDvz1KTJB5XTjlLQ1/Yy2LeLHqY2mlTRTmm2XY6VENZbPscHMi6TpUmjhAzBVZhadGDh6LgjV+LYlyBh9wbL2tVuGWnUF2vT6rGTrrEPTzbb7gcpDNxD8yqWY4fl5HFeBqPtliSAEFrod0bEsl4Tdui4eoHmDkVaiMGDLr1d5JvrUWMm81+mkPWqb4dagXMNM8uEQl2KBXVQliZwTH8zHq+CR4HMgt6R5GS8ABYsalOlg+rfCNgIdAzr6BhF+5ya2NL9GmTytS7WUDpfmncVQ5dipz2X7mld+pGZBCdCOLeY6P2AtVBcEsQAfvwIYbfdgCYEK9IQgG+/tuvj0mTb9ppivyA2fJniHsllAECpDKCh/2EyW2cgWbUET/XJX8sT3MIqXgrliV31DvNBnRs8nKp/+h3iBgVqntfyXNV0XSo4P0j8Lz+hY9HLAoUv0Lu0KikqOXDfXlyBdwbq8sTgs6iY52X2o5fBHkY79jInxMxATze9/OtHEFrkGFwhHk/AmQRi4wnH2aEViW96EsRJ+TVyoRTQLX0w3siDmF3wirXkX7Jrc6FIdCBZU+UcwiXDUTzn05NyronMrfqWRw2U7mRT4zQcyMHeiDhaSPayucPqPQx0KR8kmVRr1QFRM2GX2asLiGpUPhR7TmLgcaHqEhtDIrQWLZ/3f6Sqsi1nj/j5x8DUMRv4zaZBr3H3hlZ1qE7ff4WNqLoqPw8Tui2t1ydQ2ocWgsNvRplEnogZNcCRYrMUu1pY2R/D5CrS6GpLdBffb64s7aYfd2mnWuPYmr18IRVyL6nbmyUHBDjZCsiEtAp+A20/doalWZ6g2LVo2ch++BY3vhd4uYS/J2vuw5GV+RT4sR/JdWQLIb9b5c4Fno+sWgfNPhdwflP9a+ivGf5nTKD71xAn1OkE0jBBzO/Bhgz8SuyYW1tuQXyWIvtsXNrIo7JFfUhnmdrh1+xSY+rGhPlvm69lZPLqNj2g3TzULU1cCUFCoFhRzKG1YTBuGVr7WvFHMZVVQugI6peta6XU6C3XdSzwOom/BrYy8ykq9BLskUdIAOxYT2/fcSKBINpyUr668EoV2UtyTc6lKpY9Z/eEMLzZeFalakDVoFW/qEh+iVW9Zw0Bx2Nmd+jzWPbhK03n4a2p5ptDuGKeVh4kt7xZ2+JLuP1JIOzc7okcfSXFmDF5ZK06uEjYJmFjeRo3hl7jZck244Cu7THW9fZVcLS6zJ1ZFSv8M5nu1ckjFWH6fDsI1O5aYrqvgTCOMmsynqVZNYOKTqrbs2k9WJIUWvPsb01cYAZVCGVIbo4XwasQRCrXd8SvZsW1Pj4oBcf7vA8+YKjWxVX3sd74hwyuG3qUZVWvcn5DmmMRp5oPa09x2B0o8zH6IQeP264btOjhnKazVabGRCPwwxqQExtt+uPAG6cL7a030EW6H9v9hrEltm+qSvKn7iz14ytlm2VAvBP5BLTHgP9g9nEUnPKIlOws68+0fM1F5Up1nmllo3Hx7ln8TWMQMk8qckUuZequhR3wjEKQ0P3IOJwFloCh+AWsRFl74i0YOG/E+086jJ9+BnjqBftofbV9QFx1CvjitpF/aNqRt9oPea35CVtIVFc0uxNwrWJgraRmxI/RRWijEVS7TwcUleh4DhN8GTOwzGvGIuzgCItoogF896p52Sde9zoO2akcItRqQpKMzdxROuZQwXTaskg6wP79+/GRNbtsZq409wPIOgrmrQ1KsauGsAMcCWR4hOSgzcaKD/NGqBhfpR3rQJ/+suAeboNn1KRLIWQjj6WECuXW0Rzs9CiB35T9wAIov6YFrSSGU7oRwJ+CoF2v5teDzKJoezZEnV5nGIOt/oYYxAXmJZslQAyq5pcuLvwK2/+06BsLCWc+cMRs7Ocuhk49faMuvcw5IW5tCOicpQU9w7xuUGhVdf+4tMzs03XB7xpLtLIpSxaZME6OGzHBStiDYQ1vXtxPlQvwx0E2imueVe9nl5cFox+d9DCYqjO+av2gBnqPqBW11NOdZgtAbzwdQ5WjlOp++IARse0qyIAY4pEMhVW43OAdUEp39dutcBevdW3+IVFLcuVyz8ZPzDiEdQ52bMwwbczhwIWTofEWN/Eaw1IpOydY2PEFexUz7c9ApgCoswZ0LGKyDzqfR7ZtJnlK4e2qhXxMDxzdkDrGr3NTVYsZFsVzi+YL0dhq3RxZsOYD0y++Yhf9T2izDrmHr212ztQOwQ0Nk1GA4YYWPHMSuTZuUmk3iF9y2nrzJZSBKVvhua1fped81DwAKYdroj+jDwTmTRZCBUbXycDRSRR5VLgL+fBYrPpqu1pTWScRKcSvAex/FwZkJX3T4MkoRhyqgZQ1pttQqvyA3Ldom97feIz4wM6hMS24fK5Gm8knzELnSxcBFR9FtLBsb/YvutzAgvN0vZoaGXy6UL+XK+6eXtdjUlNzPGOEBXBmX99DEXGl96u5f/7rOOQv2Uhyh9ds9VJhzN0iUpeQ5ZsZ0eGMOfsHfgkvzarbMFYmgWbtiLA9utJheIf5HZDqdNwIagz4cpGrxpS/2Ns52MKlNMF3ZVqoYipQolqsE20tg/U/YnvGjMV+QsZ/bLJh4CKQ8mz/k8veuxYC1MM6McTbNWM5ycFGj7ZFrKieQHT1T8WGF9mpFyvgRqgGrgQSLfQy77gjKfN6oetS6jchTvFC6/azJeqkjUbpVJ8va1wIbzgXyBgyAPjFLg73VZ7XGA/+B2B6UsAof/oLiZi5HwPwCYigFiPLfA7GpxgsAt3dxFbAgSRKyKbzOaDs2T5mxoUX6fUQ/GNf3pHdmrYvexWjXBWYnAdeY/nbdyP6FJlxfzT6BFPHrWUbDRooA/ZOQiPiY61eFXfgS8Yw2Do+YfYTBJi+mW5KgHhnK+Wl1hIw6K8uLT6JB7xWm1RrUsZTCsGNNOtyBUINgT6dYUbWcx4DXBxpo9B27R0AXheFXdRZAlmSxXfhGutuzkRk5ETDQBfRAE0Eij1s/IrRSyvf5nbiIEXwIw2I2mEM2b9cscDXUbWkTv6/uUNbqIIfxcLb/sCHKFrIemYau00+O5hCViuHGjXXAGIQIb4M+rAS4K818PMqUN8lptTeg5iUlym/hUTLT3pr6cqJLKU/UWRAfvxMZeiM3aZCkbf1RrJxI0vUH/buMZLV36FK4bD2v0c4G77qtL+Z90rPcJX5AicSTZVhtalpGvp8Ta+xQQmQZSUFiuIZMfQHkUyLNXiFj/sIVlhE7UVa/kQoZPvYX5Qimgk+GF4IdJBu3bd/YGPGed8/GlcPxioVReCY65NtUsFq2fozwhhMEvoq+zFWO1ABxFXU1bXL5PXlyiL5W6c/i9dKeyWLN8AhpzRgRWbroA8po+jcjIOwnPjUYhm5x6hUKqDjjUity4xTsABWkXJYZ4YXPeyBL8CIo8EKZevj3g3AD/XPYBYvP79Ngn28En6jNFyKxmRSntcNQVi1mgMEEUxX6rFSaGoPHSK4Mbc4XromT4gZSU4JomRtqkkNyy/COpjEMKDRYms1ir88cZduTHylonmB0HQSZh9Zo7aKETGV0L3cjfWPUDQJ8uHkUYsQCW+OfsdsPoVvJwbHadJyniB2s+W/ItOVleo9MRCDd1LnmSZ9oGQ/3BitnA0cikC62DkB70FJaJ0YDL7Eg4j4g6ODEgkGsHGzdTf7o84WTcI6WJ+XMSodzVgXMWlYP4PV3Oh8FxxBPH3yPULHdJ8LgCLB2/8hEbeAJnC/kMhottrDqmzMHJlILhFc/DrUxZ7yRzooNpaJR+OKp75Rs/g740S/KD6e5trkvs5OkYKv6R1KGQVyi1BERpOaeLMUNggBResvmTfgQYkGLPcpudeKmEt2Ey3r02svalWGaqtyk/t4sWC4uB4qdRfYOgidRp7NtzyHWo+XSxiScs8tc9OlSqo4q61aUNDR6tQnsGLZSqGbItgsSFcE75GWYke6X0pCcZEPZRDUbK8OHNN0QJAr/isu3JtKdBwFiBeRy4E/fdEhSs+qQIYNhMHsAgJS6ww2qexXcgW6qcpRn4ikGpfwuvn8GpAO+pJB/HoO5ro1rviitnEtRNc1x4gIQ1BhFNadhNujmQRWLigOK+7Sjtmk3fTcD8giBCF17hs26mzrRoCgHl4BMh4BF9RZ+eFnShJv6jTWpEv0KlC4tYqv+v/plAGgpfCi+LqUcj8WkPQx8nm8bsCsOSvzNZ3keqaQlkR0txipnlxrLXed5nHeUSfrJnjNC3noC1f8mYJUi5vTHb2LHjlfvTIcW60RYMvPb/05f41B37WR6PtdG7mAazn4ubUGHuXCAGjHxWctbcP1NfMNQtFt+gYjlyIOztE0LHHDVMG9lodgOBIOnWtWJUwiXlNHwVfeS6iEk5kw05Ycv9yj1tscgvIKiKWeQBaPr+GwIit8v9HRh0IyfJhoU+av3zMB+4Kl8u3CAnlzYkw8pzz84XBoGvZGDwKheL1rUXNXHvObfp2ys9QEXHiSMyp6GkbjGX96fZKI+qIXpQPl3czxBB72OAI5ePBSx9fMl/ZK2WIu7HVf5pH0HI+uMbk+uLl/nX+KJliwOVj4nqe8uexpXBQa91S3SwEFYkILduMLN0Fj7oXj0kVk4IkiJtnk/1YvVJhegg5X6kzWKrOdTbVH+/9kevrqFx3u4Rzb4LrfTpeXxeTgsq+26VE1t1W2JeOTprXYRmdJqsxEZtjX/W61kbZqSYH9XRqMF8hxoGVPvz7GirXwQyORYfCg+DlL+vmIh/uEDEUdJAX7WABDhs9YeiH4AwCKBSd4Mkel+X/qUBkP5YXKzTS5g7GsFKuZMKefy4IutP1KmWbSJ4M3n2Wr/i5z74EgwhtVehfNd+CBaXrrrxYWNXSYvspxhYdtk0Yo0XMUW98sslCWWRW+0LiaXF9byHzuw0QRc9+UDxUfaW0mlCM2zlZt1xvD51Ftsi1hMHegBPZZF+MVlIacO50lEzdhP5ILMPej+D6IF+Jq6h6tPAXTstiibkHGlD9OwOPJDjq/v6ie4KrJU8BOTxQ5OpBbtdEo79b1cDjz8VNCjxkrUNzeea8XrIr/ASjaHduXhqc7hA0WO+WZ9SMu5GVZPZIIP8I/T5mZfVqFZ8qEc72m4r2XZE644owhD3qUK4IE5URgpK++be0bRFsb3c3S86G4Na/LV2NbG7qDoSznGm7LLhx/5Mp4/fTMV7yVtaYUTrmOc24ywVXRJJhfapDR37Yv+ofEC/hlWz5iZ4Ls/FjBM+78KFVMnu8MuZ3Krxpvu9Q6K4xPKc9XFITFZMsS4MFTE4WJkbpVvk+RJN84JyJ1yD6oscsmmlXpO7r+kloPR9lWG44SmwGp966Qs3Nl1P1MOPssPVd8zdNBk31TlSsNQQeZO1eYABHAZ8SaUdq31Rl8ZPdU7dpFRsbmUbbp8MXnxJmGcCOoLsQjDKVnPJNnS62eP0PuVI/xEwkdQZst8LSH3TkZkADnGIbxyBgDkTc3C+0ujCFaOqmmwhhX1ccY69LGM7n3hQmuQA01ewAyBG2vv5SfHkrJVO1pb6NhB8x4zBYRvLNVIxT3U4tBHM9mU9Gi1qCFvU0LzNpT3bM0WYP5HBu4W2VSTFqK9KlgJ+bnJRxm6ILK3wCXI3GFqqQ0LoqyEe5VZAinXvM6Fpf0zPlcrVRHeETnUhH2//wnXu92v3gCWjg+Nf7YkwGx7cwvilGzCPkw7zinARecNCEpIONKPajkNXh+H/OB7Hayw14zi8unrhQCx5ReOvEE4SDgzczfXr2DOcBZJHqEdsHNZgavrJIO0dqjUOpZG+I7ji5y9qW+lzukqJ/NkAHfy6dtc22mrzW/8skejeZzEDWT8l/zZy/4PqDIEgKDvRdPmDEu43gDxg29WcVw38SDiymkgdlBJ0rqyWr7VdPN2B4chG65vP23HsFT0E8ZmzVb6StOdMqGIO89gzxnJ6/SpPbSpAyN4bRIB4/Sg1jQvxo4Uqs348wlN5TeUHndxA8eJ73EkaYDzF6f3yRPdjh81+g721gS1D1WZbR9UclTt/rJED/GXQN5uEEcq+Fb6BlytTafIyMrHXjEjDDhsAXbmWQeXee7iMmJbgZlqSO6ste/Hc9vF0g1Re/dCHi+y+4biGdst7n+8kRWV/wT6XQ4zkPw9q9YH2IunWj7u9akQ0YszDuTIbuXWn27zN9zcwz25MLkkY+zWldwIaN8VmMSDdOV1rFDuLnvQZpEWUK2Ph2lVzxsiq2pNDRGaDxLVomIItyubKPTu15jZRlai3jCDBn9MShvSiloL14jJSEBCaLMDfKfhi267hXmIUHovYoN4PvFdKZEE0dznTumtCW/q0JTceWbIk+LraAtPEdW9Zx5qiEi26E5uUdsgbu3NqicI6Kbsf7Vd9MADxwu6Pj8KbVOzn7qL1h3g65c21UW4p9GmtQfeWIepTVgJOfIsvFg8CcXp0Bih5dTnDAGw+rLvKEQzpHSBoXxn7NuH3Zobf1woC2At4poK/F7iQ9KTIaDQHR0M6MQv/cOp7YLS71y9zCgDR6mhqHYTI5QHbIE4gP7HFQM9EU8rW2AspQdGq4ZibiBwjtxBj4ktInlIL74VLK9Yf+4Qn2XqM7Odjs1mvtFvw9/v/Jxiojsxg0/8qVcsimp3TKHuKZ6/soX5SXTakGlYgyuB2T5MbVA/bNyPGfXAZASy2bHNc/g/ifshF8erNjGH34xgRFGCzGxxmodhamLB9hNNvEKkiauRvnBQgfpbWBKs3o9K8OZsWEm3XYsHkf7m/Rlw4k0ofsTyJQFC23lah5HQU5MLwrU6FoiNO5bhKZPbWiPy1WtPuqp1MQG6lnjDOq4/KX/LLUv9zJEFoU6lKGk/SIpWQSLMKY6w/QVQO/odTWFcSPzczAeaKuSFist1e67p3v77gHhyYqOO/Xq5Bh9rOkC+I6yYGd5qnrSpGSaPeaAd3FpZUDO+m2bXjfTq8FvyyOEoMJ6Fa76O8N60Th41REEFMgc1HLm6HX3LY39Cioz2+oNDV0k7aB7Aw+ZUFDB5rshGILruOll+9jxZUwoD63S6LCgNnVXuLlO+cN2LAStvmHhGmmeZyK3LxqJRC0MBgnWJ84ysTu/EQehFbdLXrsR0Id1oaQ8tHv4GPHj5QJJXu7MAX715/wHqDEO738bqQdk1GF3UVGZjWRwY1n1Srww2gdLM6X1yEcooAGoOexxEO9U5HdNWVBBngZImSBGwyRrquFh2i2ULEs1FTzSzRX4u3dL3GDXzBIc2nwJpbifxbvkK1RE18wUMgBhkGTqJoySw+id0gNiAL4Jd01TO+4Ce5VEcCkC2Y/9FGc34gPbHTUbvG2mYfMwRDUbVXcilGjqKEfq1F1z/Swr5Gg8f7DqaPUkdkgq/uuxrVBehzLghH+AVCF/tZh/fcFj2h9mkKom+oC3LHln6OJVpbKizKwGf9s26qmN5i/c8CJVnKc0hFvxsQQS1Y+WtUYZlLkKf+3GJGq9MTuB4MIgdJ9ghDghLurySXYTxosCZxavsrbfuo85yjABdhZVATIZqfJxBkLlOtg10PuXRaoYqP3p1nloP2S69AN90fgc2xEwtxmdAtKFBZeZLxXlJ8lm6NgBYxuJOSRrXkm7J6ThB22WvhIS9/PEmCdTCjkNuNLy8qbiuHMdq91amuY4vCedCWs+IF2MCLhp3Lmq+QpYldtpnt8evc4XPlf0GKO6cc3CYDwe8DokAY+pgFipTv1eDn89FSWGKYmpCb8+MCzfPZKaBmg3qhIBR+Fep1H38aUdvuDLPXEotXjqh8U0JpwFhkCOybHol8h/4ifkLISrdh7oj3laYLrr9cLw002UvzcQz2kUgIBUMlb0884KZrJAjUrGVhhi9H0Zjm3jiX8lDQPENrLbSJ1HgiIcwHABuYtJBNwRlN6PRkKkEGxtfnHe44dKFM1w8tIYBqyuCYNndZ10C0sNHB73zc5YJUrGAR9VdTZMa4hRXLw/7Dn8NVXr6f4ymG1bbaHZ1OZbDviQejivbYO03juwu0xt61L5OI+ZLi34r/MjTSCtnu1cMpg49RguRCtFb+/8welbnum5BC3GMt0oPRbMeyH1h+NAsl6D/I+nbcNmyRtLxJJU2IMBjDqYNd/5jHg6J55pF1AGKiwHV5v4mblcUCV9StG38mKUr9uE1Nn6gKzzz8PnbQNDUu+KFyP0K1w2XuI072UkJxqCo1VVMjLhwriBmzeVsmMCyQRhJPm7YHBpNuaU7gRvK/ovtJUURJwkd5D0qLPAjtUqzVp3RDPRnEQnJELRPKGkRfL0MNUAGeL/HOjKUeUIzMJKNNAsZDzKLmlqBA7/rORnD4AHLRxiAqClKotCC77/Fb+DxDN2gz5FFSxriqiEiHLRquBf0ZPg2Xzg8WZfHroW0Uvng1Xy5Nez3kVO0MK3cEfBL7wpKi+CjZd98eFbpwgUmpK6sgKwmJlsZAW9CQ9b8S5eXdNymIui4l9VBF4mXnJOe4RdXD4It2Tb0DOZR9F0TicCtZosHh+/DeCLlTeaNAbbURaGIdMz1lg95fw2DLbE48rrU+IaalHNxmUDXlJtGJPw/s9eZYQqZIs1qIahk09DZVHXn5R6EWRgowmQusEFiJa/akBg4NEp56oxPBnzNHtMwL9xjTSMJrU4BtJVLMgBicTpvk6ZtLg5VV3fhQFQ8mYvWksOpAtP18pEpCUmfitu5+O9/lpnhiFTti1afm5jnxeipUn9N6h7/L77EFTI9+oXptcf22WCLkWxn3mPeKBqGirLlzchUCzTsKGhh/KMee3cpKQ3XL4yieAy3eaZfgeyVwKoTABNUUyT2BN/zIE/IQtkgJqwGaubZF9j2Iln5Itoc3WNyl4JiB2GeR52KS+VRC+BhKaqUSvMgxwwVFnBdD8pm6P3qg7UUWevDKpGuQC3kpKxLGrnQHT9KdCsKvgyQ5gnS/RgQlvik1iiBIcaBK5J5Ti5zPwt64lK3/lFzpoK2c8OkRoPYOv+pkft4PqZWNzuU96EFzwwZGxT82CZTQLWC+u378qQnBpSTjsulipYbmdqviol6Zyt6Vgc6mR8PfQmmH8HZFbVE9YKaMrLjcZZmLGBRviwVbHuEX9xz2XBmnr/pGBqvN616DTZ15i9wwdeL5viCZ+owEYn+nblzPCay+JKxplPKBxOkM0vdpP6dYU+0YrK63d9Ilvmpq1TaoomH6G66Ew+c18CXZtYWD0l5FeAiEYAytaL7DwKdE4ggBjYntstQhji/ruUc9GoBL4CVc3vUwLGoauujKcfe5WLFn3vtBhcDFbPMb0v7vTgv5ffYnoDwSksbi8JJFsiH65BDt0ow32Ltl/fQGjZinxBx1Nf3nECYW1vDLECJGN3ZZlDcjlSEOTzJa5dxgNa38wLMBHzsu+trrJu+L9GxOTLGw3mbcP5wdm/A09wYg73n0KfqiMyZQSOOWmmngh3aGxtdUeJGza89fKdKIApWvdElPwswBjcWR3lpa3ijGqzos11brVomQvs2HklUR+Esi9hPDYM786c2apGIwLDdlaE9Mzw+hX6ikUT8MQvGY4rGeYQsDNR6KpKbmdSOHgi9xnzVyH2WBeIA7VjsBGk0odUZdKIv54EFIViBbVucpBRNAy1gefneI9/v71N+T+bokgITe3XePIGb09z1FvUvK0Cr0SxPuQjQdBIKj5w61rmfpK10jXz7bT9ncv0q/t9XTYRN4tNixm+c+Kgrv8XpTiFuGeddh2eVTs6vJWI9b0NtKwsGlfmg6vAQEP4327xjwK5G8lCZ/PAh3W8vOue8ahhDqjuiaUiBG1zWsk5W1ixUoKZo/0z7933rWdYXlsIUxqguS1wkX4rz9g3OwEuOcJsbHeKiMx0nNmjkKXlKK60OLPx45LBq23ApjrSpVgWJGbdnYPJ5I8twBt4c9HDGv8d3TM/YoNxJM+qvSHYGWL60k4cQ9am2CbkEbSnPJtIxI6TQCrPWu6AT/OOPIFQzFSjMVpimK/5NF4WwLpyzsw4SIbWjCyRm8dCSl+XzK00aS27wEqbxN+9ZHi3wN0lbrbYIFF2aDXJPUR+fHejWVdkEHMnnlsrCmwy56tHI/xTtWFS0QIS/3m9CyLILtsnRZWGA8yKsZ/w7SSikRCsHDr1tWdsvTkrNMTwAdRtBvR1g0UIZBXDdiwdBHmeA4dbm2TX7O0PYPjFCcCKELEbJWMcZwfy1HGLc9GjUZLoYxQYWMVpG1N0i+lt8e2z0buCL1d5ml2C0/AUnRJ4CJi9W2upc7DsYFXbe/CqibA6aVjECz3u9OXyxpg7CqdfJLDUfW+AgLYZZo/VCZt6cGztxBHCdVMjBPfSzBQfMIQb+/Es1SqIIwWBjYbyrDcusSKx1izPzkDV3NdCMMjDMFDI+mPxGXrAumvEXHRbmuzFLGeFToEZ/xravGx1vGYDUM3FwoztX9d0GVHh1QU0f1XuuCMVeVBeTGllqLzPfRRMs+D8hVXqbMUdXn2XdfXkw69ZIyAI5tjtP5BVlATfspS40OOYG4WMNDiCyFqHGzrA1tBjAGEXil1qMPXxYm6cmsO3yCJw1Q4TRzi7Ry59cHtdO+CegVaEVEv6sEX9mFXF8eK6pFJj/IIZOCH1iRQw+S2YnTVdvstnibbKQ6MBO1u7aZq0zQy1zOsRlt4pqkJMbXXS5WhJZ07kjeP66v6hCKrZEM9QGJNuQ0J+xJfzPV2UyKV/ki45fP3NLtisx1IJ0CJuPCy5Wky28O5uqJKGBd6qdBC5ZuPQ+PrRVhDKtuKoXmqlz5yBdXrH14bsrIHbnG1O62URMFX51ME2mo2KRTxr1aKrZKXEWb21RJNmjRHwYDCAweMg4xygkRcJL5ISgV3722CWadHQfEs3uhDEJlpxZ8rVqipK9AXolwaOOe0guw8Bq/BpXD3Gd0GQI8A8c6gQ8LbJBDu6+NFxjHuZPv1RLzRWdd6yZwllvOZzgmV6aGbtsoPQ1Cow0TJfUcMMyKEGmBci4IOQ6lZJgot385XS+kfk+GUnSk5TWJEF+D3LpMBveu9+BINS7xmcZ5pSZ7J3S6BSRSjMAz/dyR3LCxL7xmr2t5wf5guktc34mQD8TmlAItiRkupI3RmUifgDsmFIbYvvQvcsJMFgnGUZSCt3inG6XPccnVHOkuQhZwTRx6P1J0BWYOwsDsmw3XdegMvF63SlpNqqNVv9kJtIoKashSGDUeIxg0krGUXvyss8CXkDAQXO2UmQ4WZ6cA493DNswAaw2pN8TehKhjilFMZ67fK5d0WqPrjO4iXSOy7MDl06MuJZcUbUwti1wiPC1PQownIUE54xhDPwPCWdWsiR2xYAsEjzRaCWPBYJomSJt9fcn1l9G9H5n5ZF3iOiIYKSzSTDGTiE/h0dgjR1hSNH8x0gY2vFu+xwfjcPsSnmCj1DIsz64n0jnV32VUFCZeWX5ITcRdLQCzggo5lrz2fOjV2iQVgZm8eQGBnpMWwH6rH1VuMJi1mhQ9ipPtNSHG+pO3bI4RtGtEH1phE5gNpsGK61CsPwN9eABv++Rf41VbvnxkqdD6UfmcYxyXGclChyHJoCnl7wJBWetVmBuTlS+GRQ1iOiLQ+kmIWm6scbK/GD7H/5dBwGza+vgRsD8GpAWL8OJNqXwytbmLa6AyQbXu8jhAGWPt/7qPh2AEQvnHlc2jocQzmADpUNKUBYau+RLhhdOg1AJcXBZZ7arurj6R47mTwb2+djDFcUfXJ2B64zUOYfrEaYUACI5Apweder6n6PsODa6zeVJbGUuLU543+4aaZP+M3ZSCk4P0pL/dwqa5aiMvfEULf6TEOfNNGDQXc5SSoXatKlTzblCyMT6WRkC9sC/gfvOKEn83EcWT27RwxCyH5ODmbFBphGgR166j/KRztAfjKHhUnuOzI4biQlF9lN9UqOdmoSI9Jg28qpQI4OFtQ2HiBDsFdlom+AaQIHCuUgZKmxoolnribjqgTZQ6hiodG1LqqJUUYNrXRuW+DyA0foIxAIWUnRrwJ/mUwB9WylmKZYNswXrMyYK8rGMZrRAMYLnsHGNJAMgMQt2LymPERORP0oP+s5n8Q7fvhbfq4hjOkN1fmRIbYiHGGS+pvsqazAIEBHP6+uqbSPJFXbwlLVi1UucEBQEu0NvizK0xw62RLRqWolcYL1XnNA7p4YzTKj0wTCpeEYO3RaoB/vmDCQbPCZ8ngklQov0SZqemmlu6TKCskyX4rAb2b/RnmJmofrhTYpgIFy8UgjBFlzuaFJDTScJbgLw6KBdMmogtYhI5Tn65kdKOzJh1XJOJhx46/i6lmyXYr1aJZonXb8HZJA3w4LnslfYRyamd0nNHQcklS2iSp5Dm5t/0izziJC6LyGub0TSLlS2wvNYbk7OYCBjth5aCyLoiqOmC7t72x9CRrV0hGQvk8BVUU1JaWvOEUHPzw/9gOLy5MdQVr5NSqhon5eTaWuIMyURDAFM/E1R6+4Gif4gOS087RMRhNYxhK745piXa57jaFUVfYodaAArXfSg7WgCAJTERAcHkdLinuXia3eGyU0Vy+7rNXGalkwET7mlg82xVK++kUc4CBgzkGPYuipwtpa+yYUvRtWwwLAGzbMHG7LgYMp9d7l5tbvvjYJQ0zMZqmJbQS/w/rZCBVYUc7RGqvuGlToJA7efCE4BJ43FUrq/d/WrGMWYbTzf0D89DpXZzoCETCWVS7XDiAIDoSvdu5TC9nEmi5qHT10ik1A5TbUEBgQYN9iMG2z81JkLagtPDQg5DAsu/qAie//ufrjI/XqTYVIJbE2BkHzQUmx4vo4mC3AFnNFalAaNhl5QLGLvZRS0sSVrt6HTKfi2uPUx6Y6HOzL+6iyWp4BQNQaLpoZSY3OzXlelxtjdI2/hfapuVK76ZOcYZ1Ip81ueRuF/AT/5go7NSTpgriIBhhzAjZZRHvLhNM38/XrF7wd3JNey7xQewrl8AwtTy5tzSQWQnKv1GS2bgCtq1NwIONtynLIdimvkKkkuYbSRqseKuVHMgwkKKrr9+NVHtVQGV6bpTgN7Q9hB6y2OOyfxxS25JVO9pNB7m3P8D96xbHT4gbQszJV7Fy2Yi7GL0HEBUTS8wiOGevJoTUbhuq29lu14b3CqZjZW785Gb0K99Gacg6gQpBt9QGP/pzpunfE7aPLQqxDQUA4L3o23O1Ob2jSG0ZTIGKm6AlkqSM1MEEy3HLMg8jrJ+fG1/lM+RcwKP5Zd/eMF5kn1QtwS3FYhHXGA8suVuWcR17aMkfL8+hmcoBBne2ZnHzI9P8HGYyx157TpbrxvznHtKM+SvBLEh+OmyXt8RFRgNPWikGUCHp8MagRv6yM/xQWoWV5vKGJK9Gftos+tGo2+vIODtRRt+iNbg6eFUKBu36VdqXmWN9sQFNNpdlbe/0/Y+QY6nJIhep8wG1ENbRUbz4ZdCb4IisEF/eUEgm/Kxst9fxGk4bHZXU0JLpZasMeqr69QsbkyeMXCnArMg5RgcIwe7A2n8FaKXoNwmsCtegqFxnTdE3JQ9hpVUvNHaboDfj0Ni4LCZ2VUrkB7VPtaFoi7E7mF3mLK/caJPhNXTBfXFbanY/nE5zn1aKKzvQlYLqnawNuM1BOAhlUxRrsN0UMf4bgSQhiKUZzu9JiD2Y3xrrGPY7bmXdaMIssT2LvJq7IwXzgB0lDwiNp2ki0q75k/Y/KDdgADxsXQ1hCxDGyqI56jOpzLAmQvBIR+XzULorHUz4+7DCO8rPqToa9a0e0I0KzJJCM6GAQMlWFjvr6RwEiqa+8TtGmFUljgeyyud8xjjsT2Lo8HXYk+V5XWKbZwgVzKCdlkelFKowCwLnwCho+uvIC0ZNMgR+0nUTPcdQbjQ/vDu10B4bcb1j1o1G+LEBMdnOi/uEQ9CrMcwAeoDKEG6N4g0lsXoZbWZ8yb2JPE2sfEOQxGL4RLjyFcKX1O300CLEPoyhA6RzJti8gTnl1Y3w50Dl6VRwYo7p3g9fZ/CLfDVb44LsaLHDqCwEYD0fc0K+/pwFisYboLlMzPUdAgnxfFHRcBt1sOViXPPF0VdDceddpSONIwIleCNNkLY44aJOXW1rNf81x+cqgwJh032P36ADSKbXkIizaeuOemrafqrE6pIQBMYlXHJMCzIVXAM2HUvPcoRJA55BuaFo5OLNTh6tT98kRymkx+dUMAGC1rfLeQq+ONRWNlZ/9NziFSfdfVUgJ8uCUclYhiwwwGtWfBr15coPVNHgucRy9M2O1feSUDzV5i5BGsvm8ts6vBawCMXhtnhir6QQVlLafr6jW2HSXEh4RRwdHLYI89nr9taL2DJjMnhe+S6ULxNnEKDhLMTzQSz92yLb8fCbbARHL/baAT9bQunVISR9a5zHkHWWrtB98W6GRk/m5YnQAvZCJs6GGCSQ0X4RpYY2WsE/g073elb3etL6VTVz9TQmb4dNAIH3Qb6LFOZhg74u5wbSuWnCQT/qVZTgSJIUt1Pdmec776IJ4VV/5dxclH71gTmFKpE7A+AUmjOLismPoh1VyiFo8aewy3nOz3ebVQSWieRtOgwecE/rVNdkgcXMRvYKON57ubIkexf271HtyIpZSvh88TlnntYfPW6rB9O3JxDg5j2KxCGAQoFPwicQv0ix9AoRzU8rpKQw/0nKjsfdCPdoR6oOw4ZwnRuRq17mxIHPLkR7MmMCUB+zpTJAH0AyHBcyjnTj50kcQUmBz3BLVaTdpEwE7JOrFmIz0K1Bl4JlgwkrdS//HQJxgk7mIGz9kJyPSD9Dd7POclahFvCTtD0XCGLHlgM2b7HKKXl280s37nR1Uama7eM3Q1h0f9p0RbdKaiMaQnvulTc7OjebSV2iyuTwdU/y+GtDBy9Wq8Gdx6a4YXu+PODpZzHt0K7J5rBC6Bpz300MTdqfmnvIi5oQ7u4/CoaLx72piucBtyivP9VyRpf2L263JRvyVdVCf+XI0Z5wuAbvmEjFgIImGLkUuzA7aMfHFLeCLRmAFkvO/yjHYDQN5EHkUfYe0RjgvmbKKHm/KqipypQiXR5RYTyZCf8ieeMxhHB9vznnNOuIl5BiAflhN+2CJVEXKLLOVaGLpvsGKpigqxVFyR65gqsVeTCsf36eZjKyhDgd1C0IahvdjtbQC8LSMWmCc7RAFoqyHstngA8kAUy5KQGwZScueZj2VrBB26co2guMVoq4/htYNWIyUZTyhlJkVaVLESyP1KxOiLn/gbFEI3T0e5p2IPm5azQ3HEbeHMtIIpzDQrgbHJCys5/RPycJ3SIWnKyU3iAna5txeeluDZPz884IEogIqI4JFc05Ue/iK7IW2osj0U4zl2HNhKOO/LZftpagPuo9eG8DaY3+5ionGQaOAiJLLn+2eXNJaXD8bb+bipiRJMF5q81ceqR2UPOS5G14M2rnwUgN1KjxwC1qhSyTh1tpk4dPRbQww2oKdMkN4ga9Cn73Gp73OpusDhBXzYSbZhvY2jOkQZkL9ZfygIM+hA19Yz6yt9/AIw+fuW8CNIk+lEgQ7Bf1AEUj04WAUl/2lE+i8gIn0N/KIlHoM3SEe1n3vxOHmkvsRBH471ZaR8PPrmkWw+eunfc9JrcoN27Wh83jzpwEerwk7oiu8ZbmL0BwY1xCdzPwzEnVdq7TMjA0PK3LKBRftKpuwI6lEGJPMArXd87fnA82lkbDgLMbfBDk8UkGWP0wBB4XoYIHQzlcQ7TfrfPinv1ILIP6ogg2VRJVNv8iA4/OxPikZVLzIxYdudwyBIMoYDPGoWWAvXsMypBRyfYNdW4XjhMhxXywQRtlC1/o58WPO1dSmSyqABkri52kh0EC+wTDuah80U4cUO1oEcmBNQ6mLZFFXVSaJu7GzLaN5myuYYD8RIps7Wr7Iw3cMTx/FfWtYLlRKn06N5Y6DpoJlMEPkrOzDYJ5DupVUD7ovGEF/aPMG3tvr8y2f6iSK/I0G7iSIFEbE8W0vE3oAwojj5KpCJYf7vT64Z4AZzg0+E09fijBsgzy5lKC2LtJNWPLwoh5Oa4fKGlsgOF2GIA9Brfdh7SvTni2BwuaTFBNS/56TpXBe75MdZkIeNFWf4d8nfHUHz8Vf9vX7xH9AMS6CSbUnpSMFE/j5iBrmP7/NSLzmk5d7s4tlOdB6r9DrHbw++sO04BxiArtH7EFsnlt01ZsQaqLqOGBgcouiSgoze2u6pamWpT7M+S0F37W+w5bWMu7lZFipl43qmjvkNPDNZLqqY5NTClXmndMpwO65Mlk7PkJ4mEICywBn2CKVXhwDbsLyg0QYRlKqYQIrSkPAsgV+ygnZxdOS2SuqRvcNjBRTFS8ZPIy8HBlhwOdYQ7iHBXyCJ744g8A6onr7ZqSefCRmuG8C8duOpi85f4mKZE6GHWsspgWSpcwcav63coWmK74o0E3r6Ou2xvwu85CmqmlAkiqDfDoouBFftcDnDV0g7IuovF1RZpE7PSxoiv2Q+tvV9cQFgKLAhp18kQ+H99yRpwiTAKPGS5UktWPPfFGevClSzZI4qfcQzxlbQoQNidsM4ofYayY9IgZ9pR2RRvJnqGWvL2BYqIitzyVEUWAtxm+/70BCcisgAaPTBlc8+reoNREEzEAP59WMrIMi7BgC7khTG+h0bQhVMnXP5w6fejWQLw6RxPMNV7rHPNTk9iv3SrgCd8+GjeDYkKVpRJRxpdOnT7q2aAG1EjUumfBYDQZUyFjsCwpRQWGgBtV1LXYtpkabru56iW2Nuk8SS2pHbbjVWgIGjznoVX6ozKM5xKq6oqMmrrMtHaKABRDOxxKv+1FOdjzCyCusamfPy17jTwtMKMXdwSuHenvg8HfcdHv6VVKM5yfScD9Lwkkges2j7qLSfrxnID5UDNktgCpmUlwNRpcQOlrS5tM1DYcFj/Fk2BQJXeuP27cTd/lfbHgtYRcpK9LZvPMfCuF6xMMnf8Gv9/NR/EbBOHoYDyfUkicKejjUZb7pXgiL9aYlIdE61zSnTsqznOISNhc8cAptM6bTYrdeyBey/SwcOqzjcKL8ADXd9KXrlYBUdIqGOwhgL3F2xg0N43UU/mQlVJRBOfgO5s8xQTOkpvKhyidebuiRxspyElW2BGpP3cp+ngkKIUpOc7VJBpwba19bBvS5Tix0SPADC2DROBomrjq+uAXIHKoL7yhm2QiyBEYvuEQ884vEbVJ6o1JLHCfKIzKZXE7yfeb2mrf7l1KsJRyXNStaLLaJPhM47sfRW+uH3kKyxOAebjnStSG54cb8dq4TvZCUoJnNmk/OLzQm+ykYuPy+zq/oR1bxZ+BLYE7V2TJtKYfDWWXUEowwBYJrH0j0ZmMGto0QVwnqRcqnXlNCou+hNmtnRxWa5JTVVVGy0QODIt/RtqogK36WiR8K/80HKFrbVLF+9MDMNq3ksQYCLZ1sAkKZZfCZAGmyM4RGvM1F8JTVE0xd5UBSviQgdEJG6azGxf5JphtIVCg14ghJ25iLvT6l/beKeJmbOX1hCaeuF2VxgCUiuGZG1LEmUyCv61T4RDEH5Yhzli83GUFp+wF1SISk2OsE4/7iXzrQceofUR+bpN+WKQkTkBebR4QeiRPW7rR4aRuMTVNOASzLsobb1kHfSj4G+WW8t8WYI5YOH9KBwpvQ55hIcEnFleA1a0WanjLjC9+4aAlei0XuG0XfVRYPf+MHgA+65aoaZqVkMyZAxKRw7B6HP4f2xdXiP/+wFEyDwBr+grZ0YfI1mq9dbKKYUGsRsDW8bSx+Up0VJY+OrpZmP24H/1RXqKQh4YLKyQ7w26PmglGkkbvGpAq4ZZuip84HIFS0G7uoT68NxSM5KrUrGUWWtCzzDN1FA0B1GBEwl8Mhk1PIEGT3J82ffYa/jDG/8Fin+t3gJnpSVV5d3Ws86FYnL2SM8aPlBdXPlLam5imq0rGWPDsCqGTxHNL+WmwJt8BpUsRlJbNsy60gqNiRukia6Q1XUXTxghBc+8bduLW7YuoGrU9VYeWMsoTNsqhvuGvNrkq4l99cQkOyJDR0xXrK81QEoenLcDK5iRol648GeWd/aqJoXpwGkx23YtcOEtCeVCC/GG8USG9MvNkacic1mq68umu5ihgWhlAm0kFSpuCZADWlSgaUVnrEc5iMoMvyGdSIRQdhBnJjH6e00x4n3iMZiIaFmo2r4HwO091J5eaOW/LYwxCrdgHvpgESUOgaMo3JUj9qlDlScsPxSCgd5zuUJms/wkK3H4LAamlVjkghTfUuHOjiD2toDxgdE+DbNz/bIXIG8ApvhVOZM1aDiA/JmIYWF5gliU79rfLAvT4IveGh2zJsMk9lDS2ei4rg6i0BAS72+4cpAGok6vGu3oMfPBJTGS1lL1GiBct4szAKUDtdNADuZaK5TKDoW4QLuWRL/yDS4qgmfADwNN40xwgjo6yCQRB10H4l2osrKowhZuSDz7jpz4/HJsiGZkaJQMAodfSkyE17P4H3AOgyibhJ4nRooPcacrWxVZ20kXac3ME3HPbTx5VDdn1t1Km9FbSfVMysrq2PbCdrDItlrkx8cPrmPJYwf7ZELWv/9r/KdpD43NWjhyS7sv5YwLXYQnfTbD35NjCmWSIV9CJHfLmT5pKCwKOkVtGaagWamDNPIE3ioRkFPOSVK6FCdKUOdCo7GTrQdsosvBUURcIEXqOqQW7/kW++sWwE4XbEJusx+Xnaq5tIqBTNQaaFPLNF1tqgMJtbU/SCTPEWAV8dgenTKZQLTC2PTE5+KZsHasYv8b0OhpKVRWXlYQ6uJ5KxzY8vQT0ZhKqagCURBLeBq7PldM4IJKZDeUGCkvB3UBczVJV208Zg5D1U1YQBo9AHeKS72EVX9Mu7k+vqFKMyqDamjMqknOmVsA6zpZiX1FL9gTmP/9qDtAPrHcEBBANjJDQI00drLOtSDPDkgMpDS6mNuL3ylB+gcY8dALJq5ReuCOlxHBmpnQb2XBkROfaEIK+GuaiJacEUjUWldaDtsGzsbwHICzjYkfM7sw+lvkRIs9mQjAiwjIwaAgQmf503RO1/+15XrB0uHwD4wHESKUjdSXCltIgJxoixYtxszakd94as3iyxb8D2BtnPpe6zwH51EzbWIBe7SrSngds2wlnme17X+sYg9sJmdtr74lVpAQ2MssQSYkGPVtB8qigkzfPjzUTQE8krkah4P5Rrw4e4QQHgUe/VqkahDePz5ti0cdJQGGEXSCA9AOLhUw6oJVDzphi0t8vCgamWnflQ7A54oDDTt3PH4kSkEDwV5ayhwZnvN6TZArYDtW1qBWCfyyxFyw9i1yPaAzHlQbmrgKYWKJPs/Kc7X92DRwed64bx5W4FBOclvtASoJgZq1AAfzFM2hlpN2ZYTmuDMZP48u1ww355nhvIQNiiCOc4pJ/A+RUESUMXCSzMI3gscNtz0UJwNK3sofmLEkWcnWSpMCxW8Na1MDadTU54sdvbGEDacPeq/qZ4o4tIw59jvfRzYAMRT1E591iRYd2sg0WeS/QSZp8G82UNdOn5kk2bzKNO+kL7/BApT0RvWkEY3bQgl/B05Ba+YZqttUvoASRjkhnQE/3VB2l5KC4jV27kZ+R/pgHMwmoBhXL6p1jUlyiV7aovMCPciJnVZ6BY9VHfSYj3zIjTLSolfgqCYMuEtqMPYqYGbSuy4LCA0TJ9KwI/pDDLQ3AjzLP7AIHTw7ZuI/eZ07xxFuFHO18q4OVpvXZ2Nyl7hlXpKs+gkyv+e8r5Py00sopAyDzfTd/ZqK4IEYJL28u46rrdDWZqi3rRXQF+isaqPiGaPewVEWqt27zNtE5whoBxyKFqYQkvQdUyrxqQRVJkoTHG8JpoWP5V5QkN7A6IvspE0M/HslV216Xj2BwsKzjGIy0jL2GyBlO9nXCXMeqng3SbRqwOEDrBSb07Spta2TbtDzFfY4H/m71p/C3t1oyUzOZQLw2Oo1nHAAsO+wBWJjJwgStDNLUAko6azy+SOazzi16dUcrV8S3B7QfhCR3EQVFBzwVGEEj+oCNDeWBIxzLIrzIKP/3FP+VAt2im5jACuBMWRBwukVOO6AjA6Ok/4VwdFXtlI126UarT2lSIu32bscpLcT5v0NZp3h1nuBEACzhD37646OM0XiIvFeVqIZ9eOVzZruhBJ35z7IxDHAZCbOJLnslbsGg5lEHJ8rouQyutR86zRqfh7eJWpk7B17MWMyFPoAhAVkUS9rJpsxoC9dRHQT608nekbNmZWU/BZpEO0kEqTdjf5Yz5lquOCabuCOcqJcZl5NRYYiYAvqSAktOqJkhPxUEk8Ubs8XSl1aEur/IAqS7xjhRJuLXplrS9ismiZ5aXC0vw5NT8cow8cpqMiV6HjBKGRaoVhFwG1SuPsHkv7i8VrwxbSX9HQmjwUbESyzN49CeU6tofeCIkDmOpLRdn2Kii0FgRTO2yKSiSObq1CjYEgKFk4je7LufKKmAn4nh2xlHRgSiIRgUXbaumyK1EGBWDPPuxQCzk9U5m0QBlh6MXlCLWJ/OlsKkEpGrGVFLyd+nRx1KKRbCb0MhM4KRqMN/lkERWcdPUIHpaoe9F3C8p5ey+tj+RBfBVP7L7Y41kyKcAMO0yfPXm9t8F9p6avV1EcCrEOE4goo5YqZjIJXwVVReb31MQmaP2OjOeAlGjyTvhXFWET3iUD8hecxxlFXCQOvSADRDuOkGwg3hhfQD3qWuIh+AUZvSe/AO1s6NJ2rAuCcigqpS6TRAa/t09puL6UGAtg+rkqj02atyZ54jMiXH1a1oZDeQ7L1C0JfGnjiwKq1CB6Lunu83BTDR8UQsnyX8SdhAz0ktTnIs0vDwQYajsMyZKwYWM2aDAketdbrOoW615nelfHN1WiHYSpexMKp4QqI8Xhf9vDFU3LkFKT/oAcHs8qDnj6f8g55/johHQNp4/1RnbIIJxro30PLJ+g4CZ/XoQpYX2xtwPuKR6oXRGOxjmROlepfuFE/ZYLbSjpouRDsN7LA/azOw0zm3foS47EBqJwPjoip8rosnIcU3SVQMql8LsQ3R0SkgXG/fin1wNdj1cYRMxLqGNvGmyJnM5+f6WfnV+5wVfJ0u3h+prSu5K9rpfZidjquwIwEPE0axeaqbhgHp/cyd31BLiXPWOQJwKlNBPpzc8pgBkhqfbnaLkPmBkU4p4cikHpg3hfOezoP1XxxvX4iXRwgisf9PuEPcfodET8Dxas2Vc7F/AB5xunqgwBNicy5dLVbRKzBfxYdAyan8ftGWR62msjAcIJaDupkkcCgavZEwkLo2MeRd0HPhCDpXqOxHQ4nF0BDpAEbjlVaixmiaj4bluF+qrRwXKB5p93ec63sUL0yGRBIIBjMn36bcpeDL18jsH+Ds+3gx1Pwn3CNAtc3P/knVm27U4m4wWof8oKYQ3M5cHO55bB52N/TlWTQMPJ/sMvUmBNoUhx274aX1925HsV54qrwj+OxOMVOaO0Z/i+wIIUKpLcgmlgEDv+uU835Dsa/zJetfNh5PChKroU4BrVMrBdaXQqexTdkZA0fBukeaXunOsI1DNU4c3oK3aJNU7sG4mYHTRpA4wj6a5K12R2v/LjPQG4aza39xM6T+uUk1BllQ16ugbFj2F5Co2S1wRsPb9FS1OGIsaS3Q0tTJKRVAd5V3mvP1yxYtIDZ9SVkGSkd6u3KdLljQcl6PtJEoLiPD8HrQ6BUksKBSGAXbuYQ3f7dFwyJ7kk6BvRdYUe/4sZPnEuEe9GKstfB2UCjUykO1AQhJXCqE/9vvIqR8Cmc4t9QkHr313wBH24wBKoshQyua9s3jdZQPma9ljSP7qC7rkvhTDrbbn4+RJQw+kaxiZ4vLqK0n+bvxkowU10RoWV+6MNYKHVSAJEgHATuojQ6BHyVT17Lca62etaWGDb/d4vUZZKEb+iBxhI8Ronloqf4vR488ffTnsiVuih72bTIpllGruAtd5dViT170w5pgxT35msOBmLYigbYZybrADkcyZJFsU4BRfvxj2gdeqYKZUjddQj6nCUjz4JKQd2LO7NfISQqJD0Hb4gvCphVkpE9FbhIbRxsW6rRpI9GwERl8EiilH1myEaFKNYX3RacswXgakBUsfGGeYTGfNCKejUwaXqvB+8yFjxvoTQRfzZA5/fiH4cT2XO0oQ3Gy0ZhnMGk1JoKAAwyS1FPLpHfVbUvrdkE+GqOmVCtvQWT8GrUmPMmgSYe0HEmF35CeD2Hx2wLNDFqh+BK6CmXFxQBoEWqMoxpMwGH9+NxJKEGWHXagLhMWYRhUnaWYZOWN9VMaTp8Y6HBVtyBSyVFYU+XvVzH/PwIwYAWFFQ5nNUHxiRSJA/5rHGFBORctTBCxPGzEcUyIRZTtWfKnUd6HaDTT+1SG8uYhT/R5AvwOdxkehiI1cdWfxhuu6w2hACTGp2/5vNFKqIpnIkma6bpZp8Tw31ZYDBKzhx6mR9QzOe9YQ2r06GF5gaO7EaIPOVQW4N80kXHbFGlJW8ZHB/Z4w6m9Pv9Jas3BnEbsS8s/IMB09V55cmxjDl5Yv46khUMFEG29HmdYREzhP0CkzjQyCVN5WlZcGyT/FqoQT+OwEp1LxHfp9KhEBLWZQSgMRljeGtToNBwoJ/BuCjE06MChadZGNinLG+YVTBTJR/D6SSvUwSpirHl7RcnnobSN9Qy61b+KoSC9F4xQkinY1RawThYtIWMTAXTyDzVcIdC2P9sX+kGUAdICHIvrxQyRlK3aj9CDrdH9vsZYukMV7iAa4dHG3yxzHUe0KSWK/GEv0y0SnLSiM7sKAkjXt+8aj69ctOCjnON2iOCdK1s7iTvwPfOXFXRT8ARUMPhT1PMvGYf/WIgk1G42gEyJUnZafr1y5GEKmDUu9/lGxioSOroYGleCDcDYWCyJYakoFhMEfXSmPWLVvhzx4i7Gxj+XHibz4Y4wIRt8eg7g2WJAK4Xk2UT2hZdDaKsAqluI4pbRj0/ZJc9jcb4bXJ1igW+D83APFuz9xAT5I+LJc9TCkiX0lqb0/8w59pj8ZXk5fMgjQkWo/ZPmLTKzDK+XROAqhJJzmLtV4+AHm18NgJkaCFlb/lN6LoIAdUFaqEl7ah5OTyrTp/ME18XASuBD12l8RAIiBfKg559NMValpsq6xcsEj0Yk8Ih36+fUCy0IXx600XhYxaqejJyJB1ILByZP9z3b9PvkDQ6A2zde0J8qzP17n9X5jmzI8LrHebnobuwhesvos6ol1vk6p93yEibLhZyv3fIxOuoN/KZ58TcdjHH9Cst8abWlqfFk5mftOujxpRKHnRB5p28STeEmb22pGPMQe/XgHaXdcgaA/aiZMQUZcbhZfD9gF0h3BKBdWkfQpMdc55HT5/tuoHXSzwRRRQP2UW5NeDqjJmwd8hjBYlQsiREuXo2Il1DtRrsBq/fWdJtbiMRLK2yNsVIfcf4TEk853df6zHLwBN6ulF5E6l9RsxXn4iUbG2+jFtaWRxISljpJP4hGN8/4z/+e25KzuBKbjA58RWu+EKU2Qi+w/MLgyxE/0Iol0O8ff6p7UmzTXXpwOkofufsbTSzuBIsX6ixDLh5ZTqCqa0xaJGsxB3OrnPBw6tiM0jZQK6I2UOw0IKG1pDt0DAWvYKVQrY4563iF/j/T6aB6NKcSHJyOK7bsAjNa8MIvatVIE2GZwOo4Dwnw3zr2od6z6EngtsKASxTHmMbYKkH4oXJQ8ZRahp8O0jYWcfUOYiOH3zoP7G0TcDoi1rIhsGah4OB+07qHsDrgD8qGW64Avvx7P/TKGNz9aOMe8Mc9NFxwP/jIe1T0Xv1vnv3I/CgEGeYHYJv1Y4mSwQCYVe3D13azVF9c4DfNwFIVX5kuonC4qSFM2BTs0KH1qg3AMExvNyj31AeaYKvIV+m5tBB3YuOFMFlWzIcOziUhQHi2PyDuTGDXD0rji04T/zi1AybScKEXl/NpNNapwECj3ZSrQTIOQ1GJVl/3eAKDS1oFfARI/44vnGh06vunYqmicpmRflmco3fgGkQOBrktvEYWBJOQP0OPk6WUbNekTi5EsLOQZwzVUo/tZZEUdXHzjYKQ09Jr/KtzMe0OePds3LNuBAnrZqNmG6/ijrX73x6GkBv8vGI1kVCEZGlwLevdsKE/5Em2zBJzAzRORq1V8Bqz0i7cEcbC7PM5J+5BhzycooxpjxCEl59g8MNLpvGzJA/bYzYTV1wU7ZJoGRWXXMrLPmLCY0sDWMdwYIwU/XJ+7ERL6bdM56YhnlQDY8lbgZRKw5tgHrLbHRtqub9zD6t6g6x8t0HmwLWxiJOnCIXIrMK/qax5gGVLXyqC69hUsAA4+6+Q2Y5AFUw+5qIJX0dcNUHGWKJw78kUgt/2PFuwrW6knckVJFGWWjV2OR84kc9hT8Qy6oOJPtIBAoRzpDYFALnLHSi+2hKoqh0JnFquUqU9nAYyxPMySuRZYsRDp6pSjhM/IwKL0Mtq5QwqS5YJRwxvac1x4gs7aje93lRuVxhsoqy1G8ZECozYsXJbPBfOUj+Z3C8wYg7BulrxdBpzUGGI9itCNw8qtngfJ+cJi5vaAs0xqcg3G9dnofIm5TUMVpx0eQyhWg0FlqkRBefwls6DvEKUJf2rB5XhgTkF5mYk+tik1csuorfUpN7FONB9MfyfOGfTm5ohDAxNLlK0UVk9gnDq+zQ8+F6qCc5OyLu+Crob0wicsrmhcNZcF428ZdUYtfOvAME8BAqa46nMLtxIgqvZytcCNLtDKxsAKSrr/+L3qeijCTC2kdF5XNXiw3RLqpx+GsqjUN93QbFyymK6zeNyLHa5GHuv+oXzaSRgFYx0AHQRaEMzG3VKLsJYe1ji5o/FMs5wGaLfxsVINA68CV/IxEjmjYXFLjGuK6CtASZUHqq1KUaPF4s76MHhnVhb840oqFGghjsHjPuQp0pDAvlMSXb72HBLyVyOan618tKtUNzHVQUWgDREeZECfKl4TvEZbbzdHLwdDU/Bna5BvP28sre9NCR/HQLZUIpP27bbDwPQ5T/NZvUtTArSf0wPUUIUxcRL1XHNRZdNIeQjf+KWXYA5/L4HcvgGzykqZuC2PuEsmQJL2SOEaSqeMbXbY5I97To1T5MvLkTB3IQbc/fXfXXfduukUIh0+bIgbCpy3bUihSiF7HAXoJk0yUgfZ9Naki5kkiuvq/U5C+C3hPhcj2za9E43UY+0yLACI1dVi8yFXl7dddvbjJmg+ZJ0d8+7OO3/BLjjGuAxzFnQRVd8PIHV/A2aZpiFxYm4fAhVoSvfElGItssVAM3eocv8F3ONnodznRr0UuxqwjVFlLqJKQkrLOR2qK7by0ZEjSmySxC+4n2MMjyG4nDcDxBG2JSPs2ZUxB78B/J3VFMh+CbGOyIJ4SmkM+8oGmFc2xLpt9kQNaj1mI10x90N8dI8n6SYCgKdr9BD0PqfLxc1P0GdmR1k8/dA/4CHWP7bj3f6IMX7ad+tE8F0SqxLU8q0hV/ZVpBg3fap22eI8myrnPyciFgOh6c6AoF3jk7m5gQupoIYqoD5uQwkVWJUSYEIMH0UHQsS/iBRpvpXBrV1Y3ubGLYieBpHSacdmNTrFoPw25cC/igLT4LH6E6GaMCZTslaRmKI4AwPv2d99b3XdIJuMUoppLTgN/C9+vv5j/ysdJotMpjCcz1yuRdbV4dXG9kDDCtLIFRl8GqWwVJsnpY9zAqMAtmFfrT4WN5DcBmBLrvZF46ip2EnOG75TMAKnlyxVExNqApuoHfMdWeCnNtQ0weVQnp19w5pfRQDY5Pig53JwHW7MUKBj9adxUoKMQnREQESD8XgwRAJ77t6jzXJ+ykMbZs0Cy7T//MI1UJjBoPUR3EA7NWE2gMQ2+8hWHbBWOjOwnpqs2oVX30M+/jP7qgIcEy+pDwC97OqnZxSf6he98X2IMYoSYTdzKPqW8MfseGvhaW0L9shOWDOCL6O0ZQk9/vV+mwsGAOdaQHb8fI3GNiULJA3GL5G1rbbAxrFc19uBeULifAULKZVGrpHzc7/3FkL4mF+uDevbz1HLXXcCnRC5kyiLBrMZyRpNPk00Llpca4IXOO7SRzR+y1Jejdp8/hRX1FwS2vgbOtJdS/0YwV/LeQ4gDJc1djAcmGru7FWEFTyQVF7SzuxFNHXZdSS46GPFmAlyKKcmsE2Ywp5o4gEwK9Vk2Nro5P6K621wBqmdZhYSvbd4SEcAbHq2jdcKPUBhD7DUDmtHZKL+y9I/XCFcZp5G+yqkiyr0fakF9j8c9Ag/BrkbD4Z6y+z7GduaOCSNzjxCFWw3Cs+TsFjiliK9Rhfr9UOh2xORHlmZTc3hEZKGHYlrY3K6cBVQC7vyFMC735FyL50JFRWrc6n+rwxWNdDs2Su2zxzjkGWEfRKWpkEzezSPijA1wryWJvAQKAKqS8PBYPgibPPvTZqwe4gU4pk/RzTHkVm/RNpRk1hReQMLM0OPlmPCuEj+lFa4bxvuZFNyVcq4ftFbTui3qwnYEwEhX3ORf8fqh2aZaW8VYpOhD1Nf/ACb2CZyEFclGiVWlExetNhgWQrTrCht3I2H1lErzh9jNATUD4Ck6J3JflbPkETkd3asMDcZtACI0brt+/2c+flPBw8R0HFT+2KDLv4NPwYvjemWt2Dqd27sO/ikwP/8xD7xdSFyxSHM6CrOFVGXCCVCK7PTmR6XG5ijYntN4KgCe3rU33JrmXW2ZXAzU0uIfIxTkkbjaa5KdSd50vh6XzjUiHpfkz5Bczq95fONEcsYA+S2MBzsnvE9Dd+ckcUwgAOqQIiDnDTxloeEafa1JVY+mOLEe87ElJE/aQjFv8xaG9DYL5AsqykR9XmsYI/OrWRklf85DEFcPwl3zbLZ69ep2H00gBkau4E3RieoL6hLD1aZPp5hA4jrrJr7vFyIYRt1M1GiWep3bXUxlVfGEuFj10j78CPYy3IVaSYO4QX+CDqHpV1M10klxdqcMwfJsCIldeYvicZBlXIA8mqkgT7kWWvjkBUdNEBEH0f3RjZ2PXXj/GefOBrQ2TTk/CN5F6m5XbETUFO+0C/nNwXmoIKdXCVG3NVaCcD3wRYNd6Vu3CAUTMjbCYVY0lc4jUp1gl+Wxie4ruhCb1LUPE6RcktQV4yu/FgMHeGV+Q4cICYdXc1zl16L6W+JnmbHbEsW32ukqlq0/eUEPSETuLf6XeB2TYjjRZeGV0O+QBkRgyVg4qACpOl0Ax18Nci94VwaJjm5neusS+zTRb1JShSyTmx5QrIi5PXASr+/TBqkh0XZfgHaVdR45/+sJ0CPyREH0DRYUTKxZ6Eu7sZJxUX29+lkFfibejrRrP+vNvFAQRnpJlL9CN9AfkfFAME14Um2zluW/6rXyQXeesvcRKS6eek8J9pK1U9hsZDeYGqLLJGiv8m25FGNxFvPBS0zZPC/yI5JYhKGDX9eSDtBQoMnwfXp3m0p95wsv5XrNqFUaylxqkdm/srztTjBSIeHdT3Z5o4dGcbFJE5cxatV3vkapKg8kOB27goASzv1s/6UJH1LFy5ANrbUJ0DbHS+9TlOVAHNXD5FcONuxMOngNddhkZUcOlf22/NL5JSuoM6QoOlgZr5lkKQqxxLl4sPJOX8CckgLpXEAn/GoGizcVQR9xNedfDp6k22U7prrv7POlRKBwktPlH/rvgvqSgArd05eaYVPZa47zIOhvw/+24LybLXMLvRP9C/5aLqTCSPljaBkV3HlYzVDQMJgKj8wlyK0GDY15ndPOV+xOHqPjlEZ8/qRVwRRxwy2OXrUDfvADBtajM5XdAb5VloUBtZmHsSLB4NSPxXffwvOq3Scy85KeYLTIqDmJDtEgRkNDB9oqWlhGMDqLwktXTBDFmCH2LrQXODFL4hOoerIIiZ6tA/AD7QJsCg2z8UCYB/Xf3qyAfTrzJiXKnAX0C8sC+t6HQ4u8UXknL1CI8HgYh3xq1nVgIsrZkaCX5zQ2Ohwp0nu69Ed2e6ApBZS2/7WkqBfmgi3Mz6VkjZ7vUefrfgpC83RWB5Ot7DkEWRZD9Qj5nOHRggRpe5r5d3cndFnCzNhmACqzfm8IapS+sMcFONedbIrhYMAd9fb4H/K4qpgA8fLNm/YOwAmrl2iJHf15J9lFZlfx8cO7dFBxWs7guqtBbYRzX2sjuME/H8YoGUsOSASZSYiGWugH8ahR7HD0M1XdeGXsuJKv/AOZ6PFiZXduQ7dCkB08iJXK96sjO2QhFC5JVi3voMbjqFdACgcR4NCoQ15NIZ+VY83s4VJdj1wlez4wEID/PldLzQt0LvrMnia8CBfYy2LknlvNocNqDkkvAAFvQndQOjkdylfrGVRiE39GmQEAdzhzM2ukxlPTfhJTJDpvWEh7IwSxd+O0OG9HfiRoU0Auc2oYGE/4mELeTFwbdiG8TKJzJB//9MlSCbwDCHssi99pdJ/A+VWdgwzp+VUiEHuWKeYKs12/NZPfHo4GsWSgWx/uwe3LPaU1USy7jZrxRPji1SrtSo6VcLycA7il5MRnohptBC9rJbc6N6JP6T1dLAfw==
  immutable: true
  kind: ConfigMap
  metadata:
    creationTimestamp: '2026-12-25T19:40:43Z'
    labels:
      homeostat.dev/chunk-of: relic
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          f:chunk: {}
        f:immutable: {}
        f:metadata:
          f:labels:
            f:homeostat.dev/chunk-of: {}
      manager: homeostat
      operation: Apply
      time: '2026-12-25T19:40:42Z'
    name: relic.plugin.303e64a997943712173b86785fac27c1
    namespace: homeostat-system
    resourceVersion: '202'
    uid: 3948df08-2268-491a-9b68-61d7fa1899e2
- apiVersion: v1
  binaryData:
    chunk: KLUv/aB/7QEA3dYF7rGH0BhTEHBWxDnwEARzCILjjILj8lgpHOKhEIAAcwg8ANIpzXkPx9BtVVt97OG/rd6dOB08LvZlsRJB6xnoZ+3RJ8RJ3hWzmXGKH+M03wYu13ppEylTSgFiF3kXHRljff9xBjDo/hEcYeRnEcgO+oPOgzEIGw7aAAgAkERiYWGCheW6FwHycxAujAIIvX8ASZeh+HBpMKIcxB9U3dq21uvvro0fqLux+OKLW7/+F0C1prdOAYK8gxH1wYcLJuFyP9iexYiORpffyfGCXL1rSksQvv5+bUDePQaWyw++/HgJLwfBY4wR2mtvfbBxMHIPOnNxa4myF9VynXeD8QtHt77L97mX7COu5DFowMLCAkUV6Hc7dJMr+aP+LLw6tbQ3sEsUyGst0Zzrb+NKXH+b6iT6cq2P+AOq3SsAQRWVDz7iB/v7vs+/X/ERfyWLj3jkGP7eZRzGbSMvHynBMUf46PObhNd53nOW4/570JIslyNdbo/LkaTr4mqkuh7pwwV99L34qIYdyVxcj+QurhVXQTjm80L/XL/rPat84KBrSdbikk49XkYuz8Ix39t4hyFy5VqS5YIeeg++iyuvTO0VPchiV6JAt3uPRMfrved5Lq5E75Fg2ZGiEPnXki93XLEhi7jyShcfWfK7HBnejhyvR65ckLPVa4r3IXK8lly53X8++r7nmO9BL3QRDENhKAJTwlAUQxVxtcIx33fkX498ueHovfXR53WcTWGO+cr6/uPtyPBy5HctaS/YYBlAkAu6oge/b2UHHryNP9eALz6Ja+qLJdl3VFM8/BA9+IIrnhrHGzEv+vGGmy4PfmgDsEpRpTiBo0oFFSIoMvhfU6MHXeVtPEjaeJEMH1TCiKdYkMCyA+ZFr8SOIzz1SXgcXl70YJAgPNVj9Bg4cnjRB2E3dTxKvli++GBJshaXJDno6iD9Cix8JLriWV7EAqbCfXBThxdf5WZZAzKowogeTevV8WUQSJLhJVc6hFeHJ58kn5yChxWu6K0Vwih1eHt5kE3+5oYHe5A85VCgjDIv+h4/ktzxxVPeRReXxutATnHDgywunnIv3AuPhYjvxsfoKQfjBsbVgWtSPgwxwriikgye4uFdki+XJP/qIP3GxEciv7m46b34LG6SL14xghPwkehlNBHDm1zRs6fcSYmm9up40gsnV/TWCzfBLzzFQ0dpnfhI9KHDyFjxkYwXPQ/SOoyMb/FHyT6S8ZaJDBaH8PE2bifgJipjud7LkCHjubiit1y42QVIem/v6CmPIgoppGAPS3LlkuR4dZAuBhnEoOFjjFFrWJIslyRXrg7SqfAqfHSj4tLg8eKP3cO/+DxIf1JhRKg/uaK3YozxxGPAXKjyVENpKC1f40V/4hqWFx8cdRddkDe86Efke6q98AIHV4ABRhhhiCHGFTjgOiqoMIEUT55ccUVQkBQmsF74nuom3eQDUbSTdtJRdBRSSBHFB+oXvqdywsCAEx4xkozRt745wYCHwvdUECgSaDJEF0l4YQSMJhJoUfieGo0ujRe9vXFNyou+ssk9wcwml+PBFa7hy+IpEul+avSiX+GavuKz+CP0lEplw0Hc7Qk2cbz4OEAwDD1VnTixnqpRRPFd8cEwHD1VbzceOrzoP0/VJhVG9GKTm0P5ordc09M35cVnrvGu+KAoBH6i8v3ayudYwGboRc9RwT1x83vRczFgU8d3V3wdZOWRjv9I5pGOB8mTR+CHyBwegS+DnGL0HjmFj7LJ34werN78eR1nayilZQiO7y7qRYkSJcrF8aiMw7jiu7wOEkVdMCxxkCw+An9EAuEw4L+Q1mHA30GGPgIfhhwdBvwcSBeHAb8kX3wEPg9y5DDg60CSfAR+CnniGPBpkD74CPwnbXwEfgsZhMOAX4M8wkfgk2QSPgL/BlIJhwGfhXxxDPgjKfMR+DIkj8OAz4k/QBslymNc8EVvU0WSb5Mol4OstRVXM95q4aZKicp4jDvjr8DCTVB80VsotooreluFmzhe9PaJp2wThxFXOErLxIXkMO6MsoJhL2pv1wuyfuEj0d8gqxV8JPoYsoZRYUTfgweyknUNHCP6FbKK4SPR70BWMjiM6NtrTZmCx481VZ/cnlzRfzVVr6hXXNHnQNYxKozocZCVDD4S/QtZu+AwohfJGoaPRD8iK5QKI3p7E7/6xRV97aJWL0AeZQ2qMCIqjKi94oreXlFTVgyHCXLTjhGFm96L3oLAUzxe1PyiftHbCTgRvc2A6O0JRA/y+EKhD0u0b/h2DPFFz1zzM16WR5kJF3y2bq48+J+bNB78cHRzxoO/4qaMB5/FxU2VB//dTHnwX9ys8eCPPDV68El/8hTMg++DmzYefBtPtTz4QdzE8eAH4akbHvwjuObGg58E1+h48JHgHlgeFN+SwUciK4YYPhK9WNoxfCQCwreno1wdD8KQTIDYUQbpcAf4I5LJSo2SxUfi+Daug/SBtHnigs3kgt4AsIYtJJORjbKHj0iOEnGoOEZ80IY2nLgtpL1VGNGDOEjbxEeiB9/lWVyBpazHzVGh4Pgcr4NESVfH2yDRHtcGjhLti+NFOjxqdzz6meWjYYrHo6NJPsqSennUxcTh0ZdUDs9u7niwRHW8ZeIj0RQjam9X9CwCsTcfiR6Hj/51INlH4IM5vOAwuuCDHeLQ01HujidRe8EHX1hIlwv+2/gOkjlmx4M8SCbsKDS8YAmCb+Ml+SRzDLpywd9Bon/BErXxLm9TdZB8bZB8ceR4e2PSBAfJl5TDhRxxoY0ufMBtIZlYgaPs4SPxHfA3I0eJfwPJxIob74C/ITlKfBby57s3ypOPxAe5Wq7z9ryUF44R30YNcoVkH4lPg7Q+En8G+flIfBlk6CPxR3LkGFH8FPJ9JIYhydfFVeitGG6CL3pLBjcrFB+JXvR2DDf5imqQj0QPklULH4lCj9agKxKVOlzQB9QO5DXRQN1EA6mITC0A+/m/spJfyD7iv/z8X1PsMG1+o48YXZnCyKUOqQsgWGut9Ucf8YqPVC6/f4srLmUrtx/o1mcSXbn842WOQb9rK5P+lexvcdXsZJNAtp0DYNDnZor4HhbjyUNVTbGwdPifx4Pmwf+tKfA/jwc88P5rSvQeD0AuZBFIl91XEl0Bv+upr8J8j4b38xD6/UiNFeb7Ot7v+4kMvP/evQ+Rnv3vOfFHyT7yfgk3UZbrfW9TK5nyluzbJF8rrkS0K2UsV3yO474tjGif4H7fJ6DCv6/lEj763sZTyCQ++mQrVyyD+Oh7ez3SxkffcyQQPvpCP9bUaHS//2qKVGG+957c71HS/T4keSrM903KfPQ9SL4c5vtKGvHR9yLSpsJ8n6SmjnCYTwkfPampIBXm++/7CjeH8NH3n8eDUKmqMN+DMaI8xv0eVd3v24mb3n/fGfBU6L9PsoSb/F//983E//uegJv1v28QcI3978EQycSKzuO+UqeDvAkL1PWDAcf9KDmOAB3IbloXV/ZBS3begx22uPqeRfs2LvO33f33If9CH3GeF+pImf2v5FVH8h0dAiCDHdb2D8QC2KGL3mANrZt8+WvRvi2n4LiyCSu6ie5+AeePeiTfC3YkX+tm9R6swljfszCCzqJ3hdG/vvf9YA09sr6L/ix65ecjLvQRZx+07ZEy+96HbtbnHuyQe88r2UfN4hCd+l5O8T2LUzT5m69swgp/K+ztyL5jdQ9Bfe658vNRDRkEO+RIJ62P+C0p8+9qyRyJhreOTb5g4TEO0H3WTe7bIz/ro84Kr2wZ8r33X9nyoy/3LUK+JZf7vvZ+1ytbhnjv75VpX/ZRo1ZIfS9Rf5F7G79d7d5ivB0+iz+SlFSMpGtv30e/29+lzthtgGpLFOjaZxLty1V8bnIlCjKL1tDfPcq9FVf9YIfck7Fv337u/VkUQof7+h0Z+qg+325ONBlRllsf5duzuImu3PrVxU308qi/4iZ//XT4+/ltvJY6b7ujgHy7OVHF2M8qHNd5neVsOfqI47x6O/vdO4mG10u0r/1+NMkNLXFDoRL1d/ERx3Ffu/eW5Mtxz3HccxznkdZH3Hfk5yPuASP39uv7c10vAAaNqL3+oMvLZ1185OXnPOhh6CbX3POzuLhZn//dtM//MvKU+PwkN8HnZ0/xVBhP4iMXSSanr1T56CM1yZEvluzhI2/CU1N9E4X1w28SZbldon3ruw09+oXdo+Pl0JXLPbsZ+mbiI1/BzUf+9W3cC3VfFYVv431z077n+MiIj/zFEpYuPvIHyRUf+YtIlpHJeEQSnrLMblruwY8cgrm4/UHc/N4fCDdD3AVzUUs0vfU5Ev0ut8S1z4Xekuh3bWTh/Z7F1Req9yuBUHGNfX8fPJXEEZbkS/LU6IVr6vvIUycXT7mMfv3BDi2Jutiv1x/08CNf/va7dA+j9tFgDT/SB1R1+0dudu//4qb3/hyJ/kXH629JtMf1B0EWgXAlynK5/8ZbH/2uffYUOwxqby1R7kNvvQ+RPWQst3sWV90rwR+1118O4+8yjzSihTG1tytJF2Uwrr+Lp37FUysO0+8/cg1ff47kC7LXZpvSEoQv935tXBmGleRrPcVBt9vtduPfTkAXjeEProjP/OG4AnqYYnGY7xe7TOv9+r+3ZCXR79Z/N7tE+/Y7muR26BK3e3aT+65E7bv4yJfsYERZgPTbuEeyj+pzlvxuJcXvr9/93Z995CMPv0dfrj+LzDEuktZH/h/5+cifGP1VPuXF7rm3H3rRgx8+KJJ9U8iTj/pVSBVJheSbQvIVSb4hKAqBlezrfWSPF9CSfTmyI/9yfCvJ11PaDuGvP8hudkr0/KCIZDI6yrsEwteFY/z52boZ+si7HEM3+/lHN1dW3OyS5UEPm2wx5Bh/fydG9Lv+76N+l//e+/r2ue8e9Mi+HznyUX+I7OGjlxDJ9yP5eiTfjuTIb/RRfyW91PkG+txVAJJuP3sqdJh+/s9NdhlzcSvz7ebEE2OPKv6oz5VoX+5X3ET7rnw/WzdDb/9z83v7oZvg2x89VePts7i4KeNV3v7LyM0Zb7+Hm+PbJ7lJ4+2fPGXj7fvgpvj2bdwUvX0g3MTx9oO42fL2gxjCzRve/hFusrz9JLjmxtsSlfEXd+VHFoxouFKugC2kqPTBR93jIFU+6v4G0sZH3bOQQPio+xskEL5BOKZ7720ctEEy6eGo7h3wN1bQKEk0RiBZg3RxmH4ZJIuPulchXXzU/QzyfdT9SL74qHt77YfP4sqWqb0pD7IIZPyUVyFRlqvylkTHa//dHEu07/hN41E749EvlPHoCD66clee3ZzxKyWq8i4+6l/BiLIAYfFR//g2ToNkH9mfYa99GSDJPkLDa9+mjiRfS4avQvJlcZXyNs7i8pUlpVzxUSeSoY+6D8nRR92DHYKk+HFMJyJDJPuo+4+0PureI08c05WojLm43PvbVI7kW8VV/dBN+/2jmz181N+/4ibffhZ/9H2x5KgFI39x7eVb0Zfb7yT7qH/s55rimy51SE040Er1JgCCKiofThzD34M04hjuH7tcYXHV01Fuv41bYezr//mIn8WVl6GP+G28SeYYfiDv1gDYj7aTa7/Jk6qmxpG/t3/it3Fw1GEPT7GwpLy3P/pRQRau8Ruy/NdU9116yMI1fG341dT3XVW1YbCrd02Zgvuxpv6v/a+mRkgYR9f+R+ZUGPtMvnxk3yOVcBj7lUzCR/Y7UlVh7PetpoJwGHsET03ZVBgbxEf27TPX9O0S5VtQUJMlPFgkot5wJanC2JfCiPbt2kdZjGsfJV37fWsmbvrb7yZu1rfPk7rJbz+Jm/32+Xa7hTHaUqedXB5NWKB2bgIgymDc+uym9/ygR4IdenFRyw+CHLr4g3t/S/qDLgJJcrvdbtcrrY/qgx3y7XbTwcgikL7MMZ1100u0n1m0Bv7i2kftrW9Tbbwj2Uf+LP7gytBH/ba0Puq3cRt/qaUOg3H5drvdeABx3TkA2R0D9gc/EHkKHAWeAVeBr8Aj4BVwCfgEfEl3obnQW2gtdBidhc6iP9AgaA+0Ff2kW9BVNAvaBTwtReegVdBU9BS9gsZBx6Bl0CSwtQm6BH2CTkFj0S9oGNT6Bm2DHkFf0TVoETQNegYdgp5GQeugnfQDHAPdgSaY6Jtb4SUoQPcAhx9AwL7cLYFQ64BdNJmsddbCIZiHInzWYiMiOwjBKUwQOQxh1AD4rMVmhPD5qp2ymGtGc521UxBOZzSXCQinsZ1Xi8eMFrPZYjuvFiu10XhYMZyWi8SupEbbOXe60DrhgbxFD7S43baQIgdfrCEDl4FAUYorjAFmcQPjMhDo8cCL7jIQyNXLQGBfBgI56Ha7DWSjL9DJ4K5ckCDN05yt1rq1IbY2FLIhr7WGXRGJQFDEWStyEY0qqta2SOz2FrFoa1vLXEEQrCBora0gCFqO45ATQRAMwxC0tTIzg8wMglYURa7ViiFnzmtXW2213dW6t4PuDbq13W291trtFhSJITMost2WOZFovdlDkdhubXNKiJm5xRTLLBJFy4msiFsk4mbIYBltRd3N3KgSchyLPIasEgqFQiJmTmGRDXU3MycSHQOugcpcq50kUo6Qa7WTFDIJ5B2kGt7STGIS6yBxDlIOlxYS3yBxAnhotVfM6ar50GxnDQErJBGH+GOPO07PI5WbXUQPcKDmjAB1yAh7RoD6M8JAnRFmI0DNRoAaqI0wEGekiWYjDJRihIFERoDajQA1EBBQNcJAQEBA1ggDAbkRBmojNtoGzcy9Y2txZwQ0tEutdrbgsJ360GjcYOOFXHulY7Edk55HZrCtzDbtOjduOgAeyLVpdDa6qtzwauTgLkVdY2StWWyndqYpNryVWu2s1U4aM3xotVMfmkjGjMdx7RnduMJ9g6h2THoeCbF1ZpvuWDOr3DTJ47i2jC4llqTTWJLTsuXmtmlmtOtN5/BEHzGZK52dOzNaLfYzO2PS84gK22a2aeZpm81pbW/6xQttNbhxiGT0iROruWw4PrYdbMcv1iqdY/ORwWKOzGIvbMWUFrYih7Z0dqYzmusLuU13zWgzwdNgjI7rzHHJkGxFHOoaSaPdOe0x2F6dC9kyv04bTebq2PbrlMVasJgZLZa2aidPDe/pGmtnUXt1kW3XndZZS20xqQ/PLBaytXHTDoZXuXJ1G12IBjeLqCvbvmnR+zhTZkaGZCOT0Xh80GI1MVsLyQzuGyJvHRdNhiOTAATYYMvdMNlps23TnNNdTxlOSyaj8Xxs7U3TeN4RmgwH9w6R95nGakg4ttztNs1cZefPKePYzmotJJYGm8XsER+c88XZnbY3/cPrzp/aacOh6eDmIdrRtjNVghOzQ3vNWrWQrQ5Wks58aC6ubZoJns7Rtp0YJLRZxxYJs027tC0mtbVkItsWZpv2eBpHnzi0Gg/H9gaW0Y02S8/O2ksWy3F9bG2w2/SNfs1iMMvWBqvUaLRBnl7p9DxS2dLgUHoeqbXSrm26tthoz+gjMdiM5urYgsw2PXLt1VO4KqmdPj0cWzHsQq7WoE7bdFpk26t/tb16x/XcoblSH5rHluOsTXbitGRcbZ12b6/O3V59dNO1BB5XjqZjjiRDkinZ2E4eJamPWeyIj4ynJm2lNtq5Q8tx4SZFObieNR9ZrAXrbD5pK7V1LlytW7gqqaXMMTNaiJG0bSemdqaw1scMg9F0XC0cr/b0DR6L1/oG1/PIrJXjSnJ+bNlGr7TrTHJaltE8rrSySvOkaY61PV2D64wWs83ONMkZYltt6ezc8TlSa4VouM4kZ8iWm8VeqY2b8Zq1dnZoLg+snbNYK53RXCHxReOpttY2nh5dKciWe81Om2VAWqPxWFtqo+XYWusUrqnt9Ok5azE8aZoTsrXJaj7V9qLlpOdOZ2sdcoWdtZjUdaI4NBFb8HS1eEK21yymY20zWsxWO39iYjwt0NbaptMhrjGpjZYjYgv0OmMyHp5WzImjpLUj2s4jLZvt3PFsM5qtdda6WmuPqxIZz1nj2Ha2GS2W8tA8LvXhSX1oMTVarXaGnJIXDcdam6fkfNFclqt11WkmeLp52rnOaDbUsrU1c62dr9aZ07G1nT6y1g9nO3daM+u13nHTlggeN4s7thYH4QdynP1qy/SnVs5+tc+hD5W1+naIyrUrIMvI3K+AHY5ucg++j0BR2YOEv4nL+RMg/sRHXYmmfrl08VHobRzkxhjrh96zX23XPUtoufLto6FnCT+ye48Mb4j8LjiGytFHYIn22BsKkT85rn0Xf3hcht5aD/zQg2Vqv2+otCTqTy6a+rUfKrN4ctO9C2i9z+F6z5bcESLD+7nZdZa978vlkI5yve9ep/ueJq71Uei7Dz3IohB+W6L22mv/5Ya+G3qvQQ5jP/QlWqGEniUUvRWVPG6obBGCjrd7+7ZE70V7VK4Ofyr03n+ljv2QW/ITwiVqv+uyeCKuer4bcgx/iETB977I6KMsnoi+Z/BDb98rdbwXlSj4oY/4K1Gv+yQ93w19xEW87x700PJ7zxKCD5ahUifIBb8rUet9kut9V6J/O2s/9KzS4trTDZXMJUq61pZo9+ImB1UtKhdu8i1HN72vofgDDZW2fBYfCVFl4CNbn4BfnyxBVbc+WOp4b7+/W/wB5JGhb3FI6MGKhZs1eysWLgIBut6D3RdypA07EQjQtc+FOHTA5wuSKPhAtxOiK3t0uueLduW3RRMd8L8HKoIylFsfJL234g+PK3vA1+H3HvzCFoF4b8EHPXFI9/yeKIR9LlHwbb0iiyeWrE981EVpwwW/E4WoD74l0R7U++51vA9535V2iyZk6DvxB9D1yjDyBUEWbflVUQhqvyvdkmgNumKPvRULjiEJYYXoXlSioe/K+qRe4aMh9UNlD1jq2Ofr8Q9ufWuGS7Zo4t2zlDr1+bkSrf9chj5aKTvylty/kPFyXPn5CBR5zB7JoVAoBIZCLGIRnSyedN/CH+K3LHZCOJJ7ccWVPaL/3m+oFnrubRwEWQS/I8FnMu3Lz5Et3nPf8gMsRx+hPfb+5Lj83XvvcWT3IbJ7S3rPYhH7Hpm2/Nhxv9f56fv9DZdv/VD3PV/wI9EAXJ2074+OLY/k4EWJ0oXLO5js4bm2RGkMAdrB5a8k0AXDEBxH7rmye5AMvU0FQ6OPGF25XK58HIuPuCO5Z7Kle37uLdnSlUK60sUVV674qBt91L0lder3JCn9iY/Q1G+O6Fei0vooJbS/UpIhGCJrofe+J1SmP/V+39db8dHooj1J7ve27J5LtL591D4Xdl7Zg8RySfIR97bM6anpcM+XK1P7flP7nBBf+fkoiydgSliitVbB8L8eJPWbuN4DKUklOrq2lra+Nfs9fbl/wpU/tvypt5YtQsDL31PFuCiNyz/e7sLlt27WOgxydbrXsV+fK9Gu7FG5OvaTXFty7/JcWaouGsStJcgiEL9dW6J/LZT6zEFcXK5DWYtTWR/14XIlav9JtSTfdxPocv9Sn1QZuNk992NQ1cLNrtSx3z1XdqRlUQg34eo4ybdFIdzz4EgepY1bgRJW4MXt4bkVCzf52rdMbrcb7kNPAd1wv1LacosmJYuPsngCdowJlpzhSUBsfkaOEiUdLwuARSKgTk9HuXwZ6Adf62Qpej8A1OHv6vY6ygB0CVu7Sx1+oNpdBNBJID8Ovt2WiDFWLr8ftZdJ1Kb66zhqa3X396/+jraXNn5PA1i5gX6g9nLb/Gt1UvYxcWIJkJ4kTJxYcru1+jq1ZCZO3K6Ng1z98g/bUy/Kzy0CeRbrqqde9i6AFu3Llcwx/bZkjmGg2kLaQxadZBd/AOAyx3iJ1vcnw2hJHl5LHX7ndzCMALj8PxiBbPcHQH6yhyqMqF3C+FFhRL/bZCthDKdQU3i0PA1wDe3k8nVybZxvjEkYpTB6aMEYwWb3FBTIljfQrEcYbRRGfhZrVgwDkfAZwY5FGPu5H+iCLQ4A6HL77Qe7P28xCF8hjOgIdMeaYnEYfn6XHFiBhdTlyu37DgOQ+y7GJVAYuQbI6B4N+dZ05cdcjPw2zpFAF4vbyN8HPPCj79eBEf1u942CAxsY+dOAu3sRYNf3t10C6Ws5pj4GRluVGFNM7LcMYcuPS/X5xgF/EzqqvvflClqwnT3lAmP9isQCTkZOAUf0u6gKUGACEni2EbhBwB/9Lliyj6yPGCDFJwphH4lBuEm+VABdJj33JD+XTDKXq1rKwsuVLfzfTfsykCou91JcrgRCxa1/gjuFfSenaPI3tmSH4a+k5QEAYWHMAgS11ilAfpDDMLoWLBZB+/o3k26LLIbRn0Uw6hYjb3FVhtAXFT3YPdqXawBwQyUaevBZXIW6NllBsET9ikrUI20qV7/JFlc1iyi8DJnQJIftaQBBKCOLQIBywF6MKvw8gPx1CSv4ucL4+wv5xYiO/YQv9AC0HMG9fa60wj+wxSGaMI5YKkx9JvmZzEGEccVHdeQYkoOcMPbwUWWpKb6pJNBlkQhfYURfbn0mtVcLgECX3XS5fHnFTa7ryO+CXHe7B7vbkfZ2V9ZvvXIKz7N/ObKv5cFY30t/rkz7cu+lLW0JgsawGwnQH2zRV+5f38V+G/8BYtGFDoly7/VBLuy+Re67rly1YrgBFW5yF7pHMPZ/kyEJfLtt3G0A2qCKrvPaVutZz3tr33pe+VWYWjuyb8g1/W5vmKJSbyimWPuc35Brav6irSNnqxf8Rx+F4VdTtt+SX2WpKVu+1LLHSw+ScyDIfv/31ZQtVxzG3390s5YuOG5Axcp1iYECeO7PjNtewbjekBolyk94m2tqHcQ13Nv/6W4/R9aAbrdHALe/UfuW/fnBWouMt9tF+nb7v65dBZ+bqNdaS5SzJeq9tdZa2721XcfZt5frOg4M+72X6Hfde+7b8x7s0PM6UAgdrvzSeitHop/1SNRe1D+tt+MeZBFIV37vkehf7y2Joihqc3iul+R6z91H9nCUKFHWcOt7PbU+GGoQIHNNCOzLFmSusfXyN/fA99b6lrQXqPsI0K5YYb9rL4ttK8kkkDcCwBDE4gm3gNaJEYxBuP9BFpcr3/vucUBF/Y/7vn73dTbe2R/2cuXHMZZ79lFIh3tSp3vvqyiE+1CJpvV2H2pyueci3A9crhRX3YtCOlKURIdE+7vftyjke1Et04raG3qwC7GI4n5fF1ruQzc5a63ltBhbhIzX+/F6H3q/aFrvp/N9/Sr++IR87yW53X8k2vd7jmzRpqJ9f+pFk9yuTOut79ZrrgrQvvW28S7CYtEFqWPfCrHv9uMae6sl0a+l/hfiHriGL9D1wXhtPQOI1rc+Wnn9XGB9sJJ92VPdc+9Zz3pE2JsnOsoNFlF4b+NfTS1hxffd2350ipYjQt99qLTCR7ZFiL/3zr33XqkzRcsRrxIlSpQoN135VRj7XPndJhqoWqdABvw/h/HyBHcJDxySICP0kfWRC9gPNun9XSahr5fshAeQ9w7YTnp4m8QCEXzDpAE33G7QgCCIQQVVyMJN9w2gAYUgfBGFHvBgSRluvLdxJz2SK0z9jvwegkkDgGzggy2+oIEcdMCJMW4awFUoQxIaMAQaWHEDL9xwhan9TtpbHah6hwEII4dA/+npMW5ab/2Rye2Jy2IRWy+Lq/rMNS0lc0z9yoMv6nv37a4KL9gCFi7zyMX6Tvptst4WgZAuc4wtv3Znm4ICXSB2iQXGlDsCLwj5osl6eQZg6KPvdvu2yJX2+1rrqe+2aN+KQti39XvlJRkaCGtxLRQ8bOqSIIz29tmbvV0/AsvlfttcAJCZu+YPgs69tSHH1P/h5OejmobRxyqurO238a5R+MhDJ5Pc8AZOagZ8VN8DI1ozcOv7yq0e5XoNQDsF92CLQfAA+PZbcfXsxSUBFz3iEzJqKeOSAAc23r33eT7qyimafBH15omOAqRL66PPYTIwsjfRQLV6D8zgA4oRrGoY+3I/yOAa+Pm2R2CMEbUpmHYVyD23hrE+v399bhHS4srLsPrba+1zQtR3D4EoBPabYeRv6Q9vt2HkbxlyXRRiyHfbe7oQUiAHtgtuw8CI2stf8oub7e9e3wrXLzCiLEucGHGAhY/Lz1xyccsVS6PgJZljujB6qjkw1jjJ4pC+7CMedCFyDNdLqh/wJFzv2q8AD/se19S3RkD/mxfGuP7MAzVcCvBAVS4/XyeBqHCNk8wxbYHLFQjBFUEP+LsSB1f0yDH1xUfhrWCS261h5IuGQ3wCPLiv79W52MDIoQlAoUNwe7Cke2Qy8kWdYKuB0caXPDF+HOPouGTH9R89ZNE64G+s4Jjq5FYSWK4w9pm9/avV4tpvKy4Nri2B2GttUAXz2/94ZAL2O6GB0QkgMLHCWcLbz5US4OHPzrZHYG9fGG0X1x+UwRMXH4Uoy/XvaxWB1CujvwJg+Pdn8uWGPlTaKnzkFhijuLfbz7dFIXbJ7dJK4SO/XVoqOMajjKh9cv0rAAYbBRXX3z6pKa5kYgX37pVMrEDH63y73SLAw98G1VRXMune30KpKVsy4Ur/jmRH8dso3DqKv0kLAjft7fpbKcA12NvlO9ZUTXEPWrJ7rqmWLomw331XcuUSfWO/s2giEgF0k0WTWwTfcGVLi+AG/mHo2ucKw0MENGiSL9hiEXwjRlhJe5tsIeKrMFcENGhxCFtyheGBGJVEV27JtguvXwccMPYTpBBDfaDLXMNJuHy7LWnAqPLUh6quylNjheGeexsguKY+9yuusSs+Gm/3XgnFBlwgAPrJR9yTKkAF6XKvermdYmIFOrrcO+BvrEBvl9yP3Gzp7+FmS5d8LYuPwAqG0Qcfca/imCUPGHkMdwQy4CJc7lHV5d7FAQBdHmBze03p6SiXb7clUYx9TX/uXdzk5/7d7Oeeu+CgfF9QpXqKK4yT2/bBj/vOiquuCh12PoaRextnFrmSb7clXhjt56PqBAXq+we+uP79TqphDHEM/8cxfIOg+/zTfmtpuwo0LBlltPT787jdbg7gAeRdczvDyM8gyI9a+9U+i9Wrb1/2QujYr+UU39f6VnBNNJB708C6acnPR5+POO7LMJYtQ/r927693/WyZYh/v5dpX/9+i9rLPV++LBbx7xLl2gowSN+Svb20PmLmmBiHt7++W77dbjcZ9d1H9bzAiPItCAspLj+DoQQnuFwCdecAxcg9Gt7uvQTBRb/bvX/3QiyBwMgh/m6A7P72U2FP8Q0/i/5GgCAIRiaZY6BcFKjClQKjKIGxvowIjP4qS5qM7WJwHwJTvEvx29e7fUGVKsWtfcM/1lQ/AQq3G36SD1zjPT9L/VGTJXA3uQLKrcIHTzy59tFugvoVtz6UWx91Ly5am9z6aIXCfuGmv3+5Bh71KxRcQ4ASFlE00MXthm+3mwPG+rWJm1JUJzUDNYr6oYfhXbAeBjfxUT1dVXVCUtkE8VF9L74AAwy/blKjcNNLJ0N1UlPeBYepD4abLoYXHoaL4WPUm4dxgrG7O7heLuHhULjwLsC3VsSt+Kg+OfqoSjGKLlqd3Pr+YrjpZUMJo6Y6yGHqd+FmawEFCy24SAIWPqp+hWMR5N9iNXA/J/d7jiMbDB/V/0jyR0j80be9IPsLH1UvW370CS7XVrj1PcjNpsKvqClRTYnKlgKMmmoqwqipfuIw1ewrfFRfCh9VE4xoe5HqKG6325Kb+t0FMTwVuukeQte+/8c1H8dYMK4nrjzUgxKI4al+crvdHnBT32/ORAI3Hpsej5TQiSsO5Ky4Ap0EI9peSHHrdxc8xWDcbrcK3NRvMozhZnfrOxM3Tz5ag6d6+AW/foPhxE39DsNN+/W/5z4oisB9FVccBEa0M3DrcxwUPPAemApmuOC3uAL9dgY6Cu/W969sVh7ZK653U27f7/YFPQS/OounugmXajBut1uTG/sp1/8EAvly1HGqYxgPARWdkuIu0KADLTADC4CQxRY33HdtvMvBGHpWAhxxqEvQ5ykg+yzcv/iovgpG9EUgP74c2RBtL5wwoh5Gd01BgW5LEL72u2sTfRg1JSpZjJr6fIyaGh3Gv369uclCumiPHj6qIRIlXbTH9cJH9UMwfiXaXGBx6zcXbqI7sAhy079+a+Em9/UbipuozEvrI39PcVD9kZt86+/gGq/80bcrXzimv9Ym48lH9Uk+qt+3vXjB5R7tces3GG6iHgZHetFftBXc5FHfw3DTll+VwqstGgDZUx2DJx+4DH7gAhS4DX7g9mWxwQ9cGwfqPgDoWoz94Mr1z3/ko5Esx00bI/5/vYe11okXIS30cPMLt5b+pPH27W7fBowMxrUX5ELmFDNMffsfpz6GqaUF2MA15Tf8o5vd5V9hqSm/3W43B9ykgG5ObvhPI7PJPLJf33IPln3Y0gJnaHFV+3aXC60FqtDj+v/LyFMqh/G37wNLFrd+6Drh1u8u9yhDeVR1HcoHgUILQbjZXQt0gLOACF7uF6N4hVufhxlufXvFcOuHLueVSbiJchcX/Rw3UZUSL5mbXek/hJtc6cWt73+EmyFzCrfaFMlh/FVO7ODWR3tcZy98aIAt7WUwLntxvQFWuPXRFX8l/L24SxjRJNys76+Em7ZUGXGzlj6MqOr6f1dVU3zj3T3Crc9idC3ywVhF3/339j8f8RNG8LkPvfeW3OGKyNANkTjcj/QuyJUgicMVkd4NkTvcjwxdIDgZQRRQjIEjW4Z8X6CrwxyD+uW+dFkEwlEww7VlT40S5dZ+vms//a4tmX1wJcrERbkOrZMorn0PijFc+x0Qrr0FORnBtZcrvzHUtQVV1FS94f8eLjUVek1x0DgBLa7LE6GbfLvdoDBaKMBw7X8+8t4CWF+Ma6sAK/mj7+cjFtQV325LvjD283PfIpB+B8EasthVrOUP7pv0no7S4hDv9leSOYZ7sIaVfPGR/Zdr/bnvZy/S7+Ij+z6yfUnXMrn1UZZrv57ctD+usBjePoSgG/LQi49C33vv7yRJ/NF35KPQN9nDR6H2RjfkAA9cf9Tlhn7kJmpJbqKhKvShd7LHyQc3veQRCj2Lm92HQqEPhT5U6nCQu0CJB1XQ7r/nZ++5e7R2oe9KnfohEmQxRNbvuue60M2v9Oyjof98FHrR2zj4keET+9+zKITO99ZH3ttSJ/SiMgklavViRDkJ1wkSjPbR8Xref9573hE+8pLwkdeC2zKke+8/kq9X6jAYFQ2gVQGtrd3e3RAAWch7D4Zk6F3cDH1fEQb3IRs0aRkSeu9Vvn4HxqhP48EahkKvI75H45ljZnyIRPuGfgZJg0RDL+NdLFIfDb33YBdy4gp8EYs/mGNQGu/PHIOG3n4Vi9SnUaLeh54Ti3AfKlGgG3oQDENkh54fdHGTu7fxFTdDQkI/I0SKP4Ns6T58viwCCf0YIlVeBol67z+SLUO4V3nuVcqW7luGhC+K3YdIvitueiXKsbga4om+acJcQkPvn/IpJFeYfjEkXXRE5fihEv1KFOhy399EA3m1ssEEI8q3oCu8uPa7t891E0a+9e17/333QKSTygcV7mvdtCHX8E3p0AZ0uxLtPLJFiL3d7vf21suikPHml0Uhfbt9K9nXxZ4maz0sxu120xlX9LUeAdyahldUhOd+tR4BXOcY79PuhmqhT7shrPu9jYvInh33+xDZI4DbHOP1dJQggO5XMvfwSrR77of9Tgxic5l7oN1zD3phiz/s2+86G7dx0inkmH4WUzim38Y91PYBLRh7xVMj/1efxUf1UzCiI1pT1mHqhz6qY5NrH7Um6mJXXNzs9+8hgJ+bjtoOr7/1EbOPwiK1BMJXx8uPZq8FVayPPhGIu6CODQS2PzvZ4zZJum1F928S/W53N2nLry8sLkyqbpM+XA/FlTiufC1+HMMPxLVfAeyga7+DoIxG3EFQmAQCKFCgQBlB4cIeHkUoCMrb+LsZfv+Lm6LvsjsKFr1J8CuJNjs/ecKR/Q2WaHibyfAr2ZfFlehtvE/gJuqlLLyi728pqHCTr53Atd8TcOKplqJBEJIdhY+s6O2FYt9ZKvfWy/oFQQntg+9fEJSPNCL+UMJHlczxkX2OlPkQPrLfpChEpkkqjIWiUtkE9W2JlGeIKKwsiQpjjUAJEoUR7SiufbSfQLn2OwoQSPGkZeAmv/2+wnKhMshgDP33Li8YPZYYjPyJwAgBXlfPnqwP298N1WWJ9xwLbilVLJHR2ZYPCCesFJwoWc9R2pCFJnhhhC6AAMXniBGrGwEAIEWbgeELPnQYVT4PAQcoQiQKEXZAQYqCAzbsASkwoQg/2EENXDCFD5kcfFIobLUyhEGML5SQBB/MAKgJBShxgCSKEAHyY4eOGzawwIEQUoiCC1rQBBOsHC602Y4UKUShZ+cWpQ1nMIMSCLhhQwYTfrAFD3ZQAxq8AIoKQIClAAMUoAgRIUUgwhZDyEEUQZ7ghCL8wAc70EEKTiCBBjwRBjGYoIQd6AALGDC5nS8hKxmiGFewghSA4AMc3EAGKrAABc4XSwEIKICQVQ81MDLEIhABCCH4gAWYnC8FDEDIj1UPNacSzAwZKaLlK1ihCEQIwhY4uIEMXqCCC1SASQIGIAQAPdSkTiWYGTIsR7mCFaIQBCBs4QMc3OAFKriABSpAASZUYCVACQH4kFmDGoIYopICBRcnE5BAEgUglYACElCSxIpQlNoGTg2eho8FdgWugp7xkiW1DBjjPNS3scNduiWEo97QLPZG2wjRmDGjjlYlTBnFG8IbQBeRjJD3dZ53HcfVZo6JGm6eyOqwPVSw5viSWKJDKMVtj2/UiT6VDVXahp0TblWsMmoTnvDArUtxL2R7iDlULbiJCBC+bI+UJX5q4ZCw3fmQxQ0AQQAh4wm3IhsEzBluYNz8M4NubXlYwm2HLpY0VyNjh80StzhqDE+TAeB4UMKt63YMwaSGyk0DKpAlD7jdECpAuBKuLOBHDZ7PJjLDzYc0BERFhsqNTgZLKhtuRqAYvVAVOR0LgQks+WxKl6NVTEvYQAJb62GWAIKQB3I2MjwaO6THiUPAFreaJ0tocCPRD1EOnRJ2B4/GiS0cUGMDDwBxgvsAFCIbI4mJ6AoiAlrcQB/YB54QZ1QaiRy1B+8GM9xEtkcn8mg60ZdSU0KA1ByiH50opUziI4DIEyIa8QVpWf0QhYKERrx8sMHthu3hstKJuhoaYicCV6UCUnATfUF04OTwzwAgV0euOyI6EddDt0MAbkCfkA5fkE7k3SACEXqxREI3VlxywGFjh0+GDH3dWEQXN/9y1Bw60SfjmURTSsgQXmg9HFxNNUOh1eFtvJAnsj64IVaVQwvXUknOBin0uSrNqgeWT2QjlFoSnioR8PSN7It96VZw2yHFAsHxwOkIvVgXlVLN4cRNxkdXWI2xlWNAqQAMRAEKP6DNXNCCLoKeuGAFJ4gAEBNJbDqw02VEAUocIAkCIGHEEEEMIEiNyjTKAQceb7fwQRQwdCELUhBAAHAocdzgSTEELqZIARErAdTkqBGCnRZY3MAKKqY4gQlIIEUIkBjp4EPmAx44wogoayDDDWyAcwAwfGEHLJqMC0ARgwWgB5FHhQWcpEJN8EIFVNTQmDdWQNHnubTUgAZKLEEIW2jRAx7QAAoKTCAC56sIkQEI+bGqOZVgZshIEa0IKgCBB8wAA5UDF7RgBUAFIEDKZFmxRuhiDAQIAADMkNe9wAE3gEEJNoABCTBgBCIQARRFiASgBx3CVgOXBh/DivFf8DBsFhoLPgUOjHaCM8GXEFJCmAQ3ghfBsfAXVBf4zHUs2i+948vBuYg3+A2v0SsuNLgZLqNHm+IgJ/LQ97nncW67dndMQ6OiSdGYNCiaE42JZoamREOioVGpVCmVqUKpTiqTakZVUpFUNClVKpUyU6jUKWVKzaRKKVKKxlSZKdM0UebJNJkzZskkmTQoFSqFMlEo1AllQs2gSigSiuakOqVO5gl1Op1Mp5lT6UQ60ZhUppTJNKFMJ5PJNGMqmUgmmhnVTGrGnEHNnGZMMzMzpRnSDE1JVUqVzBKqdCqZSjOlUolUoiGpSCmSSUKRTiQTaYZUIpFItjPHlbZ2AEACAACnj6z180bOGY2IkW/9jPZGYEY8rRqSmU9NzYwWS3mKGPnXKZO1XAmQkZFBAOx8uXBaNKqUiTqZZkokFuNmhL0dj5tzr73H4G2wbAHQ7EnRL05Ge6zSnI1O6W/GprhmwOrw/Pu6yvENl2FnB5sIK4BmrweOaw1ZpWvuG5XjTg46d3f1IN1ee3ftFuDt7bmNIrq79oDQXbu38BZlqnfdSPRt3a2TtlbUZfAOMdcn6t3+IeEt3t5Zby54OxF9o7v6h4SndNfO+weueik1vtohaO/OemW12687dPKwA/A191IB0J67LVWRe8OomM0AWwJ/dEI4c9eyo6BtHVnOuzKngaZCs/M4jtzctr2/0J/v0O2ce+02tY/+OnR3737ol3Z3602qPbrBG74cWpyBwznQnN/QtmuzD+Evasse6/iNNAUqkz1ottnCa3dtvRa7RuH+qbhWdW7fw1AO1YpIdiV0GVK7qPu8u9vrrmn3J9SuQ27rT5fu011jOgR6f167jevwHNXFcuVW6c69RTtW6ze4e3dtYR16aZDz5jol1eJCPDDkjfOFnjcR/XVXb9tBOofTuIuD7tmuXO1Ode1Rhzrs7h5ah4uq159t767p7mz4SltvzjaNg11dR9fqbt02jXvjcFGH+rPe3TWdw0VebfvZ7k59s+wQ6qHywHXtUFuWDoVqQAS06Ggett07984ea5DAIN3e3t0x7DHPCglNBqudP7RXksZcLZ6W63WmNp9WTpLz0xjO1wAh5E+fntjM508bDad2/nzLiEzmA+vxOtM0tkP7s9Z6myzWSs/Xnzs0I0Q1Oq5WaqudMJgPzp8yWg6SP9NYDclrFkMy84mZ0Wb/Om0+LVcAlMzuz5S8fEhCu2FbGjOCJqQWO3PSf81oSk6ct9Fis9bPq/VnLebT42q9Etn5k9Jms5bryCyWxmpIvkaD/evUcdFkSGo3cBg9WjCAnizQwMEOVwiDx6YMNpBAS08BUnCTuLgwRI8lCCEBO8wsar2SlozHFnvJcFqxWuvn30gJAKsfbhFHDPnh3rCOMAKJIox8ThpD8jOf2tecKW0WgNe505rNfHyYxVo7QSBB5F9n6jp5kpwznz93WrM/ZTFYSpv9K/b6PzKLKZHVztfM58+cdNb61zmr+aRnLZ2dO6eMZyf2aaxVS1s7NRrsW7aTduRzUhETogT0KI/MYmnrFZO1fr5HqeM6c1xIytZZW0BM1prFYOV/2YOJcoaEVqazs9biibV2RAyonTIZrZbOaAlg4l/ERAJeJOrBxIt80lbKBBNlLK2dPLRa6jpRHJqS1AgTAYQMcWcnD621c+a4ziOtGi21ld/j9KmlX1O+yu9Rln7+X6RDo+XgnAUov6ZUcuRMW7XUVjLgy39Zq+Yj4ym/CNvrdLV4bOdOi0j5NeXJQ3PZyv/ya0oeH1rtSPn/TJQytp/RYCcQRezQUpvPD+X/l3580GIyNpWOjO3/X8QABHxNaXvVXOXXlOW/qEdZ/r+IATo1GhKZLIbk05gRTLRqaZIzxxb7acleZ9qqnbPzCBOlEtmMFnOmrbPmKmvKM229eHxKBjBRvs4kMRgTZQBy8KGsKVtlj3KmRO0cQQ9o0IPakbKmXEDJgJTn1GHi9KmlNSXPeeqUDDhfrR2elhBHYrAZ7YfZKZP52GrK2smzc6ZlWWqlJ05Z+vFxynh2WklOmdR2pjKzcwG0Gux8+dSMKMmQZEgyqZkSAE4ZrVY7ec5TJ5350Fyue7piP7XTiNJPKvNpwc4Xi5qW/unz+htY1DApQaPXoQbpEGKRjMyRWcxmO120Gs+fslgOkn+dOiJTkKjGX6dOyCmiI7NYWqPhtHr8mbZiaWwWe1r6NTVarXb+uRNLZz61l7XSFgzFIh/XWXtZK5bOzpTG868Y7af1tPSPzGJ/ulq1VMfVwvkjsxgPT0zHZgMS9DBa65XUaDvnTg32wa6Y7Kz9+fKpPW32tlOnlf5K0IeC3tbKeS6IbTUZ1/lDi/lg0WI+aDEfNiW2mA/X+cNC0qq9aDs+aLFThtNKZ7Eaj4/zRXPFZj5HZjEdV2zW4pnVzjRt8fiopWeN5rK9WmctJ2XRZj6SnKnPjg/XTInNh02J7ZXabDWZdAfmw1Wz+XDRZLKWDyW1Vg0nJvNBMlWm1ulMvcwUTep1KrlaODCc00yKdELNtGCl0yyZKZKKBuXDldp8aj6YiQ7qwURZg8qa8txpzUoGtNJzp+xR2pjFdMoeZemnrCkJEONplQxoodF2SgbUlK6Tx1aOrxoNic3W4ikZAMSRWayW2koczETpQWVNiaRlKxnwcdDXeNBYIwoFfU0KO2X/otcpi7VgbyTNORKr/Y2gT2GnzMjPaLG0dtpsrdfsHDnoc9Ijs1P2MNqfNRqsDDqPzFq1GRz0Oi6azPU9wKA/cWg1Hlt61lyn7XuIgv4186HBvscX9CntiOWgt8Vy0hlBb4v97JT9mZN+Db9m56c+OC8Gfdp6mysms9ngoJoOqukgDqopW2nrVXowXdDbzlQJzui/oD9fMdss9rbYp7HvQUmtVWvluL71KW32ttjn8JqdKjDa214zHxrOw2if+tDeFnsbQZ/kfM1if6ZKcD6ttVKbDA4y0kFG/sgs5orJbD87c5A8zBj0AfgaNPrX7PwA/Cx25MQRT59aetpkLRizx5i/B6ogkINsPgD2p1xhhcoVVIjcA8jeo3J/qgq2SLnuFwCZ5Gv9q3mv45W27r3vdb7S1j3b946U9XSUIRza4g/vmWPQ7v1t6te1CCl1/O37p8CFiQvXgC647/KXOBn5ebhPuDhAe0UU1donbgZu/SuiuGID/WOv/WpVsIV3UbdkXy/B2D1/u91GB4D1Vzpcel09L7m1FDcw+pLL3KUO10IRg+qrVozPe9BrFYH01+q1vvfvUsmuz+9ikf769n3JCFwu91tc77m3CeKVlsTDq/W7jj/tblfrPu1u9Xp29AjgNsew917J3INL1Hv291wMYuO9955/B1Q2lvSJ4bOPji536wGJ+0qO+36vRIGu9+09+1uxSL+7OKQO6a/v7z13uev1d993CdfzSLAjOxyBMHG7El3idl+9d3EAHYnW2z3IBSFys+GyKMSX3K4u7uAEI41R1DEQcxOX4y6jTdwu9HHce11XSdF1jwIIwh1UAQIsLMCF+HxTRE/E18HQ2xuGwhK1N/wu/Bp2ZM8SV2SvqKde0YMdikRP6rQM+V7lv1d5+yrjgx6qDOlUuFFF9N2DIYmGvoV7viFX/ug+/LBDUOf7sET7qoS+I1sIx3390BOL2OdKHfR78L3/bEA39Drg21cpUfBDZRh2KNC1QNcjxQdJoNsyRHxQR3wLkikkSKKhr6LwU0gmTJgwSXkHMJfaL/h94wDmElovWPaNTQ3JniWuvUGBrojsqeKjoq/2wW9RiPiisgX8TyxbwHKI9917oPd53xAbB1kUAr6oA+MOJhA+2CGo0xcFX/SghyISFX1L+HxDD5ItYfmD+9CHShGJ9hV9R14u/JCQsGSOQcOvH5Z9Q2Rf2zXFN92DL7n8KaSTyodQDa8AnT30livRJi4XGhIaYqlQRZQbeo5El7gc+KL/HvXrgaJSR8ZEcHJtOWMiOLmhD5X2v3IFFihR7ru3qbZ+R6JLeGFwZAX62q0AdYBFSCH+tnT7oee69ye7it17z899Rexz3Hk29KC7TpFPR+cj0ZYhtPt9vfYauR/HiT+858rvbWpHvoM2BHrOQ+31qn8l6n174XXn/Nvflintg/8WdLvdbvWaEwHYVwj4PQiS/4WePVRy/5HVu0SXuP3sZE91WRLl/rg3iTbZ3tNruN6v/me8MntbclH/Hm8NS6Lcn+/6h0jUvtel256PiRNLbu2nu6H/8a4N6IbK+o72e5c9nhjXlqlfzytbhHTQ5b6DLlfJ0NvUj0T7vQfdm3v4ez32Q19DJdo39P09fyVq7/dNVvcS/Z6/36YOWeKGSh3/76nX/vjXHRdA8UGRFD33Iu/zVMrzd61iEX5/kRTC7yX3fy6ConfRkq47GfquIRgfLEUl+4g/N2t+u92e3B4lUW63250ipfxGH4FikZ6eWkUkkyHypw33+x50bnab0lPvT47r6YS+y7B98IfIlv6Yi4beE5Uo0BW9SHrkeyj4LgJL1F7ww/fI6n3FRwcAtIPL3EMsUfA9JHvCW0GSr4jsqSAY67tFuf+p0eKVPX273W5XflrcbpeH24EA5A/tW9FG7VchuLcl+t1a616ns9+gRZPcKnZdd6244jjuWnFlrb1WXNVarxVX7n6tuKq1ikO4Ek1y/W0t0e7E1bdOv31b9ixx0Xr7wS6s3BDv+tuuK0BDtfW/sMLAnhNcrv1ybzkZaMH6CTjLyUALdQybDvf2pxh30AWvMcegfdPv9nCUy41xu7fx7pl7oPwtgIBNZUvyF52EKmbQSfAvnAVNsHHQhk2GLq6qjVtg3MEX/qgP4fY36SC43XctAmEuuq/ikPrdKFc2x7TDYMnPx7dHiOoJMY7AQhouCqQNNwZc1NaEJ6kILpreZFG4aOrkdvl7hPRcNKXCyeXv6QEiEkMEtx+IaAhg3B6OEgWMyw8EDEELbpc9HCVKGy5/i0K+2+3yN0f5y9+1RwSwp68D8SHMMai/CX7ApA5qA7r+9XIPVvKnxrU+2nHtc1Gukz81LmofFVLf/0d9L9F2W9Zsy5BapuDlT8HLPqqVLUJsCFhQAyckXyCuHQqhyDX9/H5B7h5Yi77dJnvJbVJ0wY970KFjhw0bNm59HC0uOW6wwcI1zLebE1GM/WAVi9jb7fZ4UaJEIcLtCu+LzwqhDkMUcvfAYHxx+b2/8OMeVtpHDa5hNqTChqnPX1zUS7SJ62W4KNDl1HC5EvXyx++RcZQRzvho9KjcH3tbhWuYY9CfldtvSxVsEXaK5wQHxn5PFIKLcvs9cdXDiT/4C6+7+7PdXO32UUp/7aQAuWewctg9gG8/pXsIvX0wFPrLvW0faFrBr+P1QiSzD79OMvv43knU7/eggyKyeeT/kSjH3e+9B20NnUT9OS+bfdTrHGhDJ1Gue67s6SgccismMqyP6n+e6m63mxQ39hlIB93Q7YbKHu7DH+5rSwYRrID1nfjAqFN/5aKXY9C07xTcD8E9i0NYkCOtYOZyCu5riTaRROiGAJYKVUS58b6S6BK36sjYCjeENtEDsw807RsqZ2yF+5VTMNEEE8HJDVfemAhObrz3Su67cgUWWOKi4bXiEV4YN7bkunLdnfMsTGBEVy4aXpfuYXwgTKYImUzRT3zB66Pjte+EET4WG34uCtHPz5EtDnF/fi341/qmfWswicKI5D3699PA/Zr6XovL/fekmmJixfeh/0Ll5Uoe349Y7pcBHt+zuLjZ/ffjDtZw/b9f6TL12yOD6+V/IbvJQc4EHSSBHTCiK5fFxfu4lX2PbLFlxzH9XXf9OY67Lq6stdfFVa31urhyjnFvsIZe3/b4ot/t7HNB+HIl+lUGB+g4dmJEAXdNkAXf8OV4T8W4hmu7cO2jKrc+L6EL15ZJuF3Zt7MPWjEIX1t6PULGy733nbVlT1fzfsV9R/q1j/b4/elrH/3JcWupd7/vsSl3vzLJd7tH/aIk2j13ezrKtQMAukGWb0e2f8WBDrS4/DyegIOKLfv71u8StV9Lyz66QgVG/n4G+/L3g93dfdu7fjt5wNjvAnZlMnrZMuS7/tW/jgCsXOr0+9cSRceeJLe+v+1KFL2cTi11/LlEW4aoXB3/W0s0ye3R4eeLAl2Unyt5iVsfBbqgChpetEsdfpsL8tfyr4+Xf6xWgPXBjjL6twwZb/9IuiwKodNvc73Hlj/eU4XY219Jl8sikPH2EiBoVb7Q+9Za699w2Z/zMq3fl6vPlbX253B7x63dXbub3/1z9+ruXqu17v19K84c+sgr18q11srMtXJ9r7XWyszccWUtdWw/1+d+8QP+3Pckudy3JLlL3NLGRd+i71Bopbu7va857itdfOR54IMdjly5UnIfkt/bVPAjW1xx6Mr1nr0mLnuf9yJSxz8UKlHuv2+ldJI57rvmFoUAWSm7zOJJ6CMgLJ8Ks8Hrzm+tp699Uch4u9RxIf7cc98JkfYVwv123X5PkmtLXqJFCHj7e3guSuP2jxdU4SvE5nY/i2CHRgCyP19+5hh0idK/BQjfKZr8TX1/oMtijaeoLAPBB7pdokD3SyZZbiX5fqEl7Y8c95Zz8QfLZfK71k1ru9ta+7nJ/bXW+tXQfn3QvdZaQzc5Wx1U+b6VFRHISnePX2tLW4RlhaXruo6zlitdfNTduYp1s+ZA6rXVcpaz75Hc21SQW7m98jkLx30Tl4HY8uN+xUdZPLFxIWOXOlzZ49evo1z2JLm+RJKvU5xYkgb0C1n+C0PR8zzyJ0eX3ttUd+a4Z7He+/f1Suvt75Xcu4Duzp/D5R2X3d35m8v05/J3yc/12wdtiXZvn0mUv1thGe238tkfffR538S13u2VLj6yD3rIy/4Q6b1NBT3S/sq19gv9I1l85O/5T739TVz2yq9DsifJ7Z56UX/uv/9WVj5kKbN4osOVaH+S2/61THL5gbz+ugByHPmtcBxXvQ95z5Vfx12J1mdmZnfnH33kPUhCodLFRwx+4ReWX+h13z85fthads9xlvlZuu/KlPu+orfxyj3HWbvjgh0GTmqutjnQSBxhRBEgEUMUISLEzbUBgA891NCocsDhhYeOHC4tJg6VG1hSbpA2voa5QsNkmSHKMG+MoYqZkkM0WUKQE5k2QjFK0hpfDo/sOOutJN3BqOo9geMGlhs2arWzRupDW6ExQ8aokiKGoCg9j9TQ53Wcrd7SdQNdY4Wk4WPGyxhN0zRDEzRFZsj8TM/E0ZkmDWvKZDSeGTY4TgXNzbAdqbViRDJGlRQxBEUhHJ/Xcbb66Zq1Utss1sI0ZnCF0jw+SWIwGn7KfF60nZidWI4tJo0huaFnsdaO5SqDaZrbGezfieXYRNzNKo06mWZKJB8yMT142AFmpEMOOLzwKMnfoSOHS612tqQ+tB5w0NxQq50sqQ/tho0aMaYVGjNk/DDWqMTE2KSIISgSQzAkr5PhYuxrFoP1qOl5hAdHdUxM6jprsdcsdmKTeYaTPndas5iUHkxgXuFSp5kSDpVEqj5YZGJqDpX0Ukk88KgkHTvAVB1qDiTqEUbUIogYgqUIERtC2MBxAwvp3JwWuFq3h7hlgBwGZjF8C43yE3gq6dG6uzvuFJC/wHwEDkKzFxrlJPBUHJ6smz/uEWQuMNvYmqE06qHHsTC4iyxggaf24PFpuUVW4Cq8xzh1Rot1OAXmgqXQDAQGAgMBCAwEHI+NsAIqFIYCAwHGYyVC7hlgv3h8gI47BLkLbgIQRh4nUXkILQRmAi+Bx10eI8FdcBdsBMcNQlnxmAjugosAhaHoeIzHRCo3CDJLdalgyHZEQCBdYwtGvYyafdCot3hAcJ21ZDzcg5KzYB7wVBrPhivPmdpKAQTAc3gA4MokH2poeOCBBx54aAN4PXBNZ+fP2Tk8F64kFVcniVKeg2dyjTnxeA6eqZzhoXHwSlyZ5EOmE+CxcCWBXEmuEsXwdPV6cPWybB6e5Uraoc9azE0iGH4ZtQ6NOg0vxDnwdPVw4Fr2DI8H15KsrcPb0SeODpHX3OI+cHitbXg34BAxiw0aMnTwbtTgbhF1K7Ti1Vhxa+NxHLwZN7hziFRqeCMLtw6RSgoTPCJP5eGFM7hZRDau1qMn4uF9fYPI8zqu2uB2Ebmt2XQcxsYMLHPlGsOTpjkhc83pQgvogkCdxmbmQadjITAHAQaLvWyqURmemsMTYpoZm/msxUZnx1AYxuW1jY7mHzS6A0+94f0occy1kpgb/MZmHpt9wGxjAz2ewZHcOoA6KmnlhhNcSjd73CqgCIYNNuo5RJ02iyjkfe016jlqEJeCBcKHzNjMMEc67gHb6OgcjboOj0fuuXMAdZQ5buq1seExd2+AY+lmjlsEb/Aoo21wDY9bBGms0JgxclfbbYAqHeOa+cBsiFLYEzvsuJJWGOSaumKv2vkzIwqJQp/XXEkzmg3luNJg9yGytuq4jOcyuG+IcIg5eZSkMSO3DZGt3eNmEQpWSS09a1zN0QkghrM9mFv8xmYem9lbXQA4h+c2Orps1F08GTO4nXngU8l3YFPJYXim5CMulVwHJpU8B6ZpHFjVL5xqHmx2yagm+dTPpt7BM62DS52DSWM7Es61a9Rqp8pK6kNL4W6WjmvTELn7xoyOu1c6ri3jBabj2iPH3d9xbRXu9j6Ou3PomKuncPf3OXeLxOZuMWzuBsHmbpGouTsU6v46drFc68fdoq+5e0bnYrn6N3Zz89jOtqZT0ZGiQwxngDNEK6EZpG8GaXbu4PB0dDm4GTXsjDqD5DN6hgpzC9dqp9cb+AkHpz40Gt19g5tu4FlsRnez+AwL12pnV6udohvc3aMz50MThbhbpbPB3a3ibD/uTulqcHeLnGsaS3Jaj7tD3Up31/BSyb+OBuvo7hcHQO36zeAYWY7u5uE+1K6fDB75RaUlJYYUOcYl5JiWrruF4OwcN4lpVDbV9VC7fjW16weyiG94t+ncMjYqd7d0NLXr12IX6m4crqpdvxZ1H3eDnvJ4dta+jjlbndPzSG3+uo9ws72Ombu5z7YTg4Q265obdTLNlJq7mT0f3WfadmJmsZhZrHWkBY5QNp4ztXFcDYnOicdUO1NYi5uZ0WpKeEqdxnZOyzi0TNZyWSY18+jUFfs5OebRZ8c8+rS1TtlZ85hHpzy0V4tjHh3qAfJqzUe3A8fHBsbMaDZU5IqFziO1c4dTIuPhaXF2B+h1pq1X6kP7Ys60ldo4Hul5pNZKO1vjHPqlX6fHtp4diZ01GiwFmW0+Mp6aj83jHv06U1is9vKYYzses2umxBYzi3lfDw88O2rnkdasteONZC2f1NXqRi/PlpO2eKzN4bWRDqetlcPD5ehEtpZDR3baztcpO1/f+RNLXa2u7siwTTyuNY+5WlT3No+0HZnFZrUWku9zXGmLh9sha8Vm56uzNRtPDh2bjuXB4+orHTe39RQxBEWhz+s4kC93jZCKSvNw88k0U3JuLpWcmUklZ49pmplVzR2nmjk2m5tRzZZPzZVNzc4zzUxqHo14+6BBbhkpYtgyQJEnI8Qs4+tkeJeT0V0ZILcMzsqwIFcZ9Yo8QHYZ3n3LaBl8QZWGgoj75UvhU8lFNpU85JmSg1wquYhJJQ8xTX+sao9T3bHZHKPa8qkrm9p5pptLzUzqUQhPRaW7mz3uuFYZq2U38t3UDDTXrbT1otVkPHYZoRpGrLxmpwsNntaZk2PGi4wjiCBR5AfWD0KI3CFYQdybIkEAUZUKMNJmtdp5QwXVG0gJ4hKAFcQlUsTqCCJCWEAcYQTrCCOQKILFYplmSAYQQggkgEC9YixWqXbqtJCgXDs8O6cfkohHEFkVUQQSP6RCIkAlLxEQQmZesZkfQjTfALwhRYoEOaG6FYfGiLCumQ9M5ogiQM562lo4Ovy0tXBYLJaMrDWTaaWtl8wRRYDsaBoPS8fVSm0slgrbALXwzlgLcGxJuBXpDsykymGdtiSqeJ2sU6mW49o5d0wW2NLZueNzpHZpVsBS3SS5YQWxAkIFVLxOU2kKluom3UHPI7NWESgh55FZq4ay8dCSSIELtSXhKEhrLJpSLbWZZvwEPtwEO6oSIDlnJh+bEE6CdAfGYp12pKilNh/Bq8VjQokgSQx21nhYM6UUEQ+BrdbKcbFor1MJVUttIJC1akdeLZ6ZUu1MWwHwD8h8ZizbmSrBKdVSI344sVAmD9hYqpR3gGWLzZROGU6LJgofHRpNViqdO2cOT6t2BFVqpa0Xa6aUcg6kSU4W6+RpuWynWXLZUrVWjuvkg28g3YGZeLgGWKqbDCjh2YmZdnxmpnQHZnoJwDGQ7sBYNH4BlllCna6YzIaicQu4ExqHgmXeGMArIOPZibGQnDNTScazIwTJScR18hhRKuUYUQSSc2aicTkFfAIugXQHNqQHj8APqHNGk7lQB3AI1M7ZLMaaKZnpThNWCuUPcJ0/LBZN6YcU63STEqmlNpYLFYPBTEG4A1SlkzeAlboJ4kxmSv4Eq3Xj406whtysCuBLYPwmo6PMjsRkrZ1zh5UkZqPxpHQbdGY+OS7WaaPx2GIvsdng9RpcXavhPGsw2avrNJxnDWYbDa/ZyXPWeMQeQ/b6+gw7XZtBp4Zjs10Gnh3XrJbavCbD7JSNgcfnJQYlPK5aaus6DEp4XDypjcX6WgyZz6yW46qlNhYLbDDw7Lh2zp2uv/AzO72gJE1btljYXZDB0vMIS5bOXDAWLcaFtJXaYGBvwUZr4dWq0WGcZw3GEnUWaLHYLFajsdBXSGMzH5YsZovlpKxZjHXafFiumAzHh+d01WgwFo2Vzs4ZjWeH5mKxhGgr1GpnFXg0FcieAhgyWgoqHYUcGgo89BdlP2HUTsDRTQi1F7Nzp6WZMOol5NBKcOkk6Ggk2Fr6CDMkNFaONgISWq1Gw1npLmZIaDa6CDMkNNaNJsJ51mAzp4zHJ2WltpiMNcMTs7WQ4NBDgJ01VnoeYWku0tppm8VYNVrKc6OF8ELiSs8jXQeBayA0lLPmY5udLBdOTBa7oX+QxpKsWFxv0T746VqLU3Zk1to5X6xTieVzqr1URpB8dnhaRnQPWKSTkiS0Gg9qAJ1FEs2DINbMAGYRlRAG2Enx6Nh+MFkok02IHbQOWK0bmayVAwNgwaK5OYtIlXAwgb4Bi+YmJWKDCvQVLJobJ12DBjQNWDQ3qZ8H9AxkcALqGNRSGwxqrRwXqXSAF7BobmSyFosGp5+waG5cwKK5oWkBi0bWVrBobnS6ChbNjU3GsxND0WIzNDnNghXk2HxkMBQRrQJbLKWApuJUwjEhoKeY8ekUHPHBOYFA4RRxZNUoSELDYZ06rVTlRJ/AvLUJ0vOIqZYa4YqlrdQIs8REl8DEItmSNAlYrZvXWaOlrvOHJZO1VCUlWgooegQWaBGwzJtaajsJSaJJhwAErxjr5FGSppTMrknJrNUfYP04oj3ACsIVm7WGmCkBQQRasp3dgdPWOmuuWUzFKtV0FC0Wz2mmOSBrzWpnOouxYrYWkpOsxWOyKbGZNnDKlKQ21nmEpoRqDdRir1LpZ3aaMsAa4gYJTWZbsVI3rto1zWxCLGkMsHBuhEAJQc1othiNx3TNlNhOKBvaF7DRWLXWD4uV+pmdJhzaAiaqmbQTKMyZCqgowErJ9AQkYOKhI5DWaDgNAdmrxmKxSjDdhNWixWZYrVrtfKVGmEliM58TLfZKbSibEpupiH4ASYd2QDcApeOiBXFjKrFmblIizUTHRZOdYvoJFurGbCdQqRx6iQ6NlsNinWZUfWPR3NCcaaxWABQrdZMSocVmDDAEKAjVjBZTHWniLCLdgZliJSBMsFQ3pJUPiaRDo+XMsFQ3PxA5d1ozVqqUzs5azceV+oFIESx0CR0aLQdlYgBLdbNa2YqoaqmNZaOZMRjMxFLdmDSzltpcrJw0hmSGtWM7lWy1k0d25qRsSmymDyyAhbpJKZklYaFuimDFIGGZN6sFkHZoNFZq86mpzJuUyA+RH4iw0hotx8Z6zU5zhsamxGZ6/ZxsQvwQKYJVAB9ZC4cmA9Ja8ZRKLNVNSkTIjE2IHyYpS4ib1atFkylpDfGDplRDYoPVWERuVqtVjhFE/GDWaLaaj8tkBXFT6Q6MlSrRYjP9RM8qx3USwOQ6f0wuHhZN6Wa1QqFosZmUiE8RZirzsZ01MyUipIdGg+ScmV5CjlCxTjcpkVdsxhTih8gPkSJYP8xeqc3EKgAsnUl/imjBksix/bDCwWGZSkdmMR2aHyJCimAF2WGltVZqU5VIshWOSaOCvWCwFM7JpKLBgeWkSrQaEDIyPLTaS0bGxkMzTSIHYBnRWalwaEqvVwnnhJFKp9SJVKPBTBNdlU6miwZVeplULZM5M4PKSZWQnDNTyhRb0cycXCWz5IKdXq5XawZnRmPNfGqnUlqbSeXM/LBsMx+WLcbaieXYWLQZynSPvE5a7VwAi6YEq52nHq+ZEovFSrGCiKFKQlamElgQMNsPP0SKYO3gWrVaJBqTdKpeOCWS60WDs1LR0JwtE6wES5lUqJlTtaS1MrVOk/mCnakWTap00uCYNSAjK1QKBmudOK9SCoaDeqFeOalSmkLdWCsXzYxJBYPhuFIq0/RKpVAnGiIHYDGhgJPJRIMimWZgqNOkQrVotB2WrZVjk4CVaZpIptTM69TCmTFnUDyUeKlgpBeJ1FKlTq1XyQXLSZXOWiq1yXh2YqWZWmozIWCVmiGZWjMu1AxOSuUyqVBn2kqNUNVSHp8DrEjnq9UimTQkE4mkwnElOWcnJa0C0JAccSoBwAA5rrS1w0qTnDNSSVU7c1y11mlELTWiVErVUhvrpycJlElK0Zg0JxTKZDJRKVRqZibdgZmASKU7MBYRSIhYABKqk+qHh8b2Q0okJWKyUDcpERPFUmKEET+GCEkihYOqbD+kRFg9tiR+iBTBqhVgRUPzmoGdSqjzRMFoSi5VTqq0Q6vBaHZotR8yMqnrlMlorlIGCLB60ZxOLxgJRSrh0NCYYDg5qVJJyMp18hghI/NiuU4eW4qGyAFY/QAkVq8U7IS1XqUZnNMM6lSljlidUiUSTgunpCKhzJZJY8pJlV5nEhqOWTJLrvPHZMQKhwY1gzPjOlEoE8pFonHlpEo0Cihi9UqRVC2akusEc7lMM7BSbOfVUpVoEkAED0OctdioyA5EYIQIAjXkrMVmBiDEFATISlVCwVInEk7LdMKZMWlaOamS7cgsNqPFUtdpY7lYOrOYjMUinX6szlSK1KI5uUqqM0WjapGKmE6sVjgwHBoTqYUyTyaOyQVr5aRKSc50RkOpkACxwoHhvFAoGlcJpqqdPkTIyPxQQqFM1QlFoyKVaE6mE2mGREqVTKWZ00ThmFSks5Rq5aRKNB24WaFUqdN5mpkxnSQTp0VSIuM5i6A5clculEmD4yKdrfPUeqlMr5xUyWfWOmU/yMikNRmZ2XnkNYvhsNIYEhXMZpWCoVIzLRSNCcfkmjFLsJxUCWW6BLAy0ZjnmTpVKRKJhNMiwXJSJdVPAFYwHJgL1Xq9Ui2cmRYsZeakSi+vlM/LWfOx0WSuF5yUz4uMDJCXH374IYvBTiSTIwEAKxXpTLVaNKqX6Xy9zBTpJYvl/DBTBB9WKBqYiYOjOqlSJRNG03oVUYr1sHqVVKXX2SrNzJBMqpNGBTuLKGJK6dSsSikXzcmkeZ0kmEl6lVo8Z2pEKUUEmpVqBoaTOqlIr5epcpFcM7Xz1TqDyMjYTh4lKQ0qC9XKRJMiqVDn60SZYCrTCBkZGZmVjMyOz+wsmVKQWplMNC0SjER6kVozODgnnJxU6eUIICksVgNCRqYmIyMjIyNjk5GRkTldLRkPaxZj8dBqL5NUqqU8prNGc52IHIDVFDBXrpeKBHvBVCXXCXOVaGZyUiXTC7VyzaBmXieUq0UyvVSu0syM67SaKZlSKFfJRVNKvVAm0gknVnOVZnBMK1KKZIKdVDMok0nCOZFmWjOrkyZVMqVUJpoWCQU74bhoSjUjpRUKZSrN0OCcJ5jppKExz5xU6ZS9Zq0c1mvWYrFor9LMWUuRVjgwFYrUeqVMp4v0OqFKMx+WzixWy7GZQvhYtUgq03mmWjOumRkSjhljnWmLpaSWokgzQcicqVbrRUPCoTlPmlTrdOakSkhotSOsHFtsFoOVSDMxKxiMZHqdcGCmEg3JPEmmnFTpTFvni0SaAdJj5UqZphmXKgUjnVSqkutFU/qBh9WM2SqlUC8c2CtlMqVwTjSlH3Y=
  immutable: true
  kind: ConfigMap
  metadata:
    creationTimestamp: '2026-12-25T19:40:42Z'
    labels:
      homeostat.dev/chunk-of: relic
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          f:chunk: {}
        f:immutable: {}
        f:metadata:
          f:labels:
            f:homeostat.dev/chunk-of: {}
      manager: homeostat
      operation: Apply
      time: '2026-12-25T19:40:42Z'
    name: relic.plugin.618445172c5fff8f0ba01c0094b5f0c1
    namespace: homeostat-system
    resourceVersion: '201'
    uid: 4814610c-23bd-4ef7-9f9b-9c7f7188f610
- apiVersion: homeostat.dev/v1
  kind: Plugin
  metadata:
    creationTimestamp: '2026-12-25T19:40:45Z'
    generation: 1
    name: relic
    namespace: homeostat-system
    resourceVersion: '241'
    uid: 8c1682d7-9241-4ab9-87da-5081d7ef2653
  status:
    conditions:
    - lastTransitionTime: '2026-12-25T19:40:46Z'
      reason: Live
      status: 'True'
      type: Ready
    controllers:
    - name: main
      namespaces:
      - '*'
      parent:
        apiVersion: frozen.test.example/v1
        kind: Relic
      retired: false
    digest: sha256:22647aa65be4baf6456344e0687234e63e154f32951a5b36185b84552b8fd682
    failing: 0
    host:
      historyPort: 36419
      identity: homeostat-0_daa3edcd1ce0_34f3e23d
      pod: homeostat-0
    ignoredSources: []
    message: Version 1.0.0 (22647aa65be4) serves.
    observedGeneration: 1
    offered: sha256:22647aa65be4baf6456344e0687234e63e154f32951a5b36185b84552b8fd682
    owned:
    - apiVersion: v1
      controller: main
      kind: ConfigMap
    - apiVersion: v1
      controller: main
      kind: Secret
    parents: 0
    paused: false
    rollout:
      live:
        approved: false
        digest: sha256:22647aa65be4baf6456344e0687234e63e154f32951a5b36185b84552b8fd682
        since: 1798227645
        version: 1.0.0
      rolledBack: []
    shortDigest: 22647aa65be4
    source: configmap/relic.plugin
    state: Live
    version: 1.0.0
    webhooks:
      configurations:
      - validating
      crds:
      - relics.frozen.test.example
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    annotations:
      homeostat.dev/note.v1: '{}'
    creationTimestamp: '2026-12-25T19:40:43Z'
    labels:
      homeostat.dev/lease: plugin
    managedFields:
    - apiVersion: coordination.k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:homeostat.dev/note.v1: {}
          f:labels:
            .: {}
            f:homeostat.dev/lease: {}
        f:spec:
          f:acquireTime: {}
          f:holderIdentity: {}
          f:leaseDurationSeconds: {}
          f:leaseTransitions: {}
          f:renewTime: {}
      manager: homeostat
      operation: Update
      time: '2026-12-25T19:40:47Z'
    name: homeostat.plugin.relic
    namespace: homeostat-system
    resourceVersion: '243'
    uid: 426497aa-c9fe-46e7-b483-c055a409cd23
  spec:
    acquireTime: '2026-12-25T19:40:46.825071Z'
    holderIdentity: ''
    leaseDurationSeconds: 15
    leaseTransitions: 1
    renewTime: '2026-12-25T19:40:47.650321Z'
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: '2026-12-25T19:40:45Z'
    labels:
      role: keeper
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:labels:
            f:role: {}
      manager: test
      operation: Apply
      time: '2026-12-25T19:40:45Z'
    name: keeper
    namespace: default
    resourceVersion: '224'
    uid: 3fdb9c6b-ee93-47a1-baae-a854775b02b3
- apiVersion: frozen.test.example/v1
  kind: Relic
  metadata:
    creationTimestamp: '2026-12-25T19:40:45Z'
    finalizers:
    - homeostat.dev/relic.main
    generation: 1
    managedFields:
    - apiVersion: frozen.test.example/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:status:
          f:conditions:
            k:{"type":"main.relic.homeostat.dev/Reconciled"}:
              .: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:observedGeneration: {}
              f:reason: {}
              f:status: {}
              f:type: {}
          f:observedGeneration: {}
          f:saw: {}
      manager: homeostat/relic/main
      operation: Apply
      subresource: status
      time: '2026-12-25T19:40:45Z'
    - apiVersion: frozen.test.example/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          f:mood: {}
      manager: test
      operation: Apply
      time: '2026-12-25T19:40:45Z'
    - apiVersion: frozen.test.example/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:finalizers:
            .: {}
            v:"homeostat.dev/relic.main": {}
      manager: homeostat/relic/main/parent
      operation: Update
      time: '2026-12-25T19:40:45Z'
    name: old
    namespace: default
    resourceVersion: '233'
    uid: b4841f36-b348-488f-82ac-e60d427c4286
  spec:
    mood: lavish
  status:
    conditions:
    - lastTransitionTime: '2026-12-25T19:40:45Z'
      message: the last pass succeeded
      observedGeneration: 1
      reason: Reconciled
      status: 'True'
      type: main.relic.homeostat.dev/Reconciled
    observedGeneration: 1
    saw: got true, found 1, secrets 2, probe Denied, outcomes 0, clock true
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      homeostat.dev/applied: 1:88343f50f2e9492381f2325df6c17562
      homeostat.dev/owner: '{"v":1,"plugin":"relic","controller":"main","parent":"Relic default/old","uid":"b4841f36-b348-488f-82ac-e60d427c4286","seal":"bd3ba20e5d3f"}'
    creationTimestamp: '2026-12-25T19:40:45Z'
    labels:
      homeostat.dev/parent-uid: b4841f36-b348-488f-82ac-e60d427c4286
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data: {}
        f:metadata:
          f:annotations:
            f:homeostat.dev/applied: {}
            f:homeostat.dev/owner: {}
          f:labels:
            f:homeostat.dev/parent-uid: {}
          f:ownerReferences:
            k:{"uid":"b4841f36-b348-488f-82ac-e60d427c4286"}: {}
      manager: homeostat/relic/main
      operation: Apply
      time: '2026-12-25T19:40:45Z'
    name: extra
    namespace: default
    ownerReferences:
    - apiVersion: frozen.test.example/v1
      blockOwnerDeletion: true
      controller: true
      kind: Relic
      name: old
      uid: b4841f36-b348-488f-82ac-e60d427c4286
    resourceVersion: '228'
    uid: c060f8ed-b572-4598-a933-df032907b866
- apiVersion: v1
  data:
    a: <&>
    z: 'größer

      '
  kind: ConfigMap
  metadata:
    annotations:
      homeostat.dev/applied: 1:81f3762a6221feef7c3f964eb318e347
      homeostat.dev/owner: '{"v":1,"plugin":"relic","controller":"main","parent":"Relic default/old","uid":"b4841f36-b348-488f-82ac-e60d427c4286","seal":"bbdaae986836","keep":true}'
    creationTimestamp: '2026-12-25T19:40:45Z'
    labels:
      homeostat.dev/parent-uid: b4841f36-b348-488f-82ac-e60d427c4286
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:a: {}
          f:z: {}
        f:metadata:
          f:annotations:
            f:homeostat.dev/applied: {}
            f:homeostat.dev/owner: {}
          f:labels:
            f:homeostat.dev/parent-uid: {}
      manager: homeostat/relic/main
      operation: Apply
      time: '2026-12-25T19:40:45Z'
    name: kept
    namespace: default
    resourceVersion: '231'
    uid: 9046e21e-e640-4e8b-9a31-9fdc54e11a8c
- apiVersion: v1
  data:
    age: great
  kind: ConfigMap
  metadata:
    annotations:
      homeostat.dev/applied: 1:af95d11b1e1df94df2b67ec0decc5cd4
      homeostat.dev/owner: '{"v":1,"plugin":"relic","controller":"main","parent":"Relic default/old","uid":"b4841f36-b348-488f-82ac-e60d427c4286","seal":"42b3a9f795ec"}'
    creationTimestamp: '2026-12-25T19:40:45Z'
    labels:
      homeostat.dev/parent-uid: b4841f36-b348-488f-82ac-e60d427c4286
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:age: {}
        f:metadata:
          f:annotations:
            f:homeostat.dev/applied: {}
            f:homeostat.dev/owner: {}
          f:labels:
            f:homeostat.dev/parent-uid: {}
          f:ownerReferences:
            k:{"uid":"b4841f36-b348-488f-82ac-e60d427c4286"}: {}
      manager: homeostat/relic/main
      operation: Apply
      time: '2026-12-25T19:40:45Z'
    name: made
    namespace: default
    ownerReferences:
    - apiVersion: frozen.test.example/v1
      blockOwnerDeletion: true
      controller: true
      kind: Relic
      name: old
      uid: b4841f36-b348-488f-82ac-e60d427c4286
    resourceVersion: '227'
    uid: 1a6b2277-5b03-46fd-9f6c-4e4f25ea99d1
- apiVersion: v1
  data:
    word: bm90IGEgc2VjcmV0
  kind: Secret
  metadata:
    annotations:
      homeostat.dev/applied: 1:04eb6535acfc259345bc8748eafc8769
      homeostat.dev/owner: '{"v":1,"plugin":"relic","controller":"main","parent":"Relic default/old","uid":"b4841f36-b348-488f-82ac-e60d427c4286","seal":"448384bf2f80"}'
    creationTimestamp: '2026-12-25T19:40:45Z'
    labels:
      homeostat.dev/parent-uid: b4841f36-b348-488f-82ac-e60d427c4286
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:word: {}
        f:metadata:
          f:annotations:
            f:homeostat.dev/applied: {}
            f:homeostat.dev/owner: {}
          f:labels:
            f:homeostat.dev/parent-uid: {}
          f:ownerReferences:
            k:{"uid":"b4841f36-b348-488f-82ac-e60d427c4286"}: {}
      manager: homeostat/relic/main
      operation: Apply
      time: '2026-12-25T19:40:45Z'
    name: fixed
    namespace: default
    ownerReferences:
    - apiVersion: frozen.test.example/v1
      blockOwnerDeletion: true
      controller: true
      kind: Relic
      name: old
      uid: b4841f36-b348-488f-82ac-e60d427c4286
    resourceVersion: '229'
    uid: 27558528-2f60-4564-a22b-292a35d946f2
  type: Opaque
- apiVersion: v1
  data:
    password: YWFmODU1ZmI2NDJlNjFiYw==
  kind: Secret
  metadata:
    annotations:
      homeostat.dev/applied: 1:once
      homeostat.dev/owner: '{"v":1,"plugin":"relic","controller":"main","parent":"Relic default/old","uid":"b4841f36-b348-488f-82ac-e60d427c4286","seal":"06dd7c8ea88b"}'
    creationTimestamp: '2026-12-25T19:40:45Z'
    labels:
      homeostat.dev/parent-uid: b4841f36-b348-488f-82ac-e60d427c4286
    managedFields:
    - apiVersion: v1
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:password: {}
        f:metadata:
          f:annotations:
            f:homeostat.dev/applied: {}
            f:homeostat.dev/owner: {}
          f:labels:
            f:homeostat.dev/parent-uid: {}
          f:ownerReferences:
            k:{"uid":"b4841f36-b348-488f-82ac-e60d427c4286"}: {}
      manager: homeostat/relic/main
      operation: Apply
      time: '2026-12-25T19:40:45Z'
    name: generated
    namespace: default
    ownerReferences:
    - apiVersion: frozen.test.example/v1
      blockOwnerDeletion: true
      controller: true
      kind: Relic
      name: old
      uid: b4841f36-b348-488f-82ac-e60d427c4286
    resourceVersion: '230'
    uid: c380c6f2-4a52-4dd4-ac9d-a365cc1437cb
  type: Opaque
kind: List
