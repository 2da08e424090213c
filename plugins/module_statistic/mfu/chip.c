#include "chip.h"

#include <msprof/lib/chips.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>
#include <msprof/lib/views.h>

#include <math.h>

/* A name such as `Ascend910B` covers several core counts and clocks, and so has no entry. */
static Chip
ascend_chip (MspRun *run, const MspProfile *profile, const MspValue *core)
{
  double tera_cycles = msp_chip_fact (run, profile, NULL, "ai_core_num")
                       * msp_chip_fact (run, profile, NULL, "aic_frequency") / 1e6;

  if (!(tera_cycles > 0))
    return (Chip){ NAN, NAN };
  return (Chip){ tera_cycles * msp_number_at (core, "flops_per_cycle_16_bit"),
                 tera_cycles * msp_number_at (core, "flops_per_cycle_8_bit") };
}

static Chip
named_chip (const char *name, const MspValue *models)
{
  for (uint32_t i = 0; name != NULL && models != NULL && i < models->n_items; i++)
    if (msp_matches_pattern (msp_value_at (models->items[i], "names"), name))
      return (Chip){ msp_number_at (models->items[i], "tflops_16_bit"),
                     msp_number_at (models->items[i], "tflops_8_bit") };
  return (Chip){ NAN, NAN };
}

Chip
chip_of (MspRun *run, const MspProfile *profile)
{
  const MspValue *peaks = msp_value_at (run->host->config (run, "chips"), "peaks");
  double given_tflops = msp_number_at (msp_settings (run), "peak_tflops");

  if (given_tflops > 0)
    return (Chip){ given_tflops, 2 * given_tflops };
  if (msp_equals (profile->platform, "ascend"))
    return ascend_chip (run, profile, msp_value_at (peaks, "ascend_core"));
  return named_chip (msp_metadata (run, profile, "chip"), msp_value_at (peaks, "gpus"));
}

double
chip_peak_tflops (const Chip *self, const char *data_type)
{
  if (msp_contains_nocase (data_type, "int4") || msp_contains_nocase (data_type, "float4"))
    return NAN;
  return msp_contains_nocase (data_type, "int8") || msp_contains_nocase (data_type, "float8")
                 || msp_contains_nocase (data_type, "char")
             ? self->tflops_8_bit
             : self->tflops_16_bit;
}
