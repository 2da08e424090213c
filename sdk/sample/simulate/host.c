#include "sdk/sample/simulate/host.h"

enum {
  SCOPE_NS = 1000,
  DISPATCH_NS = 14000,
  ENQUEUE_NS = 3000,
  WAKE_NS = 6000,
  PREPARE_NS = 5000,
  LAUNCH_NS = 9000,
  DOORBELL_NS = 4000,
};

static bool
is_python (HostKind kind)
{
  return kind == HOST_FRAME || kind == HOST_MODULE;
}

static int
record (Host *self, HostKind kind, Thread thread, const char *name, int64_t start_ns,
        int64_t end_ns)
{
  HostEvent event = { kind, thread, start_ns, end_ns, name, .number = -1, .related = NO_EVENT };

  if (self->recording == NULL)
    return NO_EVENT;
  g_array_append_val (self->recording->host_events, event);
  return (int)self->recording->host_events->len - 1;
}

static int
innermost_python_scope (const Host *self)
{
  for (int i = self->depth - 1; i >= 0; i--)
    if (is_python (recording_event (self->recording, self->scopes[i])->kind))
      return self->scopes[i];
  return NO_EVENT;
}

static const char *
call_stack (Host *self)
{
  g_string_truncate (self->scratch, 0);
  for (int i = self->depth - 1; i >= 0; i--)
    {
      const HostEvent *scope = recording_event (self->recording, self->scopes[i]);

      if (scope->kind != HOST_FRAME)
        continue;
      g_string_append (self->scratch, g_str_has_prefix (scope->name, "torch")
                                          ? "/usr/lib/python3/site-packages/"
                                          : "/workspace/");
      g_string_append (self->scratch, scope->name);
      g_string_append_c (self->scratch, '\n');
    }
  g_string_append (self->scratch, "/workspace/train.py(102): <module>");
  return g_string_chunk_insert_const (self->recording->strings, self->scratch->str);
}

int
host_enter (Host *self, HostKind kind, const char *name, int number)
{
  int index = record (self, kind, self->thread, name, self->now_ns, self->now_ns);

  if (index != NO_EVENT)
    {
      HostEvent *event = recording_event (self->recording, index);

      event->number = number;
      if (is_python (kind))
        event->related = innermost_python_scope (self);
      else if (self->thread == THREAD_MAIN)
        event->stack = call_stack (self);
    }
  g_assert (self->depth < MAX_SCOPES);
  self->scopes[self->depth++] = index;
  self->now_ns += SCOPE_NS;
  return index;
}

void
host_leave (Host *self)
{
  int index = self->scopes[--self->depth];

  self->now_ns += SCOPE_NS;
  if (index != NO_EVENT)
    recording_event (self->recording, index)->end_ns = self->now_ns;
}

void
host_spend (Host *self, HostKind kind, const char *name, int64_t duration_ns)
{
  record (self, kind, self->thread, name, self->now_ns, self->now_ns + duration_ns);
  self->now_ns += duration_ns;
}

/* Dequeue holds the CANN call, which holds the compiling and the launch proper. */
static void
record_dequeue (Host *self, const Launch *launch, Task *task, int64_t start_ns, int64_t launch_ns)
{
  int64_t call_ns = start_ns + SCOPE_NS;
  int64_t end_ns = self->queue_ns - SCOPE_NS;
  int dequeue = record (self, HOST_DEQUEUE, THREAD_QUEUE, launch->api, start_ns, self->queue_ns);

  recording_event (self->recording, dequeue)->related = task->enqueue_event;
  task->launch_event =
      record (self, HOST_ACL, THREAD_QUEUE,
              launch->compile_ns > 0 ? "aclopCompileAndExecute" : launch->api, call_ns, end_ns);
  if (launch->compile_ns > 0)
    record (self, HOST_ACL, THREAD_QUEUE, "opCompile", call_ns + SCOPE_NS,
            call_ns + SCOPE_NS + launch->compile_ns);
  if (task->kind != TASK_COPY)
    task->launch_event =
        record (self, HOST_LAUNCH, THREAD_QUEUE, task->name, launch_ns, end_ns - SCOPE_NS);
}

int64_t
host_launch (Host *self, const Launch *launch, Task *task)
{
  int64_t start_ns;
  int64_t launch_ns;

  task->operator_event = self->scopes[self->depth - 1];
  self->now_ns += (int64_t)(DISPATCH_NS * launch->pace);
  task->enqueue_event =
      record (self, HOST_ENQUEUE, self->thread, "Enqueue", self->now_ns, self->now_ns + ENQUEUE_NS);
  self->now_ns += ENQUEUE_NS;

  start_ns = MAX (self->queue_ns + SCOPE_NS, self->now_ns + WAKE_NS);
  launch_ns = start_ns + PREPARE_NS + launch->compile_ns + launch->logging_ns;
  self->queue_ns = launch_ns + (int64_t)(LAUNCH_NS * launch->pace) + SCOPE_NS + SCOPE_NS;
  if (self->recording != NULL)
    record_dequeue (self, launch, task, start_ns, launch_ns);
  return self->queue_ns + DOORBELL_NS;
}

void
host_synchronize (Host *self, int64_t device_ns)
{
  self->now_ns = MAX (self->now_ns, self->queue_ns) + SCOPE_NS;
  host_spend (self, HOST_ACL, "aclrtSynchronizeStreamWithTimeout",
              MAX (device_ns - self->now_ns, 0) + WAKE_NS);
}
