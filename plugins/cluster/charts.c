#include "charts.h"

#include <msprof/lib/emit.h>

void
report_charts (MspRun *run)
{
  msp_add_chart (run, (MspChart){
                          .kind = MSP_CHART_HEAT_MAP,
                          .id = "cluster.waits",
                          .table = "waits",
                          .x = "peer_rank",
                          .y = "rank",
                          .group = "step",
                          .values = MSP_NAMES ("wait_us"),
                          .findings = MSP_NAMES ("cluster.late-rank", "cluster.stage-imbalance"),
                      });
  msp_add_chart (run, (MspChart){
                          .kind = MSP_CHART_HEAT_MAP,
                          .id = "cluster.links",
                          .table = "links",
                          .x = "dst_rank",
                          .y = "src_rank",
                          .values = MSP_NAMES ("bulk_gbps"),
                          .findings = MSP_NAMES ("cluster.slow-link"),
                          .flags = MSP_CHART_LOW_IS_BAD,
                      });
}
