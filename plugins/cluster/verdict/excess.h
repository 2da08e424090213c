/* Ranks whose own time stands out among their peers', which are the other ranks of their stage. */
#pragma once

#include "kernel-diff.h"
#include "replay.h"

/* One node in one step, beyond the median of its peers; all 0 unless it stands out. */
typedef struct {
  double compute_ns;
  double idle_ns;
  double head_start_ns; /* it began the capture this much later */
  double loader_ns;     /* parts of @idle_ns, like the next; NaN if not recorded */
  double gc_ns;
  double clock_ratio; /* its clock over theirs; NaN if not recorded */
} Excess;

/* For each node and step. */
Excess *excess_find (const Inquiry *inquiry);

static inline double
excess_total_ns (const Excess *self)
{
  return self->compute_ns + self->idle_ns + self->head_start_ns;
}

/* Takes @node's excess out of @change's job. */
void excess_remove (const Inquiry *inquiry, const Excess *all, int32_t node, Change *change);

/* @node's kernels against its peers', or against other stages' if it has no peers. */
KernelDiff excess_kernels (const Inquiry *inquiry, int32_t node);
