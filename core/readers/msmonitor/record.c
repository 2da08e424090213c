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

  if (name.length == 0)
    return MSP_RECORD_UNKNOWN;
  while (kind < MSP_RECORD_UNKNOWN
         && (name.data[0] != kind_names[kind][0] || !msp_slice_is (name, kind_names[kind])))
    kind++;
  return kind;
}

typedef enum {
  KIND,
  NAME,
  START,
  END,
  MARKER_ID,
  CORRELATION_ID,
  PROCESS,
  THREAD,
  DEVICE,
  STREAM,
  SOURCE,
  TYPE,
  DOMAIN,
  GROUP,
  DATA_TYPE,
  ALGORITHM,
  COUNT,
  OTHER,
} Member;

/* Only those of @present are set, since clearing the rest took a third of a record's time. */
typedef struct {
  guint present;
  MspSlice texts[OTHER + 1];
} Members;

/* One pass over a line is several times faster than looking up each member. */
static inline Member
member_of (MspSlice key)
{
#define IS(name) msp_slice_is (key, name)
  switch (key.length)
    {
    case 4:
      return IS ("kind") ? KIND : IS ("name") ? NAME : IS ("type") ? TYPE : OTHER;
    case 5:
      return IS ("endNs") ? END : IS ("count") ? COUNT : OTHER;
    case 7:
      return IS ("startNs") ? START : IS ("algType") ? ALGORITHM : OTHER;
    case 8:
      return IS ("deviceId")   ? DEVICE
             : IS ("streamId") ? STREAM
             : IS ("threadId") ? THREAD
             : IS ("commName") ? GROUP
             : IS ("dataType") ? DATA_TYPE
                               : OTHER;
    case 9:
      return IS ("processId") ? PROCESS : OTHER;
    case 13:
      return IS ("correlationId") ? CORRELATION_ID : OTHER;
    default:
      return IS ("id") ? MARKER_ID : IS ("domain") ? DOMAIN : IS ("sourceKind") ? SOURCE : OTHER;
    }
#undef IS
}

static inline MspSlice
text_of (const Members *self, Member member)
{
  return self->present >> member & 1 ? self->texts[member] : msp_slice ("");
}

static inline gint64
integer_of (const Members *self, Member member)
{
  return self->present >> member & 1 ? msp_parse_integer (self->texts[member]) : MSP_NULL_I64;
}

MspMonitorRecord
msp_monitor_record_from_json (MspJson *json, const MspJsonNode *line)
{
  Members members;

  members.present = 0;
  if (line->type == MSP_JSON_OBJECT)
    MSP_JSON_FOREACH (node, line)
      {
        Member member = member_of (node->key);

        members.texts[member] = node->type == MSP_JSON_NULL || node->has_escapes
                                    ? msp_json_text (json, node)
                                    : node->text;
        members.present |= 1u << member;
      }

  MspRecordKind kind = msp_record_kind_find (text_of (&members, KIND));
  gint64 start_ns = integer_of (&members, START);

  return (MspMonitorRecord){
    .kind = kind,
    .name = text_of (&members, NAME),
    .start_ns = start_ns,
    .dur_ns = msp_ascend_elapsed_ns (start_ns, integer_of (&members, END)),
    .id = integer_of (&members, kind == MSP_RECORD_MARKER ? MARKER_ID : CORRELATION_ID),
    .process = integer_of (&members, PROCESS),
    .thread = integer_of (&members, THREAD),
    .device = msp_slice_is (text_of (&members, SOURCE), "Host")
                  ? MSP_NULL_I32
                  : msp_ascend_small_id (integer_of (&members, DEVICE)),
    .stream = msp_ascend_small_id (integer_of (&members, STREAM)),
    .task_type = text_of (&members, TYPE),
    .domain = text_of (&members, DOMAIN),
    .group = text_of (&members, GROUP),
    .data_type = text_of (&members, DATA_TYPE),
    .algorithm = text_of (&members, ALGORITHM),
    .element_count = integer_of (&members, COUNT),
  };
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
