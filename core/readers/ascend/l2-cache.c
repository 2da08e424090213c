/* l2_cache.csv: two more counters for each task. */
#include "core/readers/ascend/csv-table.h"

#include <math.h>

enum {
  CACHE_STREAM,
  CACHE_TASK,
  CACHE_NAME,
  CACHE_HIT,
  CACHE_VICTIM,
  N_CACHE_COLUMNS,
};

static const char *const cache_header[] = { "Victim Rate", NULL };

static void
add_cache_row (MspCsvTable *table)
{
  MspDraft *draft = table->draft;
  MspKernelRow *kernel = msp_draft_add_to_kernels (draft);

  kernel->stream = msp_ascend_small_id (msp_integer_in (table, CACHE_STREAM));
  kernel->task_id = msp_ascend_id (msp_integer_in (table, CACHE_TASK));
  kernel->name = msp_text_in (table, CACHE_NAME);

  for (guint column = CACHE_HIT; column <= CACHE_VICTIM; column++)
    {
      double rate = msp_csv_real (table->csv, table->columns[column]);
      MspTextId name =
          msp_draft_intern (draft, column == CACHE_HIT ? "l2_hit_rate" : "l2_victim_rate");

      if (!isnan (rate))
        *msp_draft_add_to_kernel_counters (draft) =
            (MspKernelCounterRow){ draft->kernels.count - 1, name, rate };
    }
}

static gboolean
read_l2_cache (MspReading *reading, GError **error)
{
  static const char *const names[] = {
    [CACHE_STREAM] = "Stream Id", [CACHE_TASK] = "Task Id",       [CACHE_NAME] = "Op Name",
    [CACHE_HIT] = "Hit Rate",     [CACHE_VICTIM] = "Victim Rate",
  };
  static const MspCsvLayout layout = { cache_header, names, N_CACHE_COLUMNS, CACHE_NAME + 1,
                                       MSP_TOPIC_TASK_COUNTERS };

  return msp_csv_table_read (reading, &layout, add_cache_row, NULL, error);
}

static gboolean
sniff_l2_cache (MspSlice head)
{
  return msp_csv_sniff (head, cache_header);
}

const MspReader msp_ascend_l2_cache_reader = {
  .file_names = "l2_cache*.csv",
  .tables = MSP_TABLE_BIT (MSP_TABLE_KERNEL_COUNTERS),
  .sniff = sniff_l2_cache,
  .read = read_l2_cache,
};
