/* Ties each backward operator to its forward one: by flow where the trace has one, and else by the
 * sequence number that they share. */
#include "core/readers/kineto/trace.h"

/* The engine's wrapper carries the number of the operator within it. */
#define ENGINE_PREFIX "autograd::engine::evaluate_function"

typedef struct {
  gint64 id;
  gint64 place;
} FlowPoint;

static gint64
place_key (gint64 thread, gint64 time_ns)
{
  return (gint64)((guint64)thread * 0x9e3779b97f4a7c15u + (guint64)time_ns);
}

GArray *
msp_kineto_flow_points_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (FlowPoint));
}

void
msp_kineto_add_autograd_flow (MspKinetoTrace *self, const MspTraceEvent *event)
{
  FlowPoint point = { msp_trace_id (event->id),
                      place_key (msp_trace_id (event->tid), msp_parse_us_as_ns (event->start_us)) };

  g_array_append_val (event->phase == 's' ? self->flow_starts : self->flow_ends, point);
}

/* Every operator up to the one that makes the backward node shows the node's number, so that one
 * is the last. Each thread counts for itself: a number that two of them use tells nothing. */
static MspRowMap *
index_forward_ops (const MspDraft *draft, const guint8 *is_backward)
{
  const MspHostEventRow *events = draft->host_events.rows;
  g_autoptr (GArray) ambiguous = g_array_new (FALSE, FALSE, sizeof (gint32));
  MspRowMap *by_sequence = msp_row_map_new ();

  for (gint32 i = 0; i < draft->host_events.count; i++)
    {
      if (events[i].sequence == MSP_NULL_I32 || is_backward[i])
        continue;

      gint32 rival = msp_row_map_get (by_sequence, events[i].sequence);
      if (rival != MSP_NO_ROW && events[rival].thread != events[i].thread)
        g_array_append_val (ambiguous, events[i].sequence);
      if (rival == MSP_NO_ROW || events[i].start_ns >= events[rival].start_ns)
        msp_row_map_set (by_sequence, events[i].sequence, i);
    }
  for (guint i = 0; i < ambiguous->len; i++)
    msp_row_map_set (by_sequence, g_array_index (ambiguous, gint32, i), MSP_NO_ROW);
  return by_sequence;
}

static MspRowMap *
index_places (const MspDraft *draft)
{
  MspRowMap *by_place = msp_row_map_new ();

  for (gint32 i = 0; i < draft->host_events.count; i++)
    {
      const MspHostEventRow *event = &draft->host_events.rows[i];

      if (event->sequence != MSP_NULL_I32)
        msp_row_map_set (by_place, place_key (event->thread, event->start_ns), i);
    }
  return by_place;
}

static void
link_by_flows (MspKinetoTrace *self)
{
  MspDraft *draft = self->process.draft;
  g_autoptr (MspRowMap) by_place = index_places (draft);
  g_autoptr (MspRowMap) forward_by_id = msp_row_map_new ();

  for (guint i = 0; i < self->flow_starts->len; i++)
    {
      const FlowPoint *start = &g_array_index (self->flow_starts, FlowPoint, i);

      msp_row_map_set (forward_by_id, start->id, msp_row_map_get (by_place, start->place));
    }
  for (guint i = 0; i < self->flow_ends->len; i++)
    {
      const FlowPoint *end = &g_array_index (self->flow_ends, FlowPoint, i);
      gint32 forward = msp_row_map_get (forward_by_id, end->id);
      gint32 backward = msp_row_map_get (by_place, end->place);

      if (forward != MSP_NO_ROW && backward != MSP_NO_ROW && forward != backward)
        draft->host_events.rows[backward].cause = forward;
    }
}

static void
link_by_sequence (MspKinetoTrace *self)
{
  MspDraft *draft = self->process.draft;
  g_autofree guint8 *is_backward = g_new0 (guint8, draft->host_events.count);

  for (guint i = 0; i < self->backward_ops->len; i++)
    is_backward[g_array_index (self->backward_ops, gint32, i)] = TRUE;

  g_autoptr (MspRowMap) by_sequence = index_forward_ops (draft, is_backward);
  for (guint i = 0; i < self->backward_ops->len; i++)
    {
      MspHostEventRow *op = &draft->host_events.rows[g_array_index (self->backward_ops, gint32, i)];
      gint32 forward = msp_row_map_get (by_sequence, op->sequence);

      if (forward != MSP_NO_ROW && draft->host_events.rows[forward].start_ns < op->start_ns
          && !g_str_has_prefix (msp_draft_text (draft, op->name), ENGINE_PREFIX))
        op->cause = forward;
    }
}

void
msp_kineto_link_autograd (MspKinetoTrace *self)
{
  if (self->flow_ends->len > 0)
    link_by_flows (self);
  else if (self->backward_ops->len > 0)
    link_by_sequence (self);
}
