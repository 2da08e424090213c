/* The verdict on small simulated jobs, one behaviour at a time. */
#include "small-jobs.h"

#include "tests/support/support.h"

#include <string.h>

#define assert_says(finding, part)                                                                 \
  g_assert_nonnull (strstr (json_object_get_string_member (finding, "remedy"), part))

static void
test_causes (void)
{
  static const struct {
    const char *fault;
    const char *cause;
    const char *remedy;
  } cases[] = {
    { "slow-compute", "compute", "Check that card" },
    { "long-shapes", "compute", "the card is not at fault" },
    { "low-frequency", "clock", "npu-smi" },
    { "slow-dataloader", "data-loading", "prefetching" },
    { "memory-ops", "host", "only this rank" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      MspSampleOptions options = job (2, cases[i].fault, 0);
      g_autoptr (MspTestRun) run = analyze (&options, MSP_SAMPLE_DB);

      assert_says (expect_late_rank (run, 0, cases[i].cause, "steady"), cases[i].remedy);
      g_assert_null (finding_at (run, 1));
    }
}

static void
test_one_step_blames_no_hardware (void)
{
  MspSampleOptions options = job (2, "slow-compute", 1);

  options.steps = 1;

  g_autoptr (MspTestRun) run = analyze (&options, MSP_SAMPLE_TEXT);
  JsonObject *finding = expect_late_rank (run, 1, "compute", "one-step");

  assert_says (finding, "One step is thin evidence");
  assert_says (finding, "does not yet point at the card");
}

static void
test_late_in_one_step_of_three (void)
{
  MspSampleOptions options = job (2, "gc", 1);

  options.fault.first_step = options.fault.last_step = 2;

  g_autoptr (MspTestRun) run = analyze (&options, MSP_SAMPLE_TEXT);
  JsonObject *finding = expect_late_rank (run, 1, "gc", "occasional");
  JsonArray *steps = json_object_get_array_member (finding, "steps");

  g_assert_cmpuint (json_array_get_length (steps), ==, 1);
  g_assert_cmpint (json_array_get_int_element (steps, 0), ==, 2);
  g_assert_cmpfloat_with_epsilon (recoverable_us (finding), 10000, 500);
  assert_says (finding, "in only 1 of 3 steps");
}

/* The first stage must compute before the second can start, which hides a short delay there. */
static void
test_delay_in_the_bubble_is_free (void)
{
  MspSampleOptions options = job (4, "gc", 3);

  options.pipeline_parallel = 2;
  options.microbatches = 2;
  options.fault.size = 8;

  g_autoptr (MspSample) sample = simulate (&options);
  g_autoptr (MspTestRun) run = analyze_sample (sample, MSP_SAMPLE_TEXT, "advisor");

  g_assert_cmpint (msp_sample_mean_fault_cost_ns (sample), <, 100000);
  g_assert_null (msp_test_finding (run, "cluster.late-rank"));
  g_assert_null (msp_test_finding (run, "cluster.stage-imbalance"));
  g_assert_cmpstr (
      json_object_get_string_member (msp_test_finding (run, "advisor.overall-summary"), "severity"),
      !=, "high");
}

/* The advisor sees 30 ms of loading on that rank, but the bubble hides part of it. */
static void
test_advisor_is_held_to_the_jobs_gain (void)
{
  MspSampleOptions options = job (4, "slow-dataloader", 3);

  options.pipeline_parallel = 2;
  options.microbatches = 2;

  g_autoptr (MspSample) sample = simulate (&options);
  g_autoptr (MspTestRun) run = analyze_sample (sample, MSP_SAMPLE_TEXT, "advisor");
  double cost_us = (double)msp_sample_mean_fault_cost_ns (sample) / 1e3;
  double claimed_us = recoverable_us (expect_late_rank (run, 3, "data-loading", "steady"));

  g_assert_cmpfloat (cost_us, <, 25000);
  g_assert_cmpfloat_with_epsilon (claimed_us, cost_us, 0.05 * cost_us);
  g_assert_cmpfloat (recoverable_us (msp_test_finding (run, "advisor.slow-dataloader")), ==,
                     claimed_us);
}

/* Rank 2's pipeline does not speed up with rank 3's, though the bundle shows neither whole. */
static void
test_gain_stays_in_its_pipeline (void)
{
  MspSampleOptions options = job (4, "gc", 3);

  options.level = 0;
  options.pipeline_parallel = options.microbatches = 2;
  options.withheld = (const int[]){ 0, 1 };
  options.n_withheld = 2;

  g_autoptr (MspSample) sample = simulate (&options);
  g_autoptr (MspTestRun) run = analyze_sample (sample, MSP_SAMPLE_TEXT, "cluster");
  double cost_us = (double)msp_sample_mean_fault_cost_ns (sample) / 1e3;

  g_assert_cmpfloat_with_epsilon (recoverable_us (expect_late_rank (run, 3, "gc", "steady")),
                                  cost_us, 0.05 * cost_us);
}

static void
test_slow_card_is_no_stage_imbalance (void)
{
  MspSampleOptions options = job (2, "slow-compute", 1);

  options.pipeline_parallel = 2;
  options.microbatches = 4;

  g_autoptr (MspTestRun) run = analyze (&options, MSP_SAMPLE_TEXT);
  expect_late_rank (run, 1, "compute", "steady");
  g_assert_null (msp_test_finding (run, "cluster.stage-imbalance"));
}

static void
assert_sees_stages (const MspTestRun *run, const char *words)
{
  JsonObject *note = msp_test_diagnostic (run, "cluster.absent-stages");

  g_assert_nonnull (note);
  g_assert_nonnull (strstr (json_object_get_string_member (note, "message"), words));
}

static void
test_absent_stage_keeps_its_bubble (void)
{
  MspSampleOptions options = job (4, NULL, MSP_SAMPLE_UNSET);

  options.pipeline_parallel = 4;
  options.microbatches = 2;
  options.withheld = (const int[]){ 1, 2 };
  options.n_withheld = 2;

  g_autoptr (MspTestRun) run = analyze (&options, MSP_SAMPLE_TEXT);
  g_assert_cmpfloat (sum_rows (run, "waits", "wait_us", 0, 1), >, 100000);
  g_assert_null (finding_at (run, 0));
  assert_sees_stages (run, "4 stages, and the profiles show only stage 0, 3.");
}

/* Each of its receives shows a wait for the absent sender, if only while the data comes. */
static void
test_late_rank_behind_an_absent_stage (void)
{
  MspSampleOptions options = job (4, "gc", 3);

  options.pipeline_parallel = options.microbatches = 2;
  options.fault.size = 60;
  options.withheld = (const int[]){ 0, 1 };
  options.n_withheld = 2;

  g_autoptr (MspSample) sample = simulate (&options);
  g_autoptr (MspTestRun) run = analyze_sample (sample, MSP_SAMPLE_TEXT, "cluster");
  double cost_us = (double)msp_sample_mean_fault_cost_ns (sample) / 1e3;
  double claimed_us = recoverable_us (expect_late_rank (run, 3, "gc", "steady"));

  /* How much of the delay the bubble hides is not on record. */
  g_assert_cmpfloat (claimed_us, >=, cost_us);
  g_assert_cmpfloat (claimed_us, <=, 1.01e3 * options.fault.size);

  options.fault.size = 8; /* which the bubble hides */

  g_autoptr (MspTestRun) hidden = analyze (&options, MSP_SAMPLE_TEXT);

  g_assert_null (finding_at (hidden, 0));
}

static void
test_absent_last_stage_shows_without_a_layout (void)
{
  MspSampleOptions options = job (3, NULL, MSP_SAMPLE_UNSET);

  options.pipeline_parallel = 3;
  options.describe_groups = false;

  g_autoptr (MspTestRun) whole = analyze (&options, MSP_SAMPLE_TEXT);

  options.withheld = (const int[]){ 2 };
  options.n_withheld = 1;

  g_autoptr (MspTestRun) part = analyze (&options, MSP_SAMPLE_TEXT);

  g_assert_null (msp_test_diagnostic (whole, "cluster.absent-stages"));
  assert_sees_stages (part, "3 stages, and the profiles show only stage 0-1.");
}

/* Three of the slow pipeline's four ranks are absent, which spoils the estimate of the bubble. */
static void
test_mostly_absent_pipeline (void)
{
  MspSampleOptions options = job (32, "low-frequency", 6);

  options.pipeline_parallel = 4;
  options.microbatches = options.layers = 2;
  options.fault.size = 36;
  options.withheld = (const int[]){ 1, 3, 6, 10, 13, 14, 22, 25, 29 };
  options.n_withheld = 9;

  g_autoptr (MspSample) sample = simulate (&options);
  g_autoptr (MspTestRun) run = analyze_sample (sample, MSP_SAMPLE_DB, "cluster");
  JsonObject *finding = finding_at (run, 0);
  double cost_us = (double)msp_sample_mean_fault_cost_ns (sample) / 1e3;

  g_assert_nonnull (finding);
  g_assert_cmpfloat_with_epsilon (recoverable_us (finding), cost_us, 0.1 * cost_us);
  g_assert_true (evidence_number (finding, "late_rank") == 6
                 || strstr (evidence_text (finding, "other_absent_ranks"), ", 6") != NULL);
}

static void
test_absent_rank_from_one_profile (void)
{
  MspSampleOptions options = job (4, "gc", 2);

  options.withheld = (const int[]){ 1, 2, 3 };
  options.n_withheld = 3;

  g_autoptr (MspTestRun) run = analyze (&options, MSP_SAMPLE_TEXT);
  assert_says (expect_late_rank (run, 2, "absent", "steady"), "Ask for the profile of rank 2");
}

static void
test_unrecorded_host_is_unknown (void)
{
  MspSampleOptions options = job (3, "gc", 1);

  options.withheld = (const int[]){ 2 };
  options.n_withheld = 1;

  g_autofree char *path = write_job (&options, MSP_SAMPLE_TEXT);
  g_assert_cmpint (edit_files (path, "trace_view.json", NULL, NULL), ==, 2);

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "cluster", path, NULL);
  JsonObject *finding = expect_late_rank (run, 1, "host", "steady");

  assert_says (finding, "what the host did is unknown");
  assert_says (finding, "ranks outside the bundle keep up");
}

/* Both cards of the second stage are slow, so neither stands out from the other. */
static void
test_stage_of_slow_cards_has_no_more_work (void)
{
  g_autofree char *dir = g_build_filename (msp_test_scratch_dir (), "job", NULL);

  for (int slow = 2; slow < 4; slow++)
    {
      MspSampleOptions options = job (4, "slow-compute", slow);

      options.pipeline_parallel = options.tensor_parallel = 2;
      options.microbatches = 4;
      options.withheld = (const int[]){ 3 - slow, 5 - slow };
      options.n_withheld = 2;

      g_autoptr (MspSample) sample = simulate (&options);
      g_assert_true (msp_sample_write (sample, MSP_SAMPLE_TEXT, dir, NULL));
    }

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "cluster", dir, NULL);
  assert_says (msp_test_finding (run, "cluster.stage-imbalance"), "larger inputs or slower cards");
}

static void
test_culprit_without_communication (void)
{
  static const char *const files[] = { "trace_view.json", "kernel_details.csv",
                                       "communication.json", "communication_matrix.json" };
  MspSampleOptions options = job (3, "gc", 2);
  g_autofree char *path = write_job (&options, MSP_SAMPLE_TEXT);
  g_autoptr (GDir) entries = g_dir_open (path, 0, NULL);

  for (const char *name; (name = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *dir = g_build_filename (path, name, NULL);

      for (gsize i = 0; i < G_N_ELEMENTS (files) && strstr (name, "_40200_") != NULL; i++)
        g_assert_cmpint (edit_files (dir, files[i], NULL, NULL), ==, 1);
    }

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "cluster", path, NULL);
  assert_says (expect_late_rank (run, 2, "absent", "steady"), "whole output folder");
}

static void
test_bad_setting (void)
{
  MspSampleOptions options = job (2, NULL, MSP_SAMPLE_UNSET);
  g_autofree char *path = write_job (&options, MSP_SAMPLE_KINETO);
  g_autoptr (MspTestRun) run =
      msp_test_run ("--plugins", "cluster", "--set", "cluster.severity.min_share=-1", path, NULL);

  msp_test_assert_exit (run, 4);
  g_assert_nonnull (
      strstr (json_object_get_string_member (msp_test_plugin (run, "cluster"), "reason"),
              "severity.min_share"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/verdict/causes", test_causes);
  g_test_add_func ("/verdict/one-step-blames-no-hardware", test_one_step_blames_no_hardware);
  g_test_add_func ("/verdict/late-in-one-step-of-three", test_late_in_one_step_of_three);
  g_test_add_func ("/verdict/delay-in-the-bubble-is-free", test_delay_in_the_bubble_is_free);
  g_test_add_func ("/verdict/advisor-is-held-to-the-jobs-gain",
                   test_advisor_is_held_to_the_jobs_gain);
  g_test_add_func ("/verdict/gain-stays-in-its-pipeline", test_gain_stays_in_its_pipeline);
  g_test_add_func ("/verdict/slow-card-is-no-stage-imbalance",
                   test_slow_card_is_no_stage_imbalance);
  g_test_add_func ("/verdict/absent-stage-keeps-its-bubble", test_absent_stage_keeps_its_bubble);
  g_test_add_func ("/verdict/late-rank-behind-an-absent-stage",
                   test_late_rank_behind_an_absent_stage);
  g_test_add_func ("/verdict/absent-last-stage-shows-without-a-layout",
                   test_absent_last_stage_shows_without_a_layout);
  g_test_add_func ("/verdict/absent-rank-from-one-profile", test_absent_rank_from_one_profile);
  g_test_add_func ("/verdict/culprit-without-communication", test_culprit_without_communication);
  g_test_add_func ("/verdict/unrecorded-host-is-unknown", test_unrecorded_host_is_unknown);
  g_test_add_func ("/verdict/stage-of-slow-cards-has-no-more-work",
                   test_stage_of_slow_cards_has_no_more_work);
  g_test_add_func ("/verdict/mostly-absent-pipeline", test_mostly_absent_pipeline);
  g_test_add_func ("/verdict/bad-setting", test_bad_setting);
  return g_test_run ();
}
