/* The data that a rule cannot do without. */
#pragma once

#include "study.h"

/* From coarse to fine: a rule reports the first one that it lacks. */
typedef enum {
  NEED_IDLE_TIME,
  NEED_STEP_TIMES,
  NEED_ENVIRONMENT,
  NEED_TIMELINE,
  NEED_KERNELS,
  NEED_KERNEL_CORES,
  NEED_COLLECTIVE_TASKS,
  NEED_FRAMEWORK_OPS,
  NEED_LOADER_EVENTS,
  NEED_HOST_CALLS,
  NEED_RUNTIME_CALLS,
  NEED_HOST_SERIES,
  NEED_PIPE_RATIOS,
  NEED_SHAPES,
  NEED_OP_STATES,
  NEED_BLOCK_DIMS,
  NEED_CLOCK_SAMPLES,
  NEED_CORE_COUNTS,
  NEED_NOMINAL_CLOCK,
  NEED_GRAPH,
  NEED_TRANSFERS,
  NEED_COUNT,
} Need;

#define NEEDS(need) (1U << NEED_##need)

/* The first of the set @needs that the profile does not meet, or NEED_COUNT. */
Need need_first_unmet (const Study *study, uint32_t needs);

/* The code of the note that says what to collect. */
const char *need_code (Need need);
