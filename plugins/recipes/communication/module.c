#include "analyzers.h"

MSP_DEFINE_PLUGIN (&group_map_recipe, &time_sum_recipe, &matrix_sum_recipe, &hccl_sum_recipe,
                   &slow_rank_recipe, &slow_link_recipe, &bottleneck_recipe, &mstx2commop_recipe,
                   &p2p_pairing_recipe, &pp_chart_recipe);
