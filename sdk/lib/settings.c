#include <msprof/lib/settings.h>

#include "letters.h"

#include <fnmatch.h>
#include <math.h>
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

/* Nearly all patterns hold only letters and stars, over which fnmatch () takes many times as long.
 */
static bool
fits (const char *text, const char *pattern)
{
  const char *letter = text;
  const char *wanted = pattern;
  const char *after_star = NULL;
  const char *star_end = NULL; /* of the text that the last star has taken */

  for (;;)
    if (*wanted == '?' || *wanted == '[')
      return fnmatch (pattern, text, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
    else if (*wanted == '*')
      {
        after_star = ++wanted;
        star_end = letter;
        if (*wanted == '\0')
          return true;
      }
    else if (*letter == '\0')
      return *wanted == '\0';
    else if (to_lower (*letter) == to_lower (*wanted))
      {
        letter++;
        wanted++;
      }
    else if (after_star == NULL)
      return false;
    else
      {
        do
          star_end++;
        while (*star_end != '\0' && !may_be_same_letter (*star_end, *after_star));
        letter = star_end;
        wanted = after_star;
      }
}

bool
msp_matches_pattern (const MspValue *patterns, const char *text)
{
  return msp_matches_any (patterns, text, fits);
}
