#include "core/host/search-path.h"

#include "core/base/error.h"
#include "core/base/locations.h"
#include "core/host/host.h"
#include "core/host/plugin-data.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

typedef struct {
  GPtrArray *entries;
  GHashTable *seen; /* a file's identity -> its first path, since folders overlap and hold links */
} Search;

static void
entry_free (gpointer data)
{
  MspSearchEntry *entry = data;

  msp_reason_clear (&entry->reason);
  g_free (entry->path);
  g_free (entry);
}

static void
add_entry (Search *search, const char *path, MspEntryKind kind, const char *reason_id,
           const char *detail)
{
  MspSearchEntry *entry = g_new (MspSearchEntry, 1);
  g_autofree char *shown = detail != NULL ? g_filename_display_name (detail) : NULL;

  *entry = (MspSearchEntry){ g_strdup (path), kind };
  if (reason_id != NULL)
    msp_reason_set (&entry->reason, reason_id, MSP_FIELDS ({ "detail", msp_text (shown) }));
  g_ptr_array_add (search->entries, entry);
}

/* The path under which the file was met before, or NULL. */
static const char *
remember (Search *search, const char *path, const GStatBuf *status)
{
  g_autofree char *identity = g_strdup_printf ("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT,
                                               (guint64)status->st_dev, (guint64)status->st_ino);
  const char *earlier = g_hash_table_lookup (search->seen, identity);

  if (earlier == NULL)
    g_hash_table_insert (search->seen, g_steal_pointer (&identity), g_strdup (path));
  return earlier;
}

/* Of the file, its folder, the folder that a link leads to and its data folder, the first that
 * anybody may write to; else NULL. A sticky bit is no excuse, since anybody can still add a plugin.
 */
static char *
find_world_writable (const char *path)
{
  g_autofree char *target = realpath (path, NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *target_folder = g_path_get_dirname (target != NULL ? target : path);
  g_autofree char *data_folder = msp_plugin_data_folder (path);
  const char *const places[] = { folder, target_folder, path, data_folder };
  GStatBuf status;

  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    if (g_stat (places[i], &status) == 0 && (status.st_mode & S_IWOTH))
      return g_strdup (places[i]);
  return NULL;
}

static void
add_candidate (Search *search, const char *path)
{
  g_autofree char *writable = find_world_writable (path);
  const char *earlier;
  GStatBuf status;

  if (g_stat (path, &status) != 0 || g_access (path, R_OK) != 0)
    add_entry (search, path, MSP_ENTRY_REFUSED, "search.unreadable", g_strerror (errno));
  else if (!S_ISREG (status.st_mode))
    add_entry (search, path, MSP_ENTRY_PASSED_OVER, "search.not-a-file", NULL);
  else if (writable != NULL)
    add_entry (search, path, MSP_ENTRY_REFUSED, "search.world-writable", writable);
  else if ((earlier = remember (search, path, &status)) != NULL)
    add_entry (search, path, MSP_ENTRY_PASSED_OVER, "search.same-file", earlier);
  else
    add_entry (search, path, MSP_ENTRY_PLUGIN, NULL, NULL);
}

static void
add_file (Search *search, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  if (g_str_has_suffix (name, ".so") && name[0] != '.')
    add_candidate (search, path);
  else if (g_str_has_suffix (name, ".so"))
    add_entry (search, path, MSP_ENTRY_PASSED_OVER, "search.hidden", NULL);
  else if (g_file_test (path, G_FILE_TEST_IS_DIR))
    add_entry (search, path, MSP_ENTRY_UNRELATED, "search.subfolder", NULL);
  else
    add_entry (search, path,
               strstr (name, ".so.") != NULL ? MSP_ENTRY_PASSED_OVER : MSP_ENTRY_UNRELATED,
               "search.other-name", NULL);
}

static void
add_files (Search *search, const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  int cause = errno;
  GSList *names = NULL;
  GStatBuf status;

  if (dir == NULL && cause != ENOENT)
    add_entry (search, folder, MSP_ENTRY_PASSED_OVER, "search.unreadable", g_strerror (cause));
  if (dir == NULL || (g_stat (folder, &status) == 0 && remember (search, folder, &status) != NULL))
    return;
  for (const char *name; (name = g_dir_read_name (dir)) != NULL;)
    names = g_slist_prepend (names, g_strdup (name));
  names = g_slist_sort (names, (GCompareFunc)strcmp);
  for (const GSList *name = names; name != NULL; name = name->next)
    add_file (search, folder, name->data);
  g_slist_free_full (names, g_free);
}

GPtrArray *
msp_search_folders (const char *first_file, const char *const *folders)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  Search search = { g_ptr_array_new_with_free_func (entry_free), seen };

  if (first_file != NULL)
    add_candidate (&search, first_file);
  for (; *folders != NULL; folders++)
    {
      g_autofree char *absolute = g_canonicalize_filename (*folders, NULL);

      add_files (&search, absolute);
    }
  return search.entries;
}
