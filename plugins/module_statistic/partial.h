/* A table that map emitted, read by position. */
#pragma once

#include <msprof/lib/emit.h>

typedef struct {
  size_t row_count;
  const MspStrings *strings;
  MspColumn *columns;
} Partial;

/* Has no rows if that profile's map emitted no such table. */
Partial partial_open (MspRun *run, uint32_t profile_index, const char *name, size_t n_columns);
MspCell partial_cell (const Partial *self, size_t row, size_t column);
double partial_real (const Partial *self, size_t row, size_t column);      /* NaN for null */
const char *partial_text (const Partial *self, size_t row, size_t column); /* empty for null */
