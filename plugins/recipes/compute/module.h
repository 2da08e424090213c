/* The recipes on compute kernels. */
#pragma once

#include "common/recipe.h"

extern const MspAnalyzer compute_op_sum_analyzer;
extern const MspAnalyzer freq_analysis_analyzer;
extern const MspAnalyzer ep_load_balance_analyzer;
