/* Folds what analyzers found on many ranks and steps into one finding each, and ranks those. */
#pragma once

#include "core/report/report.h"

/* MspReportFinding, most valuable first. */
GPtrArray *msp_fold_findings (const GPtrArray *outcomes, const MspCatalogue *catalogue);

/* Sorts an array of gint32, dropping repeats and nulls. */
void msp_ids_normalize (GArray *ids);
