/* Holds the source tree and the build to their layering. */
#include "tests/support/support.h"

#include <string.h>

/* Each may include itself and those before it. */
static const char *const layers[] = {
  "sdk/",      "core/base/", "core/bundle/", "core/parse/", "core/model/", "core/readers/",
  "core/sql/", "core/host/", "core/report/", "core/live/",  "core/cli/",   "core/mpi/",
};

/* What a vendor compiles, who may not have GLib. */
static const char *const plugin_side[] = { "plugins/", "sdk/include/", "sdk/lib/", "sdk/monitor/" };
static const char *const glib_headers[] = { "glib", "gio/", "gmodule", "gobject/", "json-glib/" };
static const char *const outside_the_layers[] = { "plugins/", "tests/" };

static int
find_prefix (const char *text, const char *const *prefixes, gsize count)
{
  for (gsize i = 0; i < count; i++)
    if (g_str_has_prefix (text, prefixes[i]))
      return (int)i;
  return -1;
}

#define FIND_PREFIX(text, prefixes) find_prefix (text, prefixes, G_N_ELEMENTS (prefixes))

/* Why @file may not include @header, or NULL if it may. */
static const char *
objection (const char *file, const char *header)
{
  if (strstr (header, "../") != NULL)
    return "a path with .. hides which layer it reaches";
  if (FIND_PREFIX (file, plugin_side) >= 0 && FIND_PREFIX (header, glib_headers) >= 0)
    return "plugins are built without GLib";
  if (FIND_PREFIX (header, outside_the_layers) >= 0)
    return "plugins and tests are not libraries";
  if (g_str_has_prefix (file, "plugins/"))
    return g_str_has_prefix (header, "core/") ? "plugins use only the SDK" : NULL;
  if (FIND_PREFIX (file, layers) < 0)
    return "its folder is missing from the list of layers";
  if (FIND_PREFIX (header, layers) > FIND_PREFIX (file, layers))
    return "that is a later layer";
  return NULL;
}

typedef struct {
  const char *root;
  GString *objections;
  guint include_count;
} Survey;

static void
survey_file (Survey *survey, const char *file, const char *path)
{
  g_autoptr (GRegex) directive =
      g_regex_new ("^\\s*#\\s*include\\s*[<\"]([^>\"]+)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autofree char *text = NULL;
  g_autoptr (GMatchInfo) match = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  for (g_regex_match (directive, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *header = g_match_info_fetch (match, 1);
      const char *reason = objection (file, header);

      survey->include_count++;
      if (reason != NULL)
        g_string_append_printf (survey->objections, "%s includes %s: %s\n", file, header, reason);
    }
}

static void
survey_tree (Survey *survey, const char *relative_path)
{
  g_autofree char *path = g_build_filename (survey->root, relative_path, NULL);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);

  if (g_str_has_suffix (path, ".c") || g_str_has_suffix (path, ".h"))
    survey_file (survey, relative_path, path);
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *child = g_build_filename (relative_path, name, NULL);

      survey_tree (survey, child);
    }
}

static void
test_tree_obeys_the_layers (void)
{
  g_autoptr (GString) objections = g_string_new (NULL);
  Survey survey = { MSP_SOURCE_ROOT, objections };

  survey_tree (&survey, "sdk");
  survey_tree (&survey, "core");
  survey_tree (&survey, "plugins");
  g_assert_cmpuint (survey.include_count, >, 0);
  g_assert_cmpstr (objections->str, ==, "");
}

static void
test_breaches_are_found (void)
{
  static const char *const breaches[][2] = {
    { "core/parse/a.c", "#include \"core/model/model.h\"" },
    { "core/base/deep/a.h", "/* x */\n#  include <core/cli/options.h>" },
    { "core/base/a.c", "#include \"../host/host.h\"" },
    { "core/unlisted/a.c", "#include <stdio.h>" },
    { "core/cli/a.c", "#include \"plugins/advisor/rules.h\"" },
    { "sdk/sample/a.c", "#include \"core/base/error.h\"" },
    { "sdk/lib/a.c", "#include <gio/gio.h>" },
    { "plugins/x/a.c", "#include \"core/base/error.h\"" },
    { "plugins/x/a.c", "#include <glib.h>" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (breaches); i++)
    {
      g_autoptr (GString) objections = g_string_new (NULL);
      Survey survey = { msp_test_scratch_dir (), objections };

      g_free (msp_test_write_file (survey.root, breaches[i][0], breaches[i][1]));
      survey_tree (&survey, "");
      g_assert_true (g_str_has_prefix (objections->str, breaches[i][0]));
    }
}

static char *
ask_ninja (const char *tool, char **arguments)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  char *output = NULL;
  int status = -1;

  g_strv_builder_add (builder, MSP_NINJA);
  g_strv_builder_add (builder, "-t");
  g_strv_builder_add (builder, tool);
  for (; *arguments != NULL; arguments++)
    g_strv_builder_add (builder, *arguments);

  g_auto (GStrv) command = g_strv_builder_end (builder);

  g_assert_true (
      g_spawn_sync (MSP_BUILD_ROOT, command, NULL, 0, NULL, NULL, &output, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  return output;
}

static char **
list_matches (const char *pattern, const char *text)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GPtrArray *found = g_ptr_array_new ();

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    g_ptr_array_add (found, g_match_info_fetch (match, 0));
  g_ptr_array_add (found, NULL);
  return (char **)g_ptr_array_free (found, FALSE);
}

/* What of core/ or GLib is named in any command that goes into @targets. Everything of core/ is
 * compiled into the build folder's core/, and every other source into a folder of its target. */
static char **
list_host_ingredients (char **targets)
{
  g_autofree char *commands = ask_ninja ("commands", targets);

  return list_matches ("[ ,=](-L)?core/\\S*|\\S*_core_\\S*\\.o|libglib-2\\.0\\S*|-lglib-2\\.0",
                       commands);
}

static void
test_plugins_link_nothing_of_the_host (void)
{
  g_autofree char *targets = ask_ninja ("targets", (char *[]){ "all", NULL });
  g_auto (GStrv) plugins = list_matches ("^plugins/\\S*\\.so(?=:)", targets);
  g_auto (GStrv) of_plugins = list_host_ingredients (plugins);
  g_auto (GStrv) of_host = list_host_ingredients ((char *[]){ "msprof-host", NULL });

  g_assert_true (g_strv_contains ((const char *const *)plugins, "plugins/advisor/advisor.so"));
  g_assert_cmpstr (of_plugins[0], ==, NULL);
  g_assert_true (g_strv_contains ((const char *const *)of_host, " core/base/libmsp-base.a"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/includes/tree-obeys-the-layers", test_tree_obeys_the_layers);
  g_test_add_func ("/includes/breaches-are-found", test_breaches_are_found);
  g_test_add_func ("/includes/plugins-link-nothing-of-the-host",
                   test_plugins_link_nothing_of_the_host);
  return g_test_run ();
}
