/* Finding the table in a file: its header and delimiter, and the rows that are not data. */
#include "core/parse/csv-private.h"

#define MAX_TITLE_LINES 50

/* Full-width forms, case, blanks and underscores make no difference to a name. */
static char *
name_key (MspSlice name)
{
  g_autofree char *valid = g_utf8_make_valid (name.data, (gssize)name.length);
  g_autofree char *plain = g_utf8_normalize (valid, -1, G_NORMALIZE_NFKC);
  GString *key = g_string_new (NULL);

  for (const char *at = plain; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar character = g_unichar_tolower (g_utf8_get_char (at));

      if (!g_unichar_isspace (character) && character != '_' && character != 0xfeff)
        g_string_append_unichar (key, character == 0x3bc ? 'u' : character);
    }
  return g_string_free (key, FALSE);
}

static void
add_keys (GPtrArray *keys, const char *names)
{
  g_auto (GStrv) parts = g_strsplit (names, "|", -1);

  for (char **part = parts; *part != NULL; part++)
    g_ptr_array_add (keys, name_key (msp_slice (*part)));
}

int
msp_csv_find_column (const MspCsv *self, const char *names)
{
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free);

  add_keys (keys, names);
  for (guint i = 0; i < keys->len; i++)
    for (guint column = 0; column < self->dialect.n_columns; column++)
      if (g_str_equal (keys->pdata[i], self->columns[column].key))
        return (int)column;
  return -1;
}

/* Splits a copy of @line, so that it can be tried with each delimiter. */
static void
split_line (MspCsv *self, MspSlice line, GString *copy, char delimiter)
{
  g_string_set_size (copy, line.length + MSP_WINDOW_PADDING);
  memcpy (copy->str, line.data, line.length);
  memset (copy->str + line.length, 0, MSP_WINDOW_PADDING);
  self->dialect.delimiter = delimiter;
  msp_csv_row_split (&self->row, copy->str, copy->str + line.length, TRUE, self->dialect);
  if (self->row.may_be_non_ascii)
    msp_csv_decode_row (self, line);
}

static guint
count_known_names (MspCsv *self, GPtrArray *keys)
{
  guint count = 0;

  for (guint i = 0; i < self->row.n_cells; i++)
    {
      g_autofree char *key = name_key (msp_csv_row_text (&self->row, i));

      count += g_ptr_array_find_with_equal_func (keys, key, g_str_equal, NULL);
    }
  return count;
}

/* The one of @delimiters that makes the most of @line as a header, or NUL if it is none. */
static char
choose_delimiter (MspCsv *self, MspSlice line, const char *delimiters, GPtrArray *keys)
{
  g_autoptr (GString) copy = g_string_new (NULL);
  char best = '\0';
  guint best_width = 0;

  for (const char *delimiter = delimiters; *delimiter != '\0'; delimiter++)
    {
      if (delimiter != delimiters && memchr (line.data, *delimiter, line.length) == NULL)
        continue;
      split_line (self, line, copy, *delimiter);
      if (self->row.n_cells > best_width && count_known_names (self, keys) > 0)
        {
          best = *delimiter;
          best_width = self->row.n_cells;
        }
    }
  return best;
}

static char *
unit_of (const char *name)
{
  const char *bracket = strrchr (name, '(');

  return bracket != NULL && g_str_has_suffix (name, ")")
             ? g_strndup (bracket + 1, strlen (bracket) - 2)
             : NULL;
}

static void
take_columns (MspCsv *self, MspSlice line, char delimiter)
{
  g_autoptr (GString) copy = g_string_new (NULL);
  guint n_columns;

  split_line (self, line, copy, delimiter);
  n_columns = self->padded_width = self->row.n_cells;
  while (n_columns > 0 && msp_csv_row_text (&self->row, n_columns - 1).length == 0)
    n_columns--;
  self->columns = g_new0 (MspCsvColumn, n_columns);
  self->dialect.n_columns = n_columns;
  for (guint i = 0; i < n_columns; i++)
    {
      MspSlice name = msp_csv_row_text (&self->row, i);
      MspCsvColumn *column = &self->columns[i];

      column->name = g_utf8_make_valid (name.data, (gssize)name.length);
      column->key = name_key (name);
      column->unit = unit_of (column->name);
    }
}

/* The line at the window's start, which it passes. */
static MspSlice
take_line (MspWindow *window, const char *end)
{
  MspSlice line = { window->next, 0 };

  while (window->next < end && *window->next != '\n' && *window->next != '\r')
    window->next++;
  line.length = (gsize)(window->next - line.data);
  if (window->next < window->end)
    window->next += window->next[0] == '\r' && window->next[1] == '\n' ? 2 : 1;
  return line;
}

/* The delimiter that a `sep=;` line names, or NUL. */
static char
declared_delimiter (MspSlice line)
{
  gsize quotes = msp_slice_has_prefix (line, "\"");

  if (line.length < 5 + 2 * quotes || g_ascii_strncasecmp (line.data + quotes, "sep=", 4) != 0
      || line.data[quotes + 4] == '"')
    return '\0';
  return line.data[quotes + 4];
}

void
msp_csv_read_header (MspCsv *self, const char *const *header_names)
{
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free);
  MspWindow *window = &self->window;
  char delimiters[] = ",;\t|";
  const char *end;

  for (const char *const *names = header_names; *names != NULL; names++)
    add_keys (keys, *names);
  msp_window_require (window, MSP_CSV_SAMPLE_BYTES + 2);
  end = window->next + MIN (msp_window_unread (window), MSP_CSV_SAMPLE_BYTES);
  self->code_page.is_utf8 = window->form != MSP_UNICODE_UNMARKED;

  for (guint n_titles = 0; n_titles < MAX_TITLE_LINES && window->next < end;)
    {
      MspSlice line = take_line (window, end);
      char delimiter = declared_delimiter (line);

      self->line = self->next_line;
      self->next_line += delimiter != MSP_CSV_SHEET_DELIMITER;
      n_titles += line.length > 0;
      if (delimiter != '\0')
        {
          delimiters[0] = delimiter;
          delimiters[1] = '\0';
        }
      else if ((delimiter = choose_delimiter (self, line, delimiters, keys)) != '\0')
        {
          take_columns (self, line, delimiter);
          break;
        }
    }
  self->row.n_cells = 0;
}

static gboolean
repeats_header (MspCsv *self)
{
  for (guint i = 0; i < self->dialect.n_columns; i++)
    {
      MspSlice text = msp_csv_cell (self, (int)i);

      /* Files joined with cat keep each one's byte order mark. */
      if (i == 0 && msp_slice_has_prefix (text, "\xef\xbb\xbf"))
        text = (MspSlice){ text.data + 3, text.length - 3 };
      if (!msp_slice_is (text, self->columns[i].name))
        return FALSE;
    }
  return TRUE;
}

static gboolean
lists_units (MspCsv *self)
{
  for (guint i = 0; i < self->dialect.n_columns; i++)
    {
      MspSlice text = msp_csv_cell (self, (int)i);
      const char *unit = self->columns[i].unit;

      if (text.length > 0 && !msp_slice_is (text, "-")
          && (unit == NULL || !msp_slice_is (text, unit)))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_number (MspCsv *self, MspSlice text)
{
  return msp_local_number_read (&self->number, text, NULL) != MSP_MARK_NONE;
}

/* `Sum` is no such label: it is an operator. */
static gboolean
gives_totals (MspCsv *self, guint first)
{
  static const char *const labels[] = {
    "total", "totals", "total:", "grand total", "合计", "总计"
  };
  MspSlice label = msp_csv_row_text (&self->row, first);
  gboolean is_label = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (labels) && !is_label; i++)
    is_label = label.length == strlen (labels[i])
               && g_ascii_strncasecmp (label.data, labels[i], label.length) == 0;
  for (guint i = first + 1; is_label && i < self->row.n_cells; i++)
    {
      MspSlice text = msp_csv_row_text (&self->row, i);

      is_label = text.length == 0 || is_number (self, text);
    }
  return is_label;
}

static guint
find_filled_cell (MspCsv *self, guint from)
{
  while (from < self->row.n_cells && msp_csv_row_text (&self->row, from).length == 0)
    from++;
  return from;
}

/* A comment, or words alone in a row of a table too wide for that to be a record. */
static gboolean
is_note (MspCsv *self, guint first)
{
  MspSlice text = msp_csv_row_text (&self->row, first);
  guint n_columns = self->dialect.n_columns;

  if (text.data[0] == '#' && self->row.n_cells < n_columns)
    return TRUE;
  return n_columns >= first + (self->row.n_cells == 1 ? 2 : 4)
         && find_filled_cell (self, first + 1) == self->row.n_cells && !is_number (self, text);
}

gboolean
msp_csv_is_filler_row (MspCsv *self)
{
  guint first = find_filled_cell (self, 0);
  MspCsvRemarkKind kind;

  if (first == self->row.n_cells || repeats_header (self)
      || (self->n_rows == 0 && first < self->dialect.n_columns && lists_units (self)))
    return TRUE;
  if (gives_totals (self, first))
    kind = MSP_CSV_TOTAL_ROW;
  else if (is_note (self, first))
    kind = MSP_CSV_NOTE_ROW;
  else
    return FALSE;
  msp_csv_remark (self, kind, (int)first, msp_csv_row_text (&self->row, first));
  return TRUE;
}
