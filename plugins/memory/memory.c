/* What fills the device's memory. Map studies each rank; reduce compares them. */
#include "charts.h"
#include "graphs.h"
#include "rules.h"
#include "tables.h"

static void
note_what_would_tell_more (const Study *study)
{
  bool has_source = false;

  for (int32_t i = 0; i < study->events.count && !has_source; i++)
    has_source = study->events.stack[i] != MSP_NULL_TEXT || study->events.frame[i] != MSP_NO_ROW;

  if (study->blocks.count == 0)
    msp_add_note (study->run, MSP_NOTE_MISSING_DATA, "memory.no-blocks", NULL, 0);
  else if (!has_source)
    msp_add_note (study->run, MSP_NOTE_MISSING_DATA, "memory.no-stacks", NULL, 0);
  if (blocks_total_bytes (&study->alive) > curve_peak (&study->curve)->allocated_bytes)
    msp_add_note (study->run, MSP_NOTE_WARNING, "memory.blocks-exceed-total", NULL, 0);
}

static void
study_curve (Study *study)
{
  study->blocks = blocks_read (study->run, &study->curve, &study->allocations);
  study->alive = blocks_alive_at (study->run, &study->blocks, study->curve.peak);
  labels_number_operators (study);
  measure_step_levels (study);

  report_peak (study, MSP_NULL_I64);
  if (study->blocks.count > 0)
    holders_report (study);
  report_components (study);
  report_step_levels (study);
  report_timeline (study);

  check_growth (study);
  check_capacity (study);
  check_fragmentation (study);
  check_temporaries (study);
  note_what_would_tell_more (study);
}

static MspStatus
map (MspRun *run, const MspProfile *profile)
{
  Study study = {
    .run = run,
    .profile = profile,
    .settings = msp_settings (run),
    .steps = msp_view_steps (run, profile),
    .events = msp_view_host_events (run, profile),
    .allocations = msp_view_allocations (run, profile),
    .sources = { run, &study.events },
    .curve = curve_read (run, profile),
  };

  study.device = device_read (run, profile, &study.curve);
  if (study.curve.points.count > 0)
    {
      study_curve (&study);
      graphs_report (&study);
      return MSP_OK;
    }

  int64_t planned_bytes = graphs_report (&study);
  if (planned_bytes == MSP_NULL_I64 && study.device.process_bytes == MSP_NULL_I64)
    return msp_skip (run, "memory.skip.no-data", NULL, 0);
  report_peak (&study, planned_bytes);
  report_components (&study);
  msp_add_note (run, MSP_NOTE_MISSING_DATA, "memory.no-allocator", NULL, 0);
  return MSP_OK;
}

static MspStatus
reduce (MspRun *run)
{
  verdicts_report (run);
  check_balance (run);
  note_ranks_without_data (run);
  report_charts (run);
  return MSP_OK;
}

static const MspOption *const options[] = {
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_NUMBER, "capacity_gib", NULL,
                      "The memory of one device in GiB, where the profile does not tell" },
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_INTEGER, "top", "10",
                      "How many holders and blocks to list for each rank" },
  NULL,
};

static const char *const optional_tables[] = {
  "allocations", "memory_samples", "static_allocations", "host_events", NULL,
};

static const MspAnalyzer analyzer = {
  .struct_size = sizeof analyzer,
  .flags = MSP_ANALYZER_DEFAULT,
  .name = "memory",
  .version = PLUGIN_VERSION,
  .summary = "Says what fills the device's memory, and finds leaks",
  .options = options,
  .optional_tables = optional_tables,
  .map = map,
  .reduce = reduce,
};

MSP_DEFINE_PLUGIN (&analyzer);
