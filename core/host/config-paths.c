#include "core/host/config-paths.h"

#include <string.h>

/* The object that has the end of @path as a member, whose name goes to @name. */
static JsonObject *
find_parent (JsonObject *object, const char *path, const char **name)
{
  *name = path;
  if (json_object_has_member (object, path))
    return object;
  for (const char *dot = strchr (path, '.'); dot != NULL; dot = strchr (dot + 1, '.'))
    {
      g_autofree char *head = g_strndup (path, (gsize)(dot - path));
      JsonNode *child = json_object_get_member (object, head);
      JsonObject *parent = child != NULL && JSON_NODE_HOLDS_OBJECT (child)
                               ? find_parent (json_node_get_object (child), dot + 1, name)
                               : NULL;

      if (parent != NULL)
        return parent;
    }
  return NULL;
}

JsonNode *
msp_config_path_get (JsonObject *object, const char *path)
{
  const char *name;
  JsonObject *parent = find_parent (object, path, &name);

  return parent != NULL ? json_object_get_member (parent, name) : NULL;
}

JsonObject *
msp_config_ensure_object (JsonObject *object, const char *name)
{
  JsonNode *child = json_object_get_member (object, name);

  if (child == NULL || !JSON_NODE_HOLDS_OBJECT (child))
    json_object_set_object_member (object, name, json_object_new ());
  return json_object_get_object_member (object, name);
}

void
msp_config_path_set (JsonObject *object, const char *path, JsonNode *value)
{
  const char *name;
  JsonObject *parent = find_parent (object, path, &name);

  if (parent == NULL)
    {
      parent = object;
      name = path;
      for (const char *dot; (dot = strchr (name, '.')) != NULL; name = dot + 1)
        {
          g_autofree char *head = g_strndup (name, (gsize)(dot - name));

          parent = msp_config_ensure_object (parent, head);
        }
    }
  json_object_set_member (parent, name, value);
}

static void
add_leaf_paths (JsonObject *object, const char *prefix, GPtrArray *paths)
{
  g_autoptr (GList) names = json_object_get_members (object);

  for (const GList *name = names; name != NULL; name = name->next)
    {
      JsonNode *child = json_object_get_member (object, name->data);
      gboolean is_object = JSON_NODE_HOLDS_OBJECT (child);
      g_autofree char *path = g_strconcat (prefix, name->data, is_object ? "." : "", NULL);

      if (is_object)
        add_leaf_paths (json_node_get_object (child), path, paths);
      else
        g_ptr_array_add (paths, g_steal_pointer (&path));
    }
}

GPtrArray *
msp_config_leaf_paths (JsonObject *object)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  add_leaf_paths (object, "", paths);
  return paths;
}

gboolean
msp_json_holds (JsonNode *node, GType type)
{
  return node != NULL && json_node_get_value_type (node) == type;
}

gboolean
msp_json_is_number (JsonNode *node)
{
  return msp_json_holds (node, G_TYPE_INT64) || msp_json_holds (node, G_TYPE_DOUBLE);
}
