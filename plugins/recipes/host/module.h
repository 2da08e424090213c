/* The recipes on what the host calls and marks. */
#pragma once

#include "common/recipe.h"

extern const MspAnalyzer cann_api_sum_analyzer;
extern const MspAnalyzer mstx_sum_analyzer;
extern const MspAnalyzer export_summary_analyzer;
