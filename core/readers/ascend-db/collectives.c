/* COMMUNICATION_OP and COMMUNICATION_TASK_INFO: collectives, and the tasks that carry them out. */
#include "core/readers/ascend-db/tasks.h"

#include "core/model/groups.h"

enum {
  OP_NAME,
  OP_TYPE,
  OP_START,
  OP_END,
  OP_CONNECTION,
  OP_GROUP,
  OP_ID,
  OP_DATA_TYPE,
  OP_ALGORITHM,
  OP_COUNT,
  OP_DEVICE,
  OP_RANK_COUNT,
  N_OP_COLUMNS,
};

enum {
  TASK_GLOBAL_ID,
  TASK_OP,
  N_OWNER_COLUMNS, /* those so far tell whose task it is */
  TASK_TYPE = N_OWNER_COLUMNS,
  TASK_PLANE,
  TASK_SOURCE,
  TASK_DESTINATION,
  N_WAIT_COLUMNS, /* those so far are enough to tell who waited for whom */
  TASK_NOTIFY = N_WAIT_COLUMNS,
  TASK_TRANSPORT,
  TASK_SIZE,
  TASK_DATA_TYPE,
  TASK_LINK,
  N_TASK_COLUMNS,
};

/* Older schemas tell its device only through its tasks, so it is added with the first of them. */
typedef struct {
  gint64 cells[N_OP_COLUMNS];
  MspDbPart *part;
  gint32 row;
} Operation;

typedef struct {
  gint64 cells[N_TASK_COLUMNS];
  gint32 next; /* the next run of a replayed task */
  gboolean is_replayed;
} Task;

struct MspDbCollectives {
  MspDbSource *source;
  MspNames *data_types;
  MspNames *transports;
  MspNames *links;
  GArray *operations;
  MspRowMap *operations_by_id;
  MspRowMap *groups; /* by device and name */
  GArray *tasks;
  MspRowMap *tasks_by_global_id;
  gboolean wants_waits;
  gboolean wants_details;
};

static void
read_operations (MspDbCollectives *self)
{
  g_auto (MspScan) scan = MSP_SCAN (
      self->source->database,
      "COMMUNICATION_OP", [OP_NAME] = "opName", [OP_TYPE] = "opType", [OP_START] = "startNs",
      [OP_END] = "endNs", [OP_CONNECTION] = "connectionId", [OP_GROUP] = "groupName",
      [OP_ID] = "opId", [OP_DATA_TYPE] = "dataType", [OP_ALGORITHM] = "algType",
      [OP_COUNT] = "count", [OP_DEVICE] = "deviceId", [OP_RANK_COUNT] = "rankSize");

  while (msp_scan_next (&scan))
    {
      Operation operation = { .part = NULL };

      for (int i = 0; i < N_OP_COLUMNS; i++)
        operation.cells[i] = msp_scan_integer (&scan, i);
      msp_row_map_set (self->operations_by_id, operation.cells[OP_ID],
                       (gint32)self->operations->len);
      g_array_append_val (self->operations, operation);
    }
}

static void
read_tasks (MspDbCollectives *self)
{
  static const char *const columns[] = {
    [TASK_GLOBAL_ID] = "globalTaskId",
    [TASK_OP] = "opId",
    [TASK_TYPE] = "taskType",
    [TASK_PLANE] = "planeId",
    [TASK_NOTIFY] = "notifyId",
    [TASK_SOURCE] = "srcRank",
    [TASK_DESTINATION] = "dstRank",
    [TASK_TRANSPORT] = "transportType",
    [TASK_SIZE] = "size",
    [TASK_DATA_TYPE] = "dataType",
    [TASK_LINK] = "linkType",
  };
  gsize n_brief_columns = self->wants_waits ? N_WAIT_COLUMNS : N_OWNER_COLUMNS;
  gsize n_columns = self->wants_details ? N_TASK_COLUMNS : n_brief_columns;
  g_auto (MspScan) scan =
      msp_scan_open (self->source->database, "COMMUNICATION_TASK_INFO", columns, n_columns);

  while (msp_scan_next (&scan))
    {
      Task task = { .is_replayed = FALSE };

      for (int i = 0; i < (int)n_columns; i++)
        task.cells[i] = msp_scan_integer (&scan, i);
      g_array_append_val (self->tasks, task);
    }
  for (gint32 row = (gint32)self->tasks->len - 1; row >= 0; row--)
    {
      Task *task = &g_array_index (self->tasks, Task, row);

      task->next = msp_row_map_get (self->tasks_by_global_id, task->cells[TASK_GLOBAL_ID]);
      msp_row_map_set (self->tasks_by_global_id, task->cells[TASK_GLOBAL_ID], row);
    }
}

MspDbCollectives *
msp_db_collectives_read (MspDbSource *source)
{
  MspDbCollectives *self = g_new0 (MspDbCollectives, 1);

  self->source = source;
  self->data_types = msp_db_read_enum (source, "ENUM_HCCL_DATA_TYPE");
  self->transports = msp_db_read_enum (source, "ENUM_HCCL_TRANSPORT_TYPE");
  self->links = msp_db_read_enum (source, "ENUM_HCCL_LINK_TYPE");
  self->operations = g_array_new (FALSE, FALSE, sizeof (Operation));
  self->operations_by_id = msp_row_map_new ();
  self->groups = msp_row_map_new ();
  self->tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  self->tasks_by_global_id = msp_row_map_new ();
  self->wants_details = msp_reading_needs (source->reading, MSP_TABLE_COLLECTIVE_TASKS);
  self->wants_waits = self->wants_details || !source->reading->is_skimming
                      || msp_reading_needs (source->reading, MSP_TABLE_PEER_WAITS)
                      || msp_reading_needs (source->reading, MSP_TABLE_COLLECTIVES);
  read_operations (self);
  read_tasks (self);
  return self;
}

static MspTextId
enum_text (const MspDbCollectives *self, MspDraft *draft, const MspNames *words, gint64 id)
{
  return msp_ascend_text (draft, msp_db_enum_word (self->source, words, id));
}

/* Where msprof could not look a group's name up, it writes the hash. */
static gboolean
is_hash (const char *name)
{
  return strlen (name) > 10 && name[strspn (name, "0123456789")] == '\0';
}

static gint32
find_group (MspDbCollectives *self, MspDbPart *part, const gint64 *cells)
{
  MspTextId name_id = msp_db_text (part, cells[OP_GROUP], MSP_DB_PLAIN);
  gint64 key = msp_pair_key (part->fragment->device, (gint32)name_id);
  gint32 group = msp_row_map_get (self->groups, key);

  if (group != MSP_NO_ROW || name_id == MSP_NULL_TEXT)
    return group;

  const char *name = msp_names_get (part->strings, cells[OP_GROUP]).data;
  group = is_hash (name) ? msp_draft_group_by_hash (part->draft, name)
                         : msp_draft_group_by_name (part->draft, name);
  if (cells[OP_RANK_COUNT] > 0)
    part->draft->comm_groups.rows[group].member_count = msp_ascend_small_id (cells[OP_RANK_COUNT]);
  msp_row_map_set (self->groups, key, group);
  return group;
}

static void
add_operation (MspDbCollectives *self, Operation *operation, MspDbPart *part)
{
  const gint64 *cells = operation->cells;
  MspKernelRow *kernel = msp_draft_add_to_kernels (part->draft);
  MspCollectiveRow *collective = msp_draft_add_to_collectives (part->draft);

  kernel->kind = MSP_KERNEL_COMMUNICATION;
  kernel->name = msp_db_text (part, cells[OP_NAME], MSP_DB_NAME);
  kernel->type = msp_db_text (part, cells[OP_TYPE], MSP_DB_PLAIN);
  /* The kernel table's word for it changed at about the time that the schema gained the device. */
  kernel->core =
      msp_draft_intern (part->draft, cells[OP_DEVICE] != MSP_NULL_I64 ? "COMMUNICATION" : "HCCL");
  kernel->start_ns = cells[OP_START];
  kernel->dur_ns = msp_db_duration (cells[OP_START], cells[OP_END]);
  kernel->connection_id = msp_ascend_id (cells[OP_CONNECTION]);

  collective->kernel = part->draft->kernels.count - 1;
  collective->comm_group = find_group (self, part, cells);
  collective->data_type = enum_text (self, part->draft, self->data_types, cells[OP_DATA_TYPE]);
  collective->algorithm = msp_db_text (part, cells[OP_ALGORITHM], MSP_DB_PLAIN);
  collective->element_count = cells[OP_COUNT] >= 0 ? cells[OP_COUNT] : MSP_NULL_I64;
  operation->part = part;
  operation->row = part->draft->collectives.count - 1;
}

static gint32
find_collective (MspDbCollectives *self, const Task *details, const MspDbTask *task)
{
  gint32 row = msp_row_map_get (self->operations_by_id, details->cells[TASK_OP]);

  if (row == MSP_NO_ROW)
    return MSP_NO_ROW;

  Operation *operation = &g_array_index (self->operations, Operation, row);
  /* A wait that was given to another run would blame the wrong step. */
  if (details->is_replayed
      && (task->start_ns < operation->cells[OP_START] || task->start_ns > operation->cells[OP_END]))
    return MSP_NO_ROW;
  if (operation->part == NULL)
    add_operation (self, operation, task->part);
  return operation->part == task->part ? operation->row : MSP_NO_ROW;
}

static MspTextId
notify_text (MspDraft *draft, gint64 notify_id)
{
  char digits[24];
  char *first = digits + sizeof digits;
  guint64 rest = (guint64)notify_id;

  if (notify_id == MSP_NULL_I64 || notify_id == -1)
    return MSP_NULL_TEXT;
  /* Tasks come by the million, and printf is slow. */
  do
    *--first = (char)('0' + rest % 10);
  while ((rest /= 10) > 0);
  return msp_string_pool_add (draft->strings, first, (gsize)(digits + sizeof digits - first));
}

static void
add_task (MspDbCollectives *self, const Task *details, const MspDbTask *task)
{
  const gint64 *cells = details->cells;
  MspDraft *draft = task->part->draft;
  gint32 collective = find_collective (self, details, task);
  MspTextId name =
      self->wants_waits ? msp_db_text (task->part, cells[TASK_TYPE], MSP_DB_PLAIN) : MSP_NULL_TEXT;

  /* Level 0 lists the tasks and says nothing of them. Rows would make "no waits" look measured. */
  if (name == MSP_NULL_TEXT)
    return;

  MspCollectiveTaskRow *row = msp_draft_add_to_collective_tasks (draft);
  row->start_ns = task->start_ns;
  row->dur_ns = task->dur_ns;
  row->stream = task->stream;
  row->collective = collective;
  row->name = name;
  row->plane = msp_ascend_small_id (cells[TASK_PLANE]);
  row->src_rank = msp_ascend_small_id (cells[TASK_SOURCE]);
  row->dst_rank = msp_ascend_small_id (cells[TASK_DESTINATION]);
  if (!self->wants_details)
    return;
  row->size_bytes = msp_ascend_id (cells[TASK_SIZE]);
  row->transport = enum_text (self, draft, self->transports, cells[TASK_TRANSPORT]);
  row->link = enum_text (self, draft, self->links, cells[TASK_LINK]);
  row->data_type = enum_text (self, draft, self->data_types, cells[TASK_DATA_TYPE]);
  row->notify_id = notify_text (draft, cells[TASK_NOTIFY]);
}

gboolean
msp_db_collectives_claim (MspDbCollectives *self, const MspDbTask *task)
{
  gint32 row = msp_row_map_get (self->tasks_by_global_id, task->global_id);

  if (row == MSP_NO_ROW)
    return FALSE;

  Task *details = &g_array_index (self->tasks, Task, row);
  add_task (self, details, task);
  details->is_replayed = TRUE;
  if (details->next != MSP_NO_ROW)
    msp_row_map_set (self->tasks_by_global_id, task->global_id, details->next);
  return TRUE;
}

void
msp_db_collectives_finish (MspDbCollectives *self)
{
  for (guint i = 0; i < self->operations->len; i++)
    {
      Operation *operation = &g_array_index (self->operations, Operation, i);

      if (operation->part == NULL)
        add_operation (self, operation,
                       msp_db_timeline (self->source, operation->cells[OP_DEVICE]));
    }
  msp_names_free (self->data_types);
  msp_names_free (self->transports);
  msp_names_free (self->links);
  g_array_unref (self->operations);
  g_array_unref (self->tasks);
  msp_row_map_free (self->operations_by_id);
  msp_row_map_free (self->groups);
  msp_row_map_free (self->tasks_by_global_id);
  g_free (self);
}
