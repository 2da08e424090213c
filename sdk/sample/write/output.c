#include "sdk/sample/write/output.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>

struct Output {
  char *path;
  char *partial_path;  /* of a zip that is still being written */
  struct archive *zip; /* NULL for a folder */
};

static gboolean
fail (const char *path, int error_number, GError **error)
{
  g_set_error (error, MSP_SAMPLE_ERROR, MSP_SAMPLE_ERROR_WRITE, "%s: cannot write: %s", path,
               g_strerror (error_number));
  return FALSE;
}

static gboolean
make_parent (const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);

  return g_mkdir_with_parents (parent, 0777) == 0 || fail (path, errno, error);
}

static gboolean
write_in_place (const char *path, const GString *contents, GError **error)
{
  FILE *stream = fopen (path, "we");

  if (stream == NULL)
    return fail (path, errno, error);

  bool is_written = fwrite (contents->str, 1, contents->len, stream) == contents->len;

  return (fclose (stream) == 0 && is_written) || fail (path, errno, error);
}

gboolean
output_write_file (const char *path, const GString *contents, GError **error)
{
  GStatBuf status;

  /* Renaming would replace a pipe, or a link such as /dev/stdout, instead of writing to it. */
  if (g_lstat (path, &status) == 0 && !S_ISREG (status.st_mode))
    return write_in_place (path, contents, error);
  return make_parent (path, error)
         && g_file_set_contents_full (
             path, contents->str, (gssize)contents->len,
             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0666, error);
}

static gboolean
open_zip (Output *self, GError **error)
{
  self->partial_path = g_strconcat (self->path, ".partial", NULL);
  self->zip = archive_write_new ();
  archive_write_set_format_zip (self->zip);
  archive_write_set_options (self->zip, "zip:compression-level=1");
  return make_parent (self->path, error)
         && (archive_write_open_filename (self->zip, self->partial_path) == ARCHIVE_OK
             || fail (self->path, archive_errno (self->zip), error));
}

Output *
output_open (const char *path, GError **error)
{
  g_autoptr (Output) self = g_new0 (Output, 1);

  self->path = g_strdup (path);
  if (g_str_has_suffix (path, ".zip") && !open_zip (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

/* Entries carry no time: the same options give the same bytes, in any time zone. */
static gboolean
add_to_zip (Output *self, const char *name, const GString *contents, GError **error)
{
  struct archive_entry *entry = archive_entry_new ();
  bool written;

  archive_entry_set_pathname (entry, name);
  archive_entry_set_mode (entry, AE_IFREG | 0644);
  archive_entry_set_size (entry, (la_int64_t)contents->len);
  written = archive_write_header (self->zip, entry) == ARCHIVE_OK
            && archive_write_data (self->zip, contents->str, contents->len) >= 0;
  archive_entry_free (entry);
  return written || fail (self->path, archive_errno (self->zip), error);
}

gboolean
output_add (Output *self, const char *name, const GString *contents, GError **error)
{
  g_autofree char *path = g_build_filename (self->path, name, NULL);

  return self->zip != NULL ? add_to_zip (self, name, contents, error)
                           : output_write_file (path, contents, error);
}

gboolean
output_finish (Output *self, GError **error)
{
  if (self->zip == NULL)
    return TRUE;
  if (archive_write_close (self->zip) != ARCHIVE_OK)
    return fail (self->path, archive_errno (self->zip), error);
  return g_rename (self->partial_path, self->path) == 0 || fail (self->path, errno, error);
}

void
output_free (Output *self)
{
  if (self->zip != NULL)
    {
      archive_write_free (self->zip);
      g_unlink (self->partial_path);
    }
  g_free (self->partial_path);
  g_free (self->path);
  g_free (self);
}
