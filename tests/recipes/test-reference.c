/* The recipes on real profiles, cell by cell against what msprof-analyze wrote for them. Where its
 * figure is wrong, the right one is asserted instead. */
#include "tests/recipes/support.h"

#define PROFILE "profiles/alexnet-db-l2"

typedef struct {
  char *input;
  Cells *ours;
  Cells *theirs;
} Sides;

static void
sides_clear (Sides *self)
{
  g_free (self->input);
  g_clear_pointer (&self->ours, g_hash_table_unref);
  g_clear_pointer (&self->theirs, g_hash_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sides, sides_clear)

static Cells *
read_expected (const char *folder, KeyColumns keys)
{
  g_autofree char *relative_path = g_build_filename ("expected", folder, NULL);
  g_autofree char *dir = msp_test_shared_path (relative_path);

  return cells_read_by (dir, keys);
}

static gboolean
run_case (Sides *self, const char *recipe, KeyColumns keys)
{
  g_autofree char *folder = g_build_filename ("cluster", recipe, NULL);

  self->input = msp_test_shared_path (PROFILE);
  if (self->input == NULL)
    return FALSE;
  self->ours = take_cells (g_str_equal (recipe, "cluster_time_compare_summary")
                               ? RUN_RECIPE (recipe, self->input, "--bp", self->input)
                               : RUN_RECIPE (recipe, self->input),
                           "", keys);
  self->theirs = read_expected (folder, keys);
  return TRUE;
}

static void
drop_both (Sides *self, const char *pattern)
{
  cells_drop (self->ours, pattern);
  cells_drop (self->theirs, pattern);
}

static void
test_equal (gconstpointer recipe)
{
  g_auto (Sides) sides = { 0 };

  if (run_case (&sides, recipe,
                KEYS ("rank", "step", "OpName", "OpType", "TaskType", "InputShapes", "Rank")))
    cells_assert_equal (sides.ours, sides.theirs);
}

static void
test_calls_are_pooled_over_the_ranks (void)
{
  static const char call[] = "CannApiSum/aclrtSynchronizeStreamWithTimeout";
  g_auto (Sides) sides = { 0 };

  if (!run_case (&sides, "cann_api_sum", KEYS ("name", "rank")))
    return;
  g_assert_cmpfloat (cells_number (sides.ours, "%s/stdev", call), ==, 28792315.7);
  g_assert_cmpfloat (cells_number (sides.ours, "%s/Q3Ns", call), ==, 3165010);
  drop_both (&sides, "CannApiSum/*/stdev");
  drop_both (&sides, "CannApiSum/*/Q?Ns");
  drop_both (&sides, "CannApiSum/*/medNs");
  cells_assert_equal (sides.ours, sides.theirs);
}

static void
test_gaps_have_exact_times_and_the_same_verdicts (void)
{
  static const char *const between_launches[] = { "0|1299.966", "1|1225.184", "1|813.736", NULL };
  g_auto (Sides) sides = { 0 };

  if (!run_case (&sides, "free_analysis", KEYS ("rankId", "duration(us)")))
    return;
  g_assert_cmpfloat (cells_number (sides.ours, "FreeAnalysis/0|1299.966/pytorchIdleTime(us)"), ==,
                     953.84);
  g_assert_cmpfloat (cells_number (sides.ours, "FreeAnalysis/0|1299.966/cannIdleTime(us)"), ==,
                     2028.37);

  g_autoptr (GList) keys = g_hash_table_get_keys (sides.theirs);

  for (const GList *key = keys; key != NULL; key = key->next)
    {
      g_auto (GStrv) parts = g_strsplit (key->data, "/", -1);
      const char *verdict = "The framework issued no";

      if (*cells_text (sides.theirs, "FreeAnalysis/%s/cannIdleTime(us)", parts[1]) == '\0')
        verdict = "Other device tasks";
      else if (g_strv_contains (between_launches, parts[1]))
        verdict = "between the launches";
      g_assert_nonnull (
          strstr (cells_text (sides.ours, "FreeAnalysis/%s/reason", parts[1]), verdict));
    }
  drop_both (&sides, "*/reason");
  cells_assert_equal (sides.ours, sides.theirs);
}

static void
test_exported_files (gconstpointer folder)
{
  KeyColumns keys = KEYS ("op_name", "task_id", "API Name");
  g_auto (Sides) sides = { msp_test_shared_path (PROFILE) };
  g_autofree char *our_folder = g_build_filename ("ExportSummary", folder, NULL);
  g_autofree char *their_folder = g_build_filename ("cluster/export_summary", folder, NULL);

  if (sides.input == NULL)
    return;
  sides.ours = take_cells (RUN_RECIPE ("export_summary", sides.input), our_folder, keys);
  sides.theirs = read_expected (their_folder, keys);
  g_assert_cmpfloat (cells_number (sides.ours, "api_statistic/launch/Count"), ==, 191);
  if (g_str_has_prefix (folder, "rank0"))
    {
      g_assert_cmpfloat (cells_number (sides.ours, "api_statistic/launch/Total Time(ns)"), ==,
                         4380680);
      g_assert_cmpfloat (
          cells_number (sides.ours, "kernel_details/trans_TransData_1|11050/task_wait_time"), ==,
          102.922);
    }
  drop_both (&sides, "api_statistic/*");
  drop_both (&sides, "*/task_wait_time");
  cells_assert_equal (sides.ours, sides.theirs);
}

static void
test_marked_ranges (void)
{
  g_auto (Sides) sides = { msp_test_shared_path ("profiles/alexnet-db-mstx-derived") };
  KeyColumns keys = KEYS ("Name", "parentModule", "module", "opName", "totalKernelDuration(ns)");

  if (sides.input == NULL)
    return;
  sides.ours = take_cells (RUN_RECIPE ("mstx_sum", sides.input), "", keys);
  sides.theirs = read_expected ("module_statistic", keys);
  cells_drop (sides.theirs, "ModuleStatistic/*");
  cells_assert_equal (sides.ours, sides.theirs);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/reference/time-summary", "cluster_time_summary", test_equal);
  g_test_add_data_func ("/reference/time-comparison", "cluster_time_compare_summary", test_equal);
  g_test_add_data_func ("/reference/compute-sums", "compute_op_sum", test_equal);
  g_test_add_func ("/reference/calls-are-pooled-over-the-ranks",
                   test_calls_are_pooled_over_the_ranks);
  g_test_add_func ("/reference/gaps-have-exact-times-and-the-same-verdicts",
                   test_gaps_have_exact_times_and_the_same_verdicts);
  g_test_add_data_func ("/reference/exported-files/rank-0", "rank0_ascend_pt", test_exported_files);
  g_test_add_data_func ("/reference/exported-files/rank-1", "rank1_ascend_pt", test_exported_files);
  g_test_add_func ("/reference/marked-ranges", test_marked_ranges);
  return g_test_run ();
}
