/* The communication process: a lane of operations for each group, followed by its planes. */
#include "core/model/groups.h"
#include "core/readers/ascend/trace.h"

/* An operation and its first task start together, but their times are rounded apart. */
enum {
  ROUNDING_NS = 1000
};

static void
add_operation (MspTrace *self, const MspTraceEvent *event)
{
  MspDraft *draft = self->draft;
  MspKernelRow *kernel = msp_draft_add_to_kernels (draft);
  MspCollectiveRow *operation = msp_draft_add_to_collectives (draft);

  kernel->kind = MSP_KERNEL_COMMUNICATION;
  kernel->name = msp_ascend_text (draft, event->name);
  kernel->start_ns = operation->start_ns = msp_parse_us_as_ns (event->start_us);
  kernel->dur_ns = operation->dur_ns = msp_parse_us_as_ns (event->dur_us);
  kernel->connection_id = msp_ascend_id (msp_trace_integer_arg (event, "connection_id"));
  kernel->model_id = msp_ascend_id (msp_trace_integer_arg (event, "model id"));
  operation->kernel = draft->kernels.count - 1;
  operation->data_type = msp_ascend_text (draft, msp_trace_arg (event, "data_type"));
  operation->algorithm = msp_ascend_text (draft, msp_trace_arg (event, "alg_type"));
  operation->element_count = msp_trace_integer_arg (event, "count");
}

static void
take_task_arg (MspTrace *self, const MspTraceEvent *event, const MspJsonNode *arg,
               MspCollectiveTaskRow *task)
{
  MspSlice key = arg->key;
  MspTextId *text = NULL;

  if (msp_slice_is (key, "src rank"))
    task->src_rank = msp_ascend_small_id (msp_parse_integer (arg->text));
  else if (msp_slice_is (key, "dst rank"))
    task->dst_rank = msp_ascend_small_id (msp_parse_integer (arg->text));
  else if (msp_slice_is (key, "stream id"))
    task->stream = msp_ascend_small_id (msp_parse_integer (arg->text));
  else if (msp_slice_is (key, "size(Byte)"))
    task->size_bytes = msp_ascend_id (msp_parse_integer (arg->text));
  else if (msp_slice_is (key, "transport type"))
    text = &task->transport;
  else if (msp_slice_is (key, "link type"))
    text = &task->link;
  else if (msp_slice_is (key, "data type"))
    text = &task->data_type;
  else if (msp_slice_is (key, "notify_id"))
    text = &task->notify_id;

  if (text != NULL)
    *text = msp_ascend_text (self->draft, msp_json_text (event->json, arg));
}

static void
add_task (MspTrace *self, const MspTraceEvent *event)
{
  MspCollectiveTaskRow *task = msp_draft_add_to_collective_tasks (self->draft);

  task->name = msp_ascend_text (self->draft, event->name);
  task->start_ns = msp_parse_us_as_ns (event->start_us);
  task->dur_ns = msp_parse_us_as_ns (event->dur_us);
  MSP_JSON_FOREACH (arg, event->args)
    take_task_arg (self, event, arg, task);
}

static const char *
name_of_lane (const MspTrace *self, gint32 lane)
{
  return msp_draft_text (self->draft, g_array_index (self->lanes, MspTraceLane, lane).name);
}

void
msp_trace_add_communication (MspTrace *self, const MspTraceEvent *event)
{
  gint32 lane = msp_trace_lane (self, event);

  if (g_str_has_prefix (name_of_lane (self, lane), "Plane")
      || msp_json_member (event->args, "transport type") != NULL)
    {
      add_task (self, event);
      g_array_append_val (self->task_lanes, lane);
    }
  else
    {
      add_operation (self, event);
      g_array_append_val (self->operation_lanes, lane);
    }
}

/* `Group <g> Communication`, where <g> is an index in older files and the id string in newer. */
static gint32
add_group_of_lane (MspTrace *self, gint32 lane)
{
  MspDraft *draft = self->draft;
  g_auto (GStrv) words = g_strsplit (name_of_lane (self, lane), " ", -1);
  gboolean is_named = g_strv_length (words) == 3 && g_str_equal (words[0], "Group")
                      && words[1][strspn (words[1], "0123456789")] != '\0';
  gint32 group = is_named ? msp_draft_group_by_name (draft, words[1]) : draft->comm_groups.count;

  if (!is_named)
    msp_draft_add_to_comm_groups (draft);
  draft->comm_groups.rows[group].lane = g_array_index (self->lanes, MspTraceLane, lane).name;
  return group;
}

typedef struct {
  GArray *operations; /* rows of `collectives` in start order; NULL for a plane */
  gint32 group;
  gint32 owner; /* of a plane: the lane of its operations, or MSP_NO_ROW */
  gint32 plane;
  gboolean has_tasks;
} LaneUse;

static void
lane_use_clear (gpointer use)
{
  g_clear_pointer (&((LaneUse *)use)->operations, g_array_unref);
}

static int
compare_operation_starts (gconstpointer left, gconstpointer right, gpointer rows)
{
  gint64 a = ((const MspCollectiveRow *)rows)[*(const gint32 *)left].start_ns;
  gint64 b = ((const MspCollectiveRow *)rows)[*(const gint32 *)right].start_ns;

  return (a > b) - (a < b);
}

static void
gather_operations (MspTrace *self, GArray *uses)
{
  for (gint32 row = 0; row < (gint32)self->operation_lanes->len; row++)
    {
      gint32 lane = g_array_index (self->operation_lanes, gint32, row);
      LaneUse *use = &g_array_index (uses, LaneUse, lane);

      if (use->operations == NULL)
        {
          use->operations = g_array_new (FALSE, FALSE, sizeof (gint32));
          use->group = add_group_of_lane (self, lane);
        }
      self->draft->collectives.rows[row].comm_group = use->group;
      g_array_append_val (use->operations, row);
    }
}

/* The nearest lane of operations above @lane in its process. In 2023 a process had one, below. */
static gint32
find_owner (const MspTrace *self, const GArray *uses, const MspTraceLane *lane)
{
  const MspTraceLane *lanes = (const void *)self->lanes->data;
  gint32 owner = MSP_NO_ROW;
  gint32 below = MSP_NO_ROW;

  for (gint32 i = 0; i < (gint32)self->lanes->len; i++)
    {
      if (g_array_index (uses, LaneUse, i).operations == NULL || lanes[i].pid != lane->pid)
        continue;
      if (lanes[i].sort_index > lane->sort_index)
        below = g_str_has_prefix (name_of_lane (self, i), "Group") ? below : i;
      else if (owner == MSP_NO_ROW || lanes[i].sort_index > lanes[owner].sort_index)
        owner = i;
    }
  return owner != MSP_NO_ROW ? owner : below;
}

static void
describe_lanes (MspTrace *self, GArray *uses)
{
  for (gint32 i = 0; i < (gint32)self->lanes->len; i++)
    {
      LaneUse *use = &g_array_index (uses, LaneUse, i);
      const MspTraceLane *lane = &g_array_index (self->lanes, MspTraceLane, i);
      const char *name = name_of_lane (self, i);

      if (use->operations != NULL)
        g_array_sort_with_data (use->operations, compare_operation_starts,
                                self->draft->collectives.rows);
      use->owner = use->has_tasks ? find_owner (self, uses, lane) : MSP_NO_ROW;
      use->plane = msp_ascend_small_id (
          g_str_has_prefix (name, "Plane") ? msp_parse_integer (msp_slice (name + strlen ("Plane")))
                                           : lane->tid);
    }
}

static guint64
distance_ns (const MspCollectiveRow *operation, gint64 time_ns)
{
  guint64 after_start_ns = (guint64)time_ns - (guint64)operation->start_ns;
  guint64 dur_ns = (guint64)MAX (operation->dur_ns, 0);

  if (time_ns < operation->start_ns)
    return -after_start_ns;
  return after_start_ns > dur_ns ? after_start_ns - dur_ns : 0;
}

/* The operation that a task starts in. */
static gint32
find_operation (const MspDraft *draft, const GArray *operations, gint64 time_ns)
{
  const gint32 *rows = (const void *)operations->data;
  guint64 least_ns = ROUNDING_NS;
  gint32 nearest = MSP_NO_ROW;
  guint low = 0;

  for (guint high = operations->len; low < high;)
    {
      guint middle = low + (high - low) / 2;

      if (draft->collectives.rows[rows[middle]].start_ns <= time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  for (guint i = low > 0 ? low - 1 : 0; i <= low && i < operations->len; i++)
    if (distance_ns (&draft->collectives.rows[rows[i]], time_ns) < least_ns)
      {
        least_ns = distance_ns (&draft->collectives.rows[rows[i]], time_ns);
        nearest = rows[i];
      }
  return nearest;
}

void
msp_trace_link_communication (MspTrace *self)
{
  g_autoptr (GArray) uses = g_array_new (FALSE, TRUE, sizeof (LaneUse));

  g_array_set_clear_func (uses, lane_use_clear);
  g_array_set_size (uses, self->lanes->len);
  gather_operations (self, uses);
  for (guint row = 0; row < self->task_lanes->len; row++)
    g_array_index (uses, LaneUse, g_array_index (self->task_lanes, gint32, row)).has_tasks = TRUE;
  describe_lanes (self, uses);

  for (guint row = 0; row < self->task_lanes->len; row++)
    {
      MspCollectiveTaskRow *task = &self->draft->collective_tasks.rows[row];
      const LaneUse *use =
          &g_array_index (uses, LaneUse, g_array_index (self->task_lanes, gint32, row));

      task->plane = use->plane;
      if (use->owner != MSP_NO_ROW)
        task->collective = find_operation (
            self->draft, g_array_index (uses, LaneUse, use->owner).operations, task->start_ns);
    }
}
