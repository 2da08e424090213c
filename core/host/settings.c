/* `--set SECTION.KEY=VALUE`. */
#include "core/base/error.h"
#include "core/host/budget.h"
#include "core/host/config-paths.h"
#include "core/host/host.h"
#include "core/host/options.h"
#include "core/host/protocol.h"

#include <string.h>

#define ANALYZER_LIMITS_PREFIX "analyzers."

static JsonNode *
parse_typed (MspOptionType type, const char *text, GError **error)
{
  JsonNode *value = msp_option_parse (type, text);

  if (value == NULL)
    g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "the value must be %s",
                 msp_option_type_description (type));
  return value;
}

/* 0 for what is no bool, number or text. */
static MspOptionType
type_of_value (JsonNode *node)
{
  if (msp_json_holds (node, G_TYPE_BOOLEAN))
    return MSP_OPTION_BOOL;
  if (msp_json_holds (node, G_TYPE_STRING))
    return MSP_OPTION_TEXT;
  return msp_json_is_number (node) ? MSP_OPTION_NUMBER : 0;
}

/* Where the configuration gives no type to go by: JSON, else a text. */
static JsonNode *
parse_untyped (const char *text, GError **error)
{
  JsonNode *value = json_from_string (text, NULL);

  return value != NULL ? value : parse_typed (MSP_OPTION_TEXT, text, error);
}

static JsonNode *
parse_json_list (const char *text, JsonNode *example, GError **error)
{
  g_autoptr (JsonNode) list = json_from_string (text, NULL);
  gboolean fits = list != NULL && JSON_NODE_HOLDS_ARRAY (list);

  for (guint i = 0;
       fits && example != NULL && i < json_array_get_length (json_node_get_array (list)); i++)
    {
      JsonNode *item = json_array_get_element (json_node_get_array (list), i);

      fits = JSON_NODE_TYPE (item) == JSON_NODE_TYPE (example)
             && type_of_value (item) == type_of_value (example);
    }
  if (fits)
    return g_steal_pointer (&list);
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
               "the value must be a JSON list of items like those that it replaces");
  return NULL;
}

/* A JSON list, or plain items between commas. */
static JsonNode *
parse_list (JsonArray *old, const char *text, GError **error)
{
  JsonNode *example = json_array_get_length (old) > 0 ? json_array_get_element (old, 0) : NULL;
  MspOptionType type = type_of_value (example);

  if (*text == '[' || (example != NULL && type == 0))
    return parse_json_list (text, example, error);

  g_autoptr (JsonArray) list = json_array_new ();
  g_auto (GStrv) items = g_strsplit (text, ",", -1);

  for (char **item = items; *item != NULL; item++)
    {
      JsonNode *value = type != 0 ? parse_typed (type, *item, error) : parse_untyped (*item, error);

      if (value == NULL)
        return NULL;
      json_array_add_element (list, value);
    }
  return json_node_init_array (json_node_alloc (), list);
}

static JsonNode *
parse_like (JsonNode *old, const char *text, GError **error)
{
  if (JSON_NODE_HOLDS_ARRAY (old))
    return parse_list (json_node_get_array (old), text, error);
  if (JSON_NODE_HOLDS_NULL (old))
    return parse_untyped (text, error);
  return parse_typed (type_of_value (old), text, error);
}

static void
refuse_key (const MspAnalyzerInfo *analyzer, JsonObject *section, gboolean is_host, GError **error)
{
  g_autoptr (GPtrArray) keys = msp_config_leaf_paths (section);

  for (guint i = 0; analyzer != NULL && i < analyzer->n_options; i++)
    if (msp_config_path_get (section, analyzer->options[i].name) == NULL)
      g_ptr_array_add (keys, g_strdup (analyzer->options[i].name));
  if (is_host)
    {
      g_ptr_array_add (keys, g_strdup (ANALYZER_LIMITS_PREFIX "NAME." MSP_TIME_LIMIT_KEY));
      g_ptr_array_add (keys, g_strdup (ANALYZER_LIMITS_PREFIX "NAME." MSP_MEMORY_LIMIT_KEY));
    }
  g_ptr_array_add (keys, NULL);

  g_autofree char *known = g_strjoinv (", ", (char **)keys->pdata);

  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "unknown key; known keys: %s",
               *known != '\0' ? known : "(none)");
}

/* The NAME of `analyzers.NAME.<limit>`, or NULL for any other key. */
static char *
limited_analyzer_name (const char *key)
{
  if (!g_str_has_prefix (key, ANALYZER_LIMITS_PREFIX))
    return NULL;

  const char *name = key + strlen (ANALYZER_LIMITS_PREFIX);
  const char *dot = strchr (name, '.');

  if (g_strcmp0 (dot, "." MSP_TIME_LIMIT_KEY) != 0
      && g_strcmp0 (dot, "." MSP_MEMORY_LIMIT_KEY) != 0)
    return NULL;
  return g_strndup (name, (gsize)(dot - name));
}

static JsonNode *
parse_value (const MspRegistry *registry, const char *section_name, JsonObject *section,
             const char *key, const char *text, GError **error)
{
  const MspAnalyzerInfo *analyzer = msp_registry_lookup (registry, section_name);
  gboolean is_host = strcmp (section_name, MSP_HOST_SECTION) == 0;
  g_autofree char *limited = is_host ? limited_analyzer_name (key) : NULL;
  JsonNode *old = msp_config_path_get (section, key);

  if (is_host && strcmp (key, MSP_LOAD_TIME_KEY) == 0)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
                   "plugins are loaded before --set is read; put this key in a --config file");
      return NULL;
    }
  if (limited != NULL)
    return msp_registry_find (registry, limited, error) != NULL
               ? parse_typed (MSP_OPTION_NUMBER, text, error)
               : NULL;
  for (guint i = 0; analyzer != NULL && i < analyzer->n_options; i++)
    if (strcmp (analyzer->options[i].name, key) == 0)
      return parse_typed (analyzer->options[i].type, text, error);
  if (analyzer != NULL && strcmp (key, MSP_EXTRA_TABLES_KEY) == 0)
    {
      g_autoptr (JsonArray) none = json_array_new ();

      return parse_list (none, text, error);
    }
  if (old != NULL && !JSON_NODE_HOLDS_OBJECT (old))
    return parse_like (old, text, error);
  refuse_key (analyzer, section, is_host, error);
  return NULL;
}

static gboolean
apply_setting (const MspRegistry *registry, JsonObject *config, const char *setting, GError **error)
{
  const char *dot = strchr (setting, '.');
  const char *equals = strchr (setting, '=');

  if (dot == NULL || equals == NULL || equals < dot)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "expected PLUGIN.KEY=VALUE");
      return FALSE;
    }

  g_autofree char *name = g_strndup (setting, (gsize)(dot - setting));
  g_autofree char *key = g_strndup (dot + 1, (gsize)(equals - dot - 1));
  const MspAnalyzerInfo *analyzer = msp_registry_lookup (registry, name);

  /* Its options are unknown, and running it reports the real trouble. */
  if (analyzer != NULL && analyzer->load_failure.id != NULL)
    return TRUE;
  if (!json_object_has_member (config, name) && msp_registry_find (registry, name, error) == NULL)
    return FALSE;

  JsonObject *section = msp_config_ensure_object (config, name);
  JsonNode *value = parse_value (registry, name, section, key, equals + 1, error);

  if (value == NULL)
    return FALSE;
  msp_config_path_set (section, key, value);
  return msp_budget_check_config (config, error);
}

gboolean
msp_apply_setting (const MspRegistry *registry, JsonObject *config, const char *setting,
                   GError **error)
{
  if (apply_setting (registry, config, setting, error))
    return TRUE;
  g_prefix_error (error, "--set %s: ", setting);
  return FALSE;
}
