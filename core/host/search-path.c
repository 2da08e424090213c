#include "core/base/error.h"
#include "core/base/locations.h"
#include "core/host/host.h"

static void
add_folders (GPtrArray *folders, const char *const *paths)
{
  /* To a shell an empty entry means the current folder, which may be a customer's bundle. */
  for (; paths != NULL && *paths != NULL; paths++)
    if (**paths != '\0')
      g_ptr_array_add (folders, g_canonicalize_filename (*paths, NULL));
}

char **
msp_plugin_search_path (const char *const *plugin_paths, GError **error)
{
  for (const char *const *path = plugin_paths; path != NULL && *path != NULL; path++)
    if (!g_file_test (*path, G_FILE_TEST_IS_DIR))
      {
        g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "--plugin-path %s: not a folder", *path);
        return NULL;
      }

  GPtrArray *folders = g_ptr_array_new ();
  const char *variable = g_getenv ("MSPROF_PLUGIN_PATH");
  g_auto (GStrv) from_variable = g_strsplit (variable != NULL ? variable : "", ":", -1);

  add_folders (folders, plugin_paths);
  add_folders (folders, (const char *const *)from_variable);
  if (g_path_is_absolute (g_get_user_data_dir ()))
    g_ptr_array_add (folders,
                     g_build_filename (g_get_user_data_dir (), "msprof-host", "plugins", NULL));
  add_folders (folders, msp_locations_plugin_dirs ());
  g_ptr_array_add (folders, NULL);
  return (char **)g_ptr_array_free (folders, FALSE);
}
