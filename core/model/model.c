/* Reading a model, and handing it to a worker, which does not link the building side. */
#include "core/base/memory-shares.h"
#include "core/model/model-private.h"

G_STATIC_ASSERT (MSP_MODEL_MAX_FILES == MSP_STORE_N_FILES);

/* Role, capture, rank, device, format, platform, source, damage count, file, offset, and
 * its absent tables. */
#define PROFILE_FORMAT "(uiiisssuutt)"
#define PROFILE_FORMAT_BORROWED "(uiii&s&s&suutt)"

static MspModel *
model_new (MspStore *store)
{
  MspModel *self = g_new0 (MspModel, 1);

  g_mutex_init (&self->lock);
  self->store = store;
  self->texts = g_string_chunk_new (4096);
  self->entries = g_ptr_array_new_with_free_func (g_free);
  return self;
}

MspModel *
msp_model_new (guint64 memory_budget_bytes)
{
  return model_new (msp_store_new (memory_budget_bytes / MSP_BUDGET_PER_BLOCKS));
}

void
msp_model_free (MspModel *self)
{
  g_ptr_array_unref (self->entries);
  g_string_chunk_free (self->texts);
  msp_store_free (self->store);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static const char *
keep_text (MspModel *self, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);

  return g_string_chunk_insert_const (self->texts, valid);
}

MspProfile *
msp_model_add_entry (MspModel *self, const MspProfile *profile, MspExtent extent)
{
  Entry *entry = g_new0 (Entry, 1);

  *entry = (Entry){ *profile, extent };
  entry->profile.struct_size = sizeof (MspProfile);

  g_mutex_lock (&self->lock);
  entry->profile.format = keep_text (self, profile->format);
  entry->profile.platform = keep_text (self, profile->platform);
  entry->profile.source = keep_text (self, profile->source);
  g_ptr_array_add (self->entries, entry);
  g_mutex_unlock (&self->lock);
  return &entry->profile;
}

void
msp_model_number_profiles (MspModel *self)
{
  for (guint i = 0; i < self->entries->len; i++)
    {
      Entry *entry = self->entries->pdata[i];

      entry->profile.index = i;
      self->count_with_role += entry->profile.role != MSP_ROLE_NONE;
    }
}

guint
msp_model_profile_count (const MspModel *self)
{
  return self->count_with_role;
}

guint
msp_model_total_count (const MspModel *self)
{
  return self->entries->len;
}

const MspProfile *
msp_model_profile (const MspModel *self, guint index)
{
  return &((const Entry *)self->entries->pdata[index])->profile;
}

const MspBlock *
msp_model_outline (const MspModel *self, guint index)
{
  return msp_store_get_block (self->store, ((const Entry *)self->entries->pdata[index])->extent);
}

const MspBlock *
msp_model_block_with (const MspModel *self, guint index, MspTableSet tables)
{
  Entry *entry = self->entries->pdata[index];

  if (entry->absent_tables & tables)
    {
      self->fetch (index, entry->absent_tables & tables, self->fetch_data);
      entry->absent_tables &= ~tables;
    }
  return msp_model_outline (self, index);
}

const MspBlock *
msp_model_block (const MspModel *self, guint index)
{
  return msp_model_block_with (self, index, MSP_ALL_TABLES);
}

void
msp_model_set_fetch_func (MspModel *self, MspFetchFunc fetch, gpointer user_data)
{
  self->fetch = fetch;
  self->fetch_data = user_data;
}

MspTableSet
msp_model_absent_tables (const MspModel *self, guint index)
{
  return ((const Entry *)self->entries->pdata[index])->absent_tables;
}

GVariant *
msp_model_describe (const MspModel *self)
{
  GVariantBuilder builder;

  g_variant_builder_init (&builder, G_VARIANT_TYPE ("a" PROFILE_FORMAT));
  for (guint i = 0; i < self->count_with_role; i++)
    {
      const Entry *entry = self->entries->pdata[i];
      const MspProfile *profile = &entry->profile;

      g_variant_builder_add (&builder, PROFILE_FORMAT, profile->role, profile->capture,
                             profile->rank, profile->device, profile->format, profile->platform,
                             profile->source, profile->damage_count, entry->extent.file,
                             entry->extent.offset, entry->absent_tables);
    }
  return g_variant_builder_end (&builder);
}

void
msp_model_get_files (const MspModel *self, int files[MSP_MODEL_MAX_FILES])
{
  for (guint i = 0; i < MSP_MODEL_MAX_FILES; i++)
    files[i] = msp_store_get_file (self->store, i);
}

MspModel *
msp_model_attach (GVariant *description, const int files[MSP_MODEL_MAX_FILES], GError **error)
{
  MspStore *store = msp_store_attach (files, error);

  if (store == NULL)
    return NULL;

  MspModel *self = model_new (store);
  MspProfile profile = { 0 };
  MspExtent extent = { 0 };
  MspTableSet absent_tables = 0;
  GVariantIter iter;

  g_variant_iter_init (&iter, description);
  while (g_variant_iter_next (&iter, PROFILE_FORMAT_BORROWED, &profile.role, &profile.capture,
                              &profile.rank, &profile.device, &profile.format, &profile.platform,
                              &profile.source, &profile.damage_count, &extent.file, &extent.offset,
                              &absent_tables))
    ((Entry *)msp_model_add_entry (self, &profile, extent))->absent_tables = absent_tables;
  msp_model_number_profiles (self);
  return self;
}
