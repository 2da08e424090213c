/* Pairing the modules of two platforms. */
#include "scene.h"

#define PAIRS                                                                                      \
  "SELECT \"(NPU) Module\", \"(GPU) Module\", \"Match Type\", \"(NPU/GPU) Module Time Ratio\""     \
  " FROM CompareProfileReportRank0 ORDER BY 1, 2"

/* @names ends in NULL. */
static const char *
write_model (const char *root, const char *const *names, int kernel_us, int steps)
{
  Scene scene = { 0 };

  for (int step = 0; step < steps; step++)
    {
      scene_enter (&scene, "%s", root);
      for (const char *const *name = names; *name != NULL; name++)
        scene_linear (&scene, *name, NULL, kernel_us);
      scene_leave (&scene);
    }
  return scene_write (&scene, "GPU");
}

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static MspTestRun *
calibrate (const char *npu, const char *gpu, const char *threshold)
{
  return msp_test_run ("-m", "calibrate_npu_gpu", "-d", npu, "--baseline_profiling_path", gpu,
                       "--fuzzy_threshold", threshold, "--dump_intermediate_results", "--format",
                       "json", NULL);
}

static void
test_threshold_decides_fuzzy_matches (void)
{
  const char *root = "AVeryLongNameThatMakesAllPathsLookAlike_0";
  const char *npu =
      write_model (root, NAMES ("AscendNorm_0", "QwenAttention_0", "Conv2d_0", "Linear_1"), 30, 1);
  const char *gpu = write_model (root, NAMES ("Norm_0", "Qwen2Attention_0", "Linear_0"), 20, 1);
  g_autoptr (MspTestRun) loose = calibrate (npu, gpu, "0.8");
  g_autoptr (MspTestRun) strict = calibrate (npu, gpu, "0.99");
  g_autoptr (MspTestRun) wrong = calibrate (npu, gpu, "80");

  g_assert_cmpstr (query_output (loose, PAIRS), ==,
                   "|Linear_0||\nAscendNorm_0|Norm_0|rule|1.5\nConv2d_0|||\nLinear_1|||\n"
                   "QwenAttention_0|Qwen2Attention_0|fuzzy|1.5");
  assert_contains (query_output (strict, PAIRS), "QwenAttention_0|||");
  msp_test_assert_exit (wrong, 4);
}

static void
test_unequal_captures_compare_single_calls (void)
{
  g_autoptr (MspTestRun) run = calibrate (write_model ("Net_0", NAMES ("Linear_0"), 30, 4),
                                          write_model ("Net_0", NAMES ("Linear_0"), 20, 1), "0.8");
  JsonObject *finding = msp_test_finding (run, "calibrate_npu_gpu.gap");

  g_assert_cmpfloat (json_node_get_double (msp_test_evidence (finding, "ratio")), ==, 1.5);
  g_assert_cmpstr (json_node_get_string (msp_test_evidence (finding, "module")), ==, "Net/Linear");
  g_assert_nonnull (msp_test_diagnostic (run, "calibrate_npu_gpu.calls-differ"));
}

static void
test_kernel_list_keeps_a_name_that_is_part_of_another (void)
{
  static const char *const kernels[] = { "MatMulV2", "MatMul", "MatMulV2" };
  Scene scene = { 0 };

  scene_enter (&scene, "Linear_0");
  for (gsize i = 0; i < G_N_ELEMENTS (kernels); i++)
    {
      scene.kernel_name = kernels[i];
      scene_operator (&scene, "aten::mm", NULL, 10);
    }
  scene_leave (&scene);

  g_autoptr (MspTestRun) run = calibrate (scene_write (&scene, "GPU"),
                                          write_model ("Net_0", NAMES ("Linear_0"), 20, 1), "0.8");

  g_assert_cmpstr (query_output (run, "SELECT \"Kernel List\" FROM NPUProfileRank0"), ==,
                   "MatMulV2, MatMul");
}

static void
test_nvtx_ranges_are_modules (void)
{
  g_autofree char *gpu = g_build_filename (msp_test_scratch_dir (), "gpu.sqlite", NULL);

  run_sql (
      gpu,
      "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);"
      "INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel'), (2, 'gemm');"
      "CREATE TABLE NVTX_EVENTS (start, end, text, eventType DEFAULT 59, textId,"
      " globalTid DEFAULT 7, domainId DEFAULT 0);"
      "INSERT INTO NVTX_EVENTS (start, end, text) VALUES (10, 900, 'Net_0'),"
      " (20, 800, 'Linear_0'), (25, 750, 'label, op_id = 1'), (30, 700, 'aten::mm, op_id = 2');"
      "INSERT INTO NVTX_EVENTS (start, end, text, globalTid) VALUES (35, 600, 'Loader', 8);"
      "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, correlationId, nameId DEFAULT 1,"
      " globalTid DEFAULT 7);"
      "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, correlationId) VALUES (40, 50, 1);"
      "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, correlationId, demangledName,"
      " shortName, deviceId, streamId, globalPid);"
      "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1000, 11000, 1, 2, 2, 0, 7, 0);");

  g_autoptr (MspTestRun) run =
      calibrate (write_model ("Net_0", NAMES ("Linear_0"), 30, 1), gpu, "0.8");

  g_assert_cmpstr (query_output (run, "SELECT * FROM GPUProfileRank0"), ==,
                   "Net_0|Linear_0|aten::mm|1|gemm|10.0|10.0");
  g_assert_cmpstr (query_output (run, PAIRS), ==, "Linear_0|Linear_0|rule|3.0");
}

static void
test_missing_side_is_explained (void)
{
  const char *npu = write_model ("Net_0", NAMES ("Linear_0"), 30, 1);
  Scene scene = { 0 };

  scene_operator (&scene, "aten::mm", NULL, 10);

  g_autoptr (MspTestRun) alone = msp_test_run ("-m", "calibrate_npu_gpu", "-d", npu, NULL);
  g_autoptr (MspTestRun) unmarked = calibrate (npu, scene_write (&scene, "GPU"), "0.8");

  msp_test_assert_exit (alone, 3);
  assert_contains (alone->err, "--baseline_profiling_path");
  msp_test_assert_exit (unmarked, 3);
  assert_contains (unmarked->err, "The GPU profile has no modules");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/module_statistic/calibrate/threshold-decides-fuzzy-matches",
                   test_threshold_decides_fuzzy_matches);
  g_test_add_func ("/module_statistic/calibrate/unequal-captures-compare-single-calls",
                   test_unequal_captures_compare_single_calls);
  g_test_add_func ("/module_statistic/calibrate/kernel-list-keeps-a-name-that-is-part-of-another",
                   test_kernel_list_keeps_a_name_that_is_part_of_another);
  g_test_add_func ("/module_statistic/calibrate/nvtx-ranges-are-modules",
                   test_nvtx_ranges_are_modules);
  g_test_add_func ("/module_statistic/calibrate/missing-side-is-explained",
                   test_missing_side_is_explained);
  return g_test_run ();
}
