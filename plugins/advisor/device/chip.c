#include "chip.h"

#include <math.h>
#include <msprof/lib/chips.h>

double
chip_fact (const Study *study, const char *name)
{
  return msp_chip_fact (study->run, study->profile, msp_text_at (study->settings, "chip"), name);
}

double
chip_link_gbps (MspRun *run, const char *transport)
{
  return msp_number_at (run->host->config (run, "chips"),
                        msp_format (run, "links.%s.gbps", transport));
}

/* Where several dies are sampled, the first stands for all. */
static int32_t
find_clock_series (const Study *study)
{
  MspCounterSeriesView series = msp_view_counter_series (study->run, study->profile);

  for (int32_t i = 0; i < series.count; i++)
    if (msp_equals (msp_string (series.strings, series.resource[i]), "AI Core Freq"))
      return i;
  return MSP_NO_ROW;
}

Clock
chip_clock (const Study *study)
{
  MspSystemCounterView counters = msp_view_system_counters (study->run, study->profile);
  int32_t series = find_clock_series (study);
  Clock clock = { .lowest_mhz = NAN, .nominal_mhz = chip_fact (study, "aic_frequency") };
  double highest_mhz = NAN;

  for (int32_t i = 0; i < counters.count && series != MSP_NO_ROW; i++)
    if (counters.series[i] == series && counters.start_ns[i] != MSP_NULL_I64
        && counters.value[i] > 0)
      {
        MSP_PUSH (study->run, &clock.samples,
                  (ClockSample){ counters.start_ns[i], counters.value[i] });
        clock.lowest_mhz = fmin (clock.lowest_mhz, counters.value[i]);
        highest_mhz = fmax (highest_mhz, counters.value[i]);
      }
  if (isnan (clock.nominal_mhz) && highest_mhz > clock.lowest_mhz)
    clock.nominal_mhz = highest_mhz;
  return clock;
}
