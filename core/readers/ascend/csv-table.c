#include "core/readers/ascend/csv-table.h"

#include "core/parse/number.h"

#include <math.h>

static gboolean
bind_columns (MspCsvTable *self, const MspCsvLayout *layout)
{
  g_assert (layout->n_columns <= MSP_CSV_MAX_BOUND_COLUMNS);
  for (guint i = 0; i < layout->n_columns; i++)
    {
      const char *names = layout->column_names[i];

      self->columns[i] = msp_csv_find_column (self->csv, names);
      if (self->columns[i] < 0 && i < layout->n_required)
        {
          g_autofree char *name = g_strndup (names, strcspn (names, "|"));

          msp_reading_note_damage (self->reading, "table.column-missing",
                                   MSP_FIELDS ({ "column", msp_text (name) }));
          return FALSE;
        }
    }
  return TRUE;
}

/* `3` or `NPU:3`; null for `host`. */
static gint32
parse_device (MspSlice cell)
{
  if (msp_slice_has_prefix (cell, "NPU:"))
    cell = (MspSlice){ cell.data + strlen ("NPU:"), cell.length - strlen ("NPU:") };
  return msp_ascend_small_id (msp_parse_integer (cell));
}

gboolean
msp_csv_table_read (MspReading *reading, const MspCsvLayout *layout,
                    void (*add_row) (MspCsvTable *table), gpointer data, GError **error)
{
  g_autoptr (MspCsv) csv = msp_csv_new (reading->stream, layout->header_names, reading->limits);
  MspCsvTable self = {
    .reading = reading, .csv = csv, .n_columns = layout->n_columns, .data = data
  };
  int device_column = msp_csv_find_column (csv, "Device_id");
  gboolean is_bound = bind_columns (&self, layout);

  while (is_bound && msp_csv_next (csv))
    {
      gint32 device = parse_device (msp_csv_cell (csv, device_column));
      MspFragment *fragment = msp_ascend_text_fragment (reading, layout->topics, device);

      fragment->standing = layout->standing;
      self.draft = fragment->draft;
      add_row (&self);
    }

  if (self.rounded_stamp_count > 0)
    msp_reading_note_damage (reading, "table.times-rounded",
                             MSP_FIELDS ({ "count", msp_int (self.rounded_stamp_count) },
                                         { "line", msp_int ((gint64)self.first_rounded_line) }));
  return msp_csv_finish (csv, reading->diagnostics, reading->entry->path, error);
}

gint64
msp_stamp_in (MspCsvTable *self, guint column)
{
  if (!msp_csv_is_rounded (self->csv, self->columns[column]))
    return msp_ns_in (self, column);

  if (self->rounded_stamp_count++ == 0)
    self->first_rounded_line = msp_csv_line (self->csv);
  return MSP_NULL_I64;
}

gint64
msp_bytes_in (MspCsvTable *self, guint column)
{
  int position = self->columns[column];

  if (position < 0)
    return MSP_NULL_I64;

  const char *unit = strrchr (msp_csv_column_name (self->csv, (guint)position), '(');
  gboolean is_in_kib = unit != NULL && g_ascii_toupper (unit[1]) == 'K';
  return msp_ascend_bytes (msp_csv_real (self->csv, position), is_in_kib ? 1 << 10 : 1 << 20);
}

gboolean
msp_csv_table_binds (const MspCsvTable *self, int position)
{
  for (guint i = 0; i < self->n_columns; i++)
    if (self->columns[i] == position)
      return TRUE;
  return FALSE;
}

double
msp_measure_at (MspCsvTable *self, int position)
{
  MspSlice cell = msp_csv_cell (self->csv, position);
  gboolean looks_numeric =
      cell.length > 0 && (g_ascii_isdigit (cell.data[0]) || cell.data[0] == '-');

  return looks_numeric ? msp_csv_real (self->csv, position) : NAN;
}
