/* Which call of the base corresponds to which of the new side. */
#pragma once

#include "sides.h"

typedef struct {
  int32_t node;
  uint32_t key;     /* only equal keys pair */
  int32_t step_row; /* MSP_NO_ROW if it is in no marked step */
  bool is_backward;
} Call;

typedef MSP_VEC (Call) Calls;

/* One of the two may be MSP_NO_ROW. */
typedef struct {
  int32_t nodes[SIDE_COUNT];
} Match;

typedef MSP_VEC (Match) Matches;

/* Appends each call of both lists, in order. Steps are paired in turn, within them the forward and
 * backward passes, and within those the calls. */
void match_calls (MspRun *run, const Calls calls[SIDE_COUNT], Matches *matches);

/* Fills in the children of @parents, a match, and returns whether to go into them. */
typedef bool (*ListChildren) (const void *data, Match parents, Calls children[SIDE_COUNT]);

/* Matches two trees from @roots down, each match before those of its children. */
Matches match_trees (MspRun *run, const Calls roots[SIDE_COUNT], ListChildren list_children,
                     const void *data, bool keeps_parents);
