/* Inside the CSV reader: one row, from bytes in memory to cells. */
#pragma once

#include "core/parse/slice.h"

typedef struct {
  char *data;
  gsize length;
  gboolean is_clean; /* unquoted and trimmed */
  gboolean is_quoted;
} MspCsvCell;

typedef struct {
  MspCsvCell *cells;
  guint n_cells;
  guint capacity;
  gsize length;       /* with its line end */
  guint n_inner_ends; /* line ends within quotes */
  gboolean is_ended;  /* by a line end, not by the end of the text */
  gboolean is_in_quotes;
  gboolean has_stray_quote;
  gboolean may_be_non_ascii;
} MspCsvRow;

/* How a file is laid out. */
typedef struct {
  char delimiter;
  guint n_columns; /* 0 until the header is known */
} MspCsvDialect;

/* Splits the row at @start without changing the text. Padding as in a window follows @end.
 * @is_last says that no more text will come. */
void msp_csv_row_split (MspCsvRow *self, char *start, const char *end, gboolean is_last,
                        MspCsvDialect dialect);

/* Unquotes and trims a cell where it lies, so the row cannot be split again. */
void msp_csv_cell_clean (MspCsvCell *cell);

/* A cell's text without changing it: trimmed, and less its outer quotes only. */
MspSlice msp_csv_cell_peek (const MspCsvCell *cell);

static inline MspSlice
msp_csv_row_text (MspCsvRow *self, guint column)
{
  MspCsvCell *cell = &self->cells[column];

  if (!cell->is_clean)
    msp_csv_cell_clean (cell);
  return (MspSlice){ cell->data, cell->length };
}
