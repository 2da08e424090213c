/* Folds what analyzers said about many ranks and steps into one item each. */
#pragma once

#include "core/report/report.h"

/* MspReportFinding, most valuable first. */
GPtrArray *msp_fold_findings (const GPtrArray *outcomes, const MspCatalogue *catalogue);

/* MspRemark, gravest kind first. @diagnostics may be NULL. */
GPtrArray *msp_fold_remarks (MspDiagnostics *diagnostics, const GPtrArray *outcomes,
                             const MspCatalogue *catalogue);

/* Sorts an array of gint32, dropping repeats and nulls. */
void msp_ids_normalize (GArray *ids);
