#include "small-jobs.h"

#include "tests/support/support.h"

#include <glib/gstdio.h>
#include <string.h>

MspSampleOptions
job (int ranks, const char *fault, int fault_rank)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = ranks;
  options.fault.name = fault;
  options.fault.rank = fault_rank;
  return options;
}

MspSample *
simulate (const MspSampleOptions *options)
{
  g_autoptr (GError) error = NULL;
  MspSample *sample = msp_sample_new (options, &error);

  g_assert_no_error (error);
  return sample;
}

MspTestRun *
analyze (const MspSampleOptions *options, MspSampleFormat format)
{
  g_autoptr (MspSample) sample = simulate (options);

  return analyze_sample (sample, format, "cluster");
}

char *
write_job (const MspSampleOptions *options, MspSampleFormat format)
{
  g_autoptr (MspSample) sample = simulate (options);
  char *path = g_build_filename (msp_test_scratch_dir (), "job", NULL);

  g_assert_true (msp_sample_write (sample, format, path, NULL));
  return path;
}

JsonObject *
expect_late_rank (const MspTestRun *run, int rank, const char *cause, const char *pattern)
{
  JsonObject *finding = finding_at (run, 0);

  g_assert_nonnull (finding);
  g_assert_cmpstr (json_object_get_string_member (finding, "id"), ==, "cluster.late-rank");
  g_assert_cmpfloat (evidence_number (finding, "late_rank"), ==, rank);
  g_assert_cmpstr (evidence_text (finding, "cause"), ==, cause);
  g_assert_cmpstr (evidence_text (finding, "pattern"), ==, pattern);
  return finding;
}

int
edit_files (const char *dir, const char *part, const char *old, const char *new)
{
  g_autoptr (GDir) entries = g_dir_open (dir, 0, NULL);
  g_autofree char *text = NULL;
  int count = 0;

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    {
      g_autofree char *path = g_build_filename (dir, name, NULL);

      count += edit_files (path, part, old, new);
    }
  if (entries != NULL || strstr (dir, part) == NULL
      || !g_file_get_contents (dir, &text, NULL, NULL))
    return count;
  if (old == NULL)
    return g_remove (dir) == 0;

  g_autoptr (GString) edited = g_string_new (text);
  return g_string_replace (edited, old, new, 1) == 1
         && g_file_set_contents (dir, edited->str, -1, NULL);
}
