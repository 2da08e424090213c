/* trace_view.json and msprof_*.json: one array of events, in no order. */
#include "core/readers/ascend/trace.h"

/* A slice that only the name of its process can explain. */
typedef struct {
  gint64 pid;
  MspHostEventRow event;
} Undecided;

static MspTrace
trace_new (MspReading *reading, MspDraft *draft)
{
  MspTrace self = {
    .reading = reading,
    .draft = draft,
    .processes = g_array_new (FALSE, FALSE, sizeof (MspTraceProcess)),
    .processes_by_pid = msp_row_map_new (),
    .lanes = g_array_new (FALSE, FALSE, sizeof (MspTraceLane)),
    .lanes_by_id = msp_row_map_new (),
    .operation_lanes = g_array_new (FALSE, FALSE, sizeof (gint32)),
    .task_lanes = g_array_new (FALSE, FALSE, sizeof (gint32)),
    .raw_lists = msp_string_pool_new (),
    .lists = g_array_new (FALSE, TRUE, sizeof (MspTextId)),
    .series_by_key = msp_row_map_new (),
    .series_processes = g_array_new (FALSE, FALSE, sizeof (gint32)),
    .undecided = g_array_new (FALSE, FALSE, sizeof (Undecided)),
  };

  for (MspFlowKind kind = 0; kind < MSP_N_FLOW_KINDS; kind++)
    {
      self.flow_starts[kind] = msp_trace_flow_points_new ();
      self.flow_ends[kind] = msp_trace_flow_points_new ();
    }
  for (gsize i = 0; i < MSP_N_OWNED_TABLES; i++)
    self.owners[i] = g_array_new (FALSE, FALSE, sizeof (gint32));
  return self;
}

static void
trace_clear (MspTrace *self)
{
  GArray *arrays[] = { self->processes,  self->lanes, self->operation_lanes,
                       self->task_lanes, self->lists, self->series_processes,
                       self->undecided };

  for (gsize i = 0; i < G_N_ELEMENTS (arrays); i++)
    g_array_unref (arrays[i]);
  for (MspFlowKind kind = 0; kind < MSP_N_FLOW_KINDS; kind++)
    {
      g_array_unref (self->flow_starts[kind]);
      g_array_unref (self->flow_ends[kind]);
    }
  for (gsize i = 0; i < MSP_N_OWNED_TABLES; i++)
    g_array_unref (self->owners[i]);
  msp_row_map_free (self->processes_by_pid);
  msp_row_map_free (self->lanes_by_id);
  msp_row_map_free (self->series_by_key);
  msp_string_pool_free (self->raw_lists);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspTrace, trace_clear)

/* A process's name may follow its events, or be lost with the end of the file. */
static MspProcessKind
guess_process (const MspTraceEvent *event)
{
  if (msp_json_member (event->args, "Task Type") != NULL)
    return MSP_PROCESS_HARDWARE;
  if (msp_json_member (event->args, "level") != NULL)
    return MSP_PROCESS_CANN;
  if (msp_json_member (event->args, "transport type") != NULL
      || msp_json_member (event->args, "alg_type") != NULL
      || msp_slice_has_prefix (event->name, "hcom_"))
    return MSP_PROCESS_COMMUNICATION;
  return MSP_PROCESS_UNNAMED;
}

/* The device's process has been renamed before, but its tasks have kept their arguments. */
static MspProcessKind
kind_of_slice (const MspTraceProcess *process, const MspTraceEvent *event)
{
  if (process->kind == MSP_PROCESS_OTHER && msp_json_member (event->args, "Task Type") != NULL
      && msp_json_member (event->args, "Task Id") != NULL)
    return MSP_PROCESS_HARDWARE;
  return process->kind != MSP_PROCESS_UNNAMED ? process->kind : guess_process (event);
}

/* The kind of host event that a process's plain slices are, or 0. */
static guint8
host_kind_of (MspProcessKind process)
{
  static const guint8 kinds[MSP_PROCESS_OTHER + 1] = {
    [MSP_PROCESS_FRAMEWORK] = MSP_HOST_OP,
    [MSP_PROCESS_CANN] = MSP_HOST_RUNTIME,
    [MSP_PROCESS_GC] = MSP_HOST_GC,
    [MSP_PROCESS_OS] = MSP_HOST_OS,
  };

  return kinds[process];
}

static void
put_off (MspTrace *self, const MspTraceEvent *event, gint64 pid)
{
  Undecided slice = { pid, *msp_trace_add_host_event (self->draft, event, MSP_HOST_OP) };

  self->draft->host_events.count--;
  g_array_append_val (self->undecided, slice);
}

static void
settle_undecided (MspTrace *self)
{
  for (guint i = 0; i < self->undecided->len; i++)
    {
      Undecided *slice = &g_array_index (self->undecided, Undecided, i);
      gint32 process = msp_row_map_get (self->processes_by_pid, slice->pid);
      guint8 kind = host_kind_of (g_array_index (self->processes, MspTraceProcess, process).kind);

      if (kind != MSP_HOST_OP)
        slice->event.kind = kind;
      if (kind != 0)
        *msp_draft_add_to_host_events (self->draft) = slice->event;
    }
}

static void
add_host_slice (MspTrace *self, const MspTraceEvent *event, const MspTraceProcess *process)
{
  if (msp_trace_add_marker (self, event))
    return;
  if (process->kind == MSP_PROCESS_UNNAMED)
    put_off (self, event, process->pid);
  else if (host_kind_of (process->kind) != 0)
    msp_trace_add_host_event (self->draft, event, host_kind_of (process->kind));
}

static void
add_slice (MspTrace *self, const MspTraceEvent *event)
{
  if (event->category.length > 0 && msp_trace_add_framework_event (self, event))
    return;

  const MspTraceProcess *process = msp_trace_process (self, event);
  MspProcessKind kind = kind_of_slice (process, event);

  if (event->category.length > 0 && msp_trace_add_iteration (self, event))
    kind = MSP_PROCESS_OTHER;
  else if (kind == MSP_PROCESS_HARDWARE)
    msp_trace_add_device_task (self, event);
  else if (kind == MSP_PROCESS_COMMUNICATION)
    msp_trace_add_communication (self, event);
  else if (kind != MSP_PROCESS_CANN)
    add_host_slice (self, event, process);
  else if (!msp_trace_add_marker (self, event))
    msp_trace_add_runtime_call (self, event);
  if (kind != MSP_PROCESS_CANN)
    msp_trace_note_owner (self, process);
}

static void
add_event (const MspTraceEvent *event, gpointer trace)
{
  MspTrace *self = trace;

  if (event->phase == 'X')
    add_slice (self, event);
  else if (event->phase == 's' || event->phase == 'f')
    msp_trace_add_flow (self, event);
  else if (event->phase == 'i' || event->phase == 'I')
    msp_trace_add_marker (self, event);
  else if (event->phase == 'M')
    msp_trace_add_naming (self, event);
  else if (event->phase == 'C'
           && (msp_reading_needs (self->reading, MSP_TABLE_SYSTEM_COUNTERS)
               || msp_reading_needs (self->reading, MSP_TABLE_COUNTER_SERIES)))
    msp_trace_add_counter (self, event);
}

static void
read_events (MspTrace *self, MspJson *json)
{
  while (msp_json_peek (json) == MSP_JSON_ARRAY)
    {
      msp_json_enter (json);
      msp_trace_read_events (json, add_event, self);
    }
}

/* Viewers and scripts save a trace as an object, which is how Kineto writes its own. */
static gboolean
sniff_wrapped_trace (MspSlice head)
{
  gboolean has_quoted_times =
      msp_slice_contains (head, "\"ts\": \"") || msp_slice_contains (head, "\"ts\":\"");

  if (!msp_slice_contains (head, "\"traceEvents\"")
      || msp_slice_contains (head, "\"schemaVersion\"")
      || msp_slice_contains (head, "\"External id\"")
      || msp_slice_contains (head, "\"correlation\""))
    return FALSE;
  return has_quoted_times || msp_slice_contains (head, "\"Ascend Hardware\"")
         || msp_slice_contains (head, "\"Task Type\"");
}

static void
read_wrapped_events (MspTrace *self, MspJson *json)
{
  MspSlice key;

  msp_json_enter (json);
  while (msp_json_next (json, &key))
    if (msp_slice_is (key, "traceEvents") && msp_json_peek (json) == MSP_JSON_ARRAY)
      {
        msp_json_enter (json);
        msp_trace_read_events (json, add_event, self);
      }
}

static MspTopic
topics_of (const MspDraft *draft)
{
  MspTopic topics = draft->kernels.count > 0 ? MSP_TOPIC_DEVICE_TIMELINE : 0;

  if (draft->host_events.count > 0)
    topics |= MSP_TOPIC_HOST_TIMELINE;
  if (draft->system_counters.count > 0)
    topics |= MSP_TOPIC_SYSTEM_COUNTERS;
  if (draft->markers.count > 0)
    topics |= MSP_TOPIC_MARKERS;
  if (draft->steps.count > 0)
    topics |= MSP_TOPIC_ITERATIONS;
  return topics;
}

static void
finish_fragment (const MspTrace *self, MspFragment *fragment, gint32 device)
{
  msp_trace_link_flows (self, fragment->draft);
  msp_trace_drop_plane_repeats (fragment->draft);
  fragment->topics = topics_of (fragment->draft);
  fragment->device = device;
}

/* Each device gets the host's events too. */
static gboolean
finish_devices (const MspTrace *self, MspFragment *whole, GError **error)
{
  g_autoptr (GArray) devices = msp_trace_list_devices (self);

  if (devices->len < 2)
    {
      finish_fragment (self, whole, msp_trace_find_device (self));
      return TRUE;
    }
  if (!msp_reading_check_devices (self->reading, devices->len, error))
    return FALSE;
  for (guint i = 0; i < devices->len; i++)
    {
      gint32 device = g_array_index (devices, gint32, i);
      MspFragment *part = msp_reading_add_fragment (self->reading, whole->format, 0, device);

      msp_draft_free (part->draft);
      part->draft = msp_trace_copy_device (self, device);
      finish_fragment (self, part, device);
    }
  g_ptr_array_remove (self->reading->fragments, whole);
  return TRUE;
}

static gboolean
read_trace (MspReading *reading, GError **error)
{
  gboolean is_wrapped = sniff_wrapped_trace (reading->head);
  g_autoptr (MspJson) json = msp_json_new (reading->stream, reading->limits);
  MspFragment *fragment = msp_ascend_text_fragment (reading, 0, MSP_NULL_I32);
  g_auto (MspTrace) self = trace_new (reading, fragment->draft);

  if (!is_wrapped && msp_json_peek (json) != MSP_JSON_ARRAY)
    {
      msp_reading_note_damage (reading, "file.foreign", NULL, 0);
      return TRUE;
    }

  if (msp_json_peek (json) == MSP_JSON_OBJECT)
    read_wrapped_events (&self, json);
  else
    read_events (&self, json);
  settle_undecided (&self);
  msp_trace_name_series (&self);
  msp_trace_link_communication (&self);
  return finish_devices (&self, fragment, error)
         && msp_json_finish (json, reading->diagnostics, reading->entry->path, error);
}

static gboolean
sniff_trace (MspSlice head)
{
  g_autoptr (GInputStream) stream =
      g_memory_input_stream_new_from_data (head.data, (gssize)head.length, NULL);
  g_autoptr (MspJson) json = msp_json_new (stream, &MSP_DEFAULT_LIMITS);

  if (msp_json_peek (json) == MSP_JSON_OBJECT)
    return sniff_wrapped_trace (head);
  return msp_json_enter (json) == MSP_JSON_ARRAY && msp_json_next (json, NULL)
         && msp_json_member (msp_json_take (json), "ph") != NULL;
}

const MspReader msp_ascend_trace_reader = {
  .file_names = "trace_view.json|msprof_*.json",
  .sniff = sniff_trace,
  .read = read_trace,
};

const MspReader msp_ascend_wrapped_trace_reader = {
  .sniff = sniff_wrapped_trace,
  .read = read_trace,
};
