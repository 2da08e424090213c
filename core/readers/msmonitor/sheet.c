/* The workbook that Monitor.save () writes: a sheet for each kind of record. */
#include "core/parse/csv.h"
#include "core/readers/ascend/values.h"
#include "core/readers/msmonitor/msmonitor.h"
#include "core/readers/msmonitor/record.h"

enum {
  NAME,
  START,
  DURATION,
  ID,
  THREAD,
  DEVICE,
  STREAM,
  TYPE,
  SOURCE,
  DOMAIN,
  GROUP,
  DATA_TYPE,
  ALGORITHM,
  COUNT,
  N_COLUMNS,
};

static const char *const column_names[N_COLUMNS] = {
  [NAME] = "Name",
  [START] = "Start(us)",
  [DURATION] = "Duration(us)",
  [ID] = "Correlation ID|ID",
  [THREAD] = "Tid",
  [DEVICE] = "Device ID",
  [STREAM] = "Stream ID",
  [TYPE] = "Type",
  [SOURCE] = "SourceKind",
  [DOMAIN] = "Domain",
  [GROUP] = "CommName",
  [DATA_TYPE] = "DataType",
  [ALGORITHM] = "AlgType",
  [COUNT] = "Count",
};

static const char *const header_names[] = { "Correlation ID", "SourceKind", NULL };

gboolean
msp_monitor_sniff_sheet (MspSlice head)
{
  return msp_csv_sniff (head, header_names) && msp_slice_contains (head, "Start(us)");
}

/* The columns tell the kind even if the sheet was renamed; only the calls' sheets look alike. */
static const char *
kind_of_sheet (const char *sheet_name, const int *columns)
{
  if (columns[SOURCE] >= 0)
    return "Marker";
  if (columns[GROUP] >= 0)
    return "Communication";
  if (columns[DEVICE] >= 0)
    return "Kernel";
  /* A full sheet goes on in "AclAPI (2)". */
  if (g_str_has_prefix (sheet_name, "AclAPI"))
    return "AclAPI";
  if (g_str_has_prefix (sheet_name, "RuntimeAPI"))
    return "RuntimeAPI";
  return g_str_has_prefix (sheet_name, "NodeAPI") ? "NodeAPI" : "API";
}

/* Starts and ends are rounded, and only the duration is exact. */
static MspMonitorRecord
record_of_row (MspCsv *csv, const int *columns, const char *kind)
{
  gboolean is_on_host = msp_slice_is (msp_csv_cell (csv, columns[SOURCE]), "Host");

  return (MspMonitorRecord){
    .kind = msp_record_kind_find (msp_slice (kind)),
    .name = msp_csv_cell (csv, columns[NAME]),
    .start_ns = msp_csv_is_rounded (csv, columns[START]) ? MSP_NULL_I64
                                                         : msp_csv_scaled (csv, columns[START], 3),
    .dur_ns = msp_csv_scaled (csv, columns[DURATION], 3),
    .id = msp_csv_integer (csv, columns[ID]),
    .thread = msp_csv_integer (csv, columns[THREAD]),
    .device =
        is_on_host ? MSP_NULL_I32 : msp_ascend_small_id (msp_csv_integer (csv, columns[DEVICE])),
    .stream = msp_ascend_small_id (msp_csv_integer (csv, columns[STREAM])),
    .task_type = msp_csv_cell (csv, columns[TYPE]),
    .domain = msp_csv_cell (csv, columns[DOMAIN]),
    .group = msp_csv_cell (csv, columns[GROUP]),
    .data_type = msp_csv_cell (csv, columns[DATA_TYPE]),
    .algorithm = msp_csv_cell (csv, columns[ALGORITHM]),
    .element_count = msp_csv_integer (csv, columns[COUNT]),
  };
}

gboolean
msp_monitor_read_sheet (MspReading *reading, const char *sheet_name, GError **error)
{
  g_autoptr (MspCsv) csv = msp_csv_new (reading->stream, header_names, reading->limits);
  int columns[N_COLUMNS];

  for (guint i = 0; i < N_COLUMNS; i++)
    columns[i] = msp_csv_find_column (csv, column_names[i]);

  const char *kind = kind_of_sheet (sheet_name, columns);
  while (msp_csv_next (csv))
    {
      MspMonitorRecord record = record_of_row (csv, columns, kind);

      msp_monitor_record_add (&record, msp_monitor_fragment (reading, record.device)->draft);
    }
  return msp_csv_finish (csv, reading->diagnostics, reading->entry->path, error);
}
