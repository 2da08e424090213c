/* The advisor against msprof-analyze's figures for real captures, read from the reference material.
 * A row there holds the right figures even where that tool stayed silent by a fault. */
#include "expect.h"
#include "figures.h"

#include "tests/support/support.h"

#include <string.h>

enum {
  COLUMN_INPUT,
  COLUMN_RULE,
  COLUMN_FIRED,
  COLUMN_FIGURES,
  COLUMN_NOTE,
  N_COLUMNS
};

static void
expect_names (JsonObject *finding, const char *evidence, const char *figures, const char *name)
{
  g_autofree char *expected = find_figure (figures, name);
  g_autoptr (GString) actual = g_string_new (evidence_text (finding, evidence));

  g_string_replace (actual, ", ", ",", 0);
  g_assert_cmpstr (actual->str, ==, expected);
}

static void
compare_summary (const MspTestRun *run, const char *figures)
{
  static const char *const names[][2] = {
    { "computing_ms", "computing_us" },
    { "uncovered_comm_ms", "uncovered_communication_us" },
    { "free_ms", "free_us" },
    { "e2e_ms", "e2e_us" },
    { "conv_ms", "conv_us" },
    { "matmul_ms", "matmul_us" },
    { "tensor_move_ms", "tensor_move_us" },
    { "other_cube_ms", "other_cube_us" },
  };
  JsonObject *summary = msp_test_table (run, "advisor", "summary");
  guint row = (guint)msp_test_find_row (summary, "scope", "capture");

  /* The reference leaves DSA kernels out of every class, so its vector time is not compared. That
   * is the rest of the compute time, as expect_sound_report () checks. */
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *value = find_figure (figures, names[i][0]);

      /* In a database without counters, the reference takes some MIX_AIV kernels for cube work.
       * With counters it finds none in the same job. */
      if (g_str_equal (names[i][0], "other_cube_ms") && strstr (figures, "step table") != NULL)
        g_assert_cmpfloat (cell_number (summary, row, "other_cube_us"), ==, 0);
      else if (value != NULL)
        g_assert_cmpfloat_with_epsilon (cell_number (summary, row, names[i][1]) / 1e3,
                                        g_ascii_strtod (value, NULL), 0.001);
    }
}

static void
compare_environment (const MspTestRun *run, const char *figures)
{
  expect_names (expect_finding (run, "env-vars"), "variables", figures, "variables");
}

static void
compare_affinity (const MspTestRun *run, const char *figures)
{
  expect_names (expect_finding (run, "affinity-api"), "api", figures, "apis");
}

static void
compare_aicpu (const MspTestRun *run, const char *figures)
{
  JsonObject *finding = expect_finding (run, "aicpu");

  expect_names (finding, "types", figures, "types");
  g_assert_cmpfloat (evidence_number (finding, "kernels"), ==, figure_number (figures, "kernels"));
  assert_us (evidence_number (finding, "time_us"), figure_number (figures, "time_us"));
  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "kernel_share"),
                                  figure_number (figures, "share"), 0.00005);
}

static void
compare_dispatch (const MspTestRun *run, const char *figures)
{
  JsonObject *finding = expect_finding (run, "op-dispatch");
  double compile_us = figure_number (figures, "opcompile_us");

  g_assert_cmpfloat (evidence_number (finding, "calls"), ==, figure_number (figures, "calls"));
  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "time_us"),
                                  figure_number (figures, "time_us"), 0.5);
  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "compile_us"), compile_us, 0.5);
  g_assert_cmpfloat (recoverable_us (finding), <=, compile_us);
}

static void
compare_alignment (const MspTestRun *run, const char *figures)
{
  static const char *const names[][2] = { { "bytes", "size_bytes" },
                                          { "time_us", "time_us" },
                                          { "misaligned_us", "misaligned_us" },
                                          { "gbps", "bandwidth_gbps" } };
  JsonObject *table = msp_test_table (run, "advisor", "misaligned_collectives");
  g_autofree char *operator_list = find_figure (figures, "names");
  g_auto (GStrv) operators = g_strsplit (operator_list, ",", -1);

  g_assert_cmpuint (msp_test_row_count (table), ==, g_strv_length (operators));
  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *list = find_figure (figures, names[i][0]);
      g_auto (GStrv) values = g_strsplit (list, ",", -1);

      for (guint j = 0; operators[j] != NULL; j++)
        g_assert_cmpfloat_with_epsilon (
            cell_number (table, (guint)msp_test_find_row (table, "name", operators[j]),
                         names[i][1]),
            g_ascii_strtod (values[j], NULL), 0.01);
    }
}

static const struct {
  const char *id;
  void (*compare) (const MspTestRun *run, const char *figures);
} rules[] = {
  { "overall-summary", compare_summary },
  { "env-vars", compare_environment },
  { "affinity-api", compare_affinity },
  { "aicpu", compare_aicpu },
  { "op-dispatch", compare_dispatch },
  { "byte-alignment", compare_alignment },
  { "slow-dataloader", NULL },
  { "sync-batchnorm", NULL },
  { "synchronize-stream", NULL },
  { "gc", NULL },
  { "conjectured-gc", NULL },
  { "memory-ops", NULL },
};

/* A database's free time is wrong there, and the note has the step table's. */
static char *
correct_figures (const char *figures, const char *note)
{
  const char *right = note != NULL ? strstr (note, "step table has ") : NULL;

  return g_strjoin (" ", right != NULL ? right : "", figures, NULL);
}

static char *
find_figures (char **lines, const char *input, const char *rule)
{
  for (; *lines != NULL; lines++)
    {
      g_auto (GStrv) cells = g_strsplit (*lines, "\t", N_COLUMNS);

      if (g_strv_length (cells) > COLUMN_FIGURES && g_str_has_prefix (cells[COLUMN_INPUT], input)
          && g_str_equal (cells[COLUMN_RULE], rule))
        return correct_figures (cells[COLUMN_FIGURES], cells[COLUMN_NOTE]);
    }
  return NULL;
}

static void
test_agrees_with_reference (gconstpointer data)
{
  const char *input = data;
  g_autofree char *shared = msp_test_shared_path (".");
  g_autofree char *contents = NULL;

  if (shared == NULL)
    return;

  g_autofree char *reference = g_build_filename (shared, "expected", "advisor.tsv", NULL);
  g_autofree char *path = g_build_filename (shared, "profiles", input, NULL);
  g_assert_true (g_file_get_contents (reference, &contents, NULL, NULL));

  g_auto (GStrv) lines = g_strsplit (contents, "\n", -1);
  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "advisor", path, NULL);

  msp_test_assert_exit (run, 0);
  expect_sound_report (run);
  for (size_t i = 0; i < G_N_ELEMENTS (rules); i++)
    {
      g_autofree char *figures = find_figures (lines, input, rules[i].id);
      g_autofree char *id = g_strconcat ("advisor.", rules[i].id, NULL);

      if (figures != NULL && rules[i].compare != NULL)
        rules[i].compare (run, figures);
      else
        g_assert_true ((msp_test_finding (run, id) != NULL) == (figures != NULL));
    }
}

static void
test_waiting_is_not_blamed_on_trivia (void)
{
  g_autofree char *path = msp_test_shared_path ("profiles/alexnet-text-l2/rank0_ascend_pt");

  if (path == NULL)
    return;

  g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "advisor", path, NULL);
  JsonObject *summary = expect_finding (run, "overall-summary");

  g_assert_cmpfloat_with_epsilon (evidence_number (summary, "step_us"), 148786, 0.5);
  g_assert_cmpstr (severity_of (summary), ==, "info");
  g_assert_true (remedy_mentions (summary, "The cluster findings name the rank"));
  g_assert_cmpfloat (evidence_number (expect_finding (run, "op-dispatch"), "step_share"), <, 0.01);
  g_assert_nonnull (
      strstr (evidence_text (expect_finding (run, "op-dispatch"), "source"), "main.py("));
}

static void
test_first_finding_is_the_cause (void)
{
  static const char *const cases[][2] = {
    { "alexnet-text-l2", "cluster.late-rank" },
    { "kineto-memory-no-steps", "advisor.warm-up" },
    { "kineto-stack-modules", "advisor.launch-bound" },
    { "nsys-h100-2gpu", "advisor.exposed-copies" },
    { "pt-cann91-modules", "advisor.launch-bound" },
    { "pt-qwen-l0-npu-only", "advisor.launch-bound" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = g_build_filename ("profiles", cases[i][0], NULL);
      g_autofree char *path = msp_test_shared_path (name);

      if (path == NULL)
        return;

      g_autoptr (MspTestRun) run = msp_test_run ("--plugins", "advisor", path, NULL);
      JsonArray *findings = json_object_get_array_member (run->report, "findings");

      g_assert_cmpstr (
          json_object_get_string_member (json_array_get_object_element (findings, 0), "id"), ==,
          cases[i][1]);
    }
}

static void
expect_sound_advice (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (MspTestRun) run =
      msp_test_run ("--plugins", "advisor", "--format", "json", path, NULL);

  g_test_message ("%s", name);
  msp_test_assert_exit (run, 0);
  expect_sound_report (run);
}

static void
test_every_set_adds_up (void)
{
  g_autofree char *profiles = msp_test_shared_path ("profiles");

  if (profiles == NULL)
    return;

  /* That folder holds unrelated jobs. */
  g_autofree char *kineto = g_build_filename (profiles, "kineto", NULL);
  g_autoptr (GDir) sets = g_dir_open (profiles, 0, NULL);
  g_autoptr (GDir) jobs = g_dir_open (kineto, 0, NULL);

  for (const char *name; (name = g_dir_read_name (sets)) != NULL;)
    if (!g_str_has_suffix (name, ".md") && !g_str_equal (name, "kineto"))
      expect_sound_advice (profiles, name);
  for (const char *name; (name = g_dir_read_name (jobs)) != NULL;)
    expect_sound_advice (kineto, name);
}

int
main (int argc, char **argv)
{
  static const char *const inputs[] = {
    "alexnet-db-l0/rank0_ascend_pt",
    "alexnet-db-l2/rank0_ascend_pt",
    "alexnet-text-l0/rank0_ascend_pt",
    "alexnet-text-l2/rank0_ascend_pt",
    "legacy-2rank/rank0_ascend_pt",
    "pipeline-4rank/rank_0_ascend_pt",
    "pt-cann91-modules",
    "pt-qwen-l0-npu-only",
  };

  g_test_init (&argc, &argv, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (inputs); i++)
    {
      g_autofree char *name = g_strconcat ("/real/agrees-with-reference/", inputs[i], NULL);

      g_test_add_data_func (name, inputs[i], test_agrees_with_reference);
    }
  g_test_add_func ("/real/waiting-is-not-blamed-on-trivia", test_waiting_is_not_blamed_on_trivia);
  g_test_add_func ("/real/first-finding-is-the-cause", test_first_finding_is_the_cause);
  g_test_add_func ("/real/every-set-adds-up", test_every_set_adds_up);
  return g_test_run ();
}
