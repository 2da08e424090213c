/* A rank's forward and backward passes on its device, as the pipeline chart draws them. */
#pragma once

#include <msprof/sdk.h>

typedef struct {
  const char *name;
  int type;
  int32_t step;
  int64_t start_ns;
  int64_t end_ns;
} Pass;

typedef MSP_VEC (Pass) Passes; /* in start order */

/* Named `FP`, of type 0, or `BP`, of type 1. Declare `markers`, `kernels` and `host_events`. */
Passes find_passes (MspRun *run, const MspProfile *profile);
