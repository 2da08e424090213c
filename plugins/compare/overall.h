#pragma once

#include "figures.h"

/* Its calls are unknown where the time is no sum of kernels. */
typedef struct {
  const char *name;
  int depth;
  Entry entry;
} OverallRow;

typedef MSP_VEC (OverallRow) OverallRows;

/* Each row is followed by its parts. Rows without time on either side are left out. */
OverallRows list_overall_rows (Figures *figures);
