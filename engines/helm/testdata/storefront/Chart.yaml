apiVersion: v2
name: storefront
description: Uses each feature of charts that has no random result.
version: 1.4.0
appVersion: "2.1"
kubeVersion: ">=1.25.0-0"
maintainers:
  - name: Shop team
dependencies:
  - name: labels
    version: 1.x
  - name: cache
    version: ~0.3.0
    condition: cache.enabled
    import-values:
      - address
      - {child: limits, parent: imported.limits}
  - name: cache
    alias: sessions
    version: ~0.3.0
    tags: [extras]
