/* msMonitor records only the kinds of activity that it is asked for, and does not say which. */
#include "core/model/resolve.h"
#include "core/readers/msmonitor/msmonitor.h"

static gboolean
names_peers (const MspDraft *draft)
{
  for (gint32 i = 0; i < draft->group_members.count; i++)
    if (draft->group_members.rows[i].global_rank > 0)
      return TRUE;
  return FALSE;
}

void
msp_monitor_note_lacking_kind (MspDraft *draft, gboolean has_peers, const char *source,
                               MspDiagnostics *diagnostics)
{
  gboolean has_compute = FALSE;

  for (gint32 i = 0; i < draft->kernels.count && !has_compute; i++)
    has_compute = draft->kernels.rows[i].kind != MSP_KERNEL_COMMUNICATION;

  if (!has_compute && draft->collectives.count > 0)
    msp_draft_set_metadata (draft, MSP_TIMELINE_LACKS, "compute");
  else if (has_compute && draft->collectives.count == 0 && (has_peers || names_peers (draft)))
    {
      msp_draft_set_metadata (draft, MSP_TIMELINE_LACKS, "communication");
      msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "monitor.no-communication", source,
                           NULL, 0);
    }
}

void
msp_monitor_complete (MspDraft *draft, const MspProfile *profile, MspDiagnostics *diagnostics)
{
  msp_monitor_note_lacking_kind (draft, profile->rank > 0, profile->source, diagnostics);
}
