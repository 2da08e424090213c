/* The verdict and the report tables on real captures. */
#include "sheet.h"

#include <math.h>
#include <sqlite3.h>

#define LEVEL0_RANK0 "alexnet-text-l0/rank0_ascend_pt"
#define LEVEL2_RANK0 "alexnet-text-l2/rank0_ascend_pt"
#define LEVEL2_RANK1 "alexnet-text-l2/rank1_ascend_pt"

/* The profiles hold durations that are finer than our nanoseconds. */
#define TOLERANCE_US 0.05

static void
assert_close (double ours_us, double expected_us)
{
  g_assert_cmpfloat_with_epsilon (ours_us, expected_us, TOLERANCE_US);
}

static char *
profile_path (const char *name)
{
  g_autofree char *relative_path = g_build_filename ("profiles", name, NULL);

  return msp_test_shared_path (relative_path);
}

/* NULL, with the test skipped, if the captures are absent. */
static MspTestRun *
compare_captures (const char *input, const char *baseline, const char *setting)
{
  g_autofree char *input_path = profile_path (input);

  if (input_path == NULL)
    return NULL;

  g_autofree char *baseline_path = baseline != NULL ? profile_path (baseline) : NULL;
  return run_compare (input_path, baseline_path, setting);
}

static void
test_two_ranks (void)
{
  g_autoptr (MspTestRun) run =
      compare_captures (LEVEL2_RANK0, LEVEL2_RANK1, "compare.use-kernel-type=true");

  if (run == NULL)
    return;
  assert_close (figure (run, "overall", "Computing Time", "base_us"), 8902.301);
  assert_close (figure (run, "overall", "Wait", "new_us"), 42.78);
  assert_close (figure (run, "overall", "SDMA", "new_us"), 31.08);
  assert_close (figure (run, "overall", "E2E Time", "new_us"), 129862.875);
  assert_close (figure (run, "kernel_types", "Transpose", "new_total_us"), 116.082);
  assert_close (figure (run, "communication", "allreduce", "new_max_us"), 86470.908);
  g_assert_null (msp_test_table (run, "compare", "kernels"));
}

static void
test_level2_against_level0 (void)
{
  g_autoptr (MspTestRun) run = compare_captures (LEVEL2_RANK0, LEVEL0_RANK0, NULL);

  if (run == NULL)
    return;

  JsonObject *finding = difference (run, "baseline");
  assert_says (finding, "title", "11.888 ms longer");
  assert_says (
      finding, "title",
      "uncovered communication +14.446 ms, compute +0.041 ms, no kernel running -2.599 ms");
  assert_says (finding, "remedy", "proves nothing");
  assert_says (finding, "remedy", "Most of the difference is communication");
  g_assert_false (
      json_object_has_member (json_object_get_object_member (finding, "evidence"), "kernel"));
  g_assert_nonnull (msp_test_finding (run, "compare.settings-differ"));
  g_assert_true (isnan (figure (run, "overall", "Matmul", "base_us")));
}

/* Level0 calls some vector kernels AI core tasks, and names no types. */
static void
test_level0_databases (void)
{
  g_autofree char *base = profile_path ("alexnet-db-l0/rank0_ascend_pt");

  if (base == NULL)
    return;

  g_autoptr (MspTestRun) run = run_command ("-d", base, "-bp", base, "--disable_details", NULL);
  g_autoptr (Sheet) overall = read_sheet (run, "OverallMetrics");
  g_autoptr (Sheet) communication = read_sheet (run, "CommunicationCompare");
  g_autoptr (Sheet) kernels = read_sheet (run, "KernelCompare");

  g_assert_cmpuint (find_row (overall, 0, "Cube"), ==, 0);
  g_assert_cmpfloat (look_up (overall, 0, "Matmul (Cube)", 3), ==, 9);
  g_assert_cmpfloat (look_up (communication, 1, "allreduce", 3), ==, 4);
  g_assert_cmpfloat (look_up (kernels, 1, "aclnnInplaceRelu_Relu_Relu", 7), ==, 7);
}

static void
test_text_against_database (void)
{
  g_autofree char *text = profile_path (LEVEL2_RANK0);

  if (text == NULL)
    return;

  g_autofree char *database = profile_path ("alexnet-db-l2/rank0_ascend_pt");
  g_autoptr (MspTestRun) run = run_command ("-d", text, "-bp", database, "--disable_module", NULL);
  g_autoptr (Sheet) totals = read_sheet (run, "OperatorCompareStatistic");
  g_autoptr (Sheet) calls = read_sheet (run, "OperatorCompare");
  const char *accumulation = "autograd::engine::evaluate_function: torch::autograd::AccumulateGrad";

  /* The all-reduces that it launches take 94.108 ms, and its own kernels 0.26. */
  g_assert_cmpfloat_with_epsilon (look_up (totals, 1, accumulation, 2), 94.108 + 0.26, 0.01);
  for (guint row = FIRST_ROW; row < calls->len; row++)
    g_assert_cmpstr (text_at (calls, row, 1), ==, text_at (calls, row, 6));
}

static void
test_two_runs_in_one_folder (void)
{
  g_autoptr (MspTestRun) run = compare_captures ("prof-mul-db-and-text", NULL, NULL);

  if (run == NULL)
    return;
  assert_says (difference (run, "previous-capture"), "remedy", "no step marks");
  g_assert_cmpfloat (figure (run, "overall", "Computing Time", "base_us"), >, 0);
  g_assert_cmpfloat (figure (run, "overall", "Computing Time", "new_us"), >, 0);
}

static void
test_capture_without_device_work_is_no_base (void)
{
  g_autoptr (MspTestRun) run = compare_captures ("prof-310b-three-runs", NULL, NULL);

  if (run == NULL)
    return;
  assert_says (msp_test_plugin (run, "compare"), "status", "skipped");
  g_assert_nonnull (msp_test_diagnostic (run, "compare.previous-unused"));
}

/* This capture has its modules both as Python frames and as marked ranges. */
static void
test_marked_ranges_stand_in_for_frames (void)
{
  g_autofree char *original = profile_path ("alexnet-db-mstx-derived/rank0_ascend_pt/"
                                            "ASCEND_PROFILER_OUTPUT/ascend_pytorch_profiler_0.db");

  if (original == NULL)
    return;

  g_autofree char *copy =
      g_build_filename (msp_test_scratch_dir (), "ascend_pytorch_profiler_0.db", NULL);
  g_autoptr (GMappedFile) file = g_mapped_file_new (original, FALSE, NULL);
  sqlite3 *database = NULL;

  g_assert_true (g_file_set_contents (copy, g_mapped_file_get_contents (file),
                                      (gssize)g_mapped_file_get_length (file), NULL));
  g_assert_cmpint (sqlite3_open (copy, &database), ==, SQLITE_OK);
  g_assert_cmpint (
      sqlite3_exec (database,
                    "UPDATE STRING_IDS SET value = replace (value, 'nn.Module:', 'frame')", NULL,
                    NULL, NULL),
      ==, SQLITE_OK);
  sqlite3_close (database);

  g_autoptr (MspTestRun) by_frames = run_command ("-d", original, "-bp", original, NULL);
  g_autoptr (MspTestRun) by_ranges = run_command ("-d", copy, "-bp", copy, NULL);
  g_autoptr (Sheet) expected = read_sheet (by_frames, "ModuleCompareStatistic");
  g_autoptr (Sheet) modules = read_sheet (by_ranges, "ModuleCompareStatistic");

  g_assert_cmpstr (text_at (modules, FIRST_ROW, 3), ==, "/DistributedDataParallel_0");
  g_assert_cmpuint (modules->len, ==, expected->len);
  for (guint row = FIRST_ROW; row < modules->len; row++)
    for (guint column = 4; column <= 8; column++)
      g_assert_cmpstr (text_at (modules, row, column), ==, text_at (expected, row, column));
}

static void
test_rank_without_kernels (void)
{
  g_autoptr (MspTestRun) run = compare_captures ("pipeline-4rank", NULL, NULL);

  if (run == NULL)
    return;
  assert_says (difference (run, "ranks"), "title", "rank 0 spends most");
  assert_says (difference (run, "ranks"), "title", "more than rank 1");
  assert_close (figure (run, "overall", "Computing Time", "base_us"), 230903.72);
  g_assert_true (isnan (figure (run, "overall", "Matmul", "base_us")));
  g_assert_nonnull (msp_test_diagnostic (run, "compare.no-kernels"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/compare/reference/two-ranks", test_two_ranks);
  g_test_add_func ("/compare/reference/level2-against-level0", test_level2_against_level0);
  g_test_add_func ("/compare/reference/level0-databases", test_level0_databases);
  g_test_add_func ("/compare/reference/text-against-database", test_text_against_database);
  g_test_add_func ("/compare/reference/two-runs-in-one-folder", test_two_runs_in_one_folder);
  g_test_add_func ("/compare/reference/rank-without-kernels", test_rank_without_kernels);
  g_test_add_func ("/compare/reference/capture-without-device-work-is-no-base",
                   test_capture_without_device_work_is_no_base);

  g_test_add_func ("/compare/reference/marked-ranges-stand-in-for-frames",
                   test_marked_ranges_stand_in_for_frames);
  return g_test_run ();
}
