/* Files on disk: a folder with all below it, or a single file. */
#include "core/bundle/walk.h"

#include "core/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

static void
read_file (const MspSource *self, MspWalk *walk, const char *path)
{
  g_auto (MspItem) item = msp_item_new (path, self->item.entry_count);

  item.is_input = g_str_equal (path, self->item.path);
  item.is_named = TRUE;
  item.descriptor = open (path, O_RDONLY | O_CLOEXEC);
  if (item.descriptor < 0)
    {
      msp_walk_report_unreadable (walk, path, g_strerror (errno));
      return;
    }
  msp_unpack_descriptor (walk, &item, item.descriptor);
  close (item.descriptor);
}

static void
read_folder (MspSource *self, MspWalk *walk)
{
  for (guint i = msp_source_claim (self); i < self->listing->len && !msp_walk_has_failed (walk);
       i = msp_source_claim (self))
    {
      const char *path = self->listing->pdata[i];

      if (!g_hash_table_contains (self->passed_over, path) && msp_walk_wants (walk, path))
        read_file (self, walk, path);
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
    msp_walk_report_unreadable (walk, node->fts_path, g_strerror (node->fts_errno));
  if (node->fts_info == FTS_SLNONE && msp_walk_wants (walk, node->fts_path))
    msp_walk_report_unreadable (walk, node->fts_path, g_strerror (ENOENT));
  if (node->fts_info != FTS_F)
    return;

  g_ptr_array_add (listing, g_strdup (node->fts_path));
  if (msp_walk_wants (walk, node->fts_path))
    walk->total_bytes += (guint64)node->fts_statp->st_size;
}

/* Links are followed, since people gather ranks with them; fts stops at loops. */
MspSource *
msp_folder_source_new (const MspItem *item, MspWalk *walk, GError **error)
{
  char *roots[] = { item->path, NULL };
  FTS *tree = fts_open (roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);

  if (tree == NULL)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT, "%s: %s", item->path, g_strerror (errno));
      return NULL;
    }

  MspSource *self = msp_source_new (item, read_folder);
  self->listing = g_ptr_array_new_with_free_func (g_free);
  for (const FTSENT *node = fts_read (tree); node != NULL; node = fts_read (tree))
    {
      if (!msp_walk_count_entries (walk, item, node->fts_info == FTS_F && node->fts_level > 0))
        break;
      list_node (walk, node, self->listing);
    }
  fts_close (tree);
  msp_source_weed (self, walk, "");
  return self;
}
