/* The memory analyzer on real captures. */
#include "scene.h"

/* NULL if the reference material is absent. */
static MspTestRun *
run_on_set (const char *name)
{
  g_autofree char *relative = g_build_filename ("profiles", name, NULL);
  g_autofree char *path = msp_test_shared_path (relative);

  return path != NULL ? run_memory (path, NULL) : NULL;
}

static void
assert_peak_mib (const MspTestRun *run, int row, const char *column, double expected_mib)
{
  g_assert_cmpfloat_with_epsilon (cell_mib (run, "peaks", row, column), expected_mib, 0.006);
}

static void
test_alexnet_peaks_in_the_optimizer (gconstpointer name)
{
  g_autoptr (MspTestRun) run = run_on_set (name);

  if (run == NULL)
    return;
  assert_calm (run);
  assert_peak_mib (run, 0, "allocated_bytes", 1187.98);
  assert_peak_mib (run, 0, "reserved_bytes", 1452);
  assert_peak_mib (run, 0, "traced_bytes", 486.56);
  assert_peak_mib (run, 0, "older_bytes", 701.42);
  g_assert_cmpint (json_node_get_int (cell (run, "peaks", 0, "traced_blocks")), ==, 41);
  g_assert_cmpstr (json_node_get_string (cell (run, "peaks", 0, "phase")), ==, "optimizer");
  g_assert_cmpstr (json_node_get_string (cell (run, "holders", 0, "holder")), ==,
                   "aten::_foreach_add");
  g_assert_cmpstr (json_node_get_string (cell (run, "components", 0, "component")), ==, "HCCL");

  /* The gradients of the linear layers, which the backward pass allocates. */
  g_assert_cmpfloat (
      holder_mib (run, "DistributedDataParallel/AlexNet/Sequential/Linear", "size_bytes"), >, 223);
  g_assert_true (
      g_str_has_suffix (json_node_get_string (msp_test_evidence (
                            expect_finding (run, "memory.temporaries", "info"), "source")),
                        "main.py(366): train"));
}

static void
test_pipeline_needs_no_trace (void)
{
  g_autoptr (MspTestRun) run = run_on_set ("pipeline-4rank");

  if (run == NULL)
    return;
  assert_calm (run);
  assert_peak_mib (run, 0, "allocated_bytes", 10282.75);
  g_assert_cmpint (json_node_get_int (cell (run, "peaks", 1, "rank")), ==, 2);
  assert_peak_mib (run, 1, "allocated_bytes", 10818.06);
  assert_peak_mib (run, 1, "largest_block_bytes", 2374);
  g_assert_nonnull (msp_test_diagnostic (run, "memory.some-ranks"));
  g_assert_nonnull (msp_test_diagnostic (run, "memory.no-stacks"));
}

static void
test_kineto_without_steps (void)
{
  g_autoptr (MspTestRun) run = run_on_set ("kineto-memory-no-steps");

  if (run == NULL)
    return;
  assert_calm (run);
  assert_peak_mib (run, 0, "allocated_bytes", 12546.36);
  assert_peak_mib (run, 0, "capacity_bytes", 40384.875);
  g_assert_true (json_node_is_null (cell (run, "peaks", 0, "step")));
  g_assert_cmpint (
      msp_test_find_row (msp_test_table (run, "memory", "holders"), "holder", "aten::empty"), <, 0);
  g_assert_nonnull (msp_test_diagnostic (run, "memory.few-steps"));
}

static void
test_capacity_comes_from_the_chip (void)
{
  g_autofree char *path = msp_test_shared_path ("profiles/alexnet-db-l2");
  g_autofree char *config =
      msp_test_write_file (msp_test_scratch_dir (), "config.json",
                           "{\"chips\": {\"models\": {\"mine\": {\"names\": [\"Ascend910B\"], "
                           "\"memory_bytes\": 4294967296}}}}");

  if (path == NULL)
    return;

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "memory", "--config", config, path, NULL);
  assert_peak_mib (run, 0, "capacity_bytes", 4096);
}

static void
test_steady_steps_do_not_leak (void)
{
  g_autoptr (MspTestRun) run = run_on_set ("kineto-stack-modules");

  if (run == NULL)
    return;
  assert_calm (run);
  g_assert_null (msp_test_diagnostic (run, "memory.few-steps"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/memory/alexnet-peaks-in-the-optimizer/text", "alexnet-text-l2",
                        test_alexnet_peaks_in_the_optimizer);
  g_test_add_data_func ("/memory/alexnet-peaks-in-the-optimizer/db", "alexnet-db-l2",
                        test_alexnet_peaks_in_the_optimizer);
  g_test_add_func ("/memory/pipeline-needs-no-trace", test_pipeline_needs_no_trace);
  g_test_add_func ("/memory/kineto-without-steps", test_kineto_without_steps);
  g_test_add_func ("/memory/steady-steps-do-not-leak", test_steady_steps_do_not_leak);
  g_test_add_func ("/memory/capacity-comes-from-the-chip", test_capacity_comes_from_the_chip);
  return g_test_run ();
}
