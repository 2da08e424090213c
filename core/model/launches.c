/* Ties device work to its launch, operator and module, and allocations to their operator. */
#include "core/model/resolve.h"

#include "core/model/row-map.h"

/* How far back to look for an operator that was open at an allocation. */
enum {
  ALLOCATION_LOOKBACK_ROWS = 64
};

static MspRowMap *
index_runtime_calls (const MspDraft *self)
{
  MspRowMap *by_connection = msp_row_map_new ();

  for (gint32 i = 0; i < self->host_events.count; i++)
    if (self->host_events.rows[i].kind == MSP_HOST_RUNTIME)
      msp_row_map_set (by_connection, self->host_events.rows[i].connection_id, i);
  return by_connection;
}

/* Ascend launches run on a queue's thread, so the way to the operator leads through the enqueue.
 * Each move is to an earlier row, which ends the walk on any input. */
static gint32
find_enclosing_op (const MspHostEventRow *events, gint32 row)
{
  while (row != MSP_NO_ROW && events[row].kind != MSP_HOST_OP)
    {
      /* What encloses a whole step is no operator, and would date the launch before the step. */
      if (events[row].kind == MSP_HOST_STEP)
        return MSP_NO_ROW;

      gboolean is_queued = events[row].kind == MSP_HOST_DEQUEUE && events[row].cause != MSP_NO_ROW
                           && events[row].cause < row;

      row = is_queued ? events[row].cause : events[row].parent;
    }
  return row;
}

static void
link_kernel (const MspHostEventRow *events, MspRowMap *runtime_calls, MspKernelRow *kernel)
{
  if (kernel->launch == MSP_NO_ROW)
    kernel->launch = msp_row_map_get (runtime_calls, kernel->connection_id);
  if (kernel->op == MSP_NO_ROW)
    kernel->op = find_enclosing_op (events, kernel->launch);
  if (kernel->launch != MSP_NO_ROW)
    kernel->launch_ns = events[kernel->launch].start_ns;

  gint32 origin = kernel->op != MSP_NO_ROW ? kernel->op : kernel->launch;
  if (origin != MSP_NO_ROW)
    kernel->module = events[origin].module;
}

static gboolean
is_open_at (const MspHostEventRow *event, gint64 time_ns)
{
  return event->dur_ns != MSP_NULL_I64 && event->start_ns + event->dur_ns >= time_ns;
}

static gint32
find_open_event (const MspHostEventRow *events, gint32 row, guint8 kind, gint64 time_ns)
{
  while (row != MSP_NO_ROW && (events[row].kind != kind || !is_open_at (&events[row], time_ns)))
    row = events[row].parent;
  return row;
}

/* The last operator and the last dequeue among the first @end host events. Allocations come in
 * start order, so it only moves on. */
typedef struct {
  gint32 end;
  gint32 op;
  gint32 dequeue;
} LastCalls;

/* Allocations name no thread. The latest-starting call that is still open made them, except that
 * CANN's own come from the queue's thread and the framework's never do. */
static gint32
find_allocating_op (const MspDraft *self, const MspAllocationRow *allocation, LastCalls *last)
{
  const MspHostEventRow *events = self->host_events.rows;
  gboolean is_queued = g_str_has_prefix (msp_draft_text (self, allocation->name), "cann::");
  guint8 kind = is_queued ? MSP_HOST_DEQUEUE : MSP_HOST_OP;

  for (; last->end < self->host_events.count && events[last->end].start_ns != MSP_NULL_I64
         && events[last->end].start_ns <= allocation->start_ns;
       last->end++)
    if (events[last->end].kind == MSP_HOST_OP)
      last->op = last->end;
    else if (events[last->end].kind == MSP_HOST_DEQUEUE)
      last->dequeue = last->end;

  /* A busy thread can push the open call of another past the rows looked back at. */
  gint32 end = last->end;
  gint32 latest = is_queued ? last->dequeue : last->op;
  latest = find_open_event (events, latest, kind, allocation->start_ns);

  for (gint32 i = end - 1; i > latest && i >= end - ALLOCATION_LOOKBACK_ROWS; i--)
    {
      gint32 row = find_open_event (events, i, kind, allocation->start_ns);

      latest = MAX (latest, row);
    }
  return find_enclosing_op (events, latest);
}

void
msp_resolve_launches (MspDraft *self)
{
  g_autoptr (MspRowMap) runtime_calls = index_runtime_calls (self);
  LastCalls last_calls = { 0, MSP_NO_ROW, MSP_NO_ROW };

  for (gint32 i = 0; i < self->kernels.count; i++)
    link_kernel (self->host_events.rows, runtime_calls, &self->kernels.rows[i]);

  for (gint32 i = 0; i < self->control_tasks.count; i++)
    {
      MspControlTaskRow *task = &self->control_tasks.rows[i];

      if (task->launch == MSP_NO_ROW)
        task->launch = msp_row_map_get (runtime_calls, task->connection_id);
    }

  for (gint32 i = 0; i < self->allocations.count; i++)
    {
      MspAllocationRow *allocation = &self->allocations.rows[i];

      if (allocation->op == MSP_NO_ROW && allocation->start_ns != MSP_NULL_I64)
        allocation->op = find_allocating_op (self, allocation, &last_calls);
      if (allocation->name == MSP_NULL_TEXT && allocation->op != MSP_NO_ROW)
        allocation->name = self->host_events.rows[allocation->op].name;
    }
}
