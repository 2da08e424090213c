/* Every sheet that msprof-analyze wrote for the real captures, cell by cell. */
#include "corrections.h"

#include <math.h>

static const char *const case_names[] = {
  "text-l2",       "text-l2-no-module", "text-l2-kernel-type", "db-l2",
  "text-l0-vs-l2", "text-l2-vs-gpu",    "qwen-h100-vs-mi300",  "qwen-h100-vs-mi300-overall",
  "nccl-2rank",
};

/* Cells that follow from two others: an operator, the column, and those of the base and the new
 * side. `~` divides values that the sheet shows rounded, and `a` is an average of those. */
static const struct {
  const char *sheet;
  const char *rules;
} derived[] = {
  { "OverallMetrics", "-7,1,4 /8,1,4" },
  { "ModuleCompareStatistic", "-13,8,12 -14,6,10 /15,6,10 /15,8,12" },
  { "ModuleCompare", "-12,7,11 -13,6,10 /14,6,10 /14,7,11" },
  { "OperatorCompareStatistic", "-6,2,4 /7,2,4" },
  { "OperatorCompare", "-11,5,10 /12,5,10" },
  { "ApiCompare", "a4,5,2 a8,9,6 ~10,2,6 ~11,3,7 ~12,4,8 /13,5,9" },
  { "KernelCompare", "~13,3,8 ~14,4,9" },
};

static void
derive_cell (const Comparison *self, guint row, char kind, const guint columns[3])
{
  Sheet *sheet = self->expected;
  double base = value_at (sheet, row, columns[1]);
  double target = value_at (sheet, row, columns[2]);
  double ours = value_at (self->ours, row, columns[0]);

  if (*text_at (sheet, row, columns[1]) == '\0')
    return;
  if (kind == '-')
    set_value (sheet, row, columns[0], target - base);
  else if (kind == '/' || (kind == 'a' && base > 0))
    set_value (sheet, row, columns[0], base == 0 && target == 0 ? 1 : target / base);
  else if (kind == '~')
    {
      /* An average can be off by the rounding of its total, too. */
      gboolean fits = ours + 1e-4 >= (target - 0.011) / (base + 0.011)
                      && (base <= 0.011 || ours - 1e-4 <= (target + 0.011) / (base - 0.011));

      set_value (sheet, row, columns[0], fits ? ours : NAN);
    }
}

static void
derive_cells (const Comparison *self)
{
  for (guint i = 0; i < G_N_ELEMENTS (derived); i++)
    {
      g_auto (GStrv) rules = g_strsplit (derived[i].rules, " ", -1);

      for (guint k = 0; rules[k] != NULL && g_str_equal (derived[i].sheet, self->sheet_name); k++)
        {
          char *end = rules[k];
          guint columns[3];

          for (int n = 0; n < 3; n++)
            columns[n] = (guint)g_ascii_strtoull (end + 1, &end, 10);
          for (guint row = FIRST_ROW; row < self->expected->len; row++)
            derive_cell (self, row, rules[k][0], columns);
        }
    }
}

/* The sheets round their differences, and sum durations that are finer than our nanoseconds. */
static double
find_tolerance (const Comparison *self, const char *header, double expected)
{
  if (g_str_equal (header, "Duration Ratio"))
    return 1e-6;
  if (strstr (header, "Ratio") != NULL)
    return 1e-4 + expected * 5e-4;
  if (strstr (header, "(us)") != NULL)
    return 0.05;
  if (strstr (header, "Diff") != NULL || g_str_equal (self->sheet_name, "ApiCompare"))
    return 0.0101;
  return 1e-4;
}

static gboolean
has_same_lines (const char *a, const char *b)
{
  g_auto (GStrv) left = g_strsplit (a, "\n", -1);
  g_auto (GStrv) right = g_strsplit (b, "\n", -1);
  guint count = g_strv_length (right);

  for (guint i = 0; left[i] != NULL; i++)
    {
      guint k = i;

      while (k < count && !reads_alike (left[i], right[k], 0.002))
        k++;
      if (k >= count)
        return FALSE;

      char *found = right[k];
      right[k] = right[i];
      right[i] = found;
    }
  return g_strv_length (left) == count;
}

/* Counts in @reordered a list whose lines are all there, in another order. */
static gboolean
cell_matches (const Comparison *self, guint row, guint column, guint *reordered)
{
  const char *header = text_at (self->expected, 1, column);
  const char *expected = text_at (self->expected, row, column);
  const char *ours = text_at (self->ours, row, column);
  char *ends[2];
  double numbers[] = { g_ascii_strtod (expected, &ends[0]), g_ascii_strtod (ours, &ends[1]) };

  /* The reference has no call stacks. */
  if (g_str_equal (expected, ours) || (row >= FIRST_ROW && g_str_has_suffix (header, "Call Stack")))
    return TRUE;
  if (*expected != '\0' && *ours != '\0' && *ends[0] == '\0' && *ends[1] == '\0')
    return numbers[0] == numbers[1]
           || fabs (numbers[0] - numbers[1]) <= find_tolerance (self, header, numbers[0]);
  if (!g_str_has_suffix (header, "Details"))
    return FALSE;
  if (reads_alike (expected, ours, 0.002))
    return TRUE;
  ++*reordered;
  return has_same_lines (expected, ours);
}

static void
assert_same_cells (const Comparison *self)
{
  guint reordered = 0;

  correct (self);
  g_assert_cmpuint (self->ours->len, ==, self->expected->len);
  g_assert_cmpuint (column_count (self->ours), ==, column_count (self->expected));
  derive_cells (self);
  for (guint row = 0; row < self->expected->len; row++)
    for (guint column = 0; column < column_count (self->expected); column++)
      if (!cell_matches (self, row, column, &reordered))
        g_error ("%s, row %u, column %u: \"%s\" here, \"%s\" expected", self->sheet_name, row,
                 column, text_at (self->ours, row, column), text_at (self->expected, row, column));
  /* Blocks that one launch allocates are listed by time here, and there as in their file. */
  g_assert_cmpuint (reordered, <=, 10);
}

/* The arguments start with `-d NEW -bp BASE`. */
static char **
find_arguments (const char *folder, const char *case_name)
{
  g_autofree char *path = g_build_filename (folder, "cases.tsv", NULL);
  g_autofree char *text = NULL;
  g_autofree char *start = g_strdup_printf ("\n%s\t", case_name);

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));

  char *arguments = strstr (text, start);
  g_assert_nonnull (arguments);
  arguments += strlen (start);
  arguments[strcspn (arguments, "\t")] = '\0';
  return g_strsplit (arguments, " ", -1);
}

static void
test_case (gconstpointer case_name)
{
  g_autofree char *folder = msp_test_shared_path ("expected/compare");

  if (folder == NULL)
    return;

  g_autofree char *profiles = msp_test_shared_path ("profiles");
  g_autofree char *sheets = g_build_filename (folder, case_name, NULL);
  g_auto (GStrv) arguments = find_arguments (folder, case_name);
  g_autoptr (GDir) dir = g_dir_open (sheets, 0, NULL);
  g_autofree char *prefix = g_strconcat (profiles, "/", NULL);
  g_auto (GStrv) absolute = g_strdupv (arguments);
  guint count = 0;

  for (guint i = 1; i <= 3; i += 2)
    {
      g_free (absolute[i]);
      absolute[i] = g_strconcat (prefix, arguments[i], NULL);
    }

  g_autoptr (MspTestRun) run = run_commandv ((const char *const *)absolute);
  msp_test_assert_exit (run, 0);
  for (const char *file; (file = g_dir_read_name (dir)) != NULL; count++)
    {
      g_autofree char *path = g_build_filename (sheets, file, NULL);
      g_autofree char *name = g_strndup (file, strcspn (file, "."));
      g_autoptr (Sheet) expected = read_csv_file (path);
      g_autoptr (Sheet) ours = read_sheet (run, name);

      for (guint column = 0; column < column_count (ours); column++)
        {
          g_autoptr (GString) title = g_string_new (text_at (ours, 0, column));

          g_string_replace (title, prefix, "", 1);
          set_text (ours, 0, column, title->str);
        }
      assert_same_cells (
          &(Comparison){ case_name, name, { arguments[3], arguments[1] }, expected, ours });
    }
  g_assert_cmpuint (count, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (case_names); i++)
    {
      g_autofree char *path = g_strconcat ("/compare/sheets/", case_names[i], NULL);

      g_test_add_data_func (path, case_names[i], test_case);
    }
  return g_test_run ();
}
