#include "tests/bundle/packing.h"

#include "core/base/error.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <zlib.h>

static GBytes *
keep (GByteArray *array)
{
  GBytes *bytes = g_byte_array_free_to_bytes (array);

  g_test_queue_destroy ((GDestroyNotify)g_bytes_unref, bytes);
  return bytes;
}

static GByteArray *
append (GByteArray *array, GBytes *bytes)
{
  return g_byte_array_append (array, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static GByteArray *
append_text (GByteArray *array, const char *text)
{
  return g_byte_array_append (array, (const guint8 *)text, strlen (text));
}

GBytes *
text_bytes (const char *text)
{
  return keep (append_text (g_byte_array_new (), text));
}

GBytes *
kernel_table (guint rows)
{
  g_autoptr (GString) text = g_string_new ("Name,Start Time(us),Duration(us)\n");

  for (guint i = 0; i < rows; i++)
    g_string_append_printf (text, "Op%x,%u,5\n", i * 2654435761u, 100 + 10 * i);
  return text_bytes (text->str);
}

static void
append_number (GByteArray *array, guint64 value, guint size_bytes)
{
  for (guint i = 0; i < size_bytes; i++)
    g_byte_array_append (array, &(guint8){ (guint8)(value >> 8 * i) }, 1);
}

static guint32
checksum (GBytes *bytes)
{
  return crc32 (0, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

static void
append_rar4_header (GByteArray *out, guint type, guint flags, GBytes *body)
{
  GByteArray *header = g_byte_array_new ();

  append_number (header, type, 1);
  append_number (header, flags, 2);
  append_number (header, 7 + g_bytes_get_size (body), 2);

  GBytes *whole = keep (append (header, body));
  append_number (out, checksum (whole), 2);
  append (out, whole);
}

static GBytes *
pack_rar4 (const char *options, const Member *members)
{
  GByteArray *out = append_text (g_byte_array_new (), "Rar!\x1a\x07");
  GByteArray *reserved = g_byte_array_new ();

  append_number (out, 0, 1);
  append_number (reserved, 0, 6);
  append_rar4_header (out, 0x73, g_strcmp0 (options, "volume") == 0, keep (reserved));
  for (; members->name != NULL; members++)
    {
      GByteArray *body = g_byte_array_new ();

      append_number (body, g_bytes_get_size (members->content), 4);
      append_number (body, g_bytes_get_size (members->content), 4);
      append_number (body, 3, 1); /* Unix */
      append_number (body, checksum (members->content), 4);
      append_number (body, 0x50210000, 4); /* a date */
      append_number (body, 0x3014, 2);     /* version 2.0, stored */
      append_number (body, strlen (members->name), 2);
      append_number (body, AE_IFREG | 0644, 4);
      append_rar4_header (out, 0x74, g_strcmp0 (options, "locked") == 0 ? 0x8004 : 0x8000,
                          keep (append_text (body, members->name)));
      append (out, members->content);
    }
  append_rar4_header (out, 0x7b, 0x4000, text_bytes (""));
  return keep (out);
}

static GByteArray *
append_rar5_numbers (GByteArray *out, const guint64 *values, guint count)
{
  for (guint i = 0; i < count; i++)
    {
      guint64 value = values[i];

      for (; value >= 0x80; value >>= 7)
        append_number (out, value | 0x80, 1);
      append_number (out, value, 1);
    }
  return out;
}
#define RAR5_NUMBERS(out, ...)                                                                     \
  append_rar5_numbers (out, (guint64[]){ __VA_ARGS__ }, G_N_ELEMENTS (((guint64[]){ __VA_ARGS__ })))

static void
append_rar5_header (GByteArray *out, GByteArray *body)
{
  GByteArray *header = RAR5_NUMBERS (g_byte_array_new (), body->len);
  GBytes *whole = keep (append (header, keep (body)));

  append_number (out, checksum (whole), 4);
  append (out, whole);
}

static GBytes *
pack_rar5 (const char *options, const Member *members)
{
  GByteArray *out = append_text (g_byte_array_new (), "Rar!\x1a\x07\x01");

  append_number (out, 0, 1);
  append_rar5_header (out,
                      RAR5_NUMBERS (g_byte_array_new (), 1, 0, g_strcmp0 (options, "volume") == 0));
  for (; members->name != NULL; members++)
    {
      gsize size = g_bytes_get_size (members->content);
      /* A file, with data and a checksum. */
      GByteArray *body = RAR5_NUMBERS (g_byte_array_new (), 2, 2, size, 4, size, AE_IFREG | 0644);

      append_number (body, checksum (members->content), 4);
      RAR5_NUMBERS (body, 0, 1, strlen (members->name)); /* stored, on Unix */
      append_rar5_header (out, append_text (body, members->name));
      append (out, members->content);
    }
  append_rar5_header (out, RAR5_NUMBERS (g_byte_array_new (), 5, 0, 0));
  return keep (out);
}

static la_ssize_t
collect (G_GNUC_UNUSED struct archive *archive, void *out, const void *block, size_t length)
{
  g_byte_array_append (out, block, length);
  return (la_ssize_t)length;
}

static void
choose_kind (struct archive *archive, const char *kind)
{
  static const char *const filters[][2] = {
    { "gz", "gzip" }, { "xz", "xz" }, { "zst", "zstd" }, { "bz2", "bzip2" }
  };
  const char *format = g_str_equal (kind, "7z") ? "7zip" : "zip";

  for (guint i = 0; i < G_N_ELEMENTS (filters); i++)
    if (g_str_has_suffix (kind, filters[i][0]))
      {
        g_assert_cmpint (archive_write_add_filter_by_name (archive, filters[i][1]), ==, ARCHIVE_OK);
        archive_write_set_filter_option (archive, NULL, "compression-level", "1");
        format = "raw";
      }
  archive_write_set_format_by_name (archive, g_str_has_prefix (kind, "tar") ? "gnutar" : format);
}

static void
write_member (struct archive *archive, const Member *member)
{
  struct archive_entry *entry = archive_entry_new ();
  gsize size = member->content != NULL ? g_bytes_get_size (member->content) : 0;

  archive_entry_set_pathname (entry, member->name);
  archive_entry_set_mode (entry, (member->link_target != NULL ? AE_IFLNK : AE_IFREG) | 0644);
  archive_entry_set_symlink (entry, member->link_target);
  archive_entry_set_size (entry, (la_int64_t)size);
  g_assert_cmpint (archive_write_header (archive, entry), >=, ARCHIVE_WARN);
  for (gsize done = 0; done < size;)
    {
      const char *data = g_bytes_get_data (member->content, NULL);
      gssize length = archive_write_data (archive, data + done, size - done);

      g_assert_cmpint (length, >, 0);
      done += (gsize)length;
    }
  archive_entry_free (entry);
}

GBytes *
pack (const char *kind, const char *options, const Member *members)
{
  if (g_str_has_prefix (kind, "rar"))
    return g_str_equal (kind, "rar4") ? pack_rar4 (options, members) : pack_rar5 (options, members);

  /* For the writer alone, so that it marks names as UTF-8. */
  setlocale (LC_CTYPE, g_utf8_validate (members->name, -1, NULL) ? "C.UTF-8" : "C");

  GByteArray *out = g_byte_array_new ();
  struct archive *archive = archive_write_new ();

  choose_kind (archive, kind);
  g_assert_cmpint (archive_write_set_options (archive, options), ==, ARCHIVE_OK);
  archive_write_set_passphrase (archive, PASSPHRASE);
  archive_write_set_bytes_in_last_block (archive, 1);
  g_assert_cmpint (archive_write_open (archive, out, NULL, collect, NULL), ==, ARCHIVE_OK);
  for (; members->name != NULL; members++)
    write_member (archive, members);
  g_assert_cmpint (archive_write_free (archive), ==, ARCHIVE_OK);
  setlocale (LC_CTYPE, "C");
  return keep (out);
}

GBytes *
compress_bytes (const char *kind, GBytes *content)
{
  return pack (kind, NULL, MEMBERS ({ "content", content }));
}

GBytes *
pack_job (const char *kind, const char *options, guint ranks, guint rows)
{
  g_autofree Member *members = g_new0 (Member, ranks + 1);

  for (guint i = 0; i < ranks; i++)
    {
      members[i] =
          (Member){ g_strdup_printf ("rank%u/kernel_details.csv", i), kernel_table (rows) };
      g_test_queue_free ((char *)members[i].name);
    }
  return pack (kind, options, members);
}

GBytes *
first_bytes (GBytes *bytes, gsize count)
{
  return keep (g_byte_array_set_size (append (g_byte_array_new (), bytes), count));
}

GBytes *
flip_byte (GBytes *bytes, gsize offset)
{
  GByteArray *copy = append (g_byte_array_new (), bytes);

  copy->data[offset] ^= 1;
  return keep (copy);
}

GBytes *
join_bytes (GBytes *first, GBytes *second)
{
  return keep (append (append (g_byte_array_new (), first), second));
}

gsize
offset_of (GBytes *bytes, const char *text, guint index)
{
  gsize size = 0;
  const char *data = g_bytes_get_data (bytes, &size);

  for (gsize at = 0; at + strlen (text) <= size; at++)
    if (memcmp (data + at, text, strlen (text)) == 0 && index-- == 0)
      return at;
  g_error ("'%s' is not there", text);
}

const char *
save (const char *dir, const char *name, GBytes *bytes)
{
  char *path = msp_test_write_file (dir != NULL ? dir : msp_test_scratch_dir (), name, "");

  g_assert_true (g_file_set_contents_full (path, g_bytes_get_data (bytes, NULL),
                                           (gssize)g_bytes_get_size (bytes),
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  g_test_queue_free (path);
  return path;
}

void
assert_job (const MspLoaded *loaded, guint ranks, guint rows)
{
  g_assert_no_error (loaded->error);
  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, 0);
  g_assert_false (msp_loaded_says (loaded, "capture.newest-chosen"));
  g_assert_cmpuint (msp_model_total_count (loaded->model), ==, ranks);
  for (guint i = 0; i < ranks; i++)
    g_assert_cmpint (msp_loaded_rows (loaded, i, MSP_TABLE_KERNELS), ==, rows);
}

void
assert_refused (const MspLoaded *loaded, int code, const char *text)
{
  g_assert_error (loaded->error, MSP_ERROR, code);
  if (strstr (loaded->error->message, text) == NULL
      || strchr (loaded->error->message, '\n') != NULL)
    g_error ("'%s' is not one line with '%s'", loaded->error->message, text);
}
