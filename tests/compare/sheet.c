#include "sheet.h"

#include "core/parse/xlsx.h"

MspTestRun *
run_commandv (const char *const *arguments)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add (builder, "compare");
  g_strv_builder_add (builder, "--format=json");
  for (; *arguments != NULL; arguments++)
    g_strv_builder_add (builder, *arguments);

  g_auto (GStrv) all = g_strv_builder_end (builder);
  return msp_test_runv ((const char *const *)all);
}

MspTestRun *
run_command (const char *first_argument, ...)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new ();
  va_list rest;

  va_start (rest, first_argument);
  for (const char *next = first_argument; next != NULL; next = va_arg (rest, const char *))
    g_ptr_array_add (arguments, (gpointer)next);
  va_end (rest);
  g_ptr_array_add (arguments, NULL);
  return run_commandv ((const char *const *)arguments->pdata);
}

/* Returns where the cell ends. Carriage returns are dropped, in either spelling. */
static const char *
parse_cell (const char *text, char delimiter, GString *cell)
{
  for (gboolean is_quoted = FALSE;
       *text != '\0' && (is_quoted || (*text != delimiter && *text != '\n')); text++)
    if (*text == '"' && !(is_quoted && text[1] == '"'))
      is_quoted = !is_quoted;
    else if (*text == '"')
      g_string_append_c (cell, *text++);
    else if (*text != '\r')
      g_string_append_c (cell, *text);
  g_string_replace (cell, "_x000D_", "", 0);
  return text;
}

static Sheet *
parse_csv (const char *text, char delimiter)
{
  Sheet *sheet = g_ptr_array_new_with_free_func ((GDestroyNotify)g_ptr_array_unref);

  while (*text != '\0')
    {
      GPtrArray *row = g_ptr_array_new_with_free_func (g_free);

      do
        {
          GString *cell = g_string_new (NULL);

          text = parse_cell (text, delimiter, cell);
          g_ptr_array_add (row, g_string_free (cell, FALSE));
        }
      while (*text != '\0' && *text++ == delimiter);
      g_ptr_array_add (sheet, row);
    }
  return sheet;
}

Sheet *
read_csv_file (const char *path)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return parse_csv (text, ',');
}

static MspXlsx *
open_workbook (const MspTestRun *run)
{
  static const MspLimits limits = MSP_DEFAULT_LIMITS;
  g_autoptr (GDir) dir = g_dir_open (run->output_dir, 0, NULL);
  const char *name = NULL;

  do
    name = g_dir_read_name (dir);
  while (name != NULL
         && !g_regex_match_simple ("^performance_comparison_result_\\d{14}\\.xlsx$", name, 0, 0));
  g_assert_nonnull (name);

  g_autoptr (GFile) file = g_file_new_build_filename (run->output_dir, name, NULL);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, NULL);
  return msp_xlsx_new (bytes, &limits, NULL);
}

char *
list_sheets (const MspTestRun *run)
{
  g_autoptr (MspXlsx) book = open_workbook (run);
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < msp_xlsx_sheet_count (book); i++)
    g_string_append_printf (names, "%s%s", i > 0 ? " " : "", msp_xlsx_sheet_name (book, i));
  return g_string_free (names, FALSE);
}

Sheet *
read_sheet (const MspTestRun *run, const char *name)
{
  g_autoptr (MspXlsx) book = open_workbook (run);
  guint index = 0;

  while (index < msp_xlsx_sheet_count (book)
         && !g_str_equal (msp_xlsx_sheet_name (book, index), name))
    index++;
  if (index == msp_xlsx_sheet_count (book))
    g_error ("the workbook has no sheet %s", name);

  g_autoptr (GInputStream) stream = msp_xlsx_open_sheet (book, index);
  g_autoptr (GOutputStream) text = g_memory_output_stream_new_resizable ();

  g_assert_cmpint (g_output_stream_splice (text, stream, 0, NULL, NULL), >, 0);
  g_assert_cmpint (g_output_stream_write (text, "", 1, NULL, NULL), ==, 1);

  /* The first line names the delimiter. */
  const char *end = strchr (g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (text)), '\n');
  Sheet *sheet = parse_csv (end + 1, end[-1]);

  /* The reference's files have no empty rows. */
  for (guint row = sheet->len; row > 0; row--)
    if (((GPtrArray *)sheet->pdata[row - 1])->len == 1)
      g_ptr_array_remove_index (sheet, row - 1);
  return sheet;
}

const char *
text_at (const Sheet *sheet, guint row, guint column)
{
  g_assert_cmpuint (row, <, sheet->len);

  const GPtrArray *cells = sheet->pdata[row];
  return column < cells->len ? cells->pdata[column] : "";
}

double
value_at (const Sheet *sheet, guint row, guint column)
{
  return g_ascii_strtod (text_at (sheet, row, column), NULL);
}

void
set_text (Sheet *sheet, guint row, guint column, const char *text)
{
  GPtrArray *cells = sheet->pdata[row];
  char *copy = g_strdup (text);

  while (cells->len <= column)
    g_ptr_array_add (cells, g_strdup (""));
  g_free (cells->pdata[column]);
  cells->pdata[column] = copy;
}

void
set_value (Sheet *sheet, guint row, guint column, double value)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];

  set_text (sheet, row, column, g_ascii_dtostr (buffer, sizeof buffer, value));
}

guint
column_count (const Sheet *sheet)
{
  return ((const GPtrArray *)sheet->pdata[1])->len;
}

guint
find_row (const Sheet *sheet, guint column, const char *text)
{
  for (guint row = FIRST_ROW; row < sheet->len; row++)
    if (g_str_equal (text_at (sheet, row, column) + strspn (text_at (sheet, row, column), "\t"),
                     text))
      return row;
  return 0;
}

double
look_up (const Sheet *sheet, guint key_column, const char *key, guint column)
{
  guint row = find_row (sheet, key_column, key);

  if (row == 0)
    g_error ("the sheet has no row %s", key);
  return value_at (sheet, row, column);
}
