/* Operators, annotations, Python frames and runtime calls. */
#include "core/readers/kineto/trace.h"

static MspTextId
intern_scratch (MspKinetoTrace *self)
{
  return msp_string_pool_add (self->process.draft->strings, self->scratch->str, self->scratch->len);
}

static void
append_slice (GString *out, MspSlice text)
{
  g_string_append_len (out, text.data, (gssize)text.length);
}

static gboolean
is_tensor_list (const MspJsonNode *input)
{
  return input->type == MSP_JSON_ARRAY && input->node_count > 1 && input[1].type == MSP_JSON_ARRAY;
}

static void
append_dimensions (GString *out, const MspJsonNode *tensor)
{
  MSP_JSON_FOREACH (dimension, tensor)
    {
      if (dimension != tensor + 1)
        g_string_append_c (out, ',');
      if (dimension->type == MSP_JSON_NUMBER)
        append_slice (out, dimension->text);
    }
  g_string_append_c (out, ';');
}

/* Each entry was written with a `;` behind it. */
static MspTextId
intern_entries (MspKinetoTrace *self)
{
  if (self->scratch->len == 0)
    return MSP_NULL_TEXT;
  g_string_truncate (self->scratch, self->scratch->len - 1);
  return intern_scratch (self);
}

/* A list of tensors gives an entry for each. */
static MspTextId
intern_shapes (MspKinetoTrace *self, const MspJsonNode *inputs)
{
  g_string_truncate (self->scratch, 0);
  MSP_JSON_FOREACH (input, inputs)
    if (!is_tensor_list (input))
      append_dimensions (self->scratch, input);
    else
      MSP_JSON_FOREACH (tensor, input)
        append_dimensions (self->scratch, tensor);
  return intern_entries (self);
}

static guint
count_entries (const MspJsonNode *input)
{
  guint count = 0;

  if (input == NULL || !is_tensor_list (input))
    return 1;
  MSP_JSON_FOREACH (tensor, input)
    count++;
  return count;
}

/* A list's type is repeated, so that types and shapes stay in step. @inputs may be NULL. */
static MspTextId
intern_types (MspKinetoTrace *self, const MspJsonNode *types, const MspJsonNode *inputs)
{
  const MspJsonNode *input = inputs != NULL ? inputs + 1 : NULL;

  g_string_truncate (self->scratch, 0);
  MSP_JSON_FOREACH (type, types)
    {
      if (input != NULL && input >= inputs + inputs->node_count)
        input = NULL;
      for (guint left = count_entries (input); left > 0; left--)
        {
          if (type->type == MSP_JSON_STRING)
            append_slice (self->scratch, type->text);
          g_string_append_c (self->scratch, ';');
        }
      if (input != NULL)
        input += input->node_count;
    }
  return intern_entries (self);
}

static MspTextId
intern_stack (MspKinetoTrace *self, const MspTraceEvent *event, const MspJsonNode *node)
{
  if (node->type != MSP_JSON_STRING || node->text.length == 0)
    return MSP_NULL_TEXT;

  MspTextId raw = msp_string_pool_add (self->raw_stacks, node->text.data, node->text.length);
  if (raw >= self->stacks->len)
    g_array_set_size (self->stacks, raw + 1);

  MspTextId *stack = &g_array_index (self->stacks, MspTextId, raw);
  if (*stack == MSP_NULL_TEXT)
    {
      g_string_truncate (self->scratch, 0);
      append_slice (self->scratch, msp_json_text (event->json, node));
      g_strdelimit (self->scratch->str, ";", '\n');
      *stack = msp_draft_intern (self->process.draft, g_strchomp (self->scratch->str));
    }
  self->has_stacks = TRUE;
  return *stack;
}

void
msp_kineto_add_op (MspKinetoTrace *self, const MspTraceEvent *event)
{
  gint32 row = self->process.draft->host_events.count;
  MspHostEventRow *op = msp_trace_add_host_event (self->process.draft, event, MSP_HOST_OP);
  const MspJsonNode *inputs = NULL;
  const MspJsonNode *types = NULL;

  MSP_JSON_FOREACH (arg, event->args)
    if (msp_slice_is (arg->key, "Sequence number"))
      op->sequence = msp_gpu_small_id (msp_parse_integer (arg->text));
    else if (msp_slice_is (arg->key, "Input Dims") || msp_slice_is (arg->key, "Input dims"))
      inputs = arg;
    else if (msp_slice_is (arg->key, "Input type"))
      types = arg;
    else if (msp_slice_is (arg->key, "Call stack"))
      op->stack = intern_stack (self, event, arg);
    else if (msp_slice_is (arg->key, "Fwd thread id") && msp_parse_integer (arg->text) > 0)
      g_array_append_val (self->backward_ops, row);

  if (inputs != NULL)
    op->input_shapes = intern_shapes (self, inputs);
  if (types != NULL)
    op->input_types = intern_types (self, types, inputs);
  self->has_shapes |= op->input_shapes != MSP_NULL_TEXT;
  self->uses_device |= msp_slice_has_prefix (event->name, "nccl:");
}

void
msp_kineto_add_frame (MspKinetoTrace *self, const MspTraceEvent *event)
{
  gboolean is_collection = msp_slice_is (event->name, "Python GC");

  msp_trace_add_host_event (self->process.draft, event,
                            is_collection ? MSP_HOST_GC : MSP_HOST_PYTHON);
  self->has_stacks |= !is_collection;
}

void
msp_kineto_add_runtime_call (MspKinetoTrace *self, const MspTraceEvent *event)
{
  gint64 correlation = msp_trace_integer_arg (event, "correlation");

  msp_trace_add_host_event (self->process.draft, event, MSP_HOST_RUNTIME)->connection_id =
      correlation > 0 ? correlation : MSP_NULL_I64;
  self->has_hip_calls |= msp_slice_has_prefix (event->name, "hip");
  if (!self->uses_device)
    self->uses_device = msp_slice_contains (event->name, "Launch");
}
