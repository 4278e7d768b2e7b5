// What a replayed pass may look at. Each function is weak, so that a test can define its own.

#include <stdio.h>
#include <string.h>

#include "recorded.h"

#define WEAK __attribute__((weak))
#define TEXT(...) hs_to_string(HS_AT(__VA_ARGS__))
#define RECORDED(key) hs_to_list(HS_AT(hs__recorded.file, key))

hs__recording hs__recorded;

bool hs__same(const char *one, const char *other) {
  return one && other ? strcmp(one, other) == 0 : one == other;
}

static bool same_kind(hs_json entry, const char *api_version, const char *kind) {
  return hs__same(TEXT(entry, "apiVersion"), api_version) && hs__same(TEXT(entry, "kind"), kind);
}

bool hs__same_ref(hs_ref one, hs_ref other) {
  return hs__same(one.api_version, other.api_version) && hs__same(one.kind, other.kind) &&
         hs__same(one.namespace_name, other.namespace_name) && hs__same(one.name, other.name);
}

static hs_ref ref_in(hs_json kind, hs_json names) {
  return (hs_ref){TEXT(kind, "apiVersion"), TEXT(kind, "kind"), TEXT(names, "namespace"),
                  TEXT(names, "name")};
}

hs_ref hs__ref_of(hs_json object) { return ref_in(object, HS_AT(object, "metadata")); }

const hs_error *hs__error_in(hs_json entry) {
  hs_json given = HS_AT(entry, "error");
  if (!given.text) return NULL;
  hs_error *error = hs_allocate(1, sizeof *error);
  *error =
      (hs_error){TEXT(given, "reason"), TEXT(given, "message"), hs_is_true(HS_AT(given, "maybeApplied"))};
  return error;
}

hs_json hs__entry_for(hs_json list, hs_ref target) {
  hs_list entries = hs_to_list(list);
  for (size_t i = 0; i < entries.count; i++) {
    if (same_kind(entries.items[i], target.api_version, target.kind)) return entries.items[i];
  }
  return (hs_json){0};
}

hs_json hs__owns(void) {
  hs_list controllers = hs_to_list(HS_AT(hs__recorded.manifest, "controllers"));
  for (size_t i = 0; i < controllers.count; i++) {
    hs_json one = controllers.items[i];
    if (hs__same(TEXT(one, "name"), TEXT(hs__recorded.file, "controller"))) return HS_AT(one, "owns");
  }
  return (hs_json){0};
}

static const hs_error *miss(const char *what) {
  hs_error *error = hs_allocate(1, sizeof *error);
  *error = (hs_error){.reason = "NotRecorded", .message = hs_format("the recorded pass did not %s", what)};
  if (!hs__recorded.missed) hs__recorded.missed = error;
  return error;
}

static hs_bytes bytes_of(hs_json given) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const char *coded = TEXT(given, "base64");
  if (!coded) return hs_bytes_of(hs_to_string(given));
  uint8_t *data = hs_allocate(strlen(coded), 1);
  size_t length = 0;
  for (uint32_t bits = 0, held = 0; *coded && strchr(digits, *coded); coded++) {
    bits = bits << 6 | (uint32_t)(strchr(digits, *coded) - digits);
    if ((held += 6) >= 8) data[length++] = (uint8_t)(bits >> (held -= 8));
  }
  return (hs_bytes){data, length};
}

static const hs_reply *reply_in(hs_json entry) {
  hs_json given = HS_AT(entry, "reply");
  if (!given.text) return NULL;
  hs_list pairs = hs_to_list(HS_AT(given, "headers"));
  hs_header *headers = hs_allocate(pairs.count, sizeof *headers);
  for (size_t i = 0; i < pairs.count; i++) {
    headers[i] = (hs_header){TEXT(pairs.items[i], "name"), TEXT(pairs.items[i], "value")};
  }
  hs_reply *reply = hs_allocate(1, sizeof *reply);
  *reply = (hs_reply){(uint32_t)hs_to_integer(HS_AT(given, "code"), 0), headers, pairs.count,
                      bytes_of(HS_AT(given, "body")), bytes_of(HS_AT(given, "errorOutput"))};
  return reply;
}

static bool pick(hs_list objects, hs_ref target, hs_json *object) {
  for (size_t i = 0; i < objects.count; i++) {
    if (hs__same_ref(hs__ref_of(objects.items[i]), target)) *object = objects.items[i];
  }
  return object->text;
}

WEAK hs_json hs_config(void) { return HS_AT(hs__recorded.file, "config"); }

WEAK const hs_error *hs_get(hs_ref target, hs_json *object) {
  *object = (hs_json){0};
  hs_json parent = HS_AT(hs__recorded.file, "parent"), manifest = hs__recorded.manifest;
  if (pick((hs_list){&parent, 1}, target, object) || pick(RECORDED("children"), target, object)) return NULL;
  hs_list reads = RECORDED("reads");
  for (size_t i = 0; i < reads.count; i++) {
    hs_json asked = HS_AT(reads.items[i], "get");
    if (pick(hs_to_list(HS_AT(reads.items[i], "objects")), target, object)) return NULL;
    if (hs__same_ref(ref_in(asked, asked), target)) return hs__error_in(reads.items[i]);
  }
  // Of a kind that it only owns, a pass sees its children, and the recording has them all.
  bool is_read = hs__entry_for(HS_AT(manifest, "reads"), target).text ||
                 hs__entry_for(HS_AT(manifest, "changes"), target).text;
  if (!is_read && hs__entry_for(hs__owns(), target).text) return NULL;
  return miss(hs_format("read %s %s", target.kind, target.name));
}

static const char *without_spaces(const char *text) {
  char *kept = hs_allocate(text ? strlen(text) + 1 : 1, 1), *end = kept;
  for (; text && *text; text++) {
    if (*text != ' ') *end++ = *text;
  }
  return kept;
}

WEAK const hs_error *hs_find(hs_query query, hs_list *objects) {
  *objects = (hs_list){0};
  hs_list reads = RECORDED("reads");
  for (size_t i = 0; i < reads.count; i++) {
    hs_json asked = HS_AT(reads.items[i], "find");
    if (same_kind(asked, query.api_version, query.kind) &&
        hs__same(TEXT(asked, "namespace"), query.namespace_name) &&
        hs__same(without_spaces(TEXT(asked, "labels")), without_spaces(query.labels))) {
      *objects = hs_to_list(HS_AT(reads.items[i], "objects"));
      return hs__error_in(reads.items[i]);
    }
  }
  return miss(hs_format("look for %s with the labels \"%s\", so spelt", query.kind,
                        query.labels ? query.labels : ""));
}

WEAK const hs_error *hs_live_children(const char *api_version, const char *kind, hs_list *objects) {
  hs_list all = RECORDED("children");
  *objects = (hs_list){all.items, 0};
  for (size_t i = 0; i < all.count; i++) {
    if (same_kind(all.items[i], api_version, kind)) objects->items[objects->count++] = all.items[i];
  }
  return NULL;
}

static bool holds(hs_json given, hs_bytes bytes) {
  hs_bytes held = bytes_of(given);
  return held.length == bytes.length && (!held.length || memcmp(held.data, bytes.data, held.length) == 0);
}

static bool runs(hs_list words, const char *const *command) {
  for (size_t i = 0; command && i < words.count; i++, command++) {
    if (!*command || !hs_is_string(words.items[i], *command)) return false;
  }
  return command && !*command;
}

// Headers and options may differ, since a fix often changes a timeout.
static bool is_recorded(hs_json then, hs_request request) {
  hs_json http = HS_AT(then, "http"), tcp = HS_AT(then, "tcp"), exec = HS_AT(then, "exec");
  switch (request.exchange) {
    case HS_HTTP:
      return hs__same(TEXT(http, "method"), request.method) && hs__same(TEXT(http, "url"), request.url) &&
             holds(HS_AT(http, "body"), request.body);
    case HS_TCP:
      return hs__same(TEXT(tcp, "host"), request.host) &&
             hs_to_integer(HS_AT(tcp, "port"), -1) == request.port && holds(HS_AT(tcp, "send"), request.body);
    case HS_EXEC:
      return hs__same_ref(ref_in(HS_AT(exec, "pod"), HS_AT(exec, "pod")), request.pod) &&
             hs__same(TEXT(exec, "container"), request.container) &&
             runs(hs_to_list(HS_AT(exec, "command")), request.command) &&
             holds(HS_AT(exec, "stdin"), request.body);
    default: return false;
  }
}

// The answers to a request come in their order, and the last one repeats.
WEAK const hs_error *hs_probe(hs_request request, hs_reply *reply) {
  hs_list probes = RECORDED("probes");
  hs_json answer = {0};
  for (size_t i = 0; i < probes.count; i++) {
    if (!is_recorded(HS_AT(probes.items[i], "request"), request)) continue;
    answer = probes.items[i];
    if (hs__recorded.used_probes[i]) continue;
    hs__recorded.used_probes[i] = true;
    break;
  }
  *reply = reply_in(answer) ? *reply_in(answer) : (hs_reply){0};
  const char *place = request.url ? request.url : request.host ? request.host : request.pod.name;
  return answer.text ? hs__error_in(answer)
                     : miss(hs_format("send this probe (%s)", place ? place : "an extension"));
}

WEAK hs_outcomes hs_last_outcomes(void) {
  hs_list given = RECORDED("outcomes");
  hs_outcome *outcomes = hs_allocate(given.count, sizeof *outcomes);
  for (size_t i = 0; i < given.count; i++) {
    outcomes[i] =
        (hs_outcome){TEXT(given.items[i], "label"), reply_in(given.items[i]), hs__error_in(given.items[i])};
  }
  return (hs_outcomes){outcomes, given.count};
}

WEAK uint64_t hs_now_ms(void) { return (uint64_t)hs_to_integer(HS_AT(hs__recorded.file, "nowMs"), 0); }

// The same in every run of a test.
WEAK hs_bytes hs_random_bytes(uint32_t count) {
  uint8_t *data = hs_allocate(count, 1);
  for (uint32_t i = 0; i < count; i++) {
    hs__recorded.random = hs__recorded.random * 6364136223846793005u + 1;
    data[i] = (uint8_t)(hs__recorded.random >> 56);
  }
  return (hs_bytes){data, count};
}

WEAK void hs_log(hs_level level, const char *message) {
  fprintf(stderr, "%s: %s\n", (const char *[]){"debug", "info", "warn", "error"}[level], message);
}
