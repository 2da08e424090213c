#pragma once

#include "core/model/draft.h"

/* Moves row i to @new_rows[i], in place, so that a large table is never held twice. */
void msp_rows_permute (MspRows *self, gsize row_size, const gint32 *new_rows);
