#include "module.h"

MSP_DEFINE_PLUGIN (&cluster_time_summary_analyzer, &cluster_time_compare_summary_analyzer,
                   &computational_op_masking_analyzer, &free_analysis_analyzer);
