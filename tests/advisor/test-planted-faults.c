/* The advisor on simulated jobs, in which a fault's true cost is the step time it adds. */
#include "expect.h"

#include "sdk/sample/sample.h"
#include "tests/support/support.h"

typedef struct {
  const char *rule;
  gboolean has_gain;
} Fault;

static MspTestRun *
advise_on_job (const char *fault, double *cost_us)
{
  MspSampleOptions options = msp_sample_defaults ();
  g_autofree char *path = g_build_filename (msp_test_scratch_dir (), "job", NULL);
  g_autoptr (GError) error = NULL;

  options.fault.name = fault;

  g_autoptr (MspSample) sample = msp_sample_new (&options, &error);
  g_assert_no_error (error);
  msp_sample_write (sample, MSP_SAMPLE_TEXT, path, &error);
  g_assert_no_error (error);
  if (cost_us != NULL)
    *cost_us = (double)msp_sample_mean_fault_cost_ns (sample) / 1e3;
  return msp_test_run ("--plugins", "advisor", "--format", "json", path, NULL);
}

static void
test_fault_is_found (gconstpointer data)
{
  const Fault *fault = data;
  double cost_us = 0;
  g_autoptr (MspTestRun) run = advise_on_job (fault->rule, &cost_us);
  JsonObject *finding = expect_finding (run, fault->rule);
  JsonArray *findings = json_object_get_array_member (run->report, "findings");

  g_assert_cmpuint (json_array_get_length (json_object_get_array_member (finding, "ranks")), ==, 2);
  if (!fault->has_gain)
    return;
  g_test_message ("%s: cost %.0f us, claimed %.0f us", fault->rule, cost_us,
                  recoverable_us (finding));
  g_assert_true (json_array_get_object_element (findings, 0) == finding);
  g_assert_cmpfloat_with_epsilon (recoverable_us (finding), cost_us, 0.1 * cost_us);
}

static void
test_healthy_job_is_clear (void)
{
  static const char *const rules[] = { "env-vars",    "aicpu",           "byte-alignment",
                                       "op-dispatch", "slow-dataloader", "affinity-api" };
  g_autoptr (MspTestRun) run = advise_on_job (NULL, NULL);

  g_assert_cmpstr (severity_of (expect_finding (run, "overall-summary")), ==, "info");
  for (size_t i = 0; i < G_N_ELEMENTS (rules); i++)
    expect_silence (run, rules[i], "clear");
}

int
main (int argc, char **argv)
{
  static const Fault faults[] = {
    { "slow-dataloader", TRUE }, { "op-dispatch", TRUE }, { "aicpu", TRUE },
    { "byte-alignment", TRUE },  { "env-vars", FALSE },   { "affinity-api", FALSE },
  };

  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      g_autofree char *name = g_strconcat ("/planted/fault-is-found/", faults[i].rule, NULL);

      g_test_add_data_func (name, &faults[i], test_fault_is_found);
    }
  g_test_add_func ("/planted/healthy-job-is-clear", test_healthy_job_is_clear);
  return g_test_run ();
}
