#include "core/base/config.h"

#include "core/base/error.h"

#include <string.h>

#define JSON_SUFFIX ".json"
#define UTF8_BOM "\xef\xbb\xbf"

struct MspConfig {
  JsonNode *root;
};

JsonObject *
msp_config_read_object (const char *path, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  g_autoptr (GError) cause = NULL;
  g_autofree char *contents = NULL;

  if (!g_file_get_contents (path, &contents, NULL, &cause))
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE, cause->message);
      return NULL;
    }

  /* Editors on Windows add the mark. */
  const char *text = contents + (g_str_has_prefix (contents, UTF8_BOM) ? strlen (UTF8_BOM) : 0);

  if (!json_parser_load_from_data (parser, text, -1, &cause))
    {
      gboolean has_position = g_str_has_prefix (cause->message, "<data>:");

      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "%s:%s", path,
                   has_position ? cause->message + strlen ("<data>:") : cause->message);
      return NULL;
    }

  JsonNode *root = json_parser_get_root (parser);

  if (root == NULL || !JSON_NODE_HOLDS_OBJECT (root))
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "%s: expected a JSON object", path);
      return NULL;
    }
  return json_node_dup_object (root);
}

static int
compare_paths (gconstpointer left, gconstpointer right)
{
  return strcmp (*(char *const *)left, *(char *const *)right);
}

GPtrArray *
msp_config_list_files (const char *dir)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GDir) listing = g_dir_open (dir, 0, NULL);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    if (name[0] != '.' && g_str_has_suffix (name, JSON_SUFFIX))
      g_ptr_array_add (paths, g_build_filename (dir, name, NULL));
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

static JsonObject *
child_object (JsonObject *parent, const char *name)
{
  JsonNode *child = json_object_get_member (parent, name);

  return child != NULL && JSON_NODE_HOLDS_OBJECT (child) ? json_node_get_object (child) : NULL;
}

static JsonObject *
ensure_child_object (JsonObject *parent, const char *name)
{
  if (child_object (parent, name) == NULL)
    json_object_set_object_member (parent, name, json_object_new ());
  return child_object (parent, name);
}

static void
merge_member (G_GNUC_UNUSED JsonObject *source, const char *name, JsonNode *value, gpointer target)
{
  if (JSON_NODE_HOLDS_OBJECT (value) && child_object (target, name) != NULL)
    json_object_foreach_member (json_node_get_object (value), merge_member,
                                child_object (target, name));
  else
    json_object_set_member (target, name, json_node_copy (value));
}

static gboolean
merge_dir (JsonObject *root, const char *dir, GError **error)
{
  g_autoptr (GPtrArray) paths = msp_config_list_files (dir);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (JsonObject) section = msp_config_read_object (paths->pdata[i], error);
      g_autofree char *name = g_path_get_basename (paths->pdata[i]);

      if (section == NULL)
        return FALSE;
      name[strlen (name) - strlen (JSON_SUFFIX)] = '\0';
      json_object_foreach_member (section, merge_member, ensure_child_object (root, name));
    }
  return TRUE;
}

static gboolean
merge_file (JsonObject *root, const char *path, GError **error)
{
  g_autoptr (JsonObject) sections = msp_config_read_object (path, error);

  if (sections == NULL)
    return FALSE;

  g_autoptr (GList) names = json_object_get_members (sections);

  for (const GList *name = names; name != NULL; name = name->next)
    if (child_object (sections, name->data) == NULL)
      {
        g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
                     "%s: '%s' is not an object; top-level keys are sections, such as \"advisor\"",
                     path, (const char *)name->data);
        return FALSE;
      }
  json_object_foreach_member (sections, merge_member, root);
  return TRUE;
}

MspConfig *
msp_config_load (const char *const *dirs, const char *file, GError **error)
{
  g_autoptr (MspConfig) self = g_new0 (MspConfig, 1);
  g_autoptr (JsonObject) root = json_object_new ();

  self->root = json_node_init_object (json_node_alloc (), root);
  for (guint i = 0; dirs[i] != NULL; i++)
    if (!merge_dir (root, dirs[i], error))
      return NULL;
  if (file != NULL && !merge_file (root, file, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
msp_config_free (MspConfig *self)
{
  json_node_unref (self->root);
  g_free (self);
}

JsonNode *
msp_config_root (const MspConfig *self)
{
  return self->root;
}

JsonObject *
msp_config_section (const MspConfig *self, const char *section)
{
  return child_object (json_node_get_object (self->root), section);
}
