#include "tests/recipes/support.h"

#include <glob.h>
#include <sqlite3.h>

MspSampleOptions
small_job (int ranks)
{
  MspSampleOptions options = msp_sample_defaults ();

  options.ranks = ranks;
  options.layers = 1;
  return options;
}

const char *
write_job (MspSampleOptions options, MspSampleFormat format)
{
  g_autoptr (MspSample) sample = msp_sample_new (&options, NULL);

  return write_sample (sample, format, "job");
}

void
edit_rank (const char *job, int rank, const char *sql)
{
  g_autofree char *pattern = g_strdup_printf ("%s/*/*/ascend_pytorch_profiler_%d.db", job, rank);
  glob_t found = { 0 };
  sqlite3 *database = NULL;

  g_assert_cmpint (glob (pattern, 0, NULL, &found), ==, 0);
  g_assert_cmpint (sqlite3_open (found.gl_pathv[0], &database), ==, SQLITE_OK);
  if (sqlite3_exec (database, sql, NULL, NULL, NULL) != SQLITE_OK)
    g_error ("%s", sqlite3_errmsg (database));
  sqlite3_close (database);
  globfree (&found);
}

Cells *
take_cells (MspTestRun *run, const char *subfolder, KeyColumns keys)
{
  g_autoptr (MspTestRun) owned = run;
  g_autofree char *dir = g_build_filename (run->output_dir, OUTPUT_FOLDER, subfolder, NULL);

  msp_test_assert_exit (owned, 0);
  return cells_read_by (dir, keys);
}

void
assert_lacks (MspTestRun *run, const char *advice)
{
  g_autoptr (MspTestRun) owned = run;
  g_autofree char *files = list_output (owned);

  msp_test_assert_exit (run, 3);
  if (strstr (run->err, advice) == NULL)
    g_error ("'%s' is not in: %s", advice, run->err);
  g_assert_cmpstr (files, ==, "");
}
