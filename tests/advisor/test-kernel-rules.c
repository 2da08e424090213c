/* The rules about single kernels: each with a planted cost, and just short of firing. */
#include "expect.h"
#include "kernel-scene.h"

#include "tests/support/support.h"

#define ALIGNED "8192,4096;4096,4096"
#define SOFTMAX(sequence) "1,16," #sequence ",8"
#define SILENT (-1)

typedef struct {
  const char *name;
  const char *rule;
  double gain_us;
  TableKernel kernel;
  const char *remedy_part;
} Case;

static const Case cases[] = {
  { "cube/headroom",
    "aicore-cube",
    5000,
    { "MatMulV3", 10000, "AI_CORE", { 0.4, 0.1 }, ALIGNED, "8192,4096" } },
  { "cube/busiest-pipe-counts",
    "aicore-cube",
    200,
    { "MatMulV3", 9500, "MIX_AIC", { 0.2, 0.93 }, ALIGNED, "8192,4096" } },
  { "cube/mac-bound",
    "aicore-cube",
    SILENT,
    { "MatMulV3", 10000, "AI_CORE", { 0.8, 0.1 }, ALIGNED, "8192,4096" } },
  { "cube/load-bound",
    "aicore-cube",
    SILENT,
    { "MatMulV3", 10000, "AI_CORE", { 0.1, 0.95 }, ALIGNED, "8192,4096" } },
  { "cube/small-volume",
    "aicore-cube",
    SILENT,
    { "MatMulV3", 10000, "AI_CORE", { 0.4, 0.1 }, ALIGNED, "2097151" } },
  { "cube/misaligned",
    "aicore-cube",
    0,
    { "MatMulV3", 10000, "AI_CORE", { 0.9 }, "8192,4000;4000,4096", "8192,4096" },
    "no multiple of 256" },
  { "cube/blocked-layout",
    "aicore-cube",
    SILENT,
    { "MatMulV3", 10000, "AI_CORE", { 0.9 }, "512,256,16,16;256,256,16,16", "8192,4096" } },
  { "fa/headroom",
    "aicore-fa",
    2000,
    { "FlashAttentionScore",
      10000,
      "MIX_AIC",
      { 0.3, 0.4, 0.9, 0.6 },
      "4096,1,2048",
      SOFTMAX (4096) } },
  { "fa/vector-bound",
    "aicore-fa",
    SILENT,
    { "FlashAttentionScore",
      10000,
      "MIX_AIC",
      { 0.3, 0.4, 0, 0.75 },
      "4096,1,2048",
      SOFTMAX (4096) } },
  { "fa/backward-headroom",
    "aicore-fa",
    2000,
    { "FlashAttentionScoreGrad",
      10000,
      "MIX_AIC",
      { 0.3, 0.4, 0.6, 0.9 },
      "4096,1,2048;" SOFTMAX (4096),
      "4096,1,2048" } },
  { "fa/backward-bound",
    "aicore-fa",
    SILENT,
    { "FlashAttentionScoreGrad",
      10000,
      "MIX_AIC",
      { 0.3, 0.4, 0.75 },
      "4096,1,2048;" SOFTMAX (4096),
      "4096,1,2048" } },
  { "fa/head-size",
    "aicore-fa",
    0,
    { "FlashAttentionScore", 10000, "MIX_AIC", { 0, 0.8 }, "4096,1,1280", SOFTMAX (4096) },
    "no multiple of 128" },
  { "fa/sequence-length",
    "aicore-fa",
    0,
    { "FlashAttentionScore", 10000, "MIX_AIC", { 0, 0.8 }, "100,1,2048", SOFTMAX (100) },
    "no multiple of 128" },
  { "fa/short-sequence",
    "aicore-fa",
    SILENT,
    { "FlashAttentionScore", 10000, "MIX_AIC", { 0, 0.8 }, "99,1,2048", SOFTMAX (99) } },
  { "vector/headroom",
    "aicore-vector",
    5000,
    { "Gather", 10000, NULL, { .vec = 0.05, .vector_mte2 = 0.35 } } },
  { "vector/one-pipe-bound",
    "aicore-vector",
    SILENT,
    { "Gather", 10000, NULL, { .vector_mte2 = 0.7 } } },
  { "vector/bound-together",
    "aicore-vector",
    SILENT,
    { "Gather", 10000, NULL, { .vec = 0.5, .vector_mte2 = 0.41 } } },
  { "vector/waits-for-ranks",
    "aicore-vector",
    9000,
    { "MoeDistributeDispatchV2", 10000, "MIX_AIV", { .vec = 0.1, .vector_mte2 = 0.8 } },
    "waiting for other ranks" },
  { "no-bound/tunable", "no-bound", 2500, { "Conv2D", 10000, "AI_CORE", { 0.6, 0.2, 0.9 } } },
  { "no-bound/just-long", "no-bound", 10.5, { "Conv2D", 21, "AI_CORE", { 0.4 } } },
  { "no-bound/short", "no-bound", SILENT, { "Conv2D", 20, "AI_CORE", { 0.4 } } },
  { "no-bound/vector-pipe-bound",
    "no-bound",
    SILENT,
    { "Add", 10000, NULL, { .vector_mte2 = 0.81 } } },
  { "no-bound/claimed-elsewhere",
    "no-bound",
    0,
    { "Add", 10000, NULL, { .vector_mte2 = 0.3 } },
    "already count" },
  { "no-bound/waits-for-ranks",
    "no-bound",
    SILENT,
    { "MoeDistributeCombine", 10000, "MIX_AIV", { .vec = 0.1 } } },
  { "block-dim/last-round",
    "block-dim",
    4000,
    { "Conv2D", 10000, "AI_CORE", { 0.9 }, .block_dim = 24 } },
  { "block-dim/memory-bound",
    "block-dim",
    0,
    { "Add", 10000, NULL, { .vector_mte2 = 0.9 }, .block_dim = 20 } },
  { "block-dim/even",
    "block-dim",
    SILENT,
    { "Conv2D", 10000, "AI_CORE", { 0.9 }, .block_dim = 60 } },
  { "block-dim/trivial",
    "block-dim",
    SILENT,
    { "Conv2D", 999, "AI_CORE", { 0.9 }, .block_dim = 24 } },
};

static void
test_case (gconstpointer data)
{
  const Case *planted = data;
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  kernel_scene_add (scene, planted->kernel);

  g_autoptr (MspTestRun) run = kernel_scene_advise (scene, NULL);
  if (planted->gain_us == SILENT)
    {
      expect_silence (run, planted->rule, "clear");
      return;
    }

  JsonObject *finding = expect_finding (run, planted->rule);
  assert_us (recoverable_us (finding), planted->gain_us);
  g_assert_cmpstr (evidence_text (finding, "worst"), ==, planted->kernel.type);
  if (planted->remedy_part != NULL)
    g_assert_true (remedy_mentions (finding, planted->remedy_part));
}

static MspTestRun *
advise_on_clock (int mhz)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  kernel_scene_set_clock (scene, 0, 1800);
  kernel_scene_add (scene, (TableKernel){ "Conv2D", 10000, "AI_CORE" });
  kernel_scene_add (scene, (TableKernel){ "Conv2D", 20000, "AI_CORE" });
  kernel_scene_add (scene, (TableKernel){ "Unique", 5000, "AI_CPU" });
  kernel_scene_set_clock (scene, 15000, mhz);
  kernel_scene_set_clock (scene, 50000, 800); /* nothing runs meanwhile */
  kernel_scene_set_clock (scene, 60000, 1800);
  return kernel_scene_advise (scene, NULL);
}

static void
test_lowered_clock (void)
{
  g_autoptr (MspTestRun) slowed = advise_on_clock (1710);
  g_autoptr (MspTestRun) nearly = advise_on_clock (1711);
  JsonObject *finding = expect_finding (slowed, "aicore-frequency");

  assert_us (recoverable_us (finding), 1000);
  g_assert_cmpfloat (evidence_number (finding, "kernels"), ==, 1);
  g_assert_cmpfloat (evidence_number (finding, "lowest_mhz"), ==, 1710);
  expect_silence (nearly, "aicore-frequency", "clear");
}

static MspTestRun *
advise_on_states (const char *state, const char *call)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  kernel_scene_add (scene, (TableKernel){ "Add", 100, .state = state });
  kernel_scene_add_runtime_call (scene, call, 500);
  return kernel_scene_advise (scene, NULL);
}

static void
test_dynamic_shape_needs_a_compile_call (void)
{
  g_autoptr (MspTestRun) compiling = advise_on_states (NULL, "AscendCL@aclopCompileAndExecute");
  g_autoptr (MspTestRun) fixed = advise_on_states ("static", "AscendCL@aclopCompileAndExecute");
  g_autoptr (MspTestRun) prebuilt = advise_on_states (NULL, "AscendCL@aclnnAdd");
  JsonObject *finding = expect_finding (compiling, "dynamic-shape");

  g_assert_cmpfloat (evidence_number (finding, "dynamic_kernels"), ==, 3);
  g_assert_true (json_object_get_null_member (finding, "recoverable_us"));
  expect_silence (fixed, "dynamic-shape", "clear");
  expect_silence (prebuilt, "dynamic-shape", "clear");
}

static void
test_aicpu_names_a_wrong_output_type (void)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  kernel_scene_add (scene, (TableKernel){ "Equal", 100, "AI_CPU" });

  g_autoptr (MspTestRun) listed = kernel_scene_advise (scene, "advisor.cann_version=7.0.0");
  g_autoptr (MspTestRun) later = kernel_scene_advise (scene, "advisor.cann_version=8.0.0");

  g_assert_true (remedy_mentions (expect_finding (listed, "aicpu"), "can only write bool"));
  g_assert_false (remedy_mentions (expect_finding (later, "aicpu"), "can only write"));
}

static void
test_missing_data_is_not_health (void)
{
  g_autofree char *path =
      msp_test_write_file (msp_test_scratch_dir (), "kernel_details.csv",
                           "Name,Type,Accelerator Core,Start Time(us),Duration(us),Block Dim\n"
                           "Conv2D,Conv2D,AI_CORE,1000,500,24\n");
  g_autoptr (MspTestRun) run = advise_on (path, NULL);
  g_autoptr (MspTestRun) named = advise_on (path, "advisor.chip=Ascend910B3");
  JsonObject *finding = expect_finding (named, "block-dim");

  expect_silence (run, "aicore-cube", "no-data");
  expect_silence (run, "block-dim", "no-data");
  expect_silence (run, "aicore-frequency", "no-data");
  g_assert_nonnull (msp_test_diagnostic (run, "advisor.no-pipe-ratios"));
  g_assert_nonnull (msp_test_diagnostic (run, "advisor.no-chip-facts"));
  g_assert_cmpfloat (evidence_number (finding, "cores"), ==, 20);
  g_assert_true (json_object_get_null_member (finding, "recoverable_us"));
}

static void
test_negative_threshold_blames_nothing (void)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  for (int i = 0; i < 3; i++)
    kernel_scene_add (scene, (TableKernel){ "Mul", 10, .ratios.vec = 1, .gap_us = 100 });

  g_autoptr (MspTestRun) any_length =
      kernel_scene_advise (scene, "advisor.no-bound.min_kernel_us=-1");
  g_autoptr (MspTestRun) any_share =
      kernel_scene_advise (scene, "advisor.fusible-sequences.launches.min_share=-1");

  expect_silence (any_length, "no-bound", "clear");
  expect_silence (any_share, "fusible-sequences", "clear");
}

/* In each step one kernel has lost the epoch, so the step seems to last 54 years. */
static void
test_overflowing_steps_have_no_mean (void)
{
  g_autoptr (GString) table = g_string_new ("Step Id,Name,Start Time(us),Duration(us)\n");

  for (int step = 1; step <= 12; step++)
    g_string_append_printf (table, "%d,Add,%d,1\n%d,Add,17000000000000%02d,1\n", step, step, step,
                            step);

  g_autofree char *path =
      msp_test_write_file (msp_test_scratch_dir (), "kernel_details.csv", table->str);
  g_autoptr (MspTestRun) run = advise_on (path, NULL);

  g_assert_true (
      json_node_is_null (msp_test_evidence (expect_finding (run, "overall-summary"), "step_us")));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = g_strconcat ("/kernels/", cases[i].name, NULL);

      g_test_add_data_func (name, &cases[i], test_case);
    }
  g_test_add_func ("/kernels/lowered-clock", test_lowered_clock);
  g_test_add_func ("/kernels/dynamic-shape-needs-a-compile-call",
                   test_dynamic_shape_needs_a_compile_call);
  g_test_add_func ("/kernels/aicpu-names-a-wrong-output-type",
                   test_aicpu_names_a_wrong_output_type);
  g_test_add_func ("/kernels/missing-data-is-not-health", test_missing_data_is_not_health);
  g_test_add_func ("/kernels/negative-threshold-blames-nothing",
                   test_negative_threshold_blames_nothing);
  g_test_add_func ("/kernels/overflowing-steps-have-no-mean", test_overflowing_steps_have_no_mean);
  return g_test_run ();
}
