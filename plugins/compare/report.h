/* Reduce's results. */
#pragma once

#include "figures.h"

/* What reduce leaves for the workbook: a row for each side of the pair that changed most. */
#define FOCUS_TABLE "focus"

/* The tables `step_time`, `pairs` and `overall`. */
void report_breakdown (Figures *figures);

/* The tables `kernels` or `kernel_types`, and `communication`. */
void report_calls (Figures *figures);

/* The table `compute_changes`. */
void report_changes (Figures *figures);

/* The table `step_parts` and its waterfall. */
void report_charts (Figures *figures);

/* The finding that says what was compared and what differs. */
void report_verdict (Figures *figures);

/* What limits the comparison: differing settings, unpaired ranks and missing data. */
void report_limits (const Figures *figures);

static inline MspCell
us_cell (double time_ns)
{
  return msp_real (time_ns / 1e3);
}
