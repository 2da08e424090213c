#include "tests/monitor/suites.h"
#include "tests/support/support.h"

#include <stdio.h>

MspFakeJob
small_job (void)
{
  return (MspFakeJob){ .rank_count = 2,
                       .kernel_count = 10,
                       .name_count = 7,
                       .step_ns = 970000000,
                       .jitter = 0.03,
                       .step_word = "step",
                       .seed = 1 };
}

static void
free_text (gpointer text)
{
  g_string_free (text, TRUE);
}

GPtrArray *
run_job (MspFakeJob *job, guint step_count)
{
  GPtrArray *texts = g_ptr_array_new_with_free_func (free_text);

  for (guint rank = 0; rank < job->rank_count; rank++)
    g_ptr_array_add (texts, g_string_new (NULL));
  for (guint i = 0; i < step_count; i++)
    msp_fake_job_step (job, (GString *const *)texts->pdata);
  return texts;
}

char *
append_to_file (const char *dir, guint rank, guint serial, const char *text, gsize length)
{
  char *path =
      g_strdup_printf ("%s/msmonitor_%u_20270115080%06u_%u.jsonl", dir, 100 + rank, serial, rank);
  FILE *file = fopen (path, "a");

  g_assert_nonnull (file);
  g_assert_cmpuint (fwrite (text, 1, length, file), ==, length);
  g_assert_cmpint (fclose (file), ==, 0);
  return path;
}

const char *
write_files (const GPtrArray *texts)
{
  const char *dir = msp_test_scratch_dir ();

  for (guint rank = 0; rank < texts->len; rank++)
    {
      const GString *text = texts->pdata[rank];

      g_free (append_to_file (dir, rank, 0, text->str, text->len));
    }
  return dir;
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_pile_tests ();
  add_window_tests ();
  add_source_tests ();
  add_finding_tests ();
  add_command_tests ();
  return g_test_run ();
}
