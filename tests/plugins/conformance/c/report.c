// What the SDK's types look like in a report.

#include "report.h"

hs_json greeting(void) {
  hs_json given = HS_AT(hs_config(), "greeting");
  return given.text ? given : hs_string("hello");
}

hs_json or_null(hs_json json) { return json.text ? json : HS_JSON(null); }

const char *hex(hs_bytes bytes) {
  const char *text = "";
  for (size_t i = 0; i < bytes.length; i++) text = hs_format("%s%02x", text, bytes.data[i]);
  return text;
}

hs_json names_of(hs_list objects) {
  for (size_t i = 0; i < objects.count; i++) objects.items[i] = HS_AT(objects.items[i], "metadata", "name");
  return hs_array(objects.items, objects.count);
}

hs_json error_report(const hs_error *error) {
  if (!error) return HS_JSON(null);
  return HS_OBJECT({"reason", hs_string(error->reason)}, {"message", hs_string(error->message)},
                   {"maybeApplied", hs_boolean(error->maybe_applied)});
}

hs_json reply_report(const hs_reply *reply) {
  if (!reply) return HS_JSON(null);
  hs_json *headers = hs_allocate(reply->header_count, sizeof *headers);
  for (size_t i = 0; i < reply->header_count; i++)
    headers[i] = HS_ARRAY(hs_string(reply->headers[i].name), hs_string(reply->headers[i].value));
  return HS_OBJECT({"code", hs_integer(reply->code)}, {"headers", hs_array(headers, reply->header_count)},
                   {"body", hs_string(hex(reply->body))},
                   {"errorOutput", hs_string(hex(reply->error_output))});
}

hs_json outcomes_report(hs_outcomes outcomes) {
  hs_json *items = hs_allocate(outcomes.count, sizeof *items);
  for (size_t i = 0; i < outcomes.count; i++) {
    hs_outcome outcome = outcomes.items[i];
    items[i] = HS_OBJECT({"label", hs_string(outcome.label)}, {"reply", reply_report(outcome.reply)},
                         {"error", error_report(outcome.error)});
  }
  return hs_array(items, outcomes.count);
}

static hs_json drifts_report(const hs_change *change) {
  hs_json *items = hs_allocate(change->drift_count, sizeof *items);
  for (size_t i = 0; i < change->drift_count; i++) {
    hs_drift drift = change->drifts[i];
    items[i] = HS_OBJECT({"path", hs_string(drift.path)}, {"desired", or_null(drift.desired)},
                         {"actual", or_null(drift.actual)}, {"manager", or_null(hs_string(drift.manager))});
  }
  return hs_array(items, change->drift_count);
}

static hs_json detail(const hs_change *change) {
  switch (change->state) {
    case HS_DRIFTED: return drifts_report(change);
    case HS_FOREIGN: return hs_string(change->owner);
    case HS_BLOCKED: return error_report(change->error);
    case HS_EXTENSION_STATE:
      return HS_OBJECT({"name", hs_string(change->extension.name)},
                       {"arguments", change->extension.arguments});
    default: return HS_JSON(null);
  }
}

hs_json diff_report(const hs_pass *pass, hs_diff diff) {
  const char *phases[] = {[HS_ACTIVE] = "active", [HS_DELETING] = "deleting", [HS_DESELECTED] = "deselected"};
  const char *states[] = {
      [HS_IN_SYNC] = "in-sync", [HS_MISSING] = "missing",           [HS_DRIFTED] = "drifted",
      [HS_SURPLUS] = "surplus", [HS_TERMINATING] = "terminating",   [HS_FOREIGN] = "foreign",
      [HS_BLOCKED] = "blocked", [HS_EXTENSION_STATE] = "extension",
  };
  hs_json *items = hs_allocate(diff.count, sizeof *items);
  for (size_t i = 0; i < diff.count; i++) {
    const hs_change *change = &diff.items[i];
    hs_ref ref = change->target;
    hs_json target =
        HS_OBJECT({"apiVersion", hs_string(ref.api_version)}, {"kind", hs_string(ref.kind)},
                  {"namespace", or_null(hs_string(ref.namespace_name))}, {"name", hs_string(ref.name)});
    items[i] = HS_OBJECT({"target", target}, {"state", hs_string(states[change->state])},
                         {"outdated", hs_boolean(change->outdated)}, {"detail", detail(change)});
  }
  return HS_OBJECT({"phase", hs_string(phases[pass->phase])}, {"changes", hs_array(items, diff.count)});
}
