#include "module.h"

MSP_DEFINE_PLUGIN (&compute_op_sum_analyzer, &freq_analysis_analyzer, &ep_load_balance_analyzer);
