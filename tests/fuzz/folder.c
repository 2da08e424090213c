#include "tests/fuzz/folder.h"

#include <archive.h>
#include <archive_entry.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

#define FILE_MARK "=== "
#define PATH_LETTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-./[]"

enum {
  MAX_FILES = 32,
  MAX_PATH_BYTES = 200,
  MAX_SQL_STEPS = 20000,
  MAX_SQL_VALUE_BYTES = 1 << 16,
};

/* The text before the next @separator, or all that is left. */
static MspSlice
take_until (MspSlice *rest, const char *separator)
{
  const char *found = memmem (rest->data, rest->length, separator, strlen (separator));
  MspSlice taken = { rest->data, found != NULL ? (gsize)(found - rest->data) : rest->length };
  gsize used = taken.length + (found != NULL ? strlen (separator) : 0);

  *rest = (MspSlice){ rest->data + used, rest->length - used };
  return taken;
}

/* ATTACH, VACUUM INTO and pragmas could reach other files. */
static int
authorize (G_GNUC_UNUSED void *data, int action, G_GNUC_UNUSED const char *first,
           G_GNUC_UNUSED const char *second, G_GNUC_UNUSED const char *database,
           G_GNUC_UNUSED const char *trigger)
{
  return action == SQLITE_ATTACH || action == SQLITE_PRAGMA ? SQLITE_DENY : SQLITE_OK;
}

static int
interrupt (G_GNUC_UNUSED void *data)
{
  return 1;
}

static gboolean
write_file (const char *path, MspSlice contents)
{
  FILE *file = fopen (path, "wbe");

  if (file == NULL)
    return FALSE;
  fwrite (contents.data, 1, contents.length, file);
  return fclose (file) == 0;
}

/* A statement that fails is left out. */
static void
write_database (const char *path, MspSlice script)
{
  sqlite3 *db = NULL;
  sqlite3_int64 size_bytes = 0;

  g_assert_cmpint (sqlite3_open (":memory:", &db), ==, SQLITE_OK);
  sqlite3_exec (db, "PRAGMA page_size = 512", NULL, NULL, NULL);
  sqlite3_limit (db, SQLITE_LIMIT_LENGTH, MAX_SQL_VALUE_BYTES);
  sqlite3_progress_handler (db, MAX_SQL_STEPS, interrupt, NULL);
  sqlite3_set_authorizer (db, authorize, NULL);
  while (script.length > 0)
    {
      MspSlice line = take_until (&script, "\n");
      g_autofree char *statement = g_strndup (line.data, line.length);

      sqlite3_exec (db, statement, NULL, NULL, NULL);
    }
  sqlite3_set_authorizer (db, NULL, NULL);

  unsigned char *bytes = sqlite3_serialize (db, "main", &size_bytes, 0);

  if (bytes != NULL)
    write_file (path, (MspSlice){ (char *)bytes, (gsize)size_bytes });
  sqlite3_free (bytes);
  sqlite3_close (db);
}

static void
close_workbook (gpointer workbook)
{
  /* After a fatal error, such as for an odd name, freeing alone leaves the file open. */
  archive_write_close (workbook);
  archive_write_free (workbook);
}

static void
write_workbook_part (GHashTable *workbooks, const char *path, const char *part, MspSlice contents)
{
  struct archive *workbook = g_hash_table_lookup (workbooks, path);

  if (workbook == NULL)
    {
      /* libarchive leaks if it cannot open the file. */
      if (!write_file (path, msp_slice ("")))
        return;
      workbook = archive_write_new ();
      archive_write_set_format_zip (workbook);
      archive_write_zip_set_compression_store (workbook);
      archive_write_open_filename (workbook, path);
      g_hash_table_insert (workbooks, g_strdup (path), workbook);
    }

  struct archive_entry *entry = archive_entry_new ();

  archive_entry_set_pathname (entry, part);
  archive_entry_set_mode (entry, AE_IFREG | 0600);
  archive_entry_set_size (entry, (la_int64_t)contents.length);
  if (archive_write_header (workbook, entry) == ARCHIVE_OK)
    archive_write_data (workbook, contents.data, contents.length);
  archive_entry_free (entry);
}

static void
write_one (GHashTable *workbooks, const char *dir, MspSlice name, MspSlice contents)
{
  g_autofree char *relative = g_strndup (name.data, MIN (name.length, MAX_PATH_BYTES));
  char *part = strstr (g_strcanon (relative, PATH_LETTERS, '_'), ".xlsx/");

  if (strstr (relative, "..") != NULL)
    return;
  if (part != NULL)
    part[strlen (".xlsx")] = '\0';

  g_autofree char *path = g_build_filename (dir, relative, NULL);
  g_autofree char *parent = g_path_get_dirname (path);

  g_mkdir_with_parents (parent, 0700);
  if (part != NULL)
    write_workbook_part (workbooks, path, part + strlen (".xlsx/"), contents);
  else if ((g_str_has_suffix (path, ".db") || g_str_has_suffix (path, ".sqlite"))
           && !msp_slice_has_prefix (contents, "SQLite format 3"))
    write_database (path, contents);
  else
    write_file (path, contents);
}

void
fuzz_folder_unpack (MspSlice input, const char *dir)
{
  g_autoptr (GHashTable) workbooks =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, close_workbook);

  take_until (&input, FILE_MARK);
  for (guint i = 0; i < MAX_FILES && input.length > 0; i++)
    {
      MspSlice name = take_until (&input, "\n");

      write_one (workbooks, dir, name, take_until (&input, "\n" FILE_MARK));
    }
}
