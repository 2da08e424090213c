#include "tests/recipes/communication/rig.h"

#include <sqlite3.h>

const char *
write_job_as (MspSampleOptions options, MspSampleFormat format, const char *name)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MspSample) sample = msp_sample_new (&options, &error);

  g_assert_no_error (error);
  return write_sample (sample, format, name);
}

static void
gather_databases (const char *path, const char *pattern, GPtrArray *found)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);

  if (dir == NULL && g_str_has_suffix (path, ".db") && !g_str_has_suffix (path, "analysis.db")
      && g_pattern_match_simple (pattern, path))
    g_ptr_array_add (found, g_strdup (path));
  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      gather_databases (child, pattern, found);
    }
}

char *
find_database (const char *dir, const char *pattern)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);

  gather_databases (dir, pattern, found);
  g_assert_cmpuint (found->len, ==, 1);
  return g_ptr_array_steal_index (found, 0);
}

static int
append_row (void *data, int count, char **values, G_GNUC_UNUSED char **names)
{
  GString *text = data;

  for (int i = 0; i < count; i++)
    g_string_append_printf (text, "%s%c", values[i] != NULL ? values[i] : "",
                            i + 1 < count ? '|' : '\n');
  return 0;
}

const char *
ask (const char *database, const char *sql_format, ...)
{
  GString *text = g_string_new (NULL);
  sqlite3 *connection = NULL;
  char *problem = NULL;
  va_list arguments;

  va_start (arguments, sql_format);
  g_autofree char *sql = g_strdup_vprintf (sql_format, arguments);
  va_end (arguments);

  g_assert_cmpint (sqlite3_open_v2 (database, &connection, SQLITE_OPEN_READWRITE, NULL), ==,
                   SQLITE_OK);
  sqlite3_exec (connection, sql, append_row, text, &problem);
  g_assert_cmpstr (problem, ==, NULL);
  sqlite3_close (connection);
  g_test_queue_free (text->str);
  return g_strchomp (g_string_free (text, FALSE));
}

const char *
ask_results (const MspTestRun *run, const char *sql)
{
  g_autofree char *path =
      g_build_filename (run->output_dir, "cluster_analysis_output", "cluster_analysis.db", NULL);

  msp_test_assert_exit (run, 0);
  return ask (path, "%s", sql);
}
