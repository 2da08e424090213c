/* Real profiles, and msprof-analyze's result on one of them. */
#include "scene.h"

#define AS_CSV                                                                                     \
  "SELECT printf ('%s,%s,%s,%s,%.1f,%.1f,%d,%d', parentModule, module, opName,"                    \
  " iif (kernelList LIKE '%,%', '\"' || kernelList || '\"', kernelList),"                          \
  " \"totalKernelDuration(ns)\", \"avgKernelDuration(ns)\", opCount, rankID)"                      \
  " FROM ModuleStatistic WHERE rankID = 0"

static const char compute_us_a_step[] =
    "SELECT sum (dur_ns) / 1e3 / count (DISTINCT step_row) AS us FROM kernels"
    " WHERE kind = 'compute' AND step_row IS NOT NULL";

static void
test_table_equals_the_reference (void)
{
  g_autofree char *reference =
      msp_test_shared_path ("expected/module_statistic/ModuleStatistic.csv");
  const char *const inputs[] = { "profiles/alexnet-db-mstx-derived", "profiles/alexnet-db-l2" };
  g_autofree char *text = NULL;

  if (reference == NULL)
    return;
  g_assert_true (g_file_get_contents (reference, &text, NULL, NULL));

  g_autoptr (GString) expected = g_string_new (strchr (g_strchomp (text), '\n') + 1);
  g_string_replace (expected, "\r", "", 0);
  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++)
    {
      g_autofree char *input = msp_test_shared_path (inputs[i]);
      g_autoptr (MspTestRun) run = msp_test_run ("-m", "module_statistic", "-d", input, NULL);

      g_assert_cmpstr (query_output (run, AS_CSV), ==, expected->str);
    }
}

static void
test_trees_hold_all_compute_time (void)
{
  static const struct {
    const char *input;
    const char *row;
  } cases[] = {
    { "profiles/pt-cann91-modules", "· · Linear ×4" },
    { "profiles/kineto-stack-modules", "· · MultiheadAttention_0" },
    { "profiles/kineto/qwen-h100.pt.trace.json.gz", "· · Qwen2DecoderLayer ×24" },
    { "profiles/alexnet-text-l2", "· · · · Conv2d_0" },
    { "profiles/alexnet-db-l0", "· · · · Linear_1" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *input = msp_test_shared_path (cases[i].input);

      if (input == NULL)
        return;

      g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "module_statistic", input, NULL);
      g_autoptr (MspTestRun) sum = msp_test_run_command (
          (const char *const[]){ msp_test_program (), "sql", input, "-e", compute_us_a_step, NULL },
          NULL);
      JsonObject *tree = msp_test_table (run, "module_statistic", "modules");
      double self_us = 0;

      for (guint row = 0; row < msp_test_row_count (tree); row++)
        self_us += json_node_get_double (msp_test_cell (tree, row, "self_us"));
      msp_test_assert_exit (sum, 0);
      g_assert_cmpfloat_with_epsilon (self_us, g_ascii_strtod (strchr (sum->out, '\n'), NULL),
                                      0.05);
      g_assert_cmpfloat (figure (tree, cases[i].row, "forward_us"), >, 0);
      g_assert_null (msp_test_finding (run, "module_statistic.slow-layer"));
    }
}

/* The counts come from the models' sizes, not from the kernels' padded shapes. */
static void
test_flops_of_ascend_kernels (void)
{
  static const struct {
    const char *input;
    const char *costliest_type;
    double flops;
  } cases[] = {
    { "profiles/alexnet-text-l2", "Conv2D", 2. * 32 * 55 * 55 * 64 * 3 * 11 * 11 },
    { "profiles/alexnet-text-l2", "Conv2DBackpropFilter", 2. * 32 * 55 * 55 * 64 * 3 * 11 * 11 },
    { "profiles/alexnet-text-l2", "Conv2DBackpropInput", 2. * 32 * 27 * 27 * 192 * 64 * 5 * 5 },
    { "profiles/alexnet-text-l2", "MatMulV2", 2. * 32 * 9216 * 4096 },
    { "profiles/pipeline-4rank", "FlashAttentionScore", 2. * 16 * 4096 * 4096 * 128 },
    { "profiles/pipeline-4rank", "FlashAttentionScoreGrad", 5. * 16 * 4096 * 4096 * 128 },
    { "profiles/mindspore-ascend-1x", "MatMul", 2. * 16000 * 1024 * 2496 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *input = msp_test_shared_path (cases[i].input);

      if (input == NULL)
        return;

      g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "operator_mfu", input, NULL);
      JsonObject *rates = msp_test_table (run, "operator_mfu", "rates");

      g_assert_cmpfloat (figure (rates, cases[i].costliest_type, "flops_per_call"), ==,
                         cases[i].flops);
      g_assert_nonnull (msp_test_diagnostic (run, "operator_mfu.no-device-info"));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/module_statistic/real-profiles/table-equals-the-reference",
                   test_table_equals_the_reference);
  g_test_add_func ("/module_statistic/real-profiles/trees-hold-all-compute-time",
                   test_trees_hold_all_compute_time);
  g_test_add_func ("/module_statistic/real-profiles/flops-of-ascend-kernels",
                   test_flops_of_ascend_kernels);
  return g_test_run ();
}
