/* Checks what a worker sends for one call of map or reduce, and gathers it in an MspOutcome.
 * The outcome of a call holds all of its tables, also those that are not for the report. */
#pragma once

#include "core/host/results.h"

/* These fail with MSP_ERROR_PLUGIN, saying what the plugin did wrong. */
gboolean msp_call_results_add_table (MspOutcome *call, GVariant *table, GError **error);

/* @rank is that of the mapped profile. The reason stays NULL if the plugin gave none. */
gboolean msp_call_results_finish (MspOutcome *call, GVariant *done, gint32 rank, GError **error);

/* A note of the host's own. Copies its arguments. */
void msp_call_results_add_note (MspOutcome *call, MspNoteLevel level, const char *code,
                                const MspField *fields, guint32 n_fields, gint32 rank);

/* Whether a path that a plugin names stays inside the folder that it is relative to. */
gboolean msp_is_plain_relative_path (const char *path);
