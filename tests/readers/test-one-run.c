/* One simulated run gives the same kernels and steps in whichever format it is written. */
#include "sdk/sample/sample.h"
#include "tests/readers/load-support.h"

static MspLoaded *
load_as (const MspSample *sample, MspSampleFormat format)
{
  const char *folder = msp_test_scratch_dir ();
  g_autoptr (GError) error = NULL;

  msp_sample_write (sample, format, folder, &error);
  g_assert_no_error (error);
  return msp_test_load (folder);
}

static void
assert_same_columns (const MspLoaded *a, const MspLoaded *b, guint profile, MspTableId table,
                     const char *names)
{
  g_auto (GStrv) columns = g_strsplit (names, " ", -1);
  gint64 count = msp_loaded_rows (a, profile, table);

  g_assert_cmpint (count, >, 0);
  g_assert_cmpint (msp_loaded_rows (b, profile, table), ==, count);
  for (char **column = columns; *column != NULL; column++)
    for (gint64 row = 0; row < count; row++)
      {
        gint64 expected = msp_loaded_integer (a, profile, table, *column, row);
        gint64 actual = msp_loaded_integer (b, profile, table, *column, row);

        if (actual != expected)
          g_test_message ("profile %u, %s of row %d", profile, *column, (int)row);
        g_assert_cmpint (actual, ==, expected);
      }
}

/* Each library names its own collectives and copies. */
static void
assert_same_names (const MspLoaded *a, const MspLoaded *b, guint profile)
{
  for (gint64 row = 0; row < msp_loaded_rows (a, profile, MSP_TABLE_KERNELS); row++)
    if (msp_loaded_integer (a, profile, MSP_TABLE_KERNELS, "kind", row) == MSP_KERNEL_COMPUTE)
      g_assert_cmpstr (msp_loaded_text (a, profile, MSP_TABLE_KERNELS, "name", row), ==,
                       msp_loaded_text (b, profile, MSP_TABLE_KERNELS, "name", row));
  for (gint64 row = 0; row < msp_loaded_rows (a, profile, MSP_TABLE_COLLECTIVES); row++)
    g_assert_cmpstr (msp_loaded_text (a, profile, MSP_TABLE_COLLECTIVES, "type", row), ==,
                     msp_loaded_text (b, profile, MSP_TABLE_COLLECTIVES, "type", row));
}

static void
test_equals_text (gconstpointer format)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = 4;
  options.pipeline_parallel = 2;
  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);
  g_autoptr (MspLoaded) text = load_as (sample, MSP_SAMPLE_TEXT);
  g_autoptr (MspLoaded) other = load_as (sample, *(const MspSampleFormat *)format);

  g_assert_cmpuint (msp_model_profile_count (other->model), ==, 4);
  g_assert_cmpuint (msp_loaded_damage_count (other), ==, 0);
  for (guint i = 0; i < 4; i++)
    {
      assert_same_columns (text, other, i, MSP_TABLE_KERNELS, "start_ns dur_ns kind step");
      assert_same_columns (text, other, i, MSP_TABLE_COLLECTIVES, "start_ns scope element_count");
      assert_same_columns (text, other, i, MSP_TABLE_STEPS,
                           "step start_ns dur_ns computing_ns communication_ns overlapped_ns "
                           "free_ns bubble_ns stage_ns preparing_ns ledger_compute_ns "
                           "ledger_communication_ns ledger_copy_ns ledger_idle_ns");
      assert_same_names (text, other, i);
    }
}

int
main (int argc, char **argv)
{
  static const MspSampleFormat kineto = MSP_SAMPLE_KINETO;
  static const MspSampleFormat database = MSP_SAMPLE_DB;

  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/one-run/kineto-equals-text", &kineto, test_equals_text);
  g_test_add_data_func ("/one-run/database-equals-text", &database, test_equals_text);
  return g_test_run ();
}
