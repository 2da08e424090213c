/* The run as PyTorch's own profiler writes it for a GPU. A GPU has no launch queue, so a task's
 * launch is the moment its operator queued it. Compute kernels keep their names, to be comparable
 * with the Ascend formats. */
#include "sdk/sample/write/files.h"
#include "sdk/sample/write/markers.h"

typedef struct {
  int pid;
  int tid;
} Track;

static Track
host_track (const Profile *profile, Thread thread)
{
  return (Track){ profile->pid, profile_tid (profile, thread) };
}

static int64_t
base_time_ns (const Profile *profile)
{
  enum {
    LEAD_S = 1000000
  };

  return (profile->options->start_time_s - LEAD_S) * 1000000000;
}

static void
open_event (GString *out, const Profile *profile, const char *phase, const char *category,
            Track track, int64_t time_ns)
{
  put_comma (out);
  put (out, "\n{\"ph\": \"%s\", \"cat\": \"%s\", \"pid\": %d, \"tid\": %d, \"ts\": %t, ", phase,
       category, track.pid, track.tid, profile_time (profile, time_ns) - base_time_ns (profile));
}

/* The caller adds the name and closes the event. */
static void
open_host_slice (GString *out, const Profile *profile, const char *category, const HostEvent *event)
{
  open_event (out, profile, "X", category, host_track (profile, event->thread), event->start_ns);
  put (out, "\"dur\": %t, \"name\": ", event->end_ns - event->start_ns);
}

static void
put_flow (GString *out, const Profile *profile, const char *category, int id, const HostEvent *from,
          Track to, int64_t to_ns)
{
  open_event (out, profile, "s", category, host_track (profile, from->thread), from->start_ns);
  put (out, "\"id\": %d, \"name\": %j}", id, category);
  open_event (out, profile, "f", category, to, to_ns);
  put (out, "\"id\": %d, \"name\": %j, \"bp\": \"e\"}", id, category);
}

static void
put_inputs (GString *out, const Kernel *kernel)
{
  put (out, ", \"Input Dims\": [[");
  for (const char *c = kernel->input_shapes; *c != '\0'; c++)
    if (*c == ';')
      put (out, "], [");
    else
      g_string_append_c (out, *c);
  put (out, "]], \"Input type\": [");
  put_repeated (out, "\"c10::BFloat16\"", ", ", kernel->n_inputs);
  put (out, "]");
}

/* torch_npu's range around a communication call has a counterpart from PyTorch's NCCL backend. */
static const char *
nccl_annotation (const char *name)
{
  static const char *const names[][2] = { { "HcclAllreduce", "nccl:all_reduce" },
                                          { "HcclSend", "nccl:send" },
                                          { "HcclRecv", "nccl:recv" } };

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (name, names[i][0]))
      return names[i][1];
  return NULL;
}

static void
put_operator (GString *out, const Profile *profile, const HostEvent *event, int id)
{
  const char *nccl_name = nccl_annotation (event->name);
  bool is_annotation = event->kind == HOST_ANNOTATION || nccl_name != NULL;

  open_host_slice (out, profile, is_annotation ? "user_annotation" : "cpu_op", event);
  put (out, "%j, \"args\": {\"External id\": %d", nccl_name != NULL ? nccl_name : event->name, id);
  if (event->number >= 0)
    put (out, ", \"Sequence number\": %d, \"Fwd thread id\": %d", event->number,
         forward_thread_id (event));
  if (event->kernel != NULL)
    put_inputs (out, event->kernel);
  put (out, "}}");
  if (event->kind == HOST_NODE)
    put_flow (out, profile, "fwdbwd", id, recording_event (profile->recording, event->related),
              host_track (profile, event->thread), event->start_ns);
}

static void
put_runtime_call (GString *out, const Profile *profile, const HostEvent *event, const char *name,
                  int id)
{
  open_host_slice (out, profile, g_str_has_prefix (name, "cuda") ? "cuda_runtime" : "cuda_driver",
                   event);
  put (out, "%j, \"args\": {\"correlation\": %d}}", name, id);
}

static void
put_blocking_call (GString *out, const Profile *profile, const HostEvent *event, int id)
{
  static const char *const names[][2] = {
    { "aclrtSynchronizeStreamWithTimeout", "cudaStreamSynchronize" },
    { "aclrtFree", "cudaFree" },
    { "opCompile", "cuModuleLoadData" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_str_equal (event->name, names[i][0]))
      put_runtime_call (out, profile, event, names[i][1], id);
}

static void
put_host_event (GString *out, const Profile *profile, const HostEvent *event, int id)
{
  switch (event->kind)
    {
    case HOST_OPERATOR:
    case HOST_ANNOTATION:
    case HOST_NODE:
      put_operator (out, profile, event, id);
      break;
    case HOST_FRAME:
    case HOST_MODULE:
      open_host_slice (out, profile, "python_function", event);
      write_python_call (event, id, out);
      put (out, "}");
      break;
    case HOST_GC:
      open_host_slice (out, profile, "python_function", event);
      put (out, "\"Python GC\", \"args\": {}}");
      break;
    case HOST_ACL:
      put_blocking_call (out, profile, event, id);
      break;
    case HOST_ENQUEUE: /* written with its task */
    case HOST_DEQUEUE:
    case HOST_LAUNCH:
      break;
    }
}

static void
put_process_group_args (GString *out, const Task *op)
{
  static const char *const names[] = {
    [TASK_REDUCE] = "allreduce", [TASK_SEND] = "send", [TASK_RECEIVE] = "recv"
  };
  const Channel *channel = op->meeting->channel;

  put (out,
       ", \"Collective name\": %j, \"In msg nelems\": %l, \"Out msg nelems\": %l, "
       "\"Group size\": %d, \"dtype\": \"BFloat16\", \"Process Group Name\": \"%d\", "
       "\"Process Group Description\": %j, \"Process Group Ranks\": \"",
       names[op->kind], op->bytes / 2, op->bytes / 2, (int)channel->group->ranks->len,
       channel->group->number, group_role_name (channel->group->role));
  write_group_ranks (channel->group, out);
  put (out, "\"");
  if (op->kind != TASK_REDUCE)
    put (out, ", \"%s Rank\": %d", op->kind == TASK_SEND ? "Dst" : "Src",
         channel->first + 1 - op->member);
}

static const char *
device_name (const Task *task)
{
  switch (task->kind)
    {
    case TASK_KERNEL:
      return task->name;
    case TASK_COPY:
      return "Memcpy HtoD (Pinned -> Device)";
    case TASK_REDUCE:
      return "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)";
    default:
      return "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<4096ul>)";
    }
}

static void
put_task (GString *out, const Profile *profile, const Task *task)
{
  const HostEvent *launch = recording_event (profile->recording, task->enqueue_event);
  int correlation = event_id (task->enqueue_event);
  bool is_copy = task->kind == TASK_COPY;
  Track stream = { profile->device, task->stream };

  put_runtime_call (out, profile, launch, is_copy ? "cudaMemcpyAsync" : "cudaLaunchKernel",
                    correlation);
  open_event (out, profile, "X", is_copy ? "gpu_memcpy" : "kernel", stream, task->start_ns);
  put (out,
       "\"dur\": %t, \"name\": %j, \"args\": {\"External id\": %d, \"device\": %d, \"context\": 1, "
       "\"stream\": %d, \"correlation\": %d, ",
       task->end_ns - task->start_ns, device_name (task), event_id (task->operator_event),
       profile->device, task->stream, correlation);
  if (is_copy)
    put (out, "\"bytes\": %l", task->bytes);
  else
    put (out, "\"grid\": [%d, 1, 1], \"block\": [256, 1, 1]", task_communicates (task) ? 16 : 1056);
  if (task_communicates (task) && profile->options->describe_groups)
    put_process_group_args (out, task);
  put (out, "}}");
  put_flow (out, profile, "ac2g", correlation, launch, stream, task->start_ns);
}

static void
put_memory_change (GString *out, const Profile *profile, const MemoryChange *change)
{
  const Recording *recording = profile->recording;
  const Allocation *allocation =
      &g_array_index (recording->allocations, Allocation, change->allocation);
  /* Allocations nest like a stack, so the total below one serves as its address. Leaked ones
   * leave that stack, and get a range of their own. */
  int64_t range = allocation->is_leaked ? 0x70 : 0x7f;
  int64_t address = (range << 40) + allocation->total_at_start - allocation->bytes;

  open_event (out, profile, "i", "cpu_instant_event", host_track (profile, change->thread),
              change->time_ns);
  put (out,
       "\"s\": \"t\", \"name\": \"[memory]\", \"args\": {\"Total Reserved\": %l, "
       "\"Total Allocated\": %l, \"Bytes\": %l, \"Addr\": %l, \"Device Id\": %d, "
       "\"Device Type\": 1}}",
       recording->reserved_bytes, change->total_bytes,
       change->is_release ? -allocation->bytes : allocation->bytes, address, profile->device);
}

static void
put_distributed_info (GString *out, const Profile *profile)
{
  const Seat *seat = &profile->sample->job->seats[profile->rank];

  put (out, "\"distributedInfo\": {\"backend\": \"nccl\", \"rank\": %d, \"world_size\": %d",
       profile->rank, profile->options->ranks);
  if (profile->options->describe_groups)
    {
      put (out, ", \"pg_count\": %d, \"pg_config\": [", N_GROUP_ROLES);
      for (GroupRole role = 0; role < N_GROUP_ROLES; role++)
        {
          put_comma (out);
          put (out,
               "{\"pg_name\": \"%d\", \"pg_desc\": %j, \"backend_config\": \"cuda:nccl\", "
               "\"pg_size\": %d, \"ranks\": ",
               seat->groups[role]->number, group_role_name (role),
               (int)seat->groups[role]->ranks->len);
          write_group_ranks (seat->groups[role], out);
          put (out, "}");
        }
      put (out, "]");
    }
  put (out, "}, ");
}

static void
put_passes (GString *out, const Profile *profile)
{
  g_autoptr (GArray) markers = list_markers (profile);

  SAMPLE_FOREACH (Marker, marker, markers)
    if (marker->is_pass)
      {
        HostEvent range = { HOST_ANNOTATION, marker->thread, marker->start_ns, marker->end_ns };

        open_host_slice (out, profile, "user_annotation", &range);
        put (out, "%j, \"args\": {}}", marker->message);
      }
}

void
write_kineto (const Profile *profile, GString *out)
{
  const Recording *recording = profile->recording;

  put (out,
       "{\"schemaVersion\": 1, \"deviceProperties\": [{\"id\": %d, \"name\": \"Simulated GPU\", "
       "\"numSms\": 132}], \"record_shapes\": 1, \"profile_memory\": 1, \"with_stack\": 1, ",
       profile->device);
  put_distributed_info (out, profile);
  put (out, "\"traceEvents\": [");
  for (int i = 0; i < (int)recording->host_events->len; i++)
    put_host_event (out, profile, recording_event (recording, i), event_id (i));
  put_passes (out, profile);
  SAMPLE_FOREACH (Task, task, recording->tasks)
    put_task (out, profile, task);
  SAMPLE_FOREACH (MemoryChange, change, recording->memory)
    put_memory_change (out, profile, change);
  put (out, "], \"displayTimeUnit\": \"ms\", \"baseTimeNanoseconds\": %l}\n",
       base_time_ns (profile));
}
