/* What the index says of one capture. docs/watch.md lists the members. */
#pragma once

#include "core/live/watch/arrivals.h"

/* An entry that has no report yet. @chosen are the ranks of --ranks, or NULL. */
JsonObject *msp_entry_new (const MspArrival *arrival, gint64 number, gint64 revision,
                           const MspIdSet *chosen);

/* Fills it from the report.json in @report_dir, which is relative to @output_dir. */
gboolean msp_entry_read_report (JsonObject *entry, const char *output_dir, const char *report_dir,
                                GError **error);

/* These bear members that are missing or of another type, giving NULL, NaN or an empty text. */
const char *msp_entry_text (JsonObject *object, const char *name);
double msp_entry_number (JsonObject *object, const char *name);
/* A list of ranks, spelt `0,2-5`. */
char *msp_entry_ranks (JsonObject *object, const char *name);
/* The objects of a list, borrowed. */
GPtrArray *msp_entry_objects (JsonObject *object, const char *name);
