/* Adding profiles to a model, and freezing it. */
#include "core/model/model-private.h"

MspProfile *
msp_model_add (MspModel *self, const MspProfile *profile, MspDraft *draft, GError **error)
{
  MspExtent extent;

  if (!msp_store_add (self->store, draft, &extent, error))
    return NULL;
  return msp_model_add_entry (self, profile, extent);
}

MspProfile *
msp_model_add_written (MspModel *self, const MspProfile *profile, guint64 size_bytes,
                       MspBlockWriteFunc write, gpointer data, GError **error)
{
  MspExtent extent;

  if (!msp_store_add_written (self->store, size_bytes, write, data, &extent, error))
    return NULL;
  return msp_model_add_entry (self, profile, extent);
}

MspProfile *
msp_model_add_left_out (MspModel *self, const MspProfile *profile)
{
  MspProfile *added = msp_model_add_entry (self, profile, (MspExtent){ 0 });

  added->role = MSP_ROLE_LEFT_OUT;
  return added;
}

MspProfile *
msp_model_add_absent (MspModel *self, const MspProfile *profile, guint64 size_bytes, GError **error)
{
  MspExtent extent = { 0 };

  if (size_bytes > 0 && !msp_store_reserve (self->store, size_bytes, &extent, error))
    return NULL;

  Entry *entry = (Entry *)msp_model_add_entry (self, profile, extent);

  entry->absent_tables = MSP_ALL_TABLES;
  return &entry->profile;
}

guint64
msp_model_block_size_bytes (const MspProfile *profile)
{
  return ((const Entry *)profile)->extent.size_bytes;
}

static int
compare_entries (gconstpointer left, gconstpointer right)
{
  const MspProfile *a = &(*(Entry *const *)left)->profile;
  const MspProfile *b = &(*(Entry *const *)right)->profile;
  /* Unsigned, so that no role and no rank come last. */
  const guint32 keys[][2] = {
    { a->role - 1, b->role - 1 },
    { (guint32)a->capture, (guint32)b->capture },
    { (guint32)a->rank, (guint32)b->rank },
    { (guint32)a->device, (guint32)b->device },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return g_strcmp0 (a->source, b->source);
}

gboolean
msp_model_freeze (MspModel *self, GError **error)
{
  for (guint i = self->entries->len; i-- > 0;)
    if (msp_model_profile (self, i)->role == MSP_ROLE_LEFT_OUT)
      g_ptr_array_remove_index_fast (self->entries, i);
  g_ptr_array_sort (self->entries, compare_entries);
  msp_model_number_profiles (self);
  return msp_store_freeze (self->store, error);
}

void
msp_model_note_filled (MspModel *self, guint index, MspTableSet tables)
{
  ((Entry *)self->entries->pdata[index])->absent_tables &= ~tables;
}

gboolean
msp_model_fill (MspModel *self, guint index, guint64 offset, GBytes *bytes, GError **error)
{
  return msp_store_fill (self->store, ((const Entry *)self->entries->pdata[index])->extent, offset,
                         bytes, error);
}
