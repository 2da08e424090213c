#include "calls.h"

#include "common/recipe.h"

#include <string.h>

Pools
pool_runtime_calls (MspRun *run, const MspProfile *profile)
{
  MspHostEventView events = msp_view_host_events (run, profile);
  Pools pools = { run };

  if (events.count == 0)
    return pools;

  Durations *by_name = MSP_NEW (run, Durations, events.strings->count);

  for (int32_t i = 0; i < events.count; i++)
    if (events.kind[i] == MSP_HOST_RUNTIME && events.dur_ns[i] >= 0)
      MSP_PUSH (run, &by_name[events.name[i]], (double)events.dur_ns[i]);
  for (MspTextId id = 0; id < events.strings->count; id++)
    {
      if (by_name[id].count == 0)
        continue;

      const char *name = recipe_text_or_na (events.strings, id);
      const char *layer_end = strchr (name, '@');

      pools_add (&pools, (PoolKey){ { layer_end != NULL ? layer_end + 1 : name } }, MSP_NULL_I32,
                 by_name[id].items, by_name[id].count);
      msp_free (run, by_name[id].items);
    }
  msp_free (run, by_name);
  pools_finish (&pools);
  return pools;
}
