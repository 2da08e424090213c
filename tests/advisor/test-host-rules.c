/* The rules about what the host does. */
#include "expect.h"
#include "scene.h"

#define FETCH "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__"
#define STACK "/opt/site-packages/torch/x.py(1): inner;\\r\\n/job/train.py(42): main"

static void
test_loader_costs_the_idle_time_under_it (void)
{
  g_autoptr (Scene) scene = scene_new (2);

  scene_set_stack (scene, STACK);
  scene_add_op (scene, FETCH, 1000, 12000);
  scene_add_op (scene, FETCH, SCENE_STEP_US + 1000, 30000);
  scene_add_kernel (scene, (SceneKernel){ "Add", 2000, 4000 });

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  JsonObject *finding = expect_finding (run, "slow-dataloader");

  assert_us (recoverable_us (finding), (8000 + 30000) / 2.0);
  assert_us (evidence_number (finding, "worst_step_us"), 30000);
  g_assert_cmpstr (severity_of (finding), ==, "high");
  g_assert_cmpstr (evidence_text (finding, "source"), ==, "/job/train.py(42): main");
  g_assert_true (remedy_mentions (finding, "train.py(42)"));
}

static void
test_loader_behind_device_work_is_trivia (void)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_op (scene, FETCH, 1000, 10000);
  scene_add_kernel (scene, (SceneKernel){ "Add", 500, 20000 });

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  JsonObject *finding = expect_finding (run, "slow-dataloader");

  assert_us (recoverable_us (finding), 0);
  g_assert_cmpstr (severity_of (finding), ==, "info");
}

static void
test_loader_just_short (void)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_frame (scene, "torch/utils/data/dataloader.py(625): __next__", 900, 50000);
  scene_add_op (scene, FETCH, 1000, 9999);
  scene_add_op (scene, "dataloader.collate", 2000, 5000);

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  g_autoptr (MspTestRun) stricter =
      scene_advise (scene, "advisor.slow-dataloader.min_step_us=9999");

  expect_silence (run, "slow-dataloader", "clear");
  assert_us (recoverable_us (expect_finding (stricter, "slow-dataloader")), 9999);
}

static void
test_severity_follows_the_share (void)
{
  static const struct {
    double idle_us;
    const char *severity;
  } cases[] = {
    { 5000, "high" }, { 4999, "medium" }, { 2999, "low" }, { 500, "low" }, { 499, "info" }
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (Scene) scene = scene_new (1);

      scene_add_op (scene, FETCH, 1000, 20000);
      scene_add_kernel (scene, (SceneKernel){ "Add", 1000 + cases[i].idle_us, 30000 });

      g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
      g_assert_cmpstr (severity_of (expect_finding (run, "slow-dataloader")), ==,
                       cases[i].severity);
    }
}

static MspTestRun *
advise_on_dispatches (int count, double call_us, double compile_us)
{
  g_autoptr (Scene) scene = scene_new (1);

  for (int i = 0; i < count; i++)
    {
      scene_add_runtime_call (scene, "AscendCL@aclopCompileAndExecute", 1000 + i * 4000, call_us);
      scene_add_runtime_call (scene, "AscendCL@opCompile", 1001 + i * 4000, compile_us);
    }
  return scene_advise (scene, NULL);
}

static void
test_dispatch_costs_the_idle_time_of_compiling (void)
{
  g_autoptr (MspTestRun) few_long = advise_on_dispatches (2, 1500, 1200);
  g_autoptr (MspTestRun) many_short = advise_on_dispatches (20, 5, 2);

  assert_us (recoverable_us (expect_finding (few_long, "op-dispatch")), 2400);
  assert_us (recoverable_us (expect_finding (many_short, "op-dispatch")), 40);
  g_assert_cmpstr (severity_of (expect_finding (many_short, "op-dispatch")), ==, "info");
}

static void
test_dispatch_just_short (void)
{
  g_autoptr (MspTestRun) run = advise_on_dispatches (19, 157, 100);

  expect_silence (run, "op-dispatch", "clear");
}

/* Each operator launches a kernel of 100 us. */
static void
add_ops (Scene *scene, const char *names, double start_us)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);

  for (int i = 0; list[i] != NULL; i++)
    {
      g_autofree char *name = g_strconcat ("aten::", list[i], NULL);

      scene_add_launch (scene, name, (SceneKernel){ "Op", start_us + i * 1000, 100 });
    }
}

static void
test_affinity_sequences (void)
{
  static const struct {
    const char *ops;
    const char *cann_version;
    const char *api;
    double kernels_us;
  } cases[] = {
    { "pow mean add rsqrt mul", "8.0.0", "torch_npu.npu_rms_norm", 500 },
    { "relu mean rsqrt mul type_as relu", "7.0.0", "torch_npu.npu_rms_norm", 400 },
    { "rsqrt mul", "7.0.RC1" },
    { "rsqrt relu mul", "8.0.0" },
    { "slice neg cat mul mul add", "7.0.RC1", "torch_npu.npu_rotary_mul", 600 },
    { "group_norm silu", "8.0.RC2", "torch_npu.npu_group_norm_silu", 200 },
    { "group_norm silu", "not known", "torch_npu.npu_group_norm_silu", 200 },
    { "matmul add", "8.3.RC1" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (Scene) scene = scene_new (1);

      scene_set_cann_version (scene, cases[i].cann_version);
      add_ops (scene, cases[i].ops, 1000);

      g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
      if (cases[i].api == NULL)
        {
          expect_silence (run, "affinity-api", "clear");
          continue;
        }

      JsonObject *finding = expect_finding (run, "affinity-api");
      g_assert_cmpstr (evidence_text (finding, "api"), ==, cases[i].api);
      assert_us (evidence_number (finding, "kernels_per_step_us"), cases[i].kernels_us);
      g_assert_true (json_object_get_null_member (finding, "recoverable_us"));
    }
}

static void
test_affinity_needs_the_users_own_calls (void)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_op (scene, "aten::layer_norm", 900, 3000);
  add_ops (scene, "rsqrt mul", 1000);
  scene_add_op (scene, "aten::transpose", 10000, 10);
  scene_add_op (scene, "aten::view", 10100, 10);
  add_ops (scene, "relu rsqrt", 20000);
  scene_set_thread (scene, SCENE_MAIN_THREAD + 1);
  add_ops (scene, "mul", 22000);
  scene_add_op (scene, "autograd::engine::evaluate_function: NormBackward0", 29000, 5000);
  add_ops (scene, "rsqrt mul", 30000);

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  expect_silence (run, "affinity-api", "clear");
}

static void
test_affinity_optimizer (void)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_frame (scene, "train.py(7): update", 800, 6000);
  scene_add_frame (scene, "torch/optim/optimizer.py(356): wrapper", 850, 5500);
  scene_add_op (scene, "Optimizer.step#AdamW.step", 900, 5000);
  add_ops (scene, "mul mul add", 1000);

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  JsonObject *finding = expect_finding (run, "affinity-api");

  g_assert_cmpstr (evidence_text (finding, "api"), ==, "torch_npu.optim.NpuFusedAdamW");
  assert_us (evidence_number (finding, "kernels_per_step_us"), 300);
  g_assert_cmpstr (evidence_text (finding, "source"), ==, "train.py(7): update");
}

static void
test_environment (void)
{
  static const struct {
    const char *name;
    const char *bad;
    const char *good;
    const char *severity;
  } cases[] = {
    { "ASCEND_LAUNCH_BLOCKING", "1", "0", "high" },
    { "ASCEND_GLOBAL_LOG_LEVEL", "2", "3", "medium" },
    { "ACLNN_CACHE_LIMIT", "9999", "10000", "low" },
    { "HOST_CACHE_CAPACITY", "0", "1", "low" },
    { "PYTORCH_NPU_ALLOC_CONF", "", "max_split_size_mb:32,expandable_segments:True", "low" },
    { "HCCL_ALGO", "level0:NA;level1:ring", "", "low" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (Scene) scene = scene_new (1);

      for (size_t j = 0; j < G_N_ELEMENTS (cases); j++)
        scene_set_variable (scene, cases[j].name, j == i ? cases[j].bad : cases[j].good);

      g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
      JsonObject *finding = expect_finding (run, "env-vars");

      g_assert_cmpstr (evidence_text (finding, "variables"), ==, cases[i].name);
      g_assert_cmpstr (severity_of (finding), ==, cases[i].severity);
      g_assert_true (remedy_mentions (finding, cases[i].name));
    }
}

static void
test_missing_data_is_not_health (void)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_collective (scene, 1000, 1000);

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);

  expect_silence (run, "env-vars", "no-data");
  expect_silence (run, "op-dispatch", "no-data");
  expect_silence (run, "slow-dataloader", "no-data");
  expect_silence (run, "byte-alignment", "no-data");
  g_assert_nonnull (msp_test_diagnostic (run, "advisor.no-environment"));
  g_assert_nonnull (msp_test_diagnostic (run, "advisor.no-runtime-calls"));
  g_assert_nonnull (msp_test_diagnostic (run, "advisor.no-loader-events"));
  g_assert_nonnull (msp_test_diagnostic (run, "advisor.no-collective-tasks"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/loader/costs-the-idle-time-under-it",
                   test_loader_costs_the_idle_time_under_it);
  g_test_add_func ("/loader/behind-device-work-is-trivia",
                   test_loader_behind_device_work_is_trivia);
  g_test_add_func ("/loader/just-short", test_loader_just_short);
  g_test_add_func ("/severity/follows-the-share", test_severity_follows_the_share);
  g_test_add_func ("/dispatch/costs-the-idle-time-of-compiling",
                   test_dispatch_costs_the_idle_time_of_compiling);
  g_test_add_func ("/dispatch/just-short", test_dispatch_just_short);
  g_test_add_func ("/affinity/sequences", test_affinity_sequences);
  g_test_add_func ("/affinity/needs-the-users-own-calls", test_affinity_needs_the_users_own_calls);
  g_test_add_func ("/affinity/optimizer", test_affinity_optimizer);
  g_test_add_func ("/environment/each-variable-fires-alone", test_environment);
  g_test_add_func ("/missing-data/is-not-health", test_missing_data_is_not_health);
  return g_test_run ();
}
