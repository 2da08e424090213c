/* The pass over TASK, and the tasks that no other table claims: copies and control tasks. */
#include "core/readers/ascend-db/tasks.h"

#include "core/parse/number.h"
#include "core/readers/ascend/task-kinds.h"

enum {
  START,
  END,
  DEVICE,
  CONNECTION,
  GLOBAL_ID,
  TYPE,
  CONTEXT,
  STREAM,
  TASK_ID,
  MODEL,
};

typedef struct {
  gint64 size_bytes;
  gint64 operation;
} Copy;

typedef struct {
  MspDbSource *source;
  MspNames *copy_operations;
  GArray *copies;
  MspRowMap *copies_by_task;
  MspNames *scheduler_names; /* of the AI CPU kernels that drive collectives, as string ids */
  MspRowMap *wrapped;        /* the launches that have subtasks */
  GArray *unclaimed;         /* MspDbTask */
} Rest;

MspKernelRow *
msp_db_add_task (const MspDbTask *task)
{
  MspKernelRow *kernel = msp_draft_add_to_kernels (task->part->draft);

  kernel->start_ns = task->start_ns;
  kernel->dur_ns = task->dur_ns;
  kernel->task_type = msp_db_text (task->part, task->type_id, MSP_DB_NAME);
  kernel->stream = task->stream;
  kernel->task_id = task->task_id;
  kernel->context_id = task->context_id;
  kernel->model_id = task->model_id;
  kernel->connection_id = task->connection_id;
  return kernel;
}

static MspDbTask
task_at (MspDbSource *source, const MspScan *scan)
{
  gint64 start_ns = msp_scan_integer (scan, START);
  gint64 device_id = msp_scan_integer (scan, DEVICE);

  msp_db_note_device (source, device_id);
  return (MspDbTask){
    .part = msp_db_timeline (source, device_id),
    .global_id = msp_scan_integer (scan, GLOBAL_ID),
    .type_id = msp_scan_integer (scan, TYPE),
    .start_ns = start_ns,
    .dur_ns = msp_db_duration (start_ns, msp_scan_integer (scan, END)),
    .connection_id = msp_ascend_id (msp_scan_integer (scan, CONNECTION)),
    .task_id = msp_ascend_id (msp_scan_integer (scan, TASK_ID)),
    .context_id = msp_ascend_id (msp_scan_integer (scan, CONTEXT)),
    .model_id = msp_ascend_id (msp_scan_integer (scan, MODEL)),
    .stream = msp_ascend_small_id (msp_scan_integer (scan, STREAM)),
  };
}

/* A wrapper and its subtasks agree in all of these. Streams and tasks count in 16 bits. */
static gint64
launch_key (const MspDbTask *task)
{
  return msp_pair_key ((gint32)task->connection_id,
                       (gint32)((guint32)task->stream << 16 ^ (guint32)task->task_id));
}

static void
read_copies (Rest *self)
{
  g_auto (MspScan) scan =
      MSP_SCAN (self->source->database, "MEMCPY_INFO", "globalTaskId", "size", "memcpyOperation");

  while (msp_scan_next (&scan))
    {
      Copy copy = { msp_scan_integer (&scan, 1), msp_scan_integer (&scan, 2) };

      msp_row_map_set (self->copies_by_task, msp_scan_integer (&scan, 0),
                       (gint32)self->copies->len);
      g_array_append_val (self->copies, copy);
    }
}

static void
describe_copy (const Rest *self, const MspDbTask *task, MspKernelRow *kernel)
{
  gint32 row = msp_row_map_get (self->copies_by_task, task->global_id);

  if (row == MSP_NO_ROW)
    return;

  const Copy *copy = &g_array_index (self->copies, Copy, row);
  kernel->kind = MSP_KERNEL_COPY;
  kernel->size_bytes = copy->size_bytes >= 0 ? copy->size_bytes : MSP_NULL_I64;
  kernel->direction =
      msp_ascend_text (task->part->draft, msp_names_get (self->copy_operations, copy->operation));
}

/* Compute is what COMPUTE_TASK_INFO lists. Only where that is lost does a task's type decide. */
static void
add_unclaimed (const Rest *self, const MspDbTask *task, gboolean is_list_whole)
{
  MspSlice type = msp_names_get (self->source->strings, task->type_id);
  MspSlice scheduler = msp_names_get (self->scheduler_names, task->global_id);
  guint8 kind = msp_ascend_task_kind (type, type);
  gboolean is_wrapper = kind == MSP_KERNEL_COMPUTE && task->context_id == MSP_NULL_I64
                        && msp_row_map_get (self->wrapped, launch_key (task)) != MSP_NO_ROW;

  if ((is_wrapper && scheduler.length == 0) || msp_ascend_task_is_plane_work (type, type))
    return;

  MspKernelRow *kernel = msp_db_add_task (task);
  kernel->name = scheduler.length > 0
                     ? msp_db_text (task->part, msp_parse_integer (scheduler), MSP_DB_NAME)
                     : kernel->task_type;
  if (kind == MSP_KERNEL_COPY || (!is_list_whole && scheduler.length == 0))
    kernel->kind = kind;
  describe_copy (self, task, kernel);
}

static void
sort_out_tasks (Rest *self)
{
  MspDbSource *source = self->source;
  MspDbKernels *kernels = msp_db_kernels_read (source);
  MspDbCollectives *collectives = msp_db_collectives_read (source);
  MspDbMarkers *markers = msp_db_markers_read (source);
  g_auto (MspScan) scan = MSP_SCAN (
      source->database, "TASK", [START] = "startNs", [END] = "endNs", [DEVICE] = "deviceId",
      [CONNECTION] = "connectionId", [GLOBAL_ID] = "globalTaskId", [TYPE] = "taskType",
      [CONTEXT] = "contextId", [STREAM] = "streamId", [TASK_ID] = "taskId", [MODEL] = "modelId");

  while (msp_scan_next (&scan))
    {
      MspDbTask task = task_at (source, &scan);

      if (task.context_id != MSP_NULL_I64)
        msp_row_map_set (self->wrapped, launch_key (&task), 0);
      if (!msp_db_markers_claim (markers, &task) && !msp_db_kernels_claim (kernels, &task)
          && !msp_db_collectives_claim (collectives, &task))
        g_array_append_val (self->unclaimed, task);
    }
  msp_db_kernels_finish (kernels);
  msp_db_collectives_finish (collectives);
  msp_db_markers_finish (markers);
}

void
msp_db_read_tasks (MspDbSource *self)
{
  g_autoptr (MspNames) operations = msp_db_read_enum (self, "ENUM_MEMCPY_OPERATION");
  g_autoptr (MspNames) schedulers =
      msp_names_read (self->database, "COMMUNICATION_SCHEDULE_TASK_INFO", "globalTaskId", "name");
  g_autoptr (GArray) copies = g_array_new (FALSE, FALSE, sizeof (Copy));
  g_autoptr (GArray) unclaimed = g_array_new (FALSE, FALSE, sizeof (MspDbTask));
  g_autoptr (MspRowMap) copies_by_task = msp_row_map_new ();
  g_autoptr (MspRowMap) wrapped = msp_row_map_new ();
  Rest rest = { self, operations, copies, copies_by_task, schedulers, wrapped, unclaimed };

  read_copies (&rest);
  sort_out_tasks (&rest);

  gboolean is_list_whole = msp_database_is_whole (self->database, "COMPUTE_TASK_INFO");
  for (guint i = 0; i < unclaimed->len; i++)
    add_unclaimed (&rest, &g_array_index (unclaimed, MspDbTask, i), is_list_whole);
}
