/* The division of idle time, and the rules that price its parts. */
#include "expect.h"
#include "scene.h"

#include "tests/support/support.h"

#define SYNC "AscendCL@aclrtSynchronizeStreamWithTimeout"
#define FETCH "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"

static void
keep_busy (Scene *scene, double from_us, double to_us)
{
  scene_add_kernel (scene, (SceneKernel){ "MatMul", from_us, to_us - from_us });
}

static void
test_each_instant_has_one_cause (void)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_frame (scene, "train.py(1): main", 1000, 40000);
  scene_add_op (scene, FETCH, 2000, 8000);
  scene_add_collection (scene, 3000, 1000);
  scene_add_runtime_call (scene, "AscendCL@opCompile", 11000, 2000);
  scene_add_runtime_call (scene, "AscendCL@aclrtMalloc", 14000, 3000);
  scene_add_op (scene, "aten::add", 20000, 4000);
  scene_add_queued_kernel (scene, 40000, (SceneKernel){ "Add", 41000, 9000 });
  scene_add_queued_kernel (scene, 42000, (SceneKernel){ "Add", 50500, 39500 });
  scene_add_runtime_call (scene, SYNC, 43000, 47100);
  keep_busy (scene, 90400, 99000);

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);

  expect_sound_report (run);
  assert_us (ledger_us (run, 0, "idle_gc_us"), 1000);
  assert_us (ledger_us (run, 0, "idle_loading_us"), 7000);
  assert_us (ledger_us (run, 0, "idle_compiling_us"), 2000);
  assert_us (ledger_us (run, 0, "idle_allocating_us"), 3000);
  assert_us (ledger_us (run, 0, "idle_queued_us"), 500);
  assert_us (ledger_us (run, 0, "idle_synchronizing_us"), 100 + 300);
  assert_us (ledger_us (run, 0, "idle_launching_us"), 10 + 4000 + 5);
  assert_us (ledger_us (run, 0, "idle_python_us"), 40000 - 8000 - 2000 - 3000 - 4000 - 5);
  expect_silence (run, "synchronize-stream", "clear");
}

static MspTestRun *
advise_on_collection (double pause_us)
{
  g_autoptr (Scene) scene = scene_new (2);

  scene_add_frame (scene, "/job/train.py(7): main", 900, 5000);
  scene_add_collection (scene, 1000, pause_us);
  keep_busy (scene, 1400, 9000);
  return scene_advise (scene, NULL);
}

static void
test_gc (void)
{
  g_autoptr (MspTestRun) run = advise_on_collection (1000);
  g_autoptr (MspTestRun) just_short = advise_on_collection (999);
  JsonObject *finding = expect_finding (run, "gc");

  assert_us (recoverable_us (finding), 400 / 2.0);
  g_assert_cmpstr (evidence_text (finding, "source"), ==, "/job/train.py(7): main");
  assert_us (cell_number (msp_test_table (run, "advisor", "gc-details"), 0, "pause_us"), 1000);
  expect_silence (just_short, "gc", "clear");
}

/* Each step opens with a kernel, so a gap of over a step needs one step that is longer. */
static MspTestRun *
advise_on_gap (double gap_us, const char *op_name, double op_us)
{
  g_autoptr (Scene) scene = scene_new (0);

  scene_add_op (scene, "ProfilerStep#1", 0, 300000);
  scene_add_runtime_call (scene, "AscendCL@aclnnAdd", 10, 10);
  keep_busy (scene, 0, 1000);
  scene_add_op (scene, op_name, 1000, op_us);
  keep_busy (scene, 1000 + gap_us, 300000);
  return scene_advise (scene, NULL);
}

static void
test_conjectured_gc (void)
{
  g_autoptr (MspTestRun) run = advise_on_gap (200001, "aten::add", 100);
  g_autoptr (MspTestRun) just_short = advise_on_gap (200000, "aten::add", 100);
  g_autoptr (MspTestRun) busy = advise_on_gap (250000, "aten::randn", 240000);
  g_autoptr (MspTestRun) loading = advise_on_gap (250000, FETCH, 249000);

  assert_us (recoverable_us (expect_finding (run, "conjectured-gc")), 200001);
  expect_silence (run, "host-stall", "clear");
  expect_silence (run, "gc", "no-data");
  expect_silence (just_short, "conjectured-gc", "clear");
  expect_silence (busy, "conjectured-gc", "clear");
  g_assert_cmpstr (evidence_text (expect_finding (busy, "host-stall"), "event"), ==, "aten::randn");
  expect_silence (loading, "conjectured-gc", "clear");
  expect_silence (loading, "host-stall", "clear");
}

static void
test_host_stall (void)
{
  g_autoptr (MspTestRun) run = advise_on_gap (10000, "save_checkpoint", 9000);
  g_autoptr (MspTestRun) just_short = advise_on_gap (9999, "save_checkpoint", 9000);
  JsonObject *finding = expect_finding (run, "host-stall");

  assert_us (recoverable_us (finding), 10000);
  g_assert_cmpstr (evidence_text (finding, "event"), ==, "save_checkpoint");
  expect_silence (just_short, "host-stall", "clear");
}

static MspTestRun *
advise_on_call (const char *name, double dur_us)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_runtime_call (scene, name, 1000, dur_us);
  keep_busy (scene, 500, 2000);
  return scene_advise (scene, NULL);
}

static void
test_memory_ops (void)
{
  g_autoptr (MspTestRun) freeing = advise_on_call ("AscendCL@aclrtFree", 10000);
  g_autoptr (MspTestRun) allocating = advise_on_call ("AscendCL@aclMallocMemInner", 10000);
  g_autoptr (MspTestRun) just_short = advise_on_call ("AscendCL@aclrtFree", 9999);

  assert_us (recoverable_us (expect_finding (freeing, "memory-ops")), 9000);
  g_assert_true (remedy_mentions (expect_finding (freeing, "memory-ops"), "empty_cache"));
  g_assert_true (remedy_mentions (expect_finding (allocating, "memory-ops"), "NPU_ALLOC_CONF"));
  expect_silence (freeing, "warm-up", "clear");
  expect_silence (just_short, "memory-ops", "clear");
}

static void
test_warm_up (void)
{
  g_autoptr (MspTestRun) run = advise_on_call ("AscendCL@aclnnMulGetWorkspaceSize", 5000);
  g_autoptr (MspTestRun) just_short = advise_on_call ("AscendCL@aclnnMulGetWorkspaceSize", 4999);
  g_autoptr (MspTestRun) blocked = advise_on_call (SYNC, 50000);

  assert_us (recoverable_us (expect_finding (run, "warm-up")), 4000);
  expect_silence (just_short, "warm-up", "clear");
  expect_silence (blocked, "warm-up", "clear");
}

/* Twenty kernels of 4 ms, 100 us apart; the host waits for the first @sync_count. */
static MspTestRun *
advise_on_syncs (int sync_count)
{
  g_autoptr (Scene) scene = scene_new (1);

  for (int i = 0; i < 20; i++)
    {
      double start_us = 1000 + i * 4100;

      scene_add_queued_kernel (scene, start_us - 10, (SceneKernel){ "Add", start_us, 4000 });
      if (i < sync_count)
        scene_add_runtime_call (scene, SYNC, start_us, 4020);
    }
  return scene_advise (scene, NULL);
}

static void
test_synchronize_stream (void)
{
  g_autoptr (MspTestRun) run = advise_on_syncs (11);
  g_autoptr (MspTestRun) just_short = advise_on_syncs (10);
  JsonObject *finding = expect_finding (run, "synchronize-stream");

  assert_us (recoverable_us (finding), 11 * 100);
  g_assert_cmpfloat (evidence_number (finding, "ratio"), ==, 0.55);
  g_assert_true (remedy_mentions (finding, "ASCEND_LAUNCH_BLOCKING"));
  expect_silence (just_short, "synchronize-stream", "clear");
}

static void
test_wait_for_unseen_work_is_not_blamed (void)
{
  g_autoptr (Scene) scene = scene_new (1);

  keep_busy (scene, 0, 10000);
  scene_add_runtime_call (scene, SYNC, 9000, 9000);
  keep_busy (scene, 18010, 100000);

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  expect_silence (run, "synchronize-stream", "clear");
}

/* Ten gaps of @gap_us in a step that is otherwise full. */
static Scene *
scene_with_gaps (double gap_us, gboolean is_queued)
{
  Scene *scene = scene_new (1);

  keep_busy (scene, 0, 10000);
  for (int i = 0; i < 10; i++)
    {
      double gap_start_us = 10000 + i * 9000;

      scene_add_op (scene, "aten::mul", gap_start_us, gap_us - 100);
      scene_add_queued_kernel (scene, is_queued ? 100 + i * 10 : gap_start_us + gap_us - 10,
                               (SceneKernel){ "Mul", gap_start_us + gap_us, 9000 - gap_us });
    }
  return scene;
}

static void
test_launch_bound (void)
{
  g_autoptr (Scene) slow = scene_with_gaps (500, FALSE);
  g_autoptr (Scene) faster = scene_with_gaps (499, FALSE);
  g_autoptr (Scene) ahead = scene_with_gaps (500, TRUE);
  g_autoptr (MspTestRun) run = scene_advise (slow, NULL);
  g_autoptr (MspTestRun) just_short = scene_advise (faster, NULL);
  g_autoptr (MspTestRun) queued = scene_advise (ahead, NULL);
  JsonObject *finding = expect_finding (run, "launch-bound");

  assert_us (recoverable_us (finding), 5000);
  g_assert_true (g_str_has_prefix (evidence_text (finding, "calls"), "aten::mul"));
  assert_us (cell_number (msp_test_table (run, "advisor", "launch_calls"), 0, "idle_us"), 4000);
  expect_silence (just_short, "launch-bound", "clear");
  expect_silence (queued, "launch-bound", "clear");
  expect_silence (run, "saturated-resource", "no-data");

  scene_set_variable (slow, "ASCEND_GLOBAL_LOG_LEVEL", "0");

  g_autoptr (MspTestRun) logging = scene_advise (slow, NULL);
  g_assert_cmpstr (evidence_text (expect_finding (logging, "launch-bound"), "variable"), ==,
                   "ASCEND_GLOBAL_LOG_LEVEL=0");
}

static void
test_queued_gaps_are_not_the_hosts (void)
{
  g_autoptr (Scene) scene = scene_with_gaps (5000, TRUE);
  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);

  g_assert_true (
      remedy_mentions (expect_finding (run, "overall-summary"), "host is not the cause"));
  assert_us (ledger_us (run, 0, "idle_queued_us"), 50000);
}

/* One core is always full. The other is at @percent while the loader runs. */
static MspTestRun *
advise_on_cpu_usage (double percent)
{
  g_autoptr (Scene) scene = scene_new (1);

  keep_busy (scene, 0, 10000);
  scene_add_op (scene, FETCH, 10000, 20000);
  scene_add_system_call (scene, "read", 12000, 15000);
  keep_busy (scene, 30000, 100000);
  for (int i = 0; i <= 9; i++)
    {
      scene_add_cpu_usage (scene, 0, i * 10000, 100);
      scene_add_cpu_usage (scene, 1, i * 10000, i == 2 || i == 3 ? percent : 0);
    }
  return scene_advise (scene, NULL);
}

static void
test_saturated_resource (void)
{
  g_autoptr (MspTestRun) run = advise_on_cpu_usage (80);
  g_autoptr (MspTestRun) just_short = advise_on_cpu_usage (79);
  JsonObject *resources = msp_test_table (run, "advisor", "resources");

  assert_us (evidence_number (expect_finding (run, "saturated-resource"), "idle_us"), 20000);
  g_assert_cmpstr (evidence_text (expect_finding (run, "slow-dataloader"), "saturated_resource"),
                   ==, "CPU Usage");
  g_assert_cmpuint (msp_test_row_count (resources), ==, 1);
  assert_us (cell_number (resources, 0, "mean"), 58);
  assert_us (cell_number (resources, 0, "mean_while_idle"), 90);
  assert_us (cell_number (msp_test_table (run, "advisor", "system_calls"), 0, "idle_us"), 15000);
  expect_silence (just_short, "saturated-resource", "clear");
}

/* The resource is at @value while the device is idle, and otherwise at 0. */
static MspTestRun *
advise_on_resource (const char *resource, const char *measure, double value)
{
  g_autoptr (Scene) scene = scene_new (1);

  keep_busy (scene, 0, 10000);
  keep_busy (scene, 30000, 100000);
  for (int i = 0; i <= 9; i++)
    scene_add_sample (scene, resource, measure, i * 10000, i == 2 || i == 3 ? value : 0);
  return scene_advise (scene, NULL);
}

static void
test_each_host_series_is_summarised (void)
{
  static const struct {
    const char *resource;
    const char *measure;
    double limit; /* 0: it has none */
  } cases[] = {
    { "Memory Usage", "Usage(%)", 95 },
    { "Disk Usage", "Usage(%)", 90 },
    { "Network Usage", "Usage(%)", 90 },
    { "NIC", "Rx(MB/s)" },
    { "RoCE", "Tx(MB/s)" },
    { "HCCS", "Rx(MB/s)" },
    { "PCIe", "Tx" },
    { "HBM", "Read(MB/s)" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      double value = cases[i].limit > 0 ? cases[i].limit - 1 : 5000;
      g_autoptr (MspTestRun) just_short =
          advise_on_resource (cases[i].resource, cases[i].measure, value);
      JsonObject *resources = msp_test_table (just_short, "advisor", "resources");

      g_assert_cmpint (msp_test_find_row (resources, "resource", cases[i].resource), ==, 0);
      assert_us (cell_number (resources, 0, "mean"), value / 5);
      assert_us (cell_number (resources, 0, "mean_while_idle"), value);
      expect_silence (just_short, "saturated-resource", cases[i].limit > 0 ? "clear" : "no-data");
      if (cases[i].limit == 0)
        continue;

      g_autoptr (MspTestRun) run =
          advise_on_resource (cases[i].resource, cases[i].measure, cases[i].limit);
      assert_us (evidence_number (expect_finding (run, "saturated-resource"), "idle_us"), 20000);
      g_assert_cmpstr (evidence_text (expect_finding (run, "host-stall"), "saturated_resource"), ==,
                       cases[i].resource);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/idle/each-instant-has-one-cause", test_each_instant_has_one_cause);
  g_test_add_func ("/idle/gc", test_gc);
  g_test_add_func ("/idle/conjectured-gc", test_conjectured_gc);
  g_test_add_func ("/idle/host-stall", test_host_stall);
  g_test_add_func ("/idle/memory-ops", test_memory_ops);
  g_test_add_func ("/idle/warm-up", test_warm_up);
  g_test_add_func ("/idle/synchronize-stream", test_synchronize_stream);
  g_test_add_func ("/idle/wait-for-unseen-work-is-not-blamed",
                   test_wait_for_unseen_work_is_not_blamed);
  g_test_add_func ("/idle/launch-bound", test_launch_bound);
  g_test_add_func ("/idle/queued-gaps-are-not-the-hosts", test_queued_gaps_are_not_the_hosts);
  g_test_add_func ("/idle/saturated-resource", test_saturated_resource);
  g_test_add_func ("/idle/each-host-series-is-summarised", test_each_host_series_is_summarised);
  return g_test_run ();
}
