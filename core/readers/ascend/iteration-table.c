/* step_trace.csv: the iterations of a graph, as the device timed them. */
#include "core/readers/ascend/csv-table.h"

enum {
  ITERATION_ID,
  ITERATION_END,
  ITERATION_TIME,
  N_ITERATION_COLUMNS
};

static const char *const iteration_header[] = { "Iteration End(us)", "Iteration End", NULL };

static void
add_iteration_row (MspCsvTable *table)
{
  gint32 id = msp_ascend_small_id (msp_integer_in (table, ITERATION_ID));
  gint64 end_ns = msp_stamp_in (table, ITERATION_END);
  gint64 dur_ns = msp_ns_in (table, ITERATION_TIME);

  if (id != MSP_NULL_I32 && end_ns >= 0 && dur_ns >= 0)
    msp_ascend_add_iteration (table->draft, id, end_ns - dur_ns, dur_ns);
}

static gboolean
read_iteration_table (MspReading *reading, GError **error)
{
  static const char *const names[] = {
    [ITERATION_ID] = "Iteration ID",
    [ITERATION_END] = "Iteration End(us)|Iteration End",
    [ITERATION_TIME] = "Iteration Time(us)",
  };
  static const MspCsvLayout layout = { iteration_header,     names,
                                       N_ITERATION_COLUMNS,  N_ITERATION_COLUMNS,
                                       MSP_TOPIC_ITERATIONS, MSP_STANDING_DIGEST };

  return msp_csv_table_read (reading, &layout, add_iteration_row, NULL, error);
}

static gboolean
sniff_iteration_table (MspSlice head)
{
  return msp_csv_sniff (head, iteration_header);
}

const MspReader msp_ascend_iteration_table_reader = {
  .file_names = "step_trace.csv|step_trace_2*.csv|step_trace_slice_*.csv",
  .sniff = sniff_iteration_table,
  .read = read_iteration_table,
};
