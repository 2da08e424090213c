/* A data-parallel job that exists only as msMonitor's lines. Its device is never idle and runs
 * behind its host, so work straddles every edge that a window could have. */
#pragma once

#include <glib.h>

#define MSP_FAKE_EPOCH_NS G_GINT64_CONSTANT (1800000000000000000)

typedef struct {
  guint rank_count;
  guint kernel_count; /* in a step, each with its launch; then comes one collective */
  guint name_count;
  gint64 step_ns;
  double jitter; /* the most by which a step, and again each kernel, is longer or shorter */
  guint first_slow_step;
  guint end_slow_step;
  double slow_share;     /* how much longer the last rank's kernels take in those steps */
  const char *step_word; /* NULL for no marks */
  gboolean marks_instants;
  guint64 seed;

  /* These start zeroed. */
  guint step;
  gint64 elapsed_ns;
  gint64 record_count;
} MspFakeJob;

/* Appends the next step's lines of each rank to its item of @texts. They are not in time order. */
void msp_fake_job_step (MspFakeJob *self, GString *const *texts);

/* The line after which a stream's records are those of @rank. */
void msp_fake_job_add_rank_line (GString *text, guint rank);
