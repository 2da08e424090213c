/* The pieces of a profile whose arithmetic is known: marked ranges, kernels or operators. */
#pragma once

#include "flops.h"
#include "modules.h"

#include <msprof/lib/memory.h>

typedef struct {
  Flops count;
  const char *name;
  const char *shapes;    /* NULL for a range */
  const char *data_type; /* empty if not recorded */
  int64_t dur_ns;        /* of all its compute kernels */
  double peak_tflops;
  bool is_in_step;
} Work;

typedef struct {
  MSP_VEC (Work) pieces;
  int32_t *piece_of_kernel; /* the innermost, or MSP_NO_ROW */
} Works;

/* From the ranges `<FLOPs>-<name>` of the domain mfu_flops. */
Works works_of_ranges (const Modules *modules);

/* From the kernels' shapes or, where kernels have none, their operators'. */
Works works_of_shapes (const Modules *modules);

/* NaN if it is not known. */
double work_tflops (const Work *self);

/* NaN also above the peak, where the count or the peak must be wrong. */
double work_mfu (const Work *self);
