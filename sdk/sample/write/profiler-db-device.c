#include "sdk/sample/write/profiler-db.h"

#include "sdk/sample/write/markers.h"

#include <math.h>

typedef struct {
  int global_id;
  const char *type;
  int64_t context;
  int64_t start_ns;
  int64_t end_ns;
} TaskRow;

static void
add_task (const ProfilerDb *self, const Task *task, TaskRow row)
{
  DB_INSERT (self->db, "TASK", profiler_db_time (self, row.start_ns),
             profiler_db_time (self, row.end_ns), DB_INT (self->profile->device),
             DB_INT (event_id (task->launch_event)), DB_INT (row.global_id),
             DB_INT (self->profile->pid), database_string (self->db, row.type),
             DB_INT (row.context), DB_INT (task->stream), DB_INT (task_id (self->recording, task)),
             DB_INT (G_MAXUINT32));
}

static void
add_counters (const ProfilerDb *self, const Task *task, int global_id)
{
  double counters[N_COUNTERS];

  ascend_counters (task, counters);
  for (int i = 0; i < N_COUNTERS; i++)
    {
      const char *name = ascend_counter_names[i].db_name;

      DB_INSERT (
          self->db, "TASK_PMU_INFO", DB_INT (global_id), database_string (self->db, name),
          DB_REAL (g_str_has_suffix (name, "_time") ? round (counters[i] * 1000) : counters[i]));
    }
}

/* Level 0 records no detail of a kernel. */
static Value
detail (const ProfilerDb *self, const char *text)
{
  return database_string (self->db, self->profile->options->level > 0 ? text : "N/A");
}

static Value
detail_for_each_input (const ProfilerDb *self, const Kernel *kernel, const char *item)
{
  put_repeated (g_string_truncate (self->scratch, 0), item, ";", kernel->n_inputs);
  return detail (self, self->scratch->str);
}

static Value
shape_detail (const ProfilerDb *self, const char *shapes)
{
  put (g_string_truncate (self->scratch, 0), "\"%s\"", shapes);
  return detail (self, self->scratch->str);
}

static void
add_kernel (const ProfilerDb *self, const Task *task, int global_id)
{
  const Kernel *kernel = task->kernel;
  const CoreTraits *core = ascend_core (task);
  bool is_detailed = self->profile->options->level > 0;
  Value row[15];
  Value *next = row;

  *next++ = database_string (self->db, task->name);
  *next++ = DB_INT (global_id);
  *next++ = DB_INT (is_detailed ? core->blocks : 0);
  *next++ = DB_INT (is_detailed ? core->mix_blocks : 0);
  *next++ = detail (self, core->name);
  *next++ = detail (self, kernel->op->type);
  *next++ = detail_for_each_input (self, kernel, "ND");
  *next++ = detail_for_each_input (self, kernel, "DT_BF16");
  *next++ = shape_detail (self, kernel->input_shapes);
  *next++ = detail (self, "ND");
  *next++ = detail (self, "DT_BF16");
  *next++ = shape_detail (self, kernel->output_shape);
  *next++ = detail (self, "N/A");
  *next++ = detail (self, "dynamic");
  *next = detail (self, "NO");
  database_insert (self->db, "COMPUTE_TASK_INFO", row, G_N_ELEMENTS (row));
  if (is_detailed && kernel->op->core != CORE_CPU)
    add_counters (self, task, global_id);
}

static const char *
rdma_type (PlaneTaskKind kind)
{
  if (kind == PLANE_RDMA_PAYLOAD)
    return "RDMA_SEND_PAYLOAD";
  return kind == PLANE_RDMA_NOTIFY ? "RDMA_SEND_NOTIFY" : "INVALID_TYPE";
}

static void
add_communication (const ProfilerDb *self, const Task *op, int first_global_id)
{
  g_autofree char *type = g_strdup_printf ("hcom_%s_", task_verb (op->kind));
  Value name = database_string (self->db, op->name);
  Value group = database_string (self->db, group_of (op)->name);
  Value algorithm = database_string (self->db, ascend_algorithm (op));
  Value op_id = DB_INT (task_id (self->recording, op));

  DB_INSERT (self->db, "COMMUNICATION_OP", name, profiler_db_time (self, op->start_ns),
             profiler_db_time (self, op->end_ns), DB_INT (event_id (op->launch_event)), group,
             op_id, DB_INT (0), DB_INT (0), profiler_db_enum ("ENUM_HCCL_DATA_TYPE", "BFP16"),
             algorithm, DB_INT (op->bytes / 2), database_string (self->db, type));
  for (int i = 0; i < (int)op->n_plane_tasks; i++)
    {
      const PlaneTask *task = plane_tasks_of (self->recording, op) + i;
      PlaneTaskNames names = ascend_plane_task_names (task);

      add_task (
          self, op,
          (TaskRow){ first_global_id + i, names.hardware_name, i, task->start_ns, task->end_ns });
      DB_INSERT (self->db, "COMMUNICATION_TASK_INFO", name, DB_INT (first_global_id + i),
                 database_string (self->db, names.name), DB_INT (task->plane), group,
                 DB_INT (ascend_notify_id (task)),
                 profiler_db_enum ("ENUM_HCCL_RDMA_TYPE", rdma_type (task->kind)),
                 DB_INT (local_rank_of (op)), DB_INT (task->peer),
                 profiler_db_enum ("ENUM_HCCL_TRANSPORT_TYPE", names.transport),
                 DB_INT (task->bytes), profiler_db_enum ("ENUM_HCCL_DATA_TYPE", names.data_type),
                 profiler_db_enum ("ENUM_HCCL_LINK_TYPE", names.link), op_id);
    }
}

static void
add_series (const ProfilerDb *self)
{
  g_autofree Traffic *traffic = ascend_traffic (self->recording);
  Value device = DB_INT (self->profile->device);

  for (guint i = 0; i < self->recording->steps->len; i++)
    {
      const StepSpan *step = &g_array_index (self->recording->steps, StepSpan, i);
      Value start = profiler_db_time (self, step->start_ns);

      DB_INSERT (self->db, "AICORE_FREQ", device, start, DB_INT (step->mhz));
      DB_INSERT (self->db, "AICORE_FREQ", device, profiler_db_time (self, step->end_ns),
                 DB_INT (step->mhz));
      DB_INSERT (self->db, "HBM", device, start, DB_INT ((int64_t)traffic[i].read_bytes_per_s),
                 DB_INT (0), database_string (self->db, "read"));
      DB_INSERT (self->db, "HBM", device, start, DB_INT ((int64_t)traffic[i].write_bytes_per_s),
                 DB_INT (0), database_string (self->db, "write"));
      DB_INSERT (self->db, "NPU_MEM", database_string (self->db, "app"), DB_INT (0),
                 DB_INT (self->recording->reserved_bytes), start, device);
    }
}

static void
add_markers (const ProfilerDb *self, int global_id)
{
  enum {
    START_END = 2
  };
  g_autoptr (GArray) markers = list_markers (self->profile);
  int64_t pid = self->profile->pid;
  int64_t connection = INT64_C (4000000000);

  SAMPLE_FOREACH (Marker, marker, markers)
    {
      Value thread = DB_INT (pid << 32 | profile_tid (self->profile, marker->thread));
      Value message = database_string (self->db, marker->message);
      Value domain = database_string (self->db, marker->is_pass ? "default" : "communication");

      DB_INSERT (self->db, "MSTX_EVENTS", profiler_db_time (self, marker->start_ns),
                 profiler_db_time (self, marker->end_ns), DB_INT (START_END), DB_INT (G_MAXUINT32),
                 DB_INT (G_MAXUINT32), message, thread, thread, domain, DB_INT (connection));
      DB_INSERT (self->db, "TASK", profiler_db_time (self, marker->device_start_ns),
                 profiler_db_time (self, marker->device_end_ns), DB_INT (self->profile->device),
                 DB_INT (connection), DB_INT (global_id), DB_INT (pid),
                 database_string (self->db, "MsTx"), DB_INT (G_MAXUINT32), DB_INT (marker->stream),
                 DB_INT (global_id), DB_INT (G_MAXUINT32));
      connection++;
      global_id++;
    }
}

void
profiler_db_add_device (const ProfilerDb *self)
{
  int global_id = 0;

  SAMPLE_FOREACH (Task, task, self->recording->tasks)
    {
      TaskRow row = { global_id, task->name, G_MAXUINT32, task->start_ns, task->end_ns };

      if (task->kind == TASK_KERNEL)
        {
          row.type = ascend_core (task)->db_type;
          add_kernel (self, task, global_id);
        }
      if (task_communicates (task))
        add_communication (self, task, global_id);
      else
        add_task (self, task, row);
      global_id += MAX ((int)task->n_plane_tasks, 1);
    }
  add_markers (self, global_id);
  add_series (self);
}
