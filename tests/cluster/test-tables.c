/* The cluster files and the report's cluster tables, on simulated jobs and tiny literal ones. */
#include "tests/cluster/output-cells.h"
#include "tests/support/support.h"

#include <sqlite3.h>

#define CSV "cluster_step_trace_time"

enum {
  RANKS = 8,
  STEPS = 2,
};

/* Two stages of four ranks, in tensor-parallel pairs. */
static MspSample *
simulate (const int *withheld, int n_withheld)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = RANKS;
  options.steps = STEPS;
  options.tensor_parallel = 2;
  options.pipeline_parallel = 2;
  options.layers = 1;
  options.withheld = withheld;
  options.n_withheld = n_withheld;
  return msp_sample_new (&options, NULL);
}

static Cells *
run_on (const char *input, const char *layout)
{
  g_autoptr (MspTestRun) run = msp_test_run ("cluster", "-d", input, "--layout", layout, NULL);

  return cells_of_run (run);
}

static void
test_step_rows_hold_the_truth (void)
{
  g_autoptr (MspSample) job = simulate (NULL, 0);
  g_autoptr (Cells) cells = run_on (write_sample (job, MSP_SAMPLE_TEXT, "job"), "auto");
  double longest_us = 0;

  for (int rank = 0; rank < RANKS; rank++)
    {
      const MspSampleStep *truth = msp_sample_step (job, rank, 2);
      double computing_us = cells_number (cells, CSV "/2|rank|%d/Computing", rank);

      g_assert_cmpfloat_with_epsilon (computing_us, (double)truth->computing_ns / 1e3, 1e-3);
      g_assert_cmpfloat_with_epsilon (cells_number (cells, CSV "/2|rank|%d/Bubble", rank),
                                      (double)truth->bubble_ns / 1e3, 1e-3);
      g_assert_cmpfloat (cells_number (cells, CSV "/2|rank|%d/TP Index", rank), ==, rank & 1);
      g_assert_cmpfloat (cells_number (cells, CSV "/2|rank|%d/DP Index", rank), ==, rank >> 1 & 1);
      g_assert_cmpfloat (cells_number (cells, CSV "/2|rank|%d/PP Index", rank), ==, rank >> 2);
      longest_us = rank >= 4 ? MAX (longest_us, computing_us) : 0;
    }
  g_assert_cmpfloat (cells_number (cells, CSV "/2|stage|(4, 5, 6, 7)/Computing"), ==, longest_us);
  g_assert_cmpstr (cells_text (cells, CSV "/2|stage|(4, 5, 6, 7)/PP Index"), ==, "NA");
  g_assert_cmpuint (cells_count (cells, CSV "/*/Step"), ==, (guint64)STEPS * (RANKS + 2));
}

static void
test_text_and_database_inputs_agree (void)
{
  g_autoptr (MspSample) job = simulate (NULL, 0);
  g_autoptr (Cells) from_text = run_on (write_sample (job, MSP_SAMPLE_TEXT, "text"), "db");
  g_autoptr (Cells) from_database = run_on (write_sample (job, MSP_SAMPLE_DB, "db"), "auto");

  /* Only the databases record a host's uid. */
  for (Cells **cells = (Cells *[]){ from_text, from_database, NULL }; *cells != NULL; cells++)
    {
      cells_drop (*cells, "HostInfo/*");
      cells_drop (*cells, "RankDeviceMap/*");
    }
  cells_assert_equal (from_text, from_database);
  g_assert_cmpuint (cells_count (from_text, "ClusterCommunicationMatrix/*Total Op Info*"), >, 0);
  g_assert_true (g_str_has_prefix (cells_text (from_text, "ClusterBaseInfo/distributed_args/value"),
                                   "{\"tensor_model_parallel_size\": 2, "));
}

static int
append_schema (gpointer schema, G_GNUC_UNUSED int count, char **values, G_GNUC_UNUSED char **names)
{
  g_string_append_printf (schema, "%s\n", values[0]);
  return 0;
}

static void
test_database_has_insights_schema (void)
{
  g_autoptr (MspSample) job = simulate (NULL, 0);
  g_autoptr (MspTestRun) run =
      msp_test_run ("cluster", "-d", write_sample (job, MSP_SAMPLE_DB, "job"), NULL);
  g_autofree char *path =
      g_build_filename (run->output_dir, "cluster_analysis_output/cluster_analysis.db", NULL);
  g_autoptr (GString) schema = g_string_new (NULL);
  sqlite3 *database = NULL;

  g_assert_cmpint (sqlite3_open_v2 (path, &database, SQLITE_OPEN_READWRITE, NULL), ==, SQLITE_OK);
  sqlite3_exec (database,
                "SELECT replace (substr (sql, 14), '\"', '') FROM sqlite_master ORDER BY name",
                append_schema, schema, NULL);
  sqlite3_close (database);
  g_assert_cmpstr (
      schema->str, ==,
      "ClusterBaseInfo (key TEXT, value TEXT)\n"
      "ClusterCommunicationBandwidth (step TEXT, rank_id INTEGER, hccl_op_name TEXT, group_name "
      "TEXT, band_type TEXT, transit_size REAL, transit_time REAL, bandwidth REAL, "
      "large_packet_ratio REAL, package_size REAL, count INTEGER, total_duration REAL)\n"
      "ClusterCommunicationMatrix (step TEXT, hccl_op_name TEXT, group_name TEXT, src_rank REAL, "
      "dst_rank REAL, transport_type TEXT, op_name TEXT, transit_size REAL, transit_time REAL, "
      "bandwidth REAL)\n"
      "ClusterCommunicationTime (step TEXT, rank_id INTEGER, hccl_op_name TEXT, group_name TEXT, "
      "start_timestamp REAL, elapsed_time REAL, transit_time REAL, wait_time REAL, "
      "synchronization_time REAL, idle_time REAL, synchronization_time_ratio REAL, "
      "wait_time_ratio REAL)\n"
      "ClusterStepTraceTime (step TEXT, type TEXT, index TEXT, computing NUMERIC, "
      "communication_not_overlapped NUMERIC, overlapped NUMERIC, communication NUMERIC, free "
      "NUMERIC, stage NUMERIC, bubble NUMERIC, communication_not_overlapped_and_exclude_receive "
      "NUMERIC, preparing NUMERIC, dp_index INTEGER, pp_index INTEGER, tp_index INTEGER)\n"
      "CommunicationGroupMapping (type TEXT, rank_set TEXT, group_name TEXT, group_id TEXT, "
      "pg_name TEXT)\n"
      "HostInfo (hostUid TEXT, hostName TEXT)\n"
      "RankDeviceMap (rankId INTEGER, deviceId INTEGER, hostUid TEXT, profilePath TEXT)\n");
}

static void
test_kineto_gets_a_database_with_nulls (void)
{
  g_autoptr (MspSample) job = simulate (NULL, 0);
  g_autoptr (Cells) cells = run_on (write_sample (job, MSP_SAMPLE_KINETO, "job"), "auto");
  g_autoptr (GList) keys = g_hash_table_get_keys (cells);
  const MspSampleStep *truth = msp_sample_step (job, 5, 1);

  g_assert_cmpfloat_with_epsilon (cells_number (cells, "ClusterStepTraceTime/1|rank|5/computing"),
                                  (double)truth->computing_ns / 1e3, 1e-3);
  g_assert_cmpuint (cells_count (cells, "ClusterCommunicationTime/step1|5|*_*|*/elapsed_time"), ==,
                    truth->communication_ops);
  g_assert_cmpuint (cells_count (cells, "ClusterCommunicationTime/step1|5|allreduce_0|*"), >, 0);
  g_assert_cmpuint (cells_count (cells, "ClusterCommunicationMatrix/*"), ==, 0);
  for (const GList *key = keys; key != NULL; key = key->next)
    if (g_str_has_suffix (key->data, "/wait_time"))
      g_assert_cmpstr (g_hash_table_lookup (cells, key->data), ==, "");
}

static void
test_links_reach_absent_members (void)
{
  g_autoptr (MspSample) job = simulate ((const int[]){ 5 }, 1);
  g_autoptr (Cells) cells = run_on (write_sample (job, MSP_SAMPLE_DB, "job"), "auto");

  g_assert_cmpuint (cells_count (cells, "*Matrix/step1|Total Op Info|*|4|5/bandwidth"), >, 0);
  g_assert_cmpuint (cells_count (cells, "ClusterCommunicationTime/step1|5|*"), ==, 0);
}

static void
write_rank_file (const char *job, int rank, const char *name, const char *contents)
{
  g_autofree char *dir = g_strdup_printf ("%s/rank%d_ascend_pt", job, rank);
  g_autofree char *info = g_strdup_printf ("profiler_info_%d.json", rank);

  g_free (msp_test_write_file (dir, info, "{}"));
  g_free (msp_test_write_file (dir, "ASCEND_PROFILER_OUTPUT/step_trace_time.csv",
                               "Step,Computing,Communication(Not Overlapped),Overlapped,"
                               "Communication,Free,Stage,Bubble\n1,10,20,0,20,5,35,0\n"));
  g_free (msp_test_write_file (dir, name, contents));
}

static void
test_context_parallelism_keeps_the_indexes (void)
{
  const char *job = msp_test_scratch_dir ();

  for (int rank = 0; rank < 4; rank++)
    write_rank_file (job, rank, "profiler_metadata.json",
                     "{\"distributed_args\": {\"tensor_model_parallel_size\": 1, "
                     "\"pipeline_model_parallel_size\": 2, \"data_parallel_size\": 1, "
                     "\"context_parallel_size\": 2, \"world_size\": 4}}");

  g_autoptr (Cells) cells = run_on (job, "auto");

  g_assert_cmpfloat (cells_number (cells, CSV "/1|rank|1/PP Index"), ==, 0);
  g_assert_cmpfloat (cells_number (cells, CSV "/1|rank|2/PP Index"), ==, 1);
  g_assert_cmpfloat (cells_number (cells, CSV "/1|rank|3/DP Index"), ==, 0);
  g_assert_cmpuint (cells_count (cells, "*/Preparing"), ==, 0);
}

static void
write_analysis (const char *job, int rank, const char *rows)
{
  g_autofree char *path = g_strdup_printf (
      "%s/rank%d_ascend_pt/ASCEND_PROFILER_OUTPUT/communication_analyzer.db", job, rank);
  g_autofree char *sql = g_strconcat (
      "CREATE TABLE CommAnalyzerTime (hccl_op_name, group_name, elapse_time, transit_time, "
      "wait_time);"
      "CREATE TABLE CommAnalyzerMatrix (hccl_op_name, group_name, src_rank, dst_rank, "
      "transport_type, transit_size, transit_time);",
      rows, NULL);
  sqlite3 *database = NULL;

  write_rank_file (job, rank, "profiler_metadata.json", "{}");
  sqlite3_open (path, &database);
  g_assert_cmpint (sqlite3_exec (database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
}

/* Neither rank has a bandwidth table, and only one of them also sends in the group. */
static void
test_totals_count_each_operation_once (void)
{
  const char *job = msp_test_scratch_dir ();

  write_analysis (job, 0,
                  "INSERT INTO CommAnalyzerTime VALUES ('hcom_allReduce__7_0', '7', 10, 1, 3),"
                  "('hcom_send__7_1', '7', 5, 0, 0)");
  write_analysis (job, 1,
                  "INSERT INTO CommAnalyzerTime VALUES ('hcom_allReduce__7_0', '7', 9, 1, 2)");

  g_autoptr (Cells) cells = run_on (job, "auto");

  g_assert_cmpuint (cells_count (cells, "ClusterCommunicationTime/*/step"), ==, 5);
  g_assert_cmpfloat (
      cells_number (cells, "ClusterCommunicationTime/step|0|Total Op Info|7/elapsed_time"), ==, 15);
  g_assert_cmpfloat (
      cells_number (cells, "ClusterCommunicationTime/step|0|Total Op Info|7/wait_time_ratio"), ==,
      0.75);
  g_assert_cmpstr (cells_text (cells, "CommunicationGroupMapping/collective|7/rank_set"), ==,
                   "(0,1)");
  g_assert_cmpstr (cells_text (cells, "CommunicationGroupMapping/p2p|7/rank_set"), ==, "(0)");
}

static void
test_picks_go_from_fastest_to_slowest (void)
{
  static const struct {
    const char *name;
    double bandwidth_gbps;
  } picks[] = {
    { "hcom_allReduce-top1", 30 },    { "hcom_allReduce-middle", 20 },
    { "hcom_allReduce-bottom1", 10 }, { "hcom_allReduce-bottom3", 30 },
    { "hcom_allReduce-total", 20 },   { "Total Op Info", 20 },
  };
  const char *job = msp_test_scratch_dir ();

  write_analysis (job, 2,
                  "INSERT INTO CommAnalyzerMatrix VALUES"
                  "('hcom_allReduce__7_0', '7', 0, 0, 'LOCAL', 1, 1),"
                  "('hcom_allReduce__7_0', '7', 0, 1, 'HCCS', 20, 1),"
                  "('hcom_allReduce__7_1', '7', 0, 1, 'HCCS', 10, 1),"
                  "('hcom_allReduce__7_2', '7', 0, 1, 'HCCS', 30, 1),"
                  "('hcom_allReduce__7_2', '7', 0, 2, 'HCCS', 30, 1)");
  write_analysis (job, 6,
                  "INSERT INTO CommAnalyzerMatrix VALUES"
                  "('hcom_allReduce__7_0', '7', 1, 1, 'LOCAL', 1, 1)");

  g_autoptr (MspTestRun) run = msp_test_run ("cluster", "-d", job, NULL);
  g_autoptr (Cells) cells = cells_of_run (run);

  for (gsize i = 0; i < G_N_ELEMENTS (picks); i++)
    g_assert_cmpfloat (
        cells_number (cells, "ClusterCommunicationMatrix/step|%s|7|2|6/bandwidth", picks[i].name),
        ==, picks[i].bandwidth_gbps);
  g_assert_nonnull (strstr (run->err, "[cluster-files.links-left-out]"));
}

static void
test_names_stay_text_in_json (void)
{
  const char *job = msp_test_scratch_dir ();

  write_rank_file (job, 0, "ASCEND_PROFILER_OUTPUT/communication.json",
                   "{\"step1\": {\"collective\": {\"a\\\"}\\\\\\n名@7\": {"
                   "\"Communication Time Info\": {\"Elapse Time(ms)\": 1.5}}}}}");

  g_autoptr (Cells) cells = run_on (job, "auto");

  g_assert_cmpfloat (cells_number (cells, "cluster_communication.json/(0,)/step1/a\"}\\\n名@7/0/"
                                          "Communication Time Info/Elapse Time(ms)"),
                     ==, 1.5);
}

static double
number_in (JsonObject *table, guint row, const char *column)
{
  return json_node_get_double (msp_test_cell (table, row, column));
}

static double
sum_for_rank (JsonObject *table, int rank, const char *column)
{
  double sum = 0;

  for (guint row = 0; row < msp_test_row_count (table); row++)
    if (number_in (table, row, "rank") == rank)
      sum += number_in (table, row, column);
  return sum;
}

static void
test_report_tables (gconstpointer data)
{
  MspSampleFormat format = GPOINTER_TO_INT (data);
  g_autoptr (MspSample) job = simulate (NULL, 0);
  g_autoptr (MspTestRun) run =
      msp_test_run ("--plugins", "cluster", write_sample (job, format, "job"), NULL);
  const MspSampleStep *first = msp_sample_step (job, 6, 1);
  const MspSampleStep *second = msp_sample_step (job, 6, 2);
  JsonObject *ranks = msp_test_table (run, "cluster", "step_times");
  JsonObject *groups = msp_test_table (run, "cluster", "groups");
  JsonObject *communication = msp_test_table (run, "cluster", "communication");

  g_assert_cmpuint (msp_test_row_count (ranks), ==, RANKS);
  g_assert_cmpfloat (number_in (ranks, 6, "stage"), ==, 1);
  g_assert_cmpfloat_with_epsilon (number_in (ranks, 6, "computing_us"),
                                  (double)(first->computing_ns + second->computing_ns) / 2e3, 2e-3);
  g_assert_cmpint (
      msp_test_find_row (msp_test_table (run, "cluster", "stage_times"), "ranks", "4-7"), ==, 1);
  g_assert_cmpint (msp_test_find_row (groups, "members", "2, 6"), >=, 0);
  g_assert_cmpfloat (sum_for_rank (communication, 6, "calls"), ==, first->communication_ops);
  g_assert_cmpfloat (number_in (communication, 0, "payload_gbps"), >, 0);
  g_assert_true ((msp_test_table (run, "cluster", "links") == NULL)
                 == (format == MSP_SAMPLE_KINETO));
  g_assert_true ((msp_test_table (run, "cluster", "bandwidth") == NULL)
                 == (format == MSP_SAMPLE_KINETO));
}

static void
test_report_keeps_the_costliest_links (void)
{
  const char *job = msp_test_scratch_dir ();
  g_autoptr (GString) matrix =
      g_string_new ("{\"step1\": {\"collective\": {\"alltoall-total@7\": {\"0-0\": {}");

  for (int peer = 1; peer <= 2100; peer++)
    g_string_append_printf (
        matrix,
        ", \"0-%d\": {\"Transport Type\": \"RDMA\", \"Transit Size(MB)\": 4200, "
        "\"Transit Time(ms)\": %d}",
        peer, peer);
  g_string_append (matrix, "}}}}");
  write_rank_file (job, 0, "ASCEND_PROFILER_OUTPUT/communication_matrix.json", matrix->str);
  write_rank_file (job, 1, "profiler_metadata.json", "{}");

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "cluster", job, NULL);
  JsonObject *links = msp_test_table (run, "cluster", "links");

  g_assert_cmpuint (msp_test_row_count (links), ==, 2000);
  g_assert_cmpfloat (number_in (links, 0, "dst_rank"), ==, 2100);
  g_assert_cmpfloat (number_in (links, 0, "bandwidth_gbps"), ==, 2);
  g_assert_nonnull (msp_test_diagnostic (run, "cluster.table-cut"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cluster/tables/step-rows-hold-the-truth", test_step_rows_hold_the_truth);
  g_test_add_func ("/cluster/tables/text-and-database-inputs-agree",
                   test_text_and_database_inputs_agree);
  g_test_add_func ("/cluster/tables/database-has-insights-schema",
                   test_database_has_insights_schema);
  g_test_add_func ("/cluster/tables/kineto-gets-a-database-with-nulls",
                   test_kineto_gets_a_database_with_nulls);
  g_test_add_func ("/cluster/tables/links-reach-absent-members", test_links_reach_absent_members);
  g_test_add_func ("/cluster/tables/context-parallelism-keeps-the-indexes",
                   test_context_parallelism_keeps_the_indexes);
  g_test_add_func ("/cluster/tables/totals-count-each-operation-once",
                   test_totals_count_each_operation_once);
  g_test_add_func ("/cluster/tables/picks-go-from-fastest-to-slowest",
                   test_picks_go_from_fastest_to_slowest);
  g_test_add_func ("/cluster/tables/names-stay-text-in-json", test_names_stay_text_in_json);
  g_test_add_func ("/cluster/tables/report-keeps-the-costliest-links",
                   test_report_keeps_the_costliest_links);
  g_test_add_data_func ("/cluster/tables/report/text", GINT_TO_POINTER (MSP_SAMPLE_TEXT),
                        test_report_tables);
  g_test_add_data_func ("/cluster/tables/report/db", GINT_TO_POINTER (MSP_SAMPLE_DB),
                        test_report_tables);
  g_test_add_data_func ("/cluster/tables/report/kineto", GINT_TO_POINTER (MSP_SAMPLE_KINETO),
                        test_report_tables);
  return g_test_run ();
}
