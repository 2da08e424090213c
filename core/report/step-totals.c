#include "core/report/step-totals.h"

#include <math.h>

MspStepTotals
msp_step_totals (const MspReport *report, MspRole role, gboolean needs_parts)
{
  MspStepTotals totals = { 0 };

  for (guint i = 0; i < report->profiles->len; i++)
    {
      const MspReportProfile *item = report->profiles->pdata[i];

      if (item->profile->role != role || item->step_us.type != MSP_TYPE_F64
          || item->step_us.as.real <= 0
          || (needs_parts && item->part_us[MSP_PART_COMPUTE].type != MSP_TYPE_F64))
        continue;
      totals.profile_count++;
      totals.has_marks |= item->n_marked_steps > 0;
      totals.step_us += item->step_us.as.real;
      for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
        totals.part_us[part] +=
            item->part_us[part].type == MSP_TYPE_F64 ? item->part_us[part].as.real : NAN;
    }
  return totals;
}
