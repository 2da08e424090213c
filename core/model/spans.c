/* Turns times and sizes that cannot be true into nulls, so that they spoil no later sum. */
#include "core/model/resolve.h"

#include "core/base/threads.h"
#include "core/model/block-layout.h"

gboolean
msp_time_is_duration (const char *column)
{
  return !g_str_has_suffix (column, "start_ns") && !g_str_equal (column, "launch_ns")
         && !g_str_equal (column, "release_ns");
}

typedef struct {
  gsize row_offset;
  gint64 lowest;
  gint64 highest;
} Bounds;

typedef struct {
  char *rows;
  gsize row_size;
  Bounds columns[MSP_BLOCK_MAX_COLUMNS];
  guint n_columns;
  gint64 cleared;
} Check;

static Bounds
describe_column (const MspColumnSchema *column)
{
  if (g_str_equal (column->detail, "bytes"))
    return (Bounds){ column->row_offset, -MSP_LARGEST_SIZE_BYTES, MSP_LARGEST_SIZE_BYTES };

  gint64 highest_ns =
      msp_time_is_duration (column->name) ? MSP_LONGEST_DUR_NS : MSP_LATEST_START_NS;

  /* Only an event's own length can never be negative: recorded differences sometimes are. */
  return (Bounds){ column->row_offset, g_str_has_suffix (column->name, "dur_ns") ? 0 : -highest_ns,
                   highest_ns };
}

static void
clear_some (gsize first, gsize end, gpointer check)
{
  Check *self = check;
  gint64 cleared = 0;

  for (gsize row = first; row < end; row++)
    for (guint i = 0; i < self->n_columns; i++)
      {
        const Bounds *column = &self->columns[i];
        gint64 *value = (void *)(self->rows + row * self->row_size + column->row_offset);

        if (*value != MSP_NULL_I64 && (*value < column->lowest || *value > column->highest))
          {
            *value = MSP_NULL_I64;
            cleared++;
          }
      }
  __atomic_fetch_add (&self->cleared, cleared, __ATOMIC_RELAXED);
}

static gint64
clear_impossible_values (const MspRows *rows, const MspTableSchema *schema, const char *unit)
{
  Check check = { rows->data, schema->row_size };

  for (guint i = 0; i < schema->n_columns; i++)
    if (g_str_equal (schema->columns[i].detail, unit))
      check.columns[check.n_columns++] = describe_column (&schema->columns[i]);
  if (check.n_columns > 0)
    msp_share_range ((gsize)rows->count, MSP_SHARED_ROWS, clear_some, &check);
  return check.cleared;
}

static void
clear_unit (MspDraft *self, const MspResolveContext *context, const char *unit, const char *code)
{
  for (int table = 0; table < MSP_N_TABLES; table++)
    {
      const MspTableSchema *schema = msp_table_schema (table);
      gint64 cleared = clear_impossible_values (&self->tables[table], schema, unit);

      if (cleared > 0)
        msp_diagnostics_add (
            context->diagnostics, MSP_DIAGNOSTIC_DAMAGE, code, context->source,
            MSP_FIELDS ({ "count", msp_int (cleared) }, { "table", msp_text (schema->name) }));
    }
}

void
msp_resolve_spans (MspDraft *self, const MspResolveContext *context)
{
  clear_unit (self, context, "ns", "model.impossible-time");
  clear_unit (self, context, "bytes", "model.impossible-size");
}
