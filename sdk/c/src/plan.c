// What a pass returns: children, a plan or a failure. Each is copied, since the caller's may be on its stack.

#include "memory.h"

hs_failure *hs_fail(const char *reason, const char *format, ...) {
  hs_failure *failure = hs_allocate(1, sizeof *failure);
  failure->reason = hs__copy_text(reason);
  va_list arguments;
  va_start(arguments, format);
  failure->message = hs__format(format, arguments);
  va_end(arguments);
  return failure;
}

hs_failure *hs_fail_with(const hs_error *error) { return hs_fail(error->reason, "%s", error->message); }

hs_ref hs_beside(const hs_pass *pass, const char *api_version, const char *kind, const char *name) {
  return (hs_ref){api_version, kind, hs_to_string(HS_AT(pass->parent, "metadata", "namespace")), name};
}

static void keep(const char **text) { *text = hs__copy_text(*text); }

void hs_add_child(hs_children *children, hs_child child) {
  keep(&child.body.text);
  keep(&child.options.text);
  children->items = hs__grow(children->items, children->count, sizeof child);
  children->items[children->count++] = child;
}

static void keep_ref(hs_ref *ref) {
  keep(&ref->api_version);
  keep(&ref->kind);
  keep(&ref->namespace_name);
  keep(&ref->name);
}

static void keep_request(hs_request *request) {
  const char **texts[] = {&request->method,         &request->url,
                          &request->host,           &request->container,
                          &request->extension.name, &request->extension.arguments.text,
                          &request->options.text};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) keep(texts[i]);
  keep_ref(&request->pod);
  request->body.data = hs__copy(request->body.data, request->body.length, 1);

  hs_header *headers = hs__copy(request->headers, request->header_count, sizeof *headers);
  for (size_t i = 0; i < request->header_count; i++) {
    keep(&headers[i].name);
    keep(&headers[i].value);
  }
  request->headers = headers;

  size_t words = 0;
  while (request->command && request->command[words]) words++;
  const char **command = hs__copy(request->command, words, sizeof *command);
  for (size_t i = 0; i < words; i++) keep(&command[i]);
  request->command = command;
}

uint32_t hs_add_step(hs_plan *plan, hs_step step) {
  const char **texts[] = {&step.subresource, &step.body.text,      &step.reason,
                          &step.message,     &step.extension.name, &step.extension.arguments.text,
                          &step.options.text};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) keep(texts[i]);
  keep_ref(&step.target);
  keep_request(&step.request);
  step.after = hs__copy(step.after, step.after_count, sizeof *step.after);
  plan->steps = hs__grow(plan->steps, plan->step_count, sizeof step);
  plan->steps[plan->step_count] = step;
  return (uint32_t)plan->step_count++;
}

static bool is_held(const hs_change *change) {
  return hs_is_string(HS_AT(change->options, "update"), "hold");
}

void hs_converge(const hs_pass *pass, hs_diff diff, hs_plan *plan) {
  if (pass->phase != HS_ACTIVE) {
    plan->finished = true;
    return;
  }
  for (size_t i = 0; i < diff.count; i++) {
    const hs_change *change = &diff.items[i];
    if (change->state == HS_MISSING || (change->state == HS_DRIFTED && !is_held(change))) {
      hs_add_step(plan, (hs_step){.action = HS_APPLY, .target = change->target});
    } else if (change->state == HS_SURPLUS) {
      hs_add_step(plan, (hs_step){.action = HS_DELETE, .target = change->target});
    }
  }
}

hs_json hs_condition(const char *type, bool holds, const char *reason, const char *message) {
  return HS_OBJECT({"type", hs_string(type)}, {"status", hs_string(holds ? "True" : "False")},
                   {"reason", hs_string(reason)}, {"message", hs_string(message)});
}

// What the diff alone tells. An outside edit that is held does not count.
static hs_lag lag_of(const hs_change *change) {
  switch (change->state) {
    case HS_IN_SYNC: return (hs_lag){0};
    case HS_DRIFTED:
      return (hs_lag){.why = is_held(change) && !change->outdated ? NULL : "it is not updated yet"};
    case HS_MISSING: return (hs_lag){.why = "it does not exist yet"};
    case HS_FOREIGN:
      return (hs_lag){.why = hs_format("its name is taken: %s", change->owner), .failed = true};
    case HS_BLOCKED: return (hs_lag){.why = change->error->message};
    case HS_EXTENSION_STATE: return (hs_lag){.why = change->extension.name};
    default: return (hs_lag){.why = "it is being deleted"};
  }
}

hs_json hs_ready(hs_diff diff, hs_lag (*judge)(const hs_change *child)) {
  hs_lag worst = {0};
  size_t lagging = 0;
  for (size_t i = 0; i < diff.count; i++) {
    const hs_change *change = &diff.items[i];
    if (!change->desired.text) continue;
    hs_lag lag = lag_of(change);
    if (!lag.why && judge) lag = judge(change);
    if (lag.why && (lagging++ == 0 || (lag.failed && !worst.failed))) {
      worst = (hs_lag){hs_format("%s %s: %s", change->target.kind, change->target.name, lag.why), lag.failed};
    }
  }
  if (!lagging) return hs_condition("Ready", true, "Ready", "All children are ready");
  if (lagging > 1) worst.why = hs_format("%s (and %zu more not ready)", worst.why, lagging - 1);
  return hs_condition("Ready", false, worst.failed ? "ChildFailed" : "Progressing", worst.why);
}
