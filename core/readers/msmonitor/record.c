#include "core/readers/msmonitor/record.h"

#include "core/model/groups.h"
#include "core/parse/number.h"
#include "core/readers/ascend/values.h"

static const char *const kind_names[MSP_RECORD_UNKNOWN] = {
  [MSP_RECORD_KERNEL] = "Kernel",
  [MSP_RECORD_COMMUNICATION] = "Communication",
  [MSP_RECORD_MARKER] = "Marker",
  [MSP_RECORD_API] = "API",
  [MSP_RECORD_ACL_API] = "AclAPI",
  [MSP_RECORD_NODE_API] = "NodeAPI",
  [MSP_RECORD_RUNTIME_API] = "RuntimeAPI",
  [MSP_RECORD_RANK_MAP] = "rank_device_map",
  [MSP_RECORD_GROUPS] = "parallel_group_info",
  [MSP_RECORD_DROPPED] = "dropped",
};

const char *
msp_record_kind_name (MspRecordKind kind)
{
  return kind_names[kind];
}

MspRecordKind
msp_record_kind_find (MspSlice name)
{
  MspRecordKind kind = 0;

  while (kind < MSP_RECORD_UNKNOWN && !msp_slice_is (name, kind_names[kind]))
    kind++;
  return kind;
}

/* The members that are not taken as they stand. */
typedef struct {
  MspSlice kind, source, start, end, marker_id, correlation_id;
  MspSlice process, thread, device, stream, count;
} Members;

/* One pass over a line is several times faster than looking up each member. */
static inline MspSlice *
place_of (MspSlice key, MspMonitorRecord *self, Members *members)
{
#define PLACE(name, place)                                                                         \
  if (msp_slice_is (key, name))                                                                    \
  return &(place)
  PLACE ("kind", members->kind);
  PLACE ("name", self->name);
  PLACE ("startNs", members->start);
  PLACE ("endNs", members->end);
  PLACE ("correlationId", members->correlation_id);
  PLACE ("deviceId", members->device);
  PLACE ("streamId", members->stream);
  PLACE ("type", self->task_type);
  PLACE ("processId", members->process);
  PLACE ("threadId", members->thread);
  PLACE ("id", members->marker_id);
  PLACE ("sourceKind", members->source);
  PLACE ("domain", self->domain);
  PLACE ("commName", self->group);
  PLACE ("dataType", self->data_type);
  PLACE ("algType", self->algorithm);
  PLACE ("count", members->count);
#undef PLACE
  return NULL;
}

static gint64
integer_of (MspSlice text)
{
  return text.length > 0 ? msp_parse_integer (text) : MSP_NULL_I64;
}

MspMonitorRecord
msp_monitor_record_from_json (MspJson *json, const MspJsonNode *line)
{
  MspMonitorRecord self = { 0 };
  Members members = { 0 };

  if (line->type == MSP_JSON_OBJECT)
    MSP_JSON_FOREACH (member, line)
      {
        MspSlice *place = place_of (member->key, &self, &members);

        if (place != NULL)
          *place = msp_json_text (json, member);
      }

  self.kind = msp_record_kind_find (members.kind);
  self.start_ns = integer_of (members.start);
  self.dur_ns = msp_ascend_elapsed_ns (self.start_ns, integer_of (members.end));
  self.id =
      integer_of (self.kind == MSP_RECORD_MARKER ? members.marker_id : members.correlation_id);
  self.process = integer_of (members.process);
  self.thread = integer_of (members.thread);
  self.device = msp_slice_is (members.source, "Host")
                    ? MSP_NULL_I32
                    : msp_ascend_small_id (integer_of (members.device));
  self.stream = msp_ascend_small_id (integer_of (members.stream));
  self.element_count = integer_of (members.count);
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
static void
add_call (const MspMonitorRecord *self, MspDraft *draft)
{
  MspSlice prefix = self->kind == MSP_RECORD_ACL_API       ? msp_slice ("AscendCL@")
                    : self->kind == MSP_RECORD_RUNTIME_API ? msp_slice ("Runtime@")
                                                           : msp_slice ("Node@");
  char short_name[256];
  gsize length = prefix.length + self->name.length;
  g_autofree char *long_name = length > sizeof short_name ? g_malloc (length) : NULL;
  char *name = long_name != NULL ? long_name : short_name;
  MspHostEventRow *call = msp_draft_add_to_host_events (draft);

  memcpy (name, prefix.data, prefix.length);
  if (self->name.length > 0)
    memcpy (name + prefix.length, self->name.data, self->name.length);
  call->kind = MSP_HOST_RUNTIME;
  call->name = msp_string_pool_add (draft->strings, name, length);
  call->start_ns = self->start_ns;
  call->dur_ns = self->dur_ns;
  call->thread = self->thread;
  call->connection_id = connection_of (self);
}

gboolean
msp_monitor_record_add (const MspMonitorRecord *self, MspDraft *draft)
{
  if (self->kind == MSP_RECORD_KERNEL)
    add_kernel (self, draft, MSP_KERNEL_COMPUTE);
  else if (self->kind == MSP_RECORD_COMMUNICATION)
    add_collective (self, draft);
  else if (self->kind == MSP_RECORD_MARKER)
    add_marker (self, draft);
  else if (self->kind < MSP_N_ACTIVITY_KINDS)
    add_call (self, draft);
  return self->kind < MSP_N_ACTIVITY_KINDS;
}
