/* Each way of choosing the base, on generated jobs whose truth is known. */
#include "results.h"

#include <math.h>

static void
test_baseline_names_the_slower_kernel (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  const char *before = new_job (&options);
  const char *after = msp_test_scratch_dir ();

  options.fault.name = "slow-kernel";
  options.fault.size = 50;
  double cost_us = (double)msp_sample_mean_fault_cost_ns (write_job (&options, after)) / 1e3;
  g_autoptr (MspTestRun) run = run_compare (after, before, NULL);
  JsonObject *finding = difference (run, "baseline");

  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "diff_us"), cost_us, 1);
  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "compute_diff_us")
                                      + evidence_number (finding, "communication_diff_us")
                                      + evidence_number (finding, "idle_diff_us"),
                                  cost_us, 1);
  g_assert_cmpfloat (evidence_number (finding, "pair_count"), ==, 2);
  assert_says (finding, "title", "longer than in the baseline");
  assert_says (finding, "remedy", "MatMulV2");
  assert_says (finding, "severity", "medium");
  g_assert_null (msp_test_finding (run, "compare.settings-differ"));

  g_autoptr (MspTestRun) reverse = run_compare (before, after, NULL);
  assert_says (difference (reverse, "baseline"), "title", "less than in the baseline");
  assert_says (difference (reverse, "baseline"), "severity", "info");
}

static void
test_unequal_runs_compare_by_step_and_rank (void)
{
  static const int withheld[] = { 0 };
  MspSampleOptions options = msp_sample_defaults ();
  const char *before = new_job (&options);

  options.steps = 5;
  options.withheld = withheld;
  options.n_withheld = 1;
  g_autoptr (MspTestRun) run = run_compare (new_job (&options), before, NULL);
  JsonObject *pairs = msp_test_table (run, "compare", "pairs");

  g_assert_cmpuint (msp_test_row_count (pairs), ==, 1);
  g_assert_cmpfloat (number_at (pairs, 0, "base_rank"), ==, 1);
  g_assert_nonnull (msp_test_diagnostic (run, "compare.unpaired-ranks"));
  g_assert_cmpfloat (figure (run, "overall", "Computing Time", "base_calls"), ==,
                     figure (run, "overall", "Computing Time", "new_calls"));
  g_assert_cmpfloat_with_epsilon (figure (run, "overall", "Computing Time", "ratio"), 1, 0.01);
  assert_says (difference (run, "baseline"), "remedy", "shows no change");
}

static void
test_previous_capture_is_the_base (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  const char *dir = new_job (&options);

  options.start_time_s += 3600;
  options.fault.name = "slow-dataloader";
  double cost_us = (double)msp_sample_mean_fault_cost_ns (write_job (&options, dir)) / 1e3;
  g_autoptr (MspTestRun) run = run_compare (dir, NULL, NULL);
  JsonObject *finding = difference (run, "previous-capture");

  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "diff_us"), cost_us, 1);
  assert_says (finding, "remedy", "host");
}

static MspSampleOptions
two_stage_job (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = 4;
  options.pipeline_parallel = 2;
  return options;
}

static void
test_ranks_finds_the_slow_one (void)
{
  MspSampleOptions options = two_stage_job ();

  options.fault.name = "slow-compute";
  options.fault.rank = 2;
  g_autoptr (MspTestRun) run = run_compare (new_job (&options), NULL, NULL);
  JsonObject *finding = difference (run, "ranks");
  JsonObject *pairs = msp_test_table (run, "compare", "pairs");

  g_assert_cmpfloat (number_at (pairs, 0, "base_rank"), ==, 3);
  g_assert_cmpfloat (number_at (pairs, 0, "new_rank"), ==, 2);
  g_assert_cmpfloat_with_epsilon (figure (run, "overall", "Computing Time", "ratio"), 1.3, 0.02);
  assert_says (finding, "remedy", "compute");
  assert_says (finding, "severity", "info");
}

static const char *
new_job_with_unequal_stages (bool describe_groups)
{
  MspSampleOptions options = two_stage_job ();

  options.describe_groups = describe_groups;
  options.fault.name = "stage-imbalance";
  return new_job (&options);
}

static void
assert_compares_within_a_stage (const char *dir)
{
  g_autoptr (MspTestRun) run = run_compare (dir, NULL, NULL);
  JsonObject *pairs = msp_test_table (run, "compare", "pairs");

  g_assert_cmpint ((int)number_at (pairs, 0, "base_rank") / 2, ==,
                   (int)number_at (pairs, 0, "new_rank") / 2);
  assert_says (difference (run, "ranks"), "remedy", "in balance");
}

static void
test_stages_come_from_groups (void)
{
  assert_compares_within_a_stage (new_job_with_unequal_stages (true));
}

static void
test_stages_come_from_any_ranks_sizes (void)
{
  const char *dir = new_job_with_unequal_stages (false);
  g_autoptr (MspTestRun) run = run_compare (dir, NULL, NULL);
  g_autoptr (GDir) ranks = g_dir_open (dir, 0, NULL);
  g_autofree char *rank_dir = g_build_filename (dir, g_dir_read_name (ranks), NULL);

  assert_says (difference (run, "ranks"), "title", "may be in different pipeline stages");

  g_free (msp_test_write_file (
      rank_dir, "profiler_metadata.json",
      "{\"distributed_args\": {\"pipeline_model_parallel_size\": 2, \"world_size\": 4}}"));
  assert_compares_within_a_stage (dir);
}

static void
test_lone_ranks_compare_steps (void)
{
  MspSampleOptions options = two_stage_job ();

  options.ranks = 2;
  options.fault.name = "slow-dataloader";
  options.fault.first_step = options.fault.last_step = 2;
  g_autoptr (MspTestRun) run = run_compare (new_job (&options), NULL, NULL);
  JsonObject *finding = difference (run, "steps");

  g_assert_cmpfloat (evidence_number (finding, "new_step"), ==, 2);
  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "diff_us"), 30000, 3000);
  g_assert_cmpfloat (figure (run, "overall", "Computing Time", "base_calls"), ==,
                     figure (run, "overall", "Computing Time", "new_calls"));
}

static void
test_one_step_of_one_rank_is_skipped (void)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = options.steps = 1;
  g_autoptr (MspTestRun) run = run_compare (new_job (&options), NULL, NULL);

  assert_says (msp_test_plugin (run, "compare"), "status", "skipped");
  assert_says (msp_test_plugin (run, "compare"), "reason", "--baseline");
}

static void
test_unrecorded_is_unknown (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  const char *detailed = new_job (&options);

  options.level = 0;
  g_autoptr (MspTestRun) run = run_compare (detailed, new_job (&options), NULL);

  assert_says (msp_test_finding (run, "compare.settings-differ"), "title", "Level0");
  g_assert_nonnull (msp_test_diagnostic (run, "compare.no-kernel-types"));
  g_assert_true (isnan (figure (run, "overall", "Transmit", "base_us")));
  g_assert_true (isnan (figure (run, "overall", "Transmit", "diff_us")));
  g_assert_cmpfloat (figure (run, "overall", "Transmit", "new_us"), >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/compare/baseline/names-the-slower-kernel",
                   test_baseline_names_the_slower_kernel);
  g_test_add_func ("/compare/baseline/unequal-runs-compare-by-step-and-rank",
                   test_unequal_runs_compare_by_step_and_rank);
  g_test_add_func ("/compare/baseline/unrecorded-is-unknown", test_unrecorded_is_unknown);
  g_test_add_func ("/compare/previous-capture", test_previous_capture_is_the_base);
  g_test_add_func ("/compare/ranks/finds-the-slow-one", test_ranks_finds_the_slow_one);
  g_test_add_func ("/compare/ranks/stages-from-groups", test_stages_come_from_groups);
  g_test_add_func ("/compare/ranks/stages-from-sizes", test_stages_come_from_any_ranks_sizes);
  g_test_add_func ("/compare/steps/when-no-stage-has-two-ranks", test_lone_ranks_compare_steps);
  g_test_add_func ("/compare/skipped-without-a-base", test_one_step_of_one_rank_is_skipped);
  return g_test_run ();
}
