#include "core/report/trace-choice.h"

#include <math.h>

Rows
msp_trace_rows (const MspTrace *self, const Process *process, MspTableId table)
{
  const MspBlock *block = process->block;

  return (Rows){
    .trace = self,
    .process = process,
    .table = table,
    .count = msp_block_row_count (block, table),
    .start_ns = msp_block_values (block, table, "start_ns"),
    .dur_ns = msp_block_values (block, table, "dur_ns"),
    .step = table != MSP_TABLE_PEER_WAITS ? msp_block_values (block, table, "step") : NULL,
  };
}

gboolean
msp_trace_has_row (const Rows *rows, guint64 row)
{
  const GArray *windows = rows->process->windows;
  gint64 start_ns = rows->start_ns[row];

  if (start_ns == MSP_NULL_I64 || rows->trace->steps == NULL)
    return start_ns != MSP_NULL_I64;
  if (rows->step != NULL && rows->step[row] != MSP_NULL_I32)
    return msp_id_set_contains (rows->trace->steps, rows->step[row]);
  for (guint i = 0; i < windows->len; i++)
    if (start_ns >= g_array_index (windows, Window, i).start_ns
        && start_ns < g_array_index (windows, Window, i).device_end_ns)
      return TRUE;
  return FALSE;
}

static void
find_windows (const MspTrace *self, Process *process)
{
  Rows steps = msp_trace_rows (self, process, MSP_TABLE_STEPS);
  const gint64 *device_start_ns = values_of (&steps, "device_start_ns");
  const gint64 *device_dur_ns = values_of (&steps, "device_dur_ns");

  for (guint64 row = 0; row < steps.count; row++)
    {
      if (steps.start_ns[row] == MSP_NULL_I64
          || !msp_id_set_contains (self->steps, steps.step[row]))
        continue;

      gint64 end_ns = steps.start_ns[row] + duration_of (&steps, row);
      Window window = { steps.step[row], steps.start_ns[row], end_ns,
                        MAX (end_ns, device_start_ns[row] + MAX (device_dur_ns[row], 0)) };

      g_array_append_val (process->windows, window);
    }
}

static MspCell
cell_by_name (const MspResultTable *table, guint64 row, const char *name)
{
  for (guint i = 0; i < table->n_columns; i++)
    if (g_str_equal (table->columns[i].name, name))
      return msp_result_table_cell (table, row, i);
  return msp_null ();
}

/* From an analyzer's table `clocks`, as the cluster analyzer writes it. */
static void
find_clock (const MspReport *report, Process *process)
{
  for (guint i = 0; i < report->plugins->len; i++)
    {
      const MspReportPlugin *plugin = report->plugins->pdata[i];
      const MspResultTable *clocks = msp_outcome_find_table (plugin->outcome, "clocks");

      for (guint64 row = 0; clocks != NULL && row < clocks->n_rows; row++)
        {
          MspCell rank = cell_by_name (clocks, row, "rank");

          if (rank.type != MSP_TYPE_I64 || rank.as.integer != process->profile->rank)
            continue;

          MspCell offset_us = cell_by_name (clocks, row, "offset_us");

          if (offset_us.type != MSP_TYPE_F64 || !isfinite (offset_us.as.real))
            continue;
          process->offset_ns = llround (offset_us.as.real * 1e3);
          process->reference_rank = cell_by_name (clocks, row, "reference_rank");
          return;
        }
    }
}

/* On the shared clock; G_MAXINT64 if nothing is chosen. */
static gint64
find_first_ns (const MspTrace *self, const Process *process)
{
  static const MspTableId tables[] = { MSP_TABLE_STEPS, MSP_TABLE_KERNELS, MSP_TABLE_HOST_EVENTS,
                                       MSP_TABLE_MARKERS, MSP_TABLE_PEER_WAITS };
  gint64 first_ns = G_MAXINT64;

  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      Rows rows = msp_trace_rows (self, process, tables[i]);

      for (guint64 row = 0; row < rows.count; row++)
        if (msp_trace_has_row (&rows, row))
          first_ns = MIN (first_ns, rows.start_ns[row] - process->offset_ns);
    }
  return first_ns;
}

static void
process_clear (gpointer process)
{
  g_array_unref (((Process *)process)->windows);
}

MspTrace *
msp_trace_new (const MspReport *report, const MspIdSet *ranks, const MspIdSet *steps)
{
  g_autoptr (MspTrace) self = g_new0 (MspTrace, 1);

  *self = (MspTrace){ report, steps, g_array_new (FALSE, FALSE, sizeof (Process)), G_MAXINT64 };
  g_array_set_clear_func (self->processes, process_clear);
  for (guint i = 0; i < report->profiles->len; i++)
    {
      const MspReportProfile *item = report->profiles->pdata[i];

      if (item->profile->role != MSP_ROLE_TARGET
          || !msp_id_set_contains (ranks, item->profile->rank))
        continue;

      Process process = { item->profile, msp_model_block (report->model, item->profile->index),
                          g_array_new (FALSE, FALSE, sizeof (Window)) };

      find_windows (self, &process);
      find_clock (report, &process);
      g_array_append_val (self->processes, process);

      gint64 first_ns = find_first_ns (self, &process);

      self->zero_ns = MIN (self->zero_ns, first_ns);
    }
  return self->zero_ns != G_MAXINT64 ? g_steal_pointer (&self) : NULL;
}

void
msp_trace_free (MspTrace *self)
{
  g_array_unref (self->processes);
  g_free (self);
}

gboolean
msp_trace_is_aligned (const MspTrace *self)
{
  const Process *processes = &g_array_index (self->processes, Process, 0);

  for (guint i = 1; i < self->processes->len; i++)
    if (processes[0].reference_rank.type != MSP_TYPE_I64
        || processes[i].reference_rank.type != MSP_TYPE_I64
        || processes[i].reference_rank.as.integer != processes[0].reference_rank.as.integer)
      return FALSE;
  return TRUE;
}
