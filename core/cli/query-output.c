#include "core/cli/query-output.h"

#include "core/report/tabular.h"
#include "core/report/text.h"

#include <unistd.h>

/* A longer result is aligned a page at a time, so that it starts to show at once. */
#define ROWS_PER_PAGE 1000
/* One very long name must not pad all the other rows. */
#define WIDEST_PADDING 80

static void
put_csv_cell (MspCell cell, gboolean is_alone)
{
  char buffer[MSP_NUMBER_SIZE];

  /* A blank line would be skipped by readers; elsewhere an empty cell is NULL. */
  if (cell.type == MSP_TYPE_NULL)
    fputs (is_alone ? "\"\"" : "", stdout);
  else if (cell.type != MSP_TYPE_TEXT)
    fputs (msp_number_to_text (cell, buffer), stdout);
  else if (cell.as.text[0] == '\0')
    fputs ("\"\"", stdout);
  else
    msp_write_csv_text (stdout, cell.as.text);
}

static void
print_csv (MspQuery *query, GError **error)
{
  guint n_columns = msp_query_column_count (query);
  gboolean has_row = msp_query_next (query, error);

  for (guint column = 0; *error == NULL && column < n_columns; column++)
    {
      put_csv_cell (msp_text (msp_query_column_name (query, column)), FALSE);
      putchar (column + 1 < n_columns ? ',' : '\n');
    }
  for (; has_row && !ferror (stdout); has_row = msp_query_next (query, error))
    for (guint column = 0; column < n_columns; column++)
      {
        put_csv_cell (msp_query_cell (query, column), n_columns == 1);
        putchar (column + 1 < n_columns ? ',' : '\n');
      }
}

typedef struct {
  guint width;
  gboolean has_text;
} Layout;

static void
add_cell (GPtrArray *cells, Layout *layout, const char *text)
{
  char *safe = msp_text_neutralize (text);

  layout->width = MAX (layout->width, MIN (msp_text_width (safe), WIDEST_PADDING));
  g_ptr_array_add (cells, safe);
}

static void
add_row (GPtrArray *cells, Layout *layouts, const MspQuery *query)
{
  for (guint column = 0; column < msp_query_column_count (query); column++)
    {
      MspCell cell = msp_query_cell (query, column);
      char buffer[MSP_NUMBER_SIZE];

      layouts[column].has_text |= cell.type == MSP_TYPE_TEXT;
      add_cell (cells, &layouts[column],
                cell.type == MSP_TYPE_NULL   ? "NULL"
                : cell.type == MSP_TYPE_TEXT ? cell.as.text
                                             : msp_number_to_text (cell, buffer));
    }
}

static void
print_line (char *const *cells, const Layout *layouts, guint n_columns)
{
  for (guint column = 0; column < n_columns; column++)
    {
      gboolean is_last = column + 1 == n_columns;
      int padding = MAX ((int)layouts[column].width - (int)msp_text_width (cells[column]), 0);

      if (layouts[column].has_text)
        printf ("%s%*s", cells[column], is_last ? 0 : padding, "");
      else
        printf ("%*s%s", padding, "", cells[column]);
      fputs (is_last ? "\n" : "  ", stdout);
    }
}

static void
print_page (const GPtrArray *cells, const Layout *layouts, guint n_columns)
{
  g_auto (GStrv) rules = g_new0 (char *, n_columns + 1);

  for (guint column = 0; column < n_columns; column++)
    rules[column] = g_strnfill (layouts[column].width, '-');
  for (guint first = 0; first < cells->len; first += n_columns)
    {
      print_line ((char **)cells->pdata + first, layouts, n_columns);
      if (first == 0)
        print_line (rules, layouts, n_columns);
    }
}

static void
print_aligned (MspQuery *query, GError **error)
{
  guint n_columns = msp_query_column_count (query);
  gboolean has_row = msp_query_next (query, error);

  while (*error == NULL)
    {
      g_autoptr (GPtrArray) cells = g_ptr_array_new_with_free_func (g_free);
      g_autofree Layout *layouts = g_new0 (Layout, n_columns);

      for (guint column = 0; column < n_columns; column++)
        add_cell (cells, &layouts[column], msp_query_column_name (query, column));
      for (guint row = 0; has_row && row < ROWS_PER_PAGE; row++)
        {
          add_row (cells, layouts, query);
          has_row = msp_query_next (query, error);
        }
      print_page (cells, layouts, n_columns);
      if (!has_row)
        return;
      putchar ('\n');
    }
}

gboolean
msp_print_query (MspQuery *query, GError **error)
{
  GError *cause = NULL;

  if (isatty (STDOUT_FILENO))
    print_aligned (query, &cause);
  else
    print_csv (query, &cause);
  if (cause != NULL)
    g_propagate_error (error, cause);
  return cause == NULL;
}
