#include "core/parse/xlsx-part.h"

#include "core/base/error-text.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#define PIECE_BYTES 16384

/* Small files may expand further than the ratio allows; it does no harm. */
#define FREE_EXPANSION_BYTES ((guint64)16 << 20)

struct MspXlsxPart {
  MspXlsxBook *book;
  char *path;
  const MspXmlHandler *handler;
  gpointer data;
  struct archive *archive; /* opened by the first advance */
  GMarkupParseContext *markup;
  guint64 bytes_since_tag;
  guint64 depth;
  GString *text;
  gboolean is_in_value;
  gboolean is_in_phonetics;
};

static const char *
local_name (const char *name)
{
  const char *colon = strchr (name, ':');

  return colon != NULL ? colon + 1 : name;
}

const char *
msp_xml_attribute (const MspXmlElement *element, const char *name)
{
  for (gsize i = 0; element->attribute_names[i] != NULL; i++)
    if (g_str_equal (local_name (element->attribute_names[i]), name)
        && !g_str_has_prefix (element->attribute_names[i], "xmlns:"))
      return element->attribute_values[i];
  return NULL;
}

gboolean
msp_xlsx_refuse (const char *limit_name, guint64 limit, GError **error)
{
  msp_error_say_limit (error, "the workbook", limit_name, limit);
  return FALSE;
}

MspXlsxBook *
msp_xlsx_book_new (GBytes *file, const MspLimits *limits)
{
  MspXlsxBook *self = g_atomic_rc_box_new (MspXlsxBook);

  *self = (MspXlsxBook){ g_bytes_ref (file), *limits, 0, g_string_new (NULL),
                         g_array_new (FALSE, FALSE, sizeof (gsize)) };
  return self;
}

static void
clear_book (gpointer data)
{
  MspXlsxBook *self = data;

  g_bytes_unref (self->file);
  g_string_free (self->strings, TRUE);
  g_array_unref (self->string_ends);
}

void
msp_xlsx_book_release (MspXlsxBook *self)
{
  g_atomic_rc_box_release_full (self, clear_book);
}

gboolean
msp_xlsx_book_charge (MspXlsxBook *self, gsize length, GError **error)
{
  self->made_bytes += length;
  if (self->made_bytes > self->limits.unpacked_bytes)
    return msp_xlsx_refuse ("unpacked-bytes", self->limits.unpacked_bytes, error);
  if (self->made_bytes > FREE_EXPANSION_BYTES
      && self->made_bytes / g_bytes_get_size (self->file) > self->limits.expansion_ratio)
    return msp_xlsx_refuse ("expansion-ratio", self->limits.expansion_ratio, error);
  return TRUE;
}

static void
on_start (G_GNUC_UNUSED GMarkupParseContext *markup, const char *name, const char **attribute_names,
          const char **attribute_values, gpointer data, GError **error)
{
  MspXlsxPart *self = data;
  MspXmlElement element = { local_name (name), attribute_names, attribute_values };

  self->bytes_since_tag = 0;
  if (++self->depth > self->book->limits.json_depth)
    {
      msp_xlsx_refuse ("json-depth", self->book->limits.json_depth, error);
      return;
    }
  if (g_str_equal (element.name, "c") || g_str_equal (element.name, "si"))
    g_string_truncate (self->text, 0);
  self->is_in_phonetics |= g_str_equal (element.name, "rPh");
  self->is_in_value = g_str_equal (element.name, "t") || g_str_equal (element.name, "v");
  if (self->handler->start != NULL)
    self->handler->start (self->data, &element, error);
}

static void
on_end (G_GNUC_UNUSED GMarkupParseContext *markup, const char *name, gpointer data, GError **error)
{
  MspXlsxPart *self = data;

  self->depth--;
  self->is_in_value = FALSE;
  self->is_in_phonetics &= !g_str_equal (local_name (name), "rPh");
  if (self->handler->end != NULL)
    self->handler->end (self->data, local_name (name), self->text, error);
}

/* The character that `_x000D_` at @at stands for, or 0. */
static gunichar
escaped_character (const char *at, const char *end)
{
  gunichar character = 0;

  if (end - at < 7 || at[0] != '_' || at[1] != 'x' || at[6] != '_')
    return 0;
  for (int i = 2; i < 6; i++)
    {
      if (!g_ascii_isxdigit (at[i]))
        return 0;
      character = character << 4 | (gunichar)g_ascii_xdigit_value (at[i]);
    }
  return g_unichar_validate (character) ? character : 0;
}

static void
on_text (G_GNUC_UNUSED GMarkupParseContext *markup, const char *text, gsize length, gpointer data,
         GError **error)
{
  MspXlsxPart *self = data;

  if (!self->is_in_value || self->is_in_phonetics)
    return;
  for (const char *at = text, *end = text + length; at < end;)
    {
      gunichar character = escaped_character (at, end);

      if (character != 0)
        g_string_append_unichar (self->text, character);
      else
        g_string_append_c (self->text, *at);
      at += character != 0 ? strlen ("_x000D_") : 1;
    }
  if (self->text->len > self->book->limits.string_bytes)
    msp_xlsx_refuse ("string-bytes", self->book->limits.string_bytes, error);
}

MspXlsxPart *
msp_xlsx_part_new (MspXlsxBook *book, const char *path, const MspXmlHandler *handler, gpointer data)
{
  static const GMarkupParser parser = { on_start, on_end, on_text };
  MspXlsxPart *self = g_new (MspXlsxPart, 1);

  *self = (MspXlsxPart){ book, g_strdup (path), handler, data };
  self->markup = g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, self, NULL);
  self->text = g_string_new (NULL);
  return self;
}

void
msp_xlsx_part_free (MspXlsxPart *self)
{
  if (self == NULL)
    return;
  g_clear_pointer (&self->archive, archive_read_free);
  g_markup_parse_context_free (self->markup);
  g_string_free (self->text, TRUE);
  g_free (self->path);
  g_free (self);
}

static gboolean
fail (MspXlsxPart *self, const char *cause, GError **error)
{
  g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "cannot read the workbook's part %s: %s",
               self->path, cause != NULL ? cause : "it is damaged");
  return FALSE;
}

static gboolean
names_part (const char *entry_name, const char *path)
{
  g_autofree char *name = g_strdup (entry_name);

  if (name == NULL)
    return FALSE;
  g_strdelimit (name, "\\", '/');
  return g_ascii_strcasecmp (name + (name[0] == '/'), path) == 0;
}

static gboolean
find_entry (MspXlsxPart *self, GError **error)
{
  gsize size = 0;
  const void *bytes = g_bytes_get_data (self->book->file, &size);
  struct archive_entry *entry = NULL;

  self->archive = archive_read_new ();
  archive_read_support_format_zip (self->archive);
  if (archive_read_open_memory (self->archive, bytes, size) != ARCHIVE_OK)
    return fail (self, archive_error_string (self->archive), error);
  for (guint64 i = 0; i < self->book->limits.entries; i++)
    {
      int status = archive_read_next_header (self->archive, &entry);

      if (status == ARCHIVE_EOF)
        return fail (self, "it is missing", error);
      if (status < ARCHIVE_WARN)
        return fail (self, archive_error_string (self->archive), error);
      if (names_part (archive_entry_pathname (entry), self->path))
        return TRUE;
    }
  return msp_xlsx_refuse ("entries", self->book->limits.entries, error);
}

/* An empty piece is the end. */
static gboolean
parse_piece (MspXlsxPart *self, const char *piece, gssize length, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (length > 0 ? g_markup_parse_context_parse (self->markup, piece, length, &cause)
                 : g_markup_parse_context_end_parse (self->markup, &cause))
    return length > 0;
  if (!g_error_matches (cause, MSP_ERROR, MSP_ERROR_LIMIT))
    return fail (self, cause->message, error);
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

gboolean
msp_xlsx_part_advance (MspXlsxPart *self, GError **error)
{
  char piece[PIECE_BYTES];
  gboolean is_first = self->archive == NULL;
  gssize length;
  gssize mark_bytes;

  if (is_first && !find_entry (self, error))
    return FALSE;
  length = archive_read_data (self->archive, piece, sizeof piece);
  if (length < 0)
    return fail (self, archive_error_string (self->archive), error);

  /* GMarkup collects a text or a tag whole before it calls back. */
  if (self->bytes_since_tag > self->book->limits.string_bytes + PIECE_BYTES)
    return msp_xlsx_refuse ("string-bytes", self->book->limits.string_bytes, error);
  self->bytes_since_tag += (guint64)length;
  mark_bytes = is_first && length > 3 && memcmp (piece, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  return msp_xlsx_book_charge (self->book, (gsize)length, error)
         && parse_piece (self, piece + mark_bytes, length - mark_bytes, error);
}
