/* From the outcomes of an analyzer's calls, of which some may be NULL, to its own. */
#pragma once

#include "core/host/results.h"
#include "core/host/spill.h"

/* Moves findings, notes and exports. */
void msp_merge_items (MspOutcome *outcome, MspOutcome *const *calls, guint n_calls);

/* Joins the report tables of each name, and moves the charts that draw them. The calls keep their
 * tables, for dependent analyzers. */
gboolean msp_merge_tables (MspOutcome *outcome, MspOutcome *const *calls, guint n_calls,
                           MspSpill *spill, GError **error);
