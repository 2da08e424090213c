/* The tasks of the device's streams. */
#include "core/model/sort.h"
#include "core/readers/ascend/task-kinds.h"
#include "core/readers/ascend/trace.h"

static void
take_arg (MspTrace *self, const MspTraceEvent *event, const MspJsonNode *arg, MspKernelRow *task)
{
  MspSlice key = arg->key;

  if (msp_slice_is (key, "connection_id"))
    task->connection_id = msp_ascend_id (msp_parse_integer (arg->text));
  else if (msp_slice_is (key, "Task Id"))
    task->task_id = msp_ascend_id (msp_parse_integer (arg->text));
  else if (msp_slice_is (key, "Subtask Id"))
    task->context_id = msp_ascend_id (msp_parse_integer (arg->text));
  else if (msp_slice_is (key, "Model Id"))
    task->model_id = msp_ascend_id (msp_parse_integer (arg->text));
  else if (msp_slice_is (key, "data size(Byte)") || msp_slice_is (key, "size(B)"))
    task->size_bytes = msp_parse_integer (arg->text);
  else if (msp_slice_is (key, "memcpy direction") || msp_slice_is (key, "operation"))
    task->direction = msp_ascend_text (self->draft, msp_json_text (event->json, arg));
}

void
msp_trace_add_device_task (MspTrace *self, const MspTraceEvent *event)
{
  MspSlice task_type = msp_trace_arg (event, "Task Type");

  if (msp_ascend_task_is_plane_work (event->name, task_type))
    return;

  MspKernelRow *task = msp_draft_add_to_kernels (self->draft);
  task->kind = msp_ascend_task_kind (event->name, task_type);
  task->name = msp_ascend_text (self->draft, event->name);
  task->task_type = msp_ascend_text (self->draft, task_type);
  task->start_ns = msp_parse_us_as_ns (event->start_us);
  task->dur_ns = msp_parse_us_as_ns (event->dur_us);
  task->stream = msp_ascend_small_id (msp_parse_integer (event->tid));
  MSP_JSON_FOREACH (arg, event->args)
    take_arg (self, event, arg, task);
}

/* Older chips type a plane's copies as they do any other, so only stream and time give them away.
 * The kernels are in start order. */
void
msp_trace_drop_plane_repeats (MspDraft *draft)
{
  g_autofree gint32 *targets = msp_draft_row_numbers (draft, MSP_TABLE_KERNELS);
  const MspKernelRow *rows = draft->kernels.rows;

  for (gint32 i = 0; i < draft->collective_tasks.count; i++)
    {
      const MspCollectiveTaskRow *task = &draft->collective_tasks.rows[i];

      if (task->start_ns == MSP_NULL_I64 || task->stream == MSP_NULL_I32)
        continue;
      for (gint32 row = msp_draft_seek (draft, MSP_TABLE_KERNELS, task->start_ns);
           row < draft->kernels.count && rows[row].start_ns == task->start_ns; row++)
        if (rows[row].stream == task->stream && rows[row].kind != MSP_KERNEL_COMPUTE)
          targets[row] = MSP_NO_ROW;
    }
  msp_draft_merge_rows (draft, MSP_TABLE_KERNELS, targets);
}
