#include "analyzers.h"

const MspPlugin msp_plugin = {
  .struct_size = sizeof msp_plugin,
  .min_api_level = 1,
  .analyzers = (const MspAnalyzer *const[]){ &module_statistic_analyzer, &operator_mfu_analyzer,
                                             &calibrate_analyzer, NULL },
};
