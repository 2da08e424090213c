/* The findings of other analyzers, folded and ranked as in the report. */
#pragma once

#include <msprof/sdk.h>

/* A figure is NaN if the finding does not have it. */
typedef struct {
  const char *analyzer;
  const char *id;
  const char *title;
  const char *remedy;
  const char *table;
  int64_t severity;
  double recoverable_us;
  double step_share;
  double count;
  double time_us;
} Problem;

typedef MSP_VEC (Problem) Problems;

/* @analyzers ends in NULL. */
Problems problems_gather (MspRun *run, const char *const *analyzers);
