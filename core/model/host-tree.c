/* Nests host events thread by thread, and ties each to its frame and module. */
#include "core/model/resolve.h"

#include "core/model/row-map.h"

/* The innermost open event of each tree; the others are its ancestors. */
typedef struct {
  gint32 call;
  gint32 frame;
} OpenEvents;

static gboolean
is_frame (const MspHostEventRow *event)
{
  return event->kind == MSP_HOST_PYTHON || event->kind == MSP_HOST_MODULE;
}

/* An event that starts as another ends is its successor, not its child. */
static gint32
close_ended (const MspHostEventRow *events, gint32 innermost, gint64 time_ns)
{
  while (innermost != MSP_NO_ROW
         && events[innermost].start_ns + events[innermost].dur_ns <= time_ns)
    innermost = events[innermost].parent;
  return innermost;
}

static gint32
find_module (const MspHostEventRow *events, const MspHostEventRow *event)
{
  gint32 module = MSP_NO_ROW;

  if (event->frame != MSP_NO_ROW)
    module =
        events[event->frame].kind == MSP_HOST_MODULE ? event->frame : events[event->frame].module;
  if (module == MSP_NO_ROW && event->cause != MSP_NO_ROW)
    module = events[event->cause].module;
  if (module == MSP_NO_ROW && event->parent != MSP_NO_ROW && !is_frame (event))
    module = events[event->parent].module;
  return module;
}

static void
place_event (MspHostEventRow *events, gint32 row, OpenEvents *open)
{
  MspHostEventRow *event = &events[row];

  open->call = close_ended (events, open->call, event->start_ns);
  open->frame = close_ended (events, open->frame, event->start_ns);

  gint32 *own_tree = is_frame (event) ? &open->frame : &open->call;
  event->parent = *own_tree;
  event->frame = open->frame;
  event->module = find_module (events, event);
  if (event->dur_ns != MSP_NULL_I64)
    *own_tree = row;
}

static void
pair_queue_events (MspDraft *self)
{
  g_autoptr (MspRowMap) enqueues = msp_row_map_new ();
  MspHostEventRow *events = self->host_events.rows;

  for (gint32 i = 0; i < self->host_events.count; i++)
    if (events[i].kind == MSP_HOST_ENQUEUE)
      msp_row_map_set (enqueues, events[i].connection_id, i);
    else if (events[i].kind == MSP_HOST_DEQUEUE && events[i].cause == MSP_NO_ROW)
      events[i].cause = msp_row_map_get (enqueues, events[i].connection_id);
}

void
msp_resolve_host_tree (MspDraft *self)
{
  g_autoptr (MspRowMap) thread_numbers = msp_row_map_new ();
  g_autoptr (GArray) threads = g_array_new (FALSE, FALSE, sizeof (OpenEvents));
  MspHostEventRow *events = self->host_events.rows;
  gint32 thread = MSP_NO_ROW;

  pair_queue_events (self);
  for (gint32 i = 0; i < self->host_events.count && events[i].start_ns != MSP_NULL_I64; i++)
    {
      gint64 key = events[i].thread != MSP_NULL_I64 ? events[i].thread : G_MAXINT64;

      if (i == 0 || events[i].thread != events[i - 1].thread)
        thread = msp_row_map_get (thread_numbers, key);
      if (thread == MSP_NO_ROW)
        {
          OpenEvents none = { MSP_NO_ROW, MSP_NO_ROW };

          thread = (gint32)threads->len;
          g_array_append_val (threads, none);
          msp_row_map_set (thread_numbers, key, thread);
        }
      place_event (events, i, &g_array_index (threads, OpenEvents, thread));
    }
}
