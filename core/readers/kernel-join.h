/* A timeline and a kernel table list the same kernels; these make one row of each. */
#pragma once

#include "core/model/draft.h"

/* Moves the rows of @table into @self. A kernel that both have keeps the table's values, and
 * gains the links and ids that only the earlier row had. */
void msp_join_kernel_table (MspDraft *self, MspDraft *table);

/* The same for a table that names kernels by stream, task id and name, without times.
 * Rows without a match are dropped. */
void msp_join_task_counters (MspDraft *self, MspDraft *table);
