#include "corrections.h"

#include <math.h>

gboolean
reads_alike (const char *a, const char *b, double tolerance)
{
  while (*a != '\0' && *b != '\0')
    if (g_ascii_isdigit (*a) && g_ascii_isdigit (*b))
      {
        if (fabs (g_ascii_strtod (a, NULL) - g_ascii_strtod (b, NULL)) > tolerance)
          return FALSE;
        a += strspn (a, "0123456789.");
        b += strspn (b, "0123456789.");
      }
    else if (*a++ != *b++)
      return FALSE;
  return *a == *b;
}

static gboolean
is (const Comparison *self, const char *case_name, const char *sheet_name)
{
  return g_pattern_match_simple (case_name, self->case_name)
         && g_pattern_match_simple (sheet_name, self->sheet_name);
}

static void
add (Sheet *sheet, guint row, guint column, double amount)
{
  set_value (sheet, row, column, value_at (sheet, row, column) + amount);
}

/* ---- OverallMetrics ---- */

/* Sums over each trace's own events, in milliseconds. */
static const struct {
  const char *profile;
  double wait_ms;     /* on the plane that waits least, among those that wait */
  double copies_ms;   /* on the compute stream, within the span */
  double unlinked_ms; /* the copies that a convolution queues without a flow */
  gboolean has_classes;
} text_profiles[] = {
  { "alexnet-text-l2/rank1_ascend_pt", 0.00012, 0.031141, 0.01292, TRUE },
  { "alexnet-text-l2/rank0_ascend_pt", 0.04278, 0.031081, 0.0132, TRUE },
  { "alexnet-text-l0/rank0_ascend_pt", 0, 0.030981, 0.0123, FALSE },
};

/* Moves time and calls to the row @to, which is added after @after if it is missing. */
static void
move_time (Sheet *sheet, int side, const char *from, const char *to, const char *after,
           const double amounts[2])
{
  guint column = 1 + 3 * (guint)side;
  const char *name = to + strspn (to, "\t");
  gboolean is_counted = !isnan (amounts[1]);

  if (find_row (sheet, 0, name) == 0)
    {
      guint row = find_row (sheet, 0, after) + 1;

      g_ptr_array_insert (sheet, (int)row, g_ptr_array_new_with_free_func (g_free));
      set_text (sheet, row, 0, to);
      for (guint i = 1; i <= 6; i++)
        set_text (sheet, row, i, i % 3 == 0 && !is_counted ? "/" : "0");
    }
  for (guint i = 0; i < (is_counted ? 2 : 1); i++)
    {
      add (sheet, find_row (sheet, 0, name), column + 2 * i, amounts[i]);
      if (from != NULL)
        add (sheet, find_row (sheet, 0, from), column + 2 * i, -amounts[i]);
    }
}

#define AMOUNTS(time_ms, calls) ((const double[]){ time_ms, calls })

/* Two kernels without counters stand under `Other`, waits under `Transmit`, copies under `Free`. */
static void
correct_text_side (Sheet *sheet, int side, guint profile)
{
  guint column = 1 + 3 * (guint)side;
  guint other = find_row (sheet, 0, "Other");
  double other_ms = value_at (sheet, other, column);

  if (text_profiles[profile].has_classes)
    {
      move_time (sheet, side, NULL, "Vector", NULL, AMOUNTS (other_ms, 2));
      move_time (sheet, side, NULL, "Vector (No Trans)", NULL, AMOUNTS (other_ms, 2));
      move_time (sheet, side, NULL, "Computing Time", NULL, AMOUNTS (0, 2));
      set_value (sheet, other, column, 0);
    }
  move_time (sheet, side, "Transmit", "\t\tWait", "Group 0 Communication",
             AMOUNTS (text_profiles[profile].wait_ms, NAN));
  move_time (sheet, side, "Free", "\tSDMA", "Free Time",
             AMOUNTS (text_profiles[profile].copies_ms, NAN));
}

/* GPU time is counted in whole microseconds, and ROCm's 243 GEMMs (16.887733 ms) and 35 attention
 * kernels (5.695372 ms) as vector work. */
static void
correct_qwen (Sheet *sheet)
{
  static const double computing_ms[] = { 43.062042, 45.432698 };

  for (int side = 0; side < 2; side++)
    {
      double excess_ms =
          look_up (sheet, 0, "Computing Time", 1 + 3 * (guint)side) - computing_ms[side];

      move_time (sheet, side, "Computing Time", "Free Time", NULL, AMOUNTS (excess_ms, NAN));
      move_time (sheet, side, "Other", "Free", NULL, AMOUNTS (excess_ms, NAN));
    }
  move_time (sheet, 0, "Matmul (Vector)", "Matmul (Cube)", NULL, AMOUNTS (11.645722, 169));
  move_time (sheet, 0, "Flash Attention (Forward) (Vector)", "Flash Attention (Forward) (Cube)",
             NULL, AMOUNTS (3.908798, 24));

  const double *rest = AMOUNTS (16.887733 - 11.645722 + 5.695372 - 3.908798, 243 - 169 + 35 - 24);
  move_time (sheet, 0, "Vector (No Trans)", "Cube", NULL, rest);
  move_time (sheet, 0, NULL, "Vector", NULL, AMOUNTS (-rest[0], -rest[1]));
}

/* These traces have no launch flows, so no kernel is seen to belong to a matmul. */
static void
correct_nccl (const Comparison *self)
{
  for (int side = 0; side < 2; side++)
    {
      guint column = 1 + 3 * (guint)side;
      const double *cube = AMOUNTS (look_up (self->ours, 0, "Matmul (Cube)", column), 358);
      const double *vector = AMOUNTS (look_up (self->ours, 0, "Matmul (Vector)", column), 28);

      move_time (self->expected, side, "Cube", "\tMatmul", "Computing Time", cube);
      move_time (self->expected, side, NULL, "\t\tMatmul (Cube)", "Matmul", cube);
      move_time (self->expected, side, "Vector", "Matmul", NULL, vector);
      move_time (self->expected, side, "Vector (No Trans)", "\t\tMatmul (Vector)", "Matmul (Cube)",
                 vector);
    }
}

static void
correct_overall (const Comparison *self)
{
  Sheet *sheet = self->expected;

  for (int side = 0; side < 2; side++)
    for (guint i = 0; i < G_N_ELEMENTS (text_profiles); i++)
      if (g_str_equal (self->profiles[side], text_profiles[i].profile))
        correct_text_side (sheet, side, i);
  if (is (self, "qwen*", "*"))
    correct_qwen (sheet);
  if (is (self, "nccl*", "*"))
    correct_nccl (self);

  for (guint row = sheet->len - 1; row >= FIRST_ROW; row--)
    if (value_at (sheet, row, 1) < 1e-6 && value_at (sheet, row, 4) < 1e-6)
      g_ptr_array_remove_index (sheet, row);
  for (guint row = FIRST_ROW; row < sheet->len; row++)
    for (guint column = 1; column <= 4; column += 3)
      set_value (sheet, row, column + 1,
                 value_at (sheet, row, column) / value_at (sheet, sheet->len - 1, column));
}

/* ---- Kernels that an operator launched and the sheet lacks ---- */

static gboolean
has_line (char **lines, const char *wanted, gboolean is_name_enough)
{
  for (; *lines != NULL; lines++)
    if (is_name_enough ? strncmp (*lines, wanted, strcspn (wanted, ",") + 1) == 0
                       : reads_alike (*lines, wanted, 0.002))
      return TRUE;
  return FALSE;
}

static double
time_of_line (const char *line)
{
  return *line != '\0' ? g_ascii_strtod (strrchr (line, ' '), NULL) : 0;
}

/* Takes our list of kernels if it adds to the sheet's, and returns the time that it adds. Outside
 * a database only copies may be added. */
static double
adopt_kernels (const Comparison *self, guint row, guint column)
{
  g_auto (GStrv) theirs = g_strsplit (text_at (self->expected, row, column), "\n", -1);
  g_auto (GStrv) ours = g_strsplit (text_at (self->ours, row, column), "\n", -1);
  gboolean adds_any = FALSE;
  double added = 0;

  if (!is (self, "db-*", "*") && strstr (text_at (self->ours, row, column), "MEMCPY_ASYNC") == NULL)
    return 0;
  for (char **line = ours; *line != NULL; line++)
    {
      gboolean is_new = **line != '\0' && !has_line (theirs, *line, FALSE);

      if (is_new && !is (self, "db-*", "*") && !g_str_has_prefix (*line, "MEMCPY_ASYNC"))
        return 0;
      adds_any |= is_new;
      added += time_of_line (*line);
    }
  for (char **line = theirs; *line != NULL && adds_any; line++)
    {
      g_assert_true (has_line (ours, *line, is (self, "*", "*Statistic")));
      added -= time_of_line (*line);
    }
  if (!adds_any)
    return 0;
  set_text (self->expected, row, column, text_at (self->ours, row, column));
  return added;
}

/* @columns has the side's details, self time and total time. */
static void
add_to_modules (Sheet *sheet, guint row, const guint columns[3], double added)
{
  const char *path = text_at (sheet, row, 3);
  gboolean is_own = TRUE;

  add (sheet, row, columns[1], added);
  while (--row >= FIRST_ROW)
    if (*text_at (sheet, row, columns[2]) != '\0'
        && g_str_has_prefix (path, text_at (sheet, row, 3))
        && (is_own
            || (path[strlen (text_at (sheet, row, 3))] == '/' && !g_str_has_prefix (path, "/["))))
      {
        add (sheet, row, columns[1], is_own ? added : 0);
        add (sheet, row, columns[2], added);
        path = text_at (sheet, row, 3);
        is_own = FALSE;
      }
}

/* For a database the sheet gives a task's row in it, and not its id. */
static void
drop_task_ids (Sheet *sheet, guint row, guint column)
{
  g_autoptr (GRegex) id = g_regex_new (", \\d+, ", 0, 0, NULL);
  g_autofree char *text =
      g_regex_replace_literal (id, text_at (sheet, row, column), -1, 0, ", ", 0, NULL);

  set_text (sheet, row, column, text);
}

static void
correct_modules (const Comparison *self)
{
  static const guint calls_columns[2][3] = { { 5, 6, 7 }, { 9, 10, 11 } };
  static const guint totals_columns[2][3] = { { 5, 6, 8 }, { 9, 10, 12 } };
  gboolean is_totals = is (self, "*", "*Statistic");
  Sheet *sheet = self->expected;

  for (guint row = FIRST_ROW; row < sheet->len; row++)
    {
      g_auto (GStrv) pieces = g_strsplit (text_at (sheet, row, 3), "/", -1);

      set_value (sheet, row, 2, g_strv_length (pieces) - 1);
      for (int side = 0; side < 2; side++)
        {
          const guint *columns = is_totals ? totals_columns[side] : calls_columns[side];

          if (is (self, "db-*", "ModuleCompare"))
            {
              drop_task_ids (sheet, row, columns[0]);
              drop_task_ids (self->ours, row, columns[0]);
            }

          double added = adopt_kernels (self, row, columns[0]);
          double exactly =
              value_at (self->ours, row, columns[1]) - value_at (sheet, row, columns[1]);

          if (added == 0)
            continue;
          /* The lines of the totals are rounded to a microsecond. */
          g_assert_cmpfloat_with_epsilon (exactly, added, is_totals ? 0.004 : 0.01);
          add_to_modules (sheet, row, columns, exactly);
        }
    }
  if (is (self, "db-l2", "ModuleCompare"))
    g_assert_cmpfloat_with_epsilon (value_at (sheet, FIRST_ROW + 5, 10), 399.628, 0.001);
}

static void
correct_operators (const Comparison *self)
{
  Sheet *sheet = self->expected;
  guint backward = find_row (sheet, 1, "autograd::engine::evaluate_function: ConvolutionBackward0");

  for (guint side = 0; side < 2; side++)
    for (guint i = 0; i < G_N_ELEMENTS (text_profiles); i++)
      if (!g_str_equal (self->profiles[side], text_profiles[i].profile))
        continue;
      else if (is (self, "*", "*Statistic"))
        add (sheet, backward, 2 + 2 * side, text_profiles[i].unlinked_ms);
      else
        for (guint row = FIRST_ROW; row < sheet->len; row++)
          add (sheet, row, 5 + 5 * side, adopt_kernels (self, row, 4 + 5 * side));
}

/* ---- Databases, which hold another run of the text profiles' job ---- */

static Sheet *
read_text_sheet (const Comparison *self)
{
  g_autofree char *name = g_strdup_printf ("expected/compare/text-l2/%s.csv", self->sheet_name);
  g_autofree char *path = msp_test_shared_path (name);

  return read_csv_file (path);
}

/* An operator is repeated for each of its kernels. Those concerned have no children. */
static void
correct_database_calls (const Comparison *self)
{
  g_autoptr (Sheet) text = read_text_sheet (self);
  Sheet *sheet = self->expected;

  for (guint row = FIRST_ROW; row < sheet->len; row++)
    for (guint total = 2; total <= 6; total += 4)
      {
        double calls = look_up (text, 1, text_at (sheet, row, 1), total + 3);

        if (calls == value_at (sheet, row, total + 3))
          continue;
        set_value (sheet, row, total + 3, calls);
        set_value (sheet, row, total, value_at (sheet, row, total + 1));
      }
  g_assert_cmpfloat (look_up (sheet, 1, "Conv2D", 6), ==, 0.82);
}

/* CANN's blocks go to whichever operator the host has reached. The same job allocates the same
 * blocks in each run, so the text's sheet is right but for its times. */
static void
correct_database_memory (const Comparison *self)
{
  g_autoptr (Sheet) text = read_text_sheet (self);
  Sheet *sheet = self->expected;

  g_assert_cmpuint (text->len, ==, sheet->len);
  for (guint row = FIRST_ROW; row < sheet->len; row++)
    for (guint column = 0; column < column_count (sheet); column++)
      {
        const char *header = text_at (sheet, 1, column);
        gboolean has_times =
            strstr (header, "Details") != NULL || strstr (header, "Duration") != NULL;

        set_text (sheet, row, column, text_at (has_times ? self->ours : text, row, column));
      }
}

/* A call that starts as another ends is taken for its child. That moves self time between rows,
 * and keeps their sum. */
static void
correct_gpu_self_times (const Comparison *self)
{
  Sheet *sheet = self->expected;
  double moved_ms = 0;
  guint moved_rows = 0;

  for (guint row = FIRST_ROW; row < sheet->len; row++)
    {
      double self_ms = value_at (self->ours, row, 3);

      g_assert_true (self_ms >= 0 && self_ms <= value_at (self->ours, row, 2));
      moved_ms += self_ms - value_at (sheet, row, 3);
      moved_rows += fabs (self_ms - value_at (sheet, row, 3)) > 0.011;
      set_value (sheet, row, 3, self_ms);
    }
  g_assert_cmpfloat_with_epsilon (moved_ms, 0, 0.05);
  g_assert_cmpuint (moved_rows, <=, 10);
  g_assert_cmpfloat (look_up (sheet, 1, "cudaStreamIsCapturing", 3), ==, 0.08);
}

void
correct (const Comparison *self)
{
  if (is (self, "*", "OverallMetrics"))
    {
      correct_overall (self);
      return;
    }
  g_assert_cmpuint (self->ours->len, ==, self->expected->len);
  if (is (self, "*", "Module*"))
    correct_modules (self);
  else if (is (self, "*", "Operator*"))
    correct_operators (self);
  else if (is (self, "db-l2", "ApiCompare"))
    correct_database_calls (self);
  else if (is (self, "db-l2", "Memory*"))
    correct_database_memory (self);
  else if (is (self, "text-l2-vs-gpu", "ApiCompare"))
    correct_gpu_self_times (self);
}
