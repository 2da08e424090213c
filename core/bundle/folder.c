/* Files on disk: a folder with all below it, or a single file. */
#include "core/bundle/walk.h"

#include "core/base/error.h"
#include "core/bundle/pull-stream.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  MspWalk *walk;
  int descriptor;
} OpenFile;

static gssize
pull_from_file (gpointer data, void *buffer, gsize size_bytes, GError **error)
{
  OpenFile *file = data;
  gssize length = TEMP_FAILURE_RETRY (read (file->descriptor, buffer, size_bytes));

  if (length < 0)
    g_set_error_literal (error, MSP_ERROR, MSP_ERROR_INPUT, g_strerror (errno));
  else
    msp_walk_advance (file->walk, (guint64)length);
  return length;
}

static void
visit_file (MspWalk *walk, const char *path)
{
  OpenFile file = { walk, open (path, O_RDONLY | O_CLOEXEC) };

  if (file.descriptor < 0)
    {
      msp_walk_note_unreadable (walk, path, g_strerror (errno));
      return;
    }

  g_autoptr (GInputStream) stream = msp_pull_stream_new (pull_from_file, &file);
  msp_walk_visit (walk, &(MspEntry){ .path = path, .local_path = path, .stream = stream });
  close (file.descriptor);
}

static void
read_folder (MspSource *self, MspWalk *walk)
{
  for (guint i = msp_source_claim (self); i < self->listing->len && !msp_walk_has_failed (walk);
       i = msp_source_claim (self))
    {
      const char *path = self->listing->pdata[i];

      if (msp_walk_wants (walk, path))
        visit_file (walk, path);
      msp_walk_retire (walk, path);
    }
}

static int
compare_names (const FTSENT **a, const FTSENT **b)
{
  return strcmp ((*a)->fts_name, (*b)->fts_name);
}

static void
list_node (MspWalk *walk, const FTSENT *node, GPtrArray *listing)
{
  if (node->fts_info == FTS_DNR || node->fts_info == FTS_ERR || node->fts_info == FTS_NS)
    msp_walk_note_unreadable (walk, node->fts_path, g_strerror (node->fts_errno));
  if (node->fts_info == FTS_SLNONE && msp_walk_wants (walk, node->fts_path))
    msp_walk_note_unreadable (walk, node->fts_path, g_strerror (ENOENT));
  if (node->fts_info != FTS_F)
    return;

  g_ptr_array_add (listing, g_strdup (node->fts_path));
  if (msp_walk_wants (walk, node->fts_path))
    walk->total_bytes += (guint64)node->fts_statp->st_size;
}

/* Links are followed, since people gather ranks with them; fts stops at loops. */
static GPtrArray *
list_files (const char *path, MspWalk *walk, GError **error)
{
  g_autoptr (GPtrArray) listing = g_ptr_array_new_with_free_func (g_free);
  char *roots[] = { (char *)path, NULL };
  FTS *tree = fts_open (roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
  gboolean is_within_limit = TRUE;

  if (tree == NULL)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s: %s", path, g_strerror (errno));
      return NULL;
    }
  for (const FTSENT *node = fts_read (tree); node != NULL && is_within_limit;
       node = fts_read (tree))
    {
      list_node (walk, node, listing);
      is_within_limit = msp_walk_check_entry_count (walk, path, listing->len, error);
    }
  fts_close (tree);
  return is_within_limit ? g_steal_pointer (&listing) : NULL;
}

MspSource *
msp_folder_source_new (const char *path, MspWalk *walk, GError **error)
{
  GPtrArray *listing = list_files (path, walk, error);

  if (listing == NULL)
    return NULL;

  MspSource *self = g_new0 (MspSource, 1);
  *self = (MspSource){ .path = g_strdup (path), .listing = listing, .read = read_folder };
  return self;
}
