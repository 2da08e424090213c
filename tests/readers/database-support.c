#include "tests/readers/database-support.h"

sqlite3 *
msp_test_open_database (const char *dir, const char *relative_path, const char *sql)
{
  g_autofree char *path = g_build_filename (dir, relative_path, NULL);
  g_autofree char *folder = g_path_get_dirname (path);
  sqlite3 *database = NULL;

  g_mkdir_with_parents (folder, 0700);
  g_assert_cmpint (sqlite3_open (path, &database), ==, SQLITE_OK);
  sqlite3_exec (database, "PRAGMA synchronous = OFF", NULL, NULL, NULL);
  if (sqlite3_exec (database, sql, NULL, NULL, NULL) != SQLITE_OK)
    g_error ("%s: %s", path, sqlite3_errmsg (database));
  return database;
}

char *
msp_test_make_database (const char *dir, const char *relative_path, const char *sql)
{
  sqlite3_close (msp_test_open_database (dir, relative_path, sql));
  return g_build_filename (dir, relative_path, NULL);
}
