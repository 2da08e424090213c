/* *timeline_display_*.json: a Chrome trace whose lanes have fixed numbers. Some of them only
 * repeat the others, as scopes and as merged spans. */
#include "core/model/row-map.h"
#include "core/model/sort.h"
#include "core/readers/gpu/gpu.h"
#include "core/readers/mindspore/folder.h"
#include "core/readers/trace-event.h"

enum {
  AI_CPU_PROCESS = 9000,
  COMMUNICATION_PROCESS = 10000,
  HOST_CPU_PROCESS = 11000,
  OVERLAP_PROCESS = 12000,
  SCOPES_THREAD = 100001,
  GPU_OPS_THREAD = 100002,
  HOST_CPU_THREAD = 100003,
};

typedef struct {
  MspFragment *fragment;
  MspDraft *draft;
  gboolean is_gpu;
  gboolean is_msprof; /* later versions write msprof's timeline under this file's name */
} Timeline;

static MspTextId
intern (MspDraft *draft, MspSlice text)
{
  return text.length > 0 ? msp_string_pool_add (draft->strings, text.data, text.length)
                         : MSP_NULL_TEXT;
}

static MspSlice
without_prefix (MspSlice text, const char *prefix)
{
  return msp_slice_has_prefix (text, prefix)
             ? (MspSlice){ text.data + strlen (prefix), text.length - strlen (prefix) }
             : text;
}

/* One @field of each of the tensors `input_0`, `input_1`..., or of the outputs. */
static MspTextId
join_tensors (MspDraft *draft, const MspTraceEvent *event, const char *side, const char *field)
{
  g_autoptr (GString) list = g_string_new (NULL);

  MSP_JSON_FOREACH (tensor, event->args)
    if (msp_slice_has_prefix (tensor->key, side))
      {
        MspSlice value = msp_json_text (event->json, msp_json_member (tensor, field));

        value = without_prefix (value, "NUMBER_TYPE_");
        g_string_append_len (list, value.data, (gssize)value.length);
        g_string_append_c (list, ';');
      }
  return list->len > 0 ? msp_string_pool_add (draft->strings, list->str, list->len - 1)
                       : MSP_NULL_TEXT;
}

static MspKernelRow *
add_kernel (Timeline *self, const MspTraceEvent *event)
{
  MspKernelRow *kernel = msp_draft_add_to_kernels (self->draft);

  kernel->name = intern (self->draft, event->name);
  kernel->start_ns = msp_parse_us_as_ns (event->start_us);
  kernel->dur_ns = msp_parse_us_as_ns (event->dur_us);
  kernel->stream = msp_gpu_small_id (msp_parse_integer (event->tid));
  return kernel;
}

static void
add_ascend_kernel (Timeline *self, const MspTraceEvent *event, gint64 pid)
{
  MspDraft *draft = self->draft;
  MspKernelRow *kernel = add_kernel (self, event);

  kernel->kind = pid == COMMUNICATION_PROCESS ? MSP_KERNEL_COMMUNICATION : MSP_KERNEL_COMPUTE;
  kernel->type = intern (draft, msp_trace_arg (event, "type"));
  if (kernel->type == MSP_NULL_TEXT)
    kernel->type = msp_mindspore_op_type (draft, event->name);
  if (pid == COMMUNICATION_PROCESS)
    return;

  kernel->core = msp_draft_intern (draft, pid == AI_CPU_PROCESS ? "AI_CPU" : "AI_CORE");
  kernel->input_shapes = join_tensors (draft, event, "input_", "shape");
  kernel->input_types = join_tensors (draft, event, "input_", "data_type");
  kernel->input_formats = join_tensors (draft, event, "input_", "format");
  kernel->output_shapes = join_tensors (draft, event, "output_", "shape");
  kernel->output_types = join_tensors (draft, event, "output_", "data_type");
  kernel->output_formats = join_tensors (draft, event, "output_", "format");
  if (pid < AI_CPU_PROCESS)
    self->fragment->device = msp_gpu_small_id (pid);
}

static void
add_gpu_kernel (Timeline *self, const MspTraceEvent *event, gint64 pid)
{
  g_autofree char *op = msp_slice_dup (msp_trace_arg (event, "op_full_name"));
  const char *slash = strrchr (op, '/');
  MspSlice call = msp_trace_arg (event, "type");
  MspKernelRow *kernel = add_kernel (self, event);

  /* The operator's name is what connects the two, until link_operators () has found its row. */
  kernel->connection_id = intern (self->draft, msp_slice (slash != NULL ? slash + 1 : op));
  kernel->kind =
      msp_slice_has_prefix (call, "cuMem") ? MSP_KERNEL_COPY : msp_gpu_kernel_kind (event->name);
  kernel->type = msp_mindspore_op_type (self->draft, msp_slice (op));
  if (kernel->kind == MSP_KERNEL_COPY)
    kernel->direction = msp_draft_intern (self->draft, msp_gpu_copy_direction (event->name));
  if (pid < AI_CPU_PROCESS)
    self->fragment->device = msp_gpu_small_id (pid);
}

static void
add_slice (Timeline *self, const MspTraceEvent *event)
{
  gint64 pid = msp_parse_integer (event->pid);
  gint64 tid = msp_parse_integer (event->tid);
  gint32 step = tid == MSP_MINDSPORE_STEPS_THREAD
                    ? msp_gpu_small_id (msp_parse_integer (event->name))
                    : MSP_NULL_I32;

  self->is_msprof |= msp_json_member (event->args, "Task Type") != NULL;
  self->is_gpu |= tid == GPU_OPS_THREAD || msp_json_member (event->args, "op_full_name") != NULL;
  if (step != MSP_NULL_I32)
    msp_mindspore_add_step (self->draft, step, tid, msp_parse_us_as_ns (event->start_us),
                            msp_parse_us_as_ns (event->dur_us));
  if (tid == MSP_MINDSPORE_STEPS_THREAD || tid == SCOPES_THREAD || pid == OVERLAP_PROCESS)
    return;

  /* On a GPU an operator's span encloses its kernels, which have lanes of their own. */
  if (tid == GPU_OPS_THREAD || tid == HOST_CPU_THREAD || pid == HOST_CPU_PROCESS
      || g_strcmp0 (self->fragment->platform, "cpu") == 0
      || (self->is_gpu && msp_json_member (event->args, "op_full_name") == NULL))
    msp_trace_add_host_event (self->draft, event, MSP_HOST_OP);
  else if (self->is_gpu)
    add_gpu_kernel (self, event, pid);
  else
    add_ascend_kernel (self, event, pid);
}

/* A kernel belongs to the latest run of the operator that it names. */
static void
link_operators (Timeline *self)
{
  MspDraft *draft = self->draft;
  g_autoptr (MspRowMap) latest_by_name = msp_row_map_new ();
  gint32 next_op = 0;

  msp_draft_sort (draft, MSP_TABLE_HOST_EVENTS);
  msp_draft_sort (draft, MSP_TABLE_KERNELS);

  for (gint32 i = 0; i < draft->kernels.count; i++)
    {
      MspKernelRow *kernel = &draft->kernels.rows[i];
      const MspHostEventRow *ops = draft->host_events.rows;

      for (; next_op < draft->host_events.count && ops[next_op].start_ns <= kernel->start_ns;
           next_op++)
        if (ops[next_op].kind == MSP_HOST_OP && ops[next_op].name != MSP_NULL_TEXT)
          msp_row_map_set (latest_by_name, ops[next_op].name, next_op);
      kernel->op = msp_row_map_get (latest_by_name, kernel->connection_id);
      kernel->connection_id = MSP_NULL_I64;
    }
}

static void
read_events (Timeline *self, MspJson *json)
{
  const MspJsonNode *node = NULL;
  MspTraceEvent event;

  while (msp_json_next (json, NULL) && (node = msp_json_take (json)) != NULL)
    {
      msp_trace_event_parse (&event, json, node);
      if (event.phase == 'X' && msp_json_member (node, "scope_level") == NULL)
        add_slice (self, &event);
    }
}

static gboolean
read_timeline (MspReading *reading, GError **error)
{
  g_autoptr (MspJson) json = msp_json_new (reading->stream, reading->limits);

  if (msp_json_enter (json) != MSP_JSON_ARRAY)
    {
      msp_reading_note_damage (reading, "file.foreign", NULL, 0);
      return TRUE;
    }

  MspFragment *fragment =
      msp_mindspore_fragment (reading, &msp_mindspore_format, MSP_MINDSPORE_TIMELINE_TOPICS);
  Timeline self = { fragment, fragment->draft, g_strcmp0 (fragment->platform, "cuda") == 0 };

  read_events (&self, json);
  msp_gpu_report_untimed (reading, self.draft);
  if (self.is_gpu)
    {
      fragment->platform = "cuda";
      link_operators (&self);
    }
  if (self.is_msprof)
    {
      msp_draft_clear_table (self.draft, MSP_TABLE_KERNELS);
      msp_draft_clear_table (self.draft, MSP_TABLE_HOST_EVENTS);
      msp_diagnostics_add (reading->diagnostics, MSP_DIAGNOSTIC_WARNING,
                           "mindspore.merged-timeline", reading->entry->path, NULL, 0);
    }
  return msp_json_finish (json, reading->diagnostics, reading->entry->path, error);
}

static gboolean
sniff_timeline (MspSlice head)
{
  static const char *const signs[] = { "\"fullname\"", "\"op_full_name\"", "\"scope_level\"",
                                       "\"tid\": 100002", "\"Op Overlap Analyse\"" };

  if (!msp_slice_has_prefix (head, "[") || !msp_slice_contains (head, "\"ph\"")
      || msp_slice_contains (head, "\"Ascend Hardware\"")
      || msp_slice_contains (head, "\"Task Type\""))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    if (msp_slice_contains (head, signs[i]))
      return TRUE;
  return FALSE;
}

const MspReader msp_mindspore_timeline_reader = {
  .file_names = "timeline_display_*.json|*_timeline_display_*.json",
  .sniff = sniff_timeline,
  .read = read_timeline,
};
