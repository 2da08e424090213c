/* The profiler's folders that gave no data: never exported, or newer than all that did. */
#pragma once

#include "core/base/diagnostics.h"

/* Any thread may add to it. */
typedef struct MspCensus MspCensus;

MspCensus *msp_census_new (void);
void msp_census_free (MspCensus *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspCensus, msp_census_free)

/* For every file, read or not; again with @has_data for those that held some. */
void msp_census_add (MspCensus *self, const char *path, gboolean has_data);

/* What it has seen, as a floating `a(ayu)` that another census can take in. */
GVariant *msp_census_describe (const MspCensus *self);
void msp_census_merge (MspCensus *self, GVariant *description);

/* Whether raw data has been seen in the profile's folder @root. */
gboolean msp_census_is_raw (MspCensus *self, const char *root);

/* Warns of each such folder. Sets @error to the command that exports the newest raw one, and
 * returns FALSE, if there is one and no folder gave data. */
gboolean msp_census_report (MspCensus *self, MspDiagnostics *diagnostics, GError **error);
