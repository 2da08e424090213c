/* Turns a sheet that msprof-analyze wrote into the right one, where docs/differences.md says that
 * the two differ. */
#pragma once

#include "sheet.h"

typedef struct {
  const char *case_name;
  const char *sheet_name;
  const char *profiles[2]; /* the base and the new side, as the case names them */
  Sheet *expected;
  Sheet *ours;
} Comparison;

void correct (const Comparison *self);

/* Whether the texts are equal but for numbers that differ by @tolerance at most. */
gboolean reads_alike (const char *a, const char *b, double tolerance);
