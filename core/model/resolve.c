#include "core/model/resolve.h"

#include "core/base/threads.h"
#include "core/model/sort.h"

/* Nothing links to these, and only the steps are found for them. */
static const MspTableId sample_tables[] = { MSP_TABLE_SYSTEM_COUNTERS, MSP_TABLE_MEMORY_SAMPLES };

typedef struct {
  MspDraft *draft;
  const MspResolveContext *context;
} Resolving;

static gboolean
holds_samples (MspTableId table)
{
  for (gsize i = 0; i < G_N_ELEMENTS (sample_tables); i++)
    if (sample_tables[i] == table)
      return TRUE;
  return FALSE;
}

static void
resolve_events (MspDraft *self, const MspResolveContext *context)
{
  msp_resolve_kernel_kinds (self);
  msp_resolve_counters (self, context);
  msp_resolve_cube_use (self);
  msp_note_fused_communication (self, context);
  msp_resolve_collectives (self);
  msp_resolve_groups (self, context->rank);

  for (int table = 0; table < MSP_N_TABLES; table++)
    if (msp_table_has_start (table) && !holds_samples (table))
      msp_draft_sort (self, table);

  msp_resolve_host_tree (self);
  msp_resolve_launches (self);
  msp_resolve_collective_calls (self);
  msp_resolve_waits (self);
}

/* The first part is the events, and each other a table of samples. */
static void
resolve_parts (gsize first, gsize end, gpointer resolving)
{
  const Resolving *self = resolving;

  if (first == 0)
    resolve_events (self->draft, self->context);
  for (gsize i = 0; i < G_N_ELEMENTS (sample_tables); i++)
    if (first <= i + 1 && i + 1 < end)
      msp_draft_sort (self->draft, sample_tables[i]);
}

static void
forget_unrecorded_parts (MspDraft *self)
{
  const char *lacking = msp_draft_get_metadata (self, MSP_TIMELINE_LACKS);

  for (gint32 i = 0; i < self->steps.count && lacking != NULL; i++)
    {
      MspStepRow *step = &self->steps.rows[i];

      if (g_str_equal (lacking, "compute"))
        step->computing_ns = step->ledger_compute_ns = step->ledger_copy_ns = MSP_NULL_I64;
      else
        step->communication_ns = step->bubble_ns = step->stage_ns = MSP_NULL_I64;
      step->uncovered_ns = step->overlapped_ns = step->free_ns = MSP_NULL_I64;
      step->ledger_communication_ns = step->ledger_wait_ns = step->ledger_idle_ns = MSP_NULL_I64;
    }
}

void
msp_draft_resolve (MspDraft *self, const MspResolveContext *context)
{
  msp_resolve_spans (self, context);
  msp_share_range (1 + G_N_ELEMENTS (sample_tables), msp_draft_task_grain (self), resolve_parts,
                   &(Resolving){ self, context });
  msp_resolve_steps (self);
  msp_resolve_breakdown (self, context);
  msp_resolve_ledger (self);
  forget_unrecorded_parts (self);
}
