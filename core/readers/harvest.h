/* What reading the inputs gave, and whether that is enough to go on with. */
#pragma once

#include "core/readers/census.h"

typedef enum {
  MSP_YIELD_DATA = 1 << 0,
  MSP_YIELD_OTHER_TABLES = 1 << 1, /* files that were passed over */
  MSP_YIELD_OTHER_RANKS = 1 << 2,
} MspYield;

typedef struct {
  GArray *sightings; /* MspSighting */
  MspCensus *census;
  guint32 *yields; /* MspYield of each input; those of several shares are joined by `|` */
} MspHarvest;

MspHarvest msp_harvest_new (const char *const *inputs);
void msp_harvest_clear (MspHarvest *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspHarvest, msp_harvest_clear)

/* Whether @inputs should be read again with all tables, since no other files are there. */
gboolean msp_harvest_needs_all_tables (const MspHarvest *self, const char *const *inputs);

/* Warns of what gave no profile, and fails if nothing did. */
gboolean msp_harvest_check (const MspHarvest *self, const char *const *inputs,
                            MspDiagnostics *diagnostics, GError **error);
