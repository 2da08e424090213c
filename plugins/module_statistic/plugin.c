#include "analyzers.h"

MSP_DEFINE_PLUGIN (&module_statistic_analyzer, &operator_mfu_analyzer, &calibrate_analyzer);
