// Copies and growing arrays, for the SDK's own files.

#ifndef HOMEOSTAT_MEMORY_H
#define HOMEOSTAT_MEMORY_H

#include <stdarg.h>

#include "../homeostat.h"

// The copy is followed by a zeroed item, so that a copy of characters is a text.
void *hs__copy(const void *items, size_t count, size_t size);

// NULL for NULL.
const char *hs__copy_text(const char *text);

// Makes room for one more item in an array that only this function has ever allocated.
void *hs__grow(void *items, size_t count, size_t size);

__attribute__((format(printf, 1, 0))) const char *hs__format(const char *format, va_list arguments);

#endif
