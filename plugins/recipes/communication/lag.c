#include "lag.h"

#define NO_EVENT SIZE_MAX

static void
raise_peak (Peak *peak, const char *name, int64_t amount_ns)
{
  if (peak->name == NULL || amount_ns > peak->amount_ns)
    *peak = (Peak){ name, amount_ns };
}

Trail
follow_lag (MspRun *run, const Events *late, const Events *punctual, int64_t tolerance_ns)
{
  MspIndex names = { 0 };
  size_t *last_of_name = MSP_NEW (run, size_t, punctual->count);
  size_t *previous = MSP_NEW (run, size_t, punctual->count);
  Trail trail = { 0 };

  for (size_t i = 0; i < punctual->count; i++)
    {
      size_t known = names.keys.count;
      size_t name = msp_index_add_text (run, &names, punctual->items[i].name);

      previous[i] = name < known ? last_of_name[name] : NO_EVENT;
      last_of_name[name] = i;
    }
  for (size_t i = late->count; i-- > 0 && !trail.is_level;)
    {
      const Event *event = &late->items[i];
      size_t name = msp_index_find_text (&names, event->name);

      if (name == MSP_NOT_FOUND || last_of_name[name] == NO_EVENT)
        {
          raise_peak (&trail.excess, event->name, event->dur_ns);
          continue;
        }

      const Event *twin = &punctual->items[last_of_name[name]];

      last_of_name[name] = previous[last_of_name[name]];
      raise_peak (&trail.excess, event->name, event->dur_ns - twin->dur_ns);
      raise_peak (&trail.lag, event->name, event->start_ns - twin->start_ns);
      trail.has_pairs = true;
      trail.is_level = event->start_ns - twin->start_ns < tolerance_ns;
      trail.late_start_ns = event->start_ns;
      trail.punctual_start_ns = twin->start_ns;
    }
  msp_index_clear (run, &names);
  msp_free (run, last_of_name);
  msp_free (run, previous);
  return trail;
}
