#include "core/host/plugin-data.h"

#include "core/base/config.h"
#include "core/host/options.h"
#include "core/host/pool.h"

#include <string.h>

char *
msp_plugin_data_folder (const char *plugin_path)
{
  return g_strdup_printf ("%.*s.d", (int)(strlen (plugin_path) - strlen (".so")), plugin_path);
}

GPtrArray *
msp_plugin_data_folders (const MspRegistry *registry)
{
  const GPtrArray *analyzers = msp_registry_analyzers (registry);
  GPtrArray *folders = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < analyzers->len; i++)
    {
      const MspAnalyzerInfo *analyzer = analyzers->pdata[i];
      g_autofree char *folder = msp_plugin_data_folder (analyzer->path);

      if (analyzer->load_failure.id == NULL && g_file_test (folder, G_FILE_TEST_IS_DIR)
          && !g_ptr_array_find_with_equal_func (folders, folder, g_str_equal, NULL))
        g_ptr_array_add (folders, g_steal_pointer (&folder));
    }
  return folders;
}

static void
add_missing_member (G_GNUC_UNUSED JsonObject *source, const char *name, JsonNode *value,
                    gpointer target)
{
  JsonNode *present = json_object_get_member (target, name);

  if (present == NULL)
    json_object_set_member (target, name, json_node_copy (value));
  else if (JSON_NODE_HOLDS_OBJECT (present) && JSON_NODE_HOLDS_OBJECT (value))
    json_object_foreach_member (json_node_get_object (value), add_missing_member,
                                json_node_get_object (present));
}

static void
add_missing_text (gpointer id, gpointer text, gpointer catalogue)
{
  if (msp_catalogue_lookup (catalogue, id) == NULL)
    msp_catalogue_add (catalogue, id, text);
}

/* Once merged, a wrong value would pass for the user's, and stop the whole run. It reads a copy of
 * its own, because settling adds the defaults. */
static gboolean
check_settings (const MspRegistry *registry, const char *const *folders, GError **error)
{
  const GPtrArray *analyzers = msp_registry_analyzers (registry);
  g_autoptr (MspConfig) settings = msp_config_load (folders, NULL, error);
  MspTableSet tables = 0;

  if (settings == NULL)
    return FALSE;

  JsonObject *root = json_node_get_object (msp_config_root (settings));

  for (guint i = 0; i < analyzers->len; i++)
    if (!msp_options_settle (analyzers->pdata[i], root, error)
        || !msp_options_add_extra_tables (analyzers->pdata[i], root, &tables, error))
      {
        g_prefix_error (error, "%s: ", folders[0]);
        return FALSE;
      }
  return TRUE;
}

static gboolean
merge_folder (const MspRegistry *registry, const char *folder, JsonObject *config,
              MspCatalogue *catalogue, GError **error)
{
  const char *const folders[] = { folder, NULL };
  g_autoptr (MspConfig) settings =
      check_settings (registry, folders, error) ? msp_config_load (folders, NULL, error) : NULL;
  g_autoptr (MspCatalogue) texts =
      settings != NULL ? msp_catalogue_load (folders, msp_catalogue_language (catalogue), error)
                       : NULL;

  if (texts == NULL)
    return FALSE;
  json_object_foreach_member (json_node_get_object (msp_config_root (settings)), add_missing_member,
                              config);
  msp_catalogue_foreach (texts, add_missing_text, catalogue);
  return TRUE;
}

static void
decline_owners (MspRegistry *registry, const char *folder, const GError *cause)
{
  const GPtrArray *analyzers = msp_registry_analyzers (registry);

  for (guint i = 0; i < analyzers->len; i++)
    {
      MspAnalyzerInfo *analyzer = analyzers->pdata[i];
      g_autofree char *own = msp_plugin_data_folder (analyzer->path);

      if (!g_str_equal (own, folder))
        continue;
      msp_reason_set_fault (&analyzer->load_failure, MSP_FAULT_DECLINED (cause->message),
                            analyzer->path);
      analyzer->flags &= ~(guint32)MSP_ANALYZER_DEFAULT;
    }
}

void
msp_plugin_data_merge (MspRegistry *registry, JsonObject *config, MspCatalogue *catalogue)
{
  g_autoptr (GPtrArray) folders = msp_plugin_data_folders (registry);

  for (guint i = 0; i < folders->len; i++)
    {
      g_autoptr (GError) error = NULL;

      if (!merge_folder (registry, folders->pdata[i], config, catalogue, &error))
        decline_owners (registry, folders->pdata[i], error);
    }
}
