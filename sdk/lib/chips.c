#include <msprof/lib/chips.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>
#include <msprof/lib/views.h>

#include <math.h>

double
msp_chip_fact (MspRun *run, const MspProfile *profile, const char *model, const char *name)
{
  double recorded = msp_metadata_number (run, profile, msp_format (run, "device.%s", name));
  const MspValue *models = msp_value_at (run->host->config (run, "chips"), "models");

  if (recorded > 0)
    return recorded;
  if (model == NULL || *model == '\0')
    model = msp_metadata (run, profile, "chip");
  for (uint32_t i = 0; model != NULL && models != NULL && i < models->n_items; i++)
    if (msp_matches_pattern (msp_value_at (models->items[i], "names"), model))
      return msp_number_at (models->items[i], name);
  return NAN;
}
