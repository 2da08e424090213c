/* The summary, and the rules about kernels and communication. */
#include "expect.h"
#include "scene.h"

#include <string.h>

#define MIB (1 << 20)

static void
test_ledger_counts_each_instant_once (void)
{
  g_autoptr (Scene) scene = scene_new (2);

  scene_add_kernel (scene, (SceneKernel){ "MatMulV2", 1000, 10000, "AI_CORE" });
  scene_add_kernel (scene, (SceneKernel){ "Add", 9000, 5000, .stream = 1 });
  scene_add_collective (scene, 12000, 62000);
  scene_add_collective (scene, SCENE_STEP_US + 1000, 80000);

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  JsonObject *finding = expect_finding (run, "overall-summary");
  JsonObject *ledger = msp_test_table (run, "advisor", "ledger");
  JsonObject *summary = msp_test_table (run, "advisor", "summary");
  guint capture = (guint)msp_test_find_row (summary, "scope", "capture");

  assert_us (cell_number (ledger, 0, "matmul_us"), 10000);
  assert_us (cell_number (ledger, 0, "vector_us"), 3001);
  assert_us (cell_number (ledger, 0, "transfer_us"), 60000);
  assert_us (cell_number (ledger, 0, "idle_us"), 26999);
  assert_us (cell_number (summary, 0, "free_us"), 969);
  assert_us (cell_number (summary, capture, "e2e_us"), 181000 - 30);
  assert_us (cell_number (summary, capture, "free_us"), 969 + 26030 + 969);
  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "communication_share"), 0.7, 1e-9);
  g_assert_cmpstr (severity_of (finding), ==, "info");
  g_assert_true (remedy_mentions (finding, "overlap communication with compute"));
}

static void
test_summary_blames_idle_from_a_quarter (void)
{
  static const struct {
    double kernel_us;
    const char *severity;
    const char *title_start;
  } cases[] = {
    { 75000, "info", "Compute takes" },
    { 74999, "medium", "The device is idle" },
    { 40000, "medium", "The device is idle" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (Scene) scene = scene_new (1);

      scene_add_kernel (scene, (SceneKernel){ "Add", 1000, cases[i].kernel_us });

      g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
      JsonObject *finding = expect_finding (run, "overall-summary");

      g_assert_cmpstr (severity_of (finding), ==, cases[i].severity);
      g_assert_true (g_str_has_prefix (json_object_get_string_member (finding, "title"),
                                       cases[i].title_start));
    }
}

static void
test_summary_gives_no_verdict_without_compute (void)
{
  g_autoptr (Scene) scene = scene_new (0);

  scene_add_op (scene, "ProfilerStep#1", 0, SCENE_STEP_US);
  scene_add_collective (scene, 1000, 90000);

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  JsonObject *finding = expect_finding (run, "overall-summary");

  g_assert_cmpstr (severity_of (finding), ==, "info");
  g_assert_true (remedy_mentions (finding, "kernel_details.csv"));
}

static void
test_aicpu_costs_its_time_alone (void)
{
  g_autoptr (Scene) scene = scene_new (2);

  scene_set_stack (scene, "/job/model.py(9): forward");
  scene_add_launch (scene, "aten::mul", (SceneKernel){ "Mul", 1000, 9000, "AI_CPU", "DOUBLE", 1 });
  scene_add_kernel (scene, (SceneKernel){ "Add", 2000, 1000 });
  scene_add_collective (scene, 9000, 5000);
  scene_add_kernel (scene, (SceneKernel){ "PYPTO_add", 50000, 3000, "AI_CPU" });
  scene_add_kernel (scene, (SceneKernel){ "IndexPut", SCENE_STEP_US + 1000, 20, "AI_CPU" });

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  JsonObject *finding = expect_finding (run, "aicpu");

  assert_us (recoverable_us (finding), (7000 + 20) / 2.0);
  g_assert_cmpstr (evidence_text (finding, "types"), ==, "Mul, IndexPut");
  g_assert_cmpstr (evidence_text (finding, "source"), ==, "/job/model.py(9): forward");
  g_assert_true (remedy_mentions (finding, "Mul gets DOUBLE"));
  g_assert_true (remedy_mentions (finding, "Replace IndexPut"));
}

static MspTestRun *
advise_on_aicpu_kernels (int count, double dur_us, const char *setting)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_kernel (scene, (SceneKernel){ "Add", 100, 500 });
  for (int i = 0; i < count; i++)
    scene_add_kernel (scene, (SceneKernel){ "Cast", 1000 + i * 100, dur_us, "AI_CPU", "DT_INT16" });
  return scene_advise (scene, setting);
}

static void
test_aicpu_thresholds (void)
{
  g_autoptr (MspTestRun) just_short = advise_on_aicpu_kernels (50, 19.99, NULL);
  g_autoptr (MspTestRun) many = advise_on_aicpu_kernels (100, 10, NULL);
  g_autoptr (MspTestRun) one = advise_on_aicpu_kernels (1, 20, NULL);

  expect_silence (just_short, "aicpu", "clear");
  assert_us (recoverable_us (expect_finding (many, "aicpu")), 1000);
  assert_us (recoverable_us (expect_finding (one, "aicpu")), 20);
}

static void
test_aicpu_names_types_of_known_releases (void)
{
  g_autoptr (MspTestRun) listed = advise_on_aicpu_kernels (1, 20, "advisor.cann_version=7.0.0");
  g_autoptr (MspTestRun) unlisted = advise_on_aicpu_kernels (1, 20, NULL);

  g_assert_true (remedy_mentions (expect_finding (listed, "aicpu"), "Cast gets INT16"));
  g_assert_false (remedy_mentions (expect_finding (unlisted, "aicpu"), "INT16"));
}

static void
test_misalignment_costs_its_uncovered_excess (void)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_collective (scene, 1000, 10000);
  scene_add_transfer (scene, 1000, 1000, 16 * MIB, "HCCS");
  scene_add_transfer (scene, 3000, 7000, 16 * MIB + 4, "HCCS");
  scene_add_kernel (scene, (SceneKernel){ "Add", 8000, 500 });

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  JsonObject *finding = expect_finding (run, "byte-alignment");

  assert_us (recoverable_us (finding), 7000 - 1000 - 500);
  assert_us (evidence_number (finding, "misaligned_us"), 7000);
}

static MspTestRun *
advise_on_lone_transfer (double dur_us, const char *link)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_collective (scene, 1000, 10000);
  scene_add_transfer (scene, 1000, 1000, 16 * MIB, "PCIE");
  scene_add_transfer (scene, 3000, dur_us, 19300000, link);
  return scene_advise (scene, NULL);
}

static void
test_misalignment_without_a_yardstick (void)
{
  g_autoptr (MspTestRun) assumed = advise_on_lone_transfer (7000, "HCCS");
  g_autoptr (MspTestRun) faster = advise_on_lone_transfer (999, "HCCS");
  g_autoptr (MspTestRun) unlisted = advise_on_lone_transfer (7000, "SIO");

  assert_us (recoverable_us (expect_finding (assumed, "byte-alignment")), 6000);
  g_assert_true (
      json_object_get_null_member (expect_finding (faster, "byte-alignment"), "recoverable_us"));
  g_assert_true (
      json_object_get_null_member (expect_finding (unlisted, "byte-alignment"), "recoverable_us"));
}

static void
test_misalignment_just_short (void)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_collective (scene, 1000, 10000);
  scene_add_transfer (scene, 1000, 1000, MIB + 512, "HCCS");
  scene_add_transfer (scene, 3000, 1000, 511, "HCCS");
  scene_add_transfer (scene, 5000, 1000, MIB + 4, "ON_CHIP");

  g_autoptr (MspTestRun) run = scene_advise (scene, NULL);
  expect_silence (run, "byte-alignment", "clear");
}

static void
test_rule_can_be_disabled (void)
{
  g_autoptr (MspTestRun) run = advise_on_aicpu_kernels (1, 20, "advisor.aicpu.enabled=false");

  expect_silence (run, "aicpu", "disabled");
  expect_silence (run, "byte-alignment", "not-applicable");
}

static void
test_wrong_setting_is_named (void)
{
  g_autoptr (Scene) scene = scene_new (1);

  scene_add_collective (scene, 1000, 10000);
  scene_add_transfer (scene, 1000, 1000, MIB, "HCCS");

  g_autoptr (MspTestRun) run = scene_advise (scene, "advisor.byte-alignment.alignment_bytes=0");

  msp_test_assert_exit (run, 4);
  g_assert_nonnull (
      strstr (json_object_get_string_member (msp_test_plugin (run, "advisor"), "reason"),
              "advisor.byte-alignment.alignment_bytes"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/summary/counts-each-instant-once", test_ledger_counts_each_instant_once);
  g_test_add_func ("/summary/blames-idle-from-a-quarter", test_summary_blames_idle_from_a_quarter);
  g_test_add_func ("/summary/gives-no-verdict-without-compute",
                   test_summary_gives_no_verdict_without_compute);
  g_test_add_func ("/aicpu/costs-its-time-alone", test_aicpu_costs_its_time_alone);
  g_test_add_func ("/aicpu/thresholds", test_aicpu_thresholds);
  g_test_add_func ("/aicpu/names-types-of-known-releases",
                   test_aicpu_names_types_of_known_releases);
  g_test_add_func ("/alignment/costs-its-uncovered-excess",
                   test_misalignment_costs_its_uncovered_excess);
  g_test_add_func ("/alignment/without-a-yardstick", test_misalignment_without_a_yardstick);
  g_test_add_func ("/alignment/just-short", test_misalignment_just_short);
  g_test_add_func ("/settings/rule-can-be-disabled", test_rule_can_be_disabled);
  g_test_add_func ("/settings/wrong-one-is-named", test_wrong_setting_is_named);
  return g_test_run ();
}
