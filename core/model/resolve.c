#include "core/model/resolve.h"

#include "core/model/sort.h"

void
msp_draft_resolve (MspDraft *self, const MspResolveContext *context)
{
  msp_resolve_spans (self, context);
  msp_resolve_kernel_kinds (self);
  msp_resolve_counters (self, context);
  msp_resolve_cube_use (self);
  msp_note_fused_communication (self, context);
  msp_resolve_collectives (self);
  msp_resolve_groups (self, context->rank);

  for (int table = 0; table < MSP_N_TABLES; table++)
    if (msp_table_has_start (table))
      msp_draft_sort (self, table);

  msp_resolve_host_tree (self);
  msp_resolve_launches (self);
  msp_resolve_collective_calls (self);
  msp_resolve_waits (self);
  msp_resolve_steps (self);
  msp_resolve_breakdown (self, context);
  msp_resolve_ledger (self);
}
