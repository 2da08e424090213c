/* A worksheet as a stream of CSV text. Text cells are quoted and numbers are not, which tells the
 * CSV reader that their points are decimal points. */
#include "core/base/error.h"
#include "core/parse/csv.h"
#include "core/parse/number.h"
#include "core/parse/xlsx-part.h"

/* The size of a sheet, by the standard. */
#define MAX_ROWS 1048576
#define MAX_COLUMNS 16384

typedef enum {
  CELL_NUMBER,
  CELL_SHARED_STRING,
  CELL_BOOLEAN,
  CELL_TEXT,
} CellKind;

#define MSP_TYPE_SHEET_STREAM (msp_sheet_stream_get_type ())
G_DECLARE_FINAL_TYPE (MspSheetStream, msp_sheet_stream, MSP, SHEET_STREAM, GInputStream)

struct _MspSheetStream { /* NOLINT(bugprone-reserved-identifier): GObject's macros spell it so */
  GInputStream parent;
  MspXlsxPart *part; /* NULL once it has ended */
  MspXlsxBook *book;
  GError *error;

  GString *text;
  gsize delivered; /* bytes of @text that have been read */
  gsize row_start; /* whole rows end here */
  gint64 n_rows;
  guint n_delimiters; /* in the open row */
  guint next_column;
  CellKind kind;
};

G_DEFINE_TYPE (MspSheetStream, msp_sheet_stream, G_TYPE_INPUT_STREAM)

static void
reject (const char *what, GError **error)
{
  g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s is out of order or out of range", what);
}

static void
start_row (MspSheetStream *self, const char *reference, GError **error)
{
  gint64 number = reference != NULL ? msp_parse_integer (msp_slice (reference)) : self->n_rows + 1;

  if (number < 1 || number > MAX_ROWS)
    {
      reject ("a row", error);
      return;
    }
  for (; self->n_rows + 1 < number; self->n_rows++)
    g_string_append_c (self->text, '\n');
  self->row_start = self->text->len;
  self->n_delimiters = self->next_column = 0;
}

/* `AB12` is in column 28. */
static guint
column_number (const char *reference)
{
  guint number = 0;

  for (; g_ascii_isalpha (*reference) && number <= MAX_COLUMNS; reference++)
    number = number * 26 + (guint)(g_ascii_toupper (*reference) - 'A' + 1);
  return number;
}

static CellKind
cell_kind (const char *type)
{
  if (type == NULL || g_str_equal (type, "n"))
    return CELL_NUMBER;
  if (g_str_equal (type, "s"))
    return CELL_SHARED_STRING;
  return g_str_equal (type, "b") ? CELL_BOOLEAN : CELL_TEXT;
}

static void
start_cell (MspSheetStream *self, const MspXmlElement *element, GError **error)
{
  const char *reference = msp_xml_attribute (element, "r");
  guint number = reference != NULL ? column_number (reference) : self->next_column + 1;

  if (number <= self->next_column || number > MAX_COLUMNS)
    {
      reject ("a cell", error);
      return;
    }
  self->next_column = number;
  self->kind = cell_kind (msp_xml_attribute (element, "t"));
}

static void
on_start (gpointer data, const MspXmlElement *element, GError **error)
{
  if (g_str_equal (element->name, "c"))
    start_cell (data, element, error);
  else if (g_str_equal (element->name, "row"))
    start_row (data, msp_xml_attribute (element, "r"), error);
}

static gboolean
find_shared_string (const MspXlsxBook *book, MspSlice *value)
{
  gint64 index = msp_parse_integer (*value);
  gsize start;

  if (index < 0 || index >= book->string_ends->len)
    return FALSE;
  start = index > 0 ? g_array_index (book->string_ends, gsize, index - 1) : 0;
  *value = (MspSlice){ book->strings->str + start,
                       g_array_index (book->string_ends, gsize, index) - start };
  return TRUE;
}

static void
append_quoted (GString *text, MspSlice value)
{
  g_string_append_c (text, '"');
  for (gsize i = 0; i < value.length; i++)
    {
      if (value.data[i] == '"')
        g_string_append_c (text, '"');
      g_string_append_c (text, value.data[i]);
    }
  g_string_append_c (text, '"');
}

static void
end_cell (MspSheetStream *self, GString *stored, GError **error)
{
  MspSlice value = { stored->str, stored->len };
  gsize length_before = self->text->len;

  if (value.length == 0)
    return;
  if (self->kind == CELL_SHARED_STRING && !find_shared_string (self->book, &value))
    {
      reject ("a shared string", error);
      return;
    }
  if (self->kind == CELL_BOOLEAN)
    value = msp_slice (msp_slice_is (value, "0") ? "FALSE" : "TRUE");
  for (; self->n_delimiters + 1 < self->next_column; self->n_delimiters++)
    g_string_append_c (self->text, MSP_CSV_SHEET_DELIMITER);
  if (self->kind == CELL_NUMBER && strspn (value.data, "0123456789.eE+-") == value.length)
    g_string_append_len (self->text, value.data, (gssize)value.length);
  else
    append_quoted (self->text, value);

  /* A few bytes of a sheet can repeat a long shared string any number of times. */
  if (self->text->len > MAX (self->book->limits.string_bytes, MSP_DEFAULT_LIMITS.string_bytes))
    msp_xlsx_refuse ("string-bytes", self->book->limits.string_bytes, error);
  else
    msp_xlsx_book_charge (self->book, self->text->len - length_before, error);
}

static void
on_end (gpointer data, const char *name, GString *text, GError **error)
{
  MspSheetStream *self = data;

  if (g_str_equal (name, "c"))
    end_cell (self, text, error);
  else if (g_str_equal (name, "row"))
    {
      g_string_append_c (self->text, '\n');
      self->row_start = self->text->len;
      self->n_rows++;
    }
}

static gssize
read_text (GInputStream *stream, void *buffer, gsize room, G_GNUC_UNUSED GCancellable *cancellable,
           GError **error)
{
  MspSheetStream *self = MSP_SHEET_STREAM (stream);
  gsize length;

  while (self->delivered == self->row_start && self->part != NULL)
    {
      g_string_erase (self->text, 0, (gssize)self->delivered);
      self->delivered = self->row_start = 0;
      if (!msp_xlsx_part_advance (self->part, &self->error))
        g_clear_pointer (&self->part, msp_xlsx_part_free);
    }
  length = MIN (room, self->row_start - self->delivered);
  if (length == 0 && self->error != NULL)
    {
      g_propagate_error (error, g_error_copy (self->error));
      return -1;
    }
  memcpy (buffer, self->text->str + self->delivered, length);
  self->delivered += length;
  return (gssize)length;
}

static void
finalize (GObject *object)
{
  MspSheetStream *self = MSP_SHEET_STREAM (object);

  msp_xlsx_part_free (self->part);
  msp_xlsx_book_release (self->book);
  g_clear_error (&self->error);
  g_string_free (self->text, TRUE);
  G_OBJECT_CLASS (msp_sheet_stream_parent_class)->finalize (object);
}

static void
msp_sheet_stream_class_init (MspSheetStreamClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = read_text;
}

static void
msp_sheet_stream_init (MspSheetStream *self)
{
  self->text = g_string_new (NULL);
  g_string_printf (self->text, "\xef\xbb\xbfsep=%c\n", MSP_CSV_SHEET_DELIMITER);
  self->row_start = self->text->len;
}

GInputStream *
msp_sheet_stream_new (MspXlsxBook *book, const char *path)
{
  static const MspXmlHandler handler = { on_start, on_end };
  MspSheetStream *self = g_object_new (MSP_TYPE_SHEET_STREAM, NULL);

  self->part = msp_xlsx_part_new (book, path, &handler, self);
  self->book = g_atomic_rc_box_acquire (book);
  return G_INPUT_STREAM (self);
}
