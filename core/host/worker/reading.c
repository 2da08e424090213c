#include "core/host/result-table.h"
#include "core/host/worker/call.h"
#include "core/host/worker/link.h"

#include <string.h>

enum {
  FETCHED_IN_MEMORY_BYTES = 16 << 20, /* a fetched table stays valid until reduce returns */
};

/* A table of the model, or a result. */
struct MspTable {
  const MspBlock *block;
  MspTableId id;
  const MspTable *earlier_model_table;
  MspResultTable *result;
  MspStrings strings;
};

static void
table_free (gpointer data)
{
  MspTable *table = data;

  if (table != NULL)
    g_clear_pointer (&table->result, msp_result_table_unref);
  g_free (table);
}

static uint32_t
profile_count (MspRun *run)
{
  return msp_call_of (run)->session->n_profiles;
}

static const MspProfile *
profile_at (MspRun *run, uint32_t index)
{
  return index < profile_count (run) ? msp_model_profile (msp_call_of (run)->session->model, index)
                                     : NULL;
}

const MspBlock *
msp_reading_open_block (MspCall *call, const MspProfile *profile, MspTableSet tables,
                        const char *function)
{
  if (profile == NULL || profile->index >= call->session->n_profiles)
    msp_misuse ("%s: it needs a profile of this run", function);
  if (call->profile_index != MSP_FROM_REDUCE && profile->index != call->profile_index)
    msp_misuse ("%s: map may open only the profile that it was given", function);
  return msp_model_block_with (call->session->model, profile->index, tables);
}

static void
note_if_checking (MspCall *call, const char *code, const char *name)
{
  g_autoptr (GVariant) section =
      g_variant_lookup_value (call->session->config, "host", G_VARIANT_TYPE_VARDICT);
  MspNote note = { sizeof note, .code = code, .message = name };

  if (section != NULL && g_variant_lookup (section, MSP_IS_CHECKING_KEY, "b", NULL))
    call->run.host->add_note (&call->run, &note);
}

void
msp_reading_note_undeclared (MspCall *call, MspTableId table)
{
  note_if_checking (call, MSP_UNDECLARED_TABLE_NOTE, msp_table_schema (table)->name);
}

static const MspTable *
model_table (MspRun *run, const MspProfile *profile, const char *name)
{
  MspCall *call = msp_call_of (run);

  if (name == NULL)
    msp_misuse ("model_table: it needs a name");

  int id = msp_table_find_public (name);

  if (id >= 0 && !(call->session->tables & MSP_TABLE_BIT (id)))
    msp_reading_note_undeclared (call, id);

  MspTableSet wanted = id >= 0 ? call->session->tables & MSP_TABLE_BIT (id) : 0;
  const MspBlock *block = msp_reading_open_block (call, profile, wanted, "model_table");

  if (wanted == 0)
    return NULL;

  g_autofree char *key = g_strdup_printf ("model %u %d", profile->index, id);
  MspTable *table = g_hash_table_lookup (call->tables, key);

  if (table == NULL)
    {
      table = g_new (MspTable, 1);
      *table = (MspTable){ block, id, call->last_model_table, NULL, msp_block_strings (block) };
      call->last_model_table = table;
      g_hash_table_insert (call->tables, g_steal_pointer (&key), table);
    }
  return table;
}

const MspTable *
msp_reading_lend (MspCall *call, const char *key, MspResultTable *result)
{
  MspTable *table = g_new (MspTable, 1);

  *table = (MspTable){ .result = result, .strings = result->strings };
  g_hash_table_insert (call->tables, g_strdup (key), table);
  return table;
}

static gboolean
may_read_results (const MspAnalyzer *reader, const char *analyzer)
{
  return analyzer == NULL || g_str_equal (analyzer, reader->name)
         || (reader->needed_analyzers != NULL
             && g_strv_contains (reader->needed_analyzers, analyzer))
         || (reader->optional_analyzers != NULL
             && g_strv_contains (reader->optional_analyzers, analyzer));
}

/* Results are fetched when asked for, so reduce pays only for those that it reads. */
static const MspTable *
result_table (MspRun *run, const char *analyzer, uint32_t profile_index, const char *name)
{
  MspCall *call = msp_call_of (run);

  if (call->profile_index != MSP_FROM_REDUCE)
    msp_misuse ("result_table: only reduce may read results");
  if (name == NULL)
    msp_misuse ("result_table: it needs a name");

  g_autofree char *key =
      g_strdup_printf ("result %s %u %s", analyzer != NULL ? analyzer : "", profile_index, name);
  gpointer known;
  MspMessageKind kind;

  if (g_hash_table_lookup_extended (call->tables, key, NULL, &known))
    return known;
  if (!may_read_results (&call->session->analyzer, analyzer))
    note_if_checking (call, MSP_UNDECLARED_ANALYZER_NOTE, analyzer);
  msp_link_send (MSP_MESSAGE_FETCH, g_variant_new ("(@su@s)", msp_wire_text (analyzer),
                                                   profile_index, msp_wire_text (name)));

  g_autoptr (GVariant) answer = msp_link_receive (&kind);

  if (kind == MSP_MESSAGE_TABLE)
    {
      g_autoptr (GVariant) kept = msp_spill_keep (call->spill, answer);

      return msp_reading_lend (call, key, msp_result_table_new (kept, NULL));
    }
  g_hash_table_insert (call->tables, g_steal_pointer (&key), NULL);
  return NULL;
}

static void
check_table (const MspTable *table, const char *function)
{
  if (table == NULL)
    msp_misuse ("%s: the table is NULL; was it declared?", function);
}

static uint64_t
row_count (const MspTable *table)
{
  check_table (table, "row_count");
  return table->result != NULL ? table->result->n_rows
                               : msp_block_row_count (table->block, table->id);
}

static const MspStrings *
strings (const MspTable *table)
{
  check_table (table, "strings");
  return &table->strings;
}

static guint
column_count (const MspTable *table)
{
  return table->result != NULL ? table->result->n_columns : msp_table_schema (table->id)->n_columns;
}

static MspColumn
result_column (const MspResultTable *result, guint position)
{
  const MspColumnSpec *spec = &result->columns[position];
  MspColumn column = { sizeof column, spec->type == MSP_TYPE_BOOL ? MSP_TYPE_I64 : spec->type,
                       spec->name, result->values[position] };

  for (guint64 row = 0; row < result->n_rows && !column.has_values; row++)
    column.has_values = msp_result_table_cell (result, row, position).type != MSP_TYPE_NULL;
  return column;
}

static int
column_at (const MspTable *table, uint32_t position, MspColumn *column)
{
  check_table (table, "column");
  if (column == NULL || column->struct_size < 2 * sizeof (guint32))
    msp_misuse ("column: set struct_size to sizeof (MspColumn)");
  if (position >= column_count (table))
    return 0;

  MspColumn found = table->result != NULL ? result_column (table->result, position)
                                          : msp_block_column (table->block, table->id, position);

  found.struct_size = column->struct_size;
  memcpy (column, &found, MIN (column->struct_size, sizeof found));
  return 1;
}

static int
column_named (const MspTable *table, const char *name, MspColumn *column)
{
  guint position = 0;

  check_table (table, "column");
  if (name == NULL)
    msp_misuse ("column: it needs a name");
  if (table->result == NULL)
    return column_at (table, (guint32)msp_table_find_column (table->id, name), column);
  while (position < column_count (table)
         && strcmp (table->result->columns[position].name, name) != 0)
    position++;
  return column_at (table, position, column);
}

static gboolean
lies_in (const void *address, const void *start, guint64 size_bytes)
{
  return (guintptr)address - (guintptr)start < size_bytes;
}

gboolean
msp_reading_is_model_address (const MspCall *call, const void *address)
{
  for (const MspTable *table = call->last_model_table; table != NULL;
       table = table->earlier_model_table)
    {
      const MspStrings *texts = &table->strings;
      const char *last_text = msp_string (texts, texts->count - 1);

      if (lies_in (address, texts->offsets, texts->count * sizeof (guint32))
          || lies_in (address, texts->bytes,
                      (gsize)(last_text - texts->bytes) + strlen (last_text) + 1))
        return TRUE;
      for (guint i = 0; i < column_count (table); i++)
        {
          MspColumn column = msp_block_column (table->block, table->id, i);

          if (lies_in (address, column.values, row_count (table) * msp_type_size (column.type)))
            return TRUE;
        }
    }
  return FALSE;
}

void
msp_reading_install (MspHost *host)
{
  host->profile_count = profile_count;
  host->profile = profile_at;
  host->model_table = model_table;
  host->result_table = result_table;
  host->row_count = row_count;
  host->strings = strings;
  host->column = column_named;
  host->column_at = column_at;
}

void
msp_reading_begin (MspCall *call)
{
  call->tables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, table_free);
  call->spill = msp_spill_new (FETCHED_IN_MEMORY_BYTES);
}

void
msp_reading_end (MspCall *call)
{
  call->last_model_table = NULL;
  g_hash_table_unref (call->tables);
  msp_spill_free (call->spill);
}
