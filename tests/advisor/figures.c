#include "figures.h"

#include <string.h>

char *
find_figure (const char *figures, const char *name)
{
  g_auto (GStrv) pairs = g_strsplit (figures, " ", -1);
  g_autofree char *prefix = g_strconcat (name, "=", NULL);

  for (char **pair = pairs; *pair != NULL; pair++)
    if (g_str_has_prefix (*pair, prefix))
      return g_strdup (*pair + strlen (prefix));
  return NULL;
}

double
figure_number (const char *figures, const char *name)
{
  g_autofree char *value = find_figure (figures, name);

  g_assert_nonnull (value);
  return g_ascii_strtod (value, NULL);
}
