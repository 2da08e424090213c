/* Samples of device and host resources, under the names and in the units of the text trace. */
#include "core/readers/ascend-db/source.h"

#include <math.h>

#define KIB 1024.0
#define MIB (1024.0 * 1024.0)

enum {
  MAX_MEASURES = 8
};

/* In a name or a measure, `{unit}` and `{word}` stand for the row's cells in those columns. */
typedef struct {
  const char *column;
  const char *name;
  const char *measure;
  double divisor;
  const char *added_column;
} Measure;

typedef struct {
  const char *table;
  const char *resource;
  const char *unit_column; /* a number */
  const char *word_column; /* a string id */
  Measure measures[MAX_MEASURES];
} SampleTable;

/* clang-format off */
#define PORT_MEASURES { \
    { "rxByteRate", "Port {unit}/Rx", "Rx(MB/s)", MIB }, \
    { "rxPacketRate", "Port {unit}/Rx", "Rx Packets", 1 }, \
    { "rxErrors", "Port {unit}/Rx", "Rx Errors", 1 }, \
    { "rxDropped", "Port {unit}/Rx", "Rx Dropped", 1 }, \
    { "txByteRate", "Port {unit}/Tx", "Tx(MB/s)", MIB }, \
    { "txPacketRate", "Port {unit}/Tx", "Tx Packets", 1 }, \
    { "txErrors", "Port {unit}/Tx", "Tx Errors", 1 }, \
    { "txDropped", "Port {unit}/Tx", "Tx Dropped", 1 } }

static const SampleTable sample_tables[] = {
  { "AICORE_FREQ", "AI Core Freq", NULL, NULL, { { "freq", "AI Core Freq", "MHz", 1 } } },
  { "HBM", "HBM", "hbmId", "type", { { "bandwidth", "HBM {unit}/{word}", "{word}(MB/s)", MIB } } },
  { "DDR", "DDR", NULL, NULL, {
    { "read", "DDR/Read", "Read(MB/s)", MIB },
    { "write", "DDR/Write", "Write(MB/s)", MIB } } },
  { "LLC", "LLC", "llcId", "mode", {
    { "throughput", "LLC {unit} {word}/Throughput", "Throughput(MB/s)", MIB },
    { "hitRate", "LLC {unit} {word}/Hit Rate", "Hit Rate(%)", 1 } } },
  { "NPU_MEM", "NPU MEM", NULL, "type", {
    { "ddr", "{word}/DDR", "KB", KIB },
    { "hbm", "{word}/HBM", "KB", KIB },
    { "hbm", "{word}/Memory", "KB", KIB, "ddr" } } },
  { "ACC_PMU", "Acc PMU", "accId", NULL, {
    { "readBwLevel", "read_bandwidth {unit}", "value", 1 },
    { "writeBwLevel", "write_band_width {unit}", "value", 1 },
    { "readOstLevel", "read_ost {unit}", "value", 1 },
    { "writeOstLevel", "write_ost {unit}", "value", 1 } } },
  { "SOC_BANDWIDTH_LEVEL", "Stars Soc Info", NULL, NULL, {
    { "l2BufferBwLevel", "L2 Buffer Bw Level", "L2 Buffer Bw Level", 1 },
    { "mataBwLevel", "Mata Bw Level", "Mata Bw Level", 1 } } },
  { "QOS", "QoS", NULL, "eventName", { { "bandwidth", "QoS {word}", "value", MIB } } },
  { "CPU_USAGE", "CPU Usage", "cpuId", NULL, { { "usage", "CPU {unit}", "Usage(%)", 1 } } },
  { "HOST_MEM_USAGE", "Memory Usage", NULL, NULL, { { "usage", "Memory Usage", "Usage(%)", 1 } } },
  { "HOST_DISK_USAGE", "Disk Usage", NULL, NULL, {
    { "usage", "Disk Usage", "Usage(%)", 1 },
    { "readRate", "Disk Usage", "Read(KB/s)", KIB },
    { "writeRate", "Disk Usage", "Write(KB/s)", KIB } } },
  { "HOST_NETWORK_USAGE", "Network Usage", NULL, NULL, {
    { "usage", "Network Usage", "Usage(%)", 1 },
    { "speed", "Network Usage", "Speed(KB/s)", KIB } } },
  { "NIC", "NIC", "funcId", NULL, PORT_MEASURES },
  { "ROCE", "RoCE", "funcId", NULL, PORT_MEASURES },
  { "HCCS", "HCCS", NULL, NULL, {
    { "rxThroughput", "Rx", "Rx(MB/s)", MIB },
    { "txThroughput", "Tx", "Tx(MB/s)", MIB } } },
  { "PCIE", "PCIe", NULL, NULL, {
    { "txPostAvg", "PCIe_post", "Tx", MIB },
    { "rxPostAvg", "PCIe_post", "Rx", MIB },
    { "txNonpostAvg", "PCIe_nonpost", "Tx", MIB },
    { "rxNonpostAvg", "PCIe_nonpost", "Rx", MIB },
    { "txCplAvg", "PCIe_cpl", "Tx", MIB },
    { "rxCplAvg", "PCIe_cpl", "Rx", MIB },
    { "txNonpostLatencyAvg", "PCIe_nonpost_latency", "Tx", 1e3 } } },
};
/* clang-format on */

enum {
  TIME,
  DEVICE,
  UNIT,
  WORD,
  FIRST_VALUE,
  FIRST_ADDED = FIRST_VALUE + MAX_MEASURES,
  N_COLUMNS = FIRST_ADDED + MAX_MEASURES,
};

static MspTextId
fill_in (MspDraft *draft, const char *pattern, gint32 unit, MspSlice word)
{
  g_autoptr (GString) text = g_string_new (pattern);
  g_autofree char *digits = g_strdup_printf ("%d", MAX (unit, 0));
  g_autofree char *title = msp_slice_is (word, "app") ? g_strdup ("APP") : msp_slice_dup (word);

  title[0] = g_ascii_toupper (title[0]);
  g_string_replace (text, "{unit}", digits, 1);
  g_string_replace (text, "{word}", title, 1);
  return msp_draft_intern (draft, text->str);
}

/* Adds a series for each of the table's measures, and returns the first. */
static gint32
add_series (MspDraft *draft, const SampleTable *table, gint32 unit, MspSlice word)
{
  gint32 first = draft->counter_series.count;

  for (int i = 0; i < MAX_MEASURES && table->measures[i].column != NULL; i++)
    {
      MspCounterSeriesRow *series = msp_draft_add_to_counter_series (draft);

      series->resource = msp_draft_intern (draft, table->resource);
      series->name = fill_in (draft, table->measures[i].name, unit, word);
      series->measure = fill_in (draft, table->measures[i].measure, unit, word);
    }
  return first;
}

static void
add_samples (MspDraft *draft, const SampleTable *table, const MspScan *scan, gint32 first_series)
{
  gint64 time_ns = msp_scan_integer (scan, TIME);

  for (int i = 0; i < MAX_MEASURES && table->measures[i].column != NULL; i++)
    {
      double value = msp_scan_real (scan, FIRST_VALUE + i);

      if (table->measures[i].added_column != NULL)
        value += msp_scan_real (scan, FIRST_ADDED + i);
      if (!isnan (value))
        *msp_draft_add_to_system_counters (draft) =
            (MspSystemCounterRow){ time_ns, first_series + i, value / table->measures[i].divisor };
    }
}

static void
read_table (MspDbSource *self, const SampleTable *table, const MspNames *words)
{
  const char *columns[N_COLUMNS] = { "timestampNs", "deviceId", table->unit_column,
                                     table->word_column };
  g_autoptr (MspRowMap) sources = msp_row_map_new (); /* numbers each device's units */
  g_autoptr (MspRowMap) first_series = msp_row_map_new ();

  for (int i = 0; i < MAX_MEASURES; i++)
    {
      columns[FIRST_VALUE + i] = table->measures[i].column;
      columns[FIRST_ADDED + i] = table->measures[i].added_column;
    }

  g_auto (MspScan) scan = msp_scan_open (self->database, table->table, columns, N_COLUMNS);
  while (msp_scan_next (&scan))
    {
      MspDbPart *part =
          msp_db_part (self, MSP_TOPIC_SYSTEM_COUNTERS, msp_scan_integer (&scan, DEVICE));
      gint32 unit = msp_ascend_small_id (msp_scan_integer (&scan, UNIT));
      gint64 word_id = msp_scan_integer (&scan, WORD);
      gint64 source = msp_pair_key (MAX (unit, 0), part->fragment->device);

      if (msp_row_map_get (sources, source) == MSP_NO_ROW)
        msp_row_map_set (sources, source, (gint32)sources->count);

      gint64 key = msp_pair_key (msp_row_map_get (sources, source), (gint32)word_id);
      if (msp_row_map_get (first_series, key) == MSP_NO_ROW)
        {
          MspSlice word = msp_names_get (words, word_id);

          word = word.length > 0 ? word : msp_names_get (self->strings, word_id);
          msp_row_map_set (first_series, key, add_series (part->draft, table, unit, word));
        }
      add_samples (part->draft, table, &scan, msp_row_map_get (first_series, key));
    }
}

void
msp_db_read_series (MspDbSource *self)
{
  if (!msp_reading_needs (self->reading, MSP_TABLE_SYSTEM_COUNTERS)
      && !msp_reading_needs (self->reading, MSP_TABLE_COUNTER_SERIES))
    return;

  g_autoptr (MspNames) words = msp_db_read_enum (self, "ENUM_MEMORY");
  for (gsize i = 0; i < G_N_ELEMENTS (sample_tables); i++)
    read_table (self, &sample_tables[i], words);
}
