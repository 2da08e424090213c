#include "core/cli/rule-packs.h"

#include "core/base/error.h"
#include "core/base/locations.h"
#include "core/cli/pack-rule.h"
#include "core/host/config-paths.h"
#include "core/host/plugin-data.h"
#include "core/host/protocol.h"

#define PACK_FORMAT 1

static JsonObject *
advisor_section (const MspInvocation *invocation)
{
  return msp_config_ensure_object (json_node_get_object (msp_config_root (invocation->config)),
                                   "advisor");
}

static gboolean
check_format (JsonObject *pack, GError **error)
{
  JsonNode *format = json_object_get_member (pack, "format");
  JsonNode *rules = json_object_get_member (pack, "rules");

  if (!msp_json_holds (format, G_TYPE_INT64))
    g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "a rule pack starts with \"format\": %d",
                 PACK_FORMAT);
  else if (json_node_get_int (format) != PACK_FORMAT)
    g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
                 "the pack has format %" G_GINT64_FORMAT ", and this msprof-host reads format %d",
                 json_node_get_int (format), PACK_FORMAT);
  else if (rules == NULL || !JSON_NODE_HOLDS_ARRAY (rules))
    g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE, "\"rules\" must be a list");
  else
    return TRUE;
  return FALSE;
}

static gboolean
add_rules (MspPackTarget *target, JsonArray *rules, GError **error)
{
  for (guint i = 0; i < json_array_get_length (rules); i++)
    {
      JsonNode *rule = json_array_get_element (rules, i);
      JsonNode *id = JSON_NODE_HOLDS_OBJECT (rule)
                         ? json_object_get_member (json_node_get_object (rule), "id")
                         : NULL;

      if (msp_pack_rule_add (target, rule, error))
        continue;
      if (msp_json_holds (id, G_TYPE_STRING))
        g_prefix_error (error, "rule %s: ", json_node_get_string (id));
      else
        g_prefix_error (error, "rule %u: ", i + 1);
      return FALSE;
    }
  return TRUE;
}

static gboolean
load_file (MspPackTarget *target, const char *path, GError **error)
{
  g_autoptr (JsonObject) pack = msp_config_read_object (path, error);
  g_autofree char *name = g_utf8_make_valid (path, -1);

  if (pack == NULL)
    return FALSE;
  target->file = name;

  gboolean is_sound = check_format (pack, error)
                      && add_rules (target, json_object_get_array_member (pack, "rules"), error);

  target->file = NULL;
  if (!is_sound)
    g_prefix_error (error, "%s: ", path);
  return is_sound;
}

static gboolean
load_folder (MspPackTarget *target, const char *folder, gboolean may_be_empty, GError **error)
{
  g_autoptr (GPtrArray) paths = msp_config_list_files (folder);

  if (paths->len == 0 && !may_be_empty)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--rules: %s holds no *.json", folder);
      return FALSE;
    }
  for (guint i = 0; i < paths->len; i++)
    if (!load_file (target, paths->pdata[i], error))
      return FALSE;
  return TRUE;
}

/* The user cannot mend a vendor's pack, so a faulty one stops nothing. These come first, so that
 * any other pack can replace their rules. */
static void
load_those_of_plugins (MspPackTarget *target, const MspRegistry *registry,
                       MspDiagnostics *diagnostics)
{
  g_autoptr (GPtrArray) folders = msp_plugin_data_folders (registry);

  for (guint i = 0; i < folders->len; i++)
    {
      g_autofree char *folder = g_build_filename (folders->pdata[i], "rules", NULL);
      g_autoptr (GError) error = NULL;

      if (!load_folder (target, folder, TRUE, &error))
        msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "plugin.rules-faulty", folder,
                             MSP_FIELDS ({ "cause", msp_text (error->message) }));
    }
}

static gboolean
load_all (MspPackTarget *target, char **paths, GError **error)
{
  for (const char *const *dir = msp_locations_config_dirs (); *dir != NULL; dir++)
    {
      g_autofree char *folder = g_build_filename (*dir, "rules", NULL);

      if (!load_folder (target, folder, TRUE, error))
        return FALSE;
    }
  for (; paths != NULL && *paths != NULL; paths++)
    if (g_file_test (*paths, G_FILE_TEST_IS_DIR) ? !load_folder (target, *paths, FALSE, error)
                                                 : !load_file (target, *paths, error))
      return FALSE;
  return TRUE;
}

gboolean
msp_rule_packs_load (MspInvocation *invocation, const MspRegistry *registry, GError **error)
{
  g_autoptr (MspSql) sql = msp_sql_new (error);
  JsonObject *section = advisor_section (invocation);
  g_autofree char *shipped_path =
      g_build_filename (msp_locations_config_dirs ()[0], "advisor.json", NULL);
  g_autoptr (JsonObject) shipped =
      sql != NULL ? msp_config_read_object (shipped_path, error) : NULL;
  MspPackTarget target = { sql, section, shipped, invocation->catalogue };

  json_object_set_object_member (section, "packs", json_object_new ());
  if (shipped != NULL)
    load_those_of_plugins (&target, registry, invocation->diagnostics);
  if (shipped != NULL && load_all (&target, invocation->options->rule_paths, error))
    return TRUE;
  msp_error_add_code (error, "rules.faulty");
  return FALSE;
}

static void
declare_rule_tables (G_GNUC_UNUSED JsonObject *packs, G_GNUC_UNUSED const char *id, JsonNode *rule,
                     gpointer declared)
{
  JsonNode *tables = msp_config_path_get (json_node_get_object (rule), "loaded_tables");

  for (guint i = 0; i < json_array_get_length (json_node_get_array (tables)); i++)
    json_array_add_element (declared, json_array_dup_element (json_node_get_array (tables), i));
}

void
msp_rule_packs_declare_tables (MspInvocation *invocation)
{
  JsonObject *section = advisor_section (invocation);
  JsonNode *extra = json_object_get_member (section, MSP_EXTRA_TABLES_KEY);

  if (extra == NULL || JSON_NODE_HOLDS_NULL (extra))
    json_object_set_array_member (section, MSP_EXTRA_TABLES_KEY, json_array_new ());
  else if (!JSON_NODE_HOLDS_ARRAY (extra))
    return; /* selecting the analyzers reports that */
  json_object_foreach_member (json_object_get_object_member (section, "packs"), declare_rule_tables,
                              json_object_get_array_member (section, MSP_EXTRA_TABLES_KEY));
}
