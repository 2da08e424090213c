#include "core/base/locations.h"

#include <string.h>

/* Lies at the top of a build tree, and holds the path of the source tree's `config`. */
#define BUILD_MARKER "core/base/build-tree-config"
#define MAX_BUILD_DEPTH 4

typedef struct {
  char **plugin_dirs;
  char *config_dirs[4];
  char *worker;
} Locations;

static char *
executable_dir (void)
{
  g_autofree char *path = g_file_read_link ("/proc/self/exe", NULL);

  return path != NULL ? g_path_get_dirname (path) : g_build_filename (MSP_PREFIX, MSP_BINDIR, NULL);
}

/* The prefix under which @dir is @install_dir, if the product is installed there. */
static char *
installed_prefix (const char *dir, const char *install_dir)
{
  g_autofree char *suffix = g_canonicalize_filename (install_dir, "/");

  if (!g_str_has_suffix (dir, suffix))
    return NULL;

  g_autofree char *prefix = g_strdup_printf ("%.*s/", (int)(strlen (dir) - strlen (suffix)), dir);
  g_autofree char *config = g_canonicalize_filename (MSP_CONFIG_DIR, prefix);

  return g_file_test (config, G_FILE_TEST_IS_DIR) ? g_steal_pointer (&prefix) : NULL;
}

static void
use_prefix (Locations *self, const char *prefix)
{
  self->plugin_dirs = g_new0 (char *, 2);
  self->plugin_dirs[0] = g_canonicalize_filename (MSP_PLUGIN_DIR, prefix);
  self->config_dirs[0] = g_canonicalize_filename (MSP_CONFIG_DIR, prefix);
  self->config_dirs[1] = g_canonicalize_filename (MSP_SITE_CONFIG_DIR, prefix);
  self->worker = g_canonicalize_filename (MSP_WORKER_DIR "/" MSP_WORKER_NAME, prefix);
}

static int
compare_paths (gconstpointer left, gconstpointer right)
{
  return strcmp (*(char *const *)left, *(char *const *)right);
}

static char **
list_subfolders (const char *parent)
{
  GPtrArray *paths = g_ptr_array_new ();
  g_autoptr (GDir) dir = g_dir_open (parent, 0, NULL);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (parent, name, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add (paths, g_steal_pointer (&path));
    }
  g_ptr_array_sort (paths, compare_paths);
  g_ptr_array_add (paths, NULL);
  return (char **)g_ptr_array_free (paths, FALSE);
}

static gboolean
use_build_tree (Locations *self, const char *dir, guint depth)
{
  g_autofree char *marker = g_build_filename (dir, BUILD_MARKER, NULL);
  char *config = NULL;

  if (!g_file_get_contents (marker, &config, NULL, NULL))
    {
      g_autofree char *parent = g_path_get_dirname (dir);

      return depth < MAX_BUILD_DEPTH && use_build_tree (self, parent, depth + 1);
    }

  g_autofree char *plugins = g_build_filename (dir, "plugins", NULL);

  self->plugin_dirs = list_subfolders (plugins);
  self->config_dirs[0] = g_strchomp (config);
  self->config_dirs[1] = g_build_filename (dir, "etc", "msprof-host", NULL);
  self->worker = g_build_filename (dir, "core", "host", MSP_WORKER_NAME, NULL);
  return TRUE;
}

static gpointer
find_locations (G_GNUC_UNUSED gpointer unused)
{
  static Locations self;
  g_autofree char *dir = executable_dir ();
  g_autofree char *prefix = installed_prefix (dir, MSP_BINDIR);

  if (prefix == NULL)
    prefix = installed_prefix (dir, MSP_WORKER_DIR);
  if (prefix != NULL)
    use_prefix (&self, prefix);
  else if (!use_build_tree (&self, dir, 0))
    use_prefix (&self, MSP_PREFIX);

  self.config_dirs[2] = g_build_filename (g_get_user_config_dir (), "msprof-host", NULL);
  return &self;
}

static const Locations *
locations (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, find_locations, NULL);
}

const char *const *
msp_locations_plugin_dirs (void)
{
  return (const char *const *)locations ()->plugin_dirs;
}

const char *const *
msp_locations_config_dirs (void)
{
  return (const char *const *)locations ()->config_dirs;
}

const char *
msp_locations_worker (void)
{
  return locations ()->worker;
}
