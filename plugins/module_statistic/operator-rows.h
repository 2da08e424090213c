/* msprof-analyze's view of a model: a row for each operator of each module, with its kernels. */
#pragma once

#include "modules.h"

#include <msprof/lib/memory.h>

/* The calls that agree in module, the visit's operators, the place among them, and the kernels. */
typedef struct {
  const char *parent; /* names joined by `/`; empty at the top */
  const char *module; /* starts with `[Backward]` in the backward pass */
  const char
      *variant; /* such as `_1` where a module's visits run different operators; else empty */
  const char *operator_name;
  const char *kernel_list;
  bool is_backward;
  int32_t kernel_count;
  int64_t call_count;
  int64_t total_ns;
  int64_t visit_count; /* visits that this row is the first operator of */
  size_t sequence;     /* equal for rows whose visits run the same operators */
} OperatorRow;

typedef struct {
  MSP_VEC (OperatorRow) rows; /* in the order of their first calls */
  int32_t *row_of_kernel;     /* MSP_NO_ROW for a copy, or outside the modules */
  int32_t *place_of_kernel;   /* within the row's kernel list */
} OperatorRows;

OperatorRows operator_rows_find (const Modules *modules);
