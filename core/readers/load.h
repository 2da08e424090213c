/* From the user's inputs to a frozen model. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/base/id-set.h"
#include "core/base/input-limits.h"
#include "core/bundle/bundle.h"
#include "core/model/model.h"

/* Called from any reading thread, one at a time. @total_bytes is 0 while it is unknown. */
typedef void (*MspProgressFunc) (guint64 done_bytes, guint64 total_bytes, gpointer user_data);

#define MSP_NEWEST_CAPTURE (-1)

typedef struct MspSaving MspSaving;

typedef struct {
  MspTableSet tables; /* files that fill none of these are not opened */
  /* Reads databases faster and less fully. Kernels have no formats, data types or outputs, and
   * Level1 and Level2 are not inferred. Without host events, kernels are dated by their launches,
   * which can move one that was queued across the end of a step into the next. Without
   * `collectives`, neither launches nor waits for peers are read, and kernels are dated by their
   * own start. */
  gboolean is_skimming;
  guint jobs;
  guint64 memory_budget_bytes;
  MspLimits limits;
  const MspIdSet *ranks;         /* NULL for all */
  const MspIdSet *steps;         /* NULL for all */
  int capture;                   /* captures count from 0, oldest first */
  gboolean reports_all_captures; /* else only the profiles that get a role keep their diagnostics */
  MspProgressFunc progress;
  gpointer progress_data;
  MspPassphraseFunc passphrase; /* may be NULL */
  gpointer passphrase_data;
  /* If not NULL, these paths together are read in place of the baseline's one. */
  const char *const *baseline_parts;
  const char *const *file_patterns; /* of the files to keep for analyzers; may be NULL */
  MspSaving *saving;                /* for `import`, else NULL */
  GPtrArray *origins; /* gets the paths that saved models were imported from; may be NULL */
} MspLoadOptions;

/* Everything, on all processors, with the default limits. */
MspLoadOptions msp_load_options_default (void);
MspLoadOptions msp_load_options_for_baseline (const MspLoadOptions *options);

/* @inputs is NULL-terminated and @baseline may be NULL. Fails if one of them is missing or holds
 * nothing usable, with one line that names it; @diagnostics then still has the details. */
MspModel *msp_load (const char *const *inputs, const char *baseline, const MspLoadOptions *options,
                    MspDiagnostics *diagnostics, GError **error);
