// What the two halves of hs_replay share.

#ifndef HOMEOSTAT_RECORDED_H
#define HOMEOSTAT_RECORDED_H

#include "../homeostat.h"

typedef struct {
  hs_json file;
  hs_json manifest;
  // The first question that had no answer. The plugin may have dropped the error.
  const hs_error *missed;
  bool *used_probes;
  uint64_t random;
} hs__recording;

extern hs__recording hs__recorded;

// Two NULLs are the same.
bool hs__same(const char *one, const char *other);
bool hs__same_ref(hs_ref one, hs_ref other);
hs_ref hs__ref_of(hs_json object);
// The error that an entry of the file holds, or NULL.
const hs_error *hs__error_in(hs_json entry);
// The entry of a manifest's list for the kind of `target`.
hs_json hs__entry_for(hs_json list, hs_ref target);
// The recorded controller's `owns`.
hs_json hs__owns(void);

#endif
