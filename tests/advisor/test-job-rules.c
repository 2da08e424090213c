/* The rules that compare ranks, on simulated jobs in each format and on step tables. */
#include "expect.h"
#include "kernel-scene.h"

#include "sdk/sample/sample.h"
#include "tests/support/support.h"

static const MspSampleFormat formats[] = { MSP_SAMPLE_TEXT, MSP_SAMPLE_DB };

static MspTestRun *
advise_on_job (gconstpointer format, const char *fault, int stage_count, double *cost_us)
{
  MspSampleOptions options = msp_sample_defaults ();
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), "job", NULL);
  g_autoptr (GError) error = NULL;

  options.ranks = 4;
  options.pipeline_parallel = stage_count;
  options.fault.name = fault;

  g_autoptr (MspSample) sample = msp_sample_new (&options, &error);
  g_assert_no_error (error);
  msp_sample_write (sample, *(const MspSampleFormat *)format, path, &error);
  g_assert_no_error (error);
  if (cost_us != NULL)
    *cost_us = (double)msp_sample_mean_fault_cost_ns (sample) / 1e3;
  return advise_on (path, NULL);
}

/* The cluster analyzer has the milliseconds. */
static JsonObject *
expect_footnote (const MspTestRun *run, const char *rule, const char *cluster_id)
{
  JsonObject *finding = expect_finding (run, rule);

  g_assert_nonnull (msp_test_finding (run, cluster_id));
  g_assert_true (json_object_get_null_member (finding, "recoverable_us"));
  g_assert_cmpstr (severity_of (finding), ==, "info");
  return finding;
}

static void
test_slow_card (gconstpointer format)
{
  double cost_us = 0;
  g_autoptr (MspTestRun) run = advise_on_job (format, "low-frequency", 1, &cost_us);
  JsonObject *slow_rank = expect_footnote (run, "slow-rank", "cluster.late-rank");
  JsonObject *comparison = expect_footnote (run, "rank-comparison", "cluster.late-rank");

  g_assert_cmpfloat_with_epsilon (recoverable_us (expect_finding (run, "aicore-frequency")),
                                  cost_us, 0.05 * cost_us);
  g_assert_cmpfloat_with_epsilon (evidence_number (slow_rank, "excess_us"), cost_us, 0.1 * cost_us);
  g_assert_true (remedy_mentions (slow_rank, "cluster.late-rank"));
  g_assert_cmpfloat (evidence_number (comparison, "slow_rank"), ==, 3);
  g_assert_cmpfloat_with_epsilon (evidence_number (comparison, "extra_us"), cost_us, 0.1 * cost_us);
  g_assert_cmpstr (cell_text (msp_test_table (run, "advisor", "rank_kernels"), 0, "name"), ==,
                   "MatMulV2");
}

static void
test_slow_link (gconstpointer format)
{
  g_autoptr (MspTestRun) run = advise_on_job (format, "slow-link", 1, NULL);
  JsonObject *finding = expect_footnote (run, "slow-link", "cluster.slow-link");

  /* One of the rank's three links takes five times as long. */
  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "lowest_gbps"),
                                  evidence_number (finding, "highest_gbps") * 3 / 7, 0.2);
  g_assert_true (remedy_mentions (finding, "slow_links"));
  expect_silence (run, "bandwidth-contention", "clear");
}

static void
test_stages_are_not_pooled (gconstpointer format)
{
  g_autoptr (MspTestRun) run = advise_on_job (format, "stage-imbalance", 2, NULL);
  JsonObject *finding = expect_footnote (run, "pp-stage", "cluster.stage-imbalance");

  g_assert_cmpfloat (evidence_number (finding, "stage"), ==, 1);
  g_assert_cmpfloat (evidence_number (finding, "lightest_stage"), ==, 0);
  expect_job_silence (run, "slow-rank", "clear");
  expect_job_silence (run, "rank-comparison", "clear");
}

static void
test_healthy_job (gconstpointer format)
{
  static const char *const rules[] = {
    "dynamic-shape",        "aicore-cube",       "aicore-fa",
    "aicore-vector",        "block-dim",         "no-bound",
    "aicore-frequency",     "fusible-sequences", "packet",
    "bandwidth-contention", "retransmission",
  };
  g_autoptr (MspTestRun) run = advise_on_job (format, NULL, 1, NULL);

  for (size_t i = 0; i < G_N_ELEMENTS (rules); i++)
    expect_silence (run, rules[i], "clear");
  expect_job_silence (run, "slow-rank", "clear");
  expect_job_silence (run, "rank-comparison", "clear");
  expect_job_silence (run, "pp-stage", "not-applicable");
  g_assert_true (remedy_mentions (expect_finding (run, "slow-link"), "no verdict"));
}

/* Four ranks that compute for 100 ms of a 200 ms step, but for the last one's @extra_us. */
static MspTestRun *
advise_on_totals (int stage_count, int extra_us, const char *setting)
{
  const char *dir = msp_test_scratch_dir ();

  for (int rank = 0; rank < 4; rank++)
    {
      int compute_us = 100000 + (rank == 3 ? extra_us : 0);
      g_autofree char *folder = g_strdup_printf ("%s/rank%d_ascend_pt", dir, rank);
      g_autofree char *steps = g_strdup_printf (
          "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage,Bubble,"
          "Preparing\n1,%d,%d,0,%d,1000,200000,0,0\n",
          compute_us, 199000 - compute_us, 199000 - compute_us);
      g_autofree char *kernels =
          g_strdup_printf ("Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us)\n"
                           "1,Conv2D,Conv2D,AI_CORE,1000,%d\n"
                           "1,hcom_allReduce__1_0_1,hcom_allReduce_,HCCL,%d,%d\n",
                           compute_us, 2000 + compute_us, 199000 - compute_us);
      g_autofree char *metadata = g_strdup_printf (
          "{\"distributed_args\":{\"rank\":%d,\"world_size\":4,\"tensor_model_parallel_size\":1,"
          "\"pipeline_model_parallel_size\":%d,\"data_parallel_size\":%d}}",
          rank, stage_count, 4 / stage_count);

      g_free (msp_test_write_file (folder, "ASCEND_PROFILER_OUTPUT/step_trace_time.csv", steps));
      g_free (msp_test_write_file (folder, "ASCEND_PROFILER_OUTPUT/kernel_details.csv", kernels));
      g_free (msp_test_write_file (folder, "profiler_metadata.json", metadata));
    }
  return advise_on (dir, setting);
}

static void
test_slow_rank_threshold (void)
{
  g_autoptr (MspTestRun) slow = advise_on_totals (1, 10001, NULL);
  g_autoptr (MspTestRun) nearly = advise_on_totals (1, 10000, NULL);
  JsonObject *finding = expect_finding (slow, "slow-rank");

  assert_us (evidence_number (finding, "excess_us"), 10001);
  g_assert_cmpstr (evidence_text (finding, "flagged"), ==, "compute, communication");
  expect_job_silence (nearly, "slow-rank", "clear");
}

static void
test_spread_threshold (void)
{
  g_autoptr (MspTestRun) uneven = advise_on_totals (2, 5300, NULL);
  g_autoptr (MspTestRun) nearly = advise_on_totals (2, 5100, NULL);
  JsonObject *finding = expect_finding (uneven, "pp-stage");
  JsonObject *comparison = expect_finding (uneven, "rank-comparison");

  assert_us (evidence_number (finding, "gap_us"), 5300);
  g_assert_cmpfloat (evidence_number (finding, "slowest_rank"), ==, 3);
  assert_us (evidence_number (comparison, "extra_us"), 5300);
  g_assert_cmpfloat (evidence_number (comparison, "fast_rank"), ==, 2);
  expect_job_silence (nearly, "pp-stage", "clear");
  expect_job_silence (nearly, "rank-comparison", "clear");
}

static void
test_outlives_the_cluster_analyzer (void)
{
  const char *fault = "host.analyzers.cluster.memory_limit_mb=0.000001";
  g_autoptr (MspTestRun) flat = advise_on_totals (1, 30000, fault);
  g_autoptr (MspTestRun) pipeline = advise_on_totals (2, 30000, fault);

  msp_test_assert_exit (flat, 4);
  assert_us (recoverable_us (msp_test_finding (flat, "advisor.slow-rank")), 30000);
  expect_job_silence (pipeline, "slow-rank", "no-data");
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name;
    GTestDataFunc test;
  } simulated[] = {
    { "slow-card", test_slow_card },
    { "slow-link", test_slow_link },
    { "stages-are-not-pooled", test_stages_are_not_pooled },
    { "healthy-job", test_healthy_job },
  };

  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (simulated); i++)
    for (size_t k = 0; k < G_N_ELEMENTS (formats); k++)
      {
        g_autofree char *name = g_strdup_printf ("/job/%s/%s", simulated[i].name,
                                                 formats[k] == MSP_SAMPLE_DB ? "db" : "text");

        g_test_add_data_func (name, &formats[k], simulated[i].test);
      }
  g_test_add_func ("/job/slow-rank-threshold", test_slow_rank_threshold);
  g_test_add_func ("/job/spread-threshold", test_spread_threshold);
  g_test_add_func ("/job/outlives-the-cluster-analyzer", test_outlives_the_cluster_analyzer);
  return g_test_run ();
}
