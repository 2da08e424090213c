/* One timeline may hold several devices, each with processes of its own. */
#include "core/readers/ascend/trace.h"

/* The tables whose rows belong to the process that they came from. */
static const MspTableId owned_tables[MSP_N_OWNED_TABLES] = {
  MSP_TABLE_KERNELS, MSP_TABLE_COLLECTIVES,    MSP_TABLE_COLLECTIVE_TASKS,
  MSP_TABLE_STEPS,   MSP_TABLE_COUNTER_SERIES,
};

void
msp_trace_note_owner (MspTrace *self, const MspTraceProcess *process)
{
  gint32 row = (gint32)(process - (const MspTraceProcess *)(void *)self->processes->data);

  for (gsize i = 0; i < MSP_N_OWNED_TABLES; i++)
    while ((gint32)self->owners[i]->len < self->draft->tables[owned_tables[i]].count)
      g_array_append_val (self->owners[i], row);
}

static void
drop_unused_groups (MspDraft *draft)
{
  g_autofree gint32 *targets = msp_draft_row_numbers (draft, MSP_TABLE_COMM_GROUPS);

  for (gint32 i = 0; i < draft->comm_groups.count; i++)
    targets[i] = MSP_NO_ROW;
  for (gint32 i = 0; i < draft->collectives.count; i++)
    if (draft->collectives.rows[i].comm_group != MSP_NO_ROW)
      targets[draft->collectives.rows[i].comm_group] = draft->collectives.rows[i].comm_group;
  msp_draft_merge_rows (draft, MSP_TABLE_COMM_GROUPS, targets);
}

MspDraft *
msp_trace_copy_device (const MspTrace *self, gint32 device)
{
  MspDraft *copy = msp_draft_copy (self->draft);

  for (gsize i = 0; i < MSP_N_OWNED_TABLES; i++)
    {
      g_autofree gint32 *targets = msp_draft_row_numbers (copy, owned_tables[i]);

      for (guint row = 0; row < self->owners[i]->len; row++)
        {
          gint32 owner = msp_trace_device_of_process (&g_array_index (
              self->processes, MspTraceProcess, g_array_index (self->owners[i], gint32, row)));

          if (owner != MSP_NULL_I32 && owner != device)
            targets[row] = MSP_NO_ROW;
        }
      msp_draft_merge_rows (copy, owned_tables[i], targets);
    }
  msp_draft_drop_orphans (copy, MSP_TABLE_SYSTEM_COUNTERS, "series");
  drop_unused_groups (copy);
  return copy;
}

GArray *
msp_trace_list_devices (const MspTrace *self)
{
  g_autoptr (MspRowMap) seen = msp_row_map_new ();
  GArray *devices = g_array_new (FALSE, FALSE, sizeof (gint32));

  for (guint i = 0; i < self->processes->len; i++)
    {
      const MspTraceProcess *process = &g_array_index (self->processes, MspTraceProcess, i);
      gint32 device = msp_trace_device_of_process (process);

      if (process->kind == MSP_PROCESS_HARDWARE && msp_row_map_get (seen, device) == MSP_NO_ROW)
        {
          msp_row_map_set (seen, device, 0);
          g_array_append_val (devices, device);
        }
    }
  return devices;
}
