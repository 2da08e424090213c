/* Turns times that cannot be true into nulls, which also keeps all later sums from overflowing. */
#include "core/model/resolve.h"

gboolean
msp_time_is_duration (const char *column)
{
  return !g_str_has_suffix (column, "start_ns") && !g_str_equal (column, "launch_ns")
         && !g_str_equal (column, "release_ns");
}

static gint64
clear_impossible_values (MspRows *rows, const MspTableSchema *schema, const MspColumnSchema *column)
{
  gint64 highest_ns =
      msp_time_is_duration (column->name) ? MSP_LONGEST_DUR_NS : MSP_LATEST_START_NS;
  /* Only an event's own length can never be negative: recorded differences sometimes are. */
  gint64 lowest_ns = g_str_has_suffix (column->name, "dur_ns") ? 0 : -highest_ns;
  gint64 cleared = 0;

  for (gsize row = 0; row < (gsize)rows->count; row++)
    {
      gint64 *value = (void *)((char *)rows->data + row * schema->row_size + column->row_offset);

      if (*value != MSP_NULL_I64 && (*value < lowest_ns || *value > highest_ns))
        {
          *value = MSP_NULL_I64;
          cleared++;
        }
    }
  return cleared;
}

void
msp_resolve_spans (MspDraft *self, const MspResolveContext *context)
{
  for (int table = 0; table < MSP_N_TABLES; table++)
    {
      const MspTableSchema *schema = msp_table_schema (table);
      gint64 cleared = 0;

      for (guint i = 0; i < schema->n_columns; i++)
        if (g_str_equal (schema->columns[i].detail, "ns"))
          cleared += clear_impossible_values (&self->tables[table], schema, &schema->columns[i]);
      if (cleared > 0)
        msp_diagnostics_add (
            context->diagnostics, MSP_DIAGNOSTIC_DAMAGE, "model.impossible-time", context->source,
            MSP_FIELDS ({ "count", msp_int (cleared) }, { "table", msp_text (schema->name) }));
    }
}
