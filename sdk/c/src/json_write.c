// Makes JSON text from parts.

#include <inttypes.h>
#include <stdio.h>

#include "memory.h"

typedef struct {
  char *data;
  size_t length;
} buffer;

static void put(buffer *out, char character) {
  out->data = hs__grow(out->data, out->length, 1);
  out->data[out->length++] = character;
}

static void put_text(buffer *out, const char *text) {
  while (*text) put(out, *text++);
}

static void put_string(buffer *out, const char *text) {
  put(out, '"');
  for (; *text; text++) {
    if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\') {
      char escape[7];
      snprintf(escape, sizeof escape, "\\u%04x", (unsigned char)*text);
      put_text(out, escape);
    } else {
      put(out, *text);
    }
  }
  put(out, '"');
}

static hs_json finish(buffer *out) {
  put(out, '\0');
  return (hs_json){out->data};
}

hs_json hs_object(const hs_member *members, size_t count) {
  buffer out = {0};
  put(&out, '{');
  for (size_t i = 0; i < count; i++) {
    if (!members[i].value.text) continue;
    if (out.length > 1) put(&out, ',');
    put_string(&out, members[i].key);
    put(&out, ':');
    put_text(&out, members[i].value.text);
  }
  put(&out, '}');
  return finish(&out);
}

hs_json hs_array(const hs_json *items, size_t count) {
  buffer out = {0};
  put(&out, '[');
  for (size_t i = 0; i < count; i++) {
    if (!items[i].text) continue;
    if (out.length > 1) put(&out, ',');
    put_text(&out, items[i].text);
  }
  put(&out, ']');
  return finish(&out);
}

hs_json hs_string(const char *text) {
  if (!text) return (hs_json){NULL};
  buffer out = {0};
  put_string(&out, text);
  return finish(&out);
}

hs_json hs_integer(int64_t number) { return (hs_json){hs_format("%" PRId64, number)}; }

hs_json hs_boolean(bool truth) { return (hs_json){truth ? "true" : "false"}; }
