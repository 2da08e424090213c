/* Exports that are edited copies of input databases. */
#pragma once

#include "core/bundle/bundle.h"
#include "core/report/output.h"
#include "core/report/report.h"

/* Stages an exact copy for each such export in @report, in one further pass over @inputs: nothing
 * that was unpacked for reading is kept, since few runs would have a use for it.
 * Call it before msp_report_write (), which then edits the copies. */
gboolean msp_stage_database_copies (const MspReport *report, const char *const *inputs,
                                    const MspBundleOptions *options, MspOutput *output,
                                    GError **error);
