/* The tables of host and device resources, and MindSpore's dataset.csv. Their columns vary with
 * the version, so each numeric one is a measure and the others name the series. */
#include "core/model/row-map.h"
#include "core/readers/ascend/csv-table.h"

#include <math.h>

/* A resource is named as the timeline's process for it. */
static const struct {
  const char *file_names;
  const char *resource;
  const char *own_column; /* tells a renamed file; NULL where two resources share all columns */
} resources[] = {
  { "hbm*", "HBM", "Read(MB/s)" },
  { "ddr*", "DDR" },
  { "llc_read_write*", "LLC", "Hit Rate(%)" },
  { "npu_mem*", "NPU MEM", "hbm(KB)" },
  { "host_cpu_usage*", "CPU Usage", "Total Cpu Numbers" },
  { "host_mem_usage*", "Memory Usage", "Total Memory(KB)" },
  { "host_disk_usage*", "Disk Usage", "Peak Disk Read(KB/s)" },
  { "host_network_usage*", "Network Usage", "Netcard Speed(KB/s)" },
  { "os_runtime_statistic*", "OS Runtime API" },
  { "nic*", "NIC", "funcId" },
  { "roce*", "RoCE" },
  { "hccs*", "HCCS" },
  { "pcie*", "PCIe" },
  { "dataset*", "Dataset", "Avg. time (us)" },
};

static const char *const system_header[] = {
  "Device_id",
  "Metric",
  "Mode",
  "Timestamp(us)",
  "Occurrences",
  "Process ID",
  "Total Cpu Numbers",
  "Total Memory(KB)",
  "Peak Disk Read(KB/s)",
  "Netcard Speed(KB/s)",
  NULL,
};

/* The columns from METRIC on label a row. */
enum {
  TIME,
  DEVICE,
  METRIC,
  MODE,
  TASK,
  EVENT,
  FUNCTION,
  PROCESS,
  THREAD,
  NAME,
  STAGE,
  N_COLUMNS
};

static const char *const column_names[N_COLUMNS] = {
  [TIME] = "Timestamp(us)",  [DEVICE] = "Device_id",   [METRIC] = "Metric",
  [MODE] = "Mode",           [TASK] = "Task",          [EVENT] = "event",
  [FUNCTION] = "funcId",     [PROCESS] = "Process ID", [THREAD] = "Thread ID",
  [NAME] = "Name|Operation", [STAGE] = "Stage",
};

typedef struct {
  const char *resource;
  GHashTable *series_by_draft; /* of MspRowMap */
} SystemTable;

static MspTextId
label_of_row (MspCsvTable *table, const char *resource)
{
  g_autoptr (GString) label = g_string_new (NULL);

  for (guint column = METRIC; column < N_COLUMNS; column++)
    {
      MspSlice cell = msp_cell_at (table, column);

      if (cell.length > 0 && label->len > 0)
        g_string_append_c (label, ' ');
      if (cell.length > 0)
        g_string_append_len (label, cell.data, (gssize)cell.length);
    }
  return msp_draft_intern (table->draft, label->len > 0 ? label->str : resource);
}

static gint32
find_or_add_series (MspCsvTable *table, MspTextId label, guint position)
{
  SystemTable *self = table->data;
  MspDraft *draft = table->draft;
  gint64 key = msp_pair_key ((gint32)label, (gint32)position);

  if (!g_hash_table_contains (self->series_by_draft, draft))
    g_hash_table_insert (self->series_by_draft, draft, msp_row_map_new ());

  MspRowMap *series = g_hash_table_lookup (self->series_by_draft, draft);
  if (msp_row_map_get (series, key) == MSP_NO_ROW)
    {
      MspCounterSeriesRow *row = msp_draft_add_to_counter_series (draft);

      row->resource = msp_draft_intern (draft, self->resource);
      row->name = label;
      row->measure = msp_draft_intern (draft, msp_csv_column_name (table->csv, position));
      msp_row_map_set (series, key, draft->counter_series.count - 1);
    }
  return msp_row_map_get (series, key);
}

static void
add_system_row (MspCsvTable *table)
{
  MspTextId label = label_of_row (table, ((SystemTable *)table->data)->resource);
  gint64 start_ns = msp_stamp_in (table, TIME);

  for (guint i = 0; i < msp_csv_column_count (table->csv); i++)
    {
      double value = msp_measure_at (table, (int)i);

      if (isnan (value) || msp_csv_table_binds (table, (int)i))
        continue;

      gint32 series = find_or_add_series (table, label, i);
      *msp_draft_add_to_system_counters (table->draft) =
          (MspSystemCounterRow){ start_ns, series, value };
    }
}

static const char *
resource_by_content (MspSlice head)
{
  for (gsize i = 0; i < G_N_ELEMENTS (resources); i++)
    if (resources[i].own_column != NULL && msp_slice_contains (head, resources[i].own_column))
      return resources[i].resource;
  return NULL;
}

static gboolean
sniff_system_table (MspSlice head)
{
  return resource_by_content (head) != NULL && msp_csv_sniff (head, system_header);
}

static gboolean
read_system_table (MspReading *reading, GError **error)
{
  static const MspCsvLayout layout = { system_header, column_names, N_COLUMNS, 0,
                                       MSP_TOPIC_SYSTEM_TABLES };
  g_autoptr (GHashTable) series =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify)msp_row_map_free);
  SystemTable self = { resource_by_content (reading->head), series };

  for (gsize i = 0; i < G_N_ELEMENTS (resources); i++)
    if (msp_name_matches (reading->place->name, resources[i].file_names))
      self.resource = resources[i].resource;

  /* A user's own `dataset.csv` is none of our business. */
  if (self.resource == NULL || !msp_csv_sniff (reading->head, system_header))
    return TRUE;
  return msp_csv_table_read (reading, &layout, add_system_row, &self, error);
}

const MspReader msp_ascend_system_table_reader = {
  .file_names = "hbm.csv|hbm_*.csv|ddr_*.csv|llc_read_write*.csv|npu_mem.csv|npu_mem_*.csv|"
                "host_*_usage*.csv|os_runtime_statistic*.csv|nic.csv|nic_*.csv|roce.csv|roce_*.csv|"
                "hccs.csv|hccs_*.csv|pcie.csv|pcie_*.csv|dataset.csv",
  .tables = MSP_TABLE_BIT (MSP_TABLE_SYSTEM_COUNTERS) | MSP_TABLE_BIT (MSP_TABLE_COUNTER_SERIES),
  .sniff = sniff_system_table,
  .read = read_system_table,
};
