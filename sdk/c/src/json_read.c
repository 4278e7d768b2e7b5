// Finds values in JSON text. It builds no tree and does not recurse, and malformed text only ends a search.

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"

#define SPACE " \t\r\n"
#define REPLACEMENT 0xFFFDu

static const char *skip_space(const char *at) { return at + strspn(at, SPACE); }

// NULL where the string has no end.
static const char *skip_string(const char *at) {
  for (at++; *at && *at != '"'; at++) {
    if (*at == '\\' && at[1]) at++;
  }
  return *at ? at + 1 : NULL;
}

// NULL where no whole value starts here.
static const char *skip_value(const char *at) {
  if (*at != '"' && *at != '{' && *at != '[') {
    size_t length = strcspn(at, SPACE ",:\"{}[]");
    return length ? at + length : NULL;
  }
  size_t depth = 0;
  do {
    if (*at == '{' || *at == '[') depth++;
    if (*at == '}' || *at == ']') depth--;
    at = *at == '"' ? skip_string(at) : at + 1;
  } while (at && *at && depth);
  return depth ? NULL : at;
}

static hs_json copy_value(const char *start) {
  const char *end = skip_value(start);
  return (hs_json){end ? hs__copy(start, (size_t)(end - start), 1) : NULL};
}

// Where the contents start, or NULL if the value is of another type.
static const char *enter(const char *value, char opening) {
  return value && *value == opening ? value + 1 : NULL;
}

// Steps over one value and the separator after it. Returns where the value starts, or NULL after the last.
static const char *next(const char **cursor) {
  const char *start = *cursor ? skip_space(*cursor) : NULL;
  const char *end = start ? skip_value(start) : NULL;
  if (!end) return *cursor = NULL;
  end = skip_space(end);
  *cursor = *end == ',' || *end == ':' ? end + 1 : NULL;
  return start;
}

static const char *find(const char *object, const char *wanted) {
  const char *cursor = enter(object, '{'), *key, *value;
  while ((key = next(&cursor)) && (value = next(&cursor))) {
    if (hs_is_string((hs_json){key}, wanted)) return value;
  }
  return NULL;
}

hs_json hs_at(hs_json json, const char *const *keys) {
  const char *value = json.text;
  for (; *keys; keys++) value = find(value, *keys);
  return value && *value != 'n' ? copy_value(value) : (hs_json){NULL};
}

hs_list hs_to_list(hs_json array) {
  hs_list list = {0};
  for (const char *cursor = enter(array.text, '['), *item; (item = next(&cursor));) {
    list.items = hs__grow(list.items, list.count, sizeof *list.items);
    list.items[list.count++] = copy_value(item);
  }
  return list;
}

hs_members hs_to_members(hs_json object) {
  hs_members members = {0};
  const char *cursor = enter(object.text, '{'), *key, *value;
  while ((key = next(&cursor)) && *key == '"' && (value = next(&cursor))) {
    members.items = hs__grow(members.items, members.count, sizeof *members.items);
    members.items[members.count++] = (hs_member){hs_to_string((hs_json){key}), copy_value(value)};
  }
  return members;
}

// Steps over \uXXXX, if that is here and from `low` to `high`.
static bool take_unit(const char **at, uint32_t low, uint32_t high, uint32_t *unit) {
  if (strncmp(*at, "\\u", 2) != 0) return false;
  char digits[5] = {0};
  for (size_t i = 0; i < 4 && (*at)[2 + i]; i++) digits[i] = (*at)[2 + i];
  *unit = (uint32_t)strtoul(digits, NULL, 16);
  if (strspn(digits, "0123456789abcdefABCDEF") < 4 || *unit < low || *unit > high) return false;
  *at += 6;
  return true;
}

static uint32_t take_escape(const char **at) {
  uint32_t first, second;
  if (take_unit(at, 0xD800, 0xDBFF, &first)) {
    if (!take_unit(at, 0xDC00, 0xDFFF, &second)) return REPLACEMENT;
    return 0x10000 + ((first - 0xD800) << 10) + (second - 0xDC00);
  }
  if (take_unit(at, 0, 0xFFFF, &first))
    return first == 0 || (first >= 0xDC00 && first <= 0xDFFF) ? REPLACEMENT : first;
  static const char letters[] = "bfnrt\"\\/", meanings[] = "\b\f\n\r\t\"\\/";
  const char *letter = strchr(letters, (*at)[1]);
  *at += 2;
  return letter ? (uint32_t)meanings[letter - letters] : '?';
}

static char *put_utf8(char *out, uint32_t point) {
  static const uint8_t marks[] = {0, 0xC0, 0xE0, 0xF0};
  int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
  *out++ = (char)(marks[more] | point >> (6 * more));
  while (more--) *out++ = (char)(0x80 | (point >> (6 * more) & 0x3F));
  return out;
}

static char *decode(const char *string) {
  const char *at = enter(string, '"');
  const char *end = at ? skip_string(string) : NULL;
  if (!end) return NULL;
  // No escape is shorter than what it stands for.
  char *text = hs_allocate((size_t)(end - at), 1), *out = text;
  while (at < end - 1) {
    if (*at == '\\') {
      out = put_utf8(out, take_escape(&at));
    } else {
      *out++ = *at++;
    }
  }
  return text;
}

const char *hs_to_string(hs_json string) { return decode(string.text); }

bool hs_is_string(hs_json json, const char *text) {
  char *decoded = decode(json.text);
  bool is_same = decoded && strcmp(decoded, text) == 0;
  free(decoded);
  return is_same;
}

int64_t hs_to_integer(hs_json number, int64_t otherwise) {
  if (!number.text) return otherwise;
  char *end;
  errno = 0;
  int64_t value = strtoll(number.text, &end, 10);
  return errno || end == number.text || *end ? otherwise : value;
}

bool hs_is_true(hs_json json) { return json.text && strcmp(json.text, "true") == 0; }

hs_json hs_parse(hs_bytes bytes) {
  char *text = hs__copy(bytes.data, bytes.length, 1);
  hs_json value = copy_value(skip_space(text));
  free(text);
  return value;
}
