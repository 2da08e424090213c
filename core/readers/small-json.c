#include "core/readers/small-json.h"

#include "core/parse/number.h"

char *
msp_small_json_valid_text (MspSlice text)
{
  return g_utf8_make_valid (text.length > 0 ? text.data : "", (gssize)text.length);
}

static JsonNode *
scalar_from_node (MspJson *json, const MspJsonNode *node)
{
  MspSlice text = msp_json_text (json, node);
  JsonNode *scalar = json_node_alloc ();

  if (node->type == MSP_JSON_BOOL)
    return json_node_init_boolean (scalar, msp_slice_is (text, "true"));
  if (node->type == MSP_JSON_NUMBER && msp_parse_integer (text) != MSP_NULL_I64)
    return json_node_init_int (scalar, msp_parse_integer (text));
  if (node->type == MSP_JSON_NULL)
    return json_node_init_null (scalar);

  /* Other numbers stay text, which keeps every digit of an id above 2^63. */
  g_autofree char *string = msp_small_json_valid_text (text);
  return json_node_init_string (scalar, string);
}

/* The scanner's depth limit bounds the recursion. */
JsonNode * /* NOLINTNEXTLINE(misc-no-recursion) */
msp_small_json_from_node (MspJson *json, const MspJsonNode *node)
{
  if (node->type == MSP_JSON_ARRAY)
    {
      g_autoptr (JsonArray) array = json_array_new ();

      MSP_JSON_FOREACH (item, node)
        json_array_add_element (array, msp_small_json_from_node (json, item));
      return json_node_init_array (json_node_alloc (), array);
    }
  if (node->type != MSP_JSON_OBJECT)
    return scalar_from_node (json, node);

  g_autoptr (JsonObject) object = json_object_new ();
  MSP_JSON_FOREACH (member, node)
    {
      g_autofree char *key = msp_small_json_valid_text (member->key);

      json_object_set_member (object, key, msp_small_json_from_node (json, member));
    }
  return json_node_init_object (json_node_alloc (), object);
}

gboolean
msp_small_json_visit (MspReading *reading, MspSmallJsonFunc visit, gpointer data, GError **error)
{
  g_autoptr (MspJson) json = msp_json_new (reading->stream, reading->limits);

  if (msp_json_peek (json) != MSP_JSON_OBJECT)
    {
      msp_reading_note_damage (reading, "file.foreign", NULL, 0);
      return TRUE;
    }

  const MspJsonNode *node = msp_json_take (json);
  if (node != NULL && node->type == MSP_JSON_OBJECT)
    visit (json, node, data);
  return msp_json_finish (json, reading->diagnostics, reading->entry->path, error);
}

static void
build_tree (MspJson *json, const MspJsonNode *node, gpointer root)
{
  *(JsonNode **)root = msp_small_json_from_node (json, node);
}

gboolean
msp_small_json_read (MspReading *reading, JsonNode **root, GError **error)
{
  *root = NULL;
  return msp_small_json_visit (reading, build_tree, (gpointer)root, error);
}

static JsonNode *
child_of (JsonNode *node, const char *key)
{
  guint64 position = 0;

  if (JSON_NODE_HOLDS_OBJECT (node))
    return json_object_get_member (json_node_get_object (node), key);
  if (JSON_NODE_HOLDS_ARRAY (node)
      && g_ascii_string_to_unsigned (key, 10, 0, G_MAXUINT, &position, NULL)
      && position < json_array_get_length (json_node_get_array (node)))
    return json_array_get_element (json_node_get_array (node), (guint)position);
  return NULL;
}

JsonNode *
msp_small_json_at (JsonNode *root, const char *path)
{
  g_auto (GStrv) keys = g_strsplit (path, ".", -1);

  for (guint i = 0; root != NULL && keys[i] != NULL; i++)
    root = child_of (root, keys[i]);
  return root;
}

char *
msp_small_json_text (JsonNode *node)
{
  if (node == NULL || JSON_NODE_HOLDS_NULL (node))
    return NULL;
  if (json_node_get_value_type (node) == G_TYPE_STRING)
    return json_node_dup_string (node);
  return json_to_string (node, FALSE);
}

gint64
msp_small_json_integer (JsonNode *node)
{
  if (node == NULL || !JSON_NODE_HOLDS_VALUE (node))
    return MSP_NULL_I64;
  if (json_node_get_value_type (node) == G_TYPE_STRING)
    return msp_parse_integer (msp_slice (json_node_get_string (node)));
  return json_node_get_value_type (node) == G_TYPE_INT64 ? json_node_get_int (node) : MSP_NULL_I64;
}

void
msp_small_json_to_metadata (MspDraft *draft, const char *name, JsonNode *node)
{
  g_autofree char *text = msp_small_json_text (node);

  msp_draft_set_metadata (draft, name, text);
}
