/* trace_view.json */
#include "sdk/sample/simulate/overlap.h"
#include "sdk/sample/write/ascend.h"
#include "sdk/sample/write/markers.h"

/* The values are the order that CANN packs into a pid. */
typedef enum {
  PROCESS_PYTHON = 0,
  PROCESS_GC = 5,
  PROCESS_CANN = 7,
  PROCESS_HARDWARE = 13,
  PROCESS_FREQUENCY = 14,
  PROCESS_COMMUNICATION = 15,
  PROCESS_HBM = 17,
  PROCESS_MEMORY = 19,
  PROCESS_OVERLAP = 23,
} Process;

typedef struct {
  Process process;
  int tid;
} Track;

typedef struct {
  const Profile *profile;
  const Recording *recording;
  GString *out;
  GString *scratch;
  bool is_detailed; /* level 0 has no CANN calls and no planes */
  int group_tid[N_GROUP_ROLES];
} Trace;

static int
pid_of (const Trace *self, Process process)
{
  int pid = self->profile->pid;

  return process == PROCESS_PYTHON ? pid : pid << 10 | (int)process << 5 | self->profile->device;
}

static void
open_event (const Trace *self, const char *phase, Track track)
{
  put_comma (self->out);
  put (self->out, "{\"ph\": \"%s\", \"pid\": %d, \"tid\": %d, ", phase,
       pid_of (self, track.process), track.tid);
}

/* The caller adds the name and closes the event. */
static void
open_slice (const Trace *self, Track track, int64_t start_ns, int64_t end_ns)
{
  open_event (self, "X", track);
  put (self->out, "\"ts\": \"%t\", \"dur\": %t, \"name\": ", profile_time (self->profile, start_ns),
       end_ns - start_ns);
}

static void
put_metadata (const Trace *self, Track track, const char *name, const char *key, const char *value)
{
  open_event (self, "M", track);
  put (self->out, "\"name\": %j, \"args\": {%j: %j}}", name, key, value);
}

static void
name_process (const Trace *self, Process process, const char *name)
{
  Track track = { process, 0 };

  put_metadata (self, track, "process_name", "name", name);
  put_metadata (self, track, "process_labels", "labels", process <= PROCESS_CANN ? "CPU" : "NPU");
  open_event (self, "M", track);
  put (self->out, "\"name\": \"process_sort_index\", \"args\": {\"sort_index\": %d}}", process);
}

/* @pattern may hold one %d. */
static void
name_track (const Trace *self, Track track, const char *pattern, int number)
{
  put (g_string_truncate (self->scratch, 0), pattern, number);
  put_metadata (self, track, "thread_name", "name", self->scratch->str);
  open_event (self, "M", track);
  put (self->out, "\"name\": \"thread_sort_index\", \"args\": {\"sort_index\": %d}}", track.tid);
}

typedef struct {
  Track track;
  int64_t time_ns;
} FlowEnd;

/* @identity is a pattern for the name, category and id, in which each %l is @id. */
static void
put_flow (const Trace *self, const char *identity, int64_t id, FlowEnd from, FlowEnd to)
{
  const FlowEnd ends[] = { from, to };

  for (int i = 0; i < 2; i++)
    {
      open_event (self, i == 0 ? "s" : "f", ends[i].track);
      put (self->out, identity, id, id);
      put (self->out, ", \"bp\": \"e\", \"ts\": \"%t\"}",
           profile_time (self->profile, ends[i].time_ns));
    }
}

static FlowEnd
start_of (const Trace *self, const HostEvent *event)
{
  Process process = event->kind == HOST_GC ? PROCESS_GC : PROCESS_PYTHON;

  if (event->kind == HOST_ACL || event->kind == HOST_LAUNCH)
    process = PROCESS_CANN;
  return (FlowEnd){ { process, profile_tid (self->profile, event->thread) }, event->start_ns };
}

static void
put_operator (const Trace *self, const HostEvent *event)
{
  put (self->out,
       "%j, \"cat\": \"cpu_op\", \"args\": {\"Sequence number\": %d, \"Fwd thread id\": %d",
       event->name, event->number, forward_thread_id (event));
  if (event->kernel != NULL)
    {
      ascend_put_input_dims (g_string_truncate (self->scratch, 0), event->kernel);
      put (self->out, ", \"Input Dims\": %j", self->scratch->str);
      ascend_put_input_types (g_string_truncate (self->scratch, 0), event->kernel);
      put (self->out, ", \"Input type\": %j", self->scratch->str);
    }
  if (event->stack != NULL)
    put (self->out, ", \"Call stack\": %j", event->stack);
  put (self->out, "}}");
  if (event->kind == HOST_NODE)
    put_flow (self, "\"name\": \"fwdbwd\", \"cat\": \"fwdbwd\", \"id\": %l", event->number,
              start_of (self, recording_event (self->recording, event->related)),
              start_of (self, event));
}

static void
put_dequeue (const Trace *self, const HostEvent *event)
{
  put (self->out, "\"Dequeue@%s\", \"cat\": \"dequeue\", \"args\": {\"correlation_id\": %d}}",
       event->name, event_id (event->related));
  put_flow (self, "\"name\": \"enqueue_to_dequeue\", \"cat\": \"async_task_queue\", \"id\": %l",
            event_id (event->related),
            start_of (self, recording_event (self->recording, event->related)),
            start_of (self, event));
}

static void
put_cann_call (const Trace *self, const HostEvent *event, int id)
{
  if (event->kind == HOST_LAUNCH)
    put (self->out,
         "\"Node@launch\", \"args\": {\"Mode\": \"launch\", \"level\": \"node\", \"id\": \"0\", "
         "\"item_id\": %j",
         event->name);
  else
    put (self->out,
         "\"AscendCL@%s\", \"args\": {\"Mode\": %j, \"level\": \"acl\", \"id\": %j, "
         "\"item_id\": \"0\"",
         event->name, g_str_has_prefix (event->name, "aclrt") ? "ACL_RTS" : "ACL_NN", event->name);
  put (self->out, ", \"Thread Id\": %d, \"connection_id\": %d}}",
       profile_tid (self->profile, event->thread), id);
}

static void
put_host_event (const Trace *self, const HostEvent *event, int id)
{
  Track track = start_of (self, event).track;

  if (track.process == PROCESS_CANN && !self->is_detailed)
    return;
  open_slice (self, track, event->start_ns, event->end_ns);
  switch (event->kind)
    {
    case HOST_OPERATOR:
    case HOST_ANNOTATION:
    case HOST_NODE:
      put_operator (self, event);
      break;
    case HOST_FRAME:
    case HOST_MODULE:
      write_python_call (event, id, self->out);
      put (self->out, ", \"cat\": \"python_function\"}");
      break;
    case HOST_ENQUEUE:
      put (self->out, "\"Enqueue\", \"cat\": \"enqueue\", \"args\": {\"correlation_id\": %d}}", id);
      break;
    case HOST_DEQUEUE:
      put_dequeue (self, event);
      break;
    case HOST_ACL:
    case HOST_LAUNCH:
      put_cann_call (self, event, id);
      break;
    case HOST_GC:
      put (self->out, "\"GC\", \"cat\": \"GC\", \"args\": {}}");
      break;
    }
}

static void
put_host (const Trace *self)
{
  bool has_gc = false;

  for (int i = 0; i < (int)self->recording->host_events->len; i++)
    {
      put_host_event (self, recording_event (self->recording, i), event_id (i));
      has_gc |= recording_event (self->recording, i)->kind == HOST_GC;
    }
  name_process (self, PROCESS_PYTHON, "Python");
  if (has_gc)
    name_process (self, PROCESS_GC, "Python GC");
  if (self->is_detailed)
    name_process (self, PROCESS_CANN, "CANN");
  for (Thread thread = 0; thread < N_THREADS; thread++)
    {
      int tid = profile_tid (self->profile, thread);

      name_track (self, (Track){ PROCESS_PYTHON, tid }, "Thread %d", tid);
      if (self->is_detailed)
        name_track (self, (Track){ PROCESS_CANN, tid }, "Thread %d", tid);
    }
}

/* Leaves the arguments open. */
static void
put_hardware_args (const Trace *self, const Task *task, const char *name, const char *type,
                   int64_t subtask)
{
  put (self->out,
       "%j, \"args\": {\"Model Id\": " ASCEND_NO_ID
       ", \"Task Type\": %j, \"Physic Stream Id\": %d, "
       "\"Task Id\": %d, \"Batch Id\": 0, \"Subtask Id\": %l, \"connection_id\": %d",
       name, type, task->stream, task_id (self->recording, task), subtask,
       event_id (task->launch_event));
}

static void
put_plane_task (const Trace *self, const Task *op, const PlaneTask *task, int context)
{
  PlaneTaskNames names = ascend_plane_task_names (task);
  Track plane = { PROCESS_COMMUNICATION, self->group_tid[group_of (op)->role] + 1 + task->plane };

  open_slice (self, (Track){ PROCESS_HARDWARE, op->stream }, task->start_ns, task->end_ns);
  put_hardware_args (self, op, names.hardware_name, names.hardware_name, context);
  put (self->out, "}}");
  if (!self->is_detailed)
    return;
  open_slice (self, plane, task->start_ns, task->end_ns);
  put (self->out,
       "%j, \"args\": {\"notify_id\": \"%l\", \"stream id\": %d, \"task id\": %d, "
       "\"context id\": %d, \"task type\": %j, \"src rank\": %d, \"dst rank\": %d, "
       "\"transport type\": %j, \"size(Byte)\": %l, \"data type\": %j, \"link type\": %j, "
       "\"bandwidth(GB/s)\": %f, \"model id\": " ASCEND_NO_ID "}}",
       names.name, ascend_notify_id (task), op->stream, task_id (self->recording, op), context,
       names.name, local_rank_of (op), task->peer, names.transport, task->bytes, names.data_type,
       names.link, task->transit_ns > 0 ? (double)task->bytes / (double)task->transit_ns : 0.0);
}

static void
put_task (const Trace *self, const Task *task)
{
  const HostEvent *launch = recording_event (self->recording, task->launch_event);
  FlowEnd launched = start_of (self, launch);
  FlowEnd started = { { PROCESS_HARDWARE, task->stream }, task->start_ns };

  if (task_communicates (task))
    started.track = (Track){ PROCESS_COMMUNICATION, self->group_tid[group_of (task)->role] };
  open_slice (self, started.track, task->start_ns, task->end_ns);
  if (task_communicates (task))
    put (self->out,
         "%j, \"args\": {\"connection_id\": %d, \"model id\": " ASCEND_NO_ID ", "
         "\"data_type\": \"BFP16\", \"alg_type\": %j, \"count\": %l",
         task->name, event_id (task->launch_event), ascend_algorithm (task), task->bytes / 2);
  else
    put_hardware_args (self, task, task->name,
                       task->kind == TASK_COPY ? "PCIE_DMA_SQE" : ascend_core (task)->trace_type,
                       G_MAXUINT32);
  if (task->kind == TASK_COPY)
    put (self->out, ", \"data size(Byte)\": %l, \"memcpy direction\": \"host to device\"",
         task->bytes);
  put (self->out, "}}");
  for (int i = 0; i < (int)task->n_plane_tasks; i++)
    put_plane_task (self, task, plane_tasks_of (self->recording, task) + i, i);

  if (task->kind == TASK_KERNEL)
    launched.time_ns = (launch->start_ns + launch->end_ns) / 2;
  put_flow (self, "\"name\": \"HostToDevice%l\", \"cat\": \"HostToDevice\", \"id\": \"%l\"",
            event_id (task->launch_event), launched, started);
  put_flow (self, "\"name\": \"torch_to_npu\", \"cat\": \"async_npu\", \"id\": %l",
            profile_time (self->profile, task->start_ns),
            start_of (self, recording_event (self->recording, task->operator_event)), started);
}

/* A group's planes are the tracks that follow it. */
static void
name_device_tracks (Trace *self)
{
  const Task *op_of[N_GROUP_ROLES] = { NULL };
  int planes[N_GROUP_ROLES] = { 0 };
  int tid = 0;

  SAMPLE_FOREACH (Task, task, self->recording->tasks)
    for (guint i = 0; i < task->n_plane_tasks; i++)
      {
        GroupRole role = group_of (task)->role;

        op_of[role] = task;
        planes[role] = MAX (planes[role], plane_tasks_of (self->recording, task)[i].plane + 1);
      }
  name_process (self, PROCESS_HARDWARE, "Ascend Hardware");
  name_track (self, (Track){ PROCESS_HARDWARE, COMPUTE_STREAM }, "Stream %d", COMPUTE_STREAM);
  for (GroupRole role = 0; role < N_GROUP_ROLES; role++)
    {
      const Task *op = op_of[role];

      if (op == NULL)
        continue;
      self->group_tid[role] = tid;
      name_track (self, (Track){ PROCESS_HARDWARE, op->stream }, "Stream %d", op->stream);
      name_track (self, (Track){ PROCESS_COMMUNICATION, tid++ },
                  "Group group_name_%d Communication", group_of (op)->number);
      for (int plane = 0; self->is_detailed && plane < planes[role]; plane++)
        name_track (self, (Track){ PROCESS_COMMUNICATION, tid++ }, "Plane %d", plane);
    }
  if (tid > 0)
    name_process (self, PROCESS_COMMUNICATION, "Communication");
}

static void
put_overlap (const Trace *self)
{
  static const char *const names[N_LANES] = { "Computing", "Communication",
                                              "Communication(Not Overlapped)", "Free" };
  g_autoptr (GArray) slices = overlap_slices (self->recording->tasks);

  name_process (self, PROCESS_OVERLAP, "Overlap Analysis");
  for (int lane = 0; lane < N_LANES; lane++)
    name_track (self, (Track){ PROCESS_OVERLAP, lane }, names[lane], 0);
  SAMPLE_FOREACH (OverlapSlice, slice, slices)
    {
      open_slice (self, (Track){ PROCESS_OVERLAP, (int)slice->lane }, slice->start_ns,
                  slice->end_ns);
      put (self->out, "%j}", names[slice->lane]);
    }
}

static void
put_counter (const Trace *self, Process process, int64_t time_ns, const char *name,
             const char *unit, int64_t value)
{
  open_event (self, "C", (Track){ process, 0 });
  put (self->out, "\"ts\": \"%t\", \"name\": %j, \"args\": {%j: %l}}",
       profile_time (self->profile, time_ns), name, unit, value);
}

static void
put_counters (const Trace *self)
{
  g_autofree Traffic *traffic = ascend_traffic (self->recording);

  name_process (self, PROCESS_FREQUENCY, "AI Core Freq");
  name_process (self, PROCESS_HBM, "HBM");
  name_process (self, PROCESS_MEMORY, "NPU MEM");
  for (guint i = 0; i < self->recording->steps->len; i++)
    {
      const StepSpan *step = &g_array_index (self->recording->steps, StepSpan, i);

      put_counter (self, PROCESS_FREQUENCY, step->start_ns, "AI Core Freq", "MHz", step->mhz);
      put_counter (self, PROCESS_FREQUENCY, step->end_ns, "AI Core Freq", "MHz", step->mhz);
      put_counter (self, PROCESS_HBM, step->start_ns, "HBM 0/Read", "Read(MB/s)",
                   (int64_t)traffic[i].read_bytes_per_s >> 20);
      put_counter (self, PROCESS_HBM, step->start_ns, "HBM 0/Write", "Write(MB/s)",
                   (int64_t)traffic[i].write_bytes_per_s >> 20);
      put_counter (self, PROCESS_MEMORY, step->start_ns, "APP/HBM", "KB",
                   self->recording->reserved_bytes >> 10);
    }
}

static void
put_markers (const Trace *self)
{
  g_autoptr (GArray) markers = list_markers (self->profile);

  SAMPLE_FOREACH (Marker, marker, markers)
    {
      FlowEnd host = { { PROCESS_PYTHON, profile_tid (self->profile, marker->thread) },
                       marker->start_ns };
      FlowEnd device = { { PROCESS_HARDWARE, marker->stream }, marker->device_start_ns };

      open_slice (self, host.track, marker->start_ns, marker->end_ns);
      put (self->out, "%j, \"args\": {\"event_type\": \"start/end\"}}", marker->message);
      open_slice (self, device.track, marker->device_start_ns, marker->device_end_ns);
      put (self->out, "%j, \"args\": {\"Physic Stream Id\": %d}}", marker->message, marker->stream);
      put_flow (self, "\"name\": \"MsTx_%l\", \"cat\": \"MsTx\", \"id\": %l",
                marker->device_start_ns, host, device);
    }
}

void
write_trace_view (const Profile *profile, GString *out)
{
  g_autoptr (GString) scratch = g_string_new (NULL);
  Trace trace = { profile, profile->recording, out, scratch, profile->options->level > 0 };

  put (out, "[");
  put_host (&trace);
  name_device_tracks (&trace);
  SAMPLE_FOREACH (Task, task, profile->recording->tasks)
    put_task (&trace, task);
  put_markers (&trace);
  put_overlap (&trace);
  put_counters (&trace);
  put (out, "]");
}
