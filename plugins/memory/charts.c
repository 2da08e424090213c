#include "charts.h"

#include <msprof/lib/emit.h>

void
report_charts (MspRun *run)
{
  msp_add_chart (run,
                 (MspChart){
                     .kind = MSP_CHART_LINE,
                     .id = "memory.timeline",
                     .table = "timeline",
                     .x = "time_us",
                     .group = "rank",
                     .values = MSP_NAMES ("allocated_bytes", "reserved_bytes", "process_bytes"),
                     .findings = MSP_NAMES ("memory.peak", "memory.leak"),
                 });
}
