/* One event of the Chrome trace format, which Ascend, Kineto and MindSpore all write. */
#pragma once

#include "core/model/draft.h"
#include "core/parse/json.h"
#include "core/parse/number.h"

/* Valid as long as the node that it was made from. Numbers stay text until they are needed, since
 * most events of a trace are passed over. */
typedef struct {
  MspJson *json;
  char phase;
  MspSlice name;
  MspSlice category;
  MspSlice pid;
  MspSlice tid;
  MspSlice start_us;
  MspSlice dur_us;
  MspSlice id;
  const MspJsonNode *args;         /* never NULL */
  const MspJsonNode *escaped_name; /* private */
} MspTraceEvent;

void msp_trace_event_parse (MspTraceEvent *self, MspJson *json, const MspJsonNode *node);

typedef void (*MspTraceEventFunc) (const MspTraceEvent *event, gpointer data);

/* Reads the rest of the entered array. @func gets the events one at a time and in order, though
 * not all on one thread. */
void msp_trace_read_events (MspJson *json, MspTraceEventFunc func, gpointer data);

/* A pid, tid or flow id as a number. One that is text, or too long, gives a hash of itself. */
gint64 msp_trace_id (MspSlice text);

static inline MspSlice
msp_trace_arg (const MspTraceEvent *self, const char *key)
{
  return msp_json_text (self->json, msp_json_member (self->args, key));
}

static inline gint64
msp_trace_integer_arg (const MspTraceEvent *self, const char *key)
{
  return msp_parse_integer (msp_trace_arg (self, key));
}

/* Adds a host event with the name, thread and span. `ProfilerStep#N` among the operators becomes
 * a step mark, and `nn.Module:` among the Python frames a module. */
MspHostEventRow *msp_trace_add_host_event (MspDraft *draft, const MspTraceEvent *event,
                                           guint8 kind);

/* The same choice of kind for a host event from any other source. */
void msp_host_event_refine_kind (MspHostEventRow *row, MspSlice name);
