#include "sdk/sample/write/database.h"

#include "sdk/sample/write/text.h"

#include <sqlite3.h>

struct Database {
  sqlite3 *handle;
  GHashTable *inserts;    /* table name to statement */
  GHashTable *string_ids; /* text to id */
};

static void
expect (const Database *self, int status, int expected)
{
  if (status != expected)
    g_error ("sample database: %s", sqlite3_errmsg (self->handle));
}

static void
execute (const Database *self, const char *sql)
{
  expect (self, sqlite3_exec (self->handle, sql, NULL, NULL, NULL), SQLITE_OK);
}

static void
finalize (gpointer statement)
{
  sqlite3_finalize (statement);
}

Database *
database_new (const char *schema)
{
  Database *self = g_new0 (Database, 1);

  self->inserts = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, finalize);
  self->string_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  expect (self,
          sqlite3_open_v2 (":memory:", &self->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                           NULL),
          SQLITE_OK);
  execute (self, "BEGIN");
  execute (self, schema);
  return self;
}

void
database_finish (Database *self, GString *out)
{
  sqlite3_int64 size = 0;
  unsigned char *bytes;

  g_hash_table_unref (self->inserts);
  g_hash_table_unref (self->string_ids);
  execute (self, "COMMIT");
  bytes = sqlite3_serialize (self->handle, "main", &size, 0);
  expect (self, bytes != NULL ? SQLITE_OK : SQLITE_NOMEM, SQLITE_OK);
  g_string_append_len (out, (const char *)bytes, size);
  sqlite3_free (bytes);
  sqlite3_close (self->handle);
  g_free (self);
}

static sqlite3_stmt *
insert_statement (Database *self, const char *table, size_t n_values)
{
  sqlite3_stmt *statement = g_hash_table_lookup (self->inserts, table);
  g_autoptr (GString) sql = NULL;

  if (statement != NULL)
    return statement;
  sql = g_string_new (NULL);
  put (sql, "INSERT INTO %s VALUES (", table);
  put_repeated (sql, "?", ",", (int)n_values);
  put (sql, ")");
  expect (self, sqlite3_prepare_v2 (self->handle, sql->str, -1, &statement, NULL), SQLITE_OK);
  g_hash_table_insert (self->inserts, (gpointer)table, statement);
  return statement;
}

static int
bind (sqlite3_stmt *statement, int column, const Value *value)
{
  switch (value->type)
    {
    case VALUE_INTEGER:
      return sqlite3_bind_int64 (statement, column, value->integer);
    case VALUE_REAL:
      return sqlite3_bind_double (statement, column, value->real);
    case VALUE_TEXT:
      return sqlite3_bind_text (statement, column, value->text, -1, SQLITE_STATIC);
    default:
      return sqlite3_bind_null (statement, column);
    }
}

void
database_insert (Database *self, const char *table, const Value *values, size_t n_values)
{
  sqlite3_stmt *statement = insert_statement (self, table, n_values);

  for (size_t i = 0; i < n_values; i++)
    expect (self, bind (statement, (int)i + 1, &values[i]), SQLITE_OK);
  expect (self, sqlite3_step (statement), SQLITE_DONE);
  sqlite3_reset (statement);
}

Value
database_string (Database *self, const char *text)
{
  guint id = GPOINTER_TO_UINT (g_hash_table_lookup (self->string_ids, text));

  if (id == 0)
    {
      id = g_hash_table_size (self->string_ids) + 1;
      g_hash_table_insert (self->string_ids, g_strdup (text), GUINT_TO_POINTER (id));
      DB_INSERT (self, "STRING_IDS", DB_INT (id), DB_TEXT (text));
    }
  return DB_INT (id);
}
