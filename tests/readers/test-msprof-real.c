/* Real msprof and torch_npu exports, against sums taken from the raw files, and the hard cases. */
#include "core/parse/number.h"
#include "tests/readers/ascend-files.h"

typedef struct {
  const char *set;
  guint profiles; /* of all captures */
  MspTotal compute;
  gint64 steps;
  guint damage_count;
} KnownSet;

static const KnownSet known_sets[] = {
  { "prof-310b-three-runs", 2, { 1, 18542 }, 1 },
  { "prof-910a-timeline-2dev", 2, { 417, 20454038 }, 3 },
  { "prof-910b3-matmul", 1, { 1, 7840 }, 1 },
  { "prof-mstx-csv", 1, { 0, 0 }, 1 },
  { "prof-mul-db-and-text/pypto_b1", 1, { 300, 17739432 }, 1 },
  { "prof-mul-db-and-text/torch_b1", 1, { 700, 1937761 }, 1 },
  { "prof-triton-48col", 1, { 2246, 3071945267 }, 1 },
  { "pt-cann91-modules", 1, { 35, 174320 }, 5 },
  { "pt-qwen-l0-npu-only", 1, { 3957, 44875880 }, 1 },
  { "pt-vllm-moe-excerpt", 1, { 19, 76842500 }, 1, 2 },
};

static void
check_counts (gconstpointer data)
{
  const KnownSet *known = data;
  g_autofree char *path = msp_test_find_set (known->set);

  if (path == NULL)
    return;

  g_autofree char *zip = msp_test_pack (path, "bundle.zip", TRUE);
  g_autoptr (MspLoaded) loaded = msp_test_load (path);
  g_autoptr (MspLoaded) zipped = msp_test_load (zip);

  g_assert_cmpuint (msp_model_total_count (loaded->model), ==, known->profiles);
  assert_compute (loaded, 0, known->compute.count, known->compute.sum);
  g_assert_cmpint (ROWS (loaded, STEPS), ==, known->steps);
  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, known->damage_count);
  for (int table = 0; table < MSP_N_TABLES; table++)
    msp_test_assert_same_table (loaded, zipped, table);
}

static void
test_old_layout_is_two_ranks (void)
{
  g_autoptr (MspLoaded) loaded = msp_test_load_set ("prof-910a-timeline-2dev");

  if (loaded == NULL)
    return;
  g_assert_cmpint (msp_model_profile (loaded->model, 1)->rank, ==, 1);
  assert_compute (loaded, 1, 417, 20361249);
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMMUNICATION).sum, ==, 60051160);
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COPY).count, ==, 0);
  g_assert_cmpint (msp_loaded_known (loaded, 0, MSP_TABLE_COLLECTIVE_TASKS, "collective"), ==,
                   1011);
  g_assert_cmpint (VALUE (loaded, STEPS, "dur_ns", 0), ==, 47587810);
}

static void
test_marker_table (void)
{
  g_autoptr (MspLoaded) loaded = msp_test_load_set ("prof-mstx-csv");

  if (loaded == NULL)
    return;
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->device, ==, 3);
  g_assert_cmpstr (TEXT (loaded, MARKERS, "name", 0), ==, "custom_sk_model_steps");
  g_assert_cmpint (VALUE (loaded, MARKERS, "dur_ns", 0), ==, 23629880);
  g_assert_cmpint (VALUE (loaded, MARKERS, "device_dur_ns", 0), ==, 23609100);
}

static void
test_oddities_are_said (void)
{
  g_autoptr (MspLoaded) excerpt = msp_test_load_set ("pt-vllm-moe-excerpt");
  g_autoptr (MspLoaded) runs = msp_test_load_set ("prof-310b-three-runs");

  if (excerpt == NULL || runs == NULL)
    return;
  g_assert_true (msp_loaded_says (excerpt, "model.absurd-counters"));
  g_assert_true (msp_loaded_says (excerpt, "model.fused-communication"));
  g_assert_true (msp_loaded_says (excerpt, "table.totals-disagree"));
  g_assert_true (msp_loaded_says (runs, "profile.never-exported"));
  g_assert_false (msp_loaded_says (runs, "capture.newest-unusable"));
}

/* A line of cases.tsv: file, compute kernels, their microseconds, and whether a warning is due. */
static void
check_hard_case (const char *dir, const char *line)
{
  g_auto (GStrv) cells = g_strsplit (line, "\t", -1);
  g_autofree char *path = g_build_filename (dir, cells[0], NULL);

  g_test_message ("%s", cells[0]);

  g_autoptr (MspLoaded) loaded = msp_test_load (path);
  assert_compute (loaded, 0, msp_parse_integer (msp_slice (cells[1])),
                  msp_parse_us_as_ns (msp_slice (cells[2])));
  if (g_str_equal (cells[3], "no"))
    assert_quiet (loaded);
  if (g_str_equal (cells[3], "yes"))
    g_assert_cmpuint (msp_loaded_damage_count (loaded), >, 0);
  if (g_str_equal (cells[0], "spreadsheet-gbk.csv"))
    g_assert_cmpstr (TEXT (loaded, KERNELS, "name", 0), ==, "矩阵乘");
}

static void
test_hard_cases (void)
{
  g_autofree char *list = msp_test_shared_path ("hard-cases/cases.tsv");
  g_autofree char *contents = NULL;

  if (list == NULL)
    return;
  g_assert_true (g_file_get_contents (list, &contents, NULL, NULL));

  g_autofree char *dir = g_path_get_dirname (list);
  g_auto (GStrv) lines = g_strsplit (g_strchomp (contents), "\n", -1);
  g_assert_cmpuint (g_strv_length (lines), >, 1);
  for (guint i = 1; lines[i] != NULL; i++)
    check_hard_case (dir, lines[i]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (known_sets); i++)
    {
      g_autofree char *name = g_strconcat ("/msprof-real/counts/", known_sets[i].set, NULL);

      g_test_add_data_func (name, &known_sets[i], check_counts);
    }
  g_test_add_func ("/msprof-real/old-layout-is-two-ranks", test_old_layout_is_two_ranks);
  g_test_add_func ("/msprof-real/marker-table", test_marker_table);
  g_test_add_func ("/msprof-real/oddities-are-said", test_oddities_are_said);
  g_test_add_func ("/msprof-real/hard-cases", test_hard_cases);
  return g_test_run ();
}
