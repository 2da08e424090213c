/* Map: each function records some sections of one profile and marks those that its data allows. */
#pragma once

#include "partials.h"

/* Runs first: it decides which steps are used. */
void measure_steps (Recorder *recorder);

void measure_kernels (Recorder *recorder);
void measure_free_time (Recorder *recorder);
void measure_communication (Recorder *recorder);

/* Compute time by the operator and the module that launched it. */
void measure_callers (Recorder *recorder);

/* The streams on which a copy holds up compute, as int32_t keys. */
MspIndex find_main_streams (Recorder *recorder, const MspKernelView *kernels);

/* Whether the breakdown of the steps was computed from the profile's kernels. If not, the kernels
 * are missing or only an excerpt, and their sums would mislead. */
bool has_all_kernels (const Recorder *recorder);

static inline const char *
text_or_null (const MspStrings *strings, MspTextId id)
{
  return id != MSP_NULL_TEXT ? msp_string (strings, id) : NULL;
}
