/* Steps in which kernels are compiled or loaded, or the runtime sets itself up. */
#include "gain.h"
#include "host/blame.h"
#include "host/occupants.h"
#include "host/roles.h"
#include "rules.h"
#include "source.h"

static bool
prepares (const Study *study, int32_t row)
{
  return study->roles->of_event[row] == ROLE_COMPILING
         || study->roles->of_event[row] == ROLE_SETTING_UP;
}

void
check_warm_up (Check *check)
{
  const Study *study = check->study;
  /* What Ascend's single operators compile is op-dispatch's. */
  MspIntervals lost = msp_intervals_subtract (study->run, &study->idleness->time[CAUSE_COMPILING],
                                              &study->roles->time[ROLE_DISPATCHING]);

  if (!(study_share (study, gain_within_ns (study, &lost, PART_IDLE))
        >= check_number (check, "min_share")))
    return;

  Occupants calls = occupants_of (study, &lost, prepares);
  if (calls.count == 0)
    return;

  Advice advice = { .source = source_of_event (study, calls.items[0].costliest),
                    .table = "warm_up_calls" };

  occupants_emit (check, &calls, advice.table, "idle_us");
  blame_mark_steps (check, &lost);
  blame_report (check, advice, &lost,
                MSP_FIELDS ({ "calls", msp_text (occupants_name (study, &calls)) }));
}
