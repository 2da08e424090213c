/* How the report's page draws memory over time. */
#pragma once

#include <msprof/plugin.h>

void report_charts (MspRun *run);
