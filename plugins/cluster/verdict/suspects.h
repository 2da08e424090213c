/* Ranks that may have started the waiting. */
#pragma once

#include "trial.h"

typedef enum {
  CAUSE_COMPUTE,
  CAUSE_CLOCK,
  CAUSE_LOADER,
  CAUSE_GC,
  CAUSE_HOST,
  CAUSE_LATE_START,
  CAUSE_UNKNOWN,
  CAUSE_ABSENT,
  CAUSE_COUNT,
} Cause;

typedef struct {
  int32_t node;     /* NO_NODE if it is absent */
  int32_t absentee; /* else this */
  Absentee who;
  Cause cause;
  bool *is_late; /* for each job step */
  int32_t late_steps;
  double excess_ns; /* over all steps: its extra own time, or how long it kept the others waiting */
  double stage_wait_ns; /* of that waiting, the part in collectives of its stage, for one step */
  double clock_ratio;
  bool has_tensor_peer; /* one in the bundle */
  bool is_relayed;      /* it may only have passed on another absent rank's delay */
} Suspect;

typedef MSP_VEC (Suspect) Suspects;

/* Both have the largest excess first. */
Suspects suspects_find_present (const Trial *trial);
Suspects suspects_find_absent (const Trial *trial);

/* About how long a step waits beyond a pipeline's ordinary bubble; infinity without a pipeline. */
double suspects_beyond_bubble_ns (const Inquiry *inquiry);

/* Whether the bundle has no rank of its pipeline stage. */
bool suspect_is_whole_stage (const Inquiry *inquiry, const Suspect *self);

static inline bool
suspect_is_steady (const Inquiry *inquiry, const Suspect *self)
{
  return (size_t)self->late_steps * 4 > inquiry->step_ids.count * 3;
}
