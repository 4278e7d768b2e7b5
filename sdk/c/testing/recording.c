// Loads a recording, and plays the host's part in its pass.

#include "recording.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "../src/memory.h"
#include "recorded.h"

#define FORMAT "homeostat.dev/recording/v1"

static const hs_failure *load(const char *path) {
  FILE *stream = fopen(path, "rb");
  if (!stream) return hs_fail("BadRecording", "cannot read %s: %s", path, strerror(errno));
  uint8_t *data = NULL;
  size_t length = 0;
  for (int byte; (byte = getc(stream)) != EOF; length++) {
    data = hs__grow(data, length, 1);
    data[length] = (uint8_t)byte;
  }
  fclose(stream);

  hs_json file = hs_parse((hs_bytes){data, length});
  if (!hs_is_string(HS_AT(file, "format"), FORMAT)) {
    return hs_fail("BadRecording",
                   "the format of %s is not " FORMAT
                   ". Record it with the homeostat that this SDK came with, or update the SDK",
                   path);
  }
  const char *needed[] = {"controller", "phase", "parent", "nowMs", "config", "children", "reads", "probes"};
  for (size_t i = 0; i < sizeof needed / sizeof *needed; i++) {
    if (HS_AT(file, needed[i]).text) continue;
    return hs_fail("BadRecording", "%s has no %s. Record the pass again", path, needed[i]);
  }
  hs__recorded = (hs__recording){.file = file};
  hs__recorded.used_probes = hs_allocate(hs_to_list(HS_AT(file, "probes")).count, sizeof(bool));
  return hs_describe(&hs__recorded.manifest);
}

// Whether `actual` is `desired` but for what an API server adds and leaves out.
static bool covers(hs_json actual, hs_json desired) {
  if (!desired.text || hs__same(desired.text, "null")) return true;
  hs_members fields = hs_to_members(desired);
  for (size_t i = 0; i < fields.count; i++) {
    if (!covers(HS_AT(actual, fields.items[i].key), fields.items[i].value)) return false;
  }
  hs_list items = hs_to_list(desired), held = hs_to_list(actual);
  for (size_t i = 0; i < items.count && i < held.count; i++) {
    if (!covers(held.items[i], items.items[i])) return false;
  }
  if (*desired.text == '{' || *desired.text == '[') return items.count == held.count;
  if (!actual.text)
    return hs__same(desired.text, "false") || hs__same(desired.text, "0") || hs_is_string(desired, "");
  return hs_to_string(desired) ? hs_is_string(actual, hs_to_string(desired))
                               : hs__same(actual.text, desired.text);
}

static hs_state state_of(hs_json object, hs_state otherwise) {
  return HS_AT(object, "metadata", "deletionTimestamp").text ? HS_TERMINATING : otherwise;
}

// Gives a child the state that the host saw, if hs_desire asks for what it did then.
static void restore(hs_change *change) {
  const char *states[] = {"inSync", "missing", "drifted", "surplus", "terminating", "foreign", "blocked"};
  hs_list desired = hs_to_list(HS_AT(hs__recorded.file, "result", "desired"));
  hs_list diff = hs_to_list(HS_AT(hs__recorded.file, "result", "diff"));
  for (size_t i = 0; i < desired.count && i < diff.count; i++) {
    hs_json body = HS_AT(desired.items[i], "body"), then = diff.items[i];
    if (!covers(body, change->desired) || !covers(change->desired, body)) continue;
    for (hs_state state = HS_IN_SYNC; state <= HS_BLOCKED; state++) {
      if (hs_is_string(HS_AT(then, "state"), states[state])) change->state = state;
    }
    change->target.namespace_name = hs_to_string(HS_AT(then, "target", "namespace"));
    change->outdated = hs_is_true(HS_AT(then, "outdated"));
    change->owner = hs_to_string(HS_AT(then, "whose"));
    change->error = hs__error_in(then);
    hs_list fields = hs_to_list(HS_AT(then, "drift"));
    hs_drift *drifts = hs_allocate(fields.count, sizeof *drifts);
    for (size_t j = 0; j < fields.count; j++) {
      hs_json one = fields.items[j];
      drifts[j] = (hs_drift){hs_to_string(HS_AT(one, "path")), HS_AT(one, "desired"), HS_AT(one, "actual"),
                             hs_to_string(HS_AT(one, "manager"))};
    }
    change->drifts = drifts;
    change->drift_count = fields.count;
  }
}

// Takes the child's live object out of `live`.
static hs_change compare(const hs_pass *pass, hs_child child, hs_list live) {
  hs_ref written = hs__ref_of(child.body);
  hs_change change = {.target = written, .state = HS_MISSING, .desired = child.body};
  if (!written.namespace_name) change.target.namespace_name = hs__ref_of(pass->parent).namespace_name;
  hs_json update = HS_AT(child.options, "update");
  if (!update.text) update = HS_AT(hs__entry_for(hs__owns(), written), "options", "update");
  change.options = HS_OBJECT({"update", update});

  for (size_t i = 0; i < live.count; i++) {
    hs_json object = live.items[i];
    hs_ref found = hs__ref_of(object);
    if (!object.text || !(hs__same_ref(found, change.target) || hs__same_ref(found, written))) continue;
    change.target = found;
    change.outdated = !covers(object, child.body) && !hs_is_string(update, "create-only");
    change.state = state_of(object, change.outdated ? HS_DRIFTED : HS_IN_SYNC);
    live.items[i] = (hs_json){0};
  }
  restore(&change);
  return change;
}

static hs_diff diff_of(const hs_pass *pass, hs_children children) {
  hs_list live = hs_to_list(HS_AT(hs__recorded.file, "children"));
  hs_change *changes = hs_allocate(children.count + live.count, sizeof *changes);
  size_t count = 0;
  for (; count < children.count; count++) changes[count] = compare(pass, children.items[count], live);
  for (size_t i = 0; i < live.count; i++) {
    hs_json object = live.items[i];
    if (object.text)
      changes[count++] = (hs_change){.target = hs__ref_of(object), .state = state_of(object, HS_SURPLUS)};
  }
  return (hs_diff){changes, count};
}

hs_replayed hs_replay(const char *path) {
  hs_replayed replayed = {.failure = load(path)};
  if (replayed.failure) return replayed;
  hs_json file = hs__recorded.file, phase = HS_AT(file, "phase");
  hs_pass pass = {.controller = hs_to_string(HS_AT(file, "controller")), .parent = HS_AT(file, "parent")};
  if (hs_is_string(phase, "deleting")) pass.phase = HS_DELETING;
  if (hs_is_string(phase, "deselected")) pass.phase = HS_DESELECTED;

  replayed.failure = hs_desire(&pass, &replayed.children);
  if (!replayed.failure) {
    replayed.diff = diff_of(&pass, replayed.children);
    replayed.failure = hs_reconcile(&pass, replayed.diff, &replayed.plan);
  }
  if (hs__recorded.missed) replayed.failure = hs_fail_with(hs__recorded.missed);
  return replayed;
}
