/* Analyses one capture that has arrived, in a child process, and records the outcome. */
#pragma once

#include "core/cli/commands.h"
#include "core/cli/options.h"
#include "core/live/watch/arrivals.h"

typedef struct {
  const MspOptions *options;
  const MspCatalogue *catalogue;
  const MspArrivalOptions *source;
  MspWatchState *state;
  const char *output_dir;
  const char *formats;
  gint64 pinned_capture; /* 0 for none */
} MspWatchJob;

/* Returns its entry, and in @status what `analyze` would have exited with. A capture that cannot
 * be analysed is an entry too. NULL, with nothing recorded, after a stop request or if the fault
 * is not the capture's, such as a full disk; only the latter sets @error. */
JsonObject *msp_watch_analyse (const MspWatchJob *job, const MspArrival *arrival,
                               MspExitStatus *status, GError **error);
