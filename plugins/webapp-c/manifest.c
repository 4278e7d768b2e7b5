// The manifest, with the WebApp CRD.

#include "homeostat.h"

const hs_failure *hs_describe(hs_json *manifest) {
  *manifest = HS_JSON({
    "name": "webapp",
    "version": "1.0.0",
    "controllers": [{
      "name": "webapp",
      "parent": {"apiVersion": "examples.homeostat.dev/v1", "kind": "WebApp", "ignoreStatus": true},
      "owns": [{"apiVersion": "apps/v1", "kind": "Deployment"}, {"apiVersion": "v1", "kind": "Service"}]
    }],
    "crds": [{
      "apiVersion": "apiextensions.k8s.io/v1",
      "kind": "CustomResourceDefinition",
      "metadata": {"name": "webapps.examples.homeostat.dev"},
      "spec": {
        "group": "examples.homeostat.dev",
        "names": {"kind": "WebApp", "plural": "webapps"},
        "scope": "Namespaced",
        "versions": [{
          "name": "v1", "served": true, "storage": true,
          "additionalPrinterColumns": [
            {"name": "Ready", "type": "string", "jsonPath": ".status.conditions[?(@.type==\"Ready\")].status"},
            {"name": "Replicas", "type": "integer", "jsonPath": ".spec.replicas"},
            {"name": "Available", "type": "integer", "jsonPath": ".status.readyReplicas"},
            {"name": "Image", "type": "string", "jsonPath": ".spec.image"},
            {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}
          ],
          "schema": {"openAPIV3Schema": {
            "description": "A web application: one container, run by a Deployment and reached through a Service.",
            "type": "object",
            "required": ["spec"],
            "properties": {
              "spec": {
                "type": "object",
                "required": ["image"],
                "properties": {
                  "image": {"description": "The container image to run.", "type": "string", "minLength": 1},
                  "replicas": {
                    "description": "How many Pods to run.",
                    "type": "integer", "format": "int32", "minimum": 0, "default": 1
                  },
                  "port": {
                    "description": "The port that the container listens on, and the Service's port.",
                    "type": "integer", "format": "int32", "minimum": 1, "maximum": 65535, "default": 80
                  },
                  "env": {
                    "description": "The container's environment variables.",
                    "type": "object", "additionalProperties": {"type": "string"}, "default": {}
                  },
                  "resources": {
                    "description": "The container's requests and limits.",
                    "type": "object", "nullable": true,
                    "properties": {
                      "limits": {"type": "object", "additionalProperties": {"x-kubernetes-int-or-string": true}},
                      "requests": {"type": "object", "additionalProperties": {"x-kubernetes-int-or-string": true}},
                      "claims": {"type": "array", "items": {
                        "type": "object",
                        "required": ["name"],
                        "properties": {"name": {"type": "string"}, "request": {"type": "string"}}
                      }}
                    }
                  }
                }
              },
              "status": {
                "type": "object",
                "required": ["readyReplicas"],
                "properties": {
                  "readyReplicas": {"description": "How many Pods are ready.", "type": "integer", "format": "int64"}
                }
              }
            }
          }}
        }]
      }
    }]
  });
  return NULL;
}
