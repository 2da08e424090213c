#include "tests/cli/schema-check.h"

#include <string.h>

static gboolean
has_type (JsonNode *value, JsonNode *type)
{
  const char *name = json_node_get_string (type);
  GType held = json_node_get_value_type (value);

  return (g_str_equal (name, "null") && JSON_NODE_HOLDS_NULL (value))
         || (g_str_equal (name, "object") && JSON_NODE_HOLDS_OBJECT (value))
         || (g_str_equal (name, "array") && JSON_NODE_HOLDS_ARRAY (value))
         || (g_str_equal (name, "string") && held == G_TYPE_STRING)
         || (g_str_equal (name, "boolean") && held == G_TYPE_BOOLEAN)
         || (g_str_equal (name, "integer") && held == G_TYPE_INT64)
         || (g_str_equal (name, "number") && (held == G_TYPE_INT64 || held == G_TYPE_DOUBLE));
}

static gboolean
is_equal (JsonNode *value, JsonNode *other)
{
  return json_node_equal (value, other);
}

static gboolean
meets (JsonObject *rule, const char *keyword, JsonNode *value,
       gboolean (*matches) (JsonNode *, JsonNode *))
{
  JsonNode *choices = json_object_get_member (rule, keyword);

  if (choices == NULL)
    return TRUE;
  if (!JSON_NODE_HOLDS_ARRAY (choices))
    return matches (value, choices);
  for (guint i = 0; i < json_array_get_length (json_node_get_array (choices)); i++)
    if (matches (value, json_array_get_element (json_node_get_array (choices), i)))
      return TRUE;
  return FALSE;
}

static JsonObject *
child (JsonObject *parent, const char *name)
{
  return parent != NULL && json_object_has_member (parent, name)
             ? json_object_get_object_member (parent, name)
             : NULL;
}

static const char *check (JsonObject *schema, JsonObject *rule, const char *key, JsonNode *value);

static const char *
check_members (JsonObject *schema, JsonObject *rule, JsonObject *object)
{
  JsonNode *required = json_object_get_member (rule, "required");
  g_autoptr (GList) keys = json_object_get_members (object);
  const char *violation = NULL;

  for (guint i = 0; required != NULL && i < json_array_get_length (json_node_get_array (required));
       i++)
    {
      const char *key = json_array_get_string_element (json_node_get_array (required), i);

      if (!json_object_has_member (object, key))
        return key;
    }
  for (const GList *key = keys; violation == NULL && key != NULL; key = key->next)
    {
      JsonObject *own_rule = child (child (rule, "properties"), key->data);

      violation = check (schema, own_rule != NULL ? own_rule : child (rule, "additionalProperties"),
                         key->data, json_object_get_member (object, key->data));
    }
  return violation;
}

static const char *
check (JsonObject *schema, JsonObject *rule, const char *key, JsonNode *value)
{
  if (rule != NULL && json_object_has_member (rule, "$ref"))
    rule = child (child (schema, "$defs"),
                  json_object_get_string_member (rule, "$ref") + strlen ("#/$defs/"));
  if (rule == NULL || !meets (rule, "type", value, has_type)
      || !meets (rule, "enum", value, is_equal) || !meets (rule, "const", value, is_equal))
    return key;
  if (JSON_NODE_HOLDS_OBJECT (value))
    return check_members (schema, rule, json_node_get_object (value));

  JsonArray *items = JSON_NODE_HOLDS_ARRAY (value) ? json_node_get_array (value) : NULL;
  const char *violation = NULL;

  for (guint i = 0; violation == NULL && items != NULL && i < json_array_get_length (items); i++)
    violation = check (schema, child (rule, "items"), key, json_array_get_element (items, i));
  return violation;
}

const char *
find_schema_violation (JsonObject *schema, JsonNode *value)
{
  return check (schema, schema, "the document", value);
}
