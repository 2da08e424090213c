/* Start order. */
#pragma once

#include "core/model/draft.h"

/* Sorts a table that has a `start_ns`: by start, the longer first, rows without a start last,
 * and otherwise as they were. */
void msp_draft_sort (MspDraft *self, MspTableId table);

/* In a sorted table, the first row that does not start before @time_ns; the count if none. */
gint32 msp_draft_seek (const MspDraft *self, MspTableId table, gint64 time_ns);

/* The same, and faster if the answer is near *@hint, which starts as 0 and becomes the answer. */
gint32 msp_draft_seek_near (const MspDraft *self, MspTableId table, gint64 time_ns, gint32 *hint);

/* Whether the rows of @table begin with `start_ns`. */
gboolean msp_table_has_start (MspTableId table);
