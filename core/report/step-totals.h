/* The mean steps of several profiles, added up. */
#pragma once

#include "core/report/report.h"

typedef struct {
  guint profile_count;
  gboolean has_marks;
  double step_us;
  double part_us[MSP_N_PARTS]; /* NaN if any profile lacks that part */
} MspStepTotals;

/* Of the profiles of @role that have a step time, and with @needs_parts also a compute part. */
MspStepTotals msp_step_totals (const MspReport *report, MspRole role, gboolean needs_parts);
