#include <msprof/lib/settings.h>

#include <fnmatch.h>
#include <math.h>
#include <msprof/lib/text.h>
#include <string.h>

static const MspValue *
find_member (const MspValue *map, const char *key, size_t key_length)
{
  for (uint32_t i = 0; map->kind == MSP_VALUE_MAP && i < map->n_items; i++)
    if ((key_length == 0 || map->items[i]->key[0] == key[0])
        && strncmp (map->items[i]->key, key, key_length) == 0
        && map->items[i]->key[key_length] == '\0')
      return map->items[i];
  return NULL;
}

const MspValue *
msp_value_at (const MspValue *root, const char *path)
{
  while (root != NULL && *path != '\0')
    {
      size_t key_length = strcspn (path, ".");

      root = find_member (root, path, key_length);
      path += key_length + (path[key_length] == '.');
    }
  return root;
}

double
msp_number_at (const MspValue *root, const char *path)
{
  const MspValue *value = msp_value_at (root, path);

  return value != NULL && value->kind == MSP_VALUE_NUMBER ? value->number : NAN;
}

bool
msp_flag_at (const MspValue *root, const char *path)
{
  const MspValue *value = msp_value_at (root, path);

  return value != NULL && value->kind == MSP_VALUE_BOOL && value->number != 0;
}

const char *
msp_text_at (const MspValue *root, const char *path)
{
  const MspValue *value = msp_value_at (root, path);

  return value != NULL && value->kind == MSP_VALUE_TEXT ? value->text : NULL;
}

bool
msp_matches_any (const MspValue *list, const char *text,
                 bool (*matches) (const char *text, const char *item))
{
  for (uint32_t i = 0; list != NULL && i < list->n_items; i++)
    if (list->items[i]->kind == MSP_VALUE_TEXT && matches (text, list->items[i]->text))
      return true;
  return false;
}

/* Most names fail at their first letter, and fnmatch () takes long to get there. */
static bool
fits (const char *text, const char *pattern)
{
  const char initial[] = { pattern[0], '\0' };

  if (strchr ("*?[", initial[0]) == NULL && !msp_starts_with_nocase (text, initial))
    return false;
  return fnmatch (pattern, text, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

bool
msp_matches_pattern (const MspValue *patterns, const char *text)
{
  return msp_matches_any (patterns, text, fits);
}
