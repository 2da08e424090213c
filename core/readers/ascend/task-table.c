/* task_time.csv: the tasks of the device's streams, for when the timeline is missing. */
#include "core/readers/ascend/csv-table.h"
#include "core/readers/ascend/task-kinds.h"

enum {
  TASK_NAME,
  TASK_TYPE,
  TASK_DURATION,
  TASK_START,
  TASK_STREAM,
  TASK_ID,
  N_TASK_COLUMNS
};

static const char *const task_header[] = { "kernel_type", NULL };

static void
add_task_row (MspCsvTable *table)
{
  MspKernelRow *task = msp_draft_add_to_kernels (table->draft);
  MspSlice type = msp_cell_at (table, TASK_TYPE);

  task->kind = msp_ascend_task_kind (msp_cell_at (table, TASK_NAME), type);
  if (msp_slice_has_prefix (msp_cell_at (table, TASK_NAME), "hcom_"))
    task->kind = 0; /* one of the many tasks that carry that operation out */
  task->task_type = msp_text_in (table, TASK_TYPE);
  task->name = msp_text_in (table, TASK_NAME);
  if (task->name == MSP_NULL_TEXT)
    task->name = task->task_type;
  task->start_ns = msp_stamp_in (table, TASK_START);
  task->dur_ns = msp_ns_in (table, TASK_DURATION);
  task->stream = msp_ascend_small_id (msp_integer_in (table, TASK_STREAM));
  task->task_id = msp_ascend_id (msp_integer_in (table, TASK_ID));
}

static gboolean
read_task_table (MspReading *reading, GError **error)
{
  static const char *const names[] = {
    [TASK_NAME] = "kernel_name",     [TASK_TYPE] = "kernel_type", [TASK_DURATION] = "task_time(us)",
    [TASK_START] = "task_start(us)", [TASK_STREAM] = "stream_id", [TASK_ID] = "task_id",
  };
  static const MspCsvLayout layout = {
    task_header,        names, N_TASK_COLUMNS, TASK_DURATION + 1, MSP_TOPIC_DEVICE_TIMELINE,
    MSP_STANDING_DIGEST
  };

  return msp_csv_table_read (reading, &layout, add_task_row, NULL, error);
}

static gboolean
sniff_task_table (MspSlice head)
{
  return msp_csv_sniff (head, task_header) && msp_slice_contains (head, "task_time");
}

const MspReader msp_ascend_task_table_reader = {
  .file_names = "task_time*.csv",
  .sniff = sniff_task_table,
  .read = read_task_table,
};
