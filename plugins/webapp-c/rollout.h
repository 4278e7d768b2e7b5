#ifndef ROLLOUT_H
#define ROLLOUT_H

#include "homeostat.h"

// What a Deployment's rollout still waits for. A child of another kind never lags.
hs_lag rollout_lag(const hs_change *child);

#endif
