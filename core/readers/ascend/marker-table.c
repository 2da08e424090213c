/* msprof_tx.csv: mstx marks and ranges, with their times on host and device. */
#include "core/readers/ascend/csv-table.h"

enum {
  MARK_NAME,
  MARK_START,
  MARK_END,
  MARK_TYPE,
  MARK_THREAD,
  MARK_DOMAIN,
  MARK_DEVICE_START,
  MARK_DEVICE_END,
  N_MARK_COLUMNS,
};

static const char *const mark_header[] = { "payload_value", "message_type", NULL };

static void
add_marker_row (MspCsvTable *table)
{
  MspMarkerRow *marker = msp_draft_add_to_markers (table->draft);
  gboolean is_range = msp_ascend_marker_kind (msp_cell_at (table, MARK_TYPE)) == MSP_MARKER_RANGE;

  marker->kind = is_range ? MSP_MARKER_RANGE : MSP_MARKER_INSTANT;
  marker->name = msp_text_in (table, MARK_NAME);
  marker->domain = msp_text_in (table, MARK_DOMAIN);
  marker->thread = msp_integer_in (table, MARK_THREAD);
  marker->start_ns = msp_stamp_in (table, MARK_START);
  marker->dur_ns =
      is_range ? msp_ascend_elapsed_ns (marker->start_ns, msp_stamp_in (table, MARK_END)) : 0;
  marker->device_start_ns = msp_stamp_in (table, MARK_DEVICE_START);
  marker->device_dur_ns =
      msp_ascend_elapsed_ns (marker->device_start_ns, msp_stamp_in (table, MARK_DEVICE_END));
}

static gboolean
read_marker_table (MspReading *reading, GError **error)
{
  static const char *const names[] = {
    [MARK_NAME] = "message",
    [MARK_START] = "Start_time(us)",
    [MARK_END] = "End_time(us)",
    [MARK_TYPE] = "event_type",
    [MARK_THREAD] = "tid",
    [MARK_DOMAIN] = "domain",
    [MARK_DEVICE_START] = "Device Start_time(us)",
    [MARK_DEVICE_END] = "Device End_time(us)",
  };
  static const MspCsvLayout layout = { mark_header,       names,
                                       N_MARK_COLUMNS,    MARK_START + 1,
                                       MSP_TOPIC_MARKERS, MSP_STANDING_DIGEST };

  return msp_csv_table_read (reading, &layout, add_marker_row, NULL, error);
}

static gboolean
sniff_marker_table (MspSlice head)
{
  return msp_csv_sniff (head, mark_header);
}

const MspReader msp_ascend_marker_table_reader = {
  .file_names = "msprof_tx*.csv",
  .sniff = sniff_marker_table,
  .read = read_marker_table,
};
