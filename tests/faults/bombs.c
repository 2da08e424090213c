#include "tests/faults/bombs.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
  BLOCK_BYTES = 1 << 20,
  ZIP_DEFLATED = 8,
};

static struct archive *
begin_archive (const char *path, const char *kind)
{
  struct archive *archive = archive_write_new ();

  if (g_str_has_suffix (kind, ".tar.zst"))
    {
      archive_write_set_format_ustar (archive);
      archive_write_add_filter_zstd (archive);
    }
  else
    g_assert_cmpint (archive_write_set_format_filter_by_ext (archive, kind), ==, ARCHIVE_OK);
  g_assert_cmpint (archive_write_open_filename (archive, path), ==, ARCHIVE_OK);
  return archive;
}

static void
begin_entry (struct archive *archive, const char *name, guint64 size_bytes)
{
  struct archive_entry *entry = archive_entry_new ();

  archive_entry_set_pathname (entry, name);
  archive_entry_set_filetype (entry, AE_IFREG);
  archive_entry_set_size (entry, (la_int64_t)size_bytes);
  g_assert_cmpint (archive_write_header (archive, entry), ==, ARCHIVE_OK);
  archive_entry_free (entry);
}

static void
add_bytes (struct archive *archive, const char *name, const char *bytes, gsize size_bytes)
{
  begin_entry (archive, name, size_bytes);
  archive_write_data (archive, bytes, size_bytes);
}

static void
add_filling (struct archive *archive, Filling filling, guint64 size_bytes)
{
  g_autoptr (GString) block = g_string_new (filling.unit);

  while (block->len < MIN (size_bytes, BLOCK_BYTES / 2))
    g_string_append_len (block, block->str, (gssize)block->len);

  guint64 count = size_bytes / block->len + 1;

  begin_entry (archive, filling.name, strlen (filling.head) + count * block->len);
  archive_write_data (archive, filling.head, strlen (filling.head));
  while (count-- > 0)
    archive_write_data (archive, block->str, block->len);
}

void
bomb_fill (const char *path, Filling filling, guint64 size_bytes)
{
  struct archive *archive = begin_archive (path, path);

  add_filling (archive, filling, size_bytes);
  g_assert_cmpint (archive_write_free (archive), ==, ARCHIVE_OK);
}

void
bomb_fill_sheets (const char *path, Filling filling, guint64 size_bytes, guint sheet_count)
{
  static const char package[] =
      "<R><Relationship Id='w' Type='x/officeDocument' Target='xl/workbook.xml'/></R>";
  g_autoptr (GString) sheets = g_string_new ("<workbook>");
  g_autoptr (GString) targets = g_string_new ("<R>");
  struct archive *archive = begin_archive (path, ".zip");

  for (guint i = 0; i < sheet_count; i++)
    {
      g_string_append_printf (sheets, "<sheet name='%u' r:id='%u'/>", i, i);
      g_string_append_printf (targets, "<Relationship Id='%u' Type='x/worksheet' Target='a.xml'/>",
                              i);
    }
  g_string_append (sheets, "</workbook>");
  g_string_append (targets, "</R>");
  begin_entry (archive, "[Content_Types].xml", 0);
  add_bytes (archive, "_rels/.rels", package, strlen (package));
  add_bytes (archive, "xl/workbook.xml", sheets->str, sheets->len);
  add_bytes (archive, "xl/_rels/workbook.xml.rels", targets->str, targets->len);
  filling.name = "xl/a.xml";
  add_filling (archive, filling, size_bytes);
  g_assert_cmpint (archive_write_free (archive), ==, ARCHIVE_OK);
}

void
bomb_surround (const char *path, Filling filling, guint64 size_bytes, guint count)
{
  static const char table[] = "Name,Start Time(us),Duration(us)\nA,1,1\n";
  struct archive *archive = begin_archive (path, path);

  add_bytes (archive, "kernel_details.csv", table, strlen (table));
  for (guint i = 0; i < count; i++)
    {
      g_autofree char *name = g_strdup_printf ("%u/%s", i, filling.name);

      add_filling (archive, (Filling){ name, filling.head, filling.unit }, size_bytes);
    }
  g_assert_cmpint (archive_write_free (archive), ==, ARCHIVE_OK);
}

void
bomb_nest (const char *path, Filling filling, guint64 size_bytes, int depth, int width)
{
  bomb_fill (path, filling, size_bytes);
  for (int level = 1; level < depth; level++)
    {
      g_autofree char *inner = NULL;
      gsize length = 0;

      g_assert_true (g_file_get_contents (path, &inner, &length, NULL));

      struct archive *archive = begin_archive (path, path);

      for (int i = 0; i < width; i++)
        {
          g_autofree char *name = g_strdup_printf ("%d.zip", i);

          add_bytes (archive, name, inner, length);
        }
      g_assert_cmpint (archive_write_free (archive), ==, ARCHIVE_OK);
    }
}

static void
put_number (GString *bytes, guint64 value, int size_bytes)
{
  for (int i = 0; i < size_bytes; i++)
    g_string_append_c (bytes, (char)(value >> 8 * i));
}

static GString *
deflate_text (const char *text, gsize length)
{
  GString *packed = g_string_sized_new (length);
  z_stream stream = { (const Bytef *)text, (uInt)length, .next_out = (Bytef *)packed->str,
                      .avail_out = (uInt)length };

  deflateInit2 (&stream, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  g_assert_cmpint (deflate (&stream, Z_FINISH), ==, Z_STREAM_END);
  deflateEnd (&stream);
  return g_string_set_size (packed, stream.total_out);
}

/* Built from the last entry to the first. Each one's data is a stored block that quotes the header
 * of the next, and then goes on as that one's data. */
void
bomb_overlap (const char *path, guint count)
{
  g_autofree char *blanks = g_strnfill (BLOCK_BYTES, ' ');
  g_autoptr (GString) zip = deflate_text (blanks, BLOCK_BYTES);
  g_autoptr (GString) index = g_string_new (NULL);
  uLong checksum = crc32 (0, (const Bytef *)blanks, BLOCK_BYTES);
  gsize plain_bytes = BLOCK_BYTES;

  for (guint i = count; i-- > 0;)
    {
      g_autofree char *name = g_strdup_printf ("%05u/kernel_details.csv", i);
      g_autoptr (GString) header = g_string_new ("PK\3\4");
      g_autoptr (GString) quote = g_string_new (NULL);

      put_number (header, 20, 4);
      put_number (header, ZIP_DEFLATED, 6);
      put_number (header, checksum, 4);
      put_number (header, zip->len, 4);
      put_number (header, plain_bytes, 4);
      put_number (header, strlen (name), 4);

      g_string_append_len (index, "PK\1\2\24", 6);
      g_string_append_len (index, header->str + 4, (gssize)header->len - 4);
      put_number (index, 0, 6);
      put_number (index, 0, 4);
      put_number (index, i * (header->len + strlen (name) + 5), 4);
      g_string_append (index, name);

      g_string_append (header, name);
      put_number (quote, 0, 1);
      put_number (quote, header->len | ~header->len << 16, 4);
      g_string_prepend_len (zip, header->str, (gssize)header->len);
      g_string_prepend_len (zip, quote->str, i > 0 ? (gssize)quote->len : 0);
      checksum = crc32_combine (crc32 (0, (const Bytef *)header->str, (uInt)header->len), checksum,
                                (z_off_t)plain_bytes);
      plain_bytes += header->len;
    }

  gsize index_offset = zip->len;

  g_string_append_len (zip, index->str, (gssize)index->len);
  put_number (zip, 0x06054b50, 8);
  put_number (zip, count | count << 16, 4);
  put_number (zip, index->len, 4);
  put_number (zip, index_offset, 6);
  g_assert_true (g_file_set_contents (path, zip->str, (gssize)zip->len, NULL));
}

void
bomb_scatter (const char *path, guint64 count)
{
  struct archive *archive = begin_archive (path, path);

  for (guint64 i = 0; i < count; i++)
    {
      char name[32];

      g_snprintf (name, sizeof name, "%" G_GUINT64_FORMAT ".bin", i);
      begin_entry (archive, name, 0);
    }
  g_assert_cmpint (archive_write_free (archive), ==, ARCHIVE_OK);
}
