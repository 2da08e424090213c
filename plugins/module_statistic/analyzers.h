/* The analyzers of this module. */
#pragma once

#include <msprof/plugin.h>

extern const MspAnalyzer module_statistic_analyzer;
extern const MspAnalyzer operator_mfu_analyzer;
extern const MspAnalyzer calibrate_analyzer;
