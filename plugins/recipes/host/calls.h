/* A profile's calls to the device runtime, CANN's or CUDA's. */
#pragma once

#include "common/pools.h"

/* Finished pools, by the call's name without its layer: `launch` for `Node@launch`. */
Pools pool_runtime_calls (MspRun *run, const MspProfile *profile);
