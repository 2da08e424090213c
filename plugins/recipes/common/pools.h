/* Durations gathered under keys of a few texts, within a rank or across ranks. */
#pragma once

#include "spread.h"
#include "tables/rank-set.h"

#include <msprof/sdk.h>

enum {
  MAX_POOL_TEXTS = 4
};

typedef struct {
  const char *texts[MAX_POOL_TEXTS]; /* borrowed; those not in use are NULL */
  int32_t number;                    /* such as a rank or a step */
} PoolKey;

typedef struct {
  PoolKey key;
  Durations durations;
  Spread spread; /* after pools_finish (); until then only its extremes */
  RankSet min_ranks;
  RankSet max_ranks;
} Pool;

/* Start from `{ run }`. */
typedef struct {
  MspRun *run;
  MspIndex index;
  MspBuffer spelling;
  MSP_VEC (Pool) list;
} Pools;

/* Adds durations that were measured on @rank, which is null if the extremes' ranks are not wanted.
 */
void pools_add (Pools *self, PoolKey key, int32_t rank, const double *durations_ns, size_t count);

/* Works out each spread, and puts the largest sum first. Nothing may be added afterwards. */
void pools_finish (Pools *self);

/* After pools_finish (): the sum of them all. */
double pools_sum_ns (const Pools *self);

/* After pools_finish (): a finding with the `name`, `calls`, `total_us` and `share` of the first.
 */
void pools_report_largest (const Pools *self, const char *finding_id, const char *table);
