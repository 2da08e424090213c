/* The connection: its schemas, and what keeps it to reading. */
#include "core/base/error.h"
#include "core/sql/functions.h"
#include "core/sql/table.h"
#include "core/sql/value-index.h"

#define MODULE_NAME "msprof"

static const char *const schema_names[MSP_N_SCHEMAS] = { "main", "baseline", "all_captures" };

static gboolean
is_among (const char *name, const char *const *names)
{
  for (; name != NULL && *names != NULL; names++)
    if (g_ascii_strcasecmp (name, *names) == 0)
      return TRUE;
  return FALSE;
}

static int
authorize (void *user_data, int action, const char *first, const char *second, const char *schema,
           const char *view)
{
  static const char *const unsafe_functions[] = { "load_extension", "fts3_tokenizer", NULL };
  static const char *const describing_pragmas[] = { "table_info", "table_list", NULL };

  (void)user_data, (void)schema, (void)view;
  switch (action)
    {
    case SQLITE_SELECT:
    case SQLITE_READ:
    case SQLITE_RECURSIVE:
      return SQLITE_OK;
    case SQLITE_FUNCTION:
      return is_among (second, unsafe_functions) ? SQLITE_DENY : SQLITE_OK;
    case SQLITE_PRAGMA:
      return is_among (first, describing_pragmas) ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_UPDATE:
      /* SQLite asks this when a table function such as json_each is first used. It refuses a real
       * update of that table by itself. */
      return g_strcmp0 (first, "sqlite_master") == 0 ? SQLITE_OK : SQLITE_DENY;
    default:
      return SQLITE_DENY;
    }
}

static char *
spell_setup (void)
{
  /* With the temporary store in memory, not even a large sort opens a file. */
  GString *text = g_string_new ("PRAGMA temp_store = MEMORY;");

  for (guint schema = MSP_SCHEMA_MAIN + 1; schema < MSP_N_SCHEMAS; schema++)
    g_string_append_printf (text, "ATTACH ':memory:' AS %s;", schema_names[schema]);
  g_string_append (text, "BEGIN;");
  for (guint schema = 0; schema < MSP_N_SCHEMAS; schema++)
    for (guint table = 0; table < MSP_SQL_N_TABLES; table++)
      g_string_append_printf (text, "CREATE VIRTUAL TABLE %s.%s USING " MODULE_NAME " (%u, %u);",
                              schema_names[schema], msp_sql_table_name (table), schema, table);
  g_string_append (text, "COMMIT; PRAGMA query_only = ON;");
  return g_string_free (text, FALSE);
}

MspSql *
msp_sql_new (GError **error)
{
  static const char *kept_modules[] = { "json_each", "json_tree", NULL };
  g_autoptr (MspSql) self = g_new0 (MspSql, 1);
  g_autofree char *setup = spell_setup ();

  self->indexes = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify)msp_value_index_free);
  if (sqlite3_open_v2 (":memory:", &self->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)
          != SQLITE_OK
      || sqlite3_drop_modules (self->db, kept_modules) != SQLITE_OK
      || sqlite3_create_module (self->db, MODULE_NAME, &msp_sql_module, self) != SQLITE_OK
      || msp_sql_add_functions (self->db) != SQLITE_OK
      || sqlite3_exec (self->db, setup, NULL, NULL, NULL) != SQLITE_OK)
    {
      g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE, "SQLite could not be set up: %s",
                   sqlite3_errmsg (self->db));
      return NULL;
    }

  /* Else a misspelt "column" would be taken for a text, and the query would quietly go wrong. */
  sqlite3_db_config (self->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
  sqlite3_db_config (self->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config (self->db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
  sqlite3_set_authorizer (self->db, authorize, NULL);
  return g_steal_pointer (&self);
}

void
msp_sql_free (MspSql *self)
{
  sqlite3_close (self->db);
  g_hash_table_unref (self->indexes);
  g_free (self);
}

static void
show (MspSql *self, const MspModel *model, MspSqlRange plain, MspSqlRange baseline, MspSqlRange all)
{
  self->model = model;
  self->profiles[MSP_SCHEMA_MAIN] = plain;
  self->profiles[MSP_SCHEMA_BASELINE] = baseline;
  self->profiles[MSP_SCHEMA_ALL] = all;
  g_hash_table_remove_all (self->indexes);
}

void
msp_sql_show_profiles (MspSql *self, const MspModel *model, guint n_profiles)
{
  guint n_with_role = MIN (n_profiles, msp_model_profile_count (model));
  guint n_targets = 0;

  while (n_targets < n_with_role && msp_model_profile (model, n_targets)->role == MSP_ROLE_TARGET)
    n_targets++;
  show (self, model, (MspSqlRange){ 0, n_targets }, (MspSqlRange){ n_targets, n_with_role },
        (MspSqlRange){ 0, n_profiles });
}

void
msp_sql_show_profile (MspSql *self, const MspModel *model, guint index)
{
  MspSqlRange one = { index, index + 1 };

  show (self, model, one, (MspSqlRange){ 0 }, one);
}

gboolean
msp_sql_is_complete (const char *text)
{
  return sqlite3_complete (text) != 0;
}
