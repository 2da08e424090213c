#include "calls.h"

bool
call_is_inside (const Study *study, int32_t row, NameFilter *filter)
{
  const MspHostEventView *events = &study->events;

  for (int32_t outer = events->parent[row]; outer != MSP_NO_ROW; outer = events->parent[outer])
    if (name_filter_accepts (filter, events->name[outer]))
      return true;
  return false;
}

Calls
calls_find (const Study *study, uint8_t kind, const MspValue *patterns)
{
  const MspHostEventView *events = &study->events;
  NameFilter filter = name_filter_new (study, patterns);
  Calls calls = {
    .longest = MSP_NO_ROW,
    .step_ns = MSP_NEW (study->run, int64_t, study->steps.count),
  };

  for (int32_t i = 0; i < events->count; i++)
    {
      if (events->kind[i] != kind || !name_filter_accepts (&filter, events->name[i])
          || events->step_row[i] == MSP_NO_ROW || call_is_inside (study, i, &filter))
        continue;
      if (calls.longest == MSP_NO_ROW || events->dur_ns[i] > events->dur_ns[calls.longest])
        calls.longest = i;
      msp_tally_add (&calls.tally, events->dur_ns[i]);
      msp_intervals_add (study->run, &calls.time, events->start_ns[i], events->dur_ns[i]);
      calls.step_ns[events->step_row[i]] += known_ns (events->dur_ns[i]);
    }
  msp_intervals_merge (&calls.time);
  return calls;
}
