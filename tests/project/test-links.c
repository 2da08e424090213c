/* Follows every link of the READMEs and the manual that stays within the tree. */
#include "tests/support/support.h"

#include <string.h>

static char *
strip (const char *pattern, const char *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);

  return g_regex_replace_literal (regex, text, -1, 0, "", 0, NULL);
}

/* The first group of each match in the page, leaving out its blocks of code. */
static GPtrArray *
list_matches (const char *pattern, const char *path)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *text = NULL;
  GPtrArray *found = g_ptr_array_new_with_free_func (g_free);

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));

  g_autofree char *prose = strip ("(?s)^ *```.*?^ *```", text);

  for (g_regex_match (regex, prose, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    g_ptr_array_add (found, g_match_info_fetch (match, 1));
  return found;
}

/* As GitHub spells a heading. */
static gboolean
has_anchor (const char *path, const char *anchor)
{
  g_autoptr (GPtrArray) headings = list_matches ("^#+ (.*)$", path);

  for (guint i = 0; i < headings->len; i++)
    {
      g_autofree char *words = strip ("[^\\w -]", headings->pdata[i]);
      g_autofree char *spelling = g_strdelimit (g_utf8_strdown (words, -1), " ", '-');

      if (g_str_equal (spelling, anchor))
        return TRUE;
    }
  return FALSE;
}

static gboolean
leads_somewhere (const char *page, const char *link)
{
  const char *anchor = strchr (link, '#');
  g_autofree char *dir = g_path_get_dirname (page);
  g_autofree char *name = g_strndup (link, strcspn (link, "#"));
  g_autofree char *target = name[0] != '\0' ? g_build_filename (dir, name, NULL) : g_strdup (page);

  return g_file_test (target, G_FILE_TEST_EXISTS)
         && (anchor == NULL || has_anchor (target, anchor + 1));
}

/* Of the pages directly in @dir. Returns how many links were followed. */
static guint
list_broken_links (const char *dir, GString *broken)
{
  g_autoptr (GDir) listing = g_dir_open (dir, 0, NULL);
  guint count = 0;

  for (const char *name; (name = g_dir_read_name (listing)) != NULL;)
    {
      if (!g_str_has_suffix (name, ".md"))
        continue;

      g_autofree char *page = g_build_filename (dir, name, NULL);
      g_autoptr (GPtrArray) links = list_matches ("\\]\\(([^:) ]+)\\)", page);

      for (guint i = 0; i < links->len; i++)
        if (!leads_somewhere (page, links->pdata[i]))
          g_string_append_printf (broken, "%s: %s\n", name, (char *)links->pdata[i]);
      count += links->len;
    }
  return count;
}

static void
test_all_lead_somewhere (void)
{
  g_autoptr (GString) broken = g_string_new (NULL);

  g_assert_cmpuint (list_broken_links (MSP_SOURCE_ROOT, broken), >, 0);
  g_assert_cmpuint (list_broken_links (MSP_SOURCE_ROOT "/docs", broken), >, 0);
  g_assert_cmpstr (broken->str, ==, "");
}

static void
test_broken_ones_are_found (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autoptr (GString) broken = g_string_new (NULL);

  g_free (msp_test_write_file (dir, "b.md", "## The `a.json` file\n```sh\n# Remark\n```\n"));
  g_free (msp_test_write_file (dir, "a.md",
                               "# 手册\n[1](#手册) [2](b.md#the-ajson-file) [3](https://x.test)\n"
                               "[4](c.md) [5](b.md#remark) [6](#the-ajson-file)\n"));
  g_assert_cmpuint (list_broken_links (dir, broken), ==, 5);
  g_assert_cmpstr (broken->str, ==, "a.md: c.md\na.md: b.md#remark\na.md: #the-ajson-file\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/links/all-lead-somewhere", test_all_lead_somewhere);
  g_test_add_func ("/links/broken-ones-are-found", test_broken_ones_are_found);
  return g_test_run ();
}
