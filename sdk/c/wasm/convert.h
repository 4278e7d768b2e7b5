// Between the SDK's types and the contract's, where both imports and exports need it.
//
// contract.c and contract.h are made by wit-bindgen 0.61.1, in this folder:
//   wit-bindgen c --world plugin --rename-world contract --no-helpers --no-object-file --no-sig-flattening
//   WIT
// The SDK's enums list their cases in the contract's order, so that a tag is its own translation.

#ifndef HOMEOSTAT_CONVERT_H
#define HOMEOSTAT_CONVERT_H

#include <string.h>

#include "../src/memory.h"
#include "contract.h"

#define TYPES(name) homeostat_plugin_types_##name##_t

// The bindings have one such type for each interface, so these two are macros.
#define OPTION_OUT(text) {(text) != NULL, text_out(text)}
#define OPTION_IN(option) ((option).is_some ? text_in((option).val) : NULL)

static inline contract_string_t text_out(const char *text) {
  return (contract_string_t){(uint8_t *)text, text ? strlen(text) : 0};
}

static inline const char *text_in(contract_string_t text) { return hs__copy(text.ptr, text.len, 1); }

static inline TYPES(object_ref) ref_out(hs_ref ref) {
  return (TYPES(object_ref)){text_out(ref.api_version), text_out(ref.kind), OPTION_OUT(ref.namespace_name),
                             text_out(ref.name)};
}

static inline TYPES(extension) extension_out(hs_extension extension) {
  return (TYPES(extension)){text_out(extension.name), text_out(extension.arguments.text)};
}

static inline const hs_error *error_in(TYPES(host_error) error) {
  return hs__copy(&(hs_error){text_in(error.reason), text_in(error.message), error.maybe_applied}, 1,
                  sizeof(hs_error));
}

static inline TYPES(list_header) headers_out(const hs_header *headers, size_t count) {
  TYPES(list_header) out = {hs_allocate(count, sizeof *out.ptr), count};
  for (size_t i = 0; i < count; i++)
    out.ptr[i] = (TYPES(header)){text_out(headers[i].name), text_out(headers[i].value)};
  return out;
}

static inline contract_list_string_t command_out(const char *const *command) {
  contract_list_string_t out = {0};
  for (; command && *command; command++) {
    out.ptr = hs__grow(out.ptr, out.len, sizeof *out.ptr);
    out.ptr[out.len++] = text_out(*command);
  }
  return out;
}

static inline TYPES(request) request_out(hs_request request) {
  TYPES(exchange) out = {.tag = (uint8_t)request.exchange};
  contract_list_u8_t body = {(uint8_t *)request.body.data, request.body.length};
  switch (request.exchange) {
    case HS_HTTP:
      out.val.http = (TYPES(http_request)){text_out(request.method), text_out(request.url),
                                           headers_out(request.headers, request.header_count), body};
      break;
    case HS_TCP: out.val.tcp = (TYPES(tcp_request)){text_out(request.host), request.port, body}; break;
    case HS_EXEC:
      out.val.exec = (TYPES(exec_request)){ref_out(request.pod), OPTION_OUT(request.container),
                                           command_out(request.command), body};
      break;
    case HS_EXTENSION_EXCHANGE: out.val.extension = extension_out(request.extension); break;
  }
  return (TYPES(request)){out, OPTION_OUT(request.options.text)};
}

#endif
