#include "core/bundle/walk.h"

MspItem
msp_item_new (const char *path, guint64 *entry_count)
{
  return (MspItem){
    .path = g_strdup (path),
    .unpacked_path = g_strdup (path),
    .meter = g_atomic_rc_box_new0 (MspMeter),
    .entry_count = entry_count,
    .descriptor = -1,
    .is_on_disk = TRUE,
  };
}

MspItem
msp_item_copy (const MspItem *self)
{
  MspItem copy = *self;

  copy.path = g_strdup (self->path);
  copy.unpacked_path = g_strdup (self->unpacked_path);
  copy.meter = g_atomic_rc_box_acquire (self->meter);
  return copy;
}

static char *
place_entry (const MspItem *self, const char *name)
{
  if (self->nesting == MSP_NESTING_APART)
    return g_strconcat (self->unpacked_path, name, NULL);

  g_autofree char *stem = msp_path_without_archive (self->unpacked_path);
  g_autofree char *folder = g_path_get_dirname (stem);
  g_autofree char *stem_name = g_path_get_basename (stem);
  g_autofree char *own_part = g_strconcat ("/", stem_name, "/", NULL);
  g_autofree char *closed_name = g_strconcat (name, "/", NULL);
  const char *found = strstr (closed_name, own_part);

  /* It may have been packed from inside the folder, from beside it or from further up. */
  if (self->nesting == MSP_NESTING_MINGLES)
    return g_strconcat (folder, strrchr (name, '/'), NULL);
  if (found != NULL)
    return g_strconcat (folder, name + (found - closed_name), NULL);
  return g_strconcat (stem, name, NULL);
}

MspItem
msp_item_enter (const MspItem *self, const char *name)
{
  return (MspItem){
    .path = g_strconcat (self->path, name, NULL),
    .unpacked_path = place_entry (self, name),
    .meter = g_atomic_rc_box_acquire (self->meter),
    .entry_count = self->entry_count,
    .depth = self->depth + 1,
    .descriptor = -1,
    .is_awaited = self->is_awaited,
  };
}

void
msp_item_clear (MspItem *self)
{
  g_clear_pointer (&self->path, g_free);
  g_clear_pointer (&self->unpacked_path, g_free);
  g_clear_pointer (&self->meter, g_atomic_rc_box_release);
}
