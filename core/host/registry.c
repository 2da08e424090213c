#include "core/base/error-text.h"
#include "core/base/locations.h"
#include "core/host/analyzer-info.h"
#include "core/host/host.h"
#include "core/host/pool.h"
#include "core/host/search-path.h"

#include <string.h>

struct MspRegistry {
  GPtrArray *analyzers;
  GPtrArray *replaced;
  GPtrArray *entries;
};

typedef struct {
  MspAnalyzerInfo *stand_in; /* holds its path, and why it could not be loaded */
  GPtrArray *analyzers;
} PluginFile;

static GPtrArray *
analyzer_list_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify)msp_analyzer_info_free);
}

static void
plugin_file_free (gpointer data)
{
  PluginFile *file = data;

  g_clear_pointer (&file->stand_in, msp_analyzer_info_free);
  g_ptr_array_unref (file->analyzers);
  g_free (file);
}

/* A refused one has its load failure from the start, and is never opened. */
static GPtrArray *
list_files (const GPtrArray *entries)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (plugin_file_free);

  for (guint i = 0; i < entries->len; i++)
    {
      const MspSearchEntry *entry = entries->pdata[i];

      if (entry->kind != MSP_ENTRY_PLUGIN && entry->kind != MSP_ENTRY_REFUSED)
        continue;

      PluginFile *file = g_new (PluginFile, 1);

      *file = (PluginFile){ msp_analyzer_info_new_stand_in (entry->path), analyzer_list_new () };
      if (entry->kind == MSP_ENTRY_REFUSED)
        msp_reason_set (&file->stand_in->load_failure, entry->reason.id, entry->reason.fields,
                        entry->reason.n_fields);
      g_ptr_array_add (files, file);
    }
  return files;
}

static void
fail_file (PluginFile *file, MspFault fault)
{
  g_autofree char *call = g_strdup_printf ("dlopen (%s)", file->stand_in->path);
  gboolean is_declined = strcmp (fault.id, MSP_REASON_DECLINED) == 0;

  g_ptr_array_set_size (file->analyzers, 0);
  msp_reason_set_fault (&file->stand_in->load_failure, fault,
                        is_declined ? file->stand_in->path : call);
  file->stand_in->flags = is_declined ? 0 : MSP_ANALYZER_DEFAULT;
}

static void
read_descriptors (PluginFile *file, GVariant *list)
{
  g_autoptr (GError) error = NULL;

  for (gsize i = 0; i < g_variant_n_children (list); i++)
    {
      g_autoptr (GVariant) descriptor = g_variant_get_child_value (list, i);
      MspAnalyzerInfo *analyzer = msp_analyzer_info_new (descriptor, file->stand_in->path, &error);

      if (analyzer == NULL)
        {
          fail_file (file, MSP_FAULT_DECLINED (error->message));
          return;
        }
      g_ptr_array_add (file->analyzers, analyzer);
    }
}

static gboolean
is_undescribed (const PluginFile *file)
{
  return file->stand_in->load_failure.id == NULL && file->analyzers->len == 0;
}

static gboolean
is_in_installation (const PluginFile *file)
{
  g_autofree char *folder = g_path_get_dirname (file->stand_in->path);

  return g_strv_contains (msp_locations_plugin_dirs (), folder);
}

/* Each file gets a worker of its own, so that what one does while loading harms no other. */
static void
describe_each_alone (const GPtrArray *files, JsonObject *config)
{
  g_autoptr (MspPool) pool = msp_pool_new ();
  guint capacity = msp_pool_capacity (0);

  for (guint next = 0; next < files->len || msp_pool_size (pool) > 0;)
    {
      for (; next < files->len && msp_pool_size (pool) < capacity; next++)
        {
          PluginFile *file = files->pdata[next];
          MspProcessSpec spec = { .plugin_path = file->stand_in->path };

          if (is_undescribed (file))
            msp_worker_set_budget (msp_pool_start (pool, &spec, file),
                                   msp_budget_for_loading (config));
        }
      if (msp_pool_size (pool) == 0)
        break;

      MspEvent event = msp_pool_await (pool);

      if (event.fault.id != NULL)
        fail_file (event.user_data, event.fault);
      else if (event.kind == MSP_MESSAGE_ANALYZERS)
        read_descriptors (event.user_data, event.body);
      else
        fail_file (event.user_data, MSP_FAULT_GARBLED);
      msp_pool_stop (pool, event.worker);
    }
}

static MspWorker *
start_shared_worker (MspPool *pool, const GPtrArray *files)
{
  g_autofree char **paths = g_new0 (char *, files->len + 1);

  for (guint i = 0; i < files->len; i++)
    paths[i] = ((PluginFile *)files->pdata[i])->stand_in->path;
  return msp_pool_start (
      pool, &(MspProcessSpec){ .plugin_path = paths[0], .further_paths = paths + 1 }, NULL);
}

static void
await_shared_worker (MspPool *pool, MspWorker *worker, const GPtrArray *files, JsonObject *config)
{
  for (guint i = 0; i < files->len; i++)
    {
      msp_worker_set_budget (worker, msp_budget_for_loading (config));

      MspEvent event = msp_pool_await (pool);

      if (event.fault.id != NULL || event.kind != MSP_MESSAGE_ANALYZERS)
        break;
      read_descriptors (files->pdata[i], event.body);
    }
  msp_pool_stop (pool, worker);
}

/* Starting a worker costs far more than describing a file, so the installation's files share one,
 * which runs beside the others. A fault there is blamed on none of them: those that remain are
 * tried alone. */
static void
describe_files (const GPtrArray *files, JsonObject *config)
{
  g_autoptr (GPtrArray) installed = g_ptr_array_new ();
  g_autoptr (GPtrArray) others = g_ptr_array_new ();
  g_autoptr (MspPool) pool = msp_pool_new ();

  for (guint i = 0; i < files->len; i++)
    if (is_undescribed (files->pdata[i]))
      g_ptr_array_add (is_in_installation (files->pdata[i]) ? installed : others, files->pdata[i]);

  MspWorker *shared = installed->len > 0 ? start_shared_worker (pool, installed) : NULL;

  describe_each_alone (others, config);
  if (shared != NULL)
    await_shared_worker (pool, shared, installed, config);
  describe_each_alone (installed, config);
}

const MspAnalyzerInfo *
msp_registry_lookup (const MspRegistry *self, const char *name)
{
  for (guint i = 0; i < self->analyzers->len; i++)
    {
      const MspAnalyzerInfo *analyzer = self->analyzers->pdata[i];

      if (strcmp (analyzer->name, name) == 0)
        return analyzer;
    }
  return NULL;
}

static gboolean
take_analyzers (MspRegistry *self, PluginFile *file, const char *preferred_file, GError **error)
{
  while (file->analyzers->len > 0)
    {
      const MspAnalyzerInfo *analyzer = file->analyzers->pdata[0];
      const MspAnalyzerInfo *earlier = msp_registry_lookup (self, analyzer->name);

      if (earlier == NULL)
        g_ptr_array_add (self->analyzers, g_ptr_array_steal_index (file->analyzers, 0));
      else if (g_strcmp0 (earlier->path, preferred_file) == 0
               && !g_str_equal (analyzer->path, earlier->path))
        g_ptr_array_add (self->replaced, g_ptr_array_steal_index (file->analyzers, 0));
      else
        {
          msp_error_say (error, MSP_ERROR_USAGE, "search.duplicate",
                         MSP_FIELDS ({ "name", msp_text (analyzer->name) },
                                     { "first", msp_text (earlier->path) },
                                     { "second", msp_text (analyzer->path) }));
          msp_error_add_code (error, "plugin.duplicate");
          return FALSE;
        }
    }
  return TRUE;
}

static void
take_stand_in (MspRegistry *self, PluginFile *file)
{
  MspAnalyzerInfo *stand_in = g_steal_pointer (&file->stand_in);

  if (msp_registry_lookup (self, stand_in->name) != NULL)
    {
      g_free (stand_in->name);
      stand_in->name = g_filename_display_name (stand_in->path);
    }
  g_ptr_array_add (self->analyzers, stand_in);
}

static int
compare_names (gconstpointer left, gconstpointer right)
{
  return strcmp ((*(MspAnalyzerInfo *const *)left)->name, (*(MspAnalyzerInfo *const *)right)->name);
}

MspRegistry *
msp_registry_discover (const char *const *folders, JsonObject *config, GError **error)
{
  return msp_registry_discover_with (NULL, folders, config, error);
}

MspRegistry *
msp_registry_discover_with (const char *preferred_file, const char *const *folders,
                            JsonObject *config, GError **error)
{
  if (!msp_budget_check_config (config, error))
    return NULL;

  g_autoptr (MspRegistry) self = g_new0 (MspRegistry, 1);

  self->analyzers = analyzer_list_new ();
  self->replaced = analyzer_list_new ();
  self->entries = msp_search_folders (preferred_file, folders);

  g_autoptr (GPtrArray) files = list_files (self->entries);

  describe_files (files, config);
  for (guint i = 0; i < files->len; i++)
    if (!take_analyzers (self, files->pdata[i], preferred_file, error))
      return NULL;
  for (guint i = 0; i < files->len; i++)
    if (((PluginFile *)files->pdata[i])->stand_in->load_failure.id != NULL)
      take_stand_in (self, files->pdata[i]);
  g_ptr_array_sort (self->analyzers, compare_names);
  return g_steal_pointer (&self);
}

void
msp_registry_free (MspRegistry *self)
{
  g_ptr_array_unref (self->analyzers);
  g_ptr_array_unref (self->replaced);
  g_ptr_array_unref (self->entries);
  g_free (self);
}

const GPtrArray *
msp_registry_analyzers (const MspRegistry *self)
{
  return self->analyzers;
}

const GPtrArray *
msp_registry_replaced (const MspRegistry *self)
{
  return self->replaced;
}

const GPtrArray *
msp_registry_entries (const MspRegistry *self)
{
  return self->entries;
}

const MspAnalyzerInfo *
msp_registry_find (const MspRegistry *self, const char *name, GError **error)
{
  const MspAnalyzerInfo *found = msp_registry_lookup (self, name);

  if (found != NULL)
    return found;

  g_autoptr (GString) known = g_string_new (NULL);

  for (guint i = 0; i < self->analyzers->len; i++)
    {
      const MspAnalyzerInfo *analyzer = self->analyzers->pdata[i];

      if (analyzer->load_failure.id == NULL)
        g_string_append_printf (known, "%s%s", known->len > 0 ? ", " : "", analyzer->name);
    }
  msp_error_say (error, MSP_ERROR_USAGE, "fatal.unknown-plugin",
                 MSP_FIELDS ({ "name", msp_text (name) },
                             { "known", msp_text (known->len > 0 ? known->str : "(none)") }));
  msp_error_add_code (error, "plugin.unknown");
  return NULL;
}
