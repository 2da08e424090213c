#include "module.h"

static const MspAnalyzer *const analyzers[] = {
  &cluster_time_summary_analyzer,
  &cluster_time_compare_summary_analyzer,
  &computational_op_masking_analyzer,
  &free_analysis_analyzer,
  NULL,
};

const MspPlugin msp_plugin = { sizeof msp_plugin, MSP_API_LEVEL, analyzers };
