// Allocation that never returns NULL, and text in it.

#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void hs_panic(const char *file, int line, const char *message) {
  // The host puts the end of standard error in the failure.
  fprintf(stderr, "%s:%d: %s\n", file, line, message);
  abort();
}

void *hs_allocate(size_t count, size_t size) {
  void *items = calloc(count ? count : 1, size ? size : 1);
  if (!items) hs_panic(__FILE__, __LINE__, "out of memory");
  return items;
}

void *hs__copy(const void *items, size_t count, size_t size) {
  void *copy = hs_allocate(count + 1, size);
  return count ? memcpy(copy, items, count * size) : copy;
}

const char *hs__copy_text(const char *text) { return text ? hs__copy(text, strlen(text), 1) : NULL; }

void *hs__grow(void *items, size_t count, size_t size) {
  // The capacity is always the next power of two.
  if (count & (count - 1)) return items;
  void *larger = hs_allocate(count * 2, size);
  if (count) memcpy(larger, items, count * size);
  free(items);
  return larger;
}

const char *hs__format(const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  if (length < 0) hs_panic(__FILE__, __LINE__, "cannot format a text");
  char *text = hs_allocate((size_t)length + 1, 1);
  vsnprintf(text, (size_t)length + 1, format, arguments);
  return text;
}

const char *hs_format(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = hs__format(format, arguments);
  va_end(arguments);
  return text;
}

hs_bytes hs_bytes_of(const char *text) { return (hs_bytes){(const uint8_t *)text, text ? strlen(text) : 0}; }
