#include "core/base/temp-file.h"
#include "core/report/grid.h"
#include "core/report/tabular.h"
#include "core/report/text.h"
#include "core/report/xlsx-check.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <xlsxwriter.h>

#define MAX_SHEET_ROWS 1048576
#define MAX_SHEET_NAME_CHARS 31
#define MAX_CELL_CHARS 32767
/* A spreadsheet keeps 15 digits, which would round a timestamp. */
#define MAX_EXACT_INTEGER 999999999999999
/* Past this many cells a sheet's XML may pass 4 GiB. Some readers dislike ZIP64 otherwise. */
#define ZIP64_CELLS 20000000

#define GROUPED_HEADER_ROW 2
#define WIDTH_SAMPLE_ROWS 200
#define MIN_COLUMN_WIDTH 9
#define MAX_COLUMN_WIDTH 60

/* A fixed date of creation, so that equal reports are equal files: 2000-01-01. */
#define CREATION_TIME 946684800

typedef struct {
  lxw_workbook *workbook;
  GHashTable *sheet_names;
  lxw_format *header;
  lxw_format *groups[2]; /* in turns */
  lxw_format *percent;
  lxw_format *worse;
  lxw_format *prose;
  GArray *row_bytes;   /* what each sheet's rows take, as gint64 */
  const char *failure; /* the first */
  gboolean is_temp_at_fault;
} Book;

static void
check (Book *book, lxw_error status)
{
  if (status != LXW_NO_ERROR && book->failure == NULL)
    book->failure = lxw_strerror (status);
  book->is_temp_at_fault |= status == LXW_ERROR_CREATING_TMPFILE;
}

static lxw_format *
add_heading_format (Book *book, lxw_color_t background)
{
  lxw_format *format = workbook_add_format (book->workbook);

  format_set_bold (format);
  format_set_bg_color (format, background);
  format_set_border (format, LXW_BORDER_THIN);
  format_set_align (format, LXW_ALIGN_CENTER);
  return format;
}

static void
add_formats (Book *book)
{
  book->header = add_heading_format (book, 0xe7eaee);
  book->groups[0] = add_heading_format (book, 0xd6e6f7);
  book->groups[1] = add_heading_format (book, 0xfbe8c8);
  book->percent = workbook_add_format (book->workbook);
  format_set_num_format (book->percent, "0.00%");
  book->prose = workbook_add_format (book->workbook);
  format_set_text_wrap (book->prose);
  book->worse = workbook_add_format (book->workbook);
  format_set_font_color (book->worse, 0xc00000);
}

static char *
make_sheet_name (Book *book, const char *wanted)
{
  g_autofree char *name = msp_text_neutralize (wanted[0] != '\0' ? wanted : "Sheet");

  return msp_text_make_unique (book->sheet_names, g_strdelimit (name, "[]:*?/\\'", '_'),
                               MAX_SHEET_NAME_CHARS);
}

/* Spreadsheets count in UTF-16, where a character may take two units. */
static char *
fit_cell (const char *text)
{
  guint n_chars = 0;
  guint n_units = 0;

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p), n_chars++)
    {
      n_units += g_utf8_get_char (p) > 0xffff ? 2 : 1;
      if (n_units > MAX_CELL_CHARS)
        break;
    }
  return msp_text_shorten (text, n_chars);
}

/* Always a string cell, so never a formula. */
static void
put_text (Book *book, lxw_worksheet *sheet, lxw_row_t row, guint column, const char *text,
          lxw_format *format)
{
  g_autofree char *cut = strlen (text) > MAX_CELL_CHARS ? fit_cell (text) : NULL;

  check (book, worksheet_write_string (sheet, row, column, cut != NULL ? cut : text, format));
}

static void
put_cell (Book *book, lxw_worksheet *sheet, lxw_row_t row, guint column, const MspColumnSpec *spec,
          MspCell cell)
{
  char buffer[MSP_NUMBER_SIZE];

  if (cell.type == MSP_TYPE_NULL)
    cell = msp_text (spec->null_text);
  if (cell.type == MSP_TYPE_TEXT)
    put_text (book, sheet, row, column, cell.as.text, NULL);
  else if (cell.type == MSP_TYPE_BOOL)
    check (book, worksheet_write_boolean (sheet, row, column, (int)cell.as.integer, NULL));
  else if (cell.type != MSP_TYPE_NULL)
    {
      double number = cell.type == MSP_TYPE_F64 ? cell.as.real : (double)cell.as.integer;
      lxw_format *format = spec->style == MSP_STYLE_PERCENT ? book->percent : NULL;

      if (spec->style == MSP_STYLE_RATIO && number > 1)
        format = book->worse;
      if (isinf (number) || (cell.type == MSP_TYPE_I64 && fabs (number) > MAX_EXACT_INTEGER))
        put_text (book, sheet, row, column, msp_number_to_text (cell, buffer), format);
      else
        check (book, worksheet_write_number (sheet, row, column, number, format));
    }
}

static guint
measure_column (const MspGrid *grid, guint column)
{
  guint width = msp_text_width (msp_grid_header (grid, column)) + 2; /* the filter's button */

  for (guint64 row = 0; row < MIN (grid->n_rows, WIDTH_SAMPLE_ROWS); row++)
    {
      MspCell cell = msp_grid_cell (grid, row, column);
      char buffer[MSP_NUMBER_SIZE];

      if (cell.type == MSP_TYPE_TEXT)
        width = MAX (width, msp_text_width (cell.as.text));
      else if (cell.type != MSP_TYPE_NULL)
        width = MAX (width, strlen (msp_number_to_text (cell, buffer)));
    }
  return CLAMP (width + 2, MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH);
}

static lxw_row_t
header_row (const MspGrid *grid)
{
  for (guint i = 0; i < grid->n_columns; i++)
    if (grid->columns[i].group != NULL)
      return GROUPED_HEADER_ROW;
  return 0;
}

static void
put_groups (Book *book, lxw_worksheet *sheet, const MspGrid *grid)
{
  guint n_groups = 0;

  for (guint first = 0, end = 0; first < grid->n_columns; first = end)
    {
      const char *title = grid->columns[first].group;

      while (end < grid->n_columns && g_strcmp0 (grid->columns[end].group, title) == 0)
        end++;
      if (title == NULL)
        continue;

      lxw_format *format = book->groups[n_groups++ % G_N_ELEMENTS (book->groups)];

      if (end - first > 1)
        check (book, worksheet_merge_range (sheet, 0, first, 0, end - 1, "", format));
      put_text (book, sheet, 0, first, title, format);
    }
}

static void
put_sheet (Book *book, const MspGrid *grid, guint64 first_row, lxw_row_t n_rows)
{
  g_autofree char *name = make_sheet_name (book, grid->name);
  lxw_worksheet *sheet = workbook_add_worksheet (book->workbook, name);
  lxw_row_t top = header_row (grid);

  if (sheet == NULL)
    {
      check (book, LXW_ERROR_CREATING_TMPFILE);
      return;
    }

  put_groups (book, sheet, grid);
  for (guint i = 0; i < grid->n_columns; i++)
    {
      guint width = measure_column (grid, i);
      /* The report's own sheets hold sentences, which are read whole. */
      gboolean is_prose = grid->table == NULL && width == MAX_COLUMN_WIDTH;

      check (book, worksheet_set_column (sheet, i, i, width, is_prose ? book->prose : NULL));
      put_text (book, sheet, top, i, msp_grid_header (grid, i), book->header);
    }
  worksheet_freeze_panes (sheet, top + 1, 0);
  check (book, worksheet_autofilter (sheet, top, 0, top + n_rows, grid->n_columns - 1));

  for (lxw_row_t row = 0; row < n_rows && book->failure == NULL; row++)
    for (guint i = 0; i < grid->n_columns; i++)
      put_cell (book, sheet, top + 1 + row, i, &grid->columns[i],
                msp_grid_cell (grid, first_row + row, i));

  /* The library spools the rows to a temporary file and does not check those writes. */
  if (fflush (sheet->optimize_tmpfile) != 0 || ferror (sheet->optimize_tmpfile))
    {
      book->failure = g_strerror (errno);
      book->is_temp_at_fault = TRUE;
    }
  g_array_append_vals (book->row_bytes, &(gint64){ ftello (sheet->optimize_tmpfile) }, 1);
}

static void
put_grid (Book *book, const MspGrid *grid)
{
  guint64 rows_per_sheet = MAX_SHEET_ROWS - header_row (grid) - 1;

  for (guint64 first = 0; first == 0 || first < grid->n_rows; first += rows_per_sheet)
    put_sheet (book, grid, first, MIN (grid->n_rows - first, rows_per_sheet));
}

static gboolean
needs_zip64 (const GPtrArray *grids)
{
  guint64 n_cells = 0;

  for (guint i = 0; i < grids->len; i++)
    {
      const MspGrid *grid = grids->pdata[i];

      n_cells += grid->n_rows * grid->n_columns;
    }
  return n_cells > ZIP64_CELLS;
}

static void
close_book (Book *book, const char *path)
{
  if (book->failure != NULL)
    {
      lxw_workbook_free (book->workbook);
      return;
    }

  errno = 0;
  lxw_error status = workbook_close (book->workbook);

  /* The library's own words for these are about the zip format. */
  if (status != LXW_NO_ERROR && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
    book->failure = g_strerror (errno);
  check (book, status);
  if (book->failure == NULL && !msp_xlsx_is_whole (path, book->row_bytes))
    {
      book->failure = "a part of the workbook was cut short";
      book->is_temp_at_fault = TRUE;
    }
}

gboolean
msp_write_xlsx (MspOutput *output, const char *relative_path, const GPtrArray *grids,
                GError **error)
{
  const MspStagedFile *file = msp_output_stage (output, relative_path, error);

  if (file == NULL)
    return FALSE;

  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  lxw_workbook_options options = { .constant_memory = LXW_TRUE,
                                   .tmpdir = (char *)msp_temp_dir (),
                                   .use_zip64 = needs_zip64 (grids) };
  g_autoptr (GArray) row_bytes = g_array_new (FALSE, FALSE, sizeof (gint64));
  lxw_doc_properties properties = { .created = CREATION_TIME };
  Book book = { .workbook = workbook_new_opt (file->temporary_path, &options),
                .sheet_names = names,
                .row_bytes = row_bytes };

  if (book.workbook == NULL)
    return msp_output_fail (file->path, g_strerror (ENOMEM), error);

  /* Excel keeps this name for itself. */
  g_hash_table_add (names, g_strdup ("history"));
  check (&book, workbook_set_properties (book.workbook, &properties));
  add_formats (&book);
  for (guint i = 0; i < grids->len && book.failure == NULL; i++)
    put_grid (&book, grids->pdata[i]);
  close_book (&book, file->temporary_path);
  if (book.is_temp_at_fault)
    return msp_temp_fail (book.failure, error);
  return book.failure == NULL || msp_output_fail (file->path, book.failure, error);
}
