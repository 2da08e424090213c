/* What one rank's kernels do that others' do not. Times are for one step. */
#pragma once

#include "inquiry.h"

typedef struct {
  const char *type;
  const char *shapes; /* NULL if not recorded, like the next */
  const char *core;
  double calls;
  double total_ns;
  double base_calls; /* the mean over the ranks compared with, like the next */
  double base_ns;
} KernelKind;

typedef struct {
  MSP_VEC (KernelKind) kinds; /* the most extra time first; none if either side has no kernels */
  double total_ns;
  double slower_ns; /* extra time in calls that both sides make */
  double ratio;     /* how much longer such a call typically takes; NaN without any */
} KernelDiff;

enum {
  KERNEL_DIFF_BASES = 8, /* more ranks to compare with add nothing */
};

bool kernel_diff_has_kernels (const Inquiry *inquiry, int32_t node);
KernelDiff kernel_diff (const Inquiry *inquiry, int32_t node, const int32_t *bases,
                        size_t base_count);

/* The kinds with the most extra time, as a list for a sentence; NULL if there are none. */
const char *kernel_diff_describe (const Inquiry *inquiry, const KernelDiff *self);

/* Among the kernels that only this side runs, the costliest set with one first input shape. */
typedef struct {
  double own_ns; /* of all that only this side runs */
  const char *shape;
  double calls;
  double total_ns;
} KernelFamily;

KernelFamily kernel_diff_family (const Inquiry *inquiry, const KernelDiff *self);

/* Adds the largest differences to the report's table, which is made on first use. */
void kernel_diff_write (const Inquiry *inquiry, const KernelDiff *self, int32_t rank,
                        MspTableWriter **table);
