/* Where windows are cut. */
#include "tests/monitor/rig.h"

static void
test_edges (gconstpointer window_ms)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) texts = run_job (&job, 25);
  g_auto (Rig) rig = { 0 };

  rig_open (&rig, write_files (texts), FALSE, GPOINTER_TO_INT (window_ms), 2000);
  finish (&rig);
  assert_analysed_once (&rig, &job);
  g_assert_cmpint (sums_of (&rig, 1)->step_count, ==, 25);
  g_assert_cmpint (sums_of (&rig, 1)->kernel_count, ==, 25 * 11L);
  g_assert_cmpuint (rig.window_count, >=, 5);
  g_assert_cmpuint (rig.uneven_count, ==, 0);
}

static void
test_no_marks (void)
{
  MspFakeJob job = small_job ();
  g_auto (Rig) rig = { 0 };

  job.step_word = NULL;

  g_autoptr (GPtrArray) texts = run_job (&job, 12);

  rig_open (&rig, write_files (texts), FALSE, 3000, 2000);
  finish (&rig);
  assert_analysed_once (&rig, &job);
}

static void
test_no_kernels (void)
{
  MspFakeJob job = small_job ();
  g_autoptr (GPtrArray) texts = run_job (&job, 8);
  g_auto (Rig) rig = { 0 };

  rig_open (&rig, write_files (texts), FALSE, 3000, 2000);
  rig.job->options.kinds &= ~(1u << MSP_RECORD_KERNEL);
  finish (&rig);
  g_assert_cmpint (sums_of (&rig, 0)->step_count, ==, 8);
  g_assert_cmpint (rig.idle_ns, ==, 0);
}

static void
test_instant_marks (void)
{
  MspFakeJob job = small_job ();
  g_auto (Rig) rig = { 0 };

  job.marks_instants = TRUE;

  g_autoptr (GPtrArray) texts = run_job (&job, 20);

  rig_open (&rig, write_files (texts), FALSE, 3000, 2000);
  finish (&rig);
  g_assert_cmpint (sums_of (&rig, 0)->step_count, ==, 19);
  g_assert_cmpint (sums_of (&rig, 0)->kernel_count, ==, 19 * 11L);
  g_assert_cmpint (rig.idle_ns, ==, 0);
}

/* The oldest file that is left begins within a step, and the last kernels were never written. */
static void
test_partial_steps (void)
{
  MspFakeJob job = small_job ();
  g_auto (Rig) rig = { 0 };
  g_autoptr (GPtrArray) texts = run_job (&job, 10);
  g_autoptr (GPtrArray) last = run_job (&job, 1);

  for (guint rank = 0; rank < 2; rank++)
    {
      GString *text = texts->pdata[rank];
      g_auto (GStrv) lines = g_strsplit (((GString *)last->pdata[rank])->str, "\n", -1);

      g_string_erase (text, 0, strstr (text->str, "{\"correlationId\":8,\"dev") - text->str);
      g_string_append_printf (text, "%s\n%s\n%s\n", lines[0], lines[11], lines[22]);
    }
  rig_open (&rig, write_files (texts), FALSE, 4000, 2000);
  finish (&rig);
  g_assert_cmpint (sums_of (&rig, 0)->step_count, ==, 9);
  g_assert_cmpint (sums_of (&rig, 0)->kernel_count, ==, 9 * 11L);
}

void
add_window_tests (void)
{
  g_test_add_data_func ("/windows/steps-across-edges", GINT_TO_POINTER (4000), test_edges);
  g_test_add_data_func ("/windows/steps-longer-than-windows", GINT_TO_POINTER (400), test_edges);
  g_test_add_func ("/windows/work-is-cut-without-marks", test_no_marks);
  g_test_add_func ("/windows/no-kernels-is-not-idle", test_no_kernels);
  g_test_add_func ("/windows/instant-marks", test_instant_marks);
  g_test_add_func ("/windows/partial-steps-are-left-out", test_partial_steps);
}
