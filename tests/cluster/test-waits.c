/* Who waits for whom, and how long, in small simulated jobs. */
#include "small-jobs.h"

static double
true_wait_us (const MspSample *sample, int rank, int peer)
{
  double wait_us = 0;

  for (int step = 1; step <= msp_sample_options (sample)->steps; step++)
    {
      const MspSampleStep *truth = msp_sample_step (sample, rank, step);

      for (int i = 0; i < truth->n_waits; i++)
        wait_us += truth->waits[i].peer == peer ? (double)truth->waits[i].wait_ns / 1e3 : 0;
    }
  return wait_us;
}

/* Rank 0 is on another host than rank 3, with another clock, and is not its neighbour. */
static void
test_waits_across_hosts (gconstpointer format)
{
  MspSampleOptions options = job (4, "gc", 3);

  options.ranks_per_host = 2;
  options.clock_offset_ns = 500000000;

  g_autoptr (MspSample) sample = simulate (&options);
  g_autoptr (MspTestRun) run = analyze_sample (sample, GPOINTER_TO_INT (format), "cluster");
  double offset_us = (double)msp_sample_clock_offset_ns (sample, 3) / 1e3;
  double wait_us = true_wait_us (sample, 0, 3);

  g_assert_cmpfloat (ABS (offset_us), >, 10000);
  g_assert_cmpfloat_with_epsilon (sum_rows (run, "clocks", "offset_us", 3, -1), offset_us, 100);
  g_assert_nonnull (msp_test_diagnostic (run, "cluster.clock-offsets"));
  g_assert_cmpfloat_with_epsilon (sum_rows (run, "waits", "wait_us", 0, 3), wait_us,
                                  0.01 * wait_us);
  g_assert_cmpfloat (evidence_number (expect_late_rank (run, 3, "gc", "steady"), "held_ranks"), ==,
                     3);
}

static void
test_unknown_global_rank (void)
{
  MspSampleOptions options = job (4, "gc", 3);

  options.tensor_parallel = 2;
  options.describe_groups = false;
  options.withheld = (const int[]){ 0, 1, 3 };
  options.n_withheld = 3;

  g_autoptr (MspTestRun) run = analyze (&options, MSP_SAMPLE_TEXT);
  JsonObject *finding = finding_at (run, 0);

  g_assert_true (json_node_is_null (msp_test_evidence (finding, "late_rank")));
  g_assert_true (g_str_has_prefix (evidence_text (finding, "late"), "local rank 1 of group "));
}

static void
test_global_rank_from_other_profiles (void)
{
  MspSampleOptions options = job (4, "gc", 3);

  options.tensor_parallel = 2;
  options.describe_groups = false;

  g_autoptr (MspTestRun) run = analyze (&options, MSP_SAMPLE_TEXT);
  expect_late_rank (run, 3, "gc", "steady");
  g_assert_cmpfloat_with_epsilon (sum_rows (run, "waits", "wait_us", 2, 3), 90000, 3000);
}

static void
test_communication_json_alone (void)
{
  MspSampleOptions options = job (2, "slow-compute", 1);
  g_autofree char *path = write_job (&options, MSP_SAMPLE_TEXT);

  g_assert_cmpint (edit_files (path, "trace_view.json", NULL, NULL), ==, 2);
  g_assert_cmpint (edit_files (path, "kernel_details.csv", NULL, NULL), ==, 2);

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "cluster", path, NULL);
  expect_late_rank (run, 1, "compute", "steady");
  g_assert_cmpfloat (sum_rows (run, "waits", "wait_us", 0, 1), >, 10000);
  g_assert_nonnull (msp_test_diagnostic (run, "cluster.no-kernels"));
}

static void
test_unequal_counts_stay_unmatched (void)
{
  MspSampleOptions options = job (2, NULL, MSP_SAMPLE_UNSET);

  options.describe_groups = false;

  g_autofree char *path = write_job (&options, MSP_SAMPLE_KINETO);
  g_assert_cmpint (edit_files (path, "node0_40100", "ncclDevKernel_AllReduce", "other_kernel"), ==,
                   1);

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "cluster", path, NULL);
  g_assert_nonnull (msp_test_diagnostic (run, "cluster.unequal-counts"));
  g_assert_cmpfloat (sum_rows (run, "operations", "operations", 0, -1), ==, 6);
  g_assert_cmpfloat (sum_rows (run, "operations", "matched", 0, -1), ==, 4);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/waits/across-hosts/text", GINT_TO_POINTER (MSP_SAMPLE_TEXT),
                        test_waits_across_hosts);
  g_test_add_data_func ("/waits/across-hosts/db", GINT_TO_POINTER (MSP_SAMPLE_DB),
                        test_waits_across_hosts);
  g_test_add_data_func ("/waits/across-hosts/kineto", GINT_TO_POINTER (MSP_SAMPLE_KINETO),
                        test_waits_across_hosts);
  g_test_add_func ("/waits/unknown-global-rank", test_unknown_global_rank);
  g_test_add_func ("/waits/global-rank-from-other-profiles", test_global_rank_from_other_profiles);
  g_test_add_func ("/waits/communication-json-alone", test_communication_json_alone);
  g_test_add_func ("/waits/unequal-counts-stay-unmatched", test_unequal_counts_stay_unmatched);
  return g_test_run ();
}
