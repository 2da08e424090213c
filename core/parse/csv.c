/* The CSV reader's walk over rows. */
#include "core/parse/csv-private.h"

static const struct {
  const char *code;
  MspDiagnosticLevel level;
} remark_kinds[MSP_CSV_N_REMARKS] = {
  [MSP_CSV_CUT_SHORT] = { "csv.cut-short", MSP_DIAGNOSTIC_DAMAGE },
  [MSP_CSV_STRAY_QUOTE] = { "csv.stray-quote", MSP_DIAGNOSTIC_DAMAGE },
  [MSP_CSV_BAD_NUMBER] = { "csv.bad-number", MSP_DIAGNOSTIC_DAMAGE },
  [MSP_CSV_AMBIGUOUS_NUMBER] = { "csv.ambiguous-number", MSP_DIAGNOSTIC_DAMAGE },
  [MSP_CSV_POINT_ASSUMED] = { "csv.point-assumed", MSP_DIAGNOSTIC_WARNING },
  [MSP_CSV_NOTE_ROW] = { "csv.note-row", MSP_DIAGNOSTIC_WARNING },
  [MSP_CSV_TOTAL_ROW] = { "csv.total-row", MSP_DIAGNOSTIC_INFO },
  [MSP_CSV_CODE_PAGE] = { "csv.code-page", MSP_DIAGNOSTIC_INFO },
  [MSP_CSV_NO_CONVERTER] = { "csv.no-converter", MSP_DIAGNOSTIC_WARNING },
};

#define MAX_QUOTED_BYTES 60

static MspCsv *
open_table (GInputStream *stream, const char *const *header_names, const MspLimits *limits)
{
  MspCsv *self = g_new0 (MspCsv, 1);

  msp_window_init (&self->window, stream);
  self->limits = *limits;
  self->decoded = g_string_new (NULL);
  self->next_line = 1;
  msp_csv_read_header (self, header_names);
  return self;
}

MspCsv *
msp_csv_new (GInputStream *stream, const char *const *header_names, const MspLimits *limits)
{
  MspCsv *self = open_table (stream, header_names, limits);

  if (self->dialect.n_columns > 0)
    msp_csv_sample_marks (self);
  return self;
}

void
msp_csv_free (MspCsv *self)
{
  if (self == NULL)
    return;
  for (guint i = 0; i < self->dialect.n_columns; i++)
    {
      g_free (self->columns[i].name);
      g_free (self->columns[i].key);
      g_free (self->columns[i].unit);
    }
  for (int i = 0; i < MSP_CSV_N_REMARKS; i++)
    g_free (self->remarks[i].text);
  msp_window_clear (&self->window);
  g_string_free (self->decoded, TRUE);
  g_free (self->columns);
  g_free (self->row.cells);
  g_free (self);
}

guint
msp_csv_column_count (const MspCsv *self)
{
  return self->dialect.n_columns;
}

const char *
msp_csv_column_name (const MspCsv *self, guint column)
{
  return column < self->dialect.n_columns ? self->columns[column].name : "";
}

guint64
msp_csv_line (const MspCsv *self)
{
  return self->line;
}

guint
msp_csv_cell_count (const MspCsv *self)
{
  return self->n_cells;
}

MspSlice
msp_csv_cell (MspCsv *self, int column)
{
  if (column < 0 || (guint)column >= self->row.n_cells)
    return msp_slice ("");
  return msp_csv_row_text (&self->row, (guint)column);
}

void
msp_csv_remark (MspCsv *self, MspCsvRemarkKind kind, int column, MspSlice text)
{
  MspCsvRemark *remark = &self->remarks[kind];

  if (remark->tally.count == 0)
    {
      remark->column = msp_csv_column_name (self, (guint)column);
      remark->text = msp_slice_dup ((MspSlice){ text.data, MIN (text.length, MAX_QUOTED_BYTES) });
    }
  msp_tally_add (&remark->tally, 1, self->line);
}

void
msp_csv_decode_row (MspCsv *self, MspSlice text)
{
  static const char padding[MSP_WINDOW_PADDING];
  const char *code_page = msp_code_page_decode (&self->code_page, text, self->decoded);
  gsize length = self->decoded->len;

  if (self->code_page.lacking != NULL)
    msp_csv_remark (self, MSP_CSV_NO_CONVERTER, -1, msp_slice (self->code_page.lacking));
  if (code_page == NULL)
    return;
  msp_csv_remark (self, MSP_CSV_CODE_PAGE, -1, msp_slice (code_page));
  g_string_append_len (self->decoded, padding, sizeof padding);
  msp_csv_row_split (&self->row, self->decoded->str, self->decoded->str + length, TRUE,
                     self->dialect);
}

static gboolean
is_sheet (const MspCsv *self)
{
  return self->dialect.delimiter == MSP_CSV_SHEET_DELIMITER;
}

static gboolean
read_row (MspCsv *self)
{
  MspWindow *window = &self->window;
  MspCsvRow *row = &self->row;
  MspSlice text;

  do
    {
      msp_csv_row_split (row, window->next, window->end, window->at_end, self->dialect);
      if (row->length > self->limits.string_bytes)
        {
          msp_window_refuse (window, "a row", "string-bytes", self->limits.string_bytes);
          return FALSE;
        }
    }
  while (!row->is_ended && msp_window_extend (window));

  text = (MspSlice){ window->next, row->length };
  window->next += row->length;
  self->line = self->next_line;
  self->next_line += 1 + (is_sheet (self) ? 0 : row->n_inner_ends);
  if (row->has_stray_quote)
    msp_csv_remark (self, MSP_CSV_STRAY_QUOTE, -1, msp_slice (""));
  if (row->may_be_non_ascii)
    msp_csv_decode_row (self, text);
  return text.length > 0;
}

/* A last row without a line end is whole only if it has all its cells. */
static gboolean
is_cut_short (MspCsv *self)
{
  MspCsvRow *row = &self->row;
  MspSlice last;

  if (row->is_ended)
    return FALSE;
  last = msp_csv_cell_peek (&row->cells[row->n_cells - 1]);
  if (row->n_cells == 1 && (last.length == 0 || msp_slice_is (last, "\x1a")))
    {
      row->n_cells = 0;
      return FALSE;
    }
  return row->is_in_quotes || row->n_cells < self->dialect.n_columns || self->window.error != NULL
         || memchr (last.data, '\0', last.length) != NULL;
}

/* Empty cells past the header's are padding if the header or the first row had them too. In one
 * row only, they are the sign of a stray delimiter. A sheet's cells cannot shift. */
static guint
count_cells (MspCsv *self)
{
  guint n_cells = self->row.n_cells;
  guint n_columns = self->dialect.n_columns;

  if (n_cells == n_columns || is_sheet (self))
    return n_columns;
  for (guint i = n_columns; i < n_cells; i++)
    if (msp_csv_row_text (&self->row, i).length > 0)
      return n_cells;
  if (self->n_rows == 0 && n_cells > n_columns)
    self->padded_width = n_cells;
  return n_cells == self->padded_width ? n_columns : n_cells;
}

gboolean
msp_csv_next (MspCsv *self)
{
  while (self->dialect.n_columns > 0 && read_row (self))
    if (is_cut_short (self))
      msp_csv_remark (self, MSP_CSV_CUT_SHORT, -1, msp_slice (""));
    else if (!msp_csv_is_filler_row (self))
      {
        self->n_cells = count_cells (self);
        self->n_rows++;
        return TRUE;
      }
  self->n_cells = self->row.n_cells = 0;
  return FALSE;
}

gboolean
msp_csv_finish (MspCsv *self, MspDiagnostics *diagnostics, const char *path, GError **error)
{
  if (!msp_window_finish (&self->window, diagnostics, path, error))
    return FALSE;
  for (int i = 0; i < MSP_CSV_N_REMARKS; i++)
    {
      const MspCsvRemark *remark = &self->remarks[i];

      if (remark->tally.count > 0)
        msp_diagnostics_add (diagnostics, remark_kinds[i].level, remark_kinds[i].code, path,
                             MSP_FIELDS ({ "count", msp_int ((gint64)remark->tally.count) },
                                         { "line", msp_int ((gint64)remark->tally.first) },
                                         { "column", msp_text (remark->column) },
                                         { "text", msp_text (remark->text) }));
    }
  return TRUE;
}

gboolean
msp_csv_sniff (MspSlice head, const char *const *header_names)
{
  g_autoptr (GInputStream) stream =
      g_memory_input_stream_new_from_data (head.data, (gssize)head.length, NULL);
  g_autoptr (MspCsv) csv = open_table (stream, header_names, &MSP_DEFAULT_LIMITS);

  return csv->dialect.n_columns > 0;
}
