/* The recipes on compute kernels, against simulated jobs. */
#include "tests/recipes/support.h"

static void
test_sums_agree_with_the_truth_in_every_format (void)
{
  MspSampleOptions options = small_job (2);
  g_autoptr (MspSample) job = msp_sample_new (&options, NULL);

  for (MspSampleFormat format = MSP_SAMPLE_TEXT; format <= MSP_SAMPLE_KINETO; format++)
    {
      g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "compute_op_sum", "--steps", "2",
                                                 write_sample (job, format, "job"), NULL);
      JsonObject *table = msp_test_table (run, "compute_op_sum", "types");
      double count = 0;
      double sum_ns = 0;

      for (guint row = 0; row < msp_test_row_count (table); row++)
        {
          count += json_node_get_double (msp_test_cell (table, row, "Count"));
          sum_ns += json_node_get_double (msp_test_cell (table, row, "SumNs"));
        }
      for (int rank = 0; rank < options.ranks; rank++)
        {
          count -= msp_sample_step (job, rank, 2)->kernels;
          sum_ns -= (double)msp_sample_step (job, rank, 2)->computing_ns;
        }
      g_assert_cmpfloat (count, ==, 0);
      g_assert_cmpfloat (sum_ns, ==, 0);
    }
}

static void
test_the_table_by_name_can_be_left_out (void)
{
  g_autoptr (Cells) cells = take_cells (
      RUN_RECIPE ("compute_op_sum", write_job (small_job (2), MSP_SAMPLE_DB), "--exclude_op_name"),
      "", KEYS ("OpType", "Rank"));

  g_assert_cmpfloat (cells_number (cells, "ComputeOpPerRankStatsByOpType/SwiGlu|1/Count"), ==, 3);
  g_assert_cmpuint (cells_count (cells, "*ByOpName/*"), ==, 0);
}

static void
test_a_slowed_clock_is_abnormal (void)
{
  MspSampleOptions options = small_job (3);

  options.fault.name = "low-frequency";
  options.fault.first_step = 2;
  for (MspSampleFormat format = MSP_SAMPLE_TEXT; format <= MSP_SAMPLE_DB; format++)
    {
      g_autoptr (Cells) cells = take_cells (
          RUN_RECIPE ("freq_analysis", write_job (options, format)), "", KEYS ("rankId"));

      g_assert_cmpstr (cells_text (cells, "AbnormalFrequencyRanks/2/aicoreFrequency"), ==,
                       "[1350, 1800]");
      g_assert_cmpuint (cells_count (cells, "*/rankId"), ==, 1);
    }
  assert_lacks (RUN_RECIPE ("freq_analysis", write_job (options, MSP_SAMPLE_KINETO)), "Ascend");
}

static void
test_an_idle_or_a_faster_clock_is_not_abnormal (void)
{
  const char *job = write_job (small_job (4), MSP_SAMPLE_DB);

  edit_rank (job, 1, "UPDATE AICORE_FREQ SET freq = 800 WHERE rowid = 2");
  edit_rank (job, 2, "UPDATE AICORE_FREQ SET freq = 1850");
  edit_rank (job, 3, "UPDATE AICORE_FREQ SET freq = 800");

  g_autoptr (Cells) cells = take_cells (RUN_RECIPE ("freq_analysis", job), "", KEYS ("rankId"));

  g_assert_cmpstr (cells_text (cells, "FreeFrequencyRanks/1/aicoreFrequency"), ==, "[800, 1800]");
  g_assert_cmpstr (cells_text (cells, "AbnormalFrequencyRanks/3/aicoreFrequency"), ==, "[800]");
  g_assert_cmpuint (cells_count (cells, "*/rankId"), ==, 2);
}

static void
test_a_rating_assumed_for_any_rank_is_told (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);
  g_autofree char *command = g_strdup_printf ("rm %s/*/PROF_*/device_1/info.json.1", job);
  g_autoptr (MspTestRun) rated = RUN_RECIPE ("freq_analysis", job, "--format", "json");
  g_autoptr (MspTestRun) removal = msp_test_run_command (KEYS ("sh", "-c", command), NULL);
  g_autoptr (MspTestRun) partly = RUN_RECIPE ("freq_analysis", job, "--format", "json");

  msp_test_assert_exit (removal, 0);
  g_assert_null (msp_test_diagnostic (rated, "recipes.rating-assumed"));
  g_assert_nonnull (msp_test_diagnostic (partly, "recipes.rating-assumed"));
}

static void
test_a_healthy_rerun_removes_the_old_verdict (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);
  const char *out = msp_test_scratch_dir ();
  g_autoptr (Cells) before = take_cells (
      RUN_RECIPE ("freq_analysis", job, "-o", out, "--rated_mhz", "1900"), "", KEYS ("rankId"));
  g_autoptr (Cells) after =
      take_cells (RUN_RECIPE ("freq_analysis", job, "-o", out), "", KEYS ("rankId"));

  g_assert_cmpuint (cells_count (before, "AbnormalFrequencyRanks/*/rankId"), ==, 2);
  g_assert_cmpuint (cells_count (after, "*"), ==, 0);
}

/* RmsNormGrad takes three inputs, the first with a row for each token, as GroupedMatmul does. */
static const char *
write_expert_job (MspSampleOptions options)
{
  const char *job = write_job (options, MSP_SAMPLE_DB);

  for (int rank = 0; rank < options.ranks; rank++)
    edit_rank (job, rank,
               "UPDATE STRING_IDS SET value = 'GroupedMatmul' WHERE value = 'RmsNormGrad';"
               "UPDATE META_DATA SET value = replace(value, '\"dp\"', '\"exp\"')");
  return job;
}

static void
test_the_rank_with_longer_sequences_has_more_tokens (void)
{
  MspSampleOptions options = small_job (4);
  const double calls = 2 * options.steps;
  const double tokens = 2 * options.sequence_length;

  options.tensor_parallel = 2;
  options.fault.name = "long-shapes";

  const char *job = write_expert_job (options);
  g_autoptr (Cells) cells =
      take_cells (RUN_RECIPE ("ep_load_balance", job), "", KEYS ("rank", "epRanks"));
  g_autoptr (Cells) alone =
      take_cells (RUN_RECIPE ("ep_load_balance", job, "--rank_list", "3", "--step_id", "1"), "",
                  KEYS ("rank", "epRanks"));

  g_assert_cmpfloat (cells_number (cells, "EPTokensSummary/1|1,3/inputShapesSummary"), ==,
                     calls * tokens);
  g_assert_cmpfloat (cells_number (cells, "TopEPTokensInfo/1,3/tokensDiff"), ==,
                     calls * tokens / 4);
  g_assert_cmpfloat (cells_number (cells, "TopEPTokensInfo/0,2/tokensDiff"), ==, 0);
  g_assert_cmpfloat (cells_number (alone, "EPTokensSummary/3|1,3/inputShapesSummary"), ==,
                     2 * tokens * 1.25);
  g_assert_cmpuint (cells_count (alone, "TopEPTokensInfo/*"), ==, 0);
  assert_lacks (RUN_RECIPE ("ep_load_balance", write_job (options, MSP_SAMPLE_DB)),
                "GroupedMatmul");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/compute/sums-agree-with-the-truth-in-every-format",
                   test_sums_agree_with_the_truth_in_every_format);
  g_test_add_func ("/compute/the-table-by-name-can-be-left-out",
                   test_the_table_by_name_can_be_left_out);
  g_test_add_func ("/compute/a-slowed-clock-is-abnormal", test_a_slowed_clock_is_abnormal);
  g_test_add_func ("/compute/an-idle-or-a-faster-clock-is-not-abnormal",
                   test_an_idle_or_a_faster_clock_is_not_abnormal);
  g_test_add_func ("/compute/a-rating-assumed-for-any-rank-is-told",
                   test_a_rating_assumed_for_any_rank_is_told);
  g_test_add_func ("/compute/a-healthy-rerun-removes-the-old-verdict",
                   test_a_healthy_rerun_removes_the_old_verdict);
  g_test_add_func ("/compute/the-rank-with-longer-sequences-has-more-tokens",
                   test_the_rank_with_longer_sequences_has_more_tokens);
  return g_test_run ();
}
