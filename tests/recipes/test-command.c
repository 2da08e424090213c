/* What all recipes share: export types, one database, lists of recipes, and the program's name. */
#include "tests/recipes/support.h"

#include <unistd.h>

#define ANY_KEYS KEYS ("rank", "step", "name", "OpName", "OpType", "InputShapes", "Rank")

static void
test_runs_add_up_to_what_one_list_gives (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);
  const char *out = msp_test_scratch_dir ();

  g_hash_table_unref (take_cells (RUN_RECIPE ("cann_api_sum", job, "-o", out), "", ANY_KEYS));
  g_hash_table_unref (take_cells (RUN_RECIPE ("compute_op_sum", job, "-o", out), "", ANY_KEYS));

  g_autoptr (Cells) added =
      take_cells (RUN_RECIPE ("cluster_time_summary", job, "-o", out), "", ANY_KEYS);
  g_autoptr (Cells) listed = take_cells (
      RUN_RECIPE ("cluster_time_summary,cann_api_sum,compute_op_sum", job), "", ANY_KEYS);

  g_assert_cmpuint (cells_count (added, "CannApiSum/launch/name"), ==, 1);
  cells_assert_equal (listed, added);
}

static void
test_a_list_writes_what_it_can_and_fails_for_the_rest (void)
{
  g_autoptr (MspTestRun) run =
      RUN_RECIPE ("mstx_sum,free_analysis,compute_op_sum", write_job (small_job (2), MSP_SAMPLE_DB),
                  "--export_type", "text", "--top_num", "1");
  g_autofree char *files = list_output (run);

  msp_test_assert_exit (run, 3);
  g_assert_nonnull (strstr (run->err, "mstx_sum: "));
  g_assert_null (strstr (run->err, "option.unknown"));
  g_assert_cmpstr (files, ==, "ComputeOpSum FreeAnalysis");
}

static void
test_a_recipe_without_its_data_fails_the_main_command_too (void)
{
  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "mstx_sum,compute_op_sum",
                                             write_job (small_job (2), MSP_SAMPLE_DB), NULL);

  msp_test_assert_exit (run, 3);
  g_assert_nonnull (strstr (run->err, "mstx_sum: "));
  g_assert_nonnull (msp_test_table (run, "compute_op_sum", "types"));
}

static void
test_text_is_in_microseconds (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);
  g_autoptr (Cells) database = take_cells (RUN_RECIPE ("cann_api_sum", job), "", ANY_KEYS);
  g_autoptr (Cells) text = take_cells (RUN_RECIPE ("cann_api_sum", job, "--export_type", "text"),
                                       "CannApiSum", ANY_KEYS);
  g_autoptr (Cells) gaps =
      take_cells (RUN_RECIPE ("free_analysis", job, "--export_type", "text", "--top_num", "1"),
                  "FreeAnalysis", KEYS ("Rank ID"));

  g_assert_cmpfloat (cells_number (text, "all_stats/launch/totalTime(Us)"), ==,
                     cells_number (database, "CannApiSum/launch/totalTimeNs") / 1e3);
  g_assert_cmpfloat (cells_number (text, "rank_stats/launch|1/stdev"), ==,
                     cells_number (database, "CannApiSumRank/launch|1/stdev"));
  g_assert_cmpuint (cells_count (gaps, "free_analysis/*/Start Time(us)"), ==, 2);
}

static void
test_a_notebook_reads_the_files_beside_it (void)
{
  g_autoptr (MspTestRun) run = RUN_RECIPE (
      "compute_op_sum", write_job (small_job (2), MSP_SAMPLE_DB), "--export_type", "notebook");
  g_autofree char *dir = g_build_filename (run->output_dir, OUTPUT_FOLDER, "ComputeOpSum", NULL);
  g_autofree char *path = g_build_filename (dir, "stats.ipynb", NULL);
  g_autoptr (Cells) cells = cells_read_by (dir, ANY_KEYS);
  g_autoptr (JsonParser) parser = json_parser_new ();

  g_assert_true (json_parser_load_from_file (parser, path, NULL));

  g_autofree char *text = json_to_string (json_parser_get_root (parser), FALSE);

  g_assert_nonnull (strstr (text, "read_csv('all_stats.csv')"));
  g_assert_nonnull (strstr (text, "chart(table, 'OpType', 'Sum(Us)')"));
  g_assert_cmpfloat (cells_number (cells, "all_stats/SwiGlu/Sum(Us)"), >, 0);
}

static void
test_the_report_is_bounded_and_the_export_is_not (void)
{
  MspTestRun *run = msp_test_run ("--plugins", "cluster_time_summary", "--set",
                                  "cluster_time_summary.report_rows=4",
                                  write_job (small_job (2), MSP_SAMPLE_DB), NULL);

  g_assert_cmpuint (msp_test_row_count (msp_test_table (run, "cluster_time_summary", "step_times")),
                    ==, 4);
  g_assert_nonnull (msp_test_diagnostic (run, "recipes.table-cut"));

  g_autoptr (Cells) cells = take_cells (run, "", ANY_KEYS);

  g_assert_cmpuint (cells_count (cells, "*/stepTime"), ==, 6);
}

static void
test_profiles_without_ranks_get_free_numbers (void)
{
#define KERNEL(device, dur_us)                                                                     \
  "{\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"gemm\", \"pid\": " #device ", \"tid\": 7, "    \
  "\"ts\": 10, \"dur\": " #dur_us ", \"args\": {\"device\": " #device ", \"stream\": 7}}"
  g_autofree char *trace = msp_test_write_file (
      msp_test_scratch_dir (), "host.pt.trace.json",
      "{\"schemaVersion\": 1, \"traceEvents\": [" KERNEL (4, 1) ", " KERNEL (6, 2) "]}");
  g_autoptr (Cells) cells = take_cells (RUN_RECIPE ("compute_op_sum", trace), "", ANY_KEYS);

  g_assert_cmpfloat (cells_number (cells, "ComputeOpPerRankStatsByOpType/gemm|0/SumNs"), ==, 1000);
  g_assert_cmpfloat (cells_number (cells, "ComputeOpPerRankStatsByOpType/gemm|1/SumNs"), ==, 2000);
}

static void
test_wrong_options_fail (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);
  g_autoptr (MspTestRun) count = RUN_RECIPE ("free_analysis", job, "--top_num", "0");
  g_autoptr (MspTestRun) type = msp_test_run ("--plugins", "cann_api_sum", "--set",
                                              "cann_api_sum.export_type=pdf", job, NULL);

  msp_test_assert_exit (count, 4);
  g_assert_nonnull (strstr (count->err, "top_num"));
  msp_test_assert_exit (type, 4);
  g_assert_nonnull (strstr (type->err, "'pdf'"));
}

static void
test_the_name_msprof_analyze_makes_cluster_the_default (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);
  const char *out = msp_test_scratch_dir ();
  g_autofree char *link = g_build_filename (msp_test_scratch_dir (), "msprof-analyze", NULL);

  g_assert_cmpint (symlink (msp_test_program (), link), ==, 0);

  g_autoptr (MspTestRun) plain = msp_test_run_command (KEYS (link, "-d", job, "-o", out), out);
  g_autoptr (Cells) cells = cells_of_run (plain);
  g_autoptr (MspTestRun) version = msp_test_run_command (KEYS (link, "-V"), NULL);
  g_autoptr (MspTestRun) help = msp_test_run_command (KEYS (link, "compare", "-h"), NULL);

  g_assert_cmpuint (cells_count (cells, "ClusterStepTraceTime/*/computing"), ==, 6);
  g_assert_true (g_str_has_prefix (version->out, "msprof-host "));
  g_assert_nonnull (strstr (help->out, "--benchmark_profiling_path"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/command/runs-add-up-to-what-one-list-gives",
                   test_runs_add_up_to_what_one_list_gives);
  g_test_add_func ("/command/a-list-writes-what-it-can-and-fails-for-the-rest",
                   test_a_list_writes_what_it_can_and_fails_for_the_rest);
  g_test_add_func ("/command/text-is-in-microseconds", test_text_is_in_microseconds);
  g_test_add_func ("/command/a-notebook-reads-the-files-beside-it",
                   test_a_notebook_reads_the_files_beside_it);
  g_test_add_func ("/command/the-report-is-bounded-and-the-export-is-not",
                   test_the_report_is_bounded_and_the_export_is_not);
  g_test_add_func ("/command/profiles-without-ranks-get-free-numbers",
                   test_profiles_without_ranks_get_free_numbers);
  g_test_add_func ("/command/wrong-options-fail", test_wrong_options_fail);
  g_test_add_func ("/command/the-name-msprof-analyze-makes-cluster-the-default",
                   test_the_name_msprof_analyze_makes_cluster_the_default);
  g_test_add_func ("/command/a-recipe-without-its-data-fails-the-main-command-too",
                   test_a_recipe_without_its_data_fails_the_main_command_too);
  return g_test_run ();
}
