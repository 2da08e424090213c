/* Splits device time by whether it computes, communicates, or does neither. */
#pragma once

#include "sdk/sample/simulate/recording.h"

typedef enum {
  LANE_COMPUTING,
  LANE_COMMUNICATION,
  LANE_UNCOVERED,
  LANE_FREE,
  N_LANES
} OverlapLane;

typedef struct {
  OverlapLane lane;
  int64_t start_ns;
  int64_t end_ns;
} OverlapSlice;

/* The OverlapSlices of @tasks, in start order. Copies count as free. */
GArray *overlap_slices (const GArray *tasks);
