/* Moves the device tasks that are not work out of `kernels`, so that nothing counts twice. */
#include "core/model/resolve.h"

#include "core/model/row-map.h"

/* How long before its collective a task of it may be stamped. */
#define START_SLACK_NS 1000

/* Newer CANN runs a collective in a kernel of its own, and lists that beside the operation. */
static gboolean
is_named_as_carrier (const MspDraft *self, const MspKernelRow *kernel)
{
  const char *name = msp_draft_text (self, kernel->name);

  return g_str_has_suffix (name, "AicpuKernel") || g_str_has_suffix (name, "AivKernel");
}

static MspRowMap *
index_communication (const MspDraft *self, gboolean *has_operations)
{
  MspRowMap *by_connection = msp_row_map_new ();

  for (gint32 i = 0; i < self->kernels.count; i++)
    {
      const MspKernelRow *kernel = &self->kernels.rows[i];

      if (kernel->kind == MSP_KERNEL_COMMUNICATION && !is_named_as_carrier (self, kernel))
        {
          *has_operations = TRUE;
          msp_row_map_set (by_connection, kernel->connection_id, i);
        }
    }
  return by_connection;
}

/* A task that came from a collective's launch and runs within it. A graph launches all its work
 * by one call, so a task that the kernel table lists is never taken for one. */
static gboolean
is_part_of_collective (const MspDraft *self, MspRowMap *by_connection, const MspKernelRow *kernel)
{
  gint32 row = msp_row_map_get (by_connection, kernel->connection_id);

  if (row == MSP_NO_ROW || kernel->kind == MSP_KERNEL_COMMUNICATION
      || kernel->task_type == MSP_NULL_TEXT || kernel->block_dim != MSP_NULL_I32
      || kernel->model_id != MSP_NULL_I64)
    return FALSE;

  const MspKernelRow *operation = &self->kernels.rows[row];
  return msp_span_is_known (operation->start_ns, operation->dur_ns)
         && kernel->start_ns >= operation->start_ns - START_SLACK_NS
         && kernel->start_ns <= operation->start_ns + operation->dur_ns;
}

static void
add_control_task (MspDraft *self, const MspKernelRow *kernel)
{
  MspControlTaskRow *task = msp_draft_add_to_control_tasks (self);

  task->start_ns = kernel->start_ns;
  task->dur_ns = kernel->dur_ns;
  task->name = kernel->name;
  task->task_type = kernel->task_type != MSP_NULL_TEXT ? kernel->task_type : kernel->core;
  task->stream = kernel->stream;
  task->task_id = kernel->task_id;
  task->connection_id = kernel->connection_id;
}

void
msp_resolve_kernel_kinds (MspDraft *self)
{
  gboolean has_operations = FALSE;
  g_autoptr (MspRowMap) by_connection = index_communication (self, &has_operations);
  g_autofree gint32 *targets = msp_draft_row_numbers (self, MSP_TABLE_KERNELS);

  for (gint32 i = 0; i < self->kernels.count; i++)
    {
      const MspKernelRow *kernel = &self->kernels.rows[i];

      if (is_part_of_collective (self, by_connection, kernel))
        targets[i] = MSP_NO_ROW;
      else if (kernel->kind == 0 || (has_operations && is_named_as_carrier (self, kernel)))
        {
          add_control_task (self, kernel);
          targets[i] = MSP_NO_ROW;
        }
    }
  msp_draft_merge_rows (self, MSP_TABLE_KERNELS, targets);
  msp_draft_drop_orphans (self, MSP_TABLE_KERNEL_COUNTERS, "kernel");
}
