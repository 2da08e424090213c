/* A timeline and a kernel table list the same kernels; these make one row of each. */
#pragma once

#include "core/model/draft.h"

/* The compute kernels that a table lacked. */
typedef struct {
  gint64 count;
  double time_ns;
} MspUnlisted;

/* What all start times are multiples of where rounding has been at them: 10000, 1000, or 50 for
 * a double's quarters of a microsecond. Else 1. */
gint64 msp_kernel_start_grain_ns (const MspDraft *table);

/* Moves the rows of @table into @self. A kernel that both have keeps the table's values, and
 * gains the links and ids that only the earlier row had. */
MspUnlisted msp_join_kernel_table (MspDraft *self, MspDraft *table);

/* The same for a table that names kernels by stream, task id and name, without times.
 * Rows without a match are dropped. */
void msp_join_task_counters (MspDraft *self, MspDraft *table);
