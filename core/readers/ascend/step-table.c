/* step_trace_time.csv: the profiler's own breakdown of each step. */
#include "core/readers/ascend/csv-table.h"

enum {
  STEP_COMPUTING,
  STEP_UNCOVERED,
  STEP_FREE,
  STEP_ID,
  STEP_OVERLAPPED,
  STEP_COMMUNICATION,
  STEP_STAGE,
  STEP_BUBBLE,
  STEP_NO_RECEIVE,
  STEP_PREPARING,
  N_STEP_COLUMNS,
};

static const char *const step_header[] = { "Communication(Not Overlapped)", NULL };

static void
add_step_row (MspCsvTable *table)
{
  *msp_draft_add_to_recorded_steps (table->draft) = (MspRecordedStepRow){
    .step = msp_ascend_small_id (msp_integer_in (table, STEP_ID)),
    .computing_ns = msp_ns_in (table, STEP_COMPUTING),
    .communication_ns = msp_ns_in (table, STEP_COMMUNICATION),
    .overlapped_ns = msp_ns_in (table, STEP_OVERLAPPED),
    .uncovered_ns = msp_ns_in (table, STEP_UNCOVERED),
    .free_ns = msp_ns_in (table, STEP_FREE),
    .bubble_ns = msp_ns_in (table, STEP_BUBBLE),
    .stage_ns = msp_ns_in (table, STEP_STAGE),
    .preparing_ns = msp_ns_in (table, STEP_PREPARING),
    .uncovered_no_receive_ns = msp_ns_in (table, STEP_NO_RECEIVE),
  };
}

static gboolean
read_step_table (MspReading *reading, GError **error)
{
  static const char *const names[] = {
    [STEP_COMPUTING] = "Computing",
    [STEP_UNCOVERED] = "Communication(Not Overlapped)",
    [STEP_FREE] = "Free",
    [STEP_ID] = "Step",
    [STEP_OVERLAPPED] = "Overlapped",
    [STEP_COMMUNICATION] = "Communication",
    [STEP_STAGE] = "Stage",
    [STEP_BUBBLE] = "Bubble",
    [STEP_NO_RECEIVE] = "Communication(Not Overlapped and Exclude Receive)",
    [STEP_PREPARING] = "Preparing",
  };
  static const MspCsvLayout layout = { step_header, names, N_STEP_COLUMNS, STEP_FREE + 1,
                                       MSP_TOPIC_STEP_TABLE };

  return msp_csv_table_read (reading, &layout, add_step_row, NULL, error);
}

/* A cluster analysis has the same columns, for each rank and stage under an `Index`. */
static gboolean
sniff_step_table (MspSlice head)
{
  static const char *const cluster_header[] = { "Index", NULL };

  return msp_csv_sniff (head, step_header) && !msp_csv_sniff (head, cluster_header);
}

const MspReader msp_ascend_step_table_reader = {
  .file_names = "step_trace_time.csv",
  .sniff = sniff_step_table,
  .read = read_step_table,
};
