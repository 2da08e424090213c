#include "core/base/config.h"
#include "tests/cli/schema-check.h"
#include "tests/support/run.h"
#include "tests/support/support.h"

#define PROBE "--plugin-path", PROBE_DIR, "--plugins"

/* Two kernels of 40 and 20 us in a span of 120 us. */
#define TRACE_WITHOUT_END                                                                          \
  "[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":5,\"tid\":0,"                                  \
  "\"args\":{\"name\":\"Ascend Hardware\"}},"                                                      \
  "{\"ph\":\"X\",\"name\":\"MatMul\",\"pid\":5,\"tid\":2,\"ts\":\"1000\",\"dur\":40,"              \
  "\"args\":{\"Task Type\":\"AI_CORE\"}},"                                                         \
  "{\"ph\":\"X\",\"name\":\"Add\",\"pid\":5,\"tid\":2,\"ts\":\"1100\",\"dur\":20,"                 \
  "\"args\":{\"Task Type\":\"AI_CORE\"}}"

/* Two ranks, in a folder whose name is not ASCII. */
static const char *
make_bundle (const char *trace)
{
  char *bundle = g_build_filename (msp_test_scratch_dir (), "数据 1", NULL);

  for (guint rank = 0; rank < 2; rank++)
    {
      g_autofree char *dir =
          g_strdup_printf ("%s/host_%u_20250101000000000_ascend_pt", bundle, rank);
      g_autofree char *name = g_strdup_printf ("profiler_info_%u.json", rank);
      g_autofree char *info = g_strdup_printf ("{\"rank_id\": %u}", rank);

      g_free (msp_test_write_file (dir, name, info));
      g_free (msp_test_write_file (dir, "ASCEND_PROFILER_OUTPUT/trace_view.json", trace));
    }
  g_test_queue_free (bundle);
  return bundle;
}

static const char *
sound_bundle (void)
{
  return make_bundle (TRACE_WITHOUT_END "]");
}

static double
probe_time_us (const MspTestRun *run)
{
  msp_test_assert_exit (run, 0);
  return json_object_get_double_member (msp_test_finding (run, "probe.slow"), "recoverable_us");
}

static void
assert_one_line_error (const MspTestRun *run, int exit_status, const char *part)
{
  msp_test_assert_exit (run, exit_status);
  g_assert_cmpstr (strstr (run->err, part) != NULL ? part : run->err, ==, part);
  g_assert_cmpstr (strchr (run->err, '\n'), ==, "\n");
  g_assert_cmpstr (run->out, ==, "");
  g_assert_false (g_file_test (run->output_dir, G_FILE_TEST_IS_DIR));
}

static void
test_a_bundle_becomes_a_report (void)
{
  g_autoptr (MspTestRun) run = msp_test_run (PROBE, "probe", sound_bundle (), NULL);
  g_autofree char *page = g_build_filename (run->output_dir, "report.html", NULL);

  g_assert_cmpfloat (probe_time_us (run), ==, 2000);
  g_assert_cmpint (
      json_node_get_int (msp_test_cell (msp_test_table (run, "probe", "counts"), 1, "kernels")), ==,
      2);
  g_assert_true (g_str_has_prefix (run->out, "Whole span 0.120 ms: compute 50.0%"));
  g_assert_nonnull (strstr (run->out, "1. 2.000 ms  medium  (probe.slow, ranks 0,1)"));
  g_assert_nonnull (strstr (run->out, page));
  g_assert_true (g_file_test (page, G_FILE_TEST_IS_REGULAR));
}

static void
test_options_reach_the_run (void)
{
  const char *bundle = sound_bundle ();
  g_autofree char *config =
      msp_test_write_file (msp_test_scratch_dir (), "c.json", "{\"probe\": {\"cost_us\": 7}}");
  g_autoptr (MspTestRun) configured =
      msp_test_run (PROBE, "probe", "--config", config, "--ranks", "0", bundle, NULL);
  g_autoptr (MspTestRun) overridden =
      msp_test_run ("analyze", PROBE, "probe", "--set", "probe.cost_us=9", "--config", config,
                    "--language", "zh", "--memory-budget", "0", bundle, NULL);

  g_assert_cmpfloat (probe_time_us (configured), ==, 7);
  g_assert_cmpfloat (probe_time_us (overridden), ==, 18);
  g_assert_nonnull (strstr (overridden->out, "主要发现"));

  g_autoptr (MspTestRun) refused = msp_test_run ("--language", "zh", "--ranks", "99", bundle, NULL);

  g_assert_nonnull (strstr (refused->err, "采集包含 rank 0"));
}

static void
test_wrong_usage_is_status_2 (void)
{
  static const char *const cases[][3] = {
    { "--plugins", "nope", "advisor" },
    { "--plugins", "", "--plugins" },
    { "--format", "json,pdf", "'pdf'" },
    { "--fail-on", "grave", "'grave'" },
    { "--language", "fr", "'fr'" },
    { "--jobs", "0", "--jobs" },
    { "--capture", "last", "--capture" },
    { "--ranks", "3-1", "--ranks" },
    { "--steps", "x", "--steps" },
    { "--memory-budget", "2X", "'2X'" },
    { "--memory-budget", "99999999999T", "--memory-budget" },
    { "--limit", "depth=1", "json-depth" },
    { "--set", "advisor", "advisor" },
    { "--config", "/no/such.json", "/no/such.json" },
    { "--plugin-path", "/no/such", "/no/such" },
    { "--frobnicate", "--strict", "--frobnicate" },
  };
  const char *bundle = sound_bundle ();
  g_autofree char *inside = g_build_filename (bundle, "out", NULL);
  g_autoptr (MspTestRun) into_input = msp_test_run (bundle, "-o", inside, NULL);
  g_autoptr (MspTestRun) without_input = msp_test_run ("--strict", NULL);

  assert_one_line_error (into_input, 2, "lies in the input");
  assert_one_line_error (without_input, 2, "--help");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspTestRun) run = msp_test_run (cases[i][0], cases[i][1], bundle, NULL);

      assert_one_line_error (run, 2, cases[i][2]);
    }
}

static void
test_unusable_input_or_output_is_status_3 (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autofree char *empty = msp_test_write_file (dir, "empty.zip", "");
  g_autofree char *foreign = msp_test_write_file (dir, "letter.txt", "Dear reader,\n");
  const char *inputs[] = { "/no/such.zip", msp_test_scratch_dir (), empty, foreign };
  g_autoptr (MspTestRun) onto_file = msp_test_run (sound_bundle (), "-o", foreign, NULL);
  g_autoptr (MspTestRun) limited = msp_test_run ("--limit", "json-depth=1", sound_bundle (), NULL);

  assert_one_line_error (onto_file, 3, foreign);
  assert_one_line_error (limited, 3, "trace_view.json");
  for (guint i = 0; i < G_N_ELEMENTS (inputs); i++)
    {
      g_autoptr (MspTestRun) run = msp_test_run (inputs[i], NULL);

      assert_one_line_error (run, 3, inputs[i]);
    }
}

static void
test_damage_warns_and_fails_only_if_strict (void)
{
  const char *bundle = make_bundle (TRACE_WITHOUT_END);
  g_autoptr (MspTestRun) lenient = msp_test_run (PROBE, "probe", bundle, NULL);
  g_autoptr (MspTestRun) strict = msp_test_run (PROBE, "probe", "--strict", bundle, NULL);
  g_autoptr (MspTestRun) sound = msp_test_run (PROBE, "probe", "--strict", sound_bundle (), NULL);

  msp_test_assert_exit (lenient, 0);
  g_assert_nonnull (msp_test_diagnostic (lenient, "json.cut-short"));
  g_assert_nonnull (strstr (lenient->err, "[json.cut-short]"));
  msp_test_assert_exit (strict, 3);
  g_assert_nonnull (strstr (strict->err, "[json.cut-short]"));
  g_assert_null (strict->report);
  msp_test_assert_exit (sound, 0);
}

static void
test_findings_and_failures_set_the_status (void)
{
  static const struct {
    const char *plugins;
    const char *fail_on;
    int exit_status;
  } cases[] = {
    { "probe", "high", 0 },
    { "probe", "medium", 1 },
    { "probe", "low", 1 },
    { "probe,broken", "low", 4 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspTestRun) run = msp_test_run (PROBE, cases[i].plugins, "--fail-on",
                                                 cases[i].fail_on, sound_bundle (), NULL);

      msp_test_assert_exit (run, cases[i].exit_status);
      g_assert_nonnull (msp_test_finding (run, "probe.slow"));
      g_assert_cmpint (strstr (run->err, "broken failed: it is broken") != NULL, ==,
                       cases[i].exit_status == 4);
    }
}

static GBytes *
read_output (const MspTestRun *run, const char *name)
{
  g_autofree char *path = g_build_filename (run->output_dir, name, NULL);
  char *contents = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (path, &contents, &size, NULL));
  return g_bytes_new_take (contents, size);
}

static void
test_every_format_is_the_same_whatever_the_jobs (void)
{
  static const char *const names[] = { "report.json", "report.html", "report.md",
                                       "report.xlsx", "report.db",   "csv/probe_counts.csv" };
  const char *formats = "--format=json,html,markdown,xlsx,sqlite,csv";
  const char *bundle = sound_bundle ();
  g_autoptr (MspTestRun) one =
      msp_test_run (PROBE, "probe,advisor", formats, "-j", "1", bundle, NULL);
  g_autoptr (MspTestRun) four =
      msp_test_run (PROBE, "probe,advisor", formats, "-j", "4", bundle, NULL);

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (GBytes) first = read_output (one, names[i]);
      g_autoptr (GBytes) second = read_output (four, names[i]);

      g_assert_true (g_bytes_equal (first, second));
    }
}

static void
test_help_and_version_need_no_input (void)
{
  g_autoptr (MspTestRun) help = msp_test_run ("--help", NULL);
  g_autoptr (MspTestRun) version = msp_test_run ("--version", NULL);

  msp_test_assert_exit (help, 0);
  g_assert_nonnull (strstr (help->out, "--baseline=PATH"));
  g_assert_null (strstr (help->out, "cli.")); /* an id without a text */
  msp_test_assert_exit (version, 0);
  g_assert_true (g_regex_match_simple ("^msprof-host \\d+\\.\\d+\\.\\d+$", version->out, 0, 0));
}

static void
test_help_gives_the_commands_own_defaults (void)
{
  static const char *const commands[] = { "advisor", "cluster", "compare" };

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autoptr (MspTestRun) help = msp_test_run (commands[i], "--help", NULL);

      msp_test_assert_exit (help, 0);
      g_assert_null (strstr (help->out, "msprof-report"));
      g_assert_null (strstr (help->out, "default: json,html"));
    }
}

static void
test_usage_line_starts_with_the_command (void)
{
  g_autoptr (MspTestRun) help = msp_test_run ("--help", NULL);
  g_autofree char *list = g_strdup (strstr (help->out, " analyze, ") + strlen (" analyze, "));
  g_auto (GStrv) commands = g_strsplit (g_strchomp (list), ", ", -1);

  g_assert_true (g_strv_contains ((const char *const *)commands, "sql"));
  for (gsize i = 0; commands[i] != NULL; i++)
    {
      const char *const command[] = { msp_test_program (), commands[i], "--help", NULL };
      g_autoptr (MspTestRun) run = msp_test_run_command (command, NULL);
      g_autofree char *expected = g_strdup_printf ("Usage:\n  msprof-host %s ", commands[i]);
      g_autofree char *start = g_strndup (run->out, strlen (expected));

      g_assert_cmpstr (start, ==, expected);
    }
}

static void
test_help_lists_no_option_that_is_refused (void)
{
  static const char *const cases[][2] = {
    { "export", "--baseline=x" }, { "import", "--baseline=x" }, { "inspect", "--baseline=x" },
    { "watch", "--redact" },      { "watch", "--capture=0" },   { "watch", "--steps=1" },
    { "capture", "--capture=0" }, { "capture", "--steps=1" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = g_strndup (cases[i][1], strcspn (cases[i][1], "="));
      g_autofree char *line = g_strconcat ("\n  ", name, NULL);
      g_autoptr (MspTestRun) help = msp_test_run_command (
          (const char *[]){ msp_test_program (), cases[i][0], "--help", NULL }, NULL);
      g_autoptr (MspTestRun) run = msp_test_run_command (
          (const char *[]){ msp_test_program (), cases[i][0], cases[i][1], NULL }, NULL);

      g_assert_nonnull (strstr (help->out, "\n  --ranks"));
      g_assert_null (strstr (help->out, line));
      msp_test_assert_exit (run, 2);
      g_assert_nonnull (strstr (run->err, name + strlen ("--")));
    }
}

static void
test_advisor_has_one_language_option (void)
{
  g_autoptr (MspTestRun) help = msp_test_run ("advisor", "all", "-l", "cn", "--help", NULL);
  g_autoptr (MspTestRun) run = msp_test_run ("advisor", "all", "-l", "cn", "-d", "/no/such", NULL);

  g_assert_true (strstr (help->out, "--language=") == g_strrstr (help->out, "--language="));
  g_assert_true (g_regex_match_simple ("--language=en\\|cn\\|zh .*\\p{Han}", help->out, 0, 0));
  assert_one_line_error (run, 3, "不存在");
}

static void
assert_schema_holds (const char *schema_path, JsonObject *report)
{
  g_autoptr (JsonObject) schema = msp_config_read_object (schema_path, NULL);
  g_autoptr (JsonNode) document = json_node_init_object (json_node_alloc (), report);
  JsonArray *findings = json_object_get_array_member (report, "findings");

  g_assert_cmpstr (find_schema_violation (schema, document), ==, NULL);
  json_object_set_string_member (json_array_get_object_element (findings, 0), "severity", "dire");
  g_assert_cmpstr (find_schema_violation (schema, document), ==, "severity");
}

/* Installing under another root is the same as moving the prefix there. */
static void
test_a_moved_installation_works_and_keeps_its_schema (void)
{
  const char *root = msp_test_scratch_dir ();
  g_autofree char *build = g_path_get_dirname (msp_test_program ());
  g_autofree char *program = g_build_filename (root, INSTALLED_BIN, "msprof-host", NULL);
  g_autofree char *data = g_build_filename (root, INSTALLED_DATA, NULL);
  g_autofree char *schema = g_build_filename (data, "report.schema.json", NULL);
  g_autofree char *out = g_build_filename (root, "out", NULL);
  const char *install[] = {
    "meson", "install", "--no-rebuild", "-C", build, "--destdir", root, NULL
  };
  const char *analyze[] = { program, PROBE, "probe,broken,advisor,compare",
                            "-o",    out,   make_bundle (TRACE_WITHOUT_END),
                            NULL };
  g_autoptr (MspTestRun) installation = msp_test_run_command (install, NULL);

  msp_test_assert_exit (installation, 0);
  g_free (msp_test_write_file (data, "config/probe.json", "{\"cost_us\": 3}"));

  g_autoptr (MspTestRun) run = msp_test_run_command (analyze, out);

  msp_test_assert_exit (run, 4);
  g_assert_cmpstr (json_object_get_string_member (msp_test_plugin (run, "advisor"), "status"), ==,
                   "ok");
  g_assert_cmpfloat (
      json_object_get_double_member (msp_test_finding (run, "probe.slow"), "recoverable_us"), ==,
      6);
  assert_schema_holds (schema, run->report);
}

static void
test_slips_of_the_hand (void)
{
  const char *bundle = sound_bundle ();
  g_autofree char *inner = g_build_filename (bundle, "host_0_20250101000000000_ascend_pt", NULL);
  g_autoptr (MspTestRun) mistyped = msp_test_run ("inpsect", bundle, NULL);
  g_autoptr (MspTestRun) absent = msp_test_run ("profile", NULL);
  g_autoptr (MspTestRun) twice = msp_test_run (PROBE, "probe", "-j2", bundle, inner, NULL);

  assert_one_line_error (mistyped, 2, "did you mean 'inspect'?");
  assert_one_line_error (absent, 3, "profile: No such file");
  msp_test_assert_exit (twice, 0);
  g_assert_cmpstr (twice->err, ==, "");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/command-line/a-bundle-becomes-a-report", test_a_bundle_becomes_a_report);
  g_test_add_func ("/command-line/options-reach-the-run", test_options_reach_the_run);
  g_test_add_func ("/command-line/wrong-usage-is-status-2", test_wrong_usage_is_status_2);
  g_test_add_func ("/command-line/unusable-input-or-output-is-status-3",
                   test_unusable_input_or_output_is_status_3);
  g_test_add_func ("/command-line/damage-warns-and-fails-only-if-strict",
                   test_damage_warns_and_fails_only_if_strict);
  g_test_add_func ("/command-line/findings-and-failures-set-the-status",
                   test_findings_and_failures_set_the_status);
  g_test_add_func ("/command-line/every-format-is-the-same-whatever-the-jobs",
                   test_every_format_is_the_same_whatever_the_jobs);
  g_test_add_func ("/command-line/help-and-version-need-no-input",
                   test_help_and_version_need_no_input);
  g_test_add_func ("/command-line/help-gives-the-commands-own-defaults",
                   test_help_gives_the_commands_own_defaults);
  g_test_add_func ("/command-line/usage-line-starts-with-the-command",
                   test_usage_line_starts_with_the_command);
  g_test_add_func ("/command-line/help-lists-no-option-that-is-refused",
                   test_help_lists_no_option_that_is_refused);
  g_test_add_func ("/command-line/advisor-has-one-language-option",
                   test_advisor_has_one_language_option);
  g_test_add_func ("/command-line/a-moved-installation-works-and-keeps-its-schema",
                   test_a_moved_installation_works_and_keeps_its_schema);
  g_test_add_func ("/command-line/slips-of-the-hand", test_slips_of_the_hand);
  return g_test_run ();
}
