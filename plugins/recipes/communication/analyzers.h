/* The recipes about communication. */
#pragma once

#include "common/recipe.h"

/* What layout.h asks for, and with the second matching.h. */
#define LAYOUT_TABLES "collectives", "comm_groups", "group_members"
#define MATCHING_TABLES LAYOUT_TABLES, "peer_waits"

extern const MspAnalyzer group_map_recipe;
extern const MspAnalyzer time_sum_recipe;
extern const MspAnalyzer matrix_sum_recipe;
extern const MspAnalyzer hccl_sum_recipe;
extern const MspAnalyzer slow_rank_recipe;
extern const MspAnalyzer slow_link_recipe;
extern const MspAnalyzer bottleneck_recipe;
extern const MspAnalyzer mstx2commop_recipe;
extern const MspAnalyzer p2p_pairing_recipe;
extern const MspAnalyzer pp_chart_recipe;
