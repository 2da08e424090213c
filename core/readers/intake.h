/* Reads inputs into sealed profiles that have no capture or role yet. */
#pragma once

#include "core/readers/captures.h"
#include "core/readers/census.h"
#include "core/readers/load.h"

/* Returns an MspSighting for each profile added to @model. Fails if an input yields none. */
GArray *msp_intake (const char *const *inputs, const MspLoadOptions *options, MspModel *model,
                    MspDiagnostics *diagnostics, GError **error);

/* The same in two steps, for a job whose parts are read by several processes. */
typedef struct {
  GHashTable *skipped_paths; /* files that another process reads, less a `.gz` or the like */
  GHashTable *unchosen;      /* see unchosen.h; NULL to tell that from this part alone */
} MspShare;

typedef struct {
  GArray *sightings;
  MspCensus *census;
  guint32
      *yields; /* bits that say what each input held; those of several parts are joined by `|` */
} MspHarvest;

MspHarvest msp_harvest_new (const char *const *inputs);
void msp_harvest_clear (MspHarvest *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspHarvest, msp_harvest_clear)

/* Finding nothing is no failure here. @share may be NULL. */
gboolean msp_harvest_read (MspHarvest *self, const char *const *inputs,
                           const MspLoadOptions *options, const MspShare *share, MspModel *model,
                           MspDiagnostics *diagnostics, GError **error);

/* Whether @inputs should be read again with all tables, since no other files are there. */
gboolean msp_harvest_needs_all_tables (const MspHarvest *self, const char *const *inputs);

/* Warns of what gave no profile, and fails if nothing did. */
gboolean msp_harvest_check (const MspHarvest *self, const char *const *inputs,
                            MspDiagnostics *diagnostics, GError **error);
