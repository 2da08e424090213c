/* Runs one command and says what it cost. */
#pragma once

#include <glib.h>

typedef struct {
  double wall_s;
  double cpu_s;
  guint64 peak_bytes; /* 0 if not sampled, or if the command ended before the first sample */
} MspCost;

/* Runs @argv with its stdout discarded; anything but exit status 0 is an error that quotes its
 * stderr. Memory is sampled every @sample_interval_us, or not at all if that is 0: sampling takes
 * CPU time from the command. */
gboolean msp_measure (const char *const *argv, gulong sample_interval_us, MspCost *cost,
                      GError **error);

/* As msp_measure (), for a command whose cost is of no interest. */
gboolean msp_run_unmeasured (const char *const *argv, GError **error);
