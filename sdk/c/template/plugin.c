// Keeps a ConfigMap with a greeting for each MyOperator.

#include "homeostat.h"

const hs_failure *hs_describe(hs_json *manifest) {
  *manifest = HS_JSON({
    "name": "my-operator",
    "version": "0.1.0",
    "crds": [{
      "apiVersion": "apiextensions.k8s.io/v1",
      "kind": "CustomResourceDefinition",
      "metadata": {"name": "myoperators.my-operator.example.com"},
      "spec": {
        "group": "my-operator.example.com",
        "names": {"kind": "MyOperator", "plural": "myoperators"},
        "scope": "Namespaced",
        "versions": [{
          "name": "v1", "served": true, "storage": true,
          "schema": {"openAPIV3Schema": {
            "type": "object",
            "required": ["spec"],
            "properties": {"spec": {
              "type": "object",
              "required": ["who"],
              "properties": {"who": {"type": "string", "minLength": 1, "description": "Whom to greet."}}
            }}
          }}
        }]
      }
    }],
    "controllers": [{
      "name": "main",
      "parent": {"apiVersion": "my-operator.example.com/v1", "kind": "MyOperator"},
      "owns": [{"apiVersion": "v1", "kind": "ConfigMap"}]
    }]
  });
  return NULL;
}

// The children that a parent should have. The host creates, repairs and removes them.
const hs_failure *hs_desire(const hs_pass *pass, hs_children *children) {
  const char *who = hs_to_string(HS_AT(pass->parent, "spec", "who"));
  if (!who) return hs_fail("Invalid", "spec.who is not a string");
  hs_json metadata = HS_OBJECT({"name", HS_AT(pass->parent, "metadata", "name")});
  hs_json data = HS_OBJECT({"greeting", hs_string(hs_format("Hello, %s", who))});
  hs_json body = HS_OBJECT({"apiVersion", hs_string("v1")}, {"kind", hs_string("ConfigMap")},
                           {"metadata", metadata}, {"data", data});
  hs_add_child(children, (hs_child){.body = body});
  return NULL;
}

// What to do about the difference between that and the cluster.
const hs_failure *hs_reconcile(const hs_pass *pass, hs_diff diff, hs_plan *plan) {
  hs_converge(pass, diff, plan);
  plan->status = HS_OBJECT({"conditions", HS_ARRAY(hs_ready(diff, NULL))});
  return NULL;
}
