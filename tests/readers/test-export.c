/* `msprof-host export --kernel-details`, held to what reading its files gives back. */
#include "sdk/sample/sample.h"
#include "tests/readers/ascend-files.h"
#include "tests/support/run.h"

static gint64
skip_copies (const MspLoaded *loaded, guint profile, gint64 row)
{
  while (msp_loaded_integer (loaded, profile, MSP_TABLE_KERNELS, "kind", row) == MSP_KERNEL_COPY)
    row++;
  return row;
}

static void
assert_same_kernels (const MspLoaded *original, const MspLoaded *again, guint profile)
{
  static const char *const integers[] = { "kind", "start_ns", "dur_ns", "step", "block_dim" };
  static const char *const texts[] = { "name", "type", "input_shapes", "output_types" };
  gint64 count = msp_loaded_rows (again, profile, MSP_TABLE_KERNELS);

  g_assert_cmpint (count + msp_loaded_kernels (original, profile, MSP_KERNEL_COPY).count, ==,
                   msp_loaded_rows (original, profile, MSP_TABLE_KERNELS));
  g_assert_cmpint (msp_loaded_rows (again, profile, MSP_TABLE_KERNEL_COUNTERS), ==,
                   msp_loaded_rows (original, profile, MSP_TABLE_KERNEL_COUNTERS));
  for (gint64 row = 0, source = 0; row < count; row++, source++)
    {
      source = skip_copies (original, profile, source);
      for (gsize i = 0; i < G_N_ELEMENTS (integers); i++)
        g_assert_cmpint (
            msp_loaded_integer (again, profile, MSP_TABLE_KERNELS, integers[i], row), ==,
            msp_loaded_integer (original, profile, MSP_TABLE_KERNELS, integers[i], source));
      for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
        g_assert_cmpstr (msp_loaded_text (again, profile, MSP_TABLE_KERNELS, texts[i], row), ==,
                         msp_loaded_text (original, profile, MSP_TABLE_KERNELS, texts[i], source));
    }
}

static MspTestRun *
export_and_read_back (const char *input)
{
  MspTestRun *run = msp_test_run ("export", "--kernel-details", input, NULL);

  msp_test_assert_exit (run, 0);

  g_autoptr (MspLoaded) original = msp_test_load (input);
  g_autoptr (MspLoaded) again = msp_test_load (run->output_dir);
  assert_quiet (again);
  g_assert_cmpuint (msp_model_profile_count (again->model), ==,
                    msp_model_profile_count (original->model));
  for (guint i = 0; i < msp_model_profile_count (again->model); i++)
    assert_same_kernels (original, again, i);
  return run;
}

static char *
read_output (const MspTestRun *run, const char *name)
{
  g_autofree char *path = g_build_filename (run->output_dir, name, NULL);
  char *contents = NULL;

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  return contents;
}

static void
test_generated_ranks_read_back (void)
{
  MspSampleOptions options = msp_sample_defaults ();
  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  const char *dir = msp_test_scratch_dir ();

  g_assert_true (msp_sample_write (sample, MSP_SAMPLE_TEXT, dir, NULL));

  g_autoptr (MspTestRun) run = export_and_read_back (dir);
  g_assert_nonnull (strstr (run->out, "rank1/op_statistic.csv\n"));
}

static void
test_tables_merge_and_text_stays_text (void)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, "op_summary_1.csv", SUMMARY_HEADER "0,1,2,=2+2,Add,AI_CORE,1713390712311991.828,10\n");
  put (dir, "op_summary_2.csv",
       SUMMARY_HEADER "0,2,2,\"a,\"\"b\",Add,AI_CORE,1713390712312991.001,20.001\n");

  g_autoptr (MspTestRun) run = export_and_read_back (dir);
  g_autofree char *details = read_output (run, "kernel_details.csv");
  g_autofree char *totals = read_output (run, "op_statistic.csv");
  g_assert_nonnull (strstr (details, ",'=2+2,"));
  g_assert_nonnull (strstr (details, ",1713390712312991.001\t,20.001,989.173,"));
  g_assert_true (
      g_str_has_suffix (totals, "\n0,Add,AI_CORE,2,30.001,10.000,15.001,20.001,100.000\n"));
}

static void
test_real_profiles_read_back (void)
{
  static const char *const sets[] = { "profiles/alexnet-text-l2",
                                      "profiles/prof-910a-timeline-2dev" };

  for (gsize i = 0; i < G_N_ELEMENTS (sets); i++)
    {
      g_autofree char *path = msp_test_shared_path (sets[i]);

      if (path != NULL)
        msp_test_run_free (export_and_read_back (path));
    }
}

static void
test_nothing_to_export (void)
{
  const char *dir = msp_test_scratch_dir ();

  put (dir, "op_statistic.csv", TOTALS_HEADER "0,Add,AI_CORE,1,10,10,10\n");

  g_autoptr (MspTestRun) unsaid = msp_test_run ("export", dir, NULL);
  g_autoptr (MspTestRun) empty = msp_test_run ("export", "--kernel-details", dir, NULL);
  msp_test_assert_exit (unsaid, 2);
  msp_test_assert_exit (empty, 3);
  g_assert_nonnull (strstr (empty->err, "no kernels to export"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/export/generated-ranks-read-back", test_generated_ranks_read_back);
  g_test_add_func ("/export/tables-merge-and-text-stays-text",
                   test_tables_merge_and_text_stays_text);
  g_test_add_func ("/export/real-profiles-read-back", test_real_profiles_read_back);
  g_test_add_func ("/export/nothing-to-export", test_nothing_to_export);
  return g_test_run ();
}
