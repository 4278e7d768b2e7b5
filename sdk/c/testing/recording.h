// Runs a pass that `homeostat record` saved, in a native test.

#ifndef HOMEOSTAT_RECORDING_H
#define HOMEOSTAT_RECORDING_H

#include "../homeostat.h"

// As much as the pass came to.
typedef struct {
  // The plugin's own; BadRecording; or NotRecorded, where it asked for what the recorded pass did not.
  const hs_failure *failure;
  hs_children children;
  hs_diff diff;
  hs_plan plan;
} hs_replayed;

// Calls hs_desire and hs_reconcile, and answers their reads and probes from the file. No step is taken.
// A test may define any of those functions itself, such as hs_get, to answer otherwise.
hs_replayed hs_replay(const char *path);

#endif
