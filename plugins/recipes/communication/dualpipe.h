/* The DualPipeV schedule, in which each rank holds two chunks of the model. */
#pragma once

#include "passes.h"

typedef struct {
  int64_t stage_count;
  int64_t stage;
  int64_t microbatch_count;
} DualPipe;

/* Drops the passes that overlap an earlier one, and names each step's from the schedule, with the
 * phase as their type. Returns how many steps have a count that does not fit it; their passes get
 * empty names and type 0. */
int64_t name_dualpipe_passes (MspRun *run, const DualPipe *pipe, Passes *passes);
