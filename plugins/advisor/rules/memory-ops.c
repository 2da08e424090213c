/* Memory that is got from the driver or given back to it in the midst of the steps. */
#include "calls.h"
#include "host/blame.h"
#include "rules.h"
#include "source.h"

static void
check_calls (Check *check, const char *variant)
{
  const Study *study = check->study;
  const MspValue *names = check_list (check, msp_format (study->run, "%s_calls", variant));
  double min_total_ns = 1e3 * check_number (check, "min_total_us");
  Calls calls = calls_find (study, MSP_HOST_RUNTIME, names);

  if (calls.tally.count == 0 || (double)calls.tally.total_ns < min_total_ns)
    return;

  MspIntervals lost = blame_time (study, &calls.time, CAUSE_ALLOCATING);
  MspCell call = msp_pooled_text (study->events.strings, study->events.name[calls.longest]);
  Advice advice = {
    .subject = variant,
    .variant = variant,
    .source = source_of_event (study, calls.longest),
  };

  blame_mark_steps (check, &calls.time);
  blame_report (check, advice, &lost,
                MSP_FIELDS ({ "call", call }, { "calls", msp_int (calls.tally.count) },
                            { "time_us", msp_us (calls.tally.total_ns) },
                            { "per_step_us", study_per_step_us (study, calls.tally.total_ns) }));
}

void
check_memory_ops (Check *check)
{
  check_calls (check, "allocating");
  check_calls (check, "freeing");
}
