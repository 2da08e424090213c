/* The recipes on where a step's time goes. */
#pragma once

#include "common/recipe.h"

extern const MspAnalyzer cluster_time_summary_analyzer;
extern const MspAnalyzer cluster_time_compare_summary_analyzer;
extern const MspAnalyzer computational_op_masking_analyzer;
extern const MspAnalyzer free_analysis_analyzer;
