/* --steps. */
#include "core/model/resolve.h"

static void
drop_other_step_ids (MspDraft *self, MspTableId table, const MspIdSet *steps)
{
  MspStridedColumn ids = msp_draft_column (self, table, "step");
  g_autofree gint32 *targets = msp_draft_row_numbers (self, table);

  for (gint32 row = 0; ids.first != NULL && row < self->tables[table].count; row++)
    if (!msp_id_set_contains (steps, MSP_STRIDED (ids, gint32, row)))
      targets[row] = MSP_NO_ROW;
  msp_draft_merge_rows (self, table, targets);
}

void
msp_draft_keep_steps (MspDraft *self, const MspIdSet *steps)
{
  /* Blocks allocated earlier still fill the memory, so allocations stay. */
  for (int table = 0; table < MSP_N_TABLES; table++)
    if (table != MSP_TABLE_ALLOCATIONS)
      drop_other_step_ids (self, table, steps);

  msp_draft_drop_orphans (self, MSP_TABLE_KERNEL_COUNTERS, "kernel");
  msp_draft_drop_orphans (self, MSP_TABLE_COLLECTIVE_TASKS, "collective");
  msp_draft_drop_orphans (self, MSP_TABLE_PEER_WAITS, "collective");
  msp_draft_drop_orphans (self, MSP_TABLE_TRANSFERS, "collective");
  msp_draft_drop_orphans (self, MSP_TABLE_PACKETS, "transfer");
}
