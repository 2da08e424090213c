/* Rates from shapes and from ranges, against counts from the formulas. */
#include "scene.h"

#include <math.h>

#define RATE "operator_mfu.rate"

/* 2 x 1000 x 2000 x 3900 operations in 100 us are 156 TFLOP/s, half of an A100's peak. */
static MspTestRun *
run_matmul (const char *chip, int kernel_us)
{
  Scene scene = { 0 };

  scene_operator (&scene, "aten::addmm", "[[3900], [1000, 2000], [2000, 3900]]", kernel_us);
  scene_operator (&scene, "aten::relu", "[[1000, 3900]]", 300);
  return msp_test_run ("--plugins", "operator_mfu", scene_write (&scene, chip), NULL);
}

static double
rate_figure (const MspTestRun *run, const char *name, const char *column)
{
  msp_test_assert_exit (run, 0);
  return figure (msp_test_table (run, "operator_mfu", "rates"), name, column);
}

static void
test_known_chip_gives_a_percentage (void)
{
  g_autoptr (MspTestRun) run = run_matmul ("NVIDIA A100-SXM4-80GB", 100);

  g_assert_cmpfloat (rate_figure (run, "aten::addmm", "mfu"), ==, 0.5);
  g_assert_cmpfloat (
      json_node_get_double (msp_test_evidence (msp_test_finding (run, RATE), "counted_share")), ==,
      0.25);
}

static void
test_unknown_chip_gives_only_a_rate (void)
{
  g_autoptr (MspTestRun) run = run_matmul ("NVIDIA RTX A1000", 100);

  g_assert_cmpfloat (rate_figure (run, "aten::addmm", "tflops"), ==, 156);
  g_assert_true (isnan (rate_figure (run, "aten::addmm", "mfu")));
  g_assert_nonnull (msp_test_diagnostic (run, "operator_mfu.unknown-chip"));
}

static void
test_rate_above_the_peak_is_refused (void)
{
  g_autoptr (MspTestRun) run = run_matmul ("NVIDIA A100-SXM4-80GB", 10);

  g_assert_true (isnan (rate_figure (run, "aten::addmm", "mfu")));
  g_assert_nonnull (msp_test_diagnostic (run, "operator_mfu.above-peak"));
  g_assert_null (msp_test_finding (run, RATE));
}

static void
test_convolution_and_attention (void)
{
  Scene scene = { 0 };

  scene_operator (&scene, "aten::cudnn_convolution", "[[2, 8, 32, 32], [8, 8, 3, 3]]", 50);
  scene_operator (&scene, "aten::relu_", "[[2, 8, 16, 16]]", 5);
  scene_operator (&scene, "aten::_flash_attention_forward", "[[2, 100, 4, 64], [2, 300, 1, 64]]",
                  50);
  scene_operator (&scene, "aten::mm", "[[2, -1], [3]]", 50);

  g_autoptr (MspTestRun) run =
      msp_test_run ("--plugins", "operator_mfu", scene_write (&scene, "GPU"), NULL);

  g_assert_cmpfloat (rate_figure (run, "aten::cudnn_convolution", "flops_per_call"), ==,
                     2. * (2 * 16 * 16) * (8 * 8 * 3 * 3));
  g_assert_cmpfloat (rate_figure (run, "aten::_flash_attention_forward", "flops_per_call"), ==,
                     4. * 2 * 4 * 100 * 300 * 64);
  g_assert_true (isnan (rate_figure (run, "aten::mm", "tflops")));
}

static void
test_range_shares_its_flops_among_its_kernels (void)
{
  const char *database = NULL;
  const char *job = write_database_job (1, &database);

  add_ranges (database, "mfu_flops",
              "SELECT startNs, endNs, globalTid,"
              " iif (value LIKE '%Layer%', '100000000000-layer', 'many-flops') AS text"
              " FROM PYTORCH_API JOIN STRING_IDS s ON s.id = name"
              " WHERE value IN ('nn.Module: TransformerLayer_0', 'nn.Module: Embedding_0')");

  g_autoptr (MspTestRun) run = msp_test_run ("-m", "operator_mfu", "-d", job, NULL);

  /* Three steps have a range each, whose kernels together take the time that its rate implies. */
  g_assert_cmpstr (query_output (run,
                                 "SELECT round (sum (\"kernel_duration(ns)\" * actual_tflops)"
                                 " / 1e8, 1), count (*) > 9, min (mfu) > 0, max (flops_op_name)"
                                 " FROM OperatorMFU"),
                   ==, "3.0|1|1|layer");
  g_assert_cmpstr (query_output (run,
                                 "SELECT DISTINCT avg_mfu LIKE '%.__%', module LIKE 'Embed%'"
                                 " FROM ModuleMFU WHERE module IN ('Linear_0', 'Embedding_0')"),
                   ==, "0|1\n1|0");
  assert_contains (run->err, "many-flops");
}

static void
test_without_shapes_says_what_to_collect (void)
{
  Scene scene = { 0 };

  scene_linear (&scene, "Linear_0", NULL, 10);

  g_autoptr (MspTestRun) run =
      msp_test_run ("-m", "operator_mfu", "-d", scene_write (&scene, "GPU"), NULL);
  msp_test_assert_exit (run, 3);
  assert_contains (run->err, "record_shapes");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/module_statistic/mfu/known-chip-gives-a-percentage",
                   test_known_chip_gives_a_percentage);
  g_test_add_func ("/module_statistic/mfu/unknown-chip-gives-only-a-rate",
                   test_unknown_chip_gives_only_a_rate);
  g_test_add_func ("/module_statistic/mfu/rate-above-the-peak-is-refused",
                   test_rate_above_the_peak_is_refused);
  g_test_add_func ("/module_statistic/mfu/convolution-and-attention",
                   test_convolution_and_attention);
  g_test_add_func ("/module_statistic/mfu/range-shares-its-flops-among-its-kernels",
                   test_range_shares_its_flops_among_its_kernels);
  g_test_add_func ("/module_statistic/mfu/without-shapes-says-what-to-collect",
                   test_without_shapes_says_what_to_collect);
  return g_test_run ();
}
