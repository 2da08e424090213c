/* The recipes on a step's time, against the truth of simulated jobs. */
#include "tests/recipes/support.h"

#define STEP_KEYS KEYS ("rank", "step")
#define MASKING "ComputationalOperatorMaskingLinearity"

static const MspSampleFormat formats[] = { MSP_SAMPLE_TEXT, MSP_SAMPLE_DB, MSP_SAMPLE_KINETO };

static MspSampleOptions
job_with_late_rank (void)
{
  MspSampleOptions options = small_job (3);

  options.fault.name = "slow-dataloader";
  options.fault.rank = 2;
  return options;
}

static void
assert_ns (Cells *cells, int rank, int step, const char *column, int64_t expected_ns)
{
  g_assert_cmpfloat_with_epsilon (
      cells_number (cells, "ClusterTimeSummary/%d|%d/%s", rank, step, column),
      (double)expected_ns / 1e3, 0.01);
}

static void
test_summary_has_the_true_times_in_every_format (void)
{
  MspSampleOptions options = job_with_late_rank ();
  g_autoptr (MspSample) job = msp_sample_new (&options, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      const char *zip = write_sample (job, formats[i], "job.zip");
      g_autoptr (Cells) cells =
          take_cells (RUN_RECIPE ("cluster_time_summary", zip), "", STEP_KEYS);

      g_assert_cmpuint (cells_count (cells, "*/stepTime"), ==, 9);
      for (int rank = 0; rank < options.ranks; rank++)
        {
          const MspSampleStep *truth = msp_sample_step (job, rank, 2);
          double wait_us =
              cells_number (cells, "ClusterTimeSummary/%d|2/communicationWaitStageTime", rank);
          int64_t true_wait_ns = 0;

          for (int k = 0; k < truth->n_waits; k++)
            true_wait_ns += truth->waits[k].wait_ns;
          assert_ns (cells, rank, 2, "stepTime", truth->step_ns);
          assert_ns (cells, rank, 2, "computation", truth->computing_ns);
          assert_ns (cells, rank, 2, "communication", truth->communication_ns);
          assert_ns (cells, rank, 2, "communicationOverlapComputation", truth->overlapped_ns);
          /* The ranks of a group leave an operation at slightly different times. */
          g_assert_cmpfloat_with_epsilon (wait_us, (double)true_wait_ns / 1e3, 200);
          g_assert_true ((wait_us > 25000) == (rank != 2));
        }
    }
}

static void
test_a_job_without_copies_has_zero_memory (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);

  edit_rank (job, 0,
             "DELETE FROM TASK WHERE taskType IN (SELECT id FROM STRING_IDS WHERE value = "
             "'MEMCPY_ASYNC')");

  g_autoptr (Cells) cells = take_cells (RUN_RECIPE ("cluster_time_summary", job), "", STEP_KEYS);

  assert_ns (cells, 0, 1, "memory", 0);
  g_assert_cmpfloat (cells_number (cells, "ClusterTimeSummary/1|1/memory"), >, 0);
}

static void
test_waiting_for_a_missing_operation_is_no_transmitting (void)
{
  MspSampleOptions options = job_with_late_rank ();

  options.layers = 2;

  const char *job = write_job (options, MSP_SAMPLE_DB);

  edit_rank (
      job, 2,
      "DELETE FROM COMMUNICATION_OP WHERE startNs = (SELECT min(startNs) FROM COMMUNICATION_OP)");

  g_autofree char *pattern = g_strdup_printf ("rm %s/*/*/analysis.db", job);
  g_autoptr (MspTestRun) removal = msp_test_run_command (KEYS ("sh", "-c", pattern), NULL);
  MspTestRun *run = RUN_RECIPE ("cluster_time_summary", job);

  msp_test_assert_exit (removal, 0);
  g_assert_nonnull (strstr (run->err, "recipes.unsplit-operations"));

  g_autoptr (Cells) cells = take_cells (run, "", STEP_KEYS);

  g_assert_cmpfloat (cells_number (cells, "ClusterTimeSummary/0|1/communicationTransmitStageTime"),
                     <,
                     cells_number (cells, "ClusterTimeSummary/0|2/communicationTransmitStageTime"));
}

static void
test_one_rank_cannot_tell_waiting (void)
{
  const char *job = write_job (small_job (2), MSP_SAMPLE_DB);
  g_autoptr (Cells) cells =
      take_cells (RUN_RECIPE ("cluster_time_summary", job, "--rank_list", "1", "--step_id", "2"),
                  "", STEP_KEYS);

  g_assert_cmpuint (cells_count (cells, "*/stepTime"), ==, 1);
  g_assert_cmpstr (cells_text (cells, "ClusterTimeSummary/1|2/communicationWaitStageTime"), ==, "");
}

static void
test_comparison_shows_the_cost_of_a_fault (void)
{
  MspSampleOptions options = job_with_late_rank ();
  g_autoptr (MspSample) slow = msp_sample_new (&options, NULL);
  const char *job = write_sample (slow, MSP_SAMPLE_DB, "slow");
  const char *baseline = write_job (small_job (3), MSP_SAMPLE_TEXT);
  g_autoptr (Cells) cells = take_cells (
      RUN_RECIPE ("cluster_time_compare_summary", job, "--bp", baseline), "", STEP_KEYS);
  double sum_us = 0;

  for (int rank = 0; rank < options.ranks; rank++)
    sum_us += cells_number (cells, "ClusterTimeCompareSummary/%d|2/stepTimeDiff", rank);
  g_assert_cmpfloat_with_epsilon (sum_us / options.ranks,
                                  (double)msp_sample_fault_cost_ns (slow, 2) / 1e3, 0.01);
  g_assert_cmpfloat (
      cells_number (cells, "ClusterTimeCompareSummary/0|2/communicationWaitStageTimeDiff"), >,
      25000);
  assert_lacks (RUN_RECIPE ("cluster_time_compare_summary", job), "--bp");
}

static void
test_masking_adds_up_to_the_truth (void)
{
  MspSampleOptions options = small_job (4);

  options.tensor_parallel = 2;
  options.layers = 2;

  g_autoptr (MspSample) job = msp_sample_new (&options, NULL);

  for (MspSampleFormat format = MSP_SAMPLE_TEXT; format <= MSP_SAMPLE_DB; format++)
    {
      g_autoptr (Cells) cells =
          take_cells (RUN_RECIPE ("computational_op_masking", write_sample (job, format, "job"),
                                  "--parallel_types", "dp, tp,mp;tp;;dp;ep"),
                      "", KEYS ("stepId", "parallelType", "rank"));
      const MspSampleStep *truth = msp_sample_step (job, 3, 2);
      double unmasked_ns = (double)(truth->communication_ns - truth->overlapped_ns);

      g_assert_cmpuint (cells_count (cells, "*/rank"), ==, 36);
      g_assert_cmpfloat (
          cells_number (cells, MASKING "/2|dp+tp+mp|3/totalCommunicationOperatorTime"), ==,
          (double)truth->communication_ns);
      g_assert_cmpfloat (
          cells_number (cells, MASKING "/2|dp+tp+mp|3/totalTimeWithoutCommunicationBlackout"), ==,
          unmasked_ns);
      g_assert_cmpfloat_with_epsilon (
          cells_number (cells, MASKING "/2|dp+tp+mp|3/ratioOfUnmaskedCommunication"),
          unmasked_ns / (double)truth->step_ns, 1e-5);
      /* The simulated computing stops for a tensor-parallel operation, and goes on beside the rest.
       */
      g_assert_cmpfloat (
          cells_number (cells, MASKING "/2|tp|3/totalTimeWithoutCommunicationBlackout"), ==,
          cells_number (cells, MASKING "/2|tp|3/totalCommunicationOperatorTime"));
      g_assert_cmpfloat (
          cells_number (cells, MASKING "/2|dp|3/totalTimeWithoutCommunicationBlackout"), <,
          cells_number (cells, MASKING "/2|dp|3/totalCommunicationOperatorTime"));
    }
  options.describe_groups = false;
  assert_lacks (RUN_RECIPE ("computational_op_masking", write_job (options, MSP_SAMPLE_DB)),
                "profiler_metadata.json");
}

static void
test_the_longest_gap_is_on_the_late_rank (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autoptr (MspTestRun) run =
          msp_test_run ("--plugins", "free_analysis", "--set", "free_analysis.top_num=2",
                        write_job (job_with_late_rank (), formats[i]), NULL);
      JsonObject *longest = msp_test_finding (run, "free_analysis.longest");

      g_assert_cmpuint (msp_test_row_count (msp_test_table (run, "free_analysis", "gaps")), ==, 6);
      g_assert_cmpint (json_node_get_int (msp_test_evidence (longest, "rank")), ==, 2);
      g_assert_cmpfloat_with_epsilon (json_node_get_double (msp_test_evidence (longest, "gap_us")),
                                      32000, 3000);
    }
}

static void
test_a_step_left_out_is_no_gap (void)
{
  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "free_analysis", "--steps", "1,3",
                                             write_job (small_job (2), MSP_SAMPLE_DB), NULL);
  JsonObject *longest = msp_test_finding (run, "free_analysis.longest");

  g_assert_cmpfloat (json_node_get_double (msp_test_evidence (longest, "gap_us")), <, 5000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/time/summary-has-the-true-times-in-every-format",
                   test_summary_has_the_true_times_in_every_format);
  g_test_add_func ("/time/a-job-without-copies-has-zero-memory",
                   test_a_job_without_copies_has_zero_memory);
  g_test_add_func ("/time/waiting-for-a-missing-operation-is-no-transmitting",
                   test_waiting_for_a_missing_operation_is_no_transmitting);
  g_test_add_func ("/time/one-rank-cannot-tell-waiting", test_one_rank_cannot_tell_waiting);
  g_test_add_func ("/time/comparison-shows-the-cost-of-a-fault",
                   test_comparison_shows_the_cost_of_a_fault);
  g_test_add_func ("/time/masking-adds-up-to-the-truth", test_masking_adds_up_to_the_truth);
  g_test_add_func ("/time/the-longest-gap-is-on-the-late-rank",
                   test_the_longest_gap_is_on_the_late_rank);
  g_test_add_func ("/time/a-step-left-out-is-no-gap", test_a_step_left_out_is_no_gap);
  return g_test_run ();
}
