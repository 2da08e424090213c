/* Compute time by family of kernel. */
#pragma once

#include "study.h"

/* X (ID, name) */
#define FAMILIES(X)                                                                                \
  X (ATTENTION, attention)                                                                         \
  X (CONV, conv)                                                                                   \
  X (MATMUL, matmul)                                                                               \
  X (VECTOR, vector)                                                                               \
  X (TENSOR_MOVE, tensor_move)                                                                     \
  X (OTHER_CUBE, other_cube)                                                                       \
  X (UNCLASSIFIED, unclassified)

#define FAMILY_ID(ID, name) FAMILY_##ID,
typedef enum {
  FAMILIES (FAMILY_ID) FAMILY_COUNT
} Family;
#undef FAMILY_ID

/* An instant under several kernels goes to the one that started first, so the families' times add
 * up to the compute time. */
typedef struct {
  bool recorded;
  MspIntervals time[FAMILY_COUNT];
  int64_t (*step_ns)[FAMILY_COUNT]; /* for each row of `steps`, of its own kernels, unclipped */
} Families;

Families families_measure (const Study *study);
