/* Small sets of ranks. */
#pragma once

#include "job/groups.h"

typedef MSP_VEC (int32_t) RankSet; /* ascending and distinct */

/* Ignores a null rank. */
void rank_set_add (MspRun *run, RankSet *self, int32_t rank);
void rank_set_add_series (MspRun *run, RankSet *self, RankSeries series);
bool rank_set_has (const RankSet *self, int32_t rank);

/* Every rank in turn: `0,1,2,5`. */
const char *rank_set_join (MspRun *run, const RankSet *self, const char *separator);

/* For people: `0-2, 5`. NULL for an empty set. */
const char *rank_set_abridge (MspRun *run, const RankSet *self);
