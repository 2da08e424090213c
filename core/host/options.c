#include "core/host/options.h"

#include "core/base/error.h"
#include "core/host/config-paths.h"
#include "core/host/protocol.h"

#include <math.h>
#include <string.h>

/* Plugins read numbers as doubles. */
#define MAX_EXACT_INTEGER (G_GINT64_CONSTANT (1) << 53)

const char *
msp_option_type_description (MspOptionType type)
{
  static const char *const descriptions[] = {
    [MSP_OPTION_BOOL] = "true or false", [MSP_OPTION_INTEGER] = "a whole number",
    [MSP_OPTION_NUMBER] = "a number",    [MSP_OPTION_SHARE] = "a share, such as 3% or 0.03",
    [MSP_OPTION_TEXT] = "a UTF-8 text",
  };

  return descriptions[type];
}

static JsonNode *
parse_bool (const char *text)
{
  static const char *const spellings[] = { "false", "true", "no", "yes", "off", "on", "0", "1" };

  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    if (g_ascii_strcasecmp (text, spellings[i]) == 0)
      return json_node_init_boolean (json_node_alloc (), i % 2 == 1);
  return NULL;
}

static JsonNode *
parse_integer (const char *text)
{
  gint64 value;

  if (!g_ascii_string_to_signed (text, 10, -MAX_EXACT_INTEGER, MAX_EXACT_INTEGER, &value, NULL))
    return NULL;
  return json_node_init_int (json_node_alloc (), value);
}

static JsonNode *
parse_number (const char *text, gboolean is_share)
{
  char *end;
  double value = g_ascii_strtod (text, &end);
  gboolean is_percent = is_share && strcmp (end, "%") == 0;

  if (end == text || (*end != '\0' && !is_percent) || !isfinite (value) || (is_share && value < 0))
    return NULL;
  return json_node_init_double (json_node_alloc (), is_percent ? value / 100 : value);
}

JsonNode *
msp_option_parse (MspOptionType type, const char *text)
{
  if (type == MSP_OPTION_BOOL)
    return parse_bool (text);
  if (type == MSP_OPTION_INTEGER)
    return parse_integer (text);
  if (type != MSP_OPTION_TEXT)
    return parse_number (text, type == MSP_OPTION_SHARE);
  return g_utf8_validate (text, -1, NULL) ? json_node_init_string (json_node_alloc (), text) : NULL;
}

/* A file may give a value of the type itself, or a text as --set would spell it. */
static JsonNode *
convert_value (MspOptionType type, JsonNode *given)
{
  if (msp_json_holds (given, G_TYPE_STRING))
    return msp_option_parse (type, json_node_get_string (given));
  if (type == MSP_OPTION_BOOL)
    return msp_json_holds (given, G_TYPE_BOOLEAN) ? json_node_copy (given) : NULL;
  if (type == MSP_OPTION_TEXT || !msp_json_is_number (given))
    return NULL;

  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return msp_option_parse (type, g_ascii_dtostr (text, sizeof text, json_node_get_double (given)));
}

gboolean
msp_options_settle (const MspAnalyzerInfo *analyzer, JsonObject *config, GError **error)
{
  for (guint i = 0; i < analyzer->n_options; i++)
    {
      const MspOption *option = &analyzer->options[i];
      JsonObject *section = msp_config_ensure_object (config, analyzer->name);
      JsonNode *given = msp_config_path_get (section, option->name);
      gboolean is_given = given != NULL && !JSON_NODE_HOLDS_NULL (given);

      if (!is_given && option->default_value == NULL)
        continue;

      JsonNode *value = is_given ? convert_value (option->type, given)
                                 : msp_option_parse (option->type, option->default_value);

      if (value == NULL)
        {
          g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "configuration: %s.%s must be %s",
                       analyzer->name, option->name, msp_option_type_description (option->type));
          return FALSE;
        }
      msp_config_path_set (section, option->name, value);
    }
  return TRUE;
}

gboolean
msp_options_add_extra_tables (const MspAnalyzerInfo *analyzer, JsonObject *config,
                              MspTableSet *tables, GError **error)
{
  g_autofree char *path = g_strconcat (analyzer->name, "." MSP_EXTRA_TABLES_KEY, NULL);
  JsonNode *extra = msp_config_path_get (config, path);

  if (extra == NULL || JSON_NODE_HOLDS_NULL (extra))
    return TRUE;

  JsonArray *names = JSON_NODE_HOLDS_ARRAY (extra) ? json_node_get_array (extra) : NULL;
  gboolean is_sound = names != NULL;

  for (guint i = 0; is_sound && i < json_array_get_length (names); i++)
    {
      JsonNode *name = json_array_get_element (names, i);
      int table = msp_json_holds (name, G_TYPE_STRING)
                      ? msp_table_find_public (json_node_get_string (name))
                      : -1;

      is_sound = table >= 0;
      *tables |= is_sound ? MSP_TABLE_BIT (table) : 0;
    }
  if (!is_sound)
    g_set_error (
        error, MSP_ERROR, MSP_ERROR_USAGE,
        "configuration: %s must be a list of the model's tables; see msprof-host sql --schema",
        path);
  return is_sound;
}
