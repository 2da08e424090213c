/* The recipes that write into cluster_analysis.db. */
#include "tests/recipes/communication/rig.h"

#include <stdio.h>

static const MspSampleFormat formats[] = { MSP_SAMPLE_DB, MSP_SAMPLE_TEXT, MSP_SAMPLE_KINETO };

static void
test_matches_reference (gconstpointer recipe)
{
  g_autofree char *name = g_build_filename ("expected/cluster", recipe, NULL);
  g_autofree char *reference = msp_test_shared_path (name);
  g_autofree char *input = msp_test_shared_path ("profiles/alexnet-db-l2");

  if (reference == NULL || input == NULL)
    return;

  g_autoptr (MspTestRun) run = RUN_RECIPE (recipe, input);
  g_autofree char *output = g_build_filename (run->output_dir, OUTPUT_FOLDER, NULL);
  KeyColumns keys =
      KEYS ("step", "type", "rank_id", "hccl_op_name", "group_name", "band_type", "package_size",
            "src_rank", "dst_rank", "OpType", "OpName", "Rank", "GroupName", "communicationOp");
  g_autoptr (Cells) actual = cells_read_by (output, keys);
  g_autoptr (Cells) expected = cells_read_by (reference, keys);

  if (g_str_equal (recipe, "communication_bottleneck"))
    {
      g_auto (GStrv) rows = g_strsplit (
          ask_results (run, "SELECT \"startTime(us)\", reason FROM CommunicationBottleneck"), "\n",
          -1);

      assert_has (rows[0], "1736414119678212.551|Host-bound");
      assert_has (rows[0], "Not aligned");
      for (char **row = rows + 1; *row != NULL; row++)
        assert_has (*row, "less than 5.0%");
      cells_drop (actual, "*/reason");
      cells_drop (expected, "*/reason");
    }
  g_assert_cmpuint (cells_count (expected, "*"), >=, 5);
  cells_assert_equal (actual, expected);
}

static MspSampleOptions
job_with (int ranks, const char *fault, int rank)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = ranks;
  options.fault.name = fault;
  options.fault.rank = rank;
  return options;
}

static void
test_text_files_have_their_names (void)
{
  static const char *const cases[][2] = {
    { "communication_time_sum", "CommunicationTimeSum/cluster_communication_bandwidth.csv" },
    { "communication_matrix_sum", "CommMatrixSum/cluster_communication_matrix.csv" },
    { "communication_time_sum", "CommunicationTimeSum/cluster_analysis.db" },
    { "hccl_sum", "HcclSum/top_op_stats.csv" },
    { "slow_rank", "SlowRankAnalysis/slow_op_stats.csv" },
    { "communication_bottleneck", "CommunicatonBottleneckAnalysis/communication_bottleneck.csv" },
  };
  const char *input = write_job_as (job_with (2, "slow-dataloader", 1), MSP_SAMPLE_TEXT, "job.zip");

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (MspTestRun) run = RUN_RECIPE (cases[i][0], input, "--export_type", "text");
      g_autofree char *path =
          g_build_filename (run->output_dir, "cluster_analysis_output", cases[i][1], NULL);

      msp_test_assert_exit (run, 0);
      g_assert_true (g_file_test (path, G_FILE_TEST_IS_REGULAR));
    }
}

static void
test_tables_reach_the_report (void)
{
  const char *input = write_job (job_with (2, "slow-dataloader", 1), MSP_SAMPLE_DB);
  g_autoptr (MspTestRun) run =
      msp_test_run ("--plugins", "communication_group_map,hccl_sum,slow_rank", input, NULL);

  msp_test_assert_exit (run, 0);
  g_assert_cmpint (msp_test_find_row (msp_test_table (run, "communication_group_map", "groups"),
                                      "rank_set", "(0,1)"),
                   >=, 0);
  g_assert_cmpuint (msp_test_row_count (msp_test_table (run, "hccl_sum", "ranks")), ==, 2);
  g_assert_cmpint (
      json_node_get_int (msp_test_evidence (msp_test_finding (run, "slow_rank.late"), "rank")), ==,
      1);
}

static void
test_a_lone_rank_is_told_what_to_collect (void)
{
  static const char *const recipes[] = {
    "communication_group_map",
    "communication_time_sum",
    "communication_matrix_sum",
    "hccl_sum",
    "slow_rank",
    "slow_link",
    "communication_bottleneck",
    "pp_chart",
    "p2p_pairing",
    "mstx2commop",
  };
  const char *input = write_job (job_with (1, NULL, MSP_SAMPLE_UNSET), MSP_SAMPLE_DB);

  for (gsize i = 0; i < G_N_ELEMENTS (recipes); i++)
    {
      g_autoptr (MspTestRun) run = RUN_RECIPE (recipes[i], input);

      g_assert_cmpint (run->exit_status, !=, 0);
      assert_has (run->err, "ollect");
    }
}

/* Two all-reduces in each of three steps wait for the late rank. */
static void
test_slow_rank_counts_votes (void)
{
  for (int ranks = 2; ranks <= 4; ranks++)
    {
      const char *input = write_job (job_with (ranks, "slow-dataloader", 1), formats[ranks - 2]);
      g_autoptr (MspTestRun) run = RUN_RECIPE ("slow_rank", input);

      g_assert_cmpstr (ask_results (run, "SELECT * FROM SlowRank"), ==, "1|6");
      g_assert_cmpstr (
          ask_results (run, "SELECT round ((max (MaxNs) - min (MinNs)) / 1e7) FROM SlowOpStats"),
          ==, "3.0");
    }
}

static void
test_slow_rank_spares_a_healthy_job (void)
{
  MspSampleOptions options = job_with (4, NULL, MSP_SAMPLE_UNSET);

  options.pipeline_parallel = 2;

  const char *input = write_job (options, MSP_SAMPLE_DB);
  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "slow_rank", input, NULL);

  msp_test_assert_exit (run, 0);
  g_assert_null (msp_test_finding (run, "slow_rank.late"));
  g_assert_nonnull (msp_test_diagnostic (run, "recipes.nothing-listed"));
}

static void
test_slow_rank_outlives_a_missing_operation (void)
{
  const char *input = write_job (job_with (4, "slow-dataloader", 1), MSP_SAMPLE_DB);
  g_autofree char *database = find_database (input, "*_3.db");
  g_autofree char *folder = g_path_get_dirname (database);
  g_autofree char *analysis = g_build_filename (folder, "analysis.db", NULL);

  g_assert_cmpint (remove (analysis), ==, 0);
  ask (database,
       "DELETE FROM COMMUNICATION_OP WHERE opId = (SELECT min (opId) FROM COMMUNICATION_OP)");

  g_autoptr (MspTestRun) run = RUN_RECIPE ("slow_rank", input);

  g_assert_cmpstr (ask_results (run, "SELECT * FROM SlowRank"), ==, "1|5");
  assert_has (run->err, "cluster.unequal-counts");
}

static void
test_slow_rank_among_over_a_hundred (void)
{
  MspSampleOptions options = job_with (104, "slow-dataloader", 77);

  options.steps = 1;
  options.layers = 1;

  g_autoptr (MspTestRun) run = RUN_RECIPE ("slow_rank", write_job (options, MSP_SAMPLE_KINETO));

  g_assert_cmpstr (ask_results (run, "SELECT SlowRank, Count FROM SlowOpStats LIMIT 1"), ==,
                   "77|104");
}

static void
test_slow_link_finds_the_slow_step (gconstpointer format)
{
  MspSampleOptions options = job_with (2, "slow-link", MSP_SAMPLE_UNSET);

  options.steps = 20;
  options.layers = 1;
  options.fault.first_step = options.fault.last_step = 7;

  const char *input = write_job (options, *(const MspSampleFormat *)format);
  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "slow_link", input, NULL);
  g_autoptr (MspTestRun) early = RUN_RECIPE ("slow_link", input, "--step_id", "1");
  JsonArray *steps =
      json_object_get_array_member (msp_test_finding (run, "slow_link.outlier"), "steps");

  g_assert_cmpint (json_array_get_int_element (steps, 0), ==, 7);
  g_assert_cmpstr (ask_results (run, "SELECT Count, round (MaxNs / MedianNs) FROM SlowLinkSum"
                                     " WHERE opTypeRelatedRanksDataSize LIKE '%2_134217728'"),
                   ==, "40|5.0");
  g_assert_cmpstr (ask_results (run, "SELECT count (*) FROM SlowLinkSum, SlowLinkOps WHERE"
                                     " rankId = maxRank AND communicationTime = MaxNs"),
                   ==, ask_results (run, "SELECT count (*) FROM SlowLinkSum"));
  g_assert_cmpint (early->exit_status, !=, 0);
  assert_has (early->err, "Collect more steps");
}

static void
test_bottleneck_names_the_cause (gconstpointer format)
{
  static const char *const cases[][3] = {
    { "slow-dataloader", "1|0|Host-bound", "enumerate(DataLoader)" },
    { "slow-compute", "1|0|Device-bound", "its device worked" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *input =
          write_job (job_with (2, cases[i][0], 1), *(const MspSampleFormat *)format);
      g_autoptr (MspTestRun) run = RUN_RECIPE ("communication_bottleneck", input, "--top_num", "3");
      g_auto (GStrv) rows = g_strsplit (
          ask_results (run, "SELECT slowRankId, fastRankId, reason FROM CommunicationBottleneck"),
          "\n", -1);

      g_assert_cmpuint (g_strv_length (rows), ==, 3);
      for (char **row = rows; *row != NULL; row++)
        {
          assert_has (*row, cases[i][1]);
          assert_has (*row, cases[i][2]);
        }
    }
}

static void
test_bottleneck_refuses_an_absent_rank (void)
{
  const char *input = write_job (msp_sample_defaults (), MSP_SAMPLE_DB);
  g_autoptr (MspTestRun) run = RUN_RECIPE ("communication_bottleneck", input, "--rank_id", "9");

  g_assert_cmpint (run->exit_status, !=, 0);
  assert_has (run->err, "Rank 9 is not in the input");
}

static void
test_bottleneck_needs_kernels_to_judge (void)
{
  const char *input = write_job (job_with (2, "slow-compute", 1), MSP_SAMPLE_DB);

  edit_rank (input, 1,
             "DELETE FROM TASK WHERE globalTaskId IN (SELECT globalTaskId FROM COMPUTE_TASK_INFO)");

  g_autoptr (MspTestRun) run = RUN_RECIPE ("communication_bottleneck", input, "--top_num", "1");

  assert_has (ask_results (run, "SELECT reason FROM CommunicationBottleneck"), "Too little data");
}

static void
add_case (const char *prefix, const char *name, gconstpointer data, GTestDataFunc test)
{
  g_autofree char *path = g_strconcat (prefix, name, NULL);

  g_test_add_data_func (path, data, test);
}

int
main (int argc, char **argv)
{
  static const char *const recorded[] = { "communication_group_map", "communication_time_sum",
                                          "communication_matrix_sum", "hccl_sum",
                                          "communication_bottleneck" };
  static const char *const format_names[] = { "db", "text", "kineto" };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (recorded); i++)
    add_case ("/reference/", recorded[i], recorded[i], test_matches_reference);
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      add_case ("/slow-link/finds-the-slow-step/", format_names[i], &formats[i],
                test_slow_link_finds_the_slow_step);
      add_case ("/bottleneck/names-the-cause/", format_names[i], &formats[i],
                test_bottleneck_names_the_cause);
    }
  g_test_add_func ("/all/text-files-have-their-names", test_text_files_have_their_names);
  g_test_add_func ("/all/tables-reach-the-report", test_tables_reach_the_report);
  g_test_add_func ("/all/a-lone-rank-is-told-what-to-collect",
                   test_a_lone_rank_is_told_what_to_collect);
  g_test_add_func ("/slow-rank/counts-votes", test_slow_rank_counts_votes);
  g_test_add_func ("/slow-rank/spares-a-healthy-job", test_slow_rank_spares_a_healthy_job);
  g_test_add_func ("/slow-rank/outlives-a-missing-operation",
                   test_slow_rank_outlives_a_missing_operation);
  g_test_add_func ("/slow-rank/among-over-a-hundred", test_slow_rank_among_over_a_hundred);
  g_test_add_func ("/bottleneck/refuses-an-absent-rank", test_bottleneck_refuses_an_absent_rank);
  g_test_add_func ("/bottleneck/needs-kernels-to-judge", test_bottleneck_needs_kernels_to_judge);
  return g_test_run ();
}
