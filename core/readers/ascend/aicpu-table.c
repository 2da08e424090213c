/* aicpu.csv, which frameworks call data_preprocess.csv: the phases of each AI CPU kernel. */
#include "core/readers/ascend/csv-table.h"

#include <math.h>

enum {
  AICPU_NODE,
  AICPU_STREAM,
  AICPU_TASK,
  AICPU_COMPUTE,
  AICPU_MEMCPY,
  AICPU_TASK_TIME,
  AICPU_DISPATCH,
  AICPU_TOTAL,
  N_AICPU_COLUMNS,
};

static const char *const aicpu_header[] = { "Dispatch_time(us)", NULL };

static void
add_aicpu_row (MspCsvTable *table)
{
  static const char *const counters[N_AICPU_COLUMNS] = {
    [AICPU_COMPUTE] = "aicpu_compute_time(us)", [AICPU_MEMCPY] = "aicpu_memcpy_time(us)",
    [AICPU_TASK_TIME] = "aicpu_task_time(us)",  [AICPU_DISPATCH] = "aicpu_dispatch_time(us)",
    [AICPU_TOTAL] = "aicpu_total_time(us)",
  };
  MspDraft *draft = table->draft;
  MspKernelRow *kernel = msp_draft_add_to_kernels (draft);

  kernel->name = msp_text_in (table, AICPU_NODE);
  kernel->stream = msp_ascend_small_id (msp_integer_in (table, AICPU_STREAM));
  kernel->task_id = msp_ascend_id (msp_integer_in (table, AICPU_TASK));
  for (guint column = AICPU_COMPUTE; column < N_AICPU_COLUMNS; column++)
    {
      double time_us = msp_csv_real (table->csv, table->columns[column]);
      MspTextId name = msp_draft_intern (draft, counters[column]);

      if (!isnan (time_us))
        *msp_draft_add_to_kernel_counters (draft) =
            (MspKernelCounterRow){ draft->kernels.count - 1, name, time_us };
    }
}

static gboolean
read_aicpu_table (MspReading *reading, GError **error)
{
  static const char *const names[] = {
    [AICPU_NODE] = "Node",
    [AICPU_STREAM] = "Stream ID",
    [AICPU_TASK] = "Task ID",
    [AICPU_COMPUTE] = "Compute_time(us)",
    [AICPU_MEMCPY] = "Memcpy_time(us)",
    [AICPU_TASK_TIME] = "Task_time(us)",
    [AICPU_DISPATCH] = "Dispatch_time(us)",
    [AICPU_TOTAL] = "Total_time(us)",
  };
  static const MspCsvLayout layout = { aicpu_header, names, N_AICPU_COLUMNS, AICPU_NODE + 1,
                                       MSP_TOPIC_AICPU_COUNTERS };

  return msp_csv_table_read (reading, &layout, add_aicpu_row, NULL, error);
}

static gboolean
sniff_aicpu_table (MspSlice head)
{
  return msp_csv_sniff (head, aicpu_header);
}

const MspReader msp_ascend_aicpu_table_reader = {
  .file_names = "aicpu.csv|aicpu_2*.csv|aicpu_slice_*.csv|data_preprocess.csv",
  .tables = MSP_TABLE_BIT (MSP_TABLE_KERNEL_COUNTERS),
  .sniff = sniff_aicpu_table,
  .read = read_aicpu_table,
};
