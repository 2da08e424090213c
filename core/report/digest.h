/* Which findings a summary for one minute shows. Both lists borrow their MspReportFinding. */
#pragma once

#include "core/report/report.h"

/* The first few above `info`, and any grave one behind them. */
GPtrArray *msp_digest_findings (const MspReport *report);

/* A few `info` ones, among them the first of each analyzer. */
GPtrArray *msp_digest_notices (const MspReport *report);
