/* Numbers in CSV cells. `1,234` and `1.234` can each mean two things; the other cells of the
 * column, or else of the file, must prove which. */
#include "core/parse/csv-private.h"
#include "core/parse/number.h"

#include <math.h>

/* Shapes and ranks, as in `32,1000`, look like decimal commas. */
static gboolean
holds_lists (const MspCsvColumn *column)
{
  return strstr (column->key, "shape") != NULL || strstr (column->key, "dims") != NULL
         || strstr (column->key, "rank") != NULL;
}

static void
learn_marks (MspCsv *self, guint column, MspMarks marks)
{
  if (marks != MSP_MARK_BOTH && column < self->dialect.n_columns)
    {
      self->columns[column].marks |= marks;
      self->marks |= marks;
    }
}

/* Rules out most cells cheaply, since a bundle may hold thousands of small tables. */
static gboolean
may_prove_more (const MspCsvColumn *column, MspSlice text)
{
  if (text.length == 0 || g_ascii_isalpha (text.data[0]) || text.data[0] == '"')
    return FALSE;
  return (!(column->marks & MSP_MARK_POINT) && memchr (text.data, '.', text.length) != NULL)
         || memchr (text.data, ',', text.length) != NULL;
}

static void
learn_from_row (MspCsv *self, const MspCsvRow *row)
{
  for (guint i = 0; i < MIN (row->n_cells, self->dialect.n_columns); i++)
    {
      const MspCsvColumn *column = &self->columns[i];
      MspSlice text = msp_csv_cell_peek (&row->cells[i]);

      if (may_prove_more (column, text) && !holds_lists (column))
        learn_marks (self, i, msp_local_number_read (&self->number, text, column->unit));
    }
}

void
msp_csv_sample_marks (MspCsv *self)
{
  MspWindow *window = &self->window;
  MspCsvRow row = { NULL };

  msp_window_require (window, MSP_CSV_SAMPLE_BYTES + 1);
  for (char *at = window->next; at < window->end; at += row.length)
    {
      msp_csv_row_split (&row, at, window->end, window->at_end, self->dialect);
      if ((gsize)(at - window->next) + row.length > MSP_CSV_SAMPLE_BYTES)
        break;
      learn_from_row (self, &row);
    }
  g_free (row.cells);
}

/* Whether `1.234` is read as the profiler wrote it, without a second look. */
static inline gboolean
trusts_points (const MspCsv *self, int column)
{
  MspMarks marks = (guint)column < self->dialect.n_columns ? self->columns[column].marks : 0;

  if (self->dialect.delimiter == MSP_CSV_SHEET_DELIMITER && !self->row.cells[column].is_quoted)
    return TRUE;
  if (marks != MSP_MARK_NONE)
    return marks == MSP_MARK_POINT;
  if (self->dialect.delimiter == ',')
    return TRUE;
  return self->marks == MSP_MARK_POINT
         || (self->marks == MSP_MARK_NONE && self->dialect.delimiter != ';');
}

/* The mark by which to read a cell that is a number with either; none if nothing says. */
static MspMarks
choose_mark (MspCsv *self, int column, MspSlice text)
{
  MspMarks proved = self->columns[column].marks ? self->columns[column].marks : self->marks;
  gboolean has_point = strchr (self->number.with_point, '.') != NULL;

  if (g_str_equal (self->number.with_point, self->number.with_comma)
      || (has_point && trusts_points (self, column)))
    return MSP_MARK_POINT;
  if (proved == MSP_MARK_POINT || proved == MSP_MARK_COMMA)
    return proved;
  if (proved == MSP_MARK_NONE && has_point)
    {
      msp_csv_remark (self, MSP_CSV_POINT_ASSUMED, column, text);
      return MSP_MARK_POINT;
    }
  msp_csv_remark (self, MSP_CSV_AMBIGUOUS_NUMBER, column, text);
  return MSP_MARK_NONE;
}

/* The cell as number.h reads it. Empty if it is null, or has been counted as unreadable. */
static MspSlice
plain_number (MspCsv *self, int column)
{
  MspSlice text = msp_csv_cell (self, column);
  MspMarks marks;

  if (text.length == 0 || (text.length == 3 && g_ascii_strncasecmp (text.data, "N/A", 3) == 0)
      || (guint)column >= self->dialect.n_columns)
    return msp_slice ("");
  marks = msp_local_number_read (&self->number, text, self->columns[column].unit);
  if (marks == MSP_MARK_NONE)
    return text;
  learn_marks (self, (guint)column, marks);
  if (marks == MSP_MARK_BOTH)
    marks = choose_mark (self, column, text);
  if (marks == MSP_MARK_NONE)
    return msp_slice ("");
  return msp_slice (marks == MSP_MARK_POINT ? self->number.with_point : self->number.with_comma);
}

/* The cell if it can be parsed as it is, should it be a number at all; else empty. */
static inline MspSlice
trusted_cell (MspCsv *self, int column)
{
  MspSlice text = msp_csv_cell (self, column);

  if (text.length > 0 && !trusts_points (self, column) && memchr (text.data, '.', text.length))
    text.length = 0;
  return text;
}

static void
count_if_bad (MspCsv *self, int column, MspSlice plain, gboolean is_null)
{
  if (is_null && plain.length > 0)
    msp_csv_remark (self, MSP_CSV_BAD_NUMBER, column, msp_csv_cell (self, column));
}

gint64
msp_csv_scaled (MspCsv *self, int column, int exponent)
{
  gint64 value = msp_parse_scaled (trusted_cell (self, column), exponent);

  if (value == MSP_NULL_I64)
    {
      MspSlice plain = plain_number (self, column);

      value = msp_parse_scaled (plain, exponent);
      count_if_bad (self, column, plain, value == MSP_NULL_I64);
    }
  return value;
}

gint64
msp_csv_integer (MspCsv *self, int column)
{
  gint64 value = msp_parse_integer (trusted_cell (self, column));

  if (value == MSP_NULL_I64)
    {
      MspSlice plain = plain_number (self, column);

      value = msp_parse_integer (plain);
      count_if_bad (self, column, plain, value == MSP_NULL_I64);
    }
  return value;
}

double
msp_csv_real (MspCsv *self, int column)
{
  double value = msp_parse_real (trusted_cell (self, column));

  if (isnan (value))
    {
      MspSlice plain = plain_number (self, column);

      value = msp_parse_real (plain);
      count_if_bad (self, column, plain, isnan (value));
    }
  return value;
}

gboolean
msp_csv_is_rounded (MspCsv *self, int column)
{
  MspSlice text = msp_csv_cell (self, column);
  MspLocalNumber number;
  MspMarks marks;

  if (memchr (text.data, 'E', text.length) == NULL && memchr (text.data, 'e', text.length) == NULL)
    return FALSE;
  marks = msp_local_number_read (&number, text, NULL);
  return marks != MSP_MARK_NONE
         && msp_number_is_rounded (
             msp_slice (marks & MSP_MARK_POINT ? number.with_point : number.with_comma));
}
