/* Noise, the gate, and what the verdict names. */
#include "results.h"

#include <math.h>

static MspSampleOptions
noisy_job (uint64_t seed, const char *fault)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.seed = seed;
  options.steps = 6;
  options.jitter = 0.02;
  options.fault.name = fault;
  return options;
}

static const char *
new_noisy_job (uint64_t seed, const char *fault)
{
  MspSampleOptions options = noisy_job (seed, fault);

  return new_job (&options);
}

static MspTestRun *
run_gate (const char *input, const char *baseline, const char *limit, const char *severity)
{
  g_autofree char *setting = g_strconcat ("compare.max-regression=", limit, NULL);

  return msp_test_run ("--plugins=compare", "--set", setting, "--fail-on", severity, input,
                       baseline != NULL ? "--baseline" : NULL, baseline, NULL);
}

static void
assert_gate (MspTestRun *run, int exit_status, const char *gate)
{
  msp_test_assert_exit (run, exit_status);
  g_assert_cmpstr (json_node_get_string (
                       msp_test_evidence (msp_test_finding (run, "compare.difference"), "gate")),
                   ==, gate);
  msp_test_run_free (run);
}

static void
test_gate_needs_a_real_excess (void)
{
  const char *before = new_noisy_job (1, NULL);
  const char *after = new_noisy_job (2, "slow-kernel");

  assert_gate (run_gate (after, before, "3%", "high"), 1, "failed");
  assert_gate (run_gate (after, before, "20%", "low"), 0, "passed");
  assert_gate (run_gate (before, after, "3%", "low"), 0, "passed");
}

static void
test_unchecked_gate_is_no_pass (void)
{
  const char *job = new_noisy_job (1, NULL);
  g_autoptr (MspTestRun) run = msp_test_run (
      "--plugins=compare", "--set=compare.max-regression=3%", "--fail-on=high",
      "--set=compare.base-step=99", "--set=compare.new-step=2", job, "--baseline", job, NULL);

  msp_test_assert_exit (run, 4);
  g_assert_nonnull (strstr (run->err, "has no step 99"));
}

static void
test_run_against_itself_is_pointed_out (void)
{
  const char *job = new_noisy_job (1, NULL);
  g_autoptr (MspTestRun) run = run_compare (job, job, NULL);

  assert_says (difference (run, "baseline"), "remedy", "the same recording");
}

static void
test_nothing_vanishes_between_ranks (void)
{
  g_autofree char *path = msp_test_shared_path ("profiles/kineto/nccl-2rank");

  if (path == NULL)
    return;

  g_autoptr (MspTestRun) run = run_compare (path, NULL, NULL);
  assert_says (difference (run, "ranks"), "remedy", "Kernels that only rank 0 runs (11)");
}

static void
test_advice_fits_what_was_found (void)
{
  MspSampleOptions options = noisy_job (1, NULL);

  options.ranks = 4;

  const char *healthy = new_job (&options);
  options.fault.name = "slow-compute";

  const char *slow = new_job (&options);
  g_autoptr (MspTestRun) worse = run_compare (slow, healthy, NULL);
  g_autoptr (MspTestRun) better = run_compare (healthy, slow, NULL);

  assert_says (difference (worse, "baseline"), "remedy", "wait for one whose own work grew");
  assert_says (difference (better, "baseline"), "remedy", "in as many calls. ");
}

static void
test_one_slow_step_is_noise (void)
{
  MspSampleOptions options = noisy_job (2, "slow-dataloader");

  options.fault.first_step = options.fault.last_step = 3;

  MspTestRun *run = run_gate (new_job (&options), new_noisy_job (1, NULL), "3%", "low");
  assert_says (difference (run, "baseline"), "title", "within the noise");
  g_assert_nonnull (msp_test_diagnostic (run, "compare.gate-undecided"));
  assert_gate (run, 0, "undecided");
}

static void
test_one_step_proves_nothing (void)
{
  MspSampleOptions options = noisy_job (2, "slow-dataloader");

  options.steps = 1;

  MspTestRun *run = run_gate (new_job (&options), new_noisy_job (1, NULL), "3%", "medium");
  assert_says (difference (run, "baseline"), "remedy", "proves nothing");
  g_assert_true (isnan (figure (run, "step_time", "step", "margin_us")));
  assert_gate (run, 0, "undecided");
}

static void
test_one_capture_never_trips_the_gate (void)
{
  static const int ranks[] = { 0, 1 };
  MspSampleOptions options = noisy_job (1, "slow-dataloader");
  const char *whole = new_noisy_job (1, "slow-compute");
  const char *alone[2];

  options.fault.rank = 1;
  options.fault.first_step = 5;
  options.n_withheld = 1;
  for (int i = 0; i < 2; i++)
    {
      options.withheld = &ranks[!i];
      alone[i] = new_job (&options);
    }
  assert_gate (run_gate (whole, NULL, "0%", "low"), 0, "not-applicable");
  assert_gate (run_gate (alone[1], NULL, "0%", "low"), 0, "not-applicable");
  assert_gate (run_gate (alone[1], alone[0], "0%", "low"), 0, "not-applicable");
  assert_gate (msp_test_run ("--plugins=compare", "--set=compare.max-regression=3%",
                             "--fail-on=low", "--steps=5-6", alone[1], "--baseline", alone[1],
                             NULL),
               0, "not-applicable");
}

#define HEADER "Step Id,Name,Type,Accelerator Core,Start Time(us),Duration(us),Input Shapes\n"

/* Steps of one kernel each, so that the interval is easy to work out. */
static const char *
new_steps (const int durations_us[3])
{
  g_autoptr (GString) table = g_string_new (HEADER);

  for (int i = 0; i < 3; i++)
    g_string_append_printf (table, "%d,a,Add,AI_CORE,%d,%d,1\n", i + 1, 10000 * (i + 1),
                            durations_us[i]);
  return new_profile (table->str);
}

static void
test_interval_is_welchs (void)
{
  const char *base = new_steps ((int[]){ 990, 1000, 1010 });
  g_autoptr (MspTestRun) near = run_compare (new_steps ((int[]){ 1010, 1020, 1030 }), base, NULL);
  g_autoptr (MspTestRun) far = run_compare (new_steps ((int[]){ 1015, 1025, 1035 }), base, NULL);
  double margin_us = 2.776445 * sqrt (2 * 100.0 / 3);

  g_assert_cmpfloat_with_epsilon (figure (near, "step_time", "step", "margin_us"), margin_us,
                                  0.001);
  assert_says (difference (near, "baseline"), "severity", "info");
  assert_says (difference (far, "baseline"), "remedy", "is real");
}

static void
test_equal_steps_leave_a_floor (void)
{
  g_autoptr (MspTestRun) run = run_compare (new_steps ((int[]){ 1002, 1002, 1002 }),
                                            new_steps ((int[]){ 1000, 1000, 1000 }), NULL);

  g_assert_cmpfloat (figure (run, "step_time", "step", "margin_us"), ==, 5);
  assert_says (difference (run, "baseline"), "title", "within the noise");
}

static const char *
new_many_kernels (guint32 seed, double first_factor)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GString) table = g_string_new (HEADER);

  for (int step = 1; step <= 8; step++)
    for (int type = 0; type < 400; type++)
      g_string_append_printf (
          table, "%d,k,Type%d,AI_CORE,%d,%d,1\n", step, type, step * 1000000 + type * 2000,
          (int)(g_rand_int_range (random, 950, 1050) * (type == 0 ? first_factor : 1)));
  return new_profile (table->str);
}

/* Tested one by one, twenty of these kernels would look changed. */
static void
test_many_kernels_share_the_risk (void)
{
  g_autoptr (MspTestRun) run =
      run_compare (new_many_kernels (1, 1.5), new_many_kernels (2, 1), NULL);
  JsonObject *table = msp_test_table (run, "compare", "kernels");

  g_assert_cmpuint (msp_test_row_count (table), ==, 400);
  g_assert_cmpint (msp_test_find_row (table, "kernel", "Type0"), ==, 0);
  for (guint row = 0; row < 400; row++)
    g_assert_cmpint (json_node_get_boolean (msp_test_cell (table, row, "is_real")), ==, row == 0);
}

static void
test_new_vanished_and_reshaped_are_named (void)
{
  g_autoptr (MspTestRun) run = run_compare (
      new_profile (
          HEADER
          "1,a,MatMul,AI_CORE,1000,900,64\n1,b,Add,AI_CORE,2000,5,1\n1,c,{Sort},AI_CPU,2100,7,1\n"),
      new_profile (
          HEADER
          "1,a,MatMul,AI_CORE,1000,500,32\n1,b,Add,AI_CORE,1600,5,1\n1,d,Cast,AI_CORE,1700,9,1\n"),
      NULL);
  JsonObject *finding = msp_test_finding (run, "compare.difference");

  assert_says (finding, "remedy", "MatMul went from 0.500 ms to 0.900 ms and runs on other shapes");
  assert_says (finding, "remedy", "New kernels (1): {Sort} (AI_CPU).");
  assert_says (finding, "remedy", "Vanished kernels (1): Cast (AI_CORE).");
  assert_says (finding, "remedy", "other shapes (1): MatMul.");
}

static void
assert_levels_add_up (const MspTestRun *run, const char *const *levels)
{
  JsonObject *table = msp_test_table (run, "compare", "compute_changes");

  for (; *levels != NULL; levels++)
    {
      double sum_us = 0;

      g_assert_cmpint (msp_test_find_row (table, "level", *levels), >=, 0);
      for (guint row = 0; row < msp_test_row_count (table); row++)
        if (g_str_equal (json_node_get_string (msp_test_cell (table, row, "level")), *levels))
          sum_us += number_at (table, (int)row, "diff_us");
      g_assert_cmpfloat_with_epsilon (sum_us, figure (run, "step_time", "compute", "diff_us"),
                                      0.01);
    }
}

static void
test_slower_kernel_is_traced_to_its_operator (void)
{
  g_autoptr (MspTestRun) run = run_compare (new_noisy_job (2, "slow-kernel"),
                                            new_noisy_job (1, NULL), "compare.listed-changes=3");
  JsonObject *finding = difference (run, "baseline");

  assert_says (finding, "title", "the kernel that changed most is MatMulV2");
  assert_says (finding, "remedy", "Of the operators, aten::");
  g_assert_cmpfloat (json_object_get_double_member (finding, "recoverable_us"), >,
                     0.5 * evidence_number (finding, "diff_us"));
  assert_levels_add_up (run, (const char *const[]){ "kernel", "operator", NULL });
}

static void
test_modules_explain_another_stack (void)
{
  g_autofree char *h100 = msp_test_shared_path ("profiles/kineto/qwen-h100.pt.trace.json.gz");

  if (h100 == NULL)
    return;

  g_autofree char *mi300 = msp_test_shared_path ("profiles/kineto/qwen-mi300.pt.trace.json.gz");
  g_autoptr (MspTestRun) run = run_compare (h100, mi300, NULL);

  assert_says (msp_test_finding (run, "compare.settings-differ"), "title", "rocm → cuda");
  assert_says (difference (run, "baseline"), "remedy", "Of the operators, aten::");
  assert_levels_add_up (
      run, (const char *const[]){ "kernel", "operator", "module class", "module", NULL });
}

static void
test_the_one_changed_rank_is_named (void)
{
  MspSampleOptions options = noisy_job (1, NULL);

  options.ranks = 4;

  const char *before = new_job (&options);
  options.seed = 2;
  options.fault.name = "gc";
  options.fault.rank = 2;

  g_autoptr (MspTestRun) run = run_compare (new_job (&options), before, NULL);
  assert_says (difference (run, "baseline"), "remedy", "rank 2 changed far more");
  g_assert_true (json_object_get_null_member (difference (run, "baseline"), "recoverable_us"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/compare/verdict/gate-needs-a-real-excess", test_gate_needs_a_real_excess);
  g_test_add_func ("/compare/verdict/one-slow-step-is-noise", test_one_slow_step_is_noise);
  g_test_add_func ("/compare/verdict/one-step-proves-nothing", test_one_step_proves_nothing);
  g_test_add_func ("/compare/verdict/one-capture-never-trips-the-gate",
                   test_one_capture_never_trips_the_gate);
  g_test_add_func ("/compare/verdict/interval-is-welchs", test_interval_is_welchs);
  g_test_add_func ("/compare/verdict/equal-steps-leave-a-floor", test_equal_steps_leave_a_floor);
  g_test_add_func ("/compare/verdict/many-kernels-share-the-risk",
                   test_many_kernels_share_the_risk);
  g_test_add_func ("/compare/verdict/new-vanished-and-reshaped-are-named",
                   test_new_vanished_and_reshaped_are_named);
  g_test_add_func ("/compare/verdict/slower-kernel-is-traced-to-its-operator",
                   test_slower_kernel_is_traced_to_its_operator);
  g_test_add_func ("/compare/verdict/modules-explain-another-stack",
                   test_modules_explain_another_stack);
  g_test_add_func ("/compare/verdict/the-one-changed-rank-is-named",
                   test_the_one_changed_rank_is_named);
  g_test_add_func ("/compare/verdict/unchecked-gate-is-no-pass", test_unchecked_gate_is_no_pass);
  g_test_add_func ("/compare/verdict/run-against-itself-is-pointed-out",
                   test_run_against_itself_is_pointed_out);
  g_test_add_func ("/compare/verdict/nothing-vanishes-between-ranks",
                   test_nothing_vanishes_between_ranks);
  g_test_add_func ("/compare/verdict/advice-fits-what-was-found", test_advice_fits_what_was_found);
  return g_test_run ();
}
