/* operator_memory.csv: each block that the framework's allocator handed out. */
#include "core/readers/ascend/csv-table.h"

enum {
  BLOCK_NAME,
  BLOCK_SIZE,
  BLOCK_START,
  BLOCK_RELEASE,
  BLOCK_LIFETIME,
  BLOCK_ALLOCATED,
  BLOCK_RESERVED,
  BLOCK_RELEASE_ALLOCATED,
  BLOCK_RELEASE_RESERVED,
  N_BLOCK_COLUMNS,
};

static const char *const block_header[] = { "Allocation Time(us)", NULL };

static void
add_block_row (MspCsvTable *table)
{
  MspAllocationRow *row = msp_draft_add_to_allocations (table->draft);
  gint64 lifetime_ns = msp_ns_in (table, BLOCK_LIFETIME);

  row->name = msp_text_in (table, BLOCK_NAME);
  row->size_bytes = msp_bytes_in (table, BLOCK_SIZE);
  row->start_ns = msp_stamp_in (table, BLOCK_START);
  row->release_ns = msp_stamp_in (table, BLOCK_RELEASE);
  row->allocated_bytes = msp_bytes_in (table, BLOCK_ALLOCATED);
  row->reserved_bytes = msp_bytes_in (table, BLOCK_RESERVED);
  row->release_allocated_bytes = msp_bytes_in (table, BLOCK_RELEASE_ALLOCATED);
  row->release_reserved_bytes = msp_bytes_in (table, BLOCK_RELEASE_RESERVED);

  /* msprof's version has no release time. */
  if (table->columns[BLOCK_RELEASE] < 0 && row->start_ns >= 0 && lifetime_ns >= 0
      && lifetime_ns < G_MAXINT64 - row->start_ns)
    row->release_ns = row->start_ns + lifetime_ns;
}

static gboolean
read_allocations (MspReading *reading, GError **error)
{
  static const char *const names[] = {
    [BLOCK_NAME] = "Name",
    [BLOCK_SIZE] = "Size(KB)",
    [BLOCK_START] = "Allocation Time(us)",
    [BLOCK_RELEASE] = "Release Time(us)",
    [BLOCK_LIFETIME] = "Duration(us)",
    [BLOCK_ALLOCATED] = "Allocation Total Allocated(MB)|Allocation Total Allocated(KB)",
    [BLOCK_RESERVED] = "Allocation Total Reserved(MB)|Allocation Total Reserved(KB)",
    [BLOCK_RELEASE_ALLOCATED] = "Release Total Allocated(MB)|Release Total Allocated(KB)",
    [BLOCK_RELEASE_RESERVED] = "Release Total Reserved(MB)|Release Total Reserved(KB)",
  };
  static const MspCsvLayout layout = { block_header, names, N_BLOCK_COLUMNS, BLOCK_START + 1,
                                       MSP_TOPIC_ALLOCATIONS };

  return msp_csv_table_read (reading, &layout, add_block_row, NULL, error);
}

static gboolean
sniff_allocations (MspSlice head)
{
  return msp_csv_sniff (head, block_header);
}

const MspReader msp_ascend_allocations_reader = {
  .file_names = "operator_memory*.csv",
  .tables = MSP_TABLE_BIT (MSP_TABLE_ALLOCATIONS),
  .sniff = sniff_allocations,
  .read = read_allocations,
};
