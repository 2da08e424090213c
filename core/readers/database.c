#include "core/readers/database.h"

#include "core/parse/number.h"
#include "core/readers/database-vfs.h"

#include <errno.h>
#include <math.h>

enum {
  MAX_BREAKS = 1000, /* damaged places in one table, after which the rest is given up */
  MIN_ROW_BYTES = 4,
};

struct MspDatabase {
  MspReading *reading;
  MspDatabaseVfs files;
  sqlite3 *connection;
  GHashTable *tables;         /* lower-case names */
  GHashTable *damaged_tables; /* those already reported */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

static sqlite3_stmt *
prepare (const MspDatabase *self, const char *sql)
{
  sqlite3_stmt *statement = NULL;

  sqlite3_prepare_v2 (self->connection, sql, -1, &statement, NULL);
  return statement;
}

static void
note_unreadable (const MspDatabase *self, const char *cause)
{
  msp_reading_note_damage (self->reading, "database.unreadable",
                           MSP_FIELDS ({ "cause", msp_text (cause) }));
}

static void
distrust (const MspDatabase *self)
{
  static const struct {
    int option;
    int value;
  } settings[] = {
    { SQLITE_DBCONFIG_DEFENSIVE, TRUE },
    { SQLITE_DBCONFIG_TRUSTED_SCHEMA, FALSE },
    { SQLITE_DBCONFIG_ENABLE_VIEW, FALSE },
    { SQLITE_DBCONFIG_ENABLE_TRIGGER, FALSE },
    { SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, TRUE },
    /* Nothing becomes writable; this keeps the sound part of a damaged schema. */
    { SQLITE_DBCONFIG_WRITABLE_SCHEMA, TRUE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    sqlite3_db_config (self->connection, settings[i].option, settings[i].value, NULL);
  sqlite3_drop_modules (self->connection, NULL);
  sqlite3_limit (self->connection, SQLITE_LIMIT_LENGTH,
                 (int)MIN (self->reading->limits->string_bytes, G_MAXINT));
  /* An exclusive reader indexes the log in its own memory rather than in a `-shm` file. */
  sqlite3_exec (self->connection, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cell_size_check = ON",
                NULL, NULL, NULL);
}

/* Pages of a hostile file can be linked so that they are visited without end. */
static gint64
most_rows (const MspDatabase *self)
{
  return (self->files.main.size_bytes + self->files.log.size_bytes) / MIN_ROW_BYTES;
}

static gboolean
list_tables (MspDatabase *self)
{
  g_autoptr (sqlite3_stmt) rows = prepare (self, "SELECT type, name, rootpage FROM sqlite_master");
  int status = rows != NULL ? sqlite3_step (rows) : SQLITE_ERROR;

  for (gint64 count = 0; status == SQLITE_ROW && count < most_rows (self); count++)
    {
      const char *name = (const char *)sqlite3_column_text (rows, 1);

      if (g_strcmp0 ((const char *)sqlite3_column_text (rows, 0), "table") == 0 && name != NULL
          && sqlite3_column_int64 (rows, 2) > 0)
        g_hash_table_add (self->tables, g_ascii_strdown (name, -1));
      status = sqlite3_step (rows);
    }
  if (status != SQLITE_DONE)
    note_unreadable (self, sqlite3_errmsg (self->connection));
  return status == SQLITE_DONE || g_hash_table_size (self->tables) > 0;
}

MspDatabase *
msp_database_open (MspReading *reading, const char *path, const char *log_path)
{
  g_autoptr (MspDatabase) self = g_new0 (MspDatabase, 1);
  const MspDatabaseFile *file = &self->files.main;

  self->reading = reading;
  self->tables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->damaged_tables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  if (!msp_database_vfs_init (&self->files, path, log_path))
    {
      note_unreadable (self, g_strerror (errno));
      return NULL;
    }
  /* With a log, the missing pages may all be in there. */
  if (file->size_bytes < file->whole_bytes && self->files.log.size_bytes == 0)
    msp_reading_note_damage (reading, "database.cut-short",
                             MSP_FIELDS ({ "size_bytes", msp_int (file->size_bytes) },
                                         { "whole_bytes", msp_int (file->whole_bytes) }));
  if (sqlite3_open_v2 ("input", &self->connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                       self->files.name)
      != SQLITE_OK)
    {
      note_unreadable (self, sqlite3_errmsg (self->connection));
      return NULL;
    }
  distrust (self);
  return list_tables (self) ? g_steal_pointer (&self) : NULL;
}

void
msp_database_free (MspDatabase *self)
{
  sqlite3_close (self->connection);
  msp_database_vfs_clear (&self->files);
  g_hash_table_unref (self->tables);
  g_hash_table_unref (self->damaged_tables);
  g_free (self);
}

gboolean
msp_database_has_table (MspDatabase *self, const char *table)
{
  g_autofree char *name = g_ascii_strdown (table, -1);

  return g_hash_table_contains (self->tables, name);
}

gboolean
msp_database_is_whole (MspDatabase *self, const char *table)
{
  return msp_database_has_table (self, table)
         && !g_hash_table_contains (self->damaged_tables, table);
}

/* Generated columns are not listed, so no expression of the file's is ever evaluated. */
static GPtrArray *
list_columns (MspDatabase *self, const char *table)
{
  g_autofree char *sql = g_strdup_printf ("PRAGMA table_info (\"%s\")", table);
  g_autoptr (sqlite3_stmt) rows = msp_database_has_table (self, table) ? prepare (self, sql) : NULL;
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  while (rows != NULL && sqlite3_step (rows) == SQLITE_ROW)
    g_ptr_array_add (names, g_strdup ((const char *)sqlite3_column_text (rows, 1)));
  return names;
}

static const char *
find_column (const GPtrArray *names, const char *choices)
{
  g_auto (GStrv) wanted = g_strsplit (choices != NULL ? choices : "", "|", -1);

  for (char **choice = wanted; *choice != NULL; choice++)
    for (guint i = 0; i < names->len; i++)
      if (sqlite3_stricmp (names->pdata[i], *choice) == 0)
        return names->pdata[i];
  return NULL;
}

gboolean
msp_database_has_column (MspDatabase *self, const char *table, const char *column)
{
  g_autoptr (GPtrArray) names = list_columns (self, table);

  return find_column (names, column) != NULL;
}

static void
end_scan (MspScan *self)
{
  MspDatabase *database = self->database;

  g_clear_pointer (&self->statement, sqlite3_finalize);
  if (self->break_count > 0 && g_hash_table_add (database->damaged_tables, g_strdup (self->table)))
    msp_reading_note_damage (
        database->reading, "database.table-damaged",
        MSP_FIELDS ({ "table", msp_text (self->table) }, { "count", msp_int (self->row_count) }));
}

MspScan
msp_scan_open (MspDatabase *database, const char *table, const char *const *columns,
               gsize n_columns)
{
  MspScan self = { .database = database, .table = table, .first_rowid = G_MININT64 };

  if (!msp_database_has_table (database, table))
    return self;

  g_autoptr (GPtrArray) names = list_columns (database, table);
  GString *sql = g_string_new ("SELECT ");
  for (gsize i = 0; i < n_columns; i++)
    {
      const char *name = find_column (names, columns[i]);

      g_string_append (sql, i > 0 ? ", " : "");
      if (name != NULL)
        g_string_append_printf (sql, "\"%s\"", name);
      else
        g_string_append (sql, "NULL");
    }
  g_string_append_printf (sql, " FROM \"%s\" NOT INDEXED", table);
  self.selection = g_string_free (sql, FALSE);
  self.statement = prepare (database, self.selection);
  if (self.statement == NULL)
    {
      self.break_count++;
      end_scan (&self);
    }
  return self;
}

void
msp_scan_clear (MspScan *self)
{
  end_scan (self);
  g_clear_pointer (&self->selection, g_free);
}

/* The id of the last row that was read, or 0 if there was none. */
static gboolean
find_last_rowid (const MspScan *self, gint64 *rowid)
{
  g_autofree char *sql = g_strdup_printf (
      "SELECT rowid FROM \"%s\" NOT INDEXED WHERE rowid >= ? LIMIT 1 OFFSET ?", self->table);
  g_autoptr (sqlite3_stmt) query = prepare (self->database, sql);

  *rowid = MAX (self->first_rowid, 0);
  if (query == NULL || self->run_count == 0)
    return query != NULL && !msp_database_has_column (self->database, self->table, "rowid");

  sqlite3_bind_int64 (query, 1, self->first_rowid);
  sqlite3_bind_int64 (query, 2, self->run_count - 1);
  if (msp_database_has_column (self->database, self->table, "rowid")
      || sqlite3_step (query) != SQLITE_ROW)
    return FALSE;
  *rowid = sqlite3_column_int64 (query, 0);
  return TRUE;
}

static gboolean
can_start_at (MspScan *self, gint64 rowid)
{
  sqlite3_bind_int64 (self->statement, 1, rowid);

  int status = sqlite3_step (self->statement);
  sqlite3_reset (self->statement);
  return status == SQLITE_ROW || status == SQLITE_DONE;
}

/* Seeks ever further past the damage until that works, then back to the first sound row. */
static gboolean
resume_after_damage (MspScan *self)
{
  g_autofree char *sql = g_strconcat (self->selection, " WHERE rowid >= ?", NULL);
  gint64 bad = 0;
  gint64 good = 0;

  if (++self->break_count > MAX_BREAKS || !find_last_rowid (self, &bad))
    return FALSE;
  sqlite3_finalize (self->statement);
  self->statement = prepare (self->database, sql);
  for (gint64 stride = 1;; bad = good, stride *= 2)
    {
      if (self->statement == NULL || stride > G_MAXINT64 / 4
          || __builtin_add_overflow (bad, stride, &good))
        return FALSE;
      if (can_start_at (self, good))
        break;
    }
  while (good - bad > 1)
    {
      gint64 middle = bad + (good - bad) / 2;

      *(can_start_at (self, middle) ? &good : &bad) = middle;
    }
  sqlite3_bind_int64 (self->statement, 1, good);
  self->first_rowid = good;
  self->run_count = 0;
  return TRUE;
}

gboolean
msp_scan_next (MspScan *self)
{
  while (self->statement != NULL)
    {
      int status = sqlite3_step (self->statement);

      if (status == SQLITE_ROW && self->row_count < most_rows (self->database))
        {
          self->row_count++;
          self->run_count++;
          return TRUE;
        }
      self->break_count += status == SQLITE_ROW;
      if (status == SQLITE_ROW || status == SQLITE_DONE || !resume_after_damage (self))
        end_scan (self);
    }
  return FALSE;
}

static MspSlice
text_of (sqlite3_value *value)
{
  const char *text = (const char *)sqlite3_value_text (value);

  return (MspSlice){ text, text != NULL ? (gsize)sqlite3_value_bytes (value) : 0 };
}

gint64
msp_scan_integer (const MspScan *self, int column)
{
  sqlite3_value *value = sqlite3_column_value (self->statement, column);

  switch (sqlite3_value_type (value))
    {
    case SQLITE_INTEGER:
      return sqlite3_value_int64 (value);
    case SQLITE_FLOAT:
      return fabs (sqlite3_value_double (value)) < 9e18 ? llround (sqlite3_value_double (value))
                                                        : MSP_NULL_I64;
    case SQLITE_TEXT:
      return msp_parse_scaled (text_of (value), 0);
    default:
      return MSP_NULL_I64;
    }
}

double
msp_scan_real (const MspScan *self, int column)
{
  sqlite3_value *value = sqlite3_column_value (self->statement, column);
  int type = sqlite3_value_type (value);

  if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
    return isfinite (sqlite3_value_double (value)) ? sqlite3_value_double (value) : NAN;
  return type == SQLITE_TEXT ? msp_parse_real (text_of (value)) : NAN;
}

MspSlice
msp_scan_text (const MspScan *self, int column)
{
  return text_of (sqlite3_column_value (self->statement, column));
}
