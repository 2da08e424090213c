/* The advisor on simulated jobs, in which a fault's true cost is the step time it adds. */
#include "expect.h"

#include "sdk/sample/sample.h"
#include "tests/support/support.h"

typedef struct {
  const char *rule;
  gboolean has_gain;
  MspSampleFormat format;
} Fault;

static MspTestRun *
advise_on_sample (MspSampleOptions options, const char *fault, MspSampleFormat format,
                  double *cost_us)
{
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), "job", NULL);
  g_autoptr (GError) error = NULL;

  options.fault.name = fault;

  g_autoptr (MspSample) sample = msp_sample_new (&options, &error);
  g_assert_no_error (error);
  msp_sample_write (sample, format, path, &error);
  g_assert_no_error (error);
  if (cost_us != NULL)
    *cost_us = (double)msp_sample_mean_fault_cost_ns (sample) / 1e3;
  return msp_test_run ("--plugins", "advisor", "--format", "json", path, NULL);
}

static MspTestRun *
advise_on_job (const char *fault, MspSampleFormat format, double *cost_us)
{
  return advise_on_sample (msp_sample_defaults (), fault, format, cost_us);
}

static JsonObject *
first_of_advisor (JsonArray *findings)
{
  for (guint i = 0;; i++)
    {
      JsonObject *finding = json_array_get_object_element (findings, i);

      if (g_str_equal (json_object_get_string_member (finding, "plugin"), "advisor"))
        return finding;
    }
}

static void
test_fault_is_found (gconstpointer data)
{
  const Fault *fault = data;
  double cost_us = 0;
  g_autoptr (MspTestRun) run = advise_on_job (fault->rule, fault->format, &cost_us);
  JsonObject *finding = expect_finding (run, fault->rule);
  JsonArray *findings = json_object_get_array_member (run->report, "findings");

  g_assert_cmpuint (json_array_get_length (json_object_get_array_member (finding, "ranks")), ==,
                    g_str_equal (fault->rule, "gc") ? 1 : 2);
  if (!fault->has_gain)
    return;
  g_test_message ("%s: cost %.0f us, claimed %.0f us", fault->rule, cost_us,
                  recoverable_us (finding));
  g_assert_true (first_of_advisor (findings) == finding);

  g_assert_cmpfloat_with_epsilon (recoverable_us (finding), cost_us, 0.1 * cost_us);
  if (g_str_equal (fault->rule, "synchronize-stream"))
    g_assert_true (remedy_mentions (finding, "overlap"));
}

/* Without communication, all that blocking costs is idle time. */
static void
test_cost_of_blocking_is_an_upper_bound (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  double cost_us = 0;

  options.ranks = 1;

  g_autoptr (MspTestRun) run =
      advise_on_sample (options, "synchronize-stream", MSP_SAMPLE_TEXT, &cost_us);
  JsonObject *finding = expect_finding (run, "synchronize-stream");

  g_assert_cmpfloat (recoverable_us (finding), >=, cost_us);
  g_assert_cmpfloat (recoverable_us (finding), <, 1.1 * cost_us);
  g_assert_false (remedy_mentions (finding, "overlap"));
}

static void
test_healthy_job_is_clear (void)
{
  static const char *const rules[] = {
    "env-vars",       "aicpu",        "byte-alignment", "op-dispatch", "slow-dataloader",
    "affinity-api",   "gc",           "conjectured-gc", "memory-ops",  "synchronize-stream",
    "sync-batchnorm", "launch-bound", "host-stall",     "warm-up",     "exposed-copies"
  };
  g_autoptr (MspTestRun) run = advise_on_job (NULL, MSP_SAMPLE_TEXT, NULL);

  g_assert_cmpstr (severity_of (expect_finding (run, "overall-summary")), ==, "info");
  for (size_t i = 0; i < G_N_ELEMENTS (rules); i++)
    expect_silence (run, rules[i], "clear");
}

/* The same job in a format with wait tasks is the reference. */
static void
test_waits_come_from_matching_without_tasks (void)
{
  g_autoptr (MspTestRun) with_tasks = advise_on_job ("gc", MSP_SAMPLE_TEXT, NULL);
  g_autoptr (MspTestRun) without = advise_on_job ("gc", MSP_SAMPLE_KINETO, NULL);
  double wait_us = ledger_us (with_tasks, 1, "wait_us");

  expect_sound_report (without);
  g_assert_cmpfloat (wait_us, >, 20000);
  g_assert_cmpfloat_with_epsilon (ledger_us (without, 1, "wait_us"), wait_us, 0.02 * wait_us);
}

/* With four hosts, the delay reaches rank 0 only in the second round between them. */
static void
test_wait_for_a_distant_rank_is_no_transfer (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  double cost_us = 0;

  options.ranks = 4;
  options.ranks_per_host = options.steps = options.layers = 1;

  g_autoptr (MspTestRun) run = advise_on_sample (options, "gc", MSP_SAMPLE_DB, &cost_us);
  for (guint rank = 0; rank < 3; rank++)
    g_assert_cmpfloat (ledger_us (run, rank, "wait_us"), >, 0.6 * cost_us);
}

int
main (int argc, char **argv)
{
  static const Fault faults[] = {
    { "slow-dataloader", TRUE, MSP_SAMPLE_TEXT },
    { "slow-dataloader", TRUE, MSP_SAMPLE_DB },
    { "slow-dataloader", TRUE, MSP_SAMPLE_KINETO },
    { "gc", TRUE, MSP_SAMPLE_TEXT },
    { "gc", TRUE, MSP_SAMPLE_DB },
    { "gc", TRUE, MSP_SAMPLE_KINETO },
    { "memory-ops", TRUE, MSP_SAMPLE_TEXT },
    { "memory-ops", TRUE, MSP_SAMPLE_DB },
    { "memory-ops", TRUE, MSP_SAMPLE_KINETO },
    { "synchronize-stream", TRUE, MSP_SAMPLE_TEXT },
    { "synchronize-stream", TRUE, MSP_SAMPLE_DB },
    { "synchronize-stream", TRUE, MSP_SAMPLE_KINETO },
    { "op-dispatch", TRUE, MSP_SAMPLE_TEXT },
    { "op-dispatch", TRUE, MSP_SAMPLE_DB },
    { "aicpu", TRUE, MSP_SAMPLE_TEXT },
    { "aicpu", TRUE, MSP_SAMPLE_DB },
    { "byte-alignment", TRUE, MSP_SAMPLE_TEXT },
    { "byte-alignment", TRUE, MSP_SAMPLE_DB },
    { "env-vars", FALSE, MSP_SAMPLE_TEXT },
    { "env-vars", FALSE, MSP_SAMPLE_DB },
    { "affinity-api", FALSE, MSP_SAMPLE_TEXT },
    { "affinity-api", FALSE, MSP_SAMPLE_DB },
  };

  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      g_autofree char *name = g_strdup_printf ("/planted/fault-is-found/%s/format-%d",
                                               faults[i].rule, faults[i].format);

      g_test_add_data_func (name, &faults[i], test_fault_is_found);
    }
  g_test_add_func ("/planted/cost-of-blocking-is-an-upper-bound",
                   test_cost_of_blocking_is_an_upper_bound);
  g_test_add_func ("/planted/healthy-job-is-clear", test_healthy_job_is_clear);
  g_test_add_func ("/planted/waits-come-from-matching-without-tasks",
                   test_waits_come_from_matching_without_tasks);
  g_test_add_func ("/planted/wait-for-a-distant-rank-is-no-transfer",
                   test_wait_for_a_distant_rank_is_no_transfer);
  return g_test_run ();
}
