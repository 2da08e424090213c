/* The compute, communication and cluster rules against every row that the reference material has
 * for them. Where a row notes a fault of msprof-analyze, its right figures count. */
#include "expect.h"
#include "figures.h"
#include "kernel-scene.h"

#include "tests/support/support.h"

#include <string.h>

typedef struct {
  const char *input;
  const char *rule;
  gboolean has_fired;
  const char *figures; /* the corrected ones come first */
  const char *note;
} Row;

static void
assert_ms (double actual_us, const Row *row, const char *name)
{
  g_assert_cmpfloat_with_epsilon (actual_us / 1e3, figure_number (row->figures, name), 0.0011);
}

static gboolean
is_one_rank (const Row *row)
{
  return strchr (row->input, '/') != NULL;
}

static void
compare_dynamic_shape (const MspTestRun *run, const Row *row)
{
  if (!row->has_fired || strstr (row->note, "fault") != NULL)
    {
      g_assert_null (msp_test_finding (run, "advisor.dynamic-shape"));
      return;
    }

  JsonObject *finding = expect_finding (run, row->rule);
  g_assert_cmpfloat (evidence_number (finding, "dynamic_kernels"), ==,
                     figure_number (row->figures, "dynamic"));
  g_assert_cmpfloat (evidence_number (finding, "compile_calls"), ==,
                     figure_number (row->figures, "compile_calls"));
}

static void
compare_no_bound (const MspTestRun *run, const Row *row)
{
  JsonObject *finding = expect_finding (run, row->rule);

  g_assert_cmpfloat (evidence_number (finding, "kernels"), ==,
                     figure_number (row->figures, "kernels"));
  if (is_one_rank (row))
    g_assert_cmpfloat_with_epsilon (evidence_number (finding, "time_us"),
                                    figure_number (row->figures, "time_us"), 1);
}

static void
compare_vector (const MspTestRun *run, const Row *row)
{
  g_autofree char *name = find_figure (row->figures, "bound_top");
  g_autofree char *pipe = find_figure (row->figures, "bound_kind");

  expect_finding (run, row->rule);
  if (name == NULL)
    return;

  JsonObject *table = msp_test_table (run, "advisor", "vector_kernels");
  guint first = (guint)msp_test_find_row (table, "verdict", "bound");
  g_assert_cmpstr (cell_text (table, first, "name"), ==, name);
  g_assert_cmpstr (cell_text (table, first, "pipe"), ==, pipe);
}

static void
compare_headroom (const MspTestRun *run, const Row *row)
{
  g_autofree char *name = find_figure (row->figures, "headroom_top");
  gboolean is_cube = g_str_equal (row->rule, "aicore-cube");
  JsonObject *table =
      msp_test_table (run, "advisor", is_cube ? "cube_kernels" : "attention_kernels");
  guint mac_bound_count = 0;

  expect_finding (run, row->rule);
  g_assert_cmpint (msp_test_find_row (table, "name", name), >=, 0);
  if (strstr (row->note, "5 of 11 groups are mac bound") == NULL)
    return;
  for (guint i = 0; i < msp_test_row_count (table); i++)
    mac_bound_count += g_str_equal (cell_text (table, i, "verdict"), "bound")
                       && g_str_equal (cell_text (table, i, "pipe"), "aic_mac");
  g_assert_cmpuint (msp_test_row_count (table), ==, 11);
  g_assert_cmpuint (mac_bound_count, ==, 5);
}

static JsonObject *
find_packets (const MspTestRun *run, const char *transport)
{
  JsonArray *findings = json_object_get_array_member (run->report, "findings");

  for (guint i = 0; i < json_array_get_length (findings); i++)
    {
      JsonObject *finding = json_array_get_object_element (findings, i);

      if (g_str_equal (json_object_get_string_member (finding, "id"), "advisor.packet")
          && g_str_equal (evidence_text (finding, "transport"), transport))
        return finding;
    }
  g_assert_not_reached ();
}

/* A folded finding has the figures of its costliest rank, where the reference has the first's. */
static void
compare_packet (const MspTestRun *run, const Row *row)
{
  g_autofree char *transport = find_figure (row->figures, "link");
  JsonObject *finding = find_packets (run, transport);

  if (!is_one_rank (row) && strstr (row->figures, "rank=") == NULL)
    return;
  g_assert_cmpfloat (evidence_number (finding, "small"), ==, figure_number (row->figures, "small"));
  g_assert_cmpfloat (evidence_number (finding, "total"), ==, figure_number (row->figures, "total"));
  if (is_one_rank (row))
    assert_ms (evidence_number (finding, "small_us"), row, "small_ms");
}

/* Repeated matmuls that wait for memory are not fusible, which docs/differences.md lists. */
static void
compare_fusible (const MspTestRun *run, const Row *row)
{
  g_assert_true ((find_finding_with (run, row->rule, "idle_per_step_us") == NULL)
                 == g_str_equal (row->input, "prof-triton-48col"));
}

/* The reference pools the stages of a pipeline. */
static void
compare_slow_rank (const MspTestRun *run, const Row *row)
{
  JsonObject *table = msp_test_table (run, "advisor", "rank_times");
  gboolean is_pipeline = msp_test_table (run, "advisor", "stage_spread") != NULL;

  if (is_pipeline || strstr (row->figures, "flagged=none") != NULL)
    expect_job_silence (run, row->rule, "clear");
  else
    g_assert_nonnull (
        strstr (row->figures, evidence_text (expect_finding (run, row->rule), "flagged")));
  if (is_pipeline)
    return;
  assert_ms (cell_number (table, 0, "compute_gap_us"), row, "compute_gap_ms");
  assert_ms (cell_number (table, 0, "communication_gap_us"), row, "communication_gap_ms");
  assert_ms (cell_number (table, 0, "free_gap_us"), row, "free_gap_ms");
  assert_ms (cell_number (table, 0, "threshold_us"), row, "threshold_ms");
}

static void
compare_series (JsonObject *table, const Row *row, const char *name, const char *column,
                double unit)
{
  g_autofree char *list = find_figure (row->figures, name);
  g_auto (GStrv) values = g_strsplit (list, ",", -1);

  for (guint i = 0; values[i] != NULL; i++)
    g_assert_cmpfloat_with_epsilon (cell_number (table, i, column) / unit,
                                    g_ascii_strtod (values[i], NULL), 0.002);
}

static void
compare_slow_link (const MspTestRun *run, const Row *row)
{
  JsonObject *table = msp_test_table (run, "advisor", "rank_bandwidth");

  if (strstr (row->note, "no bandwidth data") != NULL)
    {
      expect_job_silence (run, row->rule, "no-data");
      return;
    }
  g_assert_true (remedy_mentions (expect_finding (run, row->rule), "no verdict"));
  compare_series (table, row, "sdma_gbps", "bandwidth_gbps", 1);
  compare_series (table, row, "sdma_mb", "size_bytes", 1e6);
}

static void
compare_stages (const MspTestRun *run, const Row *row)
{
  JsonObject *finding = expect_finding (run, row->rule);

  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "compute_us"), 400448, 1);
  g_assert_cmpfloat_with_epsilon (evidence_number (finding, "lightest_compute_us"), 230904, 1);
}

static void
compare_ranks (const MspTestRun *run, const Row *row)
{
  JsonObject *finding = expect_finding (run, row->rule);

  g_assert_cmpstr (evidence_text (finding, "kind"), ==, "api");
  g_assert_cmpfloat (evidence_number (finding, "slow_rank"), ==,
                     figure_number (row->figures, "slow_rank"));
  g_assert_cmpfloat (evidence_number (finding, "names"), ==, figure_number (row->figures, "rows"));
}

static const struct {
  const char *id;
  void (*compare) (const MspTestRun *run, const Row *row);
} rules[] = {
  { "dynamic-shape", compare_dynamic_shape }, { "no-bound", compare_no_bound },
  { "aicore-vector", compare_vector },        { "aicore-cube", compare_headroom },
  { "aicore-fa", compare_headroom },          { "packet", compare_packet },
  { "fusible-sequences", compare_fusible },   { "slow-rank", compare_slow_rank },
  { "slow-link", compare_slow_link },         { "pp-stage", compare_stages },
  { "rank-comparison", compare_ranks },
};

static void
compare_row (char **cells, GHashTable *runs)
{
  const char *note = cells[4] != NULL ? cells[4] : "";
  const char *right = strstr (note, "right is ");
  g_autofree char *figures = g_strjoin (" ", right != NULL ? right : "", cells[3], NULL);
  g_autofree char *relative = g_build_filename ("profiles", cells[0], NULL);
  g_autofree char *path = msp_test_shared_path (relative);

  for (size_t i = 0; i < G_N_ELEMENTS (rules); i++)
    if (g_str_equal (rules[i].id, cells[1]))
      {
        if (!g_hash_table_contains (runs, path))
          g_hash_table_insert (runs, g_strdup (path), advise_on (path, NULL));
        g_test_message ("%s on %s", cells[1], cells[0]);
        rules[i].compare (
            g_hash_table_lookup (runs, path),
            &(Row){ cells[0], cells[1], g_str_equal (cells[2], "yes"), figures, note });
      }
}

static void
test_agrees_with_reference (void)
{
  g_autofree char *path = msp_test_shared_path ("expected/advisor.tsv");
  g_autofree char *contents = NULL;

  if (path == NULL)
    return;
  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));

  g_auto (GStrv) lines = g_strsplit (contents, "\n", -1);
  g_autoptr (GHashTable) runs =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify)msp_test_run_free);
  for (char **line = lines + 1; *line != NULL && **line != '\0'; line++)
    {
      g_auto (GStrv) cells = g_strsplit (*line, "\t", -1);

      compare_row (cells, runs);
    }
  g_assert_cmpuint (g_hash_table_size (runs), >, 15);
}

static void
test_loss_chain_is_among_the_first_three (gconstpointer input)
{
  g_autofree char *path = msp_test_shared_path (input);

  if (path == NULL)
    return;

  g_autoptr (MspTestRun) run = advise_on (path, NULL);
  JsonObject *chain = find_finding_with (run, "fusible-sequences", "shape");
  JsonArray *findings = json_object_get_array_member (run->report, "findings");
  guint place = 0;

  while (json_array_get_object_element (findings, place) != chain)
    place++;
  g_assert_cmpuint (place, <, 3);
  g_assert_cmpstr (evidence_text (chain, "shape"), ==, "4096,1,151936");
  g_assert_cmpfloat_with_epsilon (evidence_number (chain, "time_us"), 99800, 50);
  g_assert_cmpfloat (recoverable_us (chain), <, 99800);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/device-reference/agrees", test_agrees_with_reference);
  g_test_add_data_func ("/device-reference/loss-chain/job", "profiles/pipeline-4rank",
                        test_loss_chain_is_among_the_first_three);
  g_test_add_data_func ("/device-reference/loss-chain/rank",
                        "profiles/pipeline-4rank/rank_2_ascend_pt",
                        test_loss_chain_is_among_the_first_three);
  return g_test_run ();
}
