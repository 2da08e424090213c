#include "core/readers/repeats.h"

#include "core/model/row-map.h"

#include <string.h>

/* An event is known by its own values; a slice may lack what it links to. */
static gint64
hash_row (const MspDraft *self, MspTableId table, gint32 row)
{
  const MspTableSchema *schema = msp_table_schema (table);
  const char *values = (const char *)self->tables[table].data + (gsize)row * schema->row_size;
  gboolean skips_links = table == MSP_TABLE_HOST_EVENTS || table == MSP_TABLE_KERNELS;
  guint64 hash = 0;

  for (guint i = 0; i < schema->n_columns; i++)
    {
      const MspColumnSchema *column = &schema->columns[i];
      guint64 value = 0;

      if (skips_links && column->type == MSP_TYPE_ROW)
        continue;
      memcpy (&value, values + column->row_offset, msp_type_size (column->type));
      hash = (hash ^ value) * 0xff51afd7ed558ccdu + i;
      hash ^= hash >> 32;
    }
  return (gint64)(hash >> 1);
}

/* Two iterations may well agree in one line of their totals, so those repeat only as a whole. */
static gboolean
repeats_as_whole (MspTableId table)
{
  return table == MSP_TABLE_OP_TOTALS || table == MSP_TABLE_STATIC_ALLOCATIONS;
}

/* File i has the rows from @ends[i - 1] up to @ends[i]. */
static void
drop_repeats (MspDraft *self, MspTableId table, const gint32 *ends, guint n_files)
{
  g_autoptr (MspRowMap) earlier = msp_row_map_new ();
  g_autofree gint32 *targets = msp_draft_row_numbers (self, table);

  for (guint file = 1; file < n_files; file++)
    {
      gboolean is_whole_repeat = TRUE;

      for (gint32 row = file > 1 ? ends[file - 2] : 0; row < ends[file - 1]; row++)
        if (targets[row] == row)
          msp_row_map_set (earlier, hash_row (self, table, row), row);
      for (gint32 row = ends[file - 1]; row < ends[file]; row++)
        {
          gint32 twin = msp_row_map_get (earlier, hash_row (self, table, row));

          targets[row] = twin != MSP_NO_ROW ? twin : row;
          is_whole_repeat &= twin != MSP_NO_ROW;
        }
      if (repeats_as_whole (table) && !is_whole_repeat)
        for (gint32 row = ends[file - 1]; row < ends[file]; row++)
          targets[row] = row;
    }
  msp_draft_merge_rows (self, table, targets);
}

/* Rows that others link to come first, so that repeats of those others link to the same row. */
static int
pass_of (MspTableId table)
{
  return table != MSP_TABLE_COMM_GROUPS && table != MSP_TABLE_COUNTER_SERIES
         && table != MSP_TABLE_HOST_EVENTS;
}

void
msp_absorb_without_repeats (MspDraft *self, const GPtrArray *others)
{
  guint n_files = others->len + 1;
  g_autofree gint32 *ends = g_new0 (gint32, (gsize)n_files * MSP_N_TABLES);

  for (guint file = 0; file < n_files; file++)
    {
      if (file > 0)
        msp_draft_absorb (self, others->pdata[file - 1]);
      for (gsize table = 0; table < MSP_N_TABLES; table++)
        ends[table * n_files + file] = self->tables[table].count;
    }
  for (int pass = 0; pass < 2; pass++)
    for (gsize table = 0; table < MSP_N_TABLES; table++)
      if (pass_of (table) == pass && ends[table * n_files] < self->tables[table].count)
        drop_repeats (self, table, &ends[table * n_files], n_files);
}
