#include "core/readers/folders.h"

#include "core/readers/shelf.h"

struct MspFolders {
  GMutex lock;
  GHashTable *by_root;
  MspDiagnostics *diagnostics;
  MspShelf *shelf;
  guint64 room_bytes; /* what is left of the budget */
};

void
msp_folder_free (gpointer folder)
{
  MspFolder *self = folder;

  g_ptr_array_unref (self->fragments);
  g_hash_table_unref (self->paths);
  g_free (self->root);
  g_free (self);
}

MspFolders *
msp_folders_new (guint64 budget_bytes, MspDiagnostics *diagnostics)
{
  MspFolders *self = g_new0 (MspFolders, 1);

  g_mutex_init (&self->lock);
  self->by_root = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, msp_folder_free);
  self->diagnostics = diagnostics;
  self->shelf = msp_shelf_new ();
  self->room_bytes = budget_bytes;
  return self;
}

void
msp_folders_free (MspFolders *self)
{
  g_hash_table_unref (self->by_root);
  msp_shelf_free (self->shelf);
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
      folder->paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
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

/* The plain file beats its packed copy, whichever comes first. Of one name, the later wins. */
static gboolean
admit (MspFolders *self, MspFolder *folder, const MspEntry *entry)
{
  const char *rival = g_hash_table_lookup (folder->paths, entry->unpacked_path);

  if (rival != NULL)
    {
      gboolean wins = strcmp (entry->path, rival) <= 0;

      msp_diagnostics_add (self->diagnostics, MSP_DIAGNOSTIC_WARNING, "bundle.duplicate-name",
                           wins ? rival : entry->path, NULL, 0);
      if (!wins)
        return FALSE;
      for (guint i = folder->fragments->len; i-- > 0;)
        if (g_str_equal (((const MspFragment *)folder->fragments->pdata[i])->path, rival))
          g_ptr_array_remove_index (folder->fragments, i);
    }
  g_hash_table_insert (folder->paths, g_strdup (entry->unpacked_path), g_strdup (entry->path));
  return TRUE;
}

/* An announced folder is sealed soon, and an unannounced one only when all has been read. */
static void
shelve_what_must_wait (MspFolders *self, const MspPlace *place, const GPtrArray *fragments)
{
  guint64 size_bytes = 0;

  for (guint i = 0; i < fragments->len; i++)
    size_bytes += msp_fragment_size_bytes (fragments->pdata[i]);

  g_mutex_lock (&self->lock);
  gboolean is_announced = find_or_add_folder (self, place)->pending_count > 0;
  gboolean fits = size_bytes <= self->room_bytes;
  if (!is_announced && fits)
    self->room_bytes -= size_bytes;
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < fragments->len && !is_announced; i++)
    {
      msp_shelf_put_parked (self->shelf, fragments->pdata[i]);
      if (!fits)
        msp_shelf_put (self->shelf, fragments->pdata[i]);
    }
}

void
msp_folders_add (MspFolders *self, const MspEntry *entry, const MspPlace *place,
                 GPtrArray *fragments)
{
  shelve_what_must_wait (self, place, fragments);

  g_mutex_lock (&self->lock);
  MspFolder *folder = find_or_add_folder (self, place);
  if (fragments->len > 0 && admit (self, folder, entry))
    move_fragments (folder->fragments, fragments);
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

gboolean
msp_folders_restore (MspFolders *self, MspFolder *folder, GError **error)
{
  for (guint i = 0; i < folder->fragments->len; i++)
    if (!msp_shelf_restore (self->shelf, folder->fragments->pdata[i], error))
      return FALSE;
  return TRUE;
}

MspNesting
msp_folders_nesting (const char *stem)
{
  g_autofree char *inner_path = g_strconcat (stem, "/file", NULL);
  g_auto (MspPlace) inner = msp_place_of (inner_path);
  g_auto (MspPlace) own = msp_place_of (stem);

  if (inner.marks_framework || inner.is_msprof)
    return MSP_NESTING_REPLACES;
  if (own.marks_framework || own.is_msprof
      || msp_name_matches (own.name, "trace_view|kernel_details|communication"))
    return MSP_NESTING_MINGLES;
  return msp_name_matches (own.name, "*.json|*.csv|*.db") ? MSP_NESTING_REPLACES
                                                          : MSP_NESTING_APART;
}
