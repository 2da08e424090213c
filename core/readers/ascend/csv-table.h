/* What the readers of Ascend's CSV files share. Columns are always found by name. */
#pragma once

#include "core/parse/csv.h"
#include "core/readers/ascend/ascend.h"
#include "core/readers/ascend/values.h"

typedef struct {
  const char *const *header_names; /* the header is the first row with one of these */
  const char *const *column_names; /* each with its `|`-separated spellings */
  guint n_columns;
  guint n_required; /* the first ones */
  MspTopic topics;
  MspStanding standing;
} MspCsvLayout;

#define MSP_CSV_MAX_BOUND_COLUMNS 32

typedef struct {
  MspReading *reading;
  MspCsv *csv;
  MspDraft *draft; /* of the current row's device */
  int columns[MSP_CSV_MAX_BOUND_COLUMNS];
  guint n_columns;
  gpointer data;
  gint64 rounded_stamp_count;
  guint64 first_rounded_line;
} MspCsvTable;

/* Calls @add_row for each row. A table that lacks a required column is reported, not read. */
gboolean msp_csv_table_read (MspReading *reading, const MspCsvLayout *layout,
                             void (*add_row) (MspCsvTable *table), gpointer data, GError **error);

/* These take a position in the file. A cell that does not look like a number is NaN. */
gboolean msp_csv_table_binds (const MspCsvTable *self, int position);
double msp_measure_at (MspCsvTable *self, int position);

/* These take a position in the layout's column names. */
static inline MspSlice
msp_cell_at (MspCsvTable *self, guint column)
{
  return msp_csv_cell (self->csv, self->columns[column]);
}

static inline MspTextId
msp_text_in (MspCsvTable *self, guint column)
{
  MspSlice cell = msp_cell_at (self, column);

  /* Writers, ours too, put an apostrophe before what a spreadsheet would take for a formula. */
  if (cell.length > 1 && cell.data[0] == '\'' && strchr ("=+-@", cell.data[1]) != NULL)
    cell = (MspSlice){ cell.data + 1, cell.length - 1 };
  return msp_ascend_text (self->draft, cell);
}

static inline gint64
msp_integer_in (MspCsvTable *self, guint column)
{
  return msp_csv_integer (self->csv, self->columns[column]);
}

/* From a column in microseconds. */
static inline gint64
msp_ns_in (MspCsvTable *self, guint column)
{
  return msp_csv_scaled (self->csv, self->columns[column], 3);
}

/* The same for a point in time, which is null where a spreadsheet rounded it to `1.7E+15`. */
gint64 msp_stamp_in (MspCsvTable *self, guint column);

/* From a column whose name ends in its unit: `(KB)` or `(MB)`, which are binary. */
gint64 msp_bytes_in (MspCsvTable *self, guint column);
