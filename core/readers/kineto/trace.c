/* An object whose `traceEvents` are in no order, with the members that describe them before or
 * after. The earliest versions wrote the bare array. */
#include "core/readers/kineto/trace.h"

#include "core/model/comm-calls.h"
#include "core/readers/kineto/kineto.h"

/* September 2001. A time beyond it counts from the epoch, whatever base the file gives. */
#define EARLIEST_EPOCH_NS G_GINT64_CONSTANT (1000000000000000000)

static const MspFormat kineto_format = { "kineto", "cuda", 0 };

typedef void (*SliceHandler) (MspKinetoTrace *self, const MspTraceEvent *event);

#define CATEGORY(name, handler)                                                                    \
  {                                                                                                \
    { name, sizeof (name) - 1 }, handler                                                           \
  }

/* The commonest first. Those without a handler repeat other events or span the recording. */
static const struct {
  MspSlice name;
  SliceHandler handler;
} categories[] = {
  CATEGORY ("cpu_op", msp_kineto_add_op),
  CATEGORY ("python_function", msp_kineto_add_frame),
  CATEGORY ("cuda_runtime", msp_kineto_add_runtime_call),
  CATEGORY ("kernel", msp_kineto_add_kernel),
  CATEGORY ("Operator", msp_kineto_add_op),
  CATEGORY ("Runtime", msp_kineto_add_runtime_call),
  CATEGORY ("Kernel", msp_kineto_add_kernel),
  CATEGORY ("cuda_driver", msp_kineto_add_runtime_call),
  CATEGORY ("user_annotation", msp_kineto_add_op),
  CATEGORY ("gpu_memcpy", msp_kineto_add_copy),
  CATEGORY ("gpu_memset", msp_kineto_add_copy),
  CATEGORY ("Memcpy", msp_kineto_add_copy),
  CATEGORY ("Memset", msp_kineto_add_copy),
  CATEGORY ("cuda_sync", msp_kineto_add_sync),
  CATEGORY ("gpu_user_annotation", NULL),
  CATEGORY ("Trace", NULL),
  CATEGORY ("overhead", NULL),
  CATEGORY ("cuda_event", NULL),
  CATEGORY ("cuda_profiler_range", NULL),
  CATEGORY ("external_correlation", NULL),
};

static MspKinetoTrace
trace_new (MspReading *reading)
{
  MspKinetoTrace self = {
    .reading = reading,
    .process = msp_gpu_process_new (),
    .header = json_node_new (JSON_NODE_OBJECT),
    .scratch = g_string_new (NULL),
    .raw_stacks = msp_string_pool_new (),
    .stacks = g_array_new (FALSE, TRUE, sizeof (MspTextId)),
    .backward_ops = g_array_new (FALSE, FALSE, sizeof (gint32)),
    .flow_starts = msp_kineto_flow_points_new (),
    .flow_ends = msp_kineto_flow_points_new (),
    .memory_events = g_array_new (FALSE, FALSE, sizeof (MspKinetoMemoryEvent)),
    .groups_by_name = msp_row_map_new (),
  };

  json_node_take_object (self.header, json_object_new ());
  return self;
}

static void
trace_clear (MspKinetoTrace *self)
{
  msp_gpu_process_clear (&self->process);
  json_node_unref (self->header);
  g_string_free (self->scratch, TRUE);
  msp_string_pool_free (self->raw_stacks);
  g_array_unref (self->stacks);
  g_array_unref (self->backward_ops);
  g_array_unref (self->flow_starts);
  g_array_unref (self->flow_ends);
  g_array_unref (self->memory_events);
  msp_row_map_free (self->groups_by_name);
  g_free (self->first_unknown_name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspKinetoTrace, trace_clear)

static void
add_slice (MspKinetoTrace *self, const MspTraceEvent *event)
{
  for (gsize i = 0; i < G_N_ELEMENTS (categories); i++)
    if (msp_slice_equal (event->category, categories[i].name))
      {
        if (categories[i].handler != NULL)
          categories[i].handler (self, event);
        return;
      }

  if (self->unknown_count++ == 0)
    self->first_unknown_name =
        msp_slice_dup (event->category.length > 0 ? event->category : event->name);
}

static void
add_event (const MspTraceEvent *event, gpointer trace)
{
  MspKinetoTrace *self = trace;

  if (event->phase == 'X')
    add_slice (self, event);
  else if (event->phase == 's' || event->phase == 'f')
    {
      /* The other flows say what the correlation ids say. */
      if (msp_slice_is (event->category, "fwdbwd")
          || msp_slice_is (event->category, "forward_backward"))
        msp_kineto_add_autograd_flow (self, event);
    }
  else if (msp_slice_is (event->name, "[memory]"))
    msp_kineto_add_memory_event (self, event);
}

static void
read_events (MspKinetoTrace *self, MspJson *json)
{
  if (msp_json_enter (json) == MSP_JSON_ARRAY)
    msp_trace_read_events (json, add_event, self);
}

static void
read_document (MspKinetoTrace *self, MspJson *json)
{
  MspSlice key;

  if (msp_json_peek (json) == MSP_JSON_ARRAY)
    read_events (self, json);
  else if (msp_json_enter (json) == MSP_JSON_OBJECT)
    {
      while (msp_json_next (json, &key))
        if (msp_slice_is (key, "traceEvents") && msp_json_peek (json) == MSP_JSON_ARRAY)
          read_events (self, json);
        else
          msp_kineto_read_header_member (self, json, key);
    }
}

static void
rebase (gint64 *time_ns, gint64 base_ns)
{
  if (*time_ns < EARLIEST_EPOCH_NS)
    *time_ns = msp_gpu_rebase_ns (*time_ns, base_ns);
}

static void
apply_base_time (MspKinetoTrace *self)
{
  MspDraft *draft = self->process.draft;
  gint64 base_ns = msp_kineto_header_integer (self, "baseTimeNanoseconds");

  if (base_ns <= 0)
    return;
  for (gint32 i = 0; i < draft->host_events.count; i++)
    rebase (&draft->host_events.rows[i].start_ns, base_ns);
  for (gint32 i = 0; i < draft->kernels.count; i++)
    rebase (&draft->kernels.rows[i].start_ns, base_ns);
  for (guint i = 0; i < self->memory_events->len; i++)
    rebase (&g_array_index (self->memory_events, MspKinetoMemoryEvent, i).time_ns, base_ns);
}

/* Gloo works on the host's threads, so its calls are all there is of a collective. */
static void
add_host_collectives (MspDraft *draft)
{
  for (gint32 i = 0; i < draft->host_events.count; i++)
    {
      const MspHostEventRow *call = &draft->host_events.rows[i];

      if (call->kind != MSP_HOST_OP
          || !g_str_has_prefix (msp_draft_text (draft, call->name), "gloo:"))
        continue;

      MspCollectiveRow *collective = msp_draft_add_to_collectives (draft);
      collective->start_ns = call->start_ns;
      collective->dur_ns = call->dur_ns;
      collective->name = call->name;
      msp_collective_describe_by_call (draft, collective, call);
    }
}

/* Kernels follow the operators in the file, so one that is cut short loses them first. */
static gboolean
may_have_lost_kernels (const MspKinetoTrace *self)
{
  return msp_diagnostics_find (self->reading->diagnostics, "json.cut-short") != NULL
         && msp_small_json_at (self->header, "deviceProperties.0") != NULL;
}

static void
report_gaps (MspKinetoTrace *self)
{
  const MspDraft *draft = self->process.draft;

  msp_gpu_report_untimed (self->reading, draft);
  if (self->unknown_count > 0)
    msp_reading_note_damage (self->reading, "kineto.unknown-events",
                             MSP_FIELDS ({ "count", msp_int (self->unknown_count) },
                                         { "example", msp_text (self->first_unknown_name) }));
  else if (draft->kernels.count == 0 && draft->host_events.count == 0)
    msp_reading_note_damage (self->reading, "kineto.no-events", NULL, 0);
}

static gboolean
read_trace (MspReading *reading, GError **error)
{
  g_autoptr (MspJson) json = msp_json_new (reading->stream, reading->limits);
  g_auto (MspKinetoTrace) self = trace_new (reading);

  read_document (&self, json);
  if (!msp_json_finish (json, reading->diagnostics, reading->entry->path, error))
    return FALSE;

  report_gaps (&self);
  if (self.process.draft->kernels.count == 0 && self.process.draft->host_events.count == 0)
    return TRUE;

  self.uses_device |= self.process.draft->kernels.count > 0 || may_have_lost_kernels (&self);
  msp_kineto_link_autograd (&self);
  apply_base_time (&self);
  if (!self.uses_device)
    add_host_collectives (self.process.draft);
  msp_kineto_complete_groups (&self);
  if (!msp_gpu_process_split (&self.process, reading, &kineto_format, error))
    return FALSE;

  msp_kineto_add_allocations (&self, (MspFragment **)reading->fragments->pdata,
                              reading->fragments->len);
  for (guint i = 0; i < reading->fragments->len; i++)
    msp_kineto_describe (&self, reading->fragments->pdata[i]);
  return TRUE;
}

/* The scanner passes over what is not JSON, and would find a trace within an archive. */
static gboolean
starts_as_text (MspSlice head)
{
  static const char padding[4] = { 0 }; /* longer than UTF-16 has */

  return memmem (head.data, MIN (head.length, 512), padding, sizeof padding) == NULL;
}

static gboolean
sniff_trace (MspSlice head)
{
  if (!starts_as_text (head))
    return FALSE;

  g_autoptr (GInputStream) stream =
      g_memory_input_stream_new_from_data (head.data, (gssize)head.length, NULL);
  g_autoptr (MspJson) json = msp_json_new (stream, &MSP_DEFAULT_LIMITS);
  MspJsonType type = msp_json_enter (json);
  MspSlice key;

  if (type == MSP_JSON_ARRAY)
    return msp_slice_contains (head, "\"External id\"")
           || msp_slice_contains (head, "\"correlation\"");

  /* A large job's list of groups can push the events out of sight. */
  while (type == MSP_JSON_OBJECT && msp_json_next (json, &key))
    if (msp_slice_is (key, "traceEvents") || msp_slice_is (key, "deviceProperties")
        || msp_slice_is (key, "distributedInfo"))
      return TRUE;
  return FALSE;
}

const MspReader msp_kineto_reader = {
  .file_names = "*.pt.trace.json",
  .sniff = sniff_trace,
  .read = read_trace,
};
