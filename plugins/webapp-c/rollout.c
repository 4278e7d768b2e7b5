// Judges a Deployment from its status.

#include "rollout.h"

#include <inttypes.h>
#include <string.h>

static hs_json condition(hs_json status, const char *type) {
  hs_list conditions = hs_to_list(HS_AT(status, "conditions"));
  for (size_t i = 0; i < conditions.count; i++) {
    if (hs_is_string(HS_AT(conditions.items[i], "type"), type)) return conditions.items[i];
  }
  return (hs_json){0};
}

static const char *words(hs_json condition) {
  const char *message = hs_to_string(HS_AT(condition, "message"));
  return message ? message : "its Pods cannot be made";
}

static int64_t count(hs_json object, const char *key) { return hs_to_integer(HS_AT(object, key), 0); }

static hs_lag too_few(int64_t have, int64_t want, const char *what) {
  return (hs_lag){.why = hs_format("%" PRId64 " of %" PRId64 " Pods are %s", have, want, what)};
}

hs_lag rollout_lag(const hs_change *child) {
  if (strcmp(child->target.kind, "Deployment") != 0) return (hs_lag){0};
  hs_json deployment;
  const hs_error *error = hs_get(child->target, &deployment);
  if (error) return (hs_lag){.why = error->message};
  if (!deployment.text) return (hs_lag){.why = "it does not exist yet"};

  hs_json status = HS_AT(deployment, "status");
  if (count(status, "observedGeneration") < count(HS_AT(deployment, "metadata"), "generation")) {
    return (hs_lag){.why = "its controller has not seen the latest spec"};
  }
  hs_json progress = condition(status, "Progressing"), refusal = condition(status, "ReplicaFailure");
  if (hs_is_string(HS_AT(progress, "reason"), "ProgressDeadlineExceeded"))
    return (hs_lag){.why = words(progress), .failed = true};
  if (hs_is_string(HS_AT(refusal, "status"), "True")) return (hs_lag){.why = words(refusal)};

  int64_t wanted = count(HS_AT(deployment, "spec"), "replicas");
  int64_t updated = count(status, "updatedReplicas"), available = count(status, "availableReplicas");
  if (updated < wanted) return too_few(updated, wanted, "updated");
  if (count(status, "replicas") > wanted) return (hs_lag){.why = "old Pods remain"};
  return available < wanted ? too_few(available, wanted, "available") : (hs_lag){0};
}
