/* From inputs to profiles: containers, captures, filters and refusals. */
#include "core/base/error.h"
#include "core/base/threads.h"
#include "core/model/block-layout.h"
#include "core/model/draft.h"
#include "sdk/sample/sample.h"
#include "tests/readers/load-support.h"

#define KERNEL_TABLE "Name,Start Time(us),Duration(us)\nA,100,5\n"

static void
write_job (const char *path, int ranks, gint64 later_s)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = ranks;
  options.start_time_s += later_s;

  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  g_assert_true (msp_sample_write (sample, MSP_SAMPLE_TEXT, path, NULL));
}

static void
assert_same_model (const MspLoaded *a, const MspLoaded *b)
{
  g_assert_no_error (b->error);
  for (int table = 0; table < MSP_N_TABLES; table++)
    msp_test_assert_same_table (a, b, table);
}

static void
test_container_order_and_jobs_change_nothing (void)
{
  static const char *const names[] = { "job.zip", "job.tar.gz", "job.tar" };
  const char *dir = msp_test_scratch_dir ();

  write_job (dir, 3, 0);

  g_autoptr (MspLoaded) folder = msp_test_load (dir);
  for (guint i = 0; i < 2 * G_N_ELEMENTS (names); i++)
    {
      g_autofree char *archive = msp_test_pack (dir, names[i / 2], i % 2 == 1);
      MspLoadOptions options = msp_load_options_default ();

      options.jobs = 1 + i;

      g_autoptr (MspLoaded) packed = msp_test_try_load (archive, &options);
      assert_same_model (folder, packed);
    }
}

/* Large enough for every stage to share its work. */
static void
test_spare_cores_change_nothing (void)
{
  MspSampleOptions job = msp_sample_defaults ();
  MspLoadOptions options = msp_load_options_default ();

  job.ranks = 1;
  job.steps = 20;
  job.layers = 12;
  job.variants = 1000;
  job.jitter = 0.2;

  g_autoptr (MspSample) sample = msp_sample_new (&job, NULL);
  for (MspSampleFormat format = MSP_SAMPLE_TEXT; format <= MSP_SAMPLE_KINETO;
       format += MSP_SAMPLE_KINETO)
    {
      const char *dir = msp_test_scratch_dir ();

      g_assert_true (msp_sample_write (sample, format, dir, NULL));
      options.jobs = 1;
      g_autoptr (MspLoaded) alone = msp_test_try_load (dir, &options);
      options.jobs = 4;
      g_autoptr (MspLoaded) shared = msp_test_try_load (dir, &options);

      g_assert_no_error (alone->error);
      g_assert_cmpint (msp_loaded_rows (alone, 0, MSP_TABLE_HOST_EVENTS), >, MSP_SHARED_ROWS);
      g_assert_cmpuint (msp_model_block (alone->model, 0)->string_count, >, 5000);
      assert_same_model (alone, shared);
      g_assert_cmpint (msp_cores_count_spare (), ==, 0);
    }
}

static void
test_blocks_past_the_budget_go_to_disk (void)
{
  const char *dir = msp_test_scratch_dir ();
  MspLoadOptions options = msp_load_options_default ();
  int files[MSP_MODEL_MAX_FILES];

  write_job (dir, 2, 0);
  options.memory_budget_bytes = 1;

  g_autoptr (MspLoaded) in_memory = msp_test_load (dir);
  g_autoptr (MspLoaded) on_disk = msp_test_try_load (dir, &options);
  assert_same_model (in_memory, on_disk);
  msp_model_get_files (on_disk->model, files);
  g_assert_cmpint (files[0], ==, -1);
  g_assert_cmpint (write (files[1], "x", 1), ==, -1);
}

static void
test_captures_stay_apart (void)
{
  const char *dir = msp_test_scratch_dir ();
  MspLoadOptions options = msp_load_options_default ();

  for (gint64 capture = 0; capture < 3; capture++)
    write_job (dir, 2, capture * 10);

  g_autoptr (MspLoaded) newest = msp_test_load (dir);
  g_assert_true (msp_loaded_says (newest, "capture.newest-chosen"));
  g_assert_cmpuint (msp_model_total_count (newest->model), ==, 6);
  g_assert_cmpuint (msp_model_profile_count (newest->model), ==, 4);
  for (guint i = 0; i < 4; i++)
    {
      const MspProfile *profile = msp_model_profile (newest->model, i);

      g_assert_cmpint (profile->capture, ==, i < 2 ? 2 : 1);
      g_assert_cmpuint (profile->role, ==, i < 2 ? MSP_ROLE_TARGET : MSP_ROLE_PREVIOUS);
      g_assert_cmpint (profile->rank, ==, (gint32)i % 2);
    }

  options.capture = 0;
  g_autoptr (MspLoaded) first = msp_test_try_load (dir, &options);
  g_assert_cmpuint (msp_model_profile_count (first->model), ==, 2);

  options.capture = 3;
  g_autoptr (MspLoaded) absent = msp_test_try_load (dir, &options);
  g_assert_error (absent->error, MSP_ERROR, MSP_ERROR_USAGE);
}

static void
test_ranks_and_steps_filter (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_autoptr (MspIdSet) two = msp_id_set_parse ("2", NULL);
  g_autoptr (MspIdSet) nine = msp_id_set_parse ("9", NULL);
  MspLoadOptions options = msp_load_options_default ();

  write_job (dir, 3, 0);
  options.ranks = options.steps = two;

  g_autoptr (MspLoaded) whole = msp_test_load (dir);
  g_autoptr (MspLoaded) part = msp_test_try_load (dir, &options);
  MspTotal expected = msp_loaded_total (whole, 2, MSP_TABLE_KERNELS, "dur_ns", "step", 2);
  MspTotal kept = msp_loaded_total (part, 0, MSP_TABLE_KERNELS, "dur_ns", "step_row", 0);

  g_assert_cmpuint (msp_model_total_count (part->model), ==, 1);
  g_assert_cmpint (msp_loaded_rows (part, 0, MSP_TABLE_KERNELS), ==, expected.count);
  g_assert_cmpint (kept.sum, ==, expected.sum);
  g_assert_cmpint (msp_loaded_known (part, 0, MSP_TABLE_KERNEL_COUNTERS, "kernel"), ==,
                   msp_loaded_rows (part, 0, MSP_TABLE_KERNEL_COUNTERS));

  options.steps = nine;
  g_autoptr (MspLoaded) none = msp_test_try_load (dir, &options);
  g_assert_error (none->error, MSP_ERROR, MSP_ERROR_INPUT);
}

static void
test_unneeded_tables_are_not_read (void)
{
  const char *dir = msp_test_scratch_dir ();
  MspLoadOptions options = msp_load_options_default ();

  write_job (dir, 1, 0);
  options.tables = MSP_TABLE_BIT (MSP_TABLE_KERNELS);

  g_autoptr (MspLoaded) whole = msp_test_load (dir);
  g_autoptr (MspLoaded) lean = msp_test_try_load (dir, &options);
  g_assert_cmpint (msp_loaded_rows (whole, 0, MSP_TABLE_ALLOCATIONS), >, 0);
  g_assert_cmpint (msp_loaded_rows (lean, 0, MSP_TABLE_ALLOCATIONS), ==, 0);
  msp_test_assert_same_table (whole, lean, MSP_TABLE_KERNELS);
  msp_test_assert_same_table (whole, lean, MSP_TABLE_STEPS);
}

static void
test_loose_tables_of_two_ranks_are_not_merged (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_write_file (dir, "rank0.csv", KERNEL_TABLE));
  g_free (msp_test_write_file (dir, "rank_2 copy.csv", KERNEL_TABLE));

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpuint (msp_model_profile_count (loaded->model), ==, 2);
  g_assert_cmpint (msp_model_profile (loaded->model, 1)->rank, ==, 2);
  g_assert_true (msp_loaded_says (loaded, "capture.ranks-absent"));
}

/* It may as well hold another rank's files, so it does not take the rank of the folder above. */
static void
test_renamed_output_folder_is_told (void)
{
  const char *dir = msp_test_scratch_dir ();

  g_free (msp_test_write_file (dir, "a_ascend_pt/profiler_info_5.json", "{}"));
  g_free (msp_test_write_file (dir, "a_ascend_pt/renamed/kernel_details.csv", KERNEL_TABLE));

  g_autoptr (MspLoaded) loaded = msp_test_load (dir);
  g_assert_cmpint (msp_model_profile (loaded->model, 0)->rank, ==, MSP_NULL_I32);
  g_assert_true (msp_loaded_says (loaded, "profile.no-data"));
}

static void
test_useless_input_is_refused_by_name (void)
{
  const char *dir = msp_test_scratch_dir ();
  g_auto (GStrv) paths = g_new0 (char *, 5);

  paths[0] = g_build_filename (dir, "absent.zip", NULL);
  paths[1] = msp_test_write_file (dir, "empty.zip", "");
  paths[2] = msp_test_write_file (dir, "notes.txt", "Step times look odd.\n");
  paths[3] = g_strdup (dir);
  for (gsize i = 0; paths[i] != NULL; i++)
    {
      g_autoptr (MspLoaded) loaded = msp_test_try_load (paths[i], NULL);

      g_assert_error (loaded->error, MSP_ERROR, MSP_ERROR_INPUT);
      g_assert_true (g_str_has_prefix (loaded->error->message, paths[i]));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/load/container-order-and-jobs-change-nothing",
                   test_container_order_and_jobs_change_nothing);
  g_test_add_func ("/load/spare-cores-change-nothing", test_spare_cores_change_nothing);
  g_test_add_func ("/load/blocks-past-the-budget-go-to-disk",
                   test_blocks_past_the_budget_go_to_disk);
  g_test_add_func ("/load/captures-stay-apart", test_captures_stay_apart);
  g_test_add_func ("/load/ranks-and-steps-filter", test_ranks_and_steps_filter);
  g_test_add_func ("/load/unneeded-tables-are-not-read", test_unneeded_tables_are_not_read);
  g_test_add_func ("/load/loose-tables-of-two-ranks-are-not-merged",
                   test_loose_tables_of_two_ranks_are_not_merged);
  g_test_add_func ("/load/renamed-output-folder-is-told", test_renamed_output_folder_is_told);
  g_test_add_func ("/load/useless-input-is-refused-by-name", test_useless_input_is_refused_by_name);
  return g_test_run ();
}
