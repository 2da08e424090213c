/* What the writers may see of a sample. */
#pragma once

#include "sdk/sample/simulate/job.h"

struct MspSample {
  Job *job;
  GArray *steps;          /* MspSampleStep, by rank and then step */
  int64_t *fault_cost_ns; /* by step, from 0 */
  int *withheld;
};

bool sample_withholds (const MspSample *self, int rank);
