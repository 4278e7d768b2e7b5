// What a pass may look at, through the contract's imports.

#include "convert.h"

#define OBSERVE(name) homeostat_plugin_observe_##name##_t

hs_json hs_config(void) {
  contract_string_t config;
  homeostat_plugin_observe_config(&config);
  return (hs_json){text_in(config)};
}

const hs_error *hs_get(hs_ref target, hs_json *object) {
  TYPES(object_ref) asked = ref_out(target);
  OBSERVE(result_option_json_host_error) result;
  homeostat_plugin_observe_get(&asked, &result);
  *object = (hs_json){result.is_err ? NULL : OPTION_IN(result.val.ok)};
  return result.is_err ? error_in(result.val.err) : NULL;
}

static const hs_error *objects_in(OBSERVE(result_list_json_host_error) result, hs_list *objects) {
  size_t count = result.is_err ? 0 : result.val.ok.len;
  *objects = (hs_list){hs_allocate(count, sizeof(hs_json)), count};
  for (size_t i = 0; i < count; i++) objects->items[i].text = text_in(result.val.ok.ptr[i]);
  return result.is_err ? error_in(result.val.err) : NULL;
}

const hs_error *hs_find(hs_query query, hs_list *objects) {
  OBSERVE(query) asked = {text_out(query.api_version),
                          text_out(query.kind),
                          OPTION_OUT(query.namespace_name),
                          OPTION_OUT(query.labels),
                          {0}};
  OBSERVE(result_list_json_host_error) result;
  homeostat_plugin_observe_find(&asked, &result);
  return objects_in(result, objects);
}

const hs_error *hs_live_children(const char *api_version, const char *kind, hs_list *objects) {
  contract_string_t asked[] = {text_out(api_version), text_out(kind)};
  OBSERVE(result_list_json_host_error) result;
  homeostat_plugin_observe_children(&asked[0], &asked[1], &result);
  return objects_in(result, objects);
}

static hs_reply reply_in(TYPES(reply) reply) {
  hs_header *headers = hs_allocate(reply.headers.len, sizeof *headers);
  for (size_t i = 0; i < reply.headers.len; i++) {
    headers[i] = (hs_header){text_in(reply.headers.ptr[i].name), text_in(reply.headers.ptr[i].value)};
  }
  return (hs_reply){reply.code,
                    headers,
                    reply.headers.len,
                    {reply.body.ptr, reply.body.len},
                    {reply.error_output.ptr, reply.error_output.len}};
}

const hs_error *hs_probe(hs_request request, hs_reply *reply) {
  TYPES(request) asked = request_out(request);
  OBSERVE(result_reply_host_error) result;
  homeostat_plugin_observe_probe(&asked, &result);
  *reply = result.is_err ? (hs_reply){0} : reply_in(result.val.ok);
  return result.is_err ? error_in(result.val.err) : NULL;
}

hs_outcomes hs_last_outcomes(void) {
  OBSERVE(list_outcome) list;
  homeostat_plugin_observe_last_outcomes(&list);
  hs_outcome *outcomes = hs_allocate(list.len, sizeof *outcomes);
  for (size_t i = 0; i < list.len; i++) {
    OBSERVE(outcome) outcome = list.ptr[i];
    outcomes[i].label = text_in(outcome.label);
    if (outcome.reply.is_some) {
      hs_reply reply = reply_in(outcome.reply.val);
      outcomes[i].reply = hs__copy(&reply, 1, sizeof reply);
    }
    if (outcome.error.is_some) outcomes[i].error = error_in(outcome.error.val);
  }
  return (hs_outcomes){outcomes, list.len};
}

uint64_t hs_now_ms(void) { return homeostat_plugin_observe_now_ms(); }

hs_bytes hs_random_bytes(uint32_t count) {
  contract_list_u8_t bytes;
  homeostat_plugin_observe_random_bytes(count, &bytes);
  return (hs_bytes){bytes.ptr, bytes.len};
}

void hs_log(hs_level level, const char *message) {
  contract_string_t text = text_out(message);
  homeostat_plugin_log_write((uint8_t)level, &text);
}
