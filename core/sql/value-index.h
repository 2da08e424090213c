/* Finds the rows of a column that may hold a value. SQLite builds no automatic index on a virtual
 * table, so without this a join on anything but `id` would take quadratic time. */
#pragma once

#include "core/sql/table.h"

typedef struct MspValueIndex MspValueIndex;

MspValueIndex *msp_value_index_new (const MspSqlValues *values, guint n_rows);
void msp_value_index_free (MspValueIndex *self);

/* Of an integer or a text. */
guint32 msp_value_hash (MspCell value);

/* The rows, ascending, whose values have @hash, among a few others. */
const guint32 *msp_value_index_find (const MspValueIndex *self, guint32 hash, guint *n_rows);
