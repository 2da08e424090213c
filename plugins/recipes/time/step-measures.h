/* The ten measures of each rank's steps that the two time summaries show. */
#pragma once

#include "common/recipe.h"

typedef enum {
  MEASURE_STEP,
  MEASURE_COMPUTATION,
  MEASURE_UNCOVERED,
  MEASURE_OVERLAPPED,
  MEASURE_COMMUNICATION,
  MEASURE_FREE,
  MEASURE_WAIT,
  MEASURE_TRANSMIT,
  MEASURE_COPIES,
  MEASURE_UNCOVERED_COPIES,
  N_MEASURES,
} Measure;

extern const char *const measure_names[N_MEASURES];

/* What an analyzer that measures steps declares as optional. */
extern const char *const step_measure_tables[];

typedef struct {
  int32_t rank;
  int32_t step;                  /* -1 for a profile without step marks */
  int64_t values_ns[N_MEASURES]; /* null where unknown */
} MeasuredStep;

typedef MSP_VEC (MeasuredStep) MeasuredSteps;

/* The steps of the profiles of @role that have device times, by profile and then step. */
MeasuredSteps measure_steps (MspRun *run, MspRole role);
