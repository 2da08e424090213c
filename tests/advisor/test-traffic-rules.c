/* packet, bandwidth-contention and retransmission. */
#include "expect.h"
#include "kernel-scene.h"

/* Large transfers move 20 GB/s, at which the small one would take 500 of its 2000 us. */
static MspTestRun *
advise_on_packets (int large_count, double small_mb, double covered_us)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  kernel_scene_add (scene, (TableKernel){ "Add", 8999 + covered_us });
  kernel_scene_add_transfer (scene, (TableTransfer){ 1000, 10000, "SDMA", small_mb, 2000 });
  for (int i = 0; i < large_count; i++)
    kernel_scene_add_transfer (scene, (TableTransfer){ 20000 + i * 6000, 5000, "SDMA", 100, 5000 });
  return kernel_scene_advise (scene, NULL);
}

static void
test_small_packets (void)
{
  g_autoptr (MspTestRun) exposed = advise_on_packets (3, 10, 0);
  g_autoptr (MspTestRun) hidden = advise_on_packets (3, 10, 2000);
  g_autoptr (MspTestRun) a_fifth = advise_on_packets (4, 10, 0);
  g_autoptr (MspTestRun) large = advise_on_packets (3, 16, 0);
  JsonObject *finding = expect_finding (exposed, "packet");

  assert_us (recoverable_us (finding), 1500);
  g_assert_cmpfloat (evidence_number (finding, "small_share"), ==, 0.25);
  assert_us (recoverable_us (expect_finding (hidden, "packet")), 0);
  expect_silence (a_fifth, "packet", "clear");
  expect_silence (large, "packet", "clear");
}

/* Each transfer takes 10 ms, so its megabytes are tenths of its GB/s. */
static MspTestRun *
advise_on_overlap (double matmul_us, double overlapped_mb, double alone_mb)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  kernel_scene_add (scene, (TableKernel){ "MatMulV2", matmul_us, "AI_CORE" });
  kernel_scene_add_transfer (scene, (TableTransfer){ 1000, 29000, "SDMA", overlapped_mb, 10000 });
  kernel_scene_add_transfer (scene, (TableTransfer){ 50000, 10000, "SDMA", alone_mb, 10000 });
  return kernel_scene_advise (scene, NULL);
}

static void
test_contention (void)
{
  g_autoptr (MspTestRun) contended = advise_on_overlap (25000, 143, 190);
  g_autoptr (MspTestRun) fast = advise_on_overlap (25000, 145, 190);
  g_autoptr (MspTestRun) only_waiting = advise_on_overlap (19000, 143, 190);
  g_autoptr (MspTestRun) slow_link = advise_on_overlap (25000, 143, 143);
  JsonObject *finding = expect_finding (contended, "bandwidth-contention");

  g_assert_cmpfloat (evidence_number (finding, "bandwidth_gbps"), ==, 14.3);
  g_assert_true (json_object_get_null_member (finding, "recoverable_us"));
  expect_silence (fast, "bandwidth-contention", "clear");
  expect_silence (only_waiting, "bandwidth-contention", "clear");
  expect_silence (slow_link, "bandwidth-contention", "clear");
}

static MspTestRun *
advise_on_stall (double size_mb, double transit_us)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  kernel_scene_add_transfer (scene, (TableTransfer){ 200000, 5e6, "RDMA", size_mb, transit_us });
  return kernel_scene_advise (scene, NULL);
}

static void
test_retransmission (void)
{
  g_autoptr (MspTestRun) stalled = advise_on_stall (240, 4000001);
  g_autoptr (MspTestRun) nearly = advise_on_stall (240, 4000000);
  g_autoptr (MspTestRun) huge = advise_on_stall (96000, 4000001);
  JsonObject *finding = expect_finding (stalled, "retransmission");

  assert_us (recoverable_us (finding), 4000001 - 10000);
  g_assert_cmpstr (severity_of (finding), ==, "high");
  expect_silence (nearly, "retransmission", "clear");
  expect_silence (huge, "retransmission", "clear");
}

static void
test_absurd_size_is_unknown (void)
{
  g_autoptr (MspTestRun) run = advise_on_stall (9e12, 4000001);

  g_assert_nonnull (msp_test_diagnostic (run, "model.impossible-size"));
  msp_test_assert_exit (run, 0);
}

/* Each lasts 29 days, which alone is possible. */
static void
test_overflowing_time_is_unknown (void)
{
  g_autoptr (KernelScene) scene = kernel_scene_new ();

  for (int i = 0; i < 4000; i++)
    kernel_scene_add_transfer (scene, (TableTransfer){ 10 + i, 1, "SDMA", 1, 29 * 86400e6 });

  g_autoptr (MspTestRun) run = kernel_scene_advise (scene, NULL);
  g_assert_true (
      json_node_is_null (msp_test_evidence (expect_finding (run, "packet"), "small_us")));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/traffic/small-packets", test_small_packets);
  g_test_add_func ("/traffic/contention", test_contention);
  g_test_add_func ("/traffic/retransmission", test_retransmission);
  g_test_add_func ("/traffic/absurd-size-is-unknown", test_absurd_size_is_unknown);
  g_test_add_func ("/traffic/overflowing-time-is-unknown", test_overflowing_time_is_unknown);
  return g_test_run ();
}
