#include "core/host/merge.h"

#include "core/host/charts.h"
#include "core/host/result-table.h"

static void
move_items (GPtrArray *to, GPtrArray *from)
{
  gsize count;
  g_autofree gpointer *items = g_ptr_array_steal (from, &count);

  for (gsize i = 0; i < count; i++)
    g_ptr_array_add (to, items[i]);
}

void
msp_merge_items (MspOutcome *outcome, MspOutcome *const *calls, guint n_calls)
{
  for (guint i = 0; i < n_calls; i++)
    if (calls[i] != NULL)
      {
        move_items (outcome->findings, calls[i]->findings);
        move_items (outcome->notes, calls[i]->notes);
        move_items (outcome->exports, calls[i]->exports);
        move_items (outcome->storage, calls[i]->storage);
      }
}

/* For each name in order of first use, the list of the report tables that have it. */
static GPtrArray *
group_report_tables (MspOutcome *const *calls, guint n_calls)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func ((GDestroyNotify)g_ptr_array_unref);
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < n_calls; i++)
    for (guint j = 0; calls[i] != NULL && j < calls[i]->tables->len; j++)
      {
        MspResultTable *table = calls[i]->tables->pdata[j];
        GPtrArray *parts = g_hash_table_lookup (by_name, table->name);

        if (!(table->flags & MSP_TABLE_IN_REPORT))
          continue;
        if (parts == NULL)
          {
            parts = g_ptr_array_new ();
            g_ptr_array_add (groups, parts);
            g_hash_table_insert (by_name, (gpointer)table->name, parts);
          }
        g_ptr_array_add (parts, table);
      }
  return groups;
}

static MspResultTable *
join_parts (const GPtrArray *parts, MspSpill *spill, GError **error)
{
  g_autoptr (MspResultTable) joined = msp_result_tables_join (parts, error);

  if (joined == NULL || parts->len == 1)
    return g_steal_pointer (&joined);

  g_autoptr (GVariant) kept = msp_spill_keep (spill, msp_result_table_message (joined));

  return kept == msp_result_table_message (joined) ? g_steal_pointer (&joined)
                                                   : msp_result_table_new (kept, error);
}

gboolean
msp_merge_tables (MspOutcome *outcome, MspOutcome *const *calls, guint n_calls, MspSpill *spill,
                  GError **error)
{
  g_autoptr (GPtrArray) groups = group_report_tables (calls, n_calls);

  for (guint i = 0; i < groups->len; i++)
    {
      MspResultTable *table = join_parts (groups->pdata[i], spill, error);

      if (table == NULL)
        return FALSE;
      g_ptr_array_add (outcome->tables, table);
    }
  for (guint i = 0; i < n_calls; i++)
    if (calls[i] != NULL)
      move_items (outcome->charts, calls[i]->charts);
  return msp_charts_settle (outcome, error);
}
