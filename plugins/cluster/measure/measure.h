/* Map: boils one profile down to the records of partials.h. */
#pragma once

#include "partials.h"

typedef struct {
  MspRun *run;
  const MspProfile *profile;
  MspStepView steps;
  MspKernelView kernels;
  MspCollectiveView operations;
  MspIntervals compute;
  MspIntervals communication;
  MspIntervals busy;
  MspIntervals loader; /* on the host, like the next */
  MspIntervals gc;
  StepRecord *records; /* for each step */
} Measure;

void measure_profile (MspRun *run, const MspProfile *profile);

/* Its parts, in this order. */
void measure_host_work (Measure *self);
void measure_steps (Measure *self);
void measure_events (const Measure *self);

static inline bool
measure_is_timed (const Measure *self, int32_t operation)
{
  return self->operations.start_ns[operation] != MSP_NULL_I64
         && self->operations.dur_ns[operation] >= 0;
}

static inline int64_t
measure_end_ns (const Measure *self, int32_t operation)
{
  return self->operations.start_ns[operation] + self->operations.dur_ns[operation];
}
