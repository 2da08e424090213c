/* The two ways in which fusing consecutive kernels wins time. */
#pragma once

#include "check.h"

/* A sequence of kernels and all its occurrences, no two of which share a kernel. */
typedef struct {
  const char *kind;
  const char *kernels;
  const char *shape;    /* of the tensor that they pass over, if any */
  int32_t first_kernel; /* of the first occurrence */
  int64_t count;
  int64_t wall_ns;
  int64_t kernel_ns;
  int64_t lost_ns;
} Fusible;

typedef MSP_VEC (Fusible) Fusibles;

/* Each reports its findings and adds the sequences behind them to @found. */
void find_repeated_passes (Check *check, Fusibles *found);
void find_sparse_launches (Check *check, Fusibles *found);

/* The types of the kernels in @rows, as `Cast > Sub > Exp x2`. */
const char *fusible_describe (const Study *study, const int32_t *rows, size_t count);

void fusibles_sort (MspRun *run, Fusible *items, size_t count);
