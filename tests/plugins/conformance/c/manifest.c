// The conformance plugin's manifest.

#include "homeostat.h"
#include "report.h"

static hs_json crd(void) {
  return HS_JSON({
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "trials.conformance.homeostat.dev"},
    "spec": {
      "group": "conformance.homeostat.dev",
      "names": {"kind": "Trial", "plural": "trials"},
      "scope": "Namespaced",
      "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {
        "type": "object",
        "properties": {
          "spec": {"type": "object", "required": ["case"], "properties": {
            "case": {"type": "string"},
            "big": {"type": "integer", "format": "int64"},
            "payload": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}
          }},
          "status": {"type": "object", "properties": {
            "report": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}
          }}
        }
      }}}]
    }
  });
}

const hs_failure *hs_describe(hs_json *manifest) {
  if (hs_is_string(greeting(), "")) return hs_fail("Invalid", "the greeting is empty");
  hs_json controllers = HS_JSON([{
    "name": "trial",
    "parent": {"apiVersion": "conformance.homeostat.dev/v1", "kind": "Trial"},
    "owns": [{"apiVersion": "v1", "kind": "ConfigMap"}],
    "finalize": true
  }, {
    "name": "plain",
    "parent": {"apiVersion": "v1", "kind": "Secret", "selector": "conformance=plain"},
    "owns": [{"apiVersion": "v1", "kind": "ConfigMap", "options": {"update": "hold"}}]
  }]);
  hs_json reads = HS_JSON([{"apiVersion": "v1", "kind": "Secret", "namespaces": ["other"], "names": ["token"]}]);
  hs_json changes = HS_JSON([
    {"apiVersion": "v1", "kind": "Pod", "verbs": ["patch", "delete", "evict"], "subresources": ["status"]}
  ]);
  hs_json probes = HS_JSON([
    {"protocol": "http", "to": ["own/services"], "ports": [80], "methods": ["POST"], "paths": ["/ask"],
     "secrets": ["token"]},
    {"protocol": "tcp", "to": ["own/pods"]},
    {"protocol": "exec", "to": ["own/pods"], "commands": [["cat", "-"]]}
  ]);
  hs_json calls = HS_JSON([{"protocol": "https", "to": ["api.example.com"]}]);
  *manifest = HS_OBJECT({"name", hs_string("conformance")}, {"version", greeting()},
                        {"crds", HS_ARRAY(crd())}, {"controllers", controllers}, {"reads", reads},
                        {"changes", changes}, {"probes", probes}, {"calls", calls});
  return NULL;
}
