/* Files in an archive. libarchive reads forwards only, so each thread opens a handle of its own
 * and makes one pass, stopping at the entries that it claims. A compressed tar cannot skip, so
 * one thread reads it all. */
#include "core/bundle/walk.h"

#include "core/base/error.h"
#include "core/bundle/pull-stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

enum {
  READ_BLOCK_BYTES = 64 << 10
};

typedef struct {
  MspWalk *walk;
  const char *path;
  struct archive *archive;
  struct archive_entry *entry; /* the current file */
  int status;
  gboolean is_sequential;
  gint64 counted_bytes; /* of the archive itself, towards the progress of a sequential one */
} Cursor;

static void
cursor_clear (Cursor *self)
{
  archive_read_free (self->archive);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Cursor, cursor_clear)

static Cursor
cursor_open (const char *path, MspWalk *walk)
{
  Cursor self = { .walk = walk, .path = path, .archive = archive_read_new () };

  archive_read_support_filter_gzip (self.archive);
  archive_read_support_format_zip (self.archive);
  archive_read_support_format_tar (self.archive);
  self.status = archive_read_open_filename (self.archive, path, READ_BLOCK_BYTES);
  self.is_sequential = archive_filter_count (self.archive) > 1;
  return self;
}

static const char *
cursor_cause (const Cursor *self)
{
  const char *cause = archive_error_string (self->archive);

  return cause != NULL ? cause : "the archive is damaged or cut short";
}

/* Moves to the next regular file. Links are never followed. */
static gboolean
cursor_next (Cursor *self)
{
  while (self->status >= ARCHIVE_FAILED && self->status != ARCHIVE_EOF)
    {
      self->status = archive_read_next_header (self->archive, &self->entry);
      if (self->status == ARCHIVE_RETRY)
        self->status = ARCHIVE_FATAL;
      if ((self->status == ARCHIVE_OK || self->status == ARCHIVE_WARN)
          && archive_entry_filetype (self->entry) == AE_IFREG)
        return TRUE;
    }
  return FALSE;
}

static char *
cursor_entry_path (const Cursor *self)
{
  const char *name = archive_entry_pathname (self->entry);
  g_autofree char *inner = g_strdelimit (g_strdup (name != NULL ? name : "?"), "\\", '/');
  g_autofree char *rooted = g_canonicalize_filename (inner, "/");

  return g_strconcat (self->path, rooted, NULL);
}

static gssize
pull_from_entry (gpointer data, void *buffer, gsize size_bytes, GError **error)
{
  Cursor *self = data;
  gssize length = archive_read_data (self->archive, buffer, size_bytes);
  gint64 position = archive_filter_bytes (self->archive, -1);

  if (length < 0)
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_INPUT, cursor_cause (self));
      return -1;
    }
  msp_walk_advance (self->walk,
                    (guint64)(self->is_sequential ? position - self->counted_bytes : length));
  self->counted_bytes = position;
  return length;
}

static void
visit_current (Cursor *cursor, const char *path)
{
  if (!msp_walk_wants (cursor->walk, path))
    return;

  g_autoptr (GInputStream) stream = msp_pull_stream_new (pull_from_entry, cursor);
  msp_walk_visit (cursor->walk, &(MspEntry){ .path = path, .stream = stream });
}

/* A damaged entry can end a handle, and the entries after it are still good. */
static gboolean
seek_file (Cursor *cursor, guint *files_passed, guint wanted)
{
  for (int attempt = 0; attempt < 2; attempt++)
    {
      while (*files_passed <= wanted && cursor_next (cursor))
        (*files_passed)++;
      if (*files_passed > wanted)
        return TRUE;

      cursor_clear (cursor);
      *cursor = cursor_open (cursor->path, cursor->walk);
      *files_passed = 0;
    }
  return FALSE;
}

static void
read_claimed_entries (MspSource *self, MspWalk *walk)
{
  guint claim = msp_source_claim (self);
  guint files_passed = 0;

  if (claim >= self->listing->len)
    return;

  g_auto (Cursor) cursor = cursor_open (self->path, walk);
  for (; claim < self->listing->len && !msp_walk_has_failed (walk); claim = msp_source_claim (self))
    {
      const char *path = self->listing->pdata[claim];

      if (seek_file (&cursor, &files_passed, claim))
        visit_current (&cursor, path);
      else
        msp_walk_note_unreadable (walk, path, "the archive changed while it was read");
      msp_walk_retire (walk, path);
    }
}

static void
read_all_entries (MspSource *self, MspWalk *walk)
{
  if (msp_source_claim (self) > 0)
    return;

  g_auto (Cursor) cursor = cursor_open (self->path, walk);
  for (guint64 count = 1; !msp_walk_has_failed (walk) && cursor_next (&cursor); count++)
    {
      g_autofree char *path = cursor_entry_path (&cursor);
      GError *error = NULL;

      if (msp_walk_check_entry_count (walk, self->path, count, &error))
        visit_current (&cursor, path);
      else
        msp_walk_fail (walk, error);
    }
  if (cursor.status < ARCHIVE_WARN)
    msp_walk_note_unreadable (walk, self->path, cursor_cause (&cursor));
}

static GPtrArray *
list_entries (Cursor *cursor, GError **error)
{
  g_autoptr (GPtrArray) listing = g_ptr_array_new_with_free_func (g_free);

  while (cursor_next (cursor))
    {
      char *path = cursor_entry_path (cursor);

      g_ptr_array_add (listing, path);
      if (msp_walk_wants (cursor->walk, path))
        cursor->walk->total_bytes += (guint64)MAX (archive_entry_size (cursor->entry), 0);
      if (!msp_walk_check_entry_count (cursor->walk, cursor->path, listing->len, error))
        return NULL;
    }
  if (cursor->status < ARCHIVE_WARN)
    msp_walk_note_unreadable (cursor->walk, cursor->path, cursor_cause (cursor));
  return g_steal_pointer (&listing);
}

MspSource *
msp_archive_source_new (const char *path, MspWalk *walk, GError **error)
{
  g_auto (Cursor) cursor = cursor_open (path, walk);
  GPtrArray *listing = NULL;
  struct stat status;

  if (cursor.status < ARCHIVE_WARN)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s: %s", path, cursor_cause (&cursor));
      return NULL;
    }
  if (cursor.is_sequential)
    walk->total_bytes += stat (path, &status) == 0 ? (guint64)status.st_size : 0;
  else
    listing = list_entries (&cursor, error);
  if (!cursor.is_sequential && listing == NULL)
    return NULL;

  MspSource *self = g_new0 (MspSource, 1);
  self->path = g_strdup (path);
  self->listing = listing;
  self->read = listing != NULL ? read_claimed_entries : read_all_entries;
  return self;
}
