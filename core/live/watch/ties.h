/* Which pieces were recorded together, and which ranks they lack. Lists hold MspPiece. */
#pragma once

#include "core/base/id-set.h"
#include "core/live/watch/piece.h"

typedef enum {
  MSP_TIE_SURE,   /* they ran at the same time */
  MSP_TIE_LIKELY, /* they nearly did, or their files came together: a host's clock may be wrong */
} MspTie;

/* How far apart in time @a and @b are, if they are tied; else -1. Seats are not looked at. */
gint64 msp_tie_distance_ns (const MspPiece *a, const MspPiece *b, MspTie tie);

/* The same for two groups; -1 also if they share a seat. */
gint64 msp_groups_distance_ns (const GPtrArray *a, const GPtrArray *b, MspTie tie);

/* The size of the job, as far as its profiles record it; else 0. */
gint32 msp_group_world_size (const GPtrArray *group);

/* The ranks (gint32, ascending) of @chosen that the job is known to have and @group lacks. */
GArray *msp_group_missing_ranks (const GPtrArray *group, const MspIdSet *chosen);
