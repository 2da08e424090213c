/* Finds the patterns of `graph-fusion.patterns` in a dumped graph. */
#pragma once

#include "check.h"

#define MATCH_MAX_NODES 12

typedef struct {
  const char *pattern; /* its name */
  int32_t nodes[MATCH_MAX_NODES];
  size_t node_count;
} Match;

typedef MSP_VEC (Match) Matches;

/* No node is in two matches: longer patterns go first, and a name that recurs counts once. */
Matches graph_find_matches (Check *check, const MspGraphNodeView *nodes);
