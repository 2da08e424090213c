/* The folder's CSV files: totals by operator type, the step trace and the process's memory. */
#include "core/parse/csv.h"
#include "core/readers/gpu/gpu.h"
#include "core/readers/mindspore/folder.h"

static gboolean
has_column (MspReading *reading, int column, const char *name)
{
  if (column < 0)
    msp_reading_note_damage (reading, "table.column-missing",
                             MSP_FIELDS ({ "column", msp_text (name) }));
  return column >= 0;
}

static const char *
core_of (const MspFragment *fragment)
{
  if (fragment->platform == NULL)
    return "AI_CORE";
  return g_str_equal (fragment->platform, "cpu") ? "CPU" : "GPU";
}

/* Only the GPU's table names its unit; the others are in milliseconds. */
static gboolean
read_op_totals (MspReading *reading, GError **error)
{
  static const char *const header[] = { "op_type", "kernel_type", NULL };
  g_autoptr (MspCsv) csv = msp_csv_new (reading->stream, header, reading->limits);
  MspFragment *fragment =
      msp_mindspore_fragment (reading, &msp_mindspore_format, MSP_TOPIC_OP_TOTALS);
  int type = msp_csv_find_column (csv, "op_type|kernel_type");
  int count = msp_csv_find_column (csv, "type_occurrences|execution_frequency");
  int total_us = msp_csv_find_column (csv, "total_time(us)");
  int total_ms = msp_csv_find_column (
      csv, "total_compute_time|total_compute_time(ms)|total_time|execution_time");
  gboolean is_bound = has_column (reading, type, "op_type")
                      && has_column (reading, MAX (total_us, total_ms), "total_time");

  while (is_bound && msp_csv_next (csv))
    {
      MspOpTotalRow *row = msp_draft_add_to_op_totals (fragment->draft);
      MspSlice name = msp_csv_cell (csv, type);

      row->name = msp_string_pool_add (fragment->draft->strings, name.data, name.length);
      row->core = msp_draft_intern (fragment->draft, core_of (fragment));
      row->call_count = msp_csv_integer (csv, count);
      row->total_ns =
          total_us >= 0 ? msp_csv_scaled (csv, total_us, 3) : msp_csv_scaled (csv, total_ms, 6);
    }
  return msp_csv_finish (csv, reading->diagnostics, reading->entry->path, error);
}

static gboolean
read_step_trace (MspReading *reading, GError **error)
{
  static const char *const header[] = { "step_num", NULL };
  g_autoptr (MspCsv) csv = msp_csv_new (reading->stream, header, reading->limits);
  MspFragment *fragment =
      msp_mindspore_fragment (reading, &msp_mindspore_format, MSP_MINDSPORE_TIMELINE_TOPICS);
  int number = msp_csv_find_column (csv, "step_num");
  int start = msp_csv_find_column (csv, "start_point");
  int total = msp_csv_find_column (csv, "total");
  gboolean is_bound =
      has_column (reading, start, "start_point") && has_column (reading, total, "total");

  while (is_bound && msp_csv_next (csv))
    {
      /* The last row is the mean. */
      gint32 step = msp_slice_is (msp_csv_cell (csv, number), "-")
                        ? MSP_NULL_I32
                        : msp_gpu_small_id (msp_csv_integer (csv, number));

      if (step != MSP_NULL_I32)
        msp_mindspore_add_step (fragment->draft, step, MSP_MINDSPORE_STEP_TRACE_THREAD,
                                msp_csv_scaled (csv, start, MSP_MINDSPORE_TICK_EXPONENT),
                                msp_csv_scaled (csv, total, MSP_MINDSPORE_TICK_EXPONENT));
    }
  return msp_csv_finish (csv, reading->diagnostics, reading->entry->path, error);
}

static gboolean
read_host_memory (MspReading *reading, GError **error)
{
  static const char *const header[] = { "memory_usage(kB)", NULL };
  g_autoptr (MspCsv) csv = msp_csv_new (reading->stream, header, reading->limits);
  MspDraft *draft =
      msp_mindspore_fragment (reading, &msp_mindspore_format, MSP_TOPIC_SYSTEM_COUNTERS)->draft;
  int usage = msp_csv_find_column (csv, "memory_usage(kB)");
  int stamp = msp_csv_find_column (csv, "time_stamp(us)");
  gboolean is_bound = has_column (reading, stamp, "time_stamp(us)");

  while (is_bound && msp_csv_next (csv))
    *msp_draft_add_to_system_counters (draft) =
        (MspSystemCounterRow){ msp_csv_scaled (csv, stamp, 3), 0, msp_csv_real (csv, usage) };
  if (draft->system_counters.count > 0)
    {
      MspCounterSeriesRow *series = msp_draft_add_to_counter_series (draft);

      series->resource = msp_draft_intern (draft, "Process Memory");
      series->name = msp_draft_intern (draft, "Resident");
      series->measure = msp_draft_intern (draft, "KB");
    }
  return msp_csv_finish (csv, reading->diagnostics, reading->entry->path, error);
}

/* Always read, since the totals may be all that there is of a profile. */
const MspReader msp_mindspore_op_totals_reader = {
  .file_names = "aicore_intermediate_*_type.csv|gpu_op_type_info_*.csv|cpu_op_type_info_*.csv",
  .read = read_op_totals,
};

const MspReader msp_mindspore_step_trace_reader = {
  .file_names = "step_trace_raw_*_detail_time.csv",
  .read = read_step_trace,
};

const MspReader msp_mindspore_host_memory_reader = {
  .file_names = "host_memory_*.csv",
  .tables = MSP_TABLE_BIT (MSP_TABLE_SYSTEM_COUNTERS) | MSP_TABLE_BIT (MSP_TABLE_COUNTER_SERIES),
  .read = read_host_memory,
};
