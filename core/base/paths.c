#include "core/base/paths.h"

#include <stdlib.h>
#include <string.h>

char *
msp_path_resolve (const char *path)
{
  char *real = realpath (path, NULL);

  if (real != NULL)
    return real;

  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *parent = g_path_get_dirname (absolute);
  g_autofree char *name = g_path_get_basename (absolute);

  real = realpath (absolute, NULL);
  if (real != NULL)
    return real;

  g_autofree char *real_parent = msp_path_resolve (parent);

  return g_build_filename (real_parent, name, NULL);
}

gboolean
msp_path_is_within (const char *path, const char *dir)
{
  gsize length = strlen (dir);

  return g_str_has_prefix (path, dir)
         && (path[length] == '\0' || path[length] == '/' || dir[length - 1] == '/');
}

/* Turns an absolute path into that of its folder. FALSE for the root. */
static gboolean
climb (char *path)
{
  char *slash = strrchr (path, '/');

  if (slash == NULL || path[1] == '\0')
    return FALSE;
  slash[slash == path] = '\0';
  return TRUE;
}

const char *
msp_path_find_holder (GHashTable *dirs, const char *path)
{
  g_autofree char *dir = g_strdup (path);

  while (!g_hash_table_contains (dirs, dir))
    if (!climb (dir))
      return NULL;
  return g_hash_table_lookup (dirs, dir);
}
