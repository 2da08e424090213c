/* The simulated jobs of the accuracy trial. docs/cluster.md states their distribution. */
#pragma once

#include "sdk/sample/sample.h"

enum {
  JOB_MOST_RANKS = 64,
};

typedef struct {
  MspSample *sample;
  MspSampleFormat format;
  const char *cause; /* what a finding should call the fault; NULL for a healthy job */
  gboolean is_withheld[JOB_MOST_RANKS];
} Job;

/* The same for the same arguments. */
Job job_draw (guint32 seed, int most_ranks);

/* Whether its fault is one rank's, and that rank is withheld. */
gboolean job_lacks_culprit (const Job *self);

/* The msprof-sample arguments that make it. */
char *job_describe (const Job *self);
