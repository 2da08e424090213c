#include "core/report/text.h"
#include "tests/outputs/support.h"

static char *
write_ticket (MspSampleFormat format, int level)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.level = level;
  options.fault.name = "slow-dataloader";

  g_autofree char *input = write_job (&options, format, "job");
  g_autoptr (MspTestRun) run = msp_test_run ("--format", "markdown", input, NULL);

  return read_output (run, "report.md");
}

static void
test_verdict_leads_and_the_setting_ends (void)
{
  g_autofree char *ascend = write_ticket (MSP_SAMPLE_TEXT, 0);
  g_autofree char *kineto = write_ticket (MSP_SAMPLE_KINETO, 1);
  const char *setting = strstr (ascend, "```python\nfrom torch_npu import profiler");

  g_assert_true (g_str_has_prefix (ascend, "# Performance report\n\n**"));
  g_assert_true (g_str_has_suffix (ascend, "prof.step()\n```\n"));
  g_assert_nonnull (setting);
  assert_present (setting, "ProfilerLevel.Level1");
  assert_present (setting, "AiCMetrics.PipeUtilization");
  assert_absent (setting, "sys_interconnection");
  assert_present (kineto, "```python\nfrom torch import profiler");
  assert_absent (strstr (kineto, "```python"), "experimental_config");
}

static void
test_summary_is_short_and_fits (void)
{
  g_autofree char *input = msp_test_shared_path ("profiles/alexnet-text-l2");

  if (input == NULL)
    return;

  g_autoptr (MspTestRun) run = msp_test_run (input, NULL);
  g_auto (GStrv) lines = g_strsplit (run->out, "\n", -1);

  g_assert_cmpuint (g_strv_length (lines), <=, 55);
  assert_present (run->out, "Device memory peaks");
  for (guint i = 0; lines[i] != NULL && !g_str_has_prefix (lines[i], "Full report"); i++)
    g_assert_cmpuint (msp_text_width (lines[i]), <=, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ticket/verdict-leads-and-the-setting-ends",
                   test_verdict_leads_and_the_setting_ends);
  g_test_add_func ("/ticket/summary-is-short-and-fits", test_summary_is_short_and_fits);
  return g_test_run ();
}
