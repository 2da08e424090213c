/* The shipped catalogues. */
#include "core/base/config.h"
#include "core/base/locations.h"

/* Each id of a language, with its text. */
static GHashTable *
read_language (const char *language)
{
  g_autofree char *dir =
      g_build_filename (msp_locations_config_dirs ()[0], "messages", language, NULL);
  g_autoptr (GPtrArray) paths = msp_config_list_files (dir);
  GHashTable *texts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  g_assert_cmpuint (paths->len, >, 0);
  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (JsonObject) messages = msp_config_read_object (paths->pdata[i], &error);

      g_assert_no_error (error);

      g_autoptr (GList) ids = json_object_get_members (messages);

      for (const GList *id = ids; id != NULL; id = id->next)
        if (!g_hash_table_insert (texts, g_strdup (id->data),
                                  g_strdup (json_object_get_string_member (messages, id->data))))
          g_error ("%s: '%s' is also in another file", (char *)paths->pdata[i], (char *)id->data);
    }
  return texts;
}

static void
check_placeholders (const char *id, const char *text, const char *translation)
{
  g_autoptr (GRegex) placeholder = g_regex_new ("\\{\\w+(:[^{}]*)?\\}", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (placeholder, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *found = g_match_info_fetch (match, 0);

      if (strstr (translation, found) == NULL
          || !g_regex_match_simple ("^\\{\\w+(:(ms|%|bytes))?\\}$", found, 0, 0))
        {
          g_test_message ("%s: %s is malformed, or is not in both languages", id, found);
          g_test_fail ();
        }
    }
}

static void
check_text (gpointer id, gpointer text, gpointer other_language)
{
  const char *translation = g_hash_table_lookup (other_language, id);

  if (translation != NULL)
    check_placeholders (id, text, translation);
  else
    {
      g_test_message ("%s is not in both languages", (char *)id);
      g_test_fail ();
    }
}

static void
test_languages_have_the_same_ids_and_placeholders (void)
{
  g_autoptr (GHashTable) english = read_language ("en");
  g_autoptr (GHashTable) chinese = read_language ("zh");

  g_hash_table_foreach (english, check_text, chinese);
  g_hash_table_foreach (chinese, check_text, english);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/messages/languages-have-the-same-ids-and-placeholders",
                   test_languages_have_the_same_ids_and_placeholders);
  return g_test_run ();
}
