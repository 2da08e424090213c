#include "module.h"

MSP_DEFINE_PLUGIN (&cann_api_sum_analyzer, &mstx_sum_analyzer, &export_summary_analyzer);
