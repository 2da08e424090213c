/* memory_record.csv and npu_module_mem.csv: totals over time, of allocators and of CANN's parts. */
#include "core/readers/ascend/csv-table.h"

enum {
  COMPONENT,
  TIME,
  RESERVED,
  ALLOCATED,
  ACTIVE,
  N_COLUMNS,
};

static const char *const column_names[N_COLUMNS] = {
  [COMPONENT] = "Component",
  [TIME] = "Timestamp(us)",
  [RESERVED] = "Total Reserved(MB)|Total Reserved(KB)",
  [ALLOCATED] = "Total Allocated(MB)|Total Allocated(KB)",
  [ACTIVE] = "Total Active(MB)|Total Active(KB)",
};

static const char *const record_header[] = { "Total Allocated(MB)", "Total Allocated(KB)", NULL };
static const char *const module_header[] = { "Total Reserved(MB)", "Total Reserved(KB)", NULL };

static void
add_sample_of (MspCsvTable *table, MspSlice component)
{
  MspMemorySampleRow *row = msp_draft_add_to_memory_samples (table->draft);

  row->component = msp_ascend_text (table->draft, component);
  row->start_ns = msp_stamp_in (table, TIME);
  row->reserved_bytes = msp_bytes_in (table, RESERVED);
  row->allocated_bytes = msp_bytes_in (table, ALLOCATED);
  row->active_bytes = msp_bytes_in (table, ACTIVE);
}

static void
add_sample (MspCsvTable *table)
{
  add_sample_of (table, msp_cell_at (table, COMPONENT));
}

static void
add_module_sample (MspCsvTable *table)
{
  add_sample_of (table, msp_ascend_module_name (msp_cell_at (table, COMPONENT)));
}

static gboolean
read_memory_record (MspReading *reading, GError **error)
{
  static const MspCsvLayout layout = { record_header, column_names, N_COLUMNS, RESERVED + 1,
                                       MSP_TOPIC_MEMORY_SAMPLES };

  return msp_csv_table_read (reading, &layout, add_sample, NULL, error);
}

static gboolean
read_module_memory (MspReading *reading, GError **error)
{
  static const MspCsvLayout layout = { module_header, column_names, N_COLUMNS, RESERVED + 1,
                                       MSP_TOPIC_MODULE_MEMORY };

  return msp_csv_table_read (reading, &layout, add_module_sample, NULL, error);
}

static gboolean
sniff_memory_record (MspSlice head)
{
  return msp_csv_sniff (head, record_header);
}

static gboolean
sniff_module_memory (MspSlice head)
{
  return msp_csv_sniff (head, module_header);
}

const MspReader msp_ascend_memory_record_reader = {
  .file_names = "memory_record*.csv",
  .tables = MSP_TABLE_BIT (MSP_TABLE_MEMORY_SAMPLES),
  .sniff = sniff_memory_record,
  .read = read_memory_record,
};

const MspReader msp_ascend_module_memory_reader = {
  .file_names = "npu_module_mem*.csv",
  .tables = MSP_TABLE_BIT (MSP_TABLE_MEMORY_SAMPLES),
  .sniff = sniff_module_memory,
  .read = read_module_memory,
};
