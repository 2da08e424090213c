/* The two ways in which fusing consecutive kernels wins time. */
#pragma once

#include "check.h"
#include "tensors.h"

#define FUSIBLE_MAX_NAMED_KERNELS 10

/* A sequence of kernels and all its occurrences, no two of which share a kernel. */
typedef struct {
  const char *kind;
  const Tensor *tensor;                    /* that they pass over, if any */
  int32_t rows[FUSIBLE_MAX_NAMED_KERNELS]; /* the start of the first occurrence */
  size_t kernel_count;                     /* in one occurrence */
  int64_t count;
  int64_t wall_ns;
  int64_t kernel_ns;
  int64_t lost_ns;
} Fusible;

typedef MSP_VEC (Fusible) Fusibles;

/* Each reports its findings and adds the sequences behind them to @found. */
void find_repeated_passes (Check *check, Fusibles *found);
void find_sparse_launches (Check *check, Fusibles *found);

/* With no occurrence counted yet. @tensor is borrowed, and may be NULL. */
Fusible fusible_new (const char *kind, const Tensor *tensor, const int32_t *rows, size_t count);

/* The types of its kernels, as `Cast > Sub > Exp x2`. */
const char *fusible_describe (const Study *study, const Fusible *self);

void fusibles_sort (MspRun *run, Fusible *items, size_t count);
