#include "core/readers/database-vfs.h"
#include "core/report/grid.h"
#include "core/report/tabular.h"
#include "core/report/text.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sqlite3.h>

#define BUSY_TIMEOUT_MS 2000

/* What editing a copy may cost, in instructions of SQLite's virtual machine. */
enum {
  INSTRUCTIONS_PER_BYTE = 20,
  INSTRUCTIONS_PER_ROUND = 1000,
  SMALL_FILE_BYTES = 1 << 20,
};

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
replace_table (sqlite3 *database, const char *table, const MspGrid *grid)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) sql = g_string_new ("DROP TABLE IF EXISTS ");

  append_identifier (sql, table);
  if (is_omitted (grid))
    return sqlite3_exec (database, sql->str, NULL, NULL, NULL);
  g_string_append (sql, "; CREATE TABLE ");
  append_identifier (sql, table);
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
insert_rows (sqlite3 *database, const char *table, const MspGrid *grid)
{
  g_autoptr (GString) sql = g_string_new ("INSERT INTO ");
  g_autoptr (sqlite3_stmt) statement = NULL;

  append_identifier (sql, table);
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
run_script (sqlite3 *database, const char *script)
{
  while (script != NULL && *script != '\0')
    {
      g_autoptr (GString) text = g_string_new (NULL);
      int status = SQLITE_OK;

      /* A statement that fails to compile does not tell where it ends. */
      do
        {
          gsize length = strcspn (script, ";");

          length += script[length] == ';';
          g_string_append_len (text, script, (gssize)length);
          script += length;
        }
      while (*script != '\0' && !sqlite3_complete (text->str));

      status = sqlite3_exec (database, text->str, NULL, NULL, NULL);
      if (status != SQLITE_OK
          && !(g_str_has_prefix (g_strchug (text->str), "ALTER")
               && g_str_has_prefix (sqlite3_errmsg (database), "duplicate column name")))
        return status;
    }
  return SQLITE_OK;
}

/* @copy is NULL unless it is the copy of an input. */
static int
fill_database (sqlite3 *database, const GPtrArray *grids, const MspResultExport *copy)
{
  /* The file is thrown away on failure, so it needs no journal. */
  int status = sqlite3_exec (database, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN",
                             NULL, NULL, NULL);

  for (guint i = 0; status == SQLITE_OK && i < grids->len; i++)
    {
      const MspGrid *grid = grids->pdata[i];
      g_autofree char *table =
          g_strndup (grid->name, strcspn (grid->name, copy != NULL ? "@" : ""));

      status = replace_table (database, table, grid);
      if (status == SQLITE_OK && !is_omitted (grid))
        status = insert_rows (database, table, grid);
    }
  if (status == SQLITE_OK && copy != NULL)
    status = run_script (database, copy->script);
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

/* A connection to a staged file. */
typedef struct {
  const MspStagedFile *file;
  MspDatabaseVfs files;
  sqlite3 *database;
} Session;

/* End the session whether or not this fails. */
static gboolean
session_begin (Session *self, const MspStagedFile *file, const char *log_path, GError **error)
{
  *self = (Session){ file };
  if (!msp_database_vfs_init_writable (&self->files, file->temporary_path, log_path))
    return msp_output_fail (file->path, g_strerror (errno), error);

  int status = sqlite3_open_v2 ("output", &self->database,
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, self->files.name);

  if (status == SQLITE_OK)
    status = sqlite3_exec (self->database, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
  return status == SQLITE_OK || msp_output_fail (file->path, sqlite3_errstr (status), error);
}

static gboolean
session_end (Session *self, gboolean has_succeeded, GError **error)
{
  sqlite3_close (self->database);
  if (!msp_database_vfs_clear (&self->files) && has_succeeded)
    return msp_output_fail (self->file->path, g_strerror (errno), error);
  return has_succeeded;
}

static gboolean
fill_file (const MspStagedFile *file, sqlite3 *database, const GPtrArray *grids,
           const MspResultExport *copy, GError **error)
{
  g_autofree char *log_path = g_strconcat (file->path, "-wal", NULL);

  /* SQLite would apply the old file's log to the new one. */
  if (!file->is_fresh && g_file_test (log_path, G_FILE_TEST_EXISTS))
    return msp_output_fail (file->path, "another program has it open (it has a -wal file)", error);
  if (fill_database (database, grids, copy) != SQLITE_OK)
    return msp_output_fail (file->path, sqlite3_errmsg (database), error);
  return TRUE;
}

/* Holding the folder keeps another run from adding tables that the commit would then drop. */
static gboolean
take_over_tables (MspOutput *output, const char *relative_path, const Session *session,
                  GError **error)
{
  g_autofree char *path = msp_output_hold (output, relative_path, error);

  if (path == NULL || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return path != NULL;

  int status = copy_database (session->database, path);

  return status == SQLITE_OK || msp_output_fail (path, sqlite3_errstr (status), error);
}

gboolean
msp_write_sqlite (MspOutput *output, const char *relative_path, const GPtrArray *grids,
                  gboolean keeps_others, GError **error)
{
  const MspStagedFile *staged = keeps_others ? msp_output_find (output, relative_path) : NULL;
  const MspStagedFile *file =
      staged != NULL ? staged : msp_output_stage (output, relative_path, error);
  Session session;

  if (file == NULL)
    return FALSE;

  gboolean adds = keeps_others && staged == NULL && !file->is_fresh;
  gboolean is_done = session_begin (&session, file, "", error)
                     && (!adds || take_over_tables (output, relative_path, &session, error))
                     && fill_file (file, session.database, grids, NULL, error);

  return session_end (&session, is_done, error);
}

/* The file came from an input, and what is run on it from a plugin. */
static gboolean
session_begin_on_copy (Session *self, const MspStagedFile *file, const char *log_path,
                       GError **error)
{
  if (!session_begin (self, file, log_path, error))
    return FALSE;

  sqlite3 *database = self->database;

  sqlite3_db_config (database, SQLITE_DBCONFIG_DEFENSIVE, TRUE, NULL);
  sqlite3_db_config (database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, FALSE, NULL);
  sqlite3_db_config (database, SQLITE_DBCONFIG_ENABLE_VIEW, FALSE, NULL);
  sqlite3_db_config (database, SQLITE_DBCONFIG_ENABLE_TRIGGER, FALSE, NULL);
  sqlite3_drop_modules (database, NULL);
  sqlite3_limit (database, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_exec (database, "PRAGMA cell_size_check = ON", NULL, NULL, NULL);
  return TRUE;
}

gboolean
msp_fold_sqlite_log (const MspStagedFile *file, const char *log_path, GError **error)
{
  Session session;
  gboolean is_done =
      session_begin_on_copy (&session, file, log_path, error)
      && (sqlite3_exec (session.database, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL)
              == SQLITE_OK
          || msp_output_fail (file->path, sqlite3_errmsg (session.database), error));

  return session_end (&session, is_done, error);
}

static int
spend_round (void *rounds_left)
{
  return --*(gint64 *)rounds_left < 0;
}

static gint64
allowed_rounds (const MspStagedFile *file, const GPtrArray *grids)
{
  GStatBuf status;
  gint64 size_bytes = g_stat (file->temporary_path, &status) == 0 ? status.st_size : 0;

  for (guint i = 0; i < grids->len; i++)
    {
      const MspGrid *grid = grids->pdata[i];

      size_bytes += (gint64)(grid->n_rows * grid->n_columns * sizeof (gint64));
    }
  return (size_bytes + SMALL_FILE_BYTES) * INSTRUCTIONS_PER_BYTE / INSTRUCTIONS_PER_ROUND;
}

gboolean
msp_edit_sqlite_copy (MspOutput *output, const MspResultExport *export, const GPtrArray *grids,
                      GError **error)
{
  const MspStagedFile *file = export->source != NULL
                                  ? msp_output_find (output, export->path)
                                  : msp_output_stage (output, export->path, error);

  g_return_val_if_fail (file != NULL || export->source == NULL, FALSE);
  if (file == NULL)
    return FALSE;

  gint64 rounds_left = allowed_rounds (file, grids);
  Session session;

  if (!session_begin_on_copy (&session, file, "", error))
    return session_end (&session, FALSE, error);
  sqlite3_progress_handler (session.database, INSTRUCTIONS_PER_ROUND, spend_round, &rounds_left);
  return session_end (&session, fill_file (file, session.database, grids, export, error), error);
}
