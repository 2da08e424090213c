#include "core/report/grid.h"
#include "core/report/tabular.h"
#include "core/report/text.h"

#include <sqlite3.h>

#define BUSY_TIMEOUT_MS 2000

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

static void
append_identifier (GString *sql, const char *name)
{
  char *quoted = sqlite3_mprintf ("\"%w\"", name);

  g_string_append (sql, quoted);
  sqlite3_free (quoted);
}

static const char *
declared_type (const MspColumnSpec *column)
{
  static const char *const names[] = { [MSP_TYPE_NULL] = "",
                                       [MSP_TYPE_I64] = " INTEGER",
                                       [MSP_TYPE_F64] = " REAL",
                                       [MSP_TYPE_TEXT] = " TEXT",
                                       [MSP_TYPE_BOOL] = " INTEGER" };

  return column->style == MSP_STYLE_NUMERIC ? " NUMERIC" : names[column->type];
}

static gboolean
is_omitted (const MspGrid *grid)
{
  return grid->n_rows == 0 && grid->table != NULL && (grid->table->flags & MSP_TABLE_OMIT_IF_EMPTY);
}

static int
replace_table (sqlite3 *database, const MspGrid *grid)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) sql = g_string_new ("DROP TABLE IF EXISTS ");

  append_identifier (sql, grid->name);
  if (is_omitted (grid))
    return sqlite3_exec (database, sql->str, NULL, NULL, NULL);
  g_string_append (sql, "; CREATE TABLE ");
  append_identifier (sql, grid->name);
  for (guint i = 0; i < grid->n_columns; i++)
    {
      g_autofree char *name = msp_text_make_unique (names, msp_grid_header (grid, i), G_MAXINT);

      g_string_append (sql, i == 0 ? " (" : ", ");
      append_identifier (sql, name);
      g_string_append (sql, declared_type (&grid->columns[i]));
    }
  g_string_append_c (sql, ')');
  return sqlite3_exec (database, sql->str, NULL, NULL, NULL);
}

static int
bind_cell (sqlite3_stmt *statement, int position, MspCell cell)
{
  if (cell.type == MSP_TYPE_NULL)
    return sqlite3_bind_null (statement, position);
  if (cell.type == MSP_TYPE_TEXT)
    return sqlite3_bind_text (statement, position, cell.as.text, -1, SQLITE_STATIC);
  if (cell.type == MSP_TYPE_F64)
    return sqlite3_bind_double (statement, position, cell.as.real);
  return sqlite3_bind_int64 (statement, position, cell.as.integer);
}

static int
insert_rows (sqlite3 *database, const MspGrid *grid)
{
  g_autoptr (GString) sql = g_string_new ("INSERT INTO ");
  g_autoptr (sqlite3_stmt) statement = NULL;

  append_identifier (sql, grid->name);
  for (guint i = 0; i < grid->n_columns; i++)
    g_string_append (sql, i == 0 ? " VALUES (?" : ", ?");
  g_string_append_c (sql, ')');

  int status = sqlite3_prepare_v2 (database, sql->str, -1, &statement, NULL);

  for (guint64 row = 0; status == SQLITE_OK && row < grid->n_rows; row++)
    {
      for (guint i = 0; status == SQLITE_OK && i < grid->n_columns; i++)
        status = bind_cell (statement, (int)i + 1, msp_grid_cell (grid, row, i));
      if (status == SQLITE_OK)
        {
          sqlite3_step (statement);
          status = sqlite3_reset (statement);
        }
    }
  return status;
}

static int
fill_database (sqlite3 *database, const GPtrArray *grids)
{
  /* The file is thrown away on failure, so it needs no journal. */
  int status = sqlite3_exec (database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN",
                             NULL, NULL, NULL);

  for (guint i = 0; status == SQLITE_OK && i < grids->len; i++)
    {
      status = replace_table (database, grids->pdata[i]);
      if (status == SQLITE_OK && !is_omitted (grids->pdata[i]))
        status = insert_rows (database, grids->pdata[i]);
    }
  return status == SQLITE_OK ? sqlite3_exec (database, "COMMIT", NULL, NULL, NULL) : status;
}

static int
copy_database (sqlite3 *copy, const char *path)
{
  g_autoptr (sqlite3) original = NULL;
  /* Opened for writing so that closing it folds a left-over log into it. */
  int status = sqlite3_open_v2 (path, &original, SQLITE_OPEN_READWRITE, NULL);

  if (status != SQLITE_OK)
    return status;
  sqlite3_busy_timeout (original, BUSY_TIMEOUT_MS);

  sqlite3_backup *backup = sqlite3_backup_init (copy, "main", original, "main");

  if (backup == NULL)
    return sqlite3_errcode (copy);
  status = sqlite3_backup_step (backup, -1);
  sqlite3_backup_finish (backup);
  return status == SQLITE_DONE ? SQLITE_OK : status;
}

gboolean
msp_write_sqlite (MspOutput *output, const char *relative_path, const GPtrArray *grids,
                  gboolean keeps_others, GError **error)
{
  const MspStagedFile *staged = keeps_others ? msp_output_find (output, relative_path) : NULL;
  const MspStagedFile *file =
      staged != NULL ? staged : msp_output_stage (output, relative_path, error);
  g_autoptr (sqlite3) database = NULL;

  if (file == NULL)
    return FALSE;

  g_autofree char *log_path = g_strconcat (file->path, "-wal", NULL);
  int status = sqlite3_open_v2 (file->temporary_path, &database,
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);

  if (status == SQLITE_OK && keeps_others && staged == NULL && !file->is_fresh
      && g_file_test (file->path, G_FILE_TEST_IS_REGULAR))
    status = copy_database (database, file->path);
  if (status != SQLITE_OK)
    return msp_output_fail (file->path, sqlite3_errstr (status), error);

  /* SQLite would apply the old file's log to the new one. */
  if (!file->is_fresh && g_file_test (log_path, G_FILE_TEST_EXISTS))
    return msp_output_fail (file->path, "another program has it open (it has a -wal file)", error);
  if (fill_database (database, grids) != SQLITE_OK)
    return msp_output_fail (file->path, sqlite3_errmsg (database), error);
  return TRUE;
}
