/* Steps that spend long fetching their batches. */
#include "calls.h"
#include "gain.h"
#include "host/blame.h"
#include "rules.h"
#include "source.h"

static const char *
choose_variant (Check *check, const char *event_name, int64_t gain_ns)
{
  if (check_severity (check, study_share (check->study, gain_ns)) == MSP_SEVERITY_INFO)
    return "hidden";
  if (msp_matches_pattern (check_list (check, "single_process_events"), event_name))
    return "single-process";
  return NULL;
}

void
check_slow_dataloader (Check *check)
{
  const Study *study = check->study;
  Calls fetches = calls_find (study, MSP_HOST_OP, check_list (check, "events"));
  double min_step_ns = check_number (check, "min_step_us") * 1e3;
  MspTally slow_steps = { 0 };

  for (int32_t row = 0; row < study->steps.count; row++)
    if (fetches.step_ns[row] > 0 && (double)fetches.step_ns[row] >= min_step_ns)
      {
        msp_tally_add (&slow_steps, fetches.step_ns[row]);
        check_mark_step (check, row);
      }
  if (slow_steps.count == 0)
    return;

  const char *name = msp_string (study->events.strings, study->events.name[fetches.longest]);
  MspIntervals lost = blame_time (study, &fetches.time, CAUSE_LOADING);
  Advice advice = {
    .variant = choose_variant (check, name, gain_within_ns (study, &lost, PART_IDLE)),
    .source = source_of_event (study, fetches.longest),
  };

  blame_report (check, advice, &lost,
                MSP_FIELDS ({ "per_step_us", study_per_step_us (study, fetches.tally.total_ns) },
                            { "worst_step_us", msp_us (slow_steps.max_ns) },
                            { "slow_steps", msp_int (slow_steps.count) },
                            { "step_count", msp_int (study->steps.count) },
                            { "event", msp_text (name) }));
}
