/* The report's view of the rates: one row for each kind of work, as the mean of the profiles. */
#pragma once

#include "work.h"

/* In map. */
void summary_write_partial (const Modules *modules, const Works *works);

/* In reduce. */
void summary_report (MspRun *run);
