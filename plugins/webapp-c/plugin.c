// A Deployment and a Service for each WebApp. Its CRD is in manifest.c.

#include <stdlib.h>
#include <string.h>

#include "homeostat.h"
#include "rollout.h"

static int by_key(const void *one, const void *other) {
  return strcmp(((const hs_member *)one)->key, ((const hs_member *)other)->key);
}

static hs_json environment(hs_json spec) {
  hs_members env = hs_to_members(HS_AT(spec, "env"));
  if (env.count) qsort(env.items, env.count, sizeof *env.items, by_key);
  hs_json *items = hs_allocate(env.count, sizeof *items);
  for (size_t i = 0; i < env.count; i++) {
    items[i] = HS_OBJECT({"name", hs_string(env.items[i].key)}, {"value", env.items[i].value});
  }
  return hs_array(items, env.count);
}

static hs_child child(const char *api_version, const char *kind, hs_json metadata, hs_json spec) {
  return (hs_child){.body = HS_OBJECT({"apiVersion", hs_string(api_version)}, {"kind", hs_string(kind)},
                                      {"metadata", metadata}, {"spec", spec})};
}

const hs_failure *hs_desire(const hs_pass *pass, hs_children *children) {
  hs_json name = HS_AT(pass->parent, "metadata", "name"), spec = HS_AT(pass->parent, "spec");
  hs_json port = HS_AT(spec, "port"), http = hs_string("http");
  hs_json labels =
      HS_OBJECT({"app.kubernetes.io/name", hs_string("webapp")}, {"app.kubernetes.io/instance", name});
  hs_json metadata = HS_OBJECT({"name", name}, {"labels", labels});
  hs_json container = HS_OBJECT({"name", hs_string("web")}, {"image", HS_AT(spec, "image")},
                                {"ports", HS_ARRAY(HS_OBJECT({"name", http}, {"containerPort", port}))},
                                {"env", environment(spec)}, {"resources", HS_AT(spec, "resources")});
  hs_json pod = HS_OBJECT({"metadata", HS_OBJECT({"labels", labels})},
                          {"spec", HS_OBJECT({"containers", HS_ARRAY(container)})});
  hs_json deployment = HS_OBJECT({"replicas", HS_AT(spec, "replicas")},
                                 {"selector", HS_OBJECT({"matchLabels", labels})}, {"template", pod});
  hs_json ports = HS_ARRAY(HS_OBJECT({"name", http}, {"port", port}, {"targetPort", port}));
  hs_add_child(children, child("apps/v1", "Deployment", metadata, deployment));
  hs_add_child(children, child("v1", "Service", metadata, HS_OBJECT({"selector", labels}, {"ports", ports})));
  return NULL;
}

const hs_failure *hs_reconcile(const hs_pass *pass, hs_diff diff, hs_plan *plan) {
  hs_json deployment;
  const hs_error *error = hs_get(diff.items[0].target, &deployment);
  if (error) return hs_fail_with(error);
  hs_json ready = hs_integer(hs_to_integer(HS_AT(deployment, "status", "readyReplicas"), 0));
  hs_converge(pass, diff, plan);
  plan->status = HS_OBJECT({"readyReplicas", ready}, {"conditions", HS_ARRAY(hs_ready(diff, rollout_lag))});
  return NULL;
}
