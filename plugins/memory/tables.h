/* The totals: at the peak, outside the allocator, in each step and over time. */
#pragma once

#include "study.h"

/* The row of `peaks`, and the finding that sums it up. @planned_bytes is the peak of a static
 * graph, which stands in where nothing was measured, or null. */
void report_peak (Study *study, int64_t planned_bytes);

void report_components (const Study *study);
void report_step_levels (const Study *study);
void report_timeline (const Study *study);
