/* Reads inputs into sealed profiles that have no capture or role yet. */
#pragma once

#include "core/readers/captures.h"
#include "core/readers/harvest.h"
#include "core/readers/load.h"

/* Returns an MspSighting for each profile added to @model. Fails if an input yields none. */
GArray *msp_intake (const char *const *inputs, const MspLoadOptions *options, MspModel *model,
                    MspDiagnostics *diagnostics, GError **error);

/* One process's part of a job that several read. */
typedef struct {
  GHashTable *skipped_paths; /* files that another process reads, less a `.gz` or the like */
  GHashTable *unchosen;      /* see unchosen.h; NULL to tell that from this part alone */
} MspShare;

/* Adds to @harvest, and leaves it to the caller to check that. @share may be NULL. */
gboolean msp_intake_share (MspHarvest *harvest, const char *const *inputs,
                           const MspLoadOptions *options, const MspShare *share, MspModel *model,
                           MspDiagnostics *diagnostics, GError **error);
