#include "sdk/sample/simulate/rank.h"

#include "sdk/sample/simulate/noise.h"
#include "sdk/sample/simulate/program.h"

#include <math.h>

enum {
  FIRST_STEP_NS = 1000000,
  START_SKEW_NS = 20000,
  BETWEEN_STEPS_NS = 20000,
  LOADER_NS = 250000,
  TASK_GAP_NS = 1200,
  STREAM_SKEW_NS = 170,
  COPY_START_NS = 10000,
  PCIE_BYTES_PER_NS = 22,
  TOKEN_BYTES = 8,
  NORM_BYTES = 4,
};

/* The independent draws of one instruction. */
enum {
  DRAW_HOST,
  DRAW_DEVICE,
  DRAW_DRIFT
};

static uint64_t
noise_for (const Rank *self, const Instruction *instruction, int draw)
{
  return noise_key (noise_key (self->noise, instruction->place), draw);
}

static double
jitter_for (const Rank *self, const Instruction *instruction, int draw)
{
  return noise_factor (noise_for (self, instruction, draw), self->job->options.jitter);
}

/* Launches @task from the open operator; it starts once its stream is free at @free_ns. */
static void
launch (Rank *self, const Instruction *instruction, const char *api, int64_t free_ns, Task *task)
{
  bool is_forward = task->kind == TASK_KERNEL && instruction->number != NO_SEQUENCE;
  Launch call = {
    .api = api,
    .compile_ns = is_forward ? self->conditions.compile_ns : 0,
    .logging_ns = self->conditions.logging_ns,
    .pace = jitter_for (self, instruction, DRAW_HOST),
  };
  int64_t launched_ns = host_launch (&self->host, &call, task);

  task->step = self->step;
  task->start_ns = MAX (launched_ns, free_ns + TASK_GAP_NS);
}

static void
compute (Rank *self, const Instruction *instruction, const char *api, Task task,
         int64_t duration_ns)
{
  launch (self, instruction, api, self->compute_ns, &task);
  task.stream = COMPUTE_STREAM;
  self->compute_ns = task.end_ns = task.start_ns + duration_ns;
  g_array_append_val (self->tasks, task);
  if (self->conditions.blocking_launches)
    host_synchronize (&self->host, self->compute_ns);
}

static int64_t
kernel_duration_ns (const Rank *self, const Instruction *instruction, const Kernel *kernel)
{
  const Conditions *conditions = &self->conditions;
  double factor = self->drift * jitter_for (self, instruction, DRAW_DEVICE);

  if (kernel->op->core == CORE_CPU)
    return conditions->aicpu_ns;
  if (conditions->kernel_type == NULL || g_str_equal (conditions->kernel_type, kernel->op->type))
    factor *= 1 + conditions->kernel_slowdown;
  return llround ((double)kernel->duration_ns * factor * NOMINAL_MHZ / self->span.mhz);
}

static void
record_leak (Rank *self, const Kernel *kernel)
{
  Allocation leak = { kernel->op->name, self->sequence, self->conditions.leaked_bytes,
                      self->host.now_ns + 1, .is_leaked = true };

  recording_allocate (self->host.recording, self->host.thread, leak);
  self->conditions.leaked_bytes = 0;
}

static void
record_operator (Rank *self, const Instruction *instruction, const Kernel *kernel, int event)
{
  Recording *recording = self->host.recording;

  recording_event (recording, event)->kernel = kernel;
  if (instruction->number != NO_SEQUENCE)
    {
      self->sequence = instruction->number;
      g_hash_table_insert (self->forward_events, GINT_TO_POINTER (instruction->number),
                           GINT_TO_POINTER (event));
    }
  /* The optimizer works in place. */
  if (instruction->operand != OP_ADAM)
    recording_allocate (
        recording, self->host.thread,
        (Allocation){ kernel->op->name, self->sequence, kernel->output_bytes, self->host.now_ns });
  if (instruction->operand == OP_GRADIENT_NORM && self->conditions.leaked_bytes > 0)
    record_leak (self, kernel);
}

/* Every rank runs the same variant at one place of one step. */
static const char *
name_variant (const Rank *self, const Instruction *instruction, const char *name)
{
  const MspSampleOptions *options = &self->job->options;
  uint64_t key = noise_key (noise_key (options->seed, NOISE_VARIANT), (uint64_t)self->step);

  if (options->variants == 1 || self->host.recording == NULL)
    return name;
  return recording_printf (
      self->host.recording, "%s_v%d", name,
      (int)(noise_key (key, (uint64_t)instruction->place) % (uint64_t)options->variants));
}

static void
run_operator (Rank *self, const Instruction *instruction)
{
  const Kernel *kernel = &self->kernels->kernels[instruction->operand];
  Task task = { TASK_KERNEL, .name = name_variant (self, instruction, kernel->name),
                .kernel = kernel, .mhz = self->span.mhz };
  int event = host_enter (&self->host, HOST_OPERATOR,
                          name_variant (self, instruction, kernel->op->name), instruction->number);

  if (event != NO_EVENT)
    record_operator (self, instruction, kernel, event);
  compute (self, instruction, kernel->op->api, task,
           kernel_duration_ns (self, instruction, kernel));
  host_leave (&self->host);
}

static void
copy_batch (Rank *self, const Instruction *instruction)
{
  const MspSampleOptions *options = &self->job->options;
  int64_t tokens = (int64_t)options->microbatches * MICROBATCH_SIZE * options->sequence_length;
  Task task = { TASK_COPY, .name = "MEMCPY_ASYNC", .bytes = tokens * TOKEN_BYTES };

  host_enter (&self->host, HOST_OPERATOR, "aten::to", NO_SEQUENCE);
  host_enter (&self->host, HOST_OPERATOR, "aten::copy_", NO_SEQUENCE);
  compute (self, instruction, "aclrtMemcpyAsync", task,
           COPY_START_NS + task.bytes / PCIE_BYTES_PER_NS);
  host_leave (&self->host);
  host_leave (&self->host);
}

static Meeting *
next_meeting (Rank *self, ChannelRole role, const Task *task)
{
  /* Both ends must agree on the size, so it is the job's, whatever this rank's shapes. */
  const KernelSet *sizes = job_kernels (self->job, self->job->options.sequence_length);
  int64_t bytes = role == CHANNEL_DATA ? sizes->layer_weight_bytes : sizes->activation_bytes;
  int sender = task->kind == TASK_SEND ? task->member : 1 - task->member;

  return meeting_get (self->job, self->job->seats[self->rank].channels[role],
                      self->meetings[role]++, role == CHANNEL_MODEL ? NORM_BYTES : bytes,
                      task->kind == TASK_REDUCE ? NO_SENDER : sender);
}

static void
enter_meeting (Rank *self, const Instruction *instruction, TaskKind kind)
{
  static const char *const names[][2] = {
    [TASK_REDUCE] = { "c10d::allreduce_", "HcclAllreduce" },
    [TASK_SEND] = { "c10d::send", "HcclSend" },
    [TASK_RECEIVE] = { "c10d::recv_", "HcclRecv" },
  };
  const Seat *seat = &self->job->seats[self->rank];
  const Channel *channel = seat->channels[instruction->operand];
  GroupRole role = channel->group->role;
  Task task = { kind, .stream = COMPUTE_STREAM + 2 + (int)role,
                .member = channel_member (channel, seat) };
  Meeting *meeting = next_meeting (self, instruction->operand, &task);

  task.meeting = meeting;
  task.bytes = meeting->bytes;
  if (self->host.recording != NULL)
    task.name = recording_printf (self->host.recording, "hcom_%s__%03d_%d_1", task_verb (kind),
                                  (int)(channel->group->hash % 1000), self->group_ops[role]++);
  host_enter (&self->host, HOST_OPERATOR, names[kind][0], NO_SEQUENCE);
  host_enter (&self->host, HOST_OPERATOR, names[kind][1], NO_SEQUENCE);
  launch (self, instruction, names[kind][1], MAX (self->compute_ns, self->group_stream_ns[role]),
          &task);
  /* Ascend's files identify a task by its start, so no two streams may start together. */
  task.start_ns += (int64_t)task.stream * STREAM_SKEW_NS;
  host_leave (&self->host);
  host_leave (&self->host);

  g_array_append_val (self->tasks, task);
  meeting_arrive (meeting, task.member, task.start_ns, &self->conditions.links,
                  noise_for (self, instruction, DRAW_DEVICE));
  self->is_in_meeting = true;
}

static bool
try_to_leave_meeting (Rank *self)
{
  Task *task = &g_array_index (self->tasks, Task, self->tasks->len - 1);
  GroupRole role = task->meeting->channel->group->role;
  Recording *recording = self->host.recording;

  if (task->meeting->phase_ns == NULL)
    return false;
  self->group_stream_ns[role] = task->end_ns = meeting_end_ns (task->meeting, task->member);
  /* Only the gradients' all-reduce runs beside the computing. */
  if (role != GROUP_DATA)
    self->compute_ns = task->end_ns;
  if (recording != NULL)
    {
      task->first_plane_task = recording->plane_tasks->len;
      meeting_list_tasks (task->meeting, task->member, recording->plane_tasks);
      task->n_plane_tasks = recording->plane_tasks->len - task->first_plane_task;
    }
  self->is_in_meeting = false;
  return true;
}

static void
enter_node (Rank *self, const Instruction *instruction)
{
  Recording *recording = self->host.recording;
  const char *outer = recording == NULL
                          ? NULL
                          : recording_printf (recording, "autograd::engine::evaluate_function: %s",
                                              instruction->name);
  int event;

  host_enter (&self->host, HOST_OPERATOR, outer, instruction->number);
  event = host_enter (&self->host, HOST_NODE, instruction->name, instruction->number);
  if (recording != NULL)
    recording_event (recording, event)->related = GPOINTER_TO_INT (
        g_hash_table_lookup (self->forward_events, GINT_TO_POINTER (instruction->number)));
  self->node_depth = self->host.depth;
  self->sequence = instruction->number;
}

/* A node frees what its forward operator saved, and its own results. */
static void
leave_scope (Rank *self)
{
  if (self->host.depth == self->node_depth)
    {
      if (self->host.recording != NULL)
        recording_release (self->host.recording, self->host.thread, self->sequence,
                           self->host.now_ns);
      self->node_depth = 0;
      host_leave (&self->host);
    }
  host_leave (&self->host);
}

static void
read_loss (Rank *self)
{
  host_enter (&self->host, HOST_OPERATOR, "aten::item", NO_SEQUENCE);
  host_enter (&self->host, HOST_OPERATOR, "aten::_local_scalar_dense", NO_SEQUENCE);
  host_synchronize (&self->host, self->compute_ns);
  host_leave (&self->host);
  host_leave (&self->host);
}

static void
execute (Rank *self, const Instruction *instruction)
{
  Host *host = &self->host;

  switch ((Action)instruction->action)
    {
    case DO_FRAME:
      host_enter (host, HOST_FRAME, instruction->name, 0);
      break;
    case DO_MODULE:
      host_enter (host, HOST_MODULE, instruction->name, instruction->number);
      break;
    case DO_ANNOTATE:
      host_enter (host, HOST_ANNOTATION, instruction->name, NO_SEQUENCE);
      break;
    case DO_NODE:
      enter_node (self, instruction);
      break;
    case DO_LEAVE:
      leave_scope (self);
      break;
    case DO_OPERATOR:
      run_operator (self, instruction);
      break;
    case DO_REDUCE:
      enter_meeting (self, instruction, TASK_REDUCE);
      break;
    case DO_SEND:
      enter_meeting (self, instruction, TASK_SEND);
      break;
    case DO_RECEIVE:
      enter_meeting (self, instruction, TASK_RECEIVE);
      break;
    case DO_JOIN:
      self->compute_ns = MAX (self->compute_ns, self->group_stream_ns[GROUP_DATA]);
      break;
    case DO_LOAD_BATCH:
      host->now_ns += (int64_t)(LOADER_NS * jitter_for (self, instruction, DRAW_HOST))
                      + self->conditions.loader_delay_ns;
      break;
    case DO_COPY_BATCH:
      copy_batch (self, instruction);
      break;
    case DO_COLLECT_GARBAGE:
      host_spend (host, HOST_GC, "GC", self->conditions.gc_ns);
      break;
    case DO_FREE_MEMORY:
      host_spend (host, HOST_ACL, "aclrtFree", self->conditions.free_memory_ns);
      break;
    case DO_SYNCHRONIZE:
      read_loss (self);
      break;
    case DO_SWITCH_THREAD:
      host->thread = host->thread == THREAD_MAIN ? THREAD_BACKWARD : THREAD_MAIN;
      break;
    }
}

static uint64_t
rank_noise (const Job *job, int rank)
{
  return noise_key (noise_key (job->options.seed, NOISE_RANK), rank);
}

void
rank_init (Rank *self, const Job *job, int rank, Recording *recording)
{
  *self = (Rank){
    .job = job,
    .rank = rank,
    .host.recording = recording,
    .host.now_ns =
        FIRST_STEP_NS + (int64_t)(START_SKEW_NS * noise_uniform (rank_noise (job, rank))),
    .host.scratch = g_string_new (NULL),
    .tasks = recording != NULL ? g_array_ref (recording->tasks)
                               : g_array_new (FALSE, FALSE, sizeof (Task)),
    .forward_events = g_hash_table_new (NULL, NULL),
    .program = g_array_new (FALSE, FALSE, sizeof (Instruction)),
  };
}

void
rank_clear (Rank *self)
{
  g_string_free (self->host.scratch, TRUE);
  g_array_unref (self->tasks);
  g_hash_table_unref (self->forward_events);
  g_array_unref (self->program);
}

void
rank_begin_step (Rank *self, int step)
{
  const MspSampleOptions *options = &self->job->options;
  Recording *recording = self->host.recording;
  double sequence_length;

  self->step = step;
  self->conditions = fault_conditions (self->job, self->rank, step);
  sequence_length = options->sequence_length * (1 + self->conditions.extra_sequence);
  self->kernels = job_kernels (self->job, (int)lround (sequence_length));
  self->noise = noise_key (rank_noise (self->job, self->rank), step);
  self->drift = noise_factor (noise_key (self->noise, DRAW_DRIFT), options->jitter / 2);
  self->position = 0;
  program_build (self->program, self->job, self->rank, &self->conditions, &self->next_sequence);
  if (recording == NULL)
    g_array_set_size (self->tasks, 0);

  self->host.now_ns += BETWEEN_STEPS_NS;
  self->span = (StepSpan){ .start_ns = self->host.now_ns,
                           .mhz = (int)lround (NOMINAL_MHZ * (1 - self->conditions.clock_drop)) };
  host_enter (&self->host, HOST_ANNOTATION,
              recording != NULL ? recording_printf (recording, "ProfilerStep#%d", step) : NULL,
              NO_SEQUENCE);
}

static void
end_step (Rank *self)
{
  Recording *recording = self->host.recording;

  if (recording != NULL)
    recording_release (recording, THREAD_MAIN, 0, self->host.now_ns);
  host_leave (&self->host);
  self->span.end_ns = self->host.now_ns;
  if (recording != NULL)
    g_array_append_val (recording->steps, self->span);
}

bool
rank_advance (Rank *self)
{
  while (self->position < self->program->len)
    {
      if (self->is_in_meeting && !try_to_leave_meeting (self))
        return false;
      execute (self, &g_array_index (self->program, Instruction, self->position++));
    }
  if (self->host.depth > 0)
    end_step (self);
  return true;
}

Recording *
rank_replay (const Job *job, int rank)
{
  Recording *recording = recording_new (job, rank);
  Rank state;

  rank_init (&state, job, rank, recording);
  for (int step = 1; step <= job->options.steps; step++)
    {
      rank_begin_step (&state, step);
      if (!rank_advance (&state))
        g_assert_not_reached ();
    }
  rank_clear (&state);
  return recording;
}
