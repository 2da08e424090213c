#include "core/cli/plugin/variants.h"

#include "core/model/resolve.h"
#include "core/model/thaw.h"

#include <string.h>

#define ROWS_PER_NULL 5

/* Links to the row that a row is a part of; owners come first. */
static const struct {
  MspTableId table;
  const char *column;
  MspTableId owner;
} ownerships[] = {
  { MSP_TABLE_KERNEL_COUNTERS, "kernel", MSP_TABLE_KERNELS },
  { MSP_TABLE_COLLECTIVE_TASKS, "collective", MSP_TABLE_COLLECTIVES },
  { MSP_TABLE_PEER_WAITS, "collective", MSP_TABLE_COLLECTIVES },
  { MSP_TABLE_TRANSFERS, "collective", MSP_TABLE_COLLECTIVES },
  { MSP_TABLE_PACKETS, "transfer", MSP_TABLE_TRANSFERS },
  { MSP_TABLE_GROUP_MEMBERS, "comm_group", MSP_TABLE_COMM_GROUPS },
  { MSP_TABLE_SYSTEM_COUNTERS, "series", MSP_TABLE_COUNTER_SERIES },
  { MSP_TABLE_GRAPH_EDGES, "producer", MSP_TABLE_GRAPH_NODES },
  { MSP_TABLE_GRAPH_EDGES, "consumer", MSP_TABLE_GRAPH_NODES },
};

gboolean
msp_column_may_be_null (MspTableId table, guint column)
{
  const MspColumnSchema *schema = &msp_table_schema (table)->columns[column];

  for (gsize i = 0; i < G_N_ELEMENTS (ownerships); i++)
    if (ownerships[i].table == table && g_str_equal (ownerships[i].column, schema->name))
      return FALSE;
  /* A wait is listed only if its time and its peer within the group are known. */
  if (table == MSP_TABLE_PEER_WAITS)
    return g_str_equal (schema->name, "peer_rank");
  return schema->type != MSP_TYPE_ENUM && table != MSP_TABLE_METADATA;
}

MspTableSet
msp_tables_with_owners (MspTableSet tables)
{
  for (gsize i = G_N_ELEMENTS (ownerships); i-- > 0;)
    if (tables & MSP_TABLE_BIT (ownerships[i].table))
      tables |= MSP_TABLE_BIT (ownerships[i].owner);
  return tables;
}

static void
lose_tables (MspDraft *draft, MspTableSet tables)
{
  for (MspTableId table = 0; table < MSP_N_TABLES; table++)
    if (tables & MSP_TABLE_BIT (table))
      msp_draft_clear_table (draft, table);
  for (gsize i = 0; i < G_N_ELEMENTS (ownerships); i++)
    msp_draft_drop_orphans (draft, ownerships[i].table, ownerships[i].column);
}

/* Their number is odd, because two integer nulls add up to 0 and would hide each other. Rows
 * without a start come last. */
static void
scatter_nulls (MspDraft *draft, MspTableId table, guint column, guint profile_index)
{
  const MspColumnSchema *schema = &msp_table_schema (table)->columns[column];
  MspStridedColumn values = msp_draft_column (draft, table, schema->name);
  gint32 n_rows = draft->tables[table].count;
  gint32 count = profile_index == 0 ? n_rows : (n_rows / ROWS_PER_NULL) | 1;
  gboolean is_run = profile_index == 0 || g_str_equal (schema->name, "start_ns");

  for (gint32 i = 0; i < count && n_rows > 0; i++)
    {
      gint32 row =
          is_run ? n_rows - 1 - i : (i * ROWS_PER_NULL + (gint32)(column + profile_index)) % n_rows;

      msp_value_set_null (schema->type, &MSP_STRIDED (values, char, row));
    }
}

static void
add_nulls (MspDraft *draft, const MspVariant *variant, guint profile_index)
{
  for (MspTableId table = 0; table < MSP_N_PUBLIC_TABLES; table++)
    for (guint column = 0; column < msp_table_schema (table)->n_columns; column++)
      if ((variant->null_tables & MSP_TABLE_BIT (table)) && msp_column_may_be_null (table, column)
          && (variant->null_column == MSP_EVERY_COLUMN || variant->null_column == (int)column))
        scatter_nulls (draft, table, column, profile_index);
}

static MspDraft *
empty_draft_new (const MspProfile *profile)
{
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();
  MspDraft *draft = msp_draft_new ();

  msp_draft_resolve (draft, &(MspResolveContext){ profile->rank, profile->source, diagnostics });
  return draft;
}

MspModel *
msp_variant_make (const MspModel *model, const MspVariant *variant, GError **error)
{
  g_autoptr (MspModel) copy = msp_model_new (G_MAXINT32);
  guint count = variant->is_empty || variant->is_anonymous ? 1 : msp_model_profile_count (model);

  for (guint i = 0; i < count; i++)
    {
      MspProfile profile = *msp_model_profile (model, i);
      g_autoptr (MspDraft) draft =
          variant->is_empty ? empty_draft_new (&profile)
                            : msp_draft_from_block (msp_model_block (model, i), NULL, NULL);

      if (variant->is_anonymous)
        profile.rank = profile.device = MSP_NULL_I32;
      if (variant->lost_tables != 0 && !(variant->spares_some && i % 2 == 1))
        lose_tables (draft, variant->lost_tables);
      /* A lone profile is better spent on scattered nulls than on empty columns. */
      add_nulls (draft, variant, count > 1 ? i : 1);
      if (msp_model_add (copy, &profile, draft, error) == NULL)
        return NULL;
    }
  return msp_model_freeze (copy, error) ? g_steal_pointer (&copy) : NULL;
}
