/* Apart from catalogue.c, so that a worker can fill templates without linking json-glib. */
#include "core/base/catalogue.h"

#include "core/base/config.h"
#include "core/base/error.h"

#define FALLBACK_LANGUAGE "en"

static gboolean
add_file (MspCatalogue *self, const char *path, GError **error)
{
  g_autoptr (JsonObject) messages = msp_config_read_object (path, error);
  JsonObjectIter iterator;
  const char *id = NULL;
  JsonNode *pattern = NULL;

  if (messages == NULL)
    return FALSE;

  json_object_iter_init (&iterator, messages);
  while (json_object_iter_next (&iterator, &id, &pattern))
    {
      if (json_node_get_value_type (pattern) != G_TYPE_STRING)
        {
          g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "%s: '%s' is not a text", path, id);
          return FALSE;
        }
      msp_catalogue_add (self, id, json_node_get_string (pattern));
    }
  return TRUE;
}

static gboolean
add_language (MspCatalogue *self, const char *const *config_dirs, const char *language,
              GError **error)
{
  for (guint i = 0; config_dirs[i] != NULL; i++)
    {
      g_autofree char *dir = g_build_filename (config_dirs[i], "messages", language, NULL);
      g_autoptr (GPtrArray) paths = msp_config_list_files (dir);

      for (guint k = 0; k < paths->len; k++)
        if (!add_file (self, paths->pdata[k], error))
          return FALSE;
    }
  return TRUE;
}

MspCatalogue *
msp_catalogue_load (const char *const *config_dirs, const char *language, GError **error)
{
  g_autoptr (MspCatalogue) self = msp_catalogue_new (language);

  if (!add_language (self, config_dirs, FALLBACK_LANGUAGE, error))
    return NULL;
  if (!g_str_equal (language, FALLBACK_LANGUAGE)
      && !add_language (self, config_dirs, language, error))
    return NULL;
  return g_steal_pointer (&self);
}
