/* The report's pictures of a step: the ledger as bars, and a timeline of a few ranks. */
#pragma once

#include <msprof/plugin.h>

/* In reduce. Adds the table `typical_step`, whose size does not depend on the job's. */
void charts_report (MspRun *run);
