#include "core/readers/trace-event.h"

#include "core/parse/json-records.h"

#define STEP_PREFIX "ProfilerStep#"

/* Leaves the name as it is written, which needs no scanner. */
static void
digest_event (const MspJsonNode *node, gpointer event)
{
  MspTraceEvent *self = event;
  static const MspJsonNode no_args = { .node_count = 1, .type = MSP_JSON_OBJECT };

  *self = (MspTraceEvent){ .args = &no_args };
  MSP_JSON_FOREACH (member, node)
    {
      MspSlice key = member->key;

      if (member->type >= MSP_JSON_ARRAY)
        self->args =
            member->type == MSP_JSON_OBJECT && msp_slice_is (key, "args") ? member : self->args;
      else if (msp_slice_is (key, "ph") && member->text.length > 0)
        self->phase = member->text.data[0];
      else if (msp_slice_is (key, "name"))
        {
          self->name = member->text;
          self->escaped_name = member->has_escapes ? member : NULL;
        }
      else if (msp_slice_is (key, "pid"))
        self->pid = member->text;
      else if (msp_slice_is (key, "tid"))
        self->tid = member->text;
      else if (msp_slice_is (key, "ts"))
        self->start_us = member->text;
      else if (msp_slice_is (key, "dur"))
        self->dur_us = member->text;
      else if (msp_slice_is (key, "cat"))
        self->category = member->text;
      else if (msp_slice_is (key, "id"))
        self->id = member->text;
    }
}

static inline void
complete_event (MspTraceEvent *self, MspJson *json)
{
  self->json = json;
  if (G_UNLIKELY (self->escaped_name != NULL))
    self->name = msp_json_text (json, self->escaped_name);
}

void
msp_trace_event_parse (MspTraceEvent *self, MspJson *json, const MspJsonNode *node)
{
  digest_event (node, self);
  complete_event (self, json);
}

typedef struct {
  MspTraceEventFunc func;
  gpointer data;
} Receiver;

static void
consume_event (MspJson *json, gpointer event, gpointer data)
{
  const Receiver *receiver = data;

  complete_event (event, json);
  receiver->func (event, receiver->data);
}

void
msp_trace_read_events (MspJson *json, MspTraceEventFunc func, gpointer data)
{
  static const MspJsonRecordReader reader = { sizeof (MspTraceEvent), digest_event, consume_event };

  msp_json_read_records (json, &reader, &(Receiver){ func, data });
}

gint64
msp_trace_id (MspSlice text)
{
  gint64 number = msp_parse_integer (text);
  guint64 hash = 0xcbf29ce484222325u;

  if (number != MSP_NULL_I64)
    return number;
  for (gsize i = 0; i < text.length; i++)
    hash = (hash ^ (guchar)text.data[i]) * 0x100000001b3u;
  return (gint64)(hash >> 1);
}

void
msp_host_event_refine_kind (MspHostEventRow *row, MspSlice name)
{
  if (row->kind == MSP_HOST_PYTHON && msp_slice_has_prefix (name, "nn.Module:"))
    row->kind = MSP_HOST_MODULE;
  if (row->kind != MSP_HOST_OP || !msp_slice_has_prefix (name, STEP_PREFIX))
    return;

  gint64 step = msp_parse_integer (
      (MspSlice){ name.data + strlen (STEP_PREFIX), name.length - strlen (STEP_PREFIX) });
  if (step >= 0 && step <= G_MAXINT32)
    {
      row->kind = MSP_HOST_STEP;
      row->step = (gint32)step;
    }
}

MspHostEventRow *
msp_trace_add_host_event (MspDraft *draft, const MspTraceEvent *event, guint8 kind)
{
  MspHostEventRow *row = msp_draft_add_to_host_events (draft);

  row->kind = kind;
  row->name = event->name.length > 0
                  ? msp_string_pool_add (draft->strings, event->name.data, event->name.length)
                  : MSP_NULL_TEXT;
  row->thread = msp_trace_id (event->tid);
  row->start_ns = msp_parse_us_as_ns (event->start_us);
  row->dur_ns = msp_parse_us_as_ns (event->dur_us);
  msp_host_event_refine_kind (row, event->name);
  return row;
}
