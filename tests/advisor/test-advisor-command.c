/* `msprof-host advisor`, with msprof-analyze's flags and files. */
#include "expect.h"

#include "core/parse/xlsx.h"
#include "sdk/sample/sample.h"
#include "tests/support/support.h"

#include <string.h>

#define STAMP "[0-9]{14}"

static char *
write_job (const char *fault, int rank_count)
{
  MspSampleOptions options = msp_sample_defaults ();
  char *path = g_build_filename (msp_test_scratch_dir (), "job", NULL);

  options.fault.name = fault;
  options.ranks = rank_count;

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  g_assert_true (msp_sample_write (sample, MSP_SAMPLE_TEXT, path, NULL));
  return path;
}

/* The path of the file in the output's @folder whose name fits @pattern, or NULL. */
static char *
find_file (const MspTestRun *run, const char *folder, const char *pattern)
{
  g_autofree char *dir = g_build_filename (run->output_dir, folder, NULL);
  g_autoptr (GDir) listing = g_dir_open (dir, 0, NULL);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    if (g_regex_match_simple (pattern, name, G_REGEX_ANCHORED, 0))
      return g_build_filename (dir, name, NULL);
  return NULL;
}

static gboolean
has_file (const MspTestRun *run, const char *folder, const char *pattern)
{
  g_autofree char *path = find_file (run, folder, pattern);

  return path != NULL;
}

/* As CSV text; NULL if there is no such sheet. */
static char *
read_sheet (const MspTestRun *run, const char *name)
{
  MspLimits limits = MSP_DEFAULT_LIMITS;
  g_autofree char *path = find_file (run, "log", "mstt_advisor_" STAMP "\\.xlsx$");
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, NULL);
  g_autoptr (MspXlsx) book = msp_xlsx_new (bytes, &limits, NULL);

  for (guint i = 0; i < msp_xlsx_sheet_count (book); i++)
    if (g_str_equal (msp_xlsx_sheet_name (book, i), name))
      {
        g_autoptr (GInputStream) stream = msp_xlsx_open_sheet (book, i);
        g_autoptr (GDataInputStream) text = g_data_input_stream_new (stream);

        return g_data_input_stream_read_upto (text, "", 1, NULL, NULL, NULL);
      }
  return NULL;
}

static void
test_writes_the_peers_files (void)
{
  g_autofree char *job = write_job ("gc", 2);
  g_autoptr (MspTestRun) run =
      msp_test_run ("advisor", "all", "-d", job, "-l", "en", "-cv", "8.0.RC1", "-tv", "2.1.0",
                    "--force", "--format", "json", NULL);
  JsonObject *finding = expect_finding (run, "gc");
  g_autofree char *problems = read_sheet (run, "problems");
  g_autofree char *details = read_sheet (run, "GC Analysis");
  g_autofree char *income = g_strdup_printf ("%d.", (int)recoverable_us (finding));

  g_assert_true (has_file (run, ".", "mstt_advisor_" STAMP "\\.html$"));
  g_assert_true (has_file (run, "cluster_analysis_output", "cluster_step_trace_time.csv"));
  g_assert_null (strstr (run->err, "option.unknown"));

  g_strdelimit (problems, "\"", ' ');
  g_assert_true (g_regex_match_simple (
      "category\\W+description\\W+suggestion\\W+problem count\\W+total_time\\(us\\)\\W+time ratio"
      "\\W+income\\(us\\)\\W+income ratio\\W+Overall Summary",
      problems, 0, 0));
  g_assert_nonnull (strstr (problems, json_object_get_string_member (finding, "title")));
  g_assert_nonnull (strstr (problems, income));
  g_assert_nonnull (strstr (details, "pause_us"));
}

static void
test_any_run_can_name_the_files (void)
{
  g_autofree char *job = write_job (NULL, 1);
  g_autoptr (MspTestRun) plain = msp_test_run ("--plugins=advisor-files", job, NULL);
  g_autoptr (MspTestRun) named =
      msp_test_run ("--plugins=advisor-files", "--set=advisor-files.stamp=nightly", job, NULL);
  g_autoptr (MspTestRun) astray =
      msp_test_run ("--plugins=advisor-files", "--set=advisor-files.stamp=a/b", job, NULL);

  msp_test_assert_exit (astray, 4);
  g_assert_nonnull (strstr (astray->err, "advisor-files.stamp"));
  g_assert_true (has_file (plain, "log", "mstt_advisor_result\\.xlsx$"));
  g_assert_true (has_file (named, "log", "mstt_advisor_nightly\\.xlsx$"));
}

static void
test_groups_select_the_rules (void)
{
  g_autofree char *job = write_job ("aicpu", 1);
  g_autoptr (MspTestRun) computation =
      msp_test_run ("advisor", "computation", "-d", job, "--format", "json", NULL);
  g_autoptr (MspTestRun) schedule =
      msp_test_run ("advisor", "schedule", "-d", job, "--format", "json", "-l", "cn", NULL);
  const char *title =
      json_object_get_string_member (expect_finding (schedule, "overall-summary"), "title");

  expect_finding (computation, "aicpu");
  expect_silence (computation, "slow-dataloader", "disabled");
  expect_silence (computation, "gc", "disabled");
  expect_silence (schedule, "aicpu", "disabled");
  expect_silence (schedule, "gc", "clear");
  g_assert_false (g_str_is_ascii (title));
  g_assert_false (has_file (schedule, ".", "cluster_analysis_output"));
}

static void
test_baseline_is_compared (void)
{
  g_autofree char *base = write_job (NULL, 1);
  g_autofree char *job = write_job ("slow-kernel", 1);
  g_autoptr (MspTestRun) run = msp_test_run ("advisor", "all", "-d", job, "-bp", base, NULL);

  msp_test_assert_exit (run, 0);

  g_autofree char *problems = read_sheet (run, "problems");
  g_assert_nonnull (strstr (problems, "compare."));
  g_assert_nonnull (strstr (problems, "MatMulV2"));
}

static void
test_agent_gets_the_sheets_and_no_files (void)
{
  g_autofree char *job = write_job ("slow-dataloader", 1);
  g_autoptr (MspTestRun) run = msp_test_run ("advisor", "all", "-d", job, "--agent", NULL);
  g_autoptr (JsonNode) line = json_from_string (run->out, NULL);

  msp_test_assert_exit (run, 0);
  g_assert_nonnull (line);
  g_assert_cmpstr (json_object_get_string_member (json_node_get_object (line), "status"), ==,
                   "success");

  JsonObject *message = json_object_get_object_member (json_node_get_object (line), "message");
  JsonObject *problems = json_object_get_object_member (message, "problems");
  g_assert_cmpstr (
      json_array_get_string_element (json_object_get_array_member (problems, "headers"), 0), ==,
      "category");
  g_assert_nonnull (strstr (run->out, "num_workers"));
  g_assert_false (has_file (run, ".", "."));
}

static void
test_tuning_file (void)
{
  g_autofree char *path = msp_test_shared_path ("profiles/alexnet-db-l2/rank0_ascend_pt");

  if (path == NULL)
    return;

  g_autoptr (MspTestRun) run = msp_test_run ("advisor", "computation", "-d", path, NULL);
  g_autofree char *file = find_file (run, ".", "operator_tuning_file_" STAMP "\\.cfg$");
  g_autoptr (JsonParser) parser = json_parser_new ();

  g_assert_true (json_parser_load_from_file (parser, file, NULL));

  JsonArray *names = json_object_get_array_member (
      json_node_get_object (json_parser_get_root (parser)), "tune_ops_name");
  g_assert_cmpuint (json_array_get_length (names), >=, 5);
}

static void
test_wrong_usage (void)
{
  g_autoptr (MspTestRun) no_group = msp_test_run ("advisor", "-d", ".", NULL);
  g_autoptr (MspTestRun) no_input = msp_test_run ("advisor", "all", NULL);
  g_autoptr (MspTestRun) nothing =
      msp_test_run ("advisor", "all", "-d", msp_test_scratch_dir (), NULL);
  g_autoptr (MspTestRun) help = msp_test_run ("advisor", "--help", NULL);

  msp_test_assert_exit (no_group, 2);
  msp_test_assert_exit (no_input, 2);
  msp_test_assert_exit (nothing, 3);
  msp_test_assert_exit (help, 0);
  g_assert_null (strstr (help->out, "cli.advisor"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/command/writes-the-peers-files", test_writes_the_peers_files);
  g_test_add_func ("/command/any-run-can-name-the-files", test_any_run_can_name_the_files);
  g_test_add_func ("/command/groups-select-the-rules", test_groups_select_the_rules);
  g_test_add_func ("/command/baseline-is-compared", test_baseline_is_compared);
  g_test_add_func ("/command/agent-gets-the-sheets-and-no-files",
                   test_agent_gets_the_sheets_and_no_files);
  g_test_add_func ("/command/tuning-file", test_tuning_file);
  g_test_add_func ("/command/wrong-usage", test_wrong_usage);
  return g_test_run ();
}
