/* The virtual table module: a cursor walks the profiles of a schema, and their rows in place. */
#include "core/sql/table.h"

#include "core/sql/filter.h"

#include <stdlib.h>

typedef struct {
  sqlite3_vtab_cursor base;
  MspFilter filter; /* its first profile is the current one */
  MspCandidates candidates;
  guint values_profile;
  MspSqlValues values[]; /* by position in SQL; filled on first use in @values_profile */
} Cursor;

guint
msp_sql_table_row_count (const MspSqlTable *self, guint profile)
{
  if (self->id == MSP_SQL_PROFILES)
    return 1;
  return (guint)msp_block_row_count (msp_model_outline (self->sql->model, profile), self->id);
}

MspSqlValues
msp_sql_table_values (const MspSqlTable *self, guint profile, guint column)
{
  const MspBlock *block =
      msp_model_block_with (self->sql->model, profile, MSP_TABLE_BIT (self->id));
  MspColumn stored = msp_block_column (block, self->id, column - MSP_SQL_FIRST_OWN_COLUMN);

  return (MspSqlValues){ stored.type, stored.values, self->labels[column],
                         msp_block_strings (block), profile * MSP_IDS_PER_PROFILE };
}

static int
declare_columns (sqlite3 *db, guint table)
{
  g_autoptr (GString) text = g_string_new ("CREATE TABLE x (");

  for (guint column = 0; column < msp_sql_column_count (table); column++)
    {
      g_autofree char *name = msp_sql_column_name (table, column);

      g_string_append_printf (text, "%s\"%s\" %s", column > 0 ? ", " : "", name,
                              msp_sql_type_name (msp_sql_column (table, column)->type));
    }
  return sqlite3_declare_vtab (db, g_string_append_c (text, ')')->str);
}

static int
table_connect (sqlite3 *db, void *sql, int argc, const char *const *argv, sqlite3_vtab **vtab,
               char **message)
{
  (void)message;
  g_assert (argc == 5);

  guint id = (guint)strtoul (argv[4], NULL, 10);
  int status = declare_columns (db, id);

  if (status != SQLITE_OK)
    return status;

  MspSqlTable *self = g_new0 (MspSqlTable, 1);

  *self = (MspSqlTable){ .sql = sql,
                         .schema = (MspSqlSchema)strtoul (argv[3], NULL, 10),
                         .id = id,
                         .start_column = -1,
                         .labels = g_new0 (GStrv, msp_sql_column_count (id)) };
  for (guint column = MSP_SQL_FIRST_OWN_COLUMN; column < msp_sql_column_count (id); column++)
    {
      const MspColumnSchema *schema = msp_sql_column (id, column);

      if (schema->type == MSP_TYPE_ENUM)
        self->labels[column] = g_strsplit (schema->detail, ",", -1);
      if (g_str_equal (schema->name, "start_ns"))
        self->start_column = (int)column;
    }
  *vtab = &self->base;
  return SQLITE_OK;
}

/* Were this the same function as xConnect, the module's own name would be a table too. */
static int
table_create (sqlite3 *db, void *sql, int argc, const char *const *argv, sqlite3_vtab **vtab,
              char **message)
{
  return table_connect (db, sql, argc, argv, vtab, message);
}

static int
table_disconnect (sqlite3_vtab *vtab)
{
  MspSqlTable *self = (MspSqlTable *)vtab;

  for (guint column = 0; column < msp_sql_column_count (self->id); column++)
    g_strfreev (self->labels[column]);
  g_free (self->labels);
  g_free (self);
  return SQLITE_OK;
}

static int
table_best_index (sqlite3_vtab *vtab, sqlite3_index_info *info)
{
  const MspSqlTable *self = (MspSqlTable *)vtab;

  /* Noted here because the authorizer is not told of a table that only a USING clause reads. */
  if (self->id != MSP_SQL_PROFILES)
    self->sql->planned_tables |= MSP_TABLE_BIT (self->id);
  for (guint column = 0; column < msp_sql_column_count (self->id); column++)
    {
      const MspColumnSchema *schema = msp_sql_column (self->id, column);

      /* The last bit stands for all further columns. */
      if (schema->type == MSP_TYPE_ROW && (info->colUsed >> MIN (column, 63) & 1))
        self->sql->linked_tables |= MSP_TABLE_BIT (msp_table_find (schema->detail));
    }
  return msp_filter_plan (self, info);
}

static int
cursor_open (sqlite3_vtab *vtab, sqlite3_vtab_cursor **cursor)
{
  guint n_columns = msp_sql_column_count (((MspSqlTable *)vtab)->id);
  Cursor *self = g_malloc0 (sizeof (Cursor) + n_columns * sizeof (MspSqlValues));

  *cursor = &self->base;
  return SQLITE_OK;
}

static int
cursor_close (sqlite3_vtab_cursor *cursor)
{
  g_free (cursor);
  return SQLITE_OK;
}

static void
find_profile_with_rows (Cursor *self)
{
  const MspSqlTable *table = (MspSqlTable *)self->base.pVtab;
  MspSqlRange *profiles = &self->filter.profiles;

  for (; profiles->first < profiles->end; profiles->first++)
    {
      self->candidates = msp_filter_apply (&self->filter, table, profiles->first);
      if (self->candidates.positions.first < self->candidates.positions.end)
        break;
    }
  for (guint column = 0;
       self->values_profile != profiles->first && column < msp_sql_column_count (table->id);
       column++)
    self->values[column].values = NULL;
  self->values_profile = profiles->first;
}

static int
cursor_filter (sqlite3_vtab_cursor *cursor, int plan_number, const char *plan, int n_values,
               sqlite3_value **values)
{
  Cursor *self = (Cursor *)cursor;

  (void)plan_number;
  self->filter = msp_filter_from_plan ((MspSqlTable *)cursor->pVtab, plan, n_values, values);
  find_profile_with_rows (self);
  return SQLITE_OK;
}

static int
cursor_next (sqlite3_vtab_cursor *cursor)
{
  Cursor *self = (Cursor *)cursor;

  self->candidates.positions.first++;
  msp_candidates_skip (&self->candidates);
  if (self->candidates.positions.first < self->candidates.positions.end)
    return SQLITE_OK;
  self->filter.profiles.first++;
  find_profile_with_rows (self);
  return SQLITE_OK;
}

static int
cursor_is_at_end (sqlite3_vtab_cursor *cursor)
{
  const Cursor *self = (Cursor *)cursor;

  return self->filter.profiles.first >= self->filter.profiles.end;
}

static guint
current_row (const Cursor *self)
{
  guint position = self->candidates.positions.first;

  return self->candidates.list != NULL ? self->candidates.list[position] : position;
}

static gint64
current_id (const Cursor *self)
{
  return self->filter.profiles.first * MSP_IDS_PER_PROFILE + current_row (self);
}

static MspCell
current_cell (Cursor *self, guint column)
{
  const MspSqlTable *table = (MspSqlTable *)self->base.pVtab;
  guint profile = self->filter.profiles.first;

  if (table->id == MSP_SQL_PROFILES || column < MSP_SQL_N_PROFILE_COLUMNS)
    return msp_sql_profile_cell (msp_model_profile (table->sql->model, profile), column);
  if (column == MSP_SQL_ID)
    return msp_int (current_id (self));
  if (self->values[column].values == NULL)
    self->values[column] = msp_sql_table_values (table, profile, column);
  return msp_sql_values_cell (&self->values[column], current_row (self));
}

static int
cursor_column (sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
  MspCell cell = current_cell ((Cursor *)cursor, (guint)column);

  if (cell.type == MSP_TYPE_I64)
    sqlite3_result_int64 (context, cell.as.integer);
  else if (cell.type == MSP_TYPE_F64)
    sqlite3_result_double (context, cell.as.real);
  else if (cell.type == MSP_TYPE_TEXT)
    sqlite3_result_text (context, cell.as.text, -1, SQLITE_STATIC);
  else
    sqlite3_result_null (context);
  return SQLITE_OK;
}

static int
cursor_rowid (sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
  *id = current_id ((Cursor *)cursor);
  return SQLITE_OK;
}

const sqlite3_module msp_sql_module = {
  .xCreate = table_create,
  .xConnect = table_connect,
  .xBestIndex = table_best_index,
  .xDisconnect = table_disconnect,
  .xDestroy = table_disconnect,
  .xOpen = cursor_open,
  .xClose = cursor_close,
  .xFilter = cursor_filter,
  .xNext = cursor_next,
  .xEof = cursor_is_at_end,
  .xColumn = cursor_column,
  .xRowid = cursor_rowid,
};
