/* Real Ascend text profiles, against figures that were checked on the raw files. */
#include "tests/readers/load-support.h"

typedef struct {
  const char *set;
  guint profiles;
  MspTotal compute;
  MspTotal communication;
  gint64 host_ops;
  gint64 first_step;
} KnownSet;

static const KnownSet known_sets[] = {
  { "alexnet-text-l0", 2, { 187, 8827454 }, { 4, 85516886 }, 860, 50 },
  { "alexnet-text-l2", 2, { 187, 8868215 }, { 4, 99973276 }, 860, 50 },
  { "pipeline-4rank", 4, { 2448, 231290100 }, { 15, 420174260 }, 0, 13 },
  { "legacy-2rank", 2, { 17, 27132428 }, { 4, 10238538 }, 0, 2 },
};

static void
assert_total (MspTotal actual, MspTotal expected)
{
  g_assert_cmpint (actual.count, ==, expected.count);
  /* Some files give durations finer than a nanosecond. */
  g_assert_cmpint (ABS (actual.sum - expected.sum), <=, 2);
}

static void
test_known_counts (gconstpointer data)
{
  const KnownSet *known = data;
  g_autofree char *relative = g_build_filename ("profiles", known->set, NULL);
  g_autofree char *path = msp_test_shared_path (relative);

  if (path == NULL)
    return;

  g_autofree char *zip = msp_test_pack (path, "bundle.zip", FALSE);
  g_autoptr (MspLoaded) loaded = msp_test_load (path);
  g_autoptr (MspLoaded) zipped = msp_test_load (zip);

  g_assert_cmpuint (msp_model_profile_count (loaded->model), ==, known->profiles);
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->rank, ==, 0);
  g_assert_cmpstr (msp_model_profile (loaded->model, 0)->format, ==, "ascend-text");
  assert_total (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMPUTE), known->compute);
  assert_total (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMMUNICATION), known->communication);
  g_assert_cmpint (msp_loaded_host_events (loaded, MSP_HOST_OP)
                       + msp_loaded_host_events (loaded, MSP_HOST_STEP),
                   ==, known->host_ops);
  g_assert_cmpint (msp_loaded_integer (loaded, 0, MSP_TABLE_STEPS, "step", 0), ==,
                   known->first_step);
  for (int table = 0; table < MSP_N_TABLES; table++)
    msp_test_assert_same_table (loaded, zipped, table);
}

static gint64
step_value (const MspLoaded *loaded, guint profile, const char *column)
{
  return msp_loaded_integer (loaded, profile, MSP_TABLE_STEPS, column, 0);
}

static void
assert_alexnet_links (const MspLoaded *loaded)
{
  g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COPY).count, ==, 24);
  g_assert_cmpint (msp_loaded_known (loaded, 0, MSP_TABLE_KERNELS, "launch"), ==, 187 + 4 + 24);
  g_assert_cmpint (msp_loaded_known (loaded, 0, MSP_TABLE_KERNELS, "op"), >=, 187 + 4 + 19);
  g_assert_cmpint (msp_loaded_known (loaded, 0, MSP_TABLE_COLLECTIVE_TASKS, "collective"), ==, 296);
  g_assert_cmpint (msp_loaded_known (loaded, 0, MSP_TABLE_COLLECTIVES, "recorded_wait_ns"), ==, 4);
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_COLLECTIVES), ==, 4);
  g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_COMM_GROUPS), ==, 1);

  gint64 module = msp_loaded_integer (loaded, 0, MSP_TABLE_KERNELS, "module", 2);
  g_assert_cmpstr (msp_loaded_text (loaded, 0, MSP_TABLE_HOST_EVENTS, "name", module), ==,
                   "nn.Module: Conv2d_0");
}

static void
test_alexnet_step (void)
{
  g_autofree char *path = msp_test_shared_path ("profiles/alexnet-text-l2");

  if (path == NULL)
    return;

  g_autoptr (MspLoaded) loaded = msp_test_load (path);
  g_assert_cmpuint (msp_loaded_damage_count (loaded), ==, 0);
  g_assert_cmpint (step_value (loaded, 0, "dur_ns"), ==, 148786100);
  g_assert_cmpint ((step_value (loaded, 0, "computing_ns") + 500) / 1000, ==, 8868);
  g_assert_cmpint ((step_value (loaded, 0, "uncovered_ns") + 500) / 1000, ==, 95962);
  g_assert_cmpint ((step_value (loaded, 0, "free_ns") + 500) / 1000, ==, 25033);
  assert_alexnet_links (loaded);

  static const double waits_for_rank_5_us[] = { 95404, 92888 };
  for (guint rank = 0; rank < 2; rank++)
    {
      MspTotal waits =
          msp_loaded_total (loaded, rank, MSP_TABLE_PEER_WAITS, "dur_ns", "peer_rank", 5);

      g_assert_cmpfloat_with_epsilon ((double)waits.sum / 1e3, waits_for_rank_5_us[rank], 1);
    }
}

static void
test_rank_without_kernels_keeps_its_step (void)
{
  g_autofree char *path = msp_test_shared_path ("profiles/pipeline-4rank");

  if (path == NULL)
    return;

  g_autoptr (MspLoaded) loaded = msp_test_load (path);
  g_assert_cmpint (step_value (loaded, 0, "origin"), ==, MSP_ORIGIN_COMPUTED);
  g_assert_cmpint (step_value (loaded, 1, "origin"), ==, MSP_ORIGIN_RECORDED);
  g_assert_cmpint (step_value (loaded, 1, "computing_ns"), ==, 230903720);
  g_assert_cmpint (step_value (loaded, 1, "dur_ns"), ==, 809431660 + 205160);
  g_assert_cmpint (msp_model_profile (loaded->model, 2)->device, ==, 4);
  g_assert_true (msp_loaded_says (loaded, "profile.no-kernels"));
}

static void
test_nested_export_counts_once (void)
{
  g_autofree char *path = msp_test_shared_path ("profiles/pt-cann91-modules");

  if (path == NULL)
    return;

  g_autofree char *tar = msp_test_pack (path, "bundle.tar.gz", TRUE);
  const char *inputs[] = { path, tar };
  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++)
    {
      g_autoptr (MspLoaded) loaded = msp_test_load (inputs[i]);

      g_assert_cmpuint (msp_model_total_count (loaded->model), ==, 1);
      g_assert_cmpint (msp_loaded_kernels (loaded, 0, MSP_KERNEL_COMPUTE).count, ==, 35);
      g_assert_cmpint (msp_loaded_rows (loaded, 0, MSP_TABLE_STEPS), ==, 5);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (known_sets); i++)
    {
      g_autofree char *name = g_strconcat ("/ascend-real/counts/", known_sets[i].set, NULL);

      g_test_add_data_func (name, &known_sets[i], test_known_counts);
    }
  g_test_add_func ("/ascend-real/alexnet-step", test_alexnet_step);
  g_test_add_func ("/ascend-real/rank-without-kernels-keeps-its-step",
                   test_rank_without_kernels_keeps_its_step);
  g_test_add_func ("/ascend-real/nested-export-counts-once", test_nested_export_counts_once);
  return g_test_run ();
}
