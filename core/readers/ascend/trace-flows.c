/* Flows: pairs of events that tie the slice at one thread and time to the slice at another. */
#include "core/base/threads.h"
#include "core/model/sort.h"
#include "core/readers/ascend/trace.h"

typedef struct {
  gint64 id;
  gint64 time_ns;
  gint64 thread;
} FlowPoint;

/* How many events of other threads may start within a launch before its flow does. */
enum {
  LAUNCH_LOOKBACK_ROWS = 256
};

GArray *
msp_trace_flow_points_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (FlowPoint));
}

void
msp_trace_add_flow (MspTrace *self, const MspTraceEvent *event)
{
  MspFlowKind kind = MSP_FLOW_OP_TO_DEVICE;

  /* Enqueues and dequeues name their pair themselves. */
  if (msp_slice_is (event->category, "HostToDevice"))
    kind = MSP_FLOW_LAUNCH_TO_DEVICE;
  else if (msp_slice_is (event->category, "fwdbwd"))
    kind = MSP_FLOW_FORWARD_TO_BACKWARD;
  else if (msp_slice_is (event->category, "MsTx"))
    kind = MSP_FLOW_MARKER_TO_DEVICE;
  else if (!msp_slice_is (event->category, "async_npu"))
    return;

  FlowPoint point = { msp_trace_id (event->id), msp_parse_us_as_ns (event->start_us),
                      msp_trace_id (event->tid) };
  if (point.time_ns != MSP_NULL_I64)
    g_array_append_val (event->phase == 's' ? self->flow_starts[kind] : self->flow_ends[kind],
                        point);
}

/* Where the last flow's two ends were found. Flows come roughly in the order of their times. */
typedef struct {
  gint32 start;
  gint32 end;
} Hints;

/* The innermost operator that starts exactly there. */
static gint32
find_op (const MspDraft *draft, const FlowPoint *point, gint32 *hint)
{
  const MspHostEventRow *events = draft->host_events.rows;
  gint32 found = MSP_NO_ROW;

  for (gint32 i = msp_draft_seek_near (draft, MSP_TABLE_HOST_EVENTS, point->time_ns, hint);
       i < draft->host_events.count && events[i].start_ns == point->time_ns; i++)
    if (events[i].thread == point->thread && events[i].kind == MSP_HOST_OP)
      found = i;
  return found;
}

static gint32
find_runtime_call (const MspDraft *draft, const FlowPoint *point)
{
  const MspHostEventRow *events = draft->host_events.rows;
  gint32 end =
      msp_draft_seek (draft, MSP_TABLE_HOST_EVENTS, MIN (point->time_ns, G_MAXINT64 - 1) + 1);

  for (gint32 i = end - 1; i >= 0 && i >= end - LAUNCH_LOOKBACK_ROWS; i--)
    if (events[i].thread == point->thread && events[i].kind == MSP_HOST_RUNTIME
        && events[i].dur_ns >= 0
        && (guint64)point->time_ns - (guint64)events[i].start_ns <= (guint64)events[i].dur_ns)
      return i;
  return MSP_NO_ROW;
}

static void
link_kernel (const MspDraft *draft, MspFlowKind kind, const FlowPoint *start, MspKernelRow *kernel,
             gint32 *hint)
{
  if (kind == MSP_FLOW_OP_TO_DEVICE)
    {
      kernel->op = find_op (draft, start, hint);
      return;
    }

  /* Level 0 records no calls, and only this says when a kernel was launched. */
  kernel->launch_ns = start->time_ns;
  if (kernel->connection_id == MSP_NULL_I64)
    kernel->launch = find_runtime_call (draft, start);
}

/* A collective lies on its group's lane and has no stream; a task on the stream goes first. */
static MspKernelRow *
find_kernel (MspDraft *draft, const FlowPoint *point, gint32 *hint)
{
  MspKernelRow *kernels = draft->kernels.rows;
  MspKernelRow *collective = NULL;

  for (gint32 i = msp_draft_seek_near (draft, MSP_TABLE_KERNELS, point->time_ns, hint);
       i < draft->kernels.count && kernels[i].start_ns == point->time_ns; i++)
    if (kernels[i].stream == point->thread && kernels[i].kind != 0)
      return &kernels[i];
    else if (collective == NULL
             && (kernels[i].stream == point->thread || kernels[i].stream == MSP_NULL_I32))
      collective = &kernels[i];
  return collective;
}

/* The task at the end of a marker's flow is its device side, and no work. */
static void
link_marker (MspDraft *draft, const FlowPoint *start, const MspKernelRow *task)
{
  for (gint32 i = msp_draft_seek (draft, MSP_TABLE_MARKERS, start->time_ns);
       i < draft->markers.count && draft->markers.rows[i].start_ns == start->time_ns; i++)
    {
      MspMarkerRow *marker = &draft->markers.rows[i];

      if (marker->thread != start->thread || marker->device_start_ns != MSP_NULL_I64)
        continue;
      marker->device_start_ns = task->start_ns;
      marker->device_dur_ns = task->dur_ns;
      marker->stream = task->stream;
      return;
    }
}

static void
link_flow (MspDraft *draft, MspFlowKind kind, const FlowPoint *start, const FlowPoint *end,
           Hints *hints)
{
  if (kind == MSP_FLOW_FORWARD_TO_BACKWARD)
    {
      gint32 backward = find_op (draft, end, &hints->end);

      if (backward != MSP_NO_ROW)
        draft->host_events.rows[backward].cause = find_op (draft, start, &hints->start);
      return;
    }

  MspKernelRow *kernel = find_kernel (draft, end, &hints->end);
  if (kernel != NULL && kind == MSP_FLOW_MARKER_TO_DEVICE)
    link_marker (draft, start, kernel);
  else if (kernel != NULL)
    link_kernel (draft, kind, start, kernel, &hints->start);
}

typedef struct {
  const MspTrace *trace;
  MspDraft *draft;
} Linking;

/* Each kind of flow sets columns of its own, so the kinds can be linked side by side. */
static void
link_kinds (gsize first, gsize end, gpointer linking)
{
  const MspTrace *self = ((const Linking *)linking)->trace;
  MspDraft *draft = ((const Linking *)linking)->draft;

  for (MspFlowKind kind = (MspFlowKind)first; kind < end; kind++)
    {
      const FlowPoint *starts = (const void *)self->flow_starts[kind]->data;
      g_autoptr (MspRowMap) starts_by_id = msp_row_map_new ();
      Hints hints = { 0 };

      for (guint i = 0; i < self->flow_starts[kind]->len; i++)
        msp_row_map_set (starts_by_id, starts[i].id, (gint32)i);
      for (guint i = 0; i < self->flow_ends[kind]->len; i++)
        {
          const FlowPoint *finish = &g_array_index (self->flow_ends[kind], FlowPoint, i);
          gint32 start = msp_row_map_get (starts_by_id, finish->id);

          if (start != MSP_NO_ROW)
            link_flow (draft, kind, &starts[start], finish, &hints);
        }
    }
}

void
msp_trace_link_flows (const MspTrace *self, MspDraft *draft)
{
  msp_draft_sort (draft, MSP_TABLE_HOST_EVENTS);
  msp_draft_sort (draft, MSP_TABLE_KERNELS);
  msp_draft_sort (draft, MSP_TABLE_MARKERS);
  msp_share_range (MSP_N_FLOW_KINDS, msp_draft_task_grain (draft), link_kinds,
                   &(Linking){ self, draft });
}
