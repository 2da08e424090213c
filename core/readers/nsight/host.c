/* Calls into CUDA and into the operating system. */
#include "core/readers/nsight/export.h"

#include "core/readers/trace-event.h"

MspHostEventRow *
msp_nsight_add_host_event (const MspNsightExport *self, MspDraft *draft, const MspScan *scan,
                           guint8 kind, MspSlice name)
{
  MspHostEventRow *event = msp_draft_add_to_host_events (draft);

  event->kind = kind;
  event->name = msp_nsight_intern (draft, name);
  event->thread = msp_nsight_thread (scan);
  event->start_ns = msp_nsight_start_ns (self, scan);
  event->dur_ns = msp_nsight_dur_ns (scan);
  msp_host_event_refine_kind (event, name);
  return event;
}

/* CUPTI appends the version that brought a call, as in `cudaLaunchKernel_v7000`. The `_v2` of
 * some driver calls is part of their name. */
static MspSlice
without_version (MspSlice name)
{
  gsize length = name.length;

  while (length > 0 && g_ascii_isdigit (name.data[length - 1]))
    length--;
  if (name.length - length >= 4 && length > 2 && memcmp (name.data + length - 2, "_v", 2) == 0)
    name.length = length - 2;
  return name;
}

static void
read_table (MspNsightExport *self, const char *table, guint8 kind)
{
  enum {
    NAME = MSP_NSIGHT_OWN_COLUMNS,
    CORRELATION,
  };
  g_auto (MspScan) scan = MSP_NSIGHT_SCAN (self, table, "nameId", "correlationId");

  while (msp_scan_next (&scan))
    {
      MspNsightProcess *process =
          msp_nsight_process (self, msp_scan_integer (&scan, MSP_NSIGHT_OWNER));
      MspSlice name =
          without_version (msp_names_get (self->strings, msp_scan_integer (&scan, NAME)));

      if (process == NULL)
        continue;
      msp_nsight_add_host_event (self, process->events.draft, &scan, kind, name)->connection_id =
          msp_scan_integer (&scan, CORRELATION);
      if (!process->has_launches)
        process->has_launches = msp_slice_contains (name, "Launch");
    }
}

void
msp_nsight_read_calls (MspNsightExport *self)
{
  read_table (self, "CUPTI_ACTIVITY_KIND_RUNTIME", MSP_HOST_RUNTIME);
  /* Every shell and helper of the session calls the system; that alone makes no profile. */
  self->admits_processes = self->processes->len == 0;
  read_table (self, "OSRT_API", MSP_HOST_OS);
}
