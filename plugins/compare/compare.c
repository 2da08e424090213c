/* Compares two runs, ranks or steps. Map boils each profile down to tallies for each step;
 * reduce chooses the two sides, takes their means and reports what differs. */
#include "measure.h"
#include "report.h"

static MspStatus
map (MspRun *run, const MspProfile *profile)
{
  Recorder recorder = { run, profile, msp_view_steps (run, profile) };

  recorder.step_is_used = MSP_NEW (run, bool, (size_t)recorder.steps.count);
  measure_steps (&recorder);
  if (recorder.summaries.count == 0)
    return msp_skip (run, "compare.skip.no-steps", NULL, 0);

  measure_kernels (&recorder);
  measure_communication (&recorder);
  write_partials (&recorder);
  return MSP_OK;
}

static MspStatus
reduce (MspRun *run)
{
  Sides sides;
  MspStatus status = choose_sides (run, &sides);

  if (status != MSP_OK)
    return status;

  Figures figures = gather_figures (run, &sides);
  report_verdict (&figures);
  report_limits (&figures);
  report_breakdown (&figures);
  report_calls (&figures);
  return MSP_OK;
}

static const MspOption *const options[] = {
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_BOOL, "use-kernel-type", "false",
                      "Compare kernels by type and core instead of type and input shapes" },
  &(const MspOption){
      sizeof (MspOption), MSP_OPTION_SHARE, "notable-share", "3%",
      "The share of the base's step time below which a difference is called small" },
  NULL,
};

static const char *const optional_tables[] = {
  "kernels",          "kernel_counters", "control_tasks", "collectives",
  "collective_tasks", "comm_groups",     "host_events",   NULL,
};

static const MspAnalyzer analyzer = {
  .struct_size = sizeof analyzer,
  .flags = MSP_ANALYZER_DEFAULT | MSP_ANALYZER_USES_BASELINE,
  .name = "compare",
  .version = "0.1.0",
  .summary = "Says what differs between two runs, ranks or steps",
  .options = options,
  .optional_tables = optional_tables,
  .map = map,
  .reduce = reduce,
};

const MspPlugin msp_plugin = {
  .struct_size = sizeof msp_plugin,
  .min_api_level = 1,
  .analyzers = (const MspAnalyzer *const[]){ &analyzer, NULL },
};
