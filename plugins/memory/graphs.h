/* The memory that a static graph's compiler planned, as MindSpore records it. */
#pragma once

#include "study.h"

/* Adds the tables `graphs` and `graph_blocks` and a finding. Returns the highest peak of a graph,
 * or null if there is no plan. */
int64_t graphs_report (Study *study);
