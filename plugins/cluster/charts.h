/* How the report's page draws the tables of waits and links. */
#pragma once

#include <msprof/plugin.h>

void report_charts (MspRun *run);
