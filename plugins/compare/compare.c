/* Compares two runs, ranks or steps. Map boils each profile down to tallies for each step;
 * reduce chooses the two sides, takes their means and reports what differs. */
#include "measure.h"
#include "names.h"
#include "report.h"
#include "sheets/workbook.h"

static MspStatus
map (MspRun *run, const MspProfile *profile)
{
  Recorder recorder = new_step_recorder (run, profile);

  measure_steps (&recorder);
  if (recorder.summaries.count == 0)
    return msp_skip (run, "compare.skip.no-steps", NULL, 0);

  measure_kernels (&recorder);
  measure_free_time (&recorder);
  measure_callers (&recorder);
  measure_communication (&recorder);
  write_partials (&recorder);
  return MSP_OK;
}

static MspStatus
check_options (MspRun *run)
{
  double confidence = msp_number_at (msp_settings (run), "confidence");

  if (!(confidence > 0 && confidence < 1))
    return msp_fail (run, "compare.bad-confidence", NULL, 0);
  return check_name_map (run);
}

static MspStatus
reduce (MspRun *run)
{
  Sides sides;
  MspStatus status = check_options (run);

  if (status == MSP_OK)
    status = choose_sides (run, &sides);
  if (status != MSP_OK)
    return status;

  Figures figures = gather_figures (run, &sides);
  report_verdict (&figures);
  report_limits (&figures);
  report_breakdown (&figures);
  report_changes (&figures);
  report_calls (&figures);
  report_charts (&figures);
  return MSP_OK;
}

static const MspOption *const options[] = {
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_BOOL, "use-kernel-type", "false",
                      "Compare kernels by type and core instead of type and input shapes" },
  &(const MspOption){
      sizeof (MspOption), MSP_OPTION_SHARE, "notable-share", "3%",
      "The share of the base's step time below which a difference is called small" },
  &(const MspOption){
      sizeof (MspOption), MSP_OPTION_SHARE, "max-regression", NULL,
      "A real growth of the step time by more than this is a finding of high severity" },
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_SHARE, "confidence", "95%",
                      "How surely the intervals of one table all hold their true changes" },
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_SHARE, "noise-floor", "0.5%",
                      "The least noise between two runs, however alike the steps of each" },
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_INTEGER, "base-step", NULL,
                      "Compare only this step of the base" },
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_INTEGER, "new-step", NULL,
                      "Compare only this step of the new side" },
  NULL,
};

static const char *const optional_tables[] = {
  "kernels",     "kernel_counters", "control_tasks", "collectives", "collective_tasks",
  "comm_groups", "host_events",     "markers",       NULL,
};

static const MspAnalyzer analyzer = {
  .struct_size = sizeof analyzer,
  .flags = MSP_ANALYZER_DEFAULT | MSP_ANALYZER_USES_BASELINE,
  .name = "compare",
  .version = PLUGIN_VERSION,
  .summary = "Says what differs between two runs, ranks or steps",
  .options = options,
  .optional_tables = optional_tables,
  .map = map,
  .reduce = reduce,
};

MSP_DEFINE_PLUGIN (&analyzer, &workbook_analyzer);
