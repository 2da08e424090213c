#include "core/base/error-text.h"
#include "core/host/analyzer-info.h"
#include "core/host/host.h"
#include "core/host/pool.h"

#include <glib/gstdio.h>
#include <string.h>

struct MspRegistry {
  GPtrArray *analyzers;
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

/* Folders may overlap or hold links, and one file is still one plugin. */
static gboolean
is_new_file (const char *path, GHashTable *seen)
{
  GStatBuf status;

  return g_stat (path, &status) == 0 && S_ISREG (status.st_mode)
         && g_hash_table_add (seen,
                              g_strdup_printf ("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT,
                                               (guint64)status.st_dev, (guint64)status.st_ino));
}

static void
add_folder (GPtrArray *files, const char *folder, GHashTable *seen)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
  GSList *paths = NULL;

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    if (name[0] != '.' && g_str_has_suffix (name, ".so"))
      paths = g_slist_prepend (paths, g_build_filename (absolute, name, NULL));
  paths = g_slist_sort (paths, (GCompareFunc)strcmp);
  for (const GSList *path = paths; path != NULL; path = path->next)
    if (is_new_file (path->data, seen))
      {
        PluginFile *file = g_new (PluginFile, 1);

        *file = (PluginFile){ msp_analyzer_info_new_stand_in (path->data), analyzer_list_new () };
        g_ptr_array_add (files, file);
      }
  g_slist_free_full (paths, g_free);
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

/* Each file gets a worker of its own, so that what one does while loading harms no other. */
static void
describe_files (GPtrArray *files, JsonObject *config)
{
  g_autoptr (MspPool) pool = msp_pool_new ();
  guint capacity = msp_pool_capacity (0);

  for (guint next = 0; next < files->len || msp_pool_size (pool) > 0;)
    {
      for (; next < files->len && msp_pool_size (pool) < capacity; next++)
        {
          PluginFile *file = files->pdata[next];
          MspProcessSpec spec = { .plugin_path = file->stand_in->path };

          msp_worker_set_budget (msp_pool_start (pool, &spec, file),
                                 msp_budget_for_loading (config));
        }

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
take_analyzers (MspRegistry *self, PluginFile *file, GError **error)
{
  while (file->analyzers->len > 0)
    {
      const MspAnalyzerInfo *analyzer = file->analyzers->pdata[0];
      const MspAnalyzerInfo *earlier = msp_registry_lookup (self, analyzer->name);

      if (earlier != NULL)
        {
          g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
                       "the analyzer '%s' is registered twice: by %s and by %s", analyzer->name,
                       earlier->path, analyzer->path);
          msp_error_add_code (error, "plugin.duplicate");
          return FALSE;
        }
      g_ptr_array_add (self->analyzers, g_ptr_array_steal_index (file->analyzers, 0));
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
  g_autoptr (MspRegistry) self = g_new0 (MspRegistry, 1);
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (plugin_file_free);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  self->analyzers = analyzer_list_new ();
  if (!msp_budget_check_config (config, error))
    return NULL;
  for (; *folders != NULL; folders++)
    add_folder (files, *folders, seen);
  describe_files (files, config);
  for (guint i = 0; i < files->len; i++)
    if (!take_analyzers (self, files->pdata[i], error))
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
  g_free (self);
}

const GPtrArray *
msp_registry_analyzers (const MspRegistry *self)
{
  return self->analyzers;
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
