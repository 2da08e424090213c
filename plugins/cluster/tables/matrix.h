/* The job's communication matrix: every rank's entries between ranks of the job, and their totals
 * for each step, group and link. */
#pragma once

#include "picks.h"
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

/* Leaves out, with a note, the links whose other end is unknown. Where several ranks record one
 * entry, the last names it in text and the first in the database. */
Matrix gather_matrix (const Usage *usage, FileForm form);
