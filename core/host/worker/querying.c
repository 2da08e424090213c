/* SQL for plugins. SQLite is set up at a worker's first query, so the others never pay for it. */
#include "core/base/error.h"
#include "core/host/result-table.h"
#include "core/host/worker/call.h"
#include "core/host/worker/link.h"
#include "core/host/worker/sized.h"

#include <sqlite3.h>
#include <string.h>

/* A query gets shares of the call's limits, so that it is stopped before the analyzer is. */
#define SHARE_OF_TIME_LEFT 0.5
#define SHARE_OF_MEMORY_FOR_SQLITE 0.25
#define SHARE_OF_MEMORY_FOR_ROWS 0.125

typedef struct {
  MspQueryResult result;
  char *error;
} Answer;

/* Rows wait here until the last has been seen, since only then are the columns' types known. */
typedef struct {
  GArray *cells; /* MspCell, row after row */
  GStringChunk *texts;
  guint64 size_bytes;
  MspColumnSpec *columns;
  guint n_columns;
} Rows;

static void
answer_free (gpointer data)
{
  Answer *answer = data;

  g_free (answer->error);
  g_free (answer);
}

static void
rows_clear (Rows *self)
{
  g_array_unref (self->cells);
  g_string_chunk_free (self->texts);
  g_free (self->columns);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rows, rows_clear)

static MspType
wider_type (MspType a, MspType b)
{
  G_STATIC_ASSERT (MSP_TYPE_NULL < MSP_TYPE_I64 && MSP_TYPE_I64 < MSP_TYPE_F64
                   && MSP_TYPE_F64 < MSP_TYPE_TEXT);
  return MAX (a, b);
}

static void
rows_add (Rows *self, const MspQuery *query)
{
  for (guint column = 0; column < self->n_columns; column++)
    {
      MspCell cell = msp_query_cell (query, column);

      self->size_bytes += sizeof cell;
      if (cell.type == MSP_TYPE_TEXT)
        {
          self->size_bytes += strlen (cell.as.text) + 1;
          cell.as.text = g_string_chunk_insert (self->texts, cell.as.text);
        }
      self->columns[column].type = wider_type (self->columns[column].type, cell.type);
      g_array_append_val (self->cells, cell);
    }
}

static MspCell
number_as_text (Rows *self, MspCell number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (number.type == MSP_TYPE_I64)
    g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, number.as.integer);
  else
    g_ascii_formatd (text, sizeof text, "%.15g", number.as.real);
  return msp_text (g_string_chunk_insert (self->texts, text));
}

static MspResultTable *
rows_to_table (Rows *self, const MspQuery *query, GError **error)
{
  for (guint column = 0; column < self->n_columns; column++)
    {
      MspColumnSpec *spec = &self->columns[column];

      spec->name = msp_query_column_name (query, column);
      if (spec->type == MSP_TYPE_NULL)
        spec->type = wider_type (MSP_TYPE_I64, msp_query_column_type (query, column));
    }

  g_autoptr (MspTableBuilder) builder =
      msp_table_builder_new ("query", 0, self->columns, self->n_columns);

  for (guint first = 0; first < self->cells->len; first += self->n_columns)
    {
      MspCell *row = &g_array_index (self->cells, MspCell, first);

      for (guint column = 0; column < self->n_columns; column++)
        if (self->columns[column].type == MSP_TYPE_TEXT && row[column].type != MSP_TYPE_TEXT
            && row[column].type != MSP_TYPE_NULL)
          row[column] = number_as_text (self, row[column]);
      if (!msp_table_builder_add_row (builder, row, self->n_columns, error))
        return NULL;
    }

  g_autoptr (GVariant) message = msp_table_builder_end (builder, error);

  return message != NULL ? msp_result_table_new (message, error) : NULL;
}

static gboolean
is_past (gpointer deadline_us)
{
  return g_get_monotonic_time () > *(const gint64 *)deadline_us;
}

static gboolean
collect_rows (const MspCall *call, MspQuery *query, double wanted_limit_s, Rows *rows,
              GError **error)
{
  gint64 start_us = g_get_monotonic_time ();
  double left_s = call->time_limit_s - (double)(start_us - call->start_us) / G_USEC_PER_SEC;
  double most_s = CLAMP (left_s * SHARE_OF_TIME_LEFT, 0, G_MAXINT32);
  double limit_s = wanted_limit_s > 0 ? MIN (wanted_limit_s, most_s) : most_s;
  gint64 deadline_us = start_us + (gint64)(limit_s * G_USEC_PER_SEC);
  double most_bytes = MIN ((double)call->memory_limit_bytes * SHARE_OF_MEMORY_FOR_ROWS, G_MAXINT32);
  g_autoptr (GError) cause = NULL;

  msp_query_set_stop (query, is_past, &deadline_us);
  while ((double)rows->size_bytes <= most_bytes && msp_query_next (query, &cause))
    rows_add (rows, query);
  msp_query_set_stop (query, NULL, NULL);

  if ((double)rows->size_bytes > most_bytes)
    g_set_error (error, MSP_ERROR, MSP_ERROR_LIMIT, "its result grew past %.0f MiB",
                 most_bytes / (1 << 20));
  else if (g_error_matches (cause, MSP_ERROR, MSP_ERROR_LIMIT) && is_past (&deadline_us))
    g_set_error (error, MSP_ERROR, MSP_ERROR_LIMIT, "it ran for longer than %.3g s", limit_s);
  else if (cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  else
    return TRUE;
  return FALSE;
}

static MspSql *
open_sql (MspCall *call, GError **error)
{
  MspSession *session = call->session;

  if (session->sql == NULL && (session->sql = msp_sql_new (error)) == NULL)
    return NULL;
  if (call->answers->len > 1)
    return session->sql;
  if (call->profile_index == MSP_FROM_REDUCE)
    msp_sql_show_profiles (session->sql, session->model, session->n_profiles);
  else
    msp_sql_show_profile (session->sql, session->model, call->profile_index);
  return session->sql;
}

static MspQuery *
prepare_only_statement (MspSql *sql, const char *text, GError **error)
{
  GError *cause = NULL;
  g_autoptr (MspQuery) query = msp_sql_prepare (sql, &text, &cause);
  g_autoptr (MspQuery) second = query != NULL ? msp_sql_prepare (sql, &text, &cause) : NULL;

  if (cause != NULL)
    g_propagate_error (error, cause);
  else if (query == NULL || second != NULL)
    g_set_error_literal (error, MSP_ERROR, MSP_ERROR_USAGE, "a query is exactly one statement");
  else
    return g_steal_pointer (&query);
  return NULL;
}

static gboolean
check_tables (MspCall *call, const MspQuery *query, GError **error)
{
  MspTableSet undeclared = msp_query_tables (query) & ~call->session->tables;

  if (undeclared == 0)
    return TRUE;
  msp_reading_note_undeclared (call, g_bit_nth_lsf (undeclared, -1));
  g_set_error (error, MSP_ERROR, MSP_ERROR_USAGE,
               "the table %s is not declared; add it to %s." MSP_EXTRA_TABLES_KEY,
               msp_table_schema (g_bit_nth_lsf (undeclared, -1))->name,
               call->session->analyzer.name);
  return FALSE;
}

static MspResultTable *
run_query (MspCall *call, const MspQuerySpec *spec, GError **error)
{
  MspSql *sql = open_sql (call, error);
  g_autoptr (MspQuery) query = sql != NULL ? prepare_only_statement (sql, spec->text, error) : NULL;

  if (query == NULL || !check_tables (call, query, error)
      || !msp_query_bind (query, spec->parameters, spec->n_parameters, error))
    return NULL;

  guint n_columns = msp_query_column_count (query);
  g_auto (Rows) rows = { g_array_new (FALSE, FALSE, sizeof (MspCell)), g_string_chunk_new (4096), 0,
                         g_new0 (MspColumnSpec, n_columns), n_columns };

  if (!collect_rows (call, query, spec->time_limit_s, &rows, error))
    return NULL;
  return rows_to_table (&rows, query, error);
}

static const MspQueryResult *
query (MspRun *run, const MspQuerySpec *given)
{
  MspCall *call = msp_call_of (run);
  g_autoptr (GError) error = NULL;
  MspQuerySpec spec;

  msp_copy_sized (&spec, sizeof spec, given, "MspQuerySpec", MSP_MESSAGE_MISUSED);
  if (spec.text == NULL)
    msp_misuse ("query: it needs a text");
  msp_check_fields (spec.parameters, spec.n_parameters, "query");

  Answer *answer = g_new0 (Answer, 1);

  g_ptr_array_add (call->answers, answer);

  /* The limit is the whole process's, and the plugin may use SQLite for itself. */
  sqlite3_int64 old_limit = sqlite3_hard_heap_limit64 (
      sqlite3_memory_used ()
      + (sqlite3_int64)((double)call->memory_limit_bytes * SHARE_OF_MEMORY_FOR_SQLITE));
  MspResultTable *table = run_query (call, &spec, &error);
  g_autofree char *key = g_strdup_printf ("query %u", call->answers->len);

  sqlite3_hard_heap_limit64 (old_limit);
  sqlite3_soft_heap_limit64 (old_limit);
  answer->error = error != NULL ? g_utf8_make_valid (error->message, -1) : NULL;
  answer->result = (MspQueryResult){
    .struct_size = sizeof (MspQueryResult),
    .table = table != NULL ? msp_reading_lend (call, key, table) : NULL,
    .error = answer->error,
  };
  return &answer->result;
}

void
msp_querying_install (MspHost *host)
{
  host->query = query;
}

void
msp_querying_begin (MspCall *call)
{
  call->start_us = g_get_monotonic_time ();
  call->answers = g_ptr_array_new_with_free_func (answer_free);
}

void
msp_querying_end (MspCall *call)
{
  g_ptr_array_unref (call->answers);
}
