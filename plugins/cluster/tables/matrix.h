/* The job's communication matrix: every rank's entries between ranks of the job, and their totals
 * for each step, group and link. */
#pragma once

#include "usage.h"

typedef struct {
  size_t group;
  int32_t step;
  bool is_total;
  const char *name;
  int32_t src_rank;
  int32_t dst_rank;
  const char *transport;
  const char *op_name;
  int64_t size_bytes;
  int64_t transit_ns;
} MatrixEntry;

typedef MSP_VEC (MatrixEntry) Matrix;

/* Where two ranks record one entry, their figures are added and one of them names it. */
typedef enum {
  NAMED_BY_FIRST_RANK,
  NAMED_BY_LAST_RANK,
} MatrixNaming;

/* Leaves out, with a note, the links whose other end is unknown. */
Matrix gather_matrix (const Usage *usage, MatrixNaming naming);
