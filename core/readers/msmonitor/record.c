#include "core/readers/msmonitor/record.h"

#include "core/model/groups.h"
#include "core/parse/number.h"
#include "core/readers/ascend/values.h"

static MspSlice
text_at (MspJson *json, const MspJsonNode *line, const char *key)
{
  return msp_json_text (json, msp_json_member (line, key));
}

static gint64
integer_at (MspJson *json, const MspJsonNode *line, const char *key)
{
  return msp_parse_integer (text_at (json, line, key));
}

MspMonitorRecord
msp_monitor_record_from_json (MspJson *json, const MspJsonNode *line)
{
  MspMonitorRecord self = {
    .kind = text_at (json, line, "kind"),
    .name = text_at (json, line, "name"),
    .start_ns = integer_at (json, line, "startNs"),
    .thread = integer_at (json, line, "threadId"),
    .device = msp_ascend_small_id (integer_at (json, line, "deviceId")),
    .stream = msp_ascend_small_id (integer_at (json, line, "streamId")),
    .task_type = text_at (json, line, "type"),
    .domain = text_at (json, line, "domain"),
    .group = text_at (json, line, "commName"),
    .data_type = text_at (json, line, "dataType"),
    .algorithm = text_at (json, line, "algType"),
    .element_count = integer_at (json, line, "count"),
  };

  self.dur_ns = msp_ascend_elapsed_ns (self.start_ns, integer_at (json, line, "endNs"));
  self.id = integer_at (json, line, msp_slice_is (self.kind, "Marker") ? "id" : "correlationId");
  if (msp_slice_is (text_at (json, line, "sourceKind"), "Host"))
    self.device = MSP_NULL_I32;
  return self;
}

/* MSPTI gives 0 where it has none. */
static gint64
connection_of (const MspMonitorRecord *self)
{
  return self->id > 0 ? self->id : MSP_NULL_I64;
}

static void
add_kernel (const MspMonitorRecord *self, MspDraft *draft, guint8 kind)
{
  MspKernelRow *kernel = msp_draft_add_to_kernels (draft);

  kernel->kind = kind;
  kernel->name = msp_ascend_text (draft, self->name);
  kernel->task_type = msp_ascend_text (draft, self->task_type);
  kernel->start_ns = self->start_ns;
  kernel->dur_ns = self->dur_ns;
  kernel->stream = self->stream;
  kernel->connection_id = connection_of (self);
}

static void
add_collective (const MspMonitorRecord *self, MspDraft *draft)
{
  g_autofree char *group = msp_slice_dup (self->group);
  MspCollectiveRow *collective = msp_draft_add_to_collectives (draft);

  add_kernel (self, draft, MSP_KERNEL_COMMUNICATION);
  collective->kernel = draft->kernels.count - 1;
  collective->comm_group = *group != '\0' ? msp_draft_group_by_name (draft, group) : MSP_NO_ROW;
  collective->data_type = msp_ascend_text (draft, self->data_type);
  collective->algorithm = msp_ascend_text (draft, self->algorithm);
  collective->element_count = self->element_count;
}

static void
add_marker (const MspMonitorRecord *self, MspDraft *draft)
{
  MspMarkerRow *marker = msp_draft_add_to_markers (draft);

  marker->kind = self->dur_ns == 0 ? MSP_MARKER_INSTANT : MSP_MARKER_RANGE;
  marker->name = msp_ascend_text (draft, self->name);
  marker->domain = msp_ascend_text (draft, self->domain);
  marker->connection_id = self->id;
  if (self->device == MSP_NULL_I32)
    {
      marker->start_ns = self->start_ns;
      marker->dur_ns = self->dur_ns;
      marker->thread = self->thread;
      return;
    }
  marker->device_start_ns = self->start_ns;
  marker->device_dur_ns = self->dur_ns;
  marker->stream = self->stream;
}

/* Calls are named as the profiler's timeline names them. */
static gboolean
add_call (const MspMonitorRecord *self, MspDraft *draft)
{
  static const char *const prefixes[][2] = {
    { "API", "Node@" },
    { "NodeAPI", "Node@" },
    { "AclAPI", "AscendCL@" },
    { "RuntimeAPI", "Runtime@" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (msp_slice_is (self->kind, prefixes[i][0]))
      {
        g_autofree char *bare = msp_slice_dup (self->name);
        g_autofree char *name = g_strconcat (prefixes[i][1], bare, NULL);
        MspHostEventRow *call = msp_draft_add_to_host_events (draft);

        call->kind = MSP_HOST_RUNTIME;
        call->name = msp_draft_intern (draft, name);
        call->start_ns = self->start_ns;
        call->dur_ns = self->dur_ns;
        call->thread = self->thread;
        call->connection_id = connection_of (self);
        return TRUE;
      }
  return FALSE;
}

gboolean
msp_monitor_record_add (const MspMonitorRecord *self, MspDraft *draft)
{
  if (msp_slice_is (self->kind, "Kernel"))
    add_kernel (self, draft, MSP_KERNEL_COMPUTE);
  else if (msp_slice_is (self->kind, "Communication"))
    add_collective (self, draft);
  else if (msp_slice_is (self->kind, "Marker"))
    add_marker (self, draft);
  else
    return add_call (self, draft);
  return TRUE;
}
