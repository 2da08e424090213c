/* Words the readers' diagnostics and the analyzers' notes. A note of many ranks becomes one. */
#pragma once

#include "core/report/report.h"

/* MspRemark, gravest kind first. @diagnostics may be NULL. */
GPtrArray *msp_fold_remarks (MspDiagnostics *diagnostics, const GPtrArray *outcomes,
                             const MspCatalogue *catalogue);
