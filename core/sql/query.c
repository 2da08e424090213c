#include "core/base/error.h"
#include "core/sql/table.h"

#define STEPS_BETWEEN_STOP_CHECKS 2000
#define ONLY_READING "queries can only read"

struct MspQuery {
  sqlite3 *db;
  sqlite3_stmt *statement;
  MspTableSet tables;
  MspTableSet linked_tables;
  MspQueryStopFunc should_stop;
  gpointer stop_data;
};

static gboolean
fail (sqlite3 *db, GError **error)
{
  int code = sqlite3_errcode (db);
  gboolean was_stopped = code == SQLITE_INTERRUPT || code == SQLITE_NOMEM || code == SQLITE_TOOBIG;

  g_set_error_literal (error, MSP_ERROR, was_stopped ? MSP_ERROR_LIMIT : MSP_ERROR_USAGE,
                       code == SQLITE_AUTH ? ONLY_READING : sqlite3_errmsg (db));
  return FALSE;
}

MspQuery *
msp_sql_prepare (MspSql *self, const char **text, GError **error)
{
  g_autoptr (MspQuery) query = g_new0 (MspQuery, 1);

  self->planned_tables = self->linked_tables = 0;
  while (query->statement == NULL && **text != '\0')
    if (sqlite3_prepare_v2 (self->db, *text, -1, &query->statement, text) != SQLITE_OK)
      {
        fail (self->db, error);
        return NULL;
      }
  if (query->statement == NULL)
    return NULL;

  /* VACUUM passes the authorizer until it runs. */
  if (!sqlite3_stmt_readonly (query->statement) || sqlite3_column_count (query->statement) == 0)
    {
      g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE, ONLY_READING);
      return NULL;
    }
  query->db = self->db;
  query->tables = self->planned_tables;
  query->linked_tables = self->linked_tables;
  return g_steal_pointer (&query);
}

void
msp_query_free (MspQuery *self)
{
  sqlite3_finalize (self->statement);
  g_free (self);
}

MspTableSet
msp_query_tables (const MspQuery *self)
{
  return self->tables;
}

MspTableSet
msp_query_linked_tables (const MspQuery *self)
{
  return self->linked_tables;
}

static int
bind_cell (sqlite3_stmt *statement, int position, MspCell cell)
{
  switch (cell.type)
    {
    case MSP_TYPE_I64:
    case MSP_TYPE_BOOL:
      return sqlite3_bind_int64 (statement, position, cell.as.integer);
    case MSP_TYPE_F64:
      return sqlite3_bind_double (statement, position, cell.as.real);
    case MSP_TYPE_TEXT:
      return sqlite3_bind_text (statement, position, cell.as.text, -1, SQLITE_TRANSIENT);
    default:
      return sqlite3_bind_null (statement, position);
    }
}

gboolean
msp_query_bind (MspQuery *self, const MspField *fields, guint32 n_fields, GError **error)
{
  for (int position = 1; position <= sqlite3_bind_parameter_count (self->statement); position++)
    {
      const char *name = sqlite3_bind_parameter_name (self->statement, position);
      guint32 i = 0;

      while (name != NULL && i < n_fields && g_strcmp0 (fields[i].name, name + 1) != 0)
        i++;
      if (name == NULL || i == n_fields)
        {
          g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "no value for the parameter %s",
                       name != NULL ? name : "?");
          return FALSE;
        }
      if (bind_cell (self->statement, position, fields[i].value) != SQLITE_OK)
        return fail (self->db, error);
    }
  return TRUE;
}

void
msp_query_set_stop (MspQuery *self, MspQueryStopFunc should_stop, gpointer user_data)
{
  self->should_stop = should_stop;
  self->stop_data = user_data;
}

gboolean
msp_query_next (MspQuery *self, GError **error)
{
  sqlite3_progress_handler (self->db, STEPS_BETWEEN_STOP_CHECKS, self->should_stop,
                            self->stop_data);

  int status = sqlite3_step (self->statement);

  sqlite3_progress_handler (self->db, 0, NULL, NULL);
  return status == SQLITE_ROW || (status != SQLITE_DONE && fail (self->db, error));
}

guint
msp_query_column_count (const MspQuery *self)
{
  return (guint)sqlite3_column_count (self->statement);
}

const char *
msp_query_column_name (const MspQuery *self, guint column)
{
  const char *name = sqlite3_column_name (self->statement, (int)column);

  return name != NULL ? name : "";
}

MspType
msp_query_column_type (const MspQuery *self, guint column)
{
  static const MspType types[] = { MSP_TYPE_I64, MSP_TYPE_F64, MSP_TYPE_TEXT };
  const char *declared = sqlite3_column_decltype (self->statement, (int)column);

  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_strcmp0 (declared, msp_sql_type_name (types[i])) == 0)
      return types[i];
  return MSP_TYPE_NULL;
}

MspCell
msp_query_cell (const MspQuery *self, guint column)
{
  switch (sqlite3_column_type (self->statement, (int)column))
    {
    case SQLITE_NULL:
      return msp_null ();
    case SQLITE_INTEGER:
      return (MspCell){ MSP_TYPE_I64, { sqlite3_column_int64 (self->statement, (int)column) } };
    case SQLITE_FLOAT:
      return msp_real (sqlite3_column_double (self->statement, (int)column));
    default:
      return msp_text ((const char *)sqlite3_column_text (self->statement, (int)column));
    }
}
