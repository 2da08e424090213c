/* The report's table `ledger`: the rows of each map, completed with what only the whole job tells.
 */
#pragma once

#include <msprof/sdk.h>

/* For reduce. Where a profile has no wait tasks, the waits that `cluster` found by matching the
 * ranks' operations are taken out of the transfer time. */
void ledger_report (MspRun *run);
