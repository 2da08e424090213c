/* The kernel records that belong to the benchmark. */
#pragma once

#include <msprof/sdk.h>

/* Part of the names of the kernels that clear the L2 cache, in any case. */
#define CLEARING_MARK "zero"

typedef struct {
  MspKernelView kernels;
  MSP_VEC (int32_t) rows; /* those that the options keep, in start order */
  int64_t dropped_count;
} Records;

Records records_select (MspRun *run, const MspProfile *profile);

/* The items of a text option, which commas separate. */
typedef MSP_VEC (const char *) Items;
Items option_items (MspRun *run, const char *name);

/* The records of one name. */
typedef struct {
  const char *name;
  int64_t count;
} NameCount;

typedef MSP_VEC (NameCount) NameCounts;

/* Most frequent first. */
NameCounts count_names (MspRun *run, const MspKernelView *kernels, const int32_t *rows,
                        size_t count);

/* Such as `Add × 35, Mul × 70`. */
const char *describe_counts (MspRun *run, const NameCounts *counts);

/* Such as `42 × 100, 46 × 100`; NULL if they all ran on one stream. */
const char *describe_streams (MspRun *run, const MspKernelView *kernels, const int32_t *rows,
                              size_t count);
