#include "sdk/sample/write/profiler-db.h"

static Value
global_tid (const ProfilerDb *self, Thread thread)
{
  return DB_INT ((int64_t)self->profile->pid << 32 | profile_tid (self->profile, thread));
}

static void
connect (const ProfilerDb *self, bool *is_connected, int event, int other)
{
  is_connected[event] = true;
  DB_INSERT (self->db, "CONNECTION_IDS", DB_INT (event_id (event)), DB_INT (event_id (other)));
}

/* Returns, by host event, whether it has rows in CONNECTION_IDS. */
static bool *
add_connections (const ProfilerDb *self)
{
  bool *is_connected = g_new0 (bool, self->recording->host_events->len);

  SAMPLE_FOREACH (Task, task, self->recording->tasks)
    connect (self, is_connected, task->operator_event, task->launch_event);
  for (int i = 0; i < (int)self->recording->host_events->len; i++)
    {
      const HostEvent *event = recording_event (self->recording, i);

      if (event->kind != HOST_DEQUEUE && event->kind != HOST_NODE)
        continue;
      connect (self, is_connected, event->related, i);
      connect (self, is_connected, i, i);
    }
  return is_connected;
}

static Value
add_call_chain (const ProfilerDb *self, const HostEvent *event, int id)
{
  g_auto (GStrv) frames = NULL;

  if (event->stack == NULL)
    return DB_NULL;
  frames = g_strsplit (event->stack, "\n", -1);
  for (int depth = 0; frames[depth] != NULL; depth++)
    {
      Value frame = database_string (self->db, frames[depth]);

      DB_INSERT (self->db, "PYTORCH_CALLCHAINS", DB_INT (id), frame, DB_INT (depth));
    }
  return DB_INT (id);
}

static Value
input_list (const ProfilerDb *self, const HostEvent *event,
            void (*put_list) (GString *, const Kernel *))
{
  if (event->kernel == NULL)
    return DB_NULL;
  put_list (g_string_truncate (self->scratch, 0), event->kernel);
  g_string_replace (self->scratch, "\n", ";\r\n", 0);
  return database_string (self->db, self->scratch->str);
}

static Value
framework_name (const ProfilerDb *self, const HostEvent *event)
{
  g_string_truncate (self->scratch, 0);
  if (event->kind == HOST_MODULE)
    put (self->scratch, "nn.Module: %s_%d", event->name, event->number);
  else
    put (self->scratch, event->kind == HOST_DEQUEUE ? "Dequeue@%s" : "%s", event->name);
  return database_string (self->db, self->scratch->str);
}

/* Strings are numbered as they are met, so each is fetched in a statement of its own: the order of
 * evaluation within an initialiser is the compiler's choice. */
static void
add_framework_call (const ProfilerDb *self, const HostEvent *event, const char *type, int id,
                    bool is_connected)
{
  bool is_op = g_str_equal (type, "op");
  Value name = framework_name (self, event);
  Value types = input_list (self, event, ascend_put_input_types);
  Value shapes = input_list (self, event, ascend_put_input_dims);
  Value chain = add_call_chain (self, event, id);

  DB_INSERT (self->db, "PYTORCH_API", profiler_db_time (self, event->start_ns),
             profiler_db_time (self, event->end_ns), global_tid (self, event->thread),
             is_connected ? DB_INT (id) : DB_NULL, name, is_op ? DB_INT (event->number) : DB_NULL,
             is_op ? DB_INT (forward_thread_id (event)) : DB_NULL, types, shapes, chain,
             profiler_db_enum ("ENUM_API_TYPE", type));
}

static void
add_cann_call (const ProfilerDb *self, const HostEvent *event, const char *type, const char *name,
               int id)
{
  DB_INSERT (self->db, "CANN_API", profiler_db_time (self, event->start_ns),
             profiler_db_time (self, event->end_ns), profiler_db_enum ("ENUM_API_TYPE", type),
             global_tid (self, event->thread), DB_INT (id), database_string (self->db, name));
}

static void
add_event (const ProfilerDb *self, const HostEvent *event, int id, bool is_connected)
{
  switch (event->kind)
    {
    case HOST_OPERATOR:
    case HOST_ANNOTATION:
    case HOST_NODE:
      add_framework_call (self, event, "op", id, is_connected);
      break;
    case HOST_FRAME:
    case HOST_MODULE:
      add_framework_call (self, event, "trace", id, is_connected);
      break;
    case HOST_ENQUEUE:
    case HOST_DEQUEUE:
      add_framework_call (self, event, "queue", id, is_connected);
      break;
    case HOST_ACL:
      add_cann_call (self, event, "acl", event->name, id);
      break;
    case HOST_LAUNCH:
      add_cann_call (self, event, "node", "launch", id);
      break;
    case HOST_GC:
      DB_INSERT (self->db, "GC_RECORD", profiler_db_time (self, event->start_ns),
                 profiler_db_time (self, event->end_ns), global_tid (self, event->thread));
      break;
    }
}

static void
add_memory (const ProfilerDb *self)
{
  static const char *const components[] = { "PTA", "PTA+GE" };
  Value reserved = DB_INT (self->recording->reserved_bytes);
  Value device = DB_INT (self->profile->device);

  SAMPLE_FOREACH (MemoryChange, change, self->recording->memory)
    for (size_t i = 0; i < G_N_ELEMENTS (components); i++)
      DB_INSERT (self->db, "MEMORY_RECORD", database_string (self->db, components[i]),
                 profiler_db_time (self, change->time_ns), DB_INT (change->total_bytes), reserved,
                 DB_INT (change->total_bytes), DB_INT (STREAM_POINTER), device);
  SAMPLE_FOREACH (Allocation, allocation, self->recording->allocations)
    {
      bool ends = !allocation->is_leaked;
      Value end = ends ? profiler_db_time (self, allocation->end_ns) : DB_NULL;
      Value life = ends ? DB_INT (allocation->end_ns - allocation->start_ns) : DB_NULL;
      Value before = DB_INT (allocation->total_at_start);
      Value after = ends ? DB_INT (allocation->total_at_end) : DB_NULL;

      DB_INSERT (self->db, "OP_MEMORY", database_string (self->db, allocation->name),
                 DB_INT (allocation->bytes), profiler_db_time (self, allocation->start_ns), end,
                 end, life, life, before, reserved, before, after, ends ? reserved : DB_NULL, after,
                 DB_INT (STREAM_POINTER), device);
    }
}

void
profiler_db_add_host (const ProfilerDb *self)
{
  g_autofree bool *is_connected = add_connections (self);
  int number = 1;

  SAMPLE_FOREACH (StepSpan, step, self->recording->steps)
    {
      DB_INSERT (self->db, "STEP_TIME", DB_INT (number), profiler_db_time (self, step->start_ns),
                 profiler_db_time (self, step->end_ns));
      number++;
    }
  for (int i = 0; i < (int)self->recording->host_events->len; i++)
    add_event (self, recording_event (self->recording, i), event_id (i), is_connected[i]);
  add_memory (self);
}
