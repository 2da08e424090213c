/* Real captures, against the sheets that msprof-analyze wrote for them. */
#include "core/parse/csv.h"
#include "results.h"

#include <math.h>

#define LEVEL0_RANK0 "alexnet-text-l0/rank0_ascend_pt"
#define LEVEL2_RANK0 "alexnet-text-l2/rank0_ascend_pt"
#define LEVEL2_RANK1 "alexnet-text-l2/rank1_ascend_pt"

/* The sheets round to 0.01 us, and sum durations that are finer than our nanoseconds. */
#define TOLERANCE_US 0.05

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

/* The rows below the header, each a GStrv without the quotes around shapes. */
static GPtrArray *
read_sheet (const char *name)
{
  g_autofree char *relative_path = g_strdup_printf ("expected/compare/%s.csv", name);
  g_autofree char *path = msp_test_shared_path (relative_path);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GInputStream) stream = G_INPUT_STREAM (g_file_read (file, NULL, NULL));
  MspLimits limits = MSP_DEFAULT_LIMITS;
  MspCsv *csv = msp_csv_new (stream, (const char *const[]){ "Index", "Order Id", NULL }, &limits);
  GPtrArray *rows = g_ptr_array_new_with_free_func ((GDestroyNotify)g_strfreev);

  while (msp_csv_next (csv))
    {
      GStrv cells = g_new0 (char *, msp_csv_column_count (csv) + 1);

      for (guint i = 0; i < msp_csv_column_count (csv); i++)
        {
          MspSlice cell = msp_csv_cell (csv, (int)i);

          cells[i] = g_strstrip (g_strdelimit (g_strndup (cell.data, cell.length), "\"", ' '));
        }
      g_ptr_array_add (rows, cells);
    }
  msp_csv_free (csv);
  g_assert_cmpuint (rows->len, >, 0);
  return rows;
}

static void
assert_close (double ours, const char *theirs, double scale, const char *what)
{
  if (!(fabs (ours - g_ascii_strtod (theirs, NULL) * scale) <= TOLERANCE_US))
    g_error ("%s: %.4f here, %s in the sheet", what, ours, theirs);
}

/* The sheets put two kernels without counters, which run on no cube, under `Other`. */
static double
correction_us (GPtrArray *sheet, const char *name, int column)
{
  if (g_str_equal (name, "Vector") || g_str_equal (name, "Vector (No Trans)"))
    for (guint i = 0; i < sheet->len; i++)
      if (g_str_equal (((GStrv)sheet->pdata[i])[0], "Other"))
        return g_ascii_strtod (((GStrv)sheet->pdata[i])[column], NULL) * 1e3;
  return 0;
}

static void
assert_overall_side (const MspTestRun *run, GPtrArray *sheet, const char *side, int column)
{
  g_autofree char *time = g_strconcat (side, "_us", NULL);
  g_autofree char *calls = g_strconcat (side, "_calls", NULL);

  for (guint i = 0; i < sheet->len; i++)
    {
      GStrv row = sheet->pdata[i];
      double moved_us = correction_us (sheet, row[0], column);
      int missed_calls = moved_us > 0 || g_str_equal (row[0], "Computing Time") ? 2 : 0;

      if (g_str_equal (row[0], "Other"))
        continue;
      /* The sheets find no waiting once a plane has none. */
      if (g_str_equal (row[0], "Transmit"))
        moved_us = -figure (run, "overall", "Wait", time);
      /* They also miss the copies on the compute stream. */
      if (g_str_equal (row[0], "Free"))
        moved_us = -figure (run, "overall", "SDMA", time);

      assert_close (figure (run, "overall", row[0], time) - moved_us, row[column], 1e3, row[0]);
      if (!g_str_equal (row[column + 2], "/"))
        assert_close (figure (run, "overall", row[0], calls) - missed_calls, row[column + 2], 1,
                      row[0]);
    }
}

static int
find_calls_row (JsonObject *table, const char *name, const char *detail)
{
  JsonArray *rows = json_object_get_array_member (table, "rows");

  for (guint i = 0; i < json_array_get_length (rows); i++)
    {
      JsonArray *row = json_array_get_array_element (rows, i);
      const char *our_detail = json_array_get_string_element (row, 1);

      if (g_str_equal (json_array_get_string_element (row, 0), name)
          && (our_detail != NULL ? g_str_equal (our_detail, detail)
                                 : strspn (detail, "N/A") == strlen (detail)))
        return (int)i;
    }
  g_error ("no row for %s %s", name, detail);
}

/* @columns has our name for each of the sheet's, or "" for one that is not compared. */
static void
assert_calls_sheet (JsonObject *table, const char *sheet_name, const char *columns)
{
  g_autoptr (GPtrArray) sheet = read_sheet (sheet_name);
  g_auto (GStrv) names = g_strsplit (columns, ",", -1);
  const char *name = "";

  g_assert_nonnull (table);
  g_assert_cmpuint (msp_test_row_count (table), ==, sheet->len);
  for (guint i = 0; i < sheet->len; i++)
    {
      GStrv cells = sheet->pdata[i];

      name = g_str_equal (cells[1], "|") ? name : cells[1];
      int row = find_calls_row (table, name, cells[2]);
      for (guint column = 0; names[column] != NULL; column++)
        if (*names[column] != '\0' && *cells[column] == '\0')
          g_assert_true (isnan (number_at (table, row, names[column])));
        else if (*names[column] != '\0')
          assert_close (number_at (table, row, names[column]), cells[column], 1, name);
    }
}

#define TIMES(side) side "_total_us," side "_avg_us," side "_max_us," side "_min_us"
#define KERNEL_COLUMNS ",,," TIMES ("base") ",base_calls," TIMES ("new") ",new_calls"
#define BASE_COMMUNICATION_COLUMNS ",,,base_calls," TIMES ("base")

static void
test_two_ranks (void)
{
  g_autoptr (MspTestRun) run = compare_captures (LEVEL2_RANK0, LEVEL2_RANK1, NULL);

  if (run == NULL)
    return;

  g_autoptr (GPtrArray) overall = read_sheet ("text-l2/OverallMetrics");
  assert_overall_side (run, overall, "base", 1);
  assert_overall_side (run, overall, "new", 4);
  g_assert_cmpfloat_with_epsilon (figure (run, "overall", "Wait", "new_us"), 42.8, 0.05);
  assert_calls_sheet (msp_test_table (run, "compare", "kernels"), "text-l2/KernelCompare",
                      KERNEL_COLUMNS);
  assert_calls_sheet (msp_test_table (run, "compare", "communication"),
                      "text-l2/CommunicationCompare",
                      BASE_COMMUNICATION_COLUMNS ",,,new_calls," TIMES ("new"));
}

static void
test_kernel_types (void)
{
  g_autoptr (MspTestRun) run =
      compare_captures (LEVEL2_RANK0, LEVEL2_RANK1, "compare.use-kernel-type=true");

  if (run == NULL)
    return;
  assert_calls_sheet (msp_test_table (run, "compare", "kernel_types"),
                      "text-l2-kernel-type/KernelTypeCompare", KERNEL_COLUMNS);
  g_assert_null (msp_test_table (run, "compare", "kernels"));
}

static void
test_level0_against_level2 (void)
{
  g_autoptr (MspTestRun) run = compare_captures (LEVEL0_RANK0, LEVEL2_RANK0, NULL);

  if (run == NULL)
    return;

  g_autoptr (GPtrArray) overall = read_sheet ("text-l0-vs-l2/OverallMetrics");
  assert_overall_side (run, overall, "base", 1);
  for (guint i = 0; i < overall->len; i++)
    {
      GStrv row = overall->pdata[i];

      /* The sheet has 0 for each class that Level0 does not record. */
      if (g_str_equal (row[4], "0"))
        g_assert_true (isnan (figure (run, "overall", row[0], "new_us")));
      else if (g_str_has_suffix (row[0], " Time"))
        assert_close (figure (run, "overall", row[0], "new_us"), row[4], 1e3, row[0]);
    }
  assert_calls_sheet (msp_test_table (run, "compare", "communication"),
                      "text-l0-vs-l2/CommunicationCompare",
                      BASE_COMMUNICATION_COLUMNS ",,,new_calls,,new_avg_us,new_max_us,new_min_us");

  assert_says (difference (run, "baseline"), "title", "11.888 ms less");
  assert_says (
      difference (run, "baseline"), "title",
      "uncovered communication -14.446 ms, compute -0.041 ms, no kernel running +2.599 ms");
  g_assert_nonnull (msp_test_finding (run, "compare.settings-differ"));
}

static void
test_rank_without_kernels (void)
{
  g_autoptr (MspTestRun) run = compare_captures ("pipeline-4rank", NULL, NULL);

  if (run == NULL)
    return;
  assert_says (difference (run, "ranks"), "title", "rank 0 spends most");
  assert_says (difference (run, "ranks"), "title", "more than rank 1");
  assert_close (figure (run, "overall", "Computing Time", "base_us"), "230903.72", 1, "rank 1");
  g_assert_true (isnan (figure (run, "overall", "Matmul", "base_us")));
  g_assert_nonnull (msp_test_diagnostic (run, "compare.no-kernels"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/compare/reference/two-ranks", test_two_ranks);
  g_test_add_func ("/compare/reference/kernel-types", test_kernel_types);
  g_test_add_func ("/compare/reference/level0-against-level2", test_level0_against_level2);
  g_test_add_func ("/compare/reference/rank-without-kernels", test_rank_without_kernels);
  return g_test_run ();
}
