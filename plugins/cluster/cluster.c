/* Who waits for whom, why, and what that costs. Map boils each profile down to its operations'
 * places in its own work; reduce joins the ranks. docs/cluster.md describes the method. */
#include "charts.h"
#include "job/matching.h"
#include "measure/measure.h"
#include "tables/tables.h"
#include "verdict/verdict.h"

static MspStatus
map (MspRun *run, const MspProfile *profile)
{
  measure_profile (run, profile);
  return MSP_OK;
}

static MspStatus
reduce (MspRun *run)
{
  Layout layout = layout_read (run);
  Matching matching = matching_find (&layout);

  if (layout.node_count < 2 && matching.operation_count == 0)
    return msp_skip (run, "cluster.skip.one-rank", NULL, 0);
  layout_warn_of_repeats (&layout);
  matching_warn (&matching);

  MspStatus status = verdict_give (&matching);
  report_layout_tables (&layout);
  report_traffic_tables (&layout);
  report_charts (run);
  return status;
}

static const char *const optional_tables[] = {
  "kernels",        "collectives", "peer_waits", "comm_groups",
  "group_members",  "host_events", "links",      "system_counters",
  "counter_series", "transfers",   NULL,
};

static const MspAnalyzer analyzer = {
  .struct_size = sizeof analyzer,
  .flags = MSP_ANALYZER_DEFAULT,
  .name = "cluster",
  .version = PLUGIN_VERSION,
  .summary = "Who waits for whom, why, and what that costs",
  .optional_tables = optional_tables,
  .map = map,
  .reduce = reduce,
};

MSP_DEFINE_PLUGIN (&analyzer, &cluster_files_analyzer);
