#include "module.h"

static const MspAnalyzer *const analyzers[] = {
  &compute_op_sum_analyzer,
  &freq_analysis_analyzer,
  &ep_load_balance_analyzer,
  NULL,
};

const MspPlugin msp_plugin = { sizeof msp_plugin, MSP_API_LEVEL, analyzers };
