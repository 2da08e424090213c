#include "core/readers/folders.h"

struct MspFolders {
  GMutex lock;
  GHashTable *by_root;
};

void
msp_folder_free (gpointer folder)
{
  MspFolder *self = folder;

  g_ptr_array_unref (self->fragments);
  g_free (self->root);
  g_free (self);
}

MspFolders *
msp_folders_new (void)
{
  MspFolders *self = g_new0 (MspFolders, 1);

  g_mutex_init (&self->lock);
  self->by_root = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, msp_folder_free);
  return self;
}

void
msp_folders_free (MspFolders *self)
{
  g_hash_table_unref (self->by_root);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static MspFolder *
find_framework_around (const MspFolders *self, const char *root)
{
  g_autofree char *outer_root = msp_layout_outer_root (root);
  MspFolder *outer = outer_root != NULL ? g_hash_table_lookup (self->by_root, outer_root) : NULL;

  return outer != NULL && outer->is_framework ? outer : NULL;
}

static MspFolder *
find_or_add_folder (MspFolders *self, const MspPlace *place)
{
  MspFolder *folder = g_hash_table_lookup (self->by_root, place->root);

  if (folder == NULL)
    folder = find_framework_around (self, place->root);
  if (folder == NULL)
    {
      folder = g_new0 (MspFolder, 1);
      folder->root = g_strdup (place->root);
      folder->fragments = g_ptr_array_new_with_free_func (msp_fragment_free);
      g_hash_table_insert (self->by_root, folder->root, folder);
    }
  folder->is_framework |= place->marks_framework;
  return folder;
}

void
msp_folders_announce (MspFolders *self, const GPtrArray *paths)
{
  /* The frameworks' folders first, for the `PROF_*` inside them to find. */
  for (int pass = 0; pass < 2; pass++)
    for (guint i = 0; i < paths->len; i++)
      {
        g_auto (MspPlace) place = msp_place_of (paths->pdata[i]);

        if (place.marks_framework == (pass == 0))
          find_or_add_folder (self, &place)->pending_count++;
      }
}

static void
move_fragments (GPtrArray *to, GPtrArray *from)
{
  gsize count = 0;
  g_autofree gpointer *fragments = g_ptr_array_steal (from, &count);

  for (gsize i = 0; i < count; i++)
    g_ptr_array_add (to, fragments[i]);
}

void
msp_folders_add (MspFolders *self, const MspPlace *place, GPtrArray *fragments)
{
  g_mutex_lock (&self->lock);
  move_fragments (find_or_add_folder (self, place)->fragments, fragments);
  g_mutex_unlock (&self->lock);
}

MspFolder *
msp_folders_retire (MspFolders *self, const char *path)
{
  g_auto (MspPlace) place = msp_place_of (path);

  g_mutex_lock (&self->lock);
  MspFolder *folder = find_or_add_folder (self, &place);
  gboolean is_complete = --folder->pending_count == 0;
  if (is_complete)
    g_hash_table_steal (self->by_root, folder->root);
  g_mutex_unlock (&self->lock);
  return is_complete ? folder : NULL;
}

GPtrArray *
msp_folders_take_rest (MspFolders *self)
{
  GPtrArray *rest = g_ptr_array_new_with_free_func (msp_folder_free);
  GHashTableIter iter;
  gpointer value = NULL;

  for (g_hash_table_iter_init (&iter, self->by_root); g_hash_table_iter_next (&iter, NULL, &value);)
    {
      MspFolder *folder = value;
      MspFolder *outer = find_framework_around (self, folder->root);

      if (outer != NULL)
        move_fragments (outer->fragments, folder->fragments);
      g_ptr_array_add (rest, folder);
    }
  g_hash_table_steal_all (self->by_root);
  return rest;
}
