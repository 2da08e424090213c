#include "core/report/grid.h"
#include "core/report/tabular.h"
#include "core/report/text.h"

#include <string.h>

static gboolean
looks_like_formula (const char *text)
{
  text += strspn (text, " \t\r\n");

  /* A dash alone, or a shape such as `-1,512`, computes nothing. */
  if (text[0] == '-')
    return text[1 + strspn (text + 1, "0123456789.,; ")] != '\0';
  return text[0] == '=' || text[0] == '+' || text[0] == '@';
}

/* ESC or a C1 control, which would steer the terminal that the file is printed on. */
static gboolean
starts_escape (const char *text)
{
  return text[0] == '\033' || ((guchar)text[0] == 0xc2 && ((guchar)text[1] & 0xe0) == 0x80);
}

void
msp_write_csv_text (FILE *stream, const char *text)
{
  /* In some regions a spreadsheet also splits at tabs and semicolons. */
  gboolean is_quoted = strpbrk (text, ",;\"\t\r\n") != NULL;

  if (is_quoted)
    putc_unlocked ('"', stream);
  if (looks_like_formula (text))
    putc_unlocked ('\'', stream);
  for (; *text != '\0'; text++)
    {
      if (*text == '"')
        putc_unlocked ('"', stream);
      if (starts_escape (text))
        {
          fputs_unlocked ("\uFFFD", stream);
          text += *text != '\033';
        }
      else
        putc_unlocked (*text, stream);
    }
  if (is_quoted)
    putc_unlocked ('"', stream);
}

static void
put_cell (FILE *stream, const MspGrid *grid, guint64 row, guint column)
{
  MspCell cell = msp_grid_cell (grid, row, column);
  char buffer[MSP_NUMBER_SIZE];

  if (cell.type == MSP_TYPE_NULL)
    cell =
        msp_text (grid->columns[column].null_text != NULL ? grid->columns[column].null_text : "");

  if (cell.type != MSP_TYPE_TEXT)
    fputs_unlocked (msp_number_to_text (cell, buffer), stream);
  else if (cell.as.text[0] == '\0' && grid->n_columns == 1)
    fputs_unlocked ("\"\"", stream); /* readers skip a blank line */
  else
    msp_write_csv_text (stream, cell.as.text);
}

void
msp_write_csv (FILE *stream, gconstpointer data)
{
  const MspGrid *grid = data;

  if (grid->has_byte_order_mark)
    fputs_unlocked ("\uFEFF", stream);
  for (guint column = 0; column < grid->n_columns; column++)
    {
      msp_write_csv_text (stream, msp_grid_header (grid, column));
      putc_unlocked (column + 1 < grid->n_columns ? ',' : '\n', stream);
    }
  for (guint64 row = 0; row < grid->n_rows; row++)
    for (guint column = 0; column < grid->n_columns; column++)
      {
        put_cell (stream, grid, row, column);
        putc_unlocked (column + 1 < grid->n_columns ? ',' : '\n', stream);
      }
}
