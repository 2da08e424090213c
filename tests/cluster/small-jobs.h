/* Simulated jobs that a test describes itself. */
#pragma once

#include "verdicts.h"

/* @fault may be NULL, and @fault_rank MSP_SAMPLE_UNSET. */
MspSampleOptions job (int ranks, const char *fault, int fault_rank);

MspSample *simulate (const MspSampleOptions *options);

/* Runs `cluster` alone. */
MspTestRun *analyze (const MspSampleOptions *options, MspSampleFormat format);

/* Returns its folder. */
char *write_job (const MspSampleOptions *options, MspSampleFormat format);

/* Rewrites each file under @dir whose path holds @part; with a NULL @old it is removed. Returns how
 * many were changed. */
int edit_files (const char *dir, const char *part, const char *old, const char *new);

/* The report's first finding, which must be this one. */
JsonObject *expect_late_rank (const MspTestRun *run, int rank, const char *cause,
                              const char *pattern);
