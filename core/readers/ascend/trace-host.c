/* The framework's events and CANN's calls. */
#include "core/readers/ascend/trace.h"

static MspTextId
intern_list (MspTrace *self, const MspTraceEvent *event, const MspJsonNode *node, char separator)
{
  if (node->type != MSP_JSON_STRING)
    return MSP_NULL_TEXT;

  MspTextId raw = msp_string_pool_add (self->raw_lists, node->text.data, node->text.length);
  if (raw >= self->lists->len)
    g_array_set_size (self->lists, raw + 1);

  MspTextId *list = &g_array_index (self->lists, MspTextId, raw);
  if (*list == MSP_NULL_TEXT)
    *list = msp_ascend_list (self->draft, msp_json_text (event->json, node), separator);
  return *list;
}

static void
add_op (MspTrace *self, const MspTraceEvent *event)
{
  MspHostEventRow *op = msp_trace_add_host_event (self->draft, event, MSP_HOST_OP);

  MSP_JSON_FOREACH (arg, event->args)
    if (msp_slice_is (arg->key, "Sequence number"))
      op->sequence = msp_ascend_small_id (msp_parse_integer (arg->text));
    else if (msp_slice_is (arg->key, "Input Dims"))
      op->input_shapes = intern_list (self, event, arg, ';');
    else if (msp_slice_is (arg->key, "Input type"))
      op->input_types = intern_list (self, event, arg, ';');
    else if (msp_slice_is (arg->key, "Call stack"))
      op->stack = intern_list (self, event, arg, '\n');
}

static void
add_queue_event (MspTrace *self, const MspTraceEvent *event, guint8 kind)
{
  msp_trace_add_host_event (self->draft, event, kind)->connection_id =
      msp_trace_integer_arg (event, "correlation_id");
}

gboolean
msp_trace_add_framework_event (MspTrace *self, const MspTraceEvent *event)
{
  if (msp_slice_is (event->category, "python_function"))
    msp_trace_add_host_event (self->draft, event, MSP_HOST_PYTHON);
  else if (msp_slice_is (event->category, "cpu_op"))
    add_op (self, event);
  else if (msp_slice_is (event->category, "enqueue"))
    add_queue_event (self, event, MSP_HOST_ENQUEUE);
  else if (msp_slice_is (event->category, "dequeue"))
    add_queue_event (self, event, MSP_HOST_DEQUEUE);
  else if (msp_slice_is (event->category, "GC"))
    msp_trace_add_host_event (self->draft, event, MSP_HOST_GC);
  else
    return FALSE;
  return TRUE;
}

void
msp_trace_add_runtime_call (MspTrace *self, const MspTraceEvent *event)
{
  msp_trace_add_host_event (self->draft, event, MSP_HOST_RUNTIME)->connection_id =
      msp_ascend_id (msp_trace_integer_arg (event, "connection_id"));
}
