/* op_statistic.csv: totals by kernel type. */
#include "core/readers/ascend/csv-table.h"

enum {
  TOTAL_TYPE,
  TOTAL_TIME,
  TOTAL_CORE,
  TOTAL_COUNT,
  TOTAL_MIN,
  TOTAL_MAX,
  N_TOTAL_COLUMNS,
};

static const char *const total_header[] = { "Core Type", NULL };

static void
add_total_row (MspCsvTable *table)
{
  *msp_draft_add_to_op_totals (table->draft) = (MspOpTotalRow){
    .name = msp_text_in (table, TOTAL_TYPE),
    .core = msp_text_in (table, TOTAL_CORE),
    .call_count = msp_integer_in (table, TOTAL_COUNT),
    .total_ns = msp_ns_in (table, TOTAL_TIME),
    .min_ns = msp_ns_in (table, TOTAL_MIN),
    .max_ns = msp_ns_in (table, TOTAL_MAX),
  };
}

static gboolean
read_op_totals (MspReading *reading, GError **error)
{
  static const char *const names[] = {
    [TOTAL_TYPE] = "OP Type", [TOTAL_TIME] = "Total Time(us)", [TOTAL_CORE] = "Core Type",
    [TOTAL_COUNT] = "Count",  [TOTAL_MIN] = "Min Time(us)",    [TOTAL_MAX] = "Max Time(us)",
  };
  static const MspCsvLayout layout = { total_header, names, N_TOTAL_COLUMNS, TOTAL_TIME + 1,
                                       MSP_TOPIC_OP_TOTALS };

  return msp_csv_table_read (reading, &layout, add_total_row, NULL, error);
}

/* Comparisons of two runs have a `Core Type` too. */
static gboolean
sniff_op_totals (MspSlice head)
{
  static const char *const type_header[] = { "OP Type", NULL };

  return msp_csv_sniff (head, total_header) && msp_csv_sniff (head, type_header);
}

const MspReader msp_ascend_op_totals_reader = {
  .file_names = "op_statistic*.csv",
  .sniff = sniff_op_totals,
  .read = read_op_totals,
};
