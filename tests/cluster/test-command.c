/* `msprof-host cluster`: its flags, its folder and its exit status. */
#include "tests/cluster/output-cells.h"
#include "tests/support/support.h"

#include <unistd.h>

#define FOLDER "cluster_analysis_output"
#define TIME_FILE "cluster_communication.json "
#define MATRIX_FILE "cluster_communication_matrix.json "
#define STEADY_FILES "cluster_step_trace_time.csv communication_group.json"

static const char *
make_job (MspSampleFormat format, const char *name)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = 3;
  options.layers = 1;

  g_autoptr (MspSample) job = msp_sample_new (&options, NULL);

  return write_sample (job, format, name);
}

static void
assert_output (MspTestRun *given, const char *names)
{
  g_autoptr (MspTestRun) run = given;
  g_autofree char *found = list_output (run);

  msp_test_assert_exit (run, 0);
  g_assert_cmpstr (found, ==, names);
}

static void
assert_refused (MspTestRun *given, int exit_status, const char *cause)
{
  g_autoptr (MspTestRun) run = given;

  msp_test_assert_exit (run, exit_status);
  if (strstr (run->err, cause) == NULL)
    g_error ("'%s' is not in: %s", cause, run->err);
}

static gboolean
exists (const char *dir, const char *relative_path)
{
  g_autofree char *path = g_build_filename (dir, relative_path, NULL);

  return g_file_test (path, G_FILE_TEST_EXISTS);
}

static void
test_each_mode_leaves_only_its_own_files (void)
{
  const char *job = make_job (MSP_SAMPLE_TEXT, "job.zip");
  const char *out = msp_test_scratch_dir ();

  g_free (msp_test_write_file (out, FOLDER "/Recipe/old.csv", ""));
  g_free (msp_test_write_file (out, "notes.txt", ""));
  assert_output (msp_test_run ("cluster", "-d", job, "-o", out, NULL),
                 TIME_FILE MATRIX_FILE STEADY_FILES);
  assert_output (msp_test_run ("cluster", "-m", "communication_time", "-d", job, "-o", out, NULL),
                 TIME_FILE STEADY_FILES);
  assert_output (msp_test_run ("cluster", "--mode=communication_matrix", job, "-o", out, NULL),
                 MATRIX_FILE STEADY_FILES);
  g_assert_true (exists (out, "notes.txt"));
}

static void
test_database_starts_afresh (void)
{
  const char *job = make_job (MSP_SAMPLE_DB, "job");
  const char *out = msp_test_scratch_dir ();

  g_free (msp_test_write_file (out, FOLDER "/cluster_analysis.db", "not a database"));
  g_free (msp_test_write_file (out, FOLDER "/cluster_analysis.db-wal", "nor a log"));
  assert_output (msp_test_run ("cluster", "-d", job, "-o", out, NULL), "cluster_analysis.db");

  g_autoptr (MspTestRun) run =
      msp_test_run ("cluster", "-m", "communication_time", "-d", job, "-o", out, NULL);
  g_autoptr (Cells) cells = cells_of_run (run);

  g_assert_cmpuint (cells_count (cells, "ClusterCommunicationBandwidth/*"), >, 0);
  g_assert_cmpuint (cells_count (cells, "ClusterCommunicationMatrix/*"), ==, 0);
}

static void
test_export_type_text_gives_csv_files (void)
{
  const char *out = msp_test_scratch_dir ();

  assert_output (msp_test_run ("cluster", "-d", make_job (MSP_SAMPLE_DB, "job"), "--export_type",
                               "text", "-o", out, NULL),
                 "CommMatrixSum CommunicationTimeSum cluster_analysis.db");
  g_assert_true (exists (out, FOLDER "/CommunicationTimeSum/cluster_communication_bandwidth.csv"));
}

static void
test_ranks_and_step_are_chosen (void)
{
  const char *job = make_job (MSP_SAMPLE_DB, "job");
  g_autoptr (MspTestRun) some = msp_test_run ("cluster", "--profiling_path", job, "--rank_list",
                                              "0,2", "--step_id", "2", "--jobs", "1", NULL);
  g_autoptr (MspTestRun) all =
      msp_test_run ("cluster", "-d", job, "--rank_list", "all", "--step_id", "-1", NULL);
  g_autoptr (Cells) some_cells = cells_of_run (some);
  g_autoptr (Cells) all_cells = cells_of_run (all);

  g_assert_cmpuint (cells_count (some_cells, "ClusterStepTraceTime/*/step"), ==, 2);
  g_assert_cmpstr (cells_text (some_cells, "ClusterStepTraceTime/2|rank|2/index"), ==, "2");
  g_assert_cmpuint (cells_count (some_cells, "Cluster*/step1|*"), ==, 0);
  g_assert_cmpuint (cells_count (all_cells, "ClusterStepTraceTime/*/step"), ==, 9);
}

static double
recoverable_us (const MspTestRun *run)
{
  JsonObject *finding = msp_test_finding (run, "cluster.late-rank");

  g_assert_nonnull (finding);
  g_assert_cmpint (json_node_get_int (msp_test_evidence (finding, "late_rank")), ==, 2);
  return json_object_get_double_member (finding, "recoverable_us");
}

static const char *
late_rank_remedy (const MspTestRun *run)
{
  return json_object_get_string_member (msp_test_finding (run, "cluster.late-rank"), "remedy");
}

static void
test_unread_clock_is_not_ruled_out (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.fault.name = "low-frequency";

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  g_autoptr (MspTestRun) run = msp_test_run (
      "cluster", "-d", write_sample (sample, MSP_SAMPLE_DB, "job"), "--format", "json", NULL);

  g_assert_nonnull (strstr (late_rank_remedy (run), "a lower AI Core clock is not ruled out"));
}

static void
test_too_few_ranks_give_no_files (void)
{
  const char *job = make_job (MSP_SAMPLE_DB, "job");

  assert_output (msp_test_run ("cluster", "-d", job, "--min_ranks", "3", NULL),
                 "cluster_analysis.db");
  assert_output (msp_test_run ("cluster", "-d", job, "--min_ranks", "4", NULL), "");
}

static void
test_verdict_holds_without_host_events (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = 4;
  options.fault.name = "slow-dataloader";
  options.fault.rank = 2;

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  const char *job = write_sample (sample, MSP_SAMPLE_DB, "job");
  g_autoptr (MspTestRun) quick = msp_test_run ("cluster", "-d", job, "--format", "json", NULL);
  g_autoptr (MspTestRun) full =
      msp_test_run ("cluster", "-d", job, "--format", "json", "--plugins", "cluster", NULL);
  g_autoptr (Cells) quick_cells = cells_of_run (quick);
  g_autoptr (Cells) full_cells = cells_of_run (full);

  g_assert_nonnull (strstr (quick->out, "cluster.late-rank"));
  g_assert_nonnull (strstr (late_rank_remedy (quick), "run msprof-host INPUT"));
  g_assert_null (strstr (late_rank_remedy (full), "msprof-host"));
  g_assert_cmpfloat_with_epsilon (recoverable_us (quick) / recoverable_us (full), 1, 0.02);
  cells_assert_equal (quick_cells, full_cells);
}

static void
test_unknown_flags_only_warn (void)
{
  g_autoptr (MspTestRun) run =
      msp_test_run ("cluster", "--top_num", "5", "--force", "--parallel_mode", "concurrent", "-d",
                    make_job (MSP_SAMPLE_TEXT, "job"), NULL);

  msp_test_assert_exit (run, 0);
  g_assert_nonnull (strstr (run->err, "'top_num' is unknown"));
  g_assert_null (strstr (run->err, "'force'"));
}

static void
test_agent_gets_only_json (void)
{
  g_autoptr (MspTestRun) good =
      msp_test_run ("cluster", "--agent", "-d", make_job (MSP_SAMPLE_TEXT, "job"), NULL);
  g_autoptr (MspTestRun) bad = msp_test_run ("cluster", "--agent", "-d", "no-such-job", NULL);

  msp_test_assert_exit (good, 0);
  g_assert_cmpstr (good->out, ==,
                   "{\"status\":\"success\",\"code\":0,\"message\":{},\"suggestion\":\"\"}\n");
  g_assert_cmpint (bad->exit_status, !=, 0);
  g_assert_true (g_str_has_prefix (bad->out, "{\"status\":\"error\",\"code\":1,"));
  g_assert_nonnull (strstr (bad->out, "no-such-job"));
}

static void
test_host_without_uid_goes_by_name (void)
{
  g_autofree char *path = msp_test_shared_path ("profiles/prof-mul-db-and-text");

  if (path == NULL)
    return;

  g_autoptr (MspTestRun) run = msp_test_run ("cluster", "-d", path, NULL);
  g_autoptr (Cells) cells = cells_of_run (run);

  g_assert_cmpuint (cells_count (cells, "HostInfo/*/hostName"), ==, 1);
  g_assert_cmpuint (cells_count (cells, "RankDeviceMap/*/hostUid"), ==, 1);
}

static void
test_wrong_usage_is_refused (void)
{
  const char *job = make_job (MSP_SAMPLE_TEXT, "job");

  assert_refused (msp_test_run ("cluster", "-m", "all", NULL), 2, "with -d");
  assert_refused (msp_test_run ("cluster", "-d", job, "-m", NULL), 2, "--mode needs a value");
  assert_refused (msp_test_run ("cluster", "-d", job, "-m", "al", NULL), 2, "'al'");
  assert_refused (msp_test_run ("cluster", "-d", job, "--export_type", "xls", NULL), 2,
                  "not one of db|text|notebook");
  assert_refused (msp_test_run ("cluster", "-d", job, "--layout", "xls", NULL), 4,
                  "layout takes auto, text or db");
}

static MspTestRun *
run_in (const char *dir, const char *job)
{
  const char *command[] = { "env", "-C", dir, msp_test_program (), "cluster", "-d", job, NULL };

  return msp_test_run_command (command, dir);
}

static void
test_input_is_never_written (void)
{
  const char *job = make_job (MSP_SAMPLE_TEXT, "job");

  assert_output (run_in (msp_test_scratch_dir (), job), TIME_FILE MATRIX_FILE STEADY_FILES);
  assert_refused (run_in (job, "."), 2, "choose another with -o");
  assert_refused (msp_test_run ("cluster", "-d", job, "-o", job, NULL), 2, "lies in the input");
  g_assert_false (exists (job, FOLDER));
}

static void
test_input_is_never_erased (void)
{
  const char *job = make_job (MSP_SAMPLE_TEXT, FOLDER "/job");
  g_autofree char *folder = g_path_get_dirname (job);
  g_autofree char *out = g_path_get_dirname (folder);

  assert_refused (msp_test_run ("cluster", "-d", job, "-o", out, NULL), 3, "holds an input");
  g_assert_true (exists (folder, "job"));
}

static void
link_in (const char *dir, const char *relative_path, const char *target)
{
  g_autofree char *path = g_build_filename (dir, relative_path, NULL);

  g_assert_no_errno (symlink (target, path));
}

static void
test_erasing_follows_no_link (void)
{
  const char *job = make_job (MSP_SAMPLE_DB, "job");
  const char *elsewhere = msp_test_scratch_dir ();
  const char *linked = msp_test_scratch_dir ();
  const char *holder = msp_test_scratch_dir ();

  g_free (msp_test_write_file (elsewhere, "precious", ""));
  g_free (msp_test_write_file (holder, FOLDER "/old", ""));
  link_in (linked, FOLDER, elsewhere);
  link_in (holder, FOLDER "/link", elsewhere);
  assert_refused (msp_test_run ("cluster", "-d", job, "-o", linked, NULL), 3, "through a link");
  assert_output (msp_test_run ("cluster", "-d", job, "-o", holder, NULL), "cluster_analysis.db");
  g_assert_true (exists (elsewhere, "precious"));
}

static void
test_failure_keeps_the_earlier_files (void)
{
  const char *out = msp_test_scratch_dir ();
  g_autofree char *host_only = msp_test_write_file (
      msp_test_scratch_dir (), "host.pt.trace.json",
      "{\"schemaVersion\": 1, \"traceEvents\": [{\"ph\": \"X\", \"cat\": \"cpu_op\", "
      "\"name\": \"aten::mm\", \"pid\": 1, \"tid\": 1, \"ts\": 10, \"dur\": 5}]}");

  g_free (msp_test_write_file (out, FOLDER "/earlier", ""));
  assert_refused (msp_test_run ("cluster", "-d", "no-such-folder", "-o", out, NULL), 3,
                  "no-such-folder");
  assert_refused (msp_test_run ("cluster", "-d", host_only, "-o", out, NULL), 3,
                  "neither step times nor communication");
  g_assert_true (exists (out, FOLDER "/earlier"));
}

static void
test_help_lists_both_kinds_of_flags (void)
{
  g_autoptr (MspTestRun) run = msp_test_run ("cluster", "--help", NULL);

  msp_test_assert_exit (run, 0);
  g_assert_nonnull (strstr (run->out, "-d, --profiling_path"));
  g_assert_nonnull (strstr (run->out, "--jobs"));
  g_assert_null (strstr (run->out, "cli."));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cluster/command/each-mode-leaves-only-its-own-files",
                   test_each_mode_leaves_only_its_own_files);
  g_test_add_func ("/cluster/command/database-starts-afresh", test_database_starts_afresh);
  g_test_add_func ("/cluster/command/export-type-text-gives-csv-files",
                   test_export_type_text_gives_csv_files);
  g_test_add_func ("/cluster/command/ranks-and-step-are-chosen", test_ranks_and_step_are_chosen);
  g_test_add_func ("/cluster/command/unknown-flags-only-warn", test_unknown_flags_only_warn);
  g_test_add_func ("/cluster/command/wrong-usage-is-refused", test_wrong_usage_is_refused);
  g_test_add_func ("/cluster/command/input-is-never-written", test_input_is_never_written);
  g_test_add_func ("/cluster/command/input-is-never-erased", test_input_is_never_erased);
  g_test_add_func ("/cluster/command/erasing-follows-no-link", test_erasing_follows_no_link);
  g_test_add_func ("/cluster/command/failure-keeps-the-earlier-files",
                   test_failure_keeps_the_earlier_files);
  g_test_add_func ("/cluster/command/help-lists-both-kinds-of-flags",
                   test_help_lists_both_kinds_of_flags);
  g_test_add_func ("/cluster/command/verdict-holds-without-host-events",
                   test_verdict_holds_without_host_events);
  g_test_add_func ("/cluster/command/unread-clock-is-not-ruled-out",
                   test_unread_clock_is_not_ruled_out);
  g_test_add_func ("/cluster/command/too-few-ranks-give-no-files",
                   test_too_few_ranks_give_no_files);
  g_test_add_func ("/cluster/command/agent-gets-only-json", test_agent_gets_only_json);
  g_test_add_func ("/cluster/command/host-without-uid-goes-by-name",
                   test_host_without_uid_goes_by_name);
  return g_test_run ();
}
