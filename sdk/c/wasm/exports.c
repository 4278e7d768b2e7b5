// The contract's exports, which call the plugin's three functions.

#include "convert.h"

#define RECONCILER(name) exports_homeostat_plugin_reconciler_##name##_t

// The bindings refer to this in order to pull in a description of the world, which `homeostat build` has
// itself.
void __component_type_object_force_link_contract(void) {}

// The host runs both halves of a pass in one instance.
static hs_pass pass;
static hs_children children;

static TYPES(failure) failure_out(const hs_failure *failure) {
  TYPES(retry) retry = {(uint8_t)failure->retry, {failure->after_ms}};
  return (TYPES(failure)){
      text_out(failure->reason), text_out(failure->message), retry, OPTION_OUT(failure->status.text), {0}};
}

void exports_homeostat_plugin_reconciler_describe(RECONCILER(result_json_string) *result) {
  hs_json manifest = {0};
  const hs_failure *failure = hs_describe(&manifest);
  result->is_err = failure;
  if (failure) {
    result->val.err = text_out(failure->message);
  } else {
    result->val.ok = text_out(manifest.text);
  }
}

void exports_homeostat_plugin_reconciler_desire(RECONCILER(context) *context,
                                                RECONCILER(result_list_child_failure) *result) {
  pass = (hs_pass){text_in(context->controller), {text_in(context->parent)}, context->phase};
  const hs_failure *failure = hs_desire(&pass, &children);
  result->is_err = failure;
  if (failure) {
    result->val.err = failure_out(failure);
    return;
  }
  RECONCILER(child) *out = hs_allocate(children.count, sizeof *out);
  for (size_t i = 0; i < children.count; i++) {
    hs_child child = children.items[i];
    out[i] = (RECONCILER(child)){text_out(child.body.text), OPTION_OUT(child.options.text)};
  }
  result->val.ok = (RECONCILER(list_child)){out, children.count};
}

static const hs_drift *drifts_in(RECONCILER(list_drift) list) {
  hs_drift *drifts = hs_allocate(list.len, sizeof *drifts);
  for (size_t i = 0; i < list.len; i++) {
    RECONCILER(drift) drift = list.ptr[i];
    drifts[i] = (hs_drift){
        text_in(drift.path), {OPTION_IN(drift.desired)}, {OPTION_IN(drift.actual)}, OPTION_IN(drift.manager)};
  }
  return drifts;
}

static hs_change change_in(RECONCILER(change) change) {
  TYPES(object_ref) target = change.target;
  RECONCILER(state) state = change.state;
  hs_change in = {
      .target = {text_in(target.api_version), text_in(target.kind), OPTION_IN(target.namespace_),
                 text_in(target.name)},
      .state = state.tag,
      .outdated = change.outdated,
      .options = {OPTION_IN(change.options)},
  };
  if (in.state == HS_DRIFTED) {
    in.drifts = drifts_in(state.val.drifted);
    in.drift_count = state.val.drifted.len;
  } else if (in.state == HS_FOREIGN) {
    in.owner = text_in(state.val.foreign);
  } else if (in.state == HS_BLOCKED) {
    in.error = error_in(state.val.blocked);
  } else if (in.state == HS_EXTENSION_STATE) {
    in.extension =
        (hs_extension){text_in(state.val.extension.name), {text_in(state.val.extension.arguments)}};
  }
  return in;
}

static RECONCILER(step) step_out(const hs_step *step) {
  RECONCILER(action) out = {.tag = (uint8_t)step->action};
  TYPES(object_ref) target = ref_out(step->target);
  switch (step->action) {
    case HS_APPLY: out.val.apply = target; break;
    case HS_ADOPT: out.val.adopt = target; break;
    case HS_RELEASE: out.val.release = target; break;
    case HS_DELETE: out.val.delete_ = target; break;
    case HS_EVICT: out.val.evict = target; break;
    case HS_PATCH:
      out.val.patch = (RECONCILER(patch)){target, OPTION_OUT(step->subresource), (uint8_t)step->format,
                                          text_out(step->body.text)};
      break;
    case HS_CALL: out.val.call = request_out(step->request); break;
    case HS_EMIT:
      out.val.emit = (RECONCILER(event)){step->warning, text_out(step->reason), text_out(step->message)};
      break;
    case HS_EXTENSION_ACTION: out.val.extension = extension_out(step->extension); break;
  }
  return (RECONCILER(step)){
      out, {(uint32_t *)step->after, step->after_count}, OPTION_OUT(step->options.text)};
}

void exports_homeostat_plugin_reconciler_reconcile(RECONCILER(context) *context,
                                                   RECONCILER(list_change) *diff,
                                                   RECONCILER(result_plan_failure) *result) {
  (void)context;
  hs_change *changes = hs_allocate(diff->len, sizeof *changes);
  for (size_t i = 0; i < diff->len; i++) {
    changes[i] = change_in(diff->ptr[i]);
    if (i < children.count) changes[i].desired = children.items[i].body;
  }
  hs_plan plan = {0};
  const hs_failure *failure = hs_reconcile(&pass, (hs_diff){changes, diff->len}, &plan);
  result->is_err = failure;
  if (failure) {
    result->val.err = failure_out(failure);
    return;
  }
  RECONCILER(step) *steps = hs_allocate(plan.step_count, sizeof *steps);
  for (size_t i = 0; i < plan.step_count; i++) steps[i] = step_out(&plan.steps[i]);
  result->val.ok = (RECONCILER(plan)){
      .steps = {steps, plan.step_count},
      .status = OPTION_OUT(plan.status.text),
      .again_in_ms = {plan.again_in_ms != 0, plan.again_in_ms},
      .finished = plan.finished,
  };
}
