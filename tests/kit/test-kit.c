/* `msprof-host plugin`, as its user sees it. tests/kit/tutorial.sh tries the installed SDK. */
#include "tests/support/run.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define TEMPLATE "kit/template.so"

static void
assert_matches (const char *text, const char *pattern)
{
  if (!g_regex_match_simple (pattern, text, G_REGEX_DOTALL, 0))
    g_error ("no match for\n%s\nin\n%s", pattern, text);
}

/* Copies a built fixture to @dir as @name. The path lasts until the test ends. */
static const char *
place (const char *fixture, const char *dir, const char *name)
{
  g_autofree char *source = g_build_filename (MSP_TESTS_DIR, fixture, NULL);
  char *path = g_build_filename (dir, name, NULL);
  g_autofree char *bytes = NULL;
  gsize size_bytes;

  g_test_queue_free (path);
  g_assert_true (g_file_get_contents (source, &bytes, &size_bytes, NULL));
  g_assert_true (g_file_set_contents_full (path, bytes, (gssize)size_bytes, 0, 0644, NULL));
  return path;
}

static MspTestRun *
run_plugin (const char *const *arguments)
{
  g_autoptr (GPtrArray) command = g_ptr_array_new ();

  g_ptr_array_add (command, (gpointer)msp_test_program ());
  g_ptr_array_add (command, "plugin");
  for (; *arguments != NULL; arguments++)
    g_ptr_array_add (command, (gpointer)*arguments);
  g_ptr_array_add (command, NULL);
  return msp_test_run_command ((const char *const *)command->pdata, NULL);
}

#define PLUGIN(...) run_plugin ((const char *const[]){ __VA_ARGS__, NULL })

/* The failures under the heading that starts with @name, each on one line. */
static char *
failures_of (const char *output, const char *name)
{
  g_autoptr (GRegex) wrap = g_regex_new ("\n {10}", 0, 0, NULL);
  g_autofree char *unwrapped = g_regex_replace_literal (wrap, output, -1, 0, " ", 0, NULL);
  g_auto (GStrv) lines = g_strsplit (unwrapped, "\n", -1);
  g_autofree char *heading = g_strconcat (name, name[0] == '/' ? "" : " ", NULL);
  GString *failures = g_string_new (NULL);
  char **line = lines;

  while (*line != NULL && !g_str_has_prefix (*line, heading))
    line++;
  g_assert_nonnull (*line);
  for (line++; *line != NULL && **line == ' '; line++)
    if (g_str_has_prefix (*line, "  FAIL"))
      g_string_append_printf (failures, "%s\n", *line + 10);
  return g_string_free (failures, FALSE);
}

/* In the patterns, `~` is any text within a line. They must cover all failures of the analyzer. */
static void
test_check_finds_each_fault (void)
{
  static const char *const cases[][2] = {
    { "/", "loading: With --language zh~texts.json~\n"
           "loading: Mend its rule pack~pack.json~\n"
           "symbols: ~exports helper\\.~-fvisibility=hidden~\n"
           "symbols: ~g_ascii_digit_value~Link glib-2.0~\n" },
    { "sound", "" },
    { "bare", "~Set .version~\n~Set .summary~\n~Set .map or .reduce~\n~option fast a help~\n"
              "~fast is declared twice~\n~clutser, which is not installed~\n" },
    { "memory", "descriptor: ~memory.so registers this name too~\ntext: ~SIGSEGV~--in-process~\n" },
    { "gives-up", "text: It gave up: No licence\\. ~msp_skip~\n" },
    { "silent", "(~without saying why~\n)+" },
    { "picky", "" },
    { "text-only", "database: ~--format db~\ngpu: ~--format kineto~\n" },
    { "two-steps", "minimal: ~one step~\nsome-ranks: ~\nmany-ranks: ~\n(empty: ~\n)?" },
    { "by-rank", "some-ranks: ~index by profile->index~\n" },
    { "fixed-array", "many-ranks: ~rank 64~profile_count~\n" },
    { "first-row", "empty: ~Test a table's count~\npartial: ~move them to .needed_tables~\n" },
    { "rank-as-index", "partial: ~MSP_NULL_I32~\n" },
    { "every-part", "partial: ~result_table \\(\\) is NULL~\n" },
    { "adds-nulls", "nulls: ~table values, value: -92~steps.free_ns~MSP_NULL_I64~\n" },
    { "trusts-fallback", "nulls: ~SIGSEGV~several columns at once~\n" },
    { "fails-in-part", "text: ~a part failed \\(fails-in-part.rule~\n" },
    { "unsteady", "jobs: Two equal runs differ \\(table values, value~\n" },
    { "stateful", "jobs: --jobs 1 and --jobs 3 differ~static variables~\n" },
    { "undeclared", "declarations: ~table markers~\ndeclarations: ~table allocations~\n" },
    { "skims", "declarations: ~value: 1.0 / 0.0~Remove MSP_ANALYZER_SKIMS~\n" },
    { "findings", "~findings.lost~table details~\n~unfilled~\\{count\\}~\n"
                  "~untitled has no title~\n~in-ns claims~\n~diagnostic.findings.unworded~\n"
                  "declarations: ~results of cluster~optional_analyzers~\n" },
    { "blames-baseline", "text: ~add_finding: ~MSP_ROLE_TARGET~\n" },
  };
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *pack = msp_test_write_file (dir, "faulty.d/rules/pack.json", "{}");
  g_autofree char *texts = msp_test_write_file (dir, "faulty.d/messages/zh/texts.json", "{");
  g_autoptr (MspTestRun) run = PLUGIN ("check", place ("kit/faulty.so", dir, "faulty.so"));

  msp_test_assert_exit (run, 4);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *failures = failures_of (run->out, cases[i][0]);
      g_autoptr (GString) pattern = g_string_new (cases[i][1]);

      g_string_replace (pattern, "~", "[^\n]*", 0);
      g_string_append (g_string_prepend (pattern, "\\A"), "\\z");
      assert_matches (failures, pattern->str);
    }
  assert_matches (run->out, "\npicky 1\n( [^\n]*\n)*  untried [^\n]*Acme");
  assert_matches (run->out, "  ok +text: The chart findings.chart is left out");
}

static void
test_check_does_not_pass_what_never_ran (void)
{
  const char *file =
      place ("../plugins/kernel_bench/kernel_bench.so", msp_test_scratch_dir (), "kernel_bench.so");
  g_autofree char *input = msp_test_write_file (
      msp_test_scratch_dir (), "kernel_details.csv",
      "Name,Type,Accelerator Core,Start Time(us),Duration(us)\nAdd,Add,AI_CORE,1000,5\n");
  g_autoptr (MspTestRun) run = PLUGIN ("check", file, input);

  msp_test_assert_exit (run, 3);
  assert_matches (run->out, "input: skipped.*untried.*Not passed");
}

static void
test_unloadable_files_are_explained (void)
{
  static const char *const cases[][3] = {
    { "host/fixtures/newer-level.so", "needs API level 99", "level" },
    { "host/fixtures/no-symbol.so", "does not export msp_plugin", "MSP_DEFINE_PLUGIN" },
    { "host/fixtures/missing-function.so", "from_a_missing_library", "pkg-config" },
    { "kit/library-user.so", "libacme.so: cannot open", "ORIGIN" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *dir = msp_test_scratch_dir ();
      g_autoptr (MspTestRun) check = PLUGIN ("check", place (cases[i][0], dir, "acme.so"));
      g_autoptr (MspTestRun) list = PLUGIN ("list", "--plugin-path", dir);

      msp_test_assert_exit (check, 4);
      assert_matches (check->out, cases[i][2]);
      msp_test_assert_exit (list, 0);
      assert_matches (strstr (list->out, "Passed over:"), cases[i][1]);
    }
}

static void
test_list_and_help_show_an_analyzer (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *expected = g_strdup_printf (
      "PLUGIN_NAME 0.1 (runs by default)\n  Finds long gaps between kernels\n  File: %s\n"
      "  Needs the tables: kernels\n  --set PLUGIN_NAME.min_gap_us=NUMBER (default: 5000)\n"
      "      The shortest gap that counts\n",
      place (TEMPLATE, dir, "a.so"));
  g_autofree char *config =
      msp_test_write_file (dir, "c.json", "{\"PLUGIN_NAME\": {\"min_gap_us\": 7}}");
  g_autoptr (MspTestRun) all = PLUGIN ("list", "--plugin-path", dir);
  g_autoptr (MspTestRun) one =
      PLUGIN ("list", "PLUGIN_NAME", "--plugin-path", dir, "--config", config);
  g_autoptr (MspTestRun) help =
      msp_test_run ("--plugin-path", dir, "--plugins", "PLUGIN_NAME", "--help", NULL);
  g_autoptr (MspTestRun) unknown = PLUGIN ("list", "PLUGIN_NAME");

  g_assert_nonnull (strstr (all->out, expected));
  g_assert_null (strstr (all->out, "Passed over"));
  assert_matches (one->out, "\\APLUGIN_NAME .*default: 7\\).*counts\n\\z");
  g_assert_true (g_str_has_suffix (help->out, expected));
  msp_test_assert_exit (unknown, 2);
}

static void
test_list_says_why_files_are_passed_over (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *link = g_build_filename (dir, "b.so", NULL);
  g_autofree char *dangling = g_build_filename (dir, "c.so", NULL);

  place (TEMPLATE, dir, ".hidden.so");
  g_assert_no_errno (symlink (place (TEMPLATE, dir, "a.so"), link));
  g_assert_no_errno (symlink ("gone", dangling));
  g_free (msp_test_write_file (dir, "d.so/file", ""));
  place (TEMPLATE, dir, "e.so.1");
  g_free (msp_test_write_file (dir, "f\033[2J.so", "not a module"));
  g_free (msp_test_write_file (dir, "notes.txt", ""));

  g_autoptr (MspTestRun) run = PLUGIN ("list", "--plugin-path", dir);
  g_autoptr (MspTestRun) verbose = PLUGIN ("list", "-v", "--plugin-path", dir);

  assert_matches (run->out,
                  "hidden.so\n +Its name starts with a dot.*b.so\n +It is the same file"
                  ".*c.so\n +It cannot be read.*d.so\n +It is not a regular file"
                  ".*e.so.1\n +Its name does not end.*2J.so\n +the plugin cannot be used");
  g_assert_null (strchr (run->out, '\033'));
  g_assert_null (strstr (run->out, "notes.txt"));
  g_assert_nonnull (strstr (verbose->out, "notes.txt"));
}

/* Loading this fixture would crash, and the list would say that instead. */
static void
test_world_writable_places_are_refused (void)
{
  const char *dir = msp_test_scratch_dir ();
  const char *links = msp_test_scratch_dir ();
  const char *file = place ("host/fixtures/crashing-constructor.so", dir, "a.so");
  g_autofree char *link = g_build_filename (links, "a.so", NULL);
  g_autofree char *data = g_build_filename (dir, "a.d", NULL);
  const struct {
    const char *writable;
    int mode;
    const char *searched;
  } cases[] = { { file, 0666, dir },
                { dir, 0777, dir },
                { dir, 01777, dir },
                { dir, 0777, links },
                { data, 0777, dir } };

  g_assert_no_errno (g_mkdir (data, 0700));
  g_assert_no_errno (symlink (file, link));
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = g_path_get_basename (cases[i].writable);
      g_autofree char *expected = g_strdup_printf ("may write to [^ ]*/%s; .*chmod o-w", name);

      g_assert_no_errno (g_chmod (cases[i].writable, cases[i].mode));

      g_autoptr (MspTestRun) run = PLUGIN ("list", "--plugin-path", cases[i].searched);

      assert_matches (run->out, expected);
      g_assert_no_errno (g_chmod (cases[i].writable, 0700));
    }
}

static void
test_name_registered_twice_is_an_error (void)
{
  const char *dir = msp_test_scratch_dir ();
  const char *first = place (TEMPLATE, dir, "a.so");
  const char *second = place (TEMPLATE, dir, "b.so");
  g_autoptr (MspTestRun) run = PLUGIN ("list", "--plugin-path", dir);

  msp_test_assert_exit (run, 2);
  g_assert_nonnull (strstr (run->err, first));
  g_assert_nonnull (strstr (run->err, second));
}

static void
test_new_writes_a_project_and_overwrites_nothing (void)
{
  static const char *const refusals[][2] = {
    { "acme", "exists" },      { "../up", "cannot be" }, { "9lives", "cannot be" },
    { "memory", "installed" }, { "chips", "section" },   { "test", "keeps the name" },
  };
  g_autofree char *origin = g_get_current_dir ();
  g_autofree char *source = NULL;
  guint n_lines = 0;

  g_assert_no_errno (g_chdir (msp_test_scratch_dir ()));

  g_autoptr (MspTestRun) run = PLUGIN ("new", "acme");

  msp_test_assert_exit (run, 0);
  g_assert_true (g_file_get_contents ("acme/acme.c", &source, NULL, NULL));
  g_assert_nonnull (strstr (source, ".name = \"acme\""));
  g_assert_null (strstr (source, "PLUGIN_NAME"));
  for (const char *at = source; (at = strchr (at, '\n')) != NULL; at++)
    n_lines++;
  g_assert_cmpuint (n_lines, <, 60);
  for (gsize i = 0; i < G_N_ELEMENTS (refusals); i++)
    {
      g_autoptr (MspTestRun) refused = PLUGIN ("new", refusals[i][0]);

      msp_test_assert_exit (refused, 2);
      assert_matches (refused->err, refusals[i][1]);
    }
  g_assert_no_errno (g_chdir (origin));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  /* meson points it at the library that must be missing. */
  g_unsetenv ("LD_LIBRARY_PATH");
  g_test_add_func ("/kit/check-finds-each-fault", test_check_finds_each_fault);
  g_test_add_func ("/kit/check-does-not-pass-what-never-ran",
                   test_check_does_not_pass_what_never_ran);
  g_test_add_func ("/kit/unloadable-files-are-explained", test_unloadable_files_are_explained);
  g_test_add_func ("/kit/list-and-help-show-an-analyzer", test_list_and_help_show_an_analyzer);
  g_test_add_func ("/kit/list-says-why-files-are-passed-over",
                   test_list_says_why_files_are_passed_over);
  g_test_add_func ("/kit/world-writable-places-are-refused",
                   test_world_writable_places_are_refused);
  g_test_add_func ("/kit/name-registered-twice-is-an-error",
                   test_name_registered_twice_is_an_error);
  g_test_add_func ("/kit/new-writes-a-project-and-overwrites-nothing",
                   test_new_writes_a_project_and_overwrites_nothing);
  return g_test_run ();
}
