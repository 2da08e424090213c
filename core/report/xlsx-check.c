#include "core/report/xlsx-check.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

#define SHEET_PREFIX "xl/worksheets/sheet"

enum {
  BLOCK_BYTES = 64 << 10,
  TAIL_BYTES = 64,
};

/* @head is the XML declaration and then the root's start tag. */
static char *
make_closing_tag (const char *head)
{
  const char *root = g_str_has_prefix (head, "<?xml") ? strchr (head + 1, '<') : NULL;

  return root != NULL ? g_strdup_printf ("</%.*s>", (int)strcspn (root + 1, " >"), root + 1) : NULL;
}

static gboolean
ends_with_its_root (struct archive *zip, char *block)
{
  g_autoptr (GString) tail = g_string_new (NULL);
  g_autofree char *closing_tag = NULL;
  la_ssize_t length = 0;

  while ((length = archive_read_data (zip, block, BLOCK_BYTES)) > 0)
    {
      block[length] = '\0';
      if (tail->len == 0)
        closing_tag = make_closing_tag (block);
      g_string_erase (tail, 0, MAX ((gssize)tail->len - TAIL_BYTES, 0));
      g_string_append (tail, block + MAX (length - TAIL_BYTES, 0));
    }
  return length == 0 && closing_tag != NULL
         && g_str_has_suffix (g_strchomp (tail->str), closing_tag);
}

/* A disk that was full only for a moment leaves a gap rather than a cut. */
static gboolean
holds_its_rows (struct archive_entry *entry, const GArray *row_bytes)
{
  const char *name = archive_entry_pathname (entry);
  guint64 number = g_str_has_prefix (name, SHEET_PREFIX)
                       ? g_ascii_strtoull (name + strlen (SHEET_PREFIX), NULL, 10)
                       : 0;

  return number == 0 || number > row_bytes->len
         || archive_entry_size (entry) >= g_array_index (row_bytes, gint64, number - 1);
}

gboolean
msp_xlsx_is_whole (const char *path, const GArray *row_bytes)
{
  g_autofree char *block = g_malloc (BLOCK_BYTES + 1);
  struct archive *zip = archive_read_new ();
  struct archive_entry *entry = NULL;

  archive_read_support_format_zip_seekable (zip);

  int status = archive_read_open_filename (zip, path, BLOCK_BYTES);

  while (status == ARCHIVE_OK && (status = archive_read_next_header (zip, &entry)) == ARCHIVE_OK)
    if (!holds_its_rows (entry, row_bytes) || !ends_with_its_root (zip, block))
      status = ARCHIVE_FATAL;
  archive_read_free (zip);
  return status == ARCHIVE_EOF;
}
