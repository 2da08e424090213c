#include "tests/sql/codes.h"

#include <string.h>

#define CODE "\"([a-z][a-z0-9-]*(?:\\.[a-z0-9_-]+)+)\""

static void
read_folder (const char *folder, GHashTable *sources)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);

  g_assert_nonnull (listing);
  for (const char *name; (name = g_dir_read_name (listing)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      char *text;

      if (g_file_test (path, G_FILE_TEST_IS_DIR))
        read_folder (path, sources);
      else if ((g_str_has_suffix (name, ".c") || g_str_has_suffix (name, ".h"))
               && g_file_get_contents (path, &text, NULL, NULL))
        g_hash_table_insert (sources, g_steal_pointer (&path), text);
    }
}

GHashTable *
codes_read_sources (const char *root)
{
  static const char *const folders[] = { "core", "plugins", "sdk/include", "sdk/lib" };
  GHashTable *sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_autofree char *folder = g_build_filename (root, folders[i], NULL);

      read_folder (folder, sources);
    }
  return sources;
}

/* The text of @group in each match. */
static GPtrArray *
find_all (const GRegex *regex, const char *text, int group)
{
  GPtrArray *found = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    g_ptr_array_add (found, g_match_info_fetch (match, group));
  return found;
}

/* An expression that matches a call or an assignment, with the code's value as its group `value`.
 */
static GRegex *
describe_uses (GHashTable *sources)
{
  g_autoptr (GRegex) declaration =
      g_regex_new ("\\b(\\w+ \\([^();]*)const char \\*code\\b", G_REGEX_RAW, 0, NULL);
  g_autoptr (GString) starts = g_string_new ("code =");
  g_autoptr (GList) texts = g_hash_table_get_values (sources);

  for (const GList *text = texts; text != NULL; text = text->next)
    {
      g_autoptr (GPtrArray) heads = find_all (declaration, text->data, 1);

      for (guint i = 0; i < heads->len; i++)
        {
          const char *head = heads->pdata[i];

          g_string_append_printf (starts, "|%.*s \\(", (int)strcspn (head, " "), head);
          for (; (head = strchr (head, ',')) != NULL; head++)
            g_string_append (starts, "(?&value),");
        }
    }

  g_autofree char *pattern =
      g_strdup_printf ("\\b(?:%s)(?<value>(?:[^\"(),;]++|(?<text>\"(?:[^\"\\\\]|\\\\.)*+\")"
                       "|(?<nested>\\((?:[^\"()]++|(?&text)|(?&nested))*+\\)))*+)",
                       starts->str);

  return g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
}

static void
add_codes (GHashTable *uses, const GRegex *regex, const char *text, gpointer path)
{
  g_autoptr (GPtrArray) codes = find_all (regex, text, 1);

  for (guint i = 0; i < codes->len; i++)
    g_hash_table_insert (uses, g_strdup (codes->pdata[i]), path);
}

GHashTable *
codes_find_uses (GHashTable *sources)
{
  GHashTable *uses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GRegex) use = describe_uses (sources);
  g_autoptr (GRegex) code = g_regex_new (CODE, G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) table = g_regex_new ("\\{\\s*const char \\*code;", G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) row = g_regex_new ("\\{\\s*" CODE, G_REGEX_RAW, 0, NULL);
  GHashTableIter iter;
  gpointer path;
  gpointer text;

  for (g_hash_table_iter_init (&iter, sources); g_hash_table_iter_next (&iter, &path, &text);)
    {
      g_autoptr (GPtrArray) values = find_all (use, text, 1);

      for (guint i = 0; i < values->len; i++)
        add_codes (uses, code, values->pdata[i], path);
      if (g_regex_match (table, text, 0, NULL))
        add_codes (uses, row, text, path);
    }
  return uses;
}
