#include "module.h"

static const MspAnalyzer *const analyzers[] = {
  &cann_api_sum_analyzer,
  &mstx_sum_analyzer,
  &export_summary_analyzer,
  NULL,
};

const MspPlugin msp_plugin = { sizeof msp_plugin, MSP_API_LEVEL, analyzers };
