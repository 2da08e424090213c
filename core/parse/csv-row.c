#include "core/parse/csv-row.h"

#include "core/parse/simd.h"

/* A row of nothing but delimiters must not take many times its size. The rest joins the last. */
#define MAX_CELLS 65536
#define NO_BREAK_SPACE "\xc2\xa0"

static inline void
add_cell (MspCsvRow *self, char *start, const char *end, gboolean is_quoted)
{
  if (G_UNLIKELY (self->n_cells == self->capacity))
    {
      self->capacity = MAX (2 * self->capacity, 64);
      self->cells = g_renew (MspCsvCell, self->cells, self->capacity);
    }
  self->cells[self->n_cells] =
      (MspCsvCell){ .length = (gsize)(end - start), .is_quoted = is_quoted };
  self->cells[self->n_cells++].data = start;
}

static gboolean
is_line_end (char c)
{
  return c == '\n' || c == '\r';
}

/* A quote opens a cell after blanks, or after the `=` with which spreadsheets keep text. */
static gboolean
opens_cell (const char *cell, const char *quote)
{
  if (quote > cell && quote[-1] == '=')
    quote--;
  while (quote > cell && quote[-1] == ' ')
    quote--;
  return quote == cell;
}

static gboolean
closes_cell (const char *quote, const char *end, char delimiter)
{
  const char *at = quote + 1;

  while (*at != delimiter && (*at == ' ' || *at == '\t'))
    at++;
  return at == end || *at == delimiter || is_line_end (*at);
}

typedef struct {
  char *closing_quote; /* NULL if the text ends first */
  const char *first_line_end;
  guint n_line_ends;
  guint64 non_ascii;
} Quoted;

static Quoted
scan_quoted (char *at, const char *end)
{
  Quoted quoted = { NULL };

  while (at < end)
    {
      MspBlock block = msp_block_load (at);
      guint64 mask = msp_block_mask (msp_block_equal (block, '"') | msp_block_control (block));

      quoted.non_ascii |= msp_block_mask (msp_block_non_ascii (block));
      if (mask == 0)
        {
          at += MSP_BLOCK_BYTES;
          continue;
        }
      at += msp_mask_first (mask);
      if (at[0] == '"' && at[1] != '"')
        {
          quoted.closing_quote = at;
          break;
        }
      if ((at[0] == '\n' || (at[0] == '\r' && at[1] != '\n')) && quoted.n_line_ends++ == 0)
        quoted.first_line_end = at;
      at += at[0] == '"' ? 2 : 1;
    }
  return quoted;
}

/* Tells a quote that was never closed, and has swallowed rows, from a file cut inside a cell. */
static gboolean
precedes_row (const char *line_end, const char *end, MspCsvDialect dialect)
{
  guint n_cells = 1;

  if (line_end == NULL)
    return FALSE;
  for (const char *at = line_end + 1; at < end && !is_line_end (*at); at++)
    n_cells += *at == dialect.delimiter;
  return dialect.n_columns > 2 && n_cells >= dialect.n_columns;
}

/* Returns where splitting goes on: after the quoted text, or after a quote that is only a
 * character of the cell. */
static char *
pass_quote (MspCsvRow *self, char *quote, const char *end, gboolean is_last, MspCsvDialect dialect,
            gboolean *is_quoted)
{
  Quoted quoted = scan_quoted (quote + 1, end);

  self->may_be_non_ascii |= quoted.non_ascii != 0;
  if (quoted.closing_quote != NULL && closes_cell (quoted.closing_quote, end, dialect.delimiter))
    {
      *is_quoted = TRUE;
      self->n_inner_ends += quoted.n_line_ends;
      return quoted.closing_quote + 1;
    }
  if (quoted.closing_quote == NULL
      && !(is_last && precedes_row (quoted.first_line_end, end, dialect)))
    {
      self->is_in_quotes = TRUE;
      return quote + (end - quote);
    }
  self->has_stray_quote |= quoted.n_line_ends > 0;
  return quote + 1;
}

void
msp_csv_row_split (MspCsvRow *self, char *start, const char *end, gboolean is_last,
                   MspCsvDialect dialect)
{
  char *cell = start;
  gboolean is_quoted = FALSE;

  *self = (MspCsvRow){ .cells = self->cells, .capacity = self->capacity };
  for (char *base = start, *resume; base < end; base = resume)
    {
      MspBlock block = msp_block_load (base);
      guint64 mask =
          msp_block_mask (msp_block_equal (block, dialect.delimiter) | msp_block_equal (block, '"')
                          | msp_block_equal (block, '\n') | msp_block_equal (block, '\r'));

      self->may_be_non_ascii |= msp_block_mask (msp_block_non_ascii (block)) != 0;
      for (resume = base + MSP_BLOCK_BYTES; mask != 0; mask &= mask - 1)
        {
          char *at = base + msp_mask_first (mask);

          if (G_LIKELY (*at == dialect.delimiter && self->n_cells < MAX_CELLS))
            {
              add_cell (self, cell, at, is_quoted);
              cell = at + 1;
              is_quoted = FALSE;
            }
          else if (is_line_end (*at))
            {
              add_cell (self, cell, at, is_quoted);
              self->length = (gsize)(at - start) + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
              self->is_ended = is_last || *at == '\n' || at + 1 < end;
              return;
            }
          else if (*at == '"' && opens_cell (cell, at))
            {
              resume = pass_quote (self, at, end, is_last, dialect, &is_quoted);
              break;
            }
        }
    }
  add_cell (self, cell, end, is_quoted);
  self->length = (gsize)(end - start);
}

static MspSlice
trim (MspSlice text)
{
  for (;;)
    {
      text = msp_slice_trim (text);
      if (msp_slice_has_prefix (text, NO_BREAK_SPACE))
        text.data += 2;
      else if (text.length < 2 || memcmp (text.data + text.length - 2, NO_BREAK_SPACE, 2) != 0)
        return text;
      text.length -= 2;
    }
}

/* The text between the quotes of `"text"` or `="text"`. */
static MspSlice
inside_quotes (MspSlice text)
{
  gsize prefix = text.data[0] == '=' ? 2 : 1;

  return trim ((MspSlice){ text.data + prefix, text.length - prefix - 1 });
}

MspSlice
msp_csv_cell_peek (const MspCsvCell *cell)
{
  MspSlice text = trim ((MspSlice){ cell->data, cell->length });

  return cell->is_quoted && !cell->is_clean ? inside_quotes (text) : text;
}

static gsize
halve_quotes (char *text, gsize length)
{
  char *out = memchr (text, '"', length);

  if (out == NULL)
    return length;
  for (const char *at = out; at < text + length; at += *at == '"' ? 2 : 1)
    *out++ = *at;
  return (gsize)(out - text);
}

/* Spreadsheets keep a number or formula as text behind an apostrophe; before a word it is meant. */
static gboolean
has_text_marker (MspSlice text)
{
  return text.length > 1 && text.data[0] == '\'' && text.data[text.length - 1] != '\''
         && (g_ascii_isdigit (text.data[1]) || strchr ("=+-@", text.data[1]) != NULL);
}

/* Most cells have nothing to trim or unwrap at either end. */
static inline gboolean
is_plain (const MspCsvCell *cell)
{
  return !cell->is_quoted && cell->length > 0 && g_ascii_isalnum (cell->data[0])
         && g_ascii_isalnum (cell->data[cell->length - 1]);
}

void
msp_csv_cell_clean (MspCsvCell *cell)
{
  if (is_plain (cell))
    {
      cell->is_clean = TRUE;
      return;
    }

  MspSlice text = msp_csv_cell_peek (cell);

  if (cell->is_quoted)
    {
      text.length = halve_quotes (cell->data + (text.data - cell->data), text.length);
      if (text.length > 2 && msp_slice_has_prefix (text, "=\"")
          && text.data[text.length - 1] == '"')
        text = inside_quotes (text);
    }
  if (has_text_marker (text))
    text = (MspSlice){ text.data + 1, text.length - 1 };
  *cell = (MspCsvCell){ cell->data + (text.data - cell->data), text.length, TRUE, cell->is_quoted };
}
