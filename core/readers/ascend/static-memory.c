/* static_op_mem.csv: the memory planned for a static graph. */
#include "core/readers/ascend/csv-table.h"

enum {
  PLAN_NAME,
  PLAN_SIZE,
  PLAN_MODEL,
  PLAN_GRAPH,
  PLAN_FIRST,
  PLAN_LAST,
  N_PLAN_COLUMNS,
};

static const char *const plan_header[] = { "Node Index Start", NULL };

static void
add_plan_row (MspCsvTable *table)
{
  if (msp_slice_is (msp_cell_at (table, PLAN_NAME), "TOTAL"))
    return;

  *msp_draft_add_to_static_allocations (table->draft) = (MspStaticAllocationRow){
    .name = msp_text_in (table, PLAN_NAME),
    .model = msp_text_in (table, PLAN_MODEL),
    .graph_id = msp_ascend_id (msp_integer_in (table, PLAN_GRAPH)),
    .first_node = msp_ascend_id (msp_integer_in (table, PLAN_FIRST)),
    .last_node = msp_ascend_id (msp_integer_in (table, PLAN_LAST)),
    .size_bytes = msp_bytes_in (table, PLAN_SIZE),
  };
}

static gboolean
read_static_memory (MspReading *reading, GError **error)
{
  static const char *const names[] = {
    [PLAN_NAME] = "Op Name",   [PLAN_SIZE] = "Size(KB)",          [PLAN_MODEL] = "Model Name",
    [PLAN_GRAPH] = "Graph ID", [PLAN_FIRST] = "Node Index Start", [PLAN_LAST] = "Node Index End",
  };
  static const MspCsvLayout layout = { plan_header, names, N_PLAN_COLUMNS, PLAN_SIZE + 1,
                                       MSP_TOPIC_STATIC_MEMORY };

  return msp_csv_table_read (reading, &layout, add_plan_row, NULL, error);
}

static gboolean
sniff_static_memory (MspSlice head)
{
  return msp_csv_sniff (head, plan_header);
}

const MspReader msp_ascend_static_memory_reader = {
  .file_names = "static_op_mem*.csv",
  .tables = MSP_TABLE_BIT (MSP_TABLE_STATIC_ALLOCATIONS),
  .sniff = sniff_static_memory,
  .read = read_static_memory,
};
