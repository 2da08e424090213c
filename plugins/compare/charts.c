/* The waterfall from the base's step time to the new one. */
#include "report.h"

#include <math.h>

static const MspColumnSpec columns[] = {
  { "part", MSP_TYPE_TEXT },
  { "base_us", MSP_TYPE_F64, "us" },
  { "new_us", MSP_TYPE_F64, "us" },
};

static void
add_part (MspRun *run, MspTableWriter *table, const char *name, double base_ns, double new_ns)
{
  if (!isnan (base_ns) && !isnan (new_ns))
    MSP_ADD_ROW (run, table, msp_text (name), us_cell (base_ns), us_cell (new_ns));
}

static void
add_entry (MspRun *run, MspTableWriter *table, const char *name, const Entry *entry)
{
  add_part (run, table, name, entry->sides[BASE].total_ns, entry->sides[NEW].total_ns);
}

/* Unlike those of `step_time`, these parts do not contain one another. */
void
report_charts (Figures *figures)
{
  MspRun *run = figures->run;
  StepTime time = find_step_time (figures);
  double base_wait_ns = time.peer_wait.sides[BASE].total_ns;
  double new_wait_ns = time.peer_wait.sides[NEW].total_ns;

  if (isnan (change_ns (&time.total)))
    return;

  MspTableWriter *table = MSP_ADD_TABLE (run, "step_parts", MSP_TABLE_IN_REPORT, columns);

  add_entry (run, table, figures->sides->uses_device_span ? "span" : "step", &time.total);
  add_entry (run, table, "compute", &time.compute);
  if (isnan (base_wait_ns) || isnan (new_wait_ns))
    add_entry (run, table, "uncovered", &time.communication);
  else
    {
      add_part (run, table, "transfer", time.communication.sides[BASE].total_ns - base_wait_ns,
                time.communication.sides[NEW].total_ns - new_wait_ns);
      add_entry (run, table, "wait", &time.peer_wait);
    }
  add_entry (run, table, "no_kernel", &time.idle);
  msp_add_chart (run, (MspChart){
                          .kind = MSP_CHART_WATERFALL,
                          .id = "compare.step",
                          .table = "step_parts",
                          .label = "part",
                          .values = MSP_NAMES ("base_us", "new_us"),
                          .findings = MSP_NAMES ("compare.difference"),
                      });
}
