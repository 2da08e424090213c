/* Runs all ranks of a job together. */
#pragma once

#include "sdk/sample/simulate/job.h"

/* Settles every operation of @job; returns an MspSampleStep for each rank and, within it, step. */
GArray *run_job (Job *job);
