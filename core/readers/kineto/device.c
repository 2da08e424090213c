/* Kernels, copies and the device's side of synchronisation. */
#include "core/readers/kineto/trace.h"

#include "core/model/comm-calls.h"

/* `7`, or `stream 7` in old traces. */
static gint64
parse_stream (MspSlice tid)
{
  gsize skipped = msp_slice_has_prefix (tid, "stream ") ? strlen ("stream ") : 0;

  return skipped > 0 ? msp_parse_integer ((MspSlice){ tid.data + skipped, tid.length - skipped })
                     : msp_parse_integer (tid);
}

static gint32
count_blocks (const MspJsonNode *grid)
{
  gint64 count = grid->node_count > 1 ? 1 : MSP_NULL_I64;

  MSP_JSON_FOREACH (extent, grid)
    count = msp_gpu_multiply (count, msp_parse_integer (extent->text));
  return msp_gpu_small_id (count);
}

static MspKernelRow *
add_task (MspKinetoTrace *self, const MspTraceEvent *event, guint8 kind)
{
  MspDraft *draft = self->process.draft;
  gint64 device = msp_trace_integer_arg (event, "device");
  MspKernelRow *task = msp_gpu_process_add_task (
      &self->process, device != MSP_NULL_I64 ? device : msp_parse_integer (event->pid),
      event->name.length > 0
          ? msp_string_pool_add (draft->strings, event->name.data, event->name.length)
          : MSP_NULL_TEXT);

  task->kind = kind;
  task->start_ns = msp_parse_us_as_ns (event->start_us);
  task->dur_ns = msp_parse_us_as_ns (event->dur_us);
  task->stream = msp_gpu_small_id (parse_stream (event->tid));
  MSP_JSON_FOREACH (arg, event->args)
    if (msp_slice_is (arg->key, "correlation"))
      task->connection_id = msp_parse_integer (arg->text);
    else if (msp_slice_is (arg->key, "stream") && task->stream == MSP_NULL_I32)
      task->stream = msp_gpu_small_id (msp_parse_integer (arg->text));
    else if (msp_slice_is (arg->key, "grid") && kind != MSP_KERNEL_COPY)
      task->block_dim = count_blocks (arg);
    else if (msp_slice_is (arg->key, "bytes"))
      task->size_bytes = msp_parse_integer (arg->text);
  if (kind == MSP_KERNEL_COPY)
    task->direction = msp_draft_intern (draft, msp_gpu_copy_direction (event->name));
  return task;
}

/* Only newer traces describe a collective on its kernel. The core asks the launching call for
 * whatever is missing here. */
static void
add_collective (MspKinetoTrace *self, const MspTraceEvent *event)
{
  MspDraft *draft = self->process.draft;
  gint32 group = msp_kineto_group_of_kernel (self, event);
  MspCollectiveRow *collective = msp_draft_add_to_collectives (draft);
  g_autofree char *call = msp_slice_dup (msp_trace_arg (event, "Collective name"));
  g_autofree char *data_type = msp_slice_dup (msp_trace_arg (event, "dtype"));
  gint64 count = msp_trace_integer_arg (event, "In msg nelems");

  collective->kernel = draft->kernels.count - 1;
  collective->comm_group = group;
  collective->element_count = count >= 0 ? count : MSP_NULL_I64;
  collective->data_type = msp_collective_data_type (draft, data_type);
  msp_collective_set_type_by_call (draft, collective, call);
}

void
msp_kineto_add_kernel (MspKinetoTrace *self, const MspTraceEvent *event)
{
  guint8 kind = msp_gpu_kernel_kind (event->name);

  add_task (self, event, kind);
  if (kind == MSP_KERNEL_COMMUNICATION)
    add_collective (self, event);
}

void
msp_kineto_add_copy (MspKinetoTrace *self, const MspTraceEvent *event)
{
  add_task (self, event, MSP_KERNEL_COPY);
}

/* The core files a task without a kind among the control tasks. */
void
msp_kineto_add_sync (MspKinetoTrace *self, const MspTraceEvent *event)
{
  add_task (self, event, 0);
}
