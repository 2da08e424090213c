#include "tests/mpi/machines.h"

#include <string.h>

#define WITH_ROAMER "prof -o $out --format json --plugin-path $roamer --plugins "
#define WITH_CLUSTER "prof -o $out --format json --plugins cluster"

static void
write_text_job (void)
{
  MspSampleOptions options = job_options ();

  write_job (&options, MSP_SAMPLE_TEXT, "all/prof");
}

/* Returns the job's run. */
static MspTestRun *
compare_with_one_host (const char *dirs, const char *arguments)
{
  g_autoptr (MspTestRun) host = run_one_host (arguments);
  MspTestRun *job = run_on_machines (LAUNCH_SOCKETS, dirs, arguments);

  assert_same_output (job, host);
  return job;
}

static void
assert_same_as_one_host (const char *dirs, const char *arguments)
{
  g_autoptr (MspTestRun) job = compare_with_one_host (dirs, arguments);

  msp_test_assert_exit (job, 0);
}

static void
assert_fails (const MspTestRun *run, int exit_status, const char *text)
{
  const char *found = strstr (run->err, text);

  msp_test_assert_exit (run, exit_status);
  g_assert_nonnull (found);
  g_assert_null (strstr (found + 1, text));
  g_assert_false (g_file_test (run->output_dir, G_FILE_TEST_EXISTS));
}

static JsonArray *
profiles_of (const MspTestRun *run)
{
  return json_object_get_array_member (run->report, "profiles");
}

/* `snoop` counts what a worker has inherited of MPI. */
static void
test_same_report (void)
{
  static const char arguments[] =
      "prof -o $out --verbose --plugin-path $roamer --plugins advisor,cluster,compare,memory,snoop";
  static const struct {
    const char *dirs;
    guint n_machines;
    guint n_elsewhere;
  } layouts[] = { { "0", 1, 0 }, { "0 1", 2, 2 }, { "0 1 2 3", 4, 3 }, { "all all", 1, 2 } };

  if (!enter_scratch (LAUNCH_MPIRUN))
    return;
  write_text_job ();

  g_autoptr (MspTestRun) host = run_one_host (arguments);

  g_assert_nonnull (msp_test_finding (host, "cluster.late-rank"));
  for (gsize i = 0; i < G_N_ELEMENTS (layouts); i++)
    {
      deal_out (layouts[i].n_machines);

      g_autoptr (MspTestRun) job = run_on_machines (LAUNCH_MPIRUN, layouts[i].dirs, arguments);

      assert_same_output (job, host);
      g_assert_cmpuint (read_traffic (job).n_elsewhere, ==, layouts[i].n_elsewhere);
    }
}

/* There are enough ranks for tables to be fetched ahead. */
static void
test_little_travels (void)
{
  MspSampleOptions options = job_options ();

  enter_scratch (LAUNCH_SOCKETS);
  options.ranks = 16;
  options.layers = 2;
  write_job (&options, MSP_SAMPLE_TEXT, "all/prof");

  g_autoptr (MspTestRun) size =
      msp_test_run_command ((const char *const[]){ "du", "-sb", "all", NULL }, NULL);
  g_autoptr (MspTestRun) job =
      compare_with_one_host ("all all all", "prof -o $out --format json --verbose");
  guint64 input_bytes = g_ascii_strtoull (size->out, NULL, 10);
  Traffic traffic = read_traffic (job);

  g_test_message ("%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " bytes travelled",
                  traffic.total_bytes, input_bytes);
  g_assert_nonnull (msp_test_finding (job, "cluster.late-rank"));
  g_assert_cmpuint (traffic.n_elsewhere, >=, 10);
  g_assert_cmpuint (traffic.n_opened, <=, 3);
  g_assert_cmpuint (traffic.total_bytes * 10, <, input_bytes);
}

/* The budget leaves no room in memory, and has every call asked for singly. */
static void
test_reduce_opens_on_demand (void)
{
  enter_scratch (LAUNCH_SOCKETS);
  write_text_job ();
  deal_out (2);
  shell ("mv 0/prof/* 1/prof; mv \"$(dirname 1/prof/*/profiler_info_0.json)\" 0/prof");

  g_autoptr (MspTestRun) job =
      compare_with_one_host ("0 1", WITH_ROAMER "opener --verbose --memory-budget 0");
  JsonObject *sums = msp_test_table (job, "opener", "sums");

  g_assert_cmpint (json_node_get_int (msp_test_cell (sums, 0, "first")), >, 0);
  g_assert_cmpint (json_node_get_int (msp_test_cell (sums, 0, "second")), >, 0);
  g_assert_cmpuint (read_traffic (job).n_elsewhere, ==, 3);
  g_assert_cmpuint (read_traffic (job).n_opened, ==, 2);
}

/* Loose traces are shared out too, and the folder is known under another path. */
static void
test_common_folder_is_shared_out (void)
{
  MspSampleOptions options = job_options ();
  g_autoptr (GHashTable) hosts = g_hash_table_new (NULL, NULL);

  enter_scratch (LAUNCH_SOCKETS);
  write_job (&options, MSP_SAMPLE_KINETO, "prof");

  g_autoptr (MspTestRun) job =
      run_launcher (LAUNCH_SOCKETS, "-np 3 $program " WITH_ROAMER "snoop,locator : "
                                    "-np 1 $program $here/prof --plugin-path $roamer");

  msp_test_assert_exit (job, 0);
  g_assert_cmpuint (json_array_get_length (profiles_of (job)), ==, 4);
  g_assert_null (msp_test_diagnostic (job, "input.no-profile"));
  for (guint row = 0; row < 4; row++)
    {
      JsonNode *host = msp_test_cell (msp_test_table (job, "locator", "hosts"), row, "first");

      g_hash_table_add (hosts, GINT_TO_POINTER (json_node_get_int (host)));
      g_assert_cmpint (
          json_node_get_int (msp_test_cell (msp_test_table (job, "snoop", "strays"), row, "first")),
          ==, 0);
    }
  g_assert_cmpuint (g_hash_table_size (hosts), ==, 4);
}

static void
test_copies_count_once (void)
{
  enter_scratch (LAUNCH_SOCKETS);
  write_text_job ();
  deal_out (2);
  shell ("cp -R 0/prof/* 1/prof");
  assert_same_as_one_host ("0 1", WITH_CLUSTER);

  /* Unless one host would see both. */
  shell ("mkdir all/prof/again; cp -R 0/prof/* all/prof/again");
  assert_same_as_one_host ("all all", WITH_CLUSTER);
}

static void
test_one_path_on_each_machine (void)
{
  enter_scratch (LAUNCH_SOCKETS);
  write_text_job ();
  shell ("for rank in 0 1; do mkdir $rank; mv \"$(dirname all/prof/*/profiler_info_$rank.json)\" "
         "$rank/prof; done");

  g_autoptr (MspTestRun) job = run_on_machines (LAUNCH_SOCKETS, "0 1", WITH_CLUSTER);

  g_assert_cmpuint (json_array_get_length (profiles_of (job)), ==, 2);
  g_assert_true (
      g_str_has_suffix (json_object_get_string_member (
                            json_array_get_object_element (profiles_of (job), 1), "source"),
                        "#1:prof"));
}

/* Each machine has a part of both captures, of which the newer lacks rank 0. Only machine 1 has the
 * baseline. */
static void
test_choices_span_the_job (void)
{
  static const char *const choices[] = { "--ranks 1-3 --steps 2", "--ranks 0 --baseline base" };
  MspSampleOptions options = job_options ();

  enter_scratch (LAUNCH_SOCKETS);
  write_job (&options, MSP_SAMPLE_TEXT, "all/prof");
  options.start_time_s += 600;
  options.withheld = (const int[]){ 0 };
  options.n_withheld = 1;
  write_job (&options, MSP_SAMPLE_TEXT, "all/prof");
  deal_out (2);
  options = job_options ();
  options.fault.name = NULL;
  write_job (&options, MSP_SAMPLE_TEXT, "all/base");
  shell ("cp -R all/base 1");
  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    {
      g_autofree char *arguments = g_strconcat (WITH_CLUSTER ",compare ", choices[i], NULL);

      assert_same_as_one_host ("0 1", arguments);
    }
}

/* Machine 1 has a newer profile that was never exported, and machine 2 only a cut archive. */
static void
test_damage_is_a_warning (void)
{
  enter_scratch (LAUNCH_SOCKETS);
  write_text_job ();
  shell ("truncate -s 5000 all/prof/*_40100_*/*/kernel_details.csv");
  deal_out (2);
  shell (
      "raw=prof/w_1_20400101000000000_ascend_pt/FRAMEWORK; for at in all 1; do mkdir -p $at/$raw; "
      "echo raw > $at/$raw/torch.op_mark; done; mkdir -p 2/prof; tar -cz 0 | head -c 100 > "
      "2/prof/cut.tgz");
  assert_same_as_one_host ("0 1", WITH_CLUSTER);

  g_autoptr (MspTestRun) job = run_on_machines (LAUNCH_SOCKETS, ". 0 1 2", WITH_CLUSTER);
  g_autoptr (MspTestRun) strict = run_on_machines (LAUNCH_SOCKETS, "0 2", WITH_CLUSTER " --strict");

  msp_test_assert_exit (job, 0);
  g_assert_nonnull (msp_test_finding (job, "cluster.late-rank"));
  g_assert_nonnull (msp_test_diagnostic (job, "capture.newest-unusable"));
  g_assert_nonnull (strstr (job->err, "kernel_details.csv"));
  g_assert_nonnull (strstr (job->err, "cut.tgz"));
  g_assert_nonnull (strstr (job->err, "Process 0 on"));
  g_assert_nonnull (strstr (job->err, "Process 3 on"));
  g_assert_null (strstr (job->err, "Process 1 on"));
  assert_fails (strict, 3, "[input.damaged]");
}

static void
test_failing_analyzer (void)
{
  enter_scratch (LAUNCH_SOCKETS);
  write_text_job ();
  deal_out (2);

  g_autoptr (MspTestRun) job = compare_with_one_host ("0 1", WITH_ROAMER "crasher,opener");

  msp_test_assert_exit (job, 4);
  g_assert_nonnull (strstr (job->err, "SIGFPE"));
}

static void
test_copies_of_databases (void)
{
  MspSampleOptions options = job_options ();

  enter_scratch (LAUNCH_SOCKETS);
  options.pipeline_parallel = 2;
  write_job (&options, MSP_SAMPLE_DB, "all/prof");
  deal_out (2);
  assert_same_as_one_host ("all all", "cluster -m p2p_pairing -d prof -o $out");

  g_autoptr (MspTestRun) copying =
      run_on_machines (LAUNCH_SOCKETS, "0 1", "cluster -m p2p_pairing -d prof -o $out");

  assert_fails (copying, 2, "use a common folder");
}

static void
test_refusals (void)
{
  static const struct {
    const char *line;
    int exit_status;
    const char *text;
  } cases[] = {
    { "-np 2 $program all absent -o $out", 3, "[input.not-found]" },
    { "-np 2 $program all --no-such-flag", 2, "no-such-flag" },
    { "-np 2 $program all --redact -o $out", 2, "--redact" },
    { "-np 2 $program cluster -d all --redact -o $out", 2, "--redact" },
    { "-np 2 $program sql all", 2, "runs on one machine" },
    { "-np 1 $program all -o $out : -np 1 $program all --jobs 0", 2, "process 1 on " },
    { "-np 1 $program all -o $out : -np 1 $program .", 2, "lies in the input" },
    { "-np 1 $program all -o $out --plugin-path $roamer --plugins snoop : -np 1 $program all", 3,
      "[mpi.mismatch]" },
  };

  enter_scratch (LAUNCH_SOCKETS);
  shell ("mkdir all");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspTestRun) job = run_launcher (LAUNCH_SOCKETS, cases[i].line);

      assert_fails (job, cases[i].exit_status, cases[i].text);
    }

  g_autoptr (MspTestRun) help = run_launcher (LAUNCH_SOCKETS, "-np 2 $program --help");

  g_assert_nonnull (strstr (help->out, "--strict"));
  g_assert_null (strstr (help->out, "--redact"));
}

/* mpirun ends the job at once. The other launcher leaves it to us. */
static void
test_lost_process (gconstpointer data)
{
  Launch launch = GPOINTER_TO_UINT (data);

  if (!enter_scratch (launch))
    return;
  write_text_job ();
  deal_out (2);
  shell ("if [ -e 0/prof/*/profiler_info_1.json ]; then mv 0 x; mv 1 0; mv x 1; fi");
  if (launch == LAUNCH_SOCKETS)
    g_setenv ("MSPROF_MPI_TIMEOUT_S", "1", TRUE);

  g_autoptr (MspTestRun) job = run_on_machines (launch, "0 1", WITH_ROAMER "saboteur");

  g_unsetenv ("MSPROF_MPI_TIMEOUT_S");
  if (launch == LAUNCH_SOCKETS)
    assert_fails (job, 3, "process 1 has been silent");
  else
    assert_fails (job, 137, "[mpi.stopped]");
  /* A container may have nobody to bury it. */
  shell ("pid=$(cat 1/worker.pid); ! grep -s '^State:.[^Z]' /proc/$pid/status");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mpirun/same-report-as-one-host", test_same_report);
  g_test_add_func ("/sockets/common-folder-is-shared-out", test_common_folder_is_shared_out);
  g_test_add_data_func ("/mpirun/lost-process-ends-the-run", GUINT_TO_POINTER (LAUNCH_MPIRUN),
                        test_lost_process);
  g_test_add_data_func ("/sockets/lost-process-ends-the-run", GUINT_TO_POINTER (LAUNCH_SOCKETS),
                        test_lost_process);
  g_test_add_func ("/sockets/little-travels", test_little_travels);
  g_test_add_func ("/sockets/reduce-opens-on-demand", test_reduce_opens_on_demand);
  g_test_add_func ("/sockets/copies-count-once", test_copies_count_once);
  g_test_add_func ("/sockets/one-path-on-each-machine", test_one_path_on_each_machine);
  g_test_add_func ("/sockets/choices-span-the-job", test_choices_span_the_job);
  g_test_add_func ("/sockets/damage-is-a-warning", test_damage_is_a_warning);
  g_test_add_func ("/sockets/failing-analyzer", test_failing_analyzer);
  g_test_add_func ("/sockets/copies-of-databases", test_copies_of_databases);
  g_test_add_func ("/sockets/refusals", test_refusals);
  return g_test_run ();
}
