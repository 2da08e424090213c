/* The traced blocks of the main allocator, placed on its curve. */
#pragma once

#include "curve.h"

typedef struct {
  int32_t row; /* of `allocations` */
  int64_t size_bytes;
  int64_t lifetime_ns; /* null if its release was not seen */
  size_t first_point;  /* it is alive from this point of the curve */
  size_t end_point;    /* and no longer at this one */
} Block;

typedef MSP_VEC (Block) Blocks;

/* In order of allocation. Those older than the capture are left out. */
Blocks blocks_read (MspRun *run, const Curve *curve, const MspAllocationView *allocations);

/* Largest first. */
Blocks blocks_alive_at (MspRun *run, const Blocks *blocks, size_t point);

int64_t blocks_total_bytes (const Blocks *blocks);

/* How far the peak would fall if some blocks did not exist: only to the next highest one. */
typedef struct {
  int64_t saving_bytes;
  size_t next_peak;
} Relief;

Relief relief_without (MspRun *run, const Curve *curve, const Blocks *removed);
