/* Keeps the generated pages of the manual true. With --refresh it rewrites them instead. */
#include "core/base/catalogue.h"
#include "core/base/locations.h"
#include "core/sql/manual.h"
#include "tests/sql/codes.h"

#include <string.h>

#define GENERATED_MARK "refresh-manual`. -->\n"

static MspCatalogue *
load_shipped_texts (void)
{
  const char *dirs[] = { msp_locations_config_dirs ()[0], NULL };
  g_autoptr (GError) error = NULL;
  MspCatalogue *catalogue = msp_catalogue_load (dirs, "en", &error);

  g_assert_no_error (error);
  return catalogue;
}

static char *
read_page (const char *name)
{
  g_autofree char *path = g_build_filename (MSP_SOURCE_ROOT, "docs", name, NULL);
  char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static void
collect_id (gpointer id, G_GNUC_UNUSED gpointer text, gpointer ids)
{
  *(GList **)ids = g_list_prepend (*(GList **)ids, id);
}

static void
append_codes (GString *page, const MspCatalogue *catalogue, const char *prefix)
{
  g_autoptr (GRegex) field = g_regex_new ("\\{(\\w+)[^{}]*\\}", 0, 0, NULL);
  g_autoptr (GRegex) markup = g_regex_new ("[|*<]", 0, 0, NULL);
  g_autoptr (GList) ids = NULL;

  msp_catalogue_foreach (catalogue, collect_id, (gpointer)&ids);
  ids = g_list_sort (ids, (GCompareFunc)strcmp);
  for (const GList *id = ids; id != NULL; id = id->next)
    if (g_str_has_prefix (id->data, prefix))
      {
        const char *pattern = msp_catalogue_lookup (catalogue, id->data);
        g_autofree char *plain = g_regex_replace (markup, pattern, -1, 0, "\\\\\\0", 0, NULL);
        g_autofree char *text = g_regex_replace (field, plain, -1, 0, "*\\1*", 0, NULL);

        g_string_append_printf (page, "| `%s` | %s |\n", (char *)id->data + strlen (prefix),
                                g_strdelimit (text, "\n", ' '));
      }
}

static char *
make_diagnostics_page (void)
{
  g_autoptr (MspCatalogue) catalogue = load_shipped_texts ();
  g_autofree char *old = read_page ("diagnostics.md");
  const char *mark = strstr (old, GENERATED_MARK);

  g_assert_nonnull (mark);

  GString *page = g_string_new_len (old, mark - old + (gssize)strlen (GENERATED_MARK));

  g_string_append (page, "\n## Fatal errors\n\n| Code | Meaning |\n|---|---|\n");
  append_codes (page, catalogue, "error.");
  g_string_append (page, "\n## Warnings and notes\n\nWords in italics stand for values.\n\n"
                         "| Code | Message |\n|---|---|\n");
  append_codes (page, catalogue, "diagnostic.");
  return g_string_free (page, FALSE);
}

static const struct {
  const char *name;
  char *(*make) (void);
} pages[] = {
  { "model.md", msp_sql_describe_schema },
  { "diagnostics.md", make_diagnostics_page },
};

static void
test_pages_are_fresh (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      g_autofree char *committed = read_page (pages[i].name);
      g_autofree char *fresh = pages[i].make ();

      if (!g_str_equal (committed, fresh))
        {
          g_printerr ("docs/%s is stale: run `ninja -C build refresh-manual`\n", pages[i].name);
          g_test_fail ();
        }
    }
}

static void
assert_known (const MspCatalogue *catalogue, const char *code, const char *place)
{
  g_autofree char *id = g_strconcat ("diagnostic.", code, NULL);
  g_autofree char *other_id = g_strconcat ("error.", code, NULL);

  if (msp_catalogue_lookup (catalogue, id) == NULL
      && msp_catalogue_lookup (catalogue, other_id) == NULL)
    {
      g_printerr ("%s uses the code %s, but config/messages has no \"%s\"\n", place, code, id);
      g_test_fail ();
    }
}

static void
test_codes_in_the_source_have_texts (void)
{
  g_autoptr (MspCatalogue) catalogue = load_shipped_texts ();
  g_autoptr (GHashTable) sources = codes_read_sources (MSP_SOURCE_ROOT);
  g_autoptr (GHashTable) uses = codes_find_uses (sources);
  GHashTableIter iter;
  gpointer code;
  gpointer file;

  /* One of each way to use a code, lest the search go blind unnoticed. */
  g_assert_true (g_hash_table_contains (uses, "capture.ranks-absent"));
  g_assert_true (g_hash_table_contains (uses, "host.missing-baseline-data"));
  g_assert_true (g_hash_table_contains (uses, "input.not-found"));
  for (g_hash_table_iter_init (&iter, uses); g_hash_table_iter_next (&iter, &code, &file);)
    assert_known (catalogue, code, file);
}

static void
test_search_tells_codes_from_other_names (void)
{
  g_autoptr (GHashTable) sources = g_hash_table_new (g_str_hash, g_str_equal);

  g_hash_table_insert (sources, "a.h", "void warn (Reader *self,\n const char *code, int n);");
  g_hash_table_insert (sources, "a.c",
                       "warn (get (a, \"not.this\"), x ? \"a.one\" : \"a.two\", f (\"nor.this\"));"
                       "code = \"a.three\"; open (\"a.csv\");"
                       "struct { const char *code; int n; } t[] = { { \"a.four\", 1 } };");

  g_autoptr (GHashTable) uses = codes_find_uses (sources);

  g_assert_cmpuint (g_hash_table_size (uses), ==, 4);
  g_assert_cmpstr (g_hash_table_lookup (uses, "a.two"), ==, "a.c");
  g_assert_true (g_hash_table_contains (uses, "a.four"));
}

static void
test_codes_in_the_prose_exist (void)
{
  g_autoptr (MspCatalogue) catalogue = load_shipped_texts ();
  g_autoptr (GRegex) quoted = g_regex_new ("`([a-z]+\\.[a-z-]+)`", 0, 0, NULL);
  g_autofree char *page = read_page ("diagnostics.md");
  g_autoptr (GMatchInfo) match = NULL;

  *strstr (page, GENERATED_MARK) = '\0';
  g_assert_true (g_regex_match (quoted, page, 0, &match));
  for (; g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_autofree char *code = g_match_info_fetch (match, 1);

      if (!g_str_equal (code, "report.json"))
        assert_known (catalogue, code, "docs/diagnostics.md");
    }
}

static int
refresh (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      g_autofree char *path = g_build_filename (MSP_SOURCE_ROOT, "docs", pages[i].name, NULL);
      g_autofree char *text = pages[i].make ();
      g_autoptr (GError) error = NULL;

      g_file_set_contents (path, text, -1, &error);
      g_assert_no_error (error);
    }
  return 0;
}

int
main (int argc, char **argv)
{
  if (g_strcmp0 (argv[1], "--refresh") == 0)
    return refresh ();

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/manual/pages-are-fresh", test_pages_are_fresh);
  g_test_add_func ("/manual/codes-in-the-source-have-texts", test_codes_in_the_source_have_texts);
  g_test_add_func ("/manual/search-tells-codes-from-other-names",
                   test_search_tells_codes_from_other_names);
  g_test_add_func ("/manual/codes-in-the-prose-exist", test_codes_in_the_prose_exist);
  return g_test_run ();
}
