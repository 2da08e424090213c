/* The real databases, against figures that were worked out from them by other means. */
#include "tests/readers/load-support.h"

#define MS G_GINT64_CONSTANT (1000000)

typedef struct {
  const char *set;
  const char *format;
  gint32 rank;
  gint32 device;
  gint64 kernel_count;
  gint64 kernel_ns;
  gint64 collective_count;
  gint64 collective_ns;
  gint64 op_count; /* with the step's mark */
} Facts;

static const Facts facts[] = {
  { "alexnet-db-l0", "ascend-db", 0, 0, 187, 8843910, 4, 89880576, 860 },
  { "alexnet-db-l2", "ascend-db", 0, 0, 187, 8900456, 4, 94107521, 860 },
  { "alexnet-db-mstx-derived", "ascend-db", 0, 0, 187, 8900456, 4, 94107521, 860 },
  { "msprof-db", "msprof-db", MSP_NULL_I32, 2, 11, 663872 },
  { "pipeline-4rank", "ascend-text", 0, 0, 2448, 231290100, 15, 420174260 },
  { "pt-qwen-l0-npu-only", "ascend-db", MSP_NULL_I32, 0, 3957, 44875880 },
  { "prof-mul-db-and-text/torch_b1", "msprof-text", MSP_NULL_I32, 0, 700, 1937761 },
  { "prof-mul-db-and-text/pypto_b1", "msprof-text", MSP_NULL_I32, 0, 300, 17739432 },
  { "prof-mul-db-and-text/pypto_b1/PROF_000001_20260716092152756_00018839LAHBRCJF/"
    "msprof_20260716092200.db",
    "msprof-db", MSP_NULL_I32, 0, 300, 17739432 },
};

static void
check_facts (const char *path, const Facts *expected)
{
  g_autoptr (MspLoaded) loaded = msp_test_load (path);
  const MspProfile *profile = msp_model_profile (loaded->model, 0);
  MspTotal compute = msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMPUTE);
  MspTotal communication = msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMMUNICATION);

  g_assert_cmpstr (profile->format, ==, expected->format);
  g_assert_cmpint (profile->rank, ==, expected->rank);
  g_assert_cmpint (profile->device, ==, expected->device);
  g_assert_cmpint (compute.count, ==, expected->kernel_count);
  g_assert_cmpint (compute.sum, ==, expected->kernel_ns);
  g_assert_cmpint (communication.count, ==, expected->collective_count);
  g_assert_cmpint (communication.sum, ==, expected->collective_ns);
  g_assert_cmpint (msp_loaded_host_events (loaded, MSP_HOST_OP)
                       + msp_loaded_host_events (loaded, MSP_HOST_STEP),
                   ==, expected->op_count);
  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, 0);
}

static void
test_facts (gconstpointer data)
{
  const Facts *expected = data;
  g_autofree char *path = msp_test_find_set (expected->set);

  if (path == NULL)
    return;
  check_facts (path, expected);
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    {
      g_autofree char *zip = msp_test_pack (path, "set.zip", TRUE);

      check_facts (zip, expected);
    }
}

static void
test_breakdown_is_the_profilers (void)
{
  static const char *const sets[] = { "alexnet-db-l0", "alexnet-db-l2" };
  static const char *const columns[] = { "step",          "computing_ns", "communication_ns",
                                         "overlapped_ns", "uncovered_ns", "free_ns",
                                         "bubble_ns",     "stage_ns",     "preparing_ns" };

  for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
    {
      g_autoptr (MspLoaded) loaded = msp_test_load_set (sets[i]);

      for (guint rank = 0; loaded != NULL && rank < 2; rank++)
        {
          g_assert_cmpint (msp_loaded_integer (loaded, rank, MSP_TABLE_STEPS, "origin", 0), ==,
                           MSP_ORIGIN_COMPUTED);
          for (gsize j = 0; j < G_N_ELEMENTS (columns); j++)
            g_assert_cmpint (
                msp_loaded_integer (loaded, rank, MSP_TABLE_STEPS, columns[j], 0), ==,
                msp_loaded_integer (loaded, rank, MSP_TABLE_RECORDED_STEPS, columns[j], 0));
        }
    }
}

static void
test_waits (void)
{
  g_autoptr (MspLoaded) level2 = msp_test_load_set ("alexnet-db-l2");
  g_autoptr (MspLoaded) level0 = msp_test_load_set ("alexnet-db-l0");

  if (level2 == NULL)
    return;

  MspTotal waits = msp_loaded_total (level2, 0, MSP_TABLE_PEER_WAITS, "dur_ns", "peer_rank", 4);
  g_assert_cmpfloat_with_epsilon ((double)waits.sum / MS, 89.648, 0.0005);
  g_assert_cmpint (msp_loaded_known (level2, 0, MSP_TABLE_COLLECTIVE_TASKS, "collective"), ==, 296);
  g_assert_cmpint (msp_loaded_known (level2, 0, MSP_TABLE_COLLECTIVES, "recorded_wait_ns"), ==, 4);
  g_assert_cmpint (msp_loaded_known (level0, 0, MSP_TABLE_STEPS, "ledger_wait_ns"), ==, 0);
}

static gboolean
has_series (const MspLoaded *loaded, const MspLoaded *other, gint64 other_row)
{
  static const char *const columns[] = { "resource", "name", "measure" };

  for (gint64 row = 0; row < msp_loaded_rows (loaded, 0, MSP_TABLE_COUNTER_SERIES); row++)
    {
      gboolean is_same = TRUE;

      for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
        is_same &= g_str_equal (
            msp_loaded_text (loaded, 0, MSP_TABLE_COUNTER_SERIES, columns[i], row),
            msp_loaded_text (other, 0, MSP_TABLE_COUNTER_SERIES, columns[i], other_row));
      if (is_same)
        return TRUE;
    }
  return FALSE;
}

/* The two are runs of one program, so they differ only in their times. */
static void
test_database_links_as_text_does (void)
{
  static const struct {
    MspTableId table;
    const char *column;
  } columns[] = {
    { MSP_TABLE_KERNELS, "op" },           { MSP_TABLE_KERNELS, "module" },
    { MSP_TABLE_KERNELS, "input_shapes" }, { MSP_TABLE_CONTROL_TASKS, "name" },
    { MSP_TABLE_HOST_EVENTS, "cause" },    { MSP_TABLE_HOST_EVENTS, "stack" },
    { MSP_TABLE_HOST_EVENTS, "sequence" }, { MSP_TABLE_HOST_EVENTS, "input_shapes" },
    { MSP_TABLE_ALLOCATIONS, "op" },       { MSP_TABLE_TRANSFERS, "collective" },
    { MSP_TABLE_PACKETS, "transfer" },     { MSP_TABLE_LINKS, "comm_group" },
  };
  g_autoptr (MspLoaded) database = msp_test_load_set ("alexnet-db-l2");
  g_autoptr (MspLoaded) text = msp_test_load_set ("alexnet-text-l2");

  if (database == NULL)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    g_assert_cmpint (msp_loaded_known (database, 0, columns[i].table, columns[i].column), ==,
                     msp_loaded_known (text, 0, columns[i].table, columns[i].column));
  g_assert_cmpint (msp_loaded_rows (database, 0, MSP_TABLE_COUNTER_SERIES), >, 0);
  for (gint64 row = 0; row < msp_loaded_rows (database, 0, MSP_TABLE_COUNTER_SERIES); row++)
    if (!g_str_equal (msp_loaded_text (database, 0, MSP_TABLE_COUNTER_SERIES, "resource", row),
                      "Acc PMU"))
      g_assert_true (has_series (text, database, row));
}

static void
test_markers (void)
{
  g_autoptr (MspLoaded) loaded = msp_test_load_set ("alexnet-db-mstx-derived");

  if (loaded == NULL)
    return;
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_MARKERS), ==, 26);
  g_assert_cmpint (msp_loaded_known (loaded, 0, MSP_TABLE_MARKERS, "device_dur_ns"), ==, 26);
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_MARKERS, "domain", 0), ==, "Module");
}

/* Rank 1 of this set has no kernels, and all else about it is in its analysis.db too. */
static void
test_analysis_alone (void)
{
  g_autoptr (MspLoaded) loaded =
      msp_test_load_set ("pipeline-4rank/rank_1_ascend_pt/ASCEND_PROFILER_OUTPUT/analysis.db");

  if (loaded == NULL)
    return;
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_STEPS, "step", 0), ==, 13);
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_STEPS, "stage_ns", 0), ==, 809431660);
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_COLLECTIVES), ==, 15);
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_LINKS), ==, 73);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    {
      g_autofree char *name = g_path_get_basename (facts[i].set);
      g_autofree char *path = g_strconcat ("/ascend-db-real/facts/", name, NULL);

      g_test_add_data_func (path, &facts[i], test_facts);
    }
  g_test_add_func ("/ascend-db-real/breakdown-is-the-profilers", test_breakdown_is_the_profilers);
  g_test_add_func ("/ascend-db-real/waits", test_waits);
  g_test_add_func ("/ascend-db-real/links-as-text-does", test_database_links_as_text_does);
  g_test_add_func ("/ascend-db-real/markers", test_markers);
  g_test_add_func ("/ascend-db-real/analysis-alone", test_analysis_alone);
  return g_test_run ();
}
