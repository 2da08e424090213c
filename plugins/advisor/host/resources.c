#include "host/resources.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* A gauge while its samples are read. A sample describes the time since the one before. */
typedef struct {
  Gauge gauge;
  double limit;
  int64_t previous_ns;
  int64_t now_ns;
  double now_sum;
  int32_t now_count;
  double sum;
  double idle_sum;
  int64_t idle_ns;
} Meter;

typedef MSP_VEC (Meter) Meters;

static const char *
without_numbers (MspRun *run, const char *name)
{
  MspBuffer text = { 0 };

  do
    {
      size_t length = strcspn (name, DIGITS);

      msp_append (run, &text, "%.*s%s", (int)length, name, name[length] != '\0' ? "*" : "");
      name += length + strspn (name + length, DIGITS);
    }
  while (*name != '\0');
  return text.text;
}

static Meter
meter_new (const Study *study, Gauge gauge)
{
  const MspValue *limits = msp_value_at (study->settings, "saturated-resource.limits");
  Meter meter = { gauge, .limit = NAN, .previous_ns = MSP_NULL_I64 };

  meter.gauge.peak = NAN;
  for (uint32_t i = 0; limits != NULL && i < limits->n_items; i++)
    if (msp_matches_pattern (msp_value_at (limits->items[i], "resources"), gauge.resource)
        && msp_matches_pattern (msp_value_at (limits->items[i], "measures"), gauge.measure))
      {
        meter.gauge.limit = limits->items[i]->key;
        meter.limit = msp_number_at (limits->items[i], "at");
      }
  return meter;
}

/* Returns each series' meter; MSP_NOT_FOUND for one that is not summarised. */
static size_t *
assign_meters (const Study *study, Meters *meters)
{
  MspRun *run = study->run;
  MspCounterSeriesView series = msp_view_counter_series (run, study->profile);
  const MspValue *ignored = msp_value_at (study->settings, "saturated-resource.ignored");
  size_t *meter_of_series = MSP_NEW (run, size_t, series.count);
  MspIndex keys = { 0 };

  for (int32_t i = 0; i < series.count; i++)
    {
      Gauge gauge = { msp_string (series.strings, series.resource[i]),
                      without_numbers (run, msp_string (series.strings, series.name[i])),
                      msp_string (series.strings, series.measure[i]) };
      const char *key = msp_format (run, "%s\n%s\n%s", gauge.resource, gauge.name, gauge.measure);

      meter_of_series[i] = msp_matches_pattern (ignored, gauge.resource)
                               ? MSP_NOT_FOUND
                               : msp_index_add_text (run, &keys, key);
      if (meter_of_series[i] == meters->count)
        MSP_PUSH (run, meters, meter_new (study, gauge));
    }
  return meter_of_series;
}

static void
close_sample (const Study *study, Meter *meter)
{
  if (meter->now_count == 0)
    return;

  double value = meter->now_sum / meter->now_count;

  meter->gauge.sample_count++;
  meter->gauge.peak = fmax (meter->gauge.peak, value);
  meter->sum += value;
  if (meter->previous_ns != MSP_NULL_I64 && meter->now_ns != MSP_NULL_I64)
    {
      int64_t dur_ns = meter->now_ns - meter->previous_ns;
      int64_t idle_ns = msp_intervals_cover_ns (&study->idle, meter->previous_ns, dur_ns);

      meter->idle_sum += value * (double)idle_ns;
      meter->idle_ns += idle_ns;
      if (value >= meter->limit)
        msp_intervals_add (study->run, &meter->gauge.saturated, meter->previous_ns, dur_ns);
    }
  meter->previous_ns = meter->now_ns;
  meter->now_sum = 0;
  meter->now_count = 0;
}

/* The series stand in the order in which the trace happens to list its events. */
static int
compare_gauges (const void *left, const void *right)
{
  const Gauge *a = left;
  const Gauge *b = right;
  int order = strcmp (a->resource, b->resource);

  if (order == 0)
    order = strcmp (a->name, b->name);
  return order != 0 ? order : strcmp (a->measure, b->measure);
}

const Resources *
resources_measure (const Study *study)
{
  MspSystemCounterView samples = msp_view_system_counters (study->run, study->profile);
  Resources *resources = MSP_NEW (study->run, Resources, 1);
  Meters meters = { 0 };
  const size_t *meter_of_series = assign_meters (study, &meters);

  for (int32_t i = 0; i < samples.count && meters.count > 0; i++)
    {
      if (samples.series[i] == MSP_NO_ROW || meter_of_series[samples.series[i]] == MSP_NOT_FOUND
          || !isfinite (samples.value[i]))
        continue;

      Meter *meter = &meters.items[meter_of_series[samples.series[i]]];
      if (samples.start_ns[i] != meter->now_ns)
        close_sample (study, meter);
      meter->now_ns = samples.start_ns[i];
      meter->now_sum += samples.value[i];
      meter->now_count++;
    }

  for (size_t i = 0; i < meters.count; i++)
    {
      Meter *meter = &meters.items[i];

      close_sample (study, meter);
      if (meter->gauge.sample_count == 0)
        continue;
      meter->gauge.mean = meter->sum / (double)meter->gauge.sample_count;
      meter->gauge.idle_mean = meter->idle_ns > 0 ? meter->idle_sum / (double)meter->idle_ns : NAN;
      msp_intervals_merge (&meter->gauge.saturated);
      MSP_PUSH (study->run, &resources->gauges, meter->gauge);
    }
  if (resources->gauges.count > 1)
    qsort (resources->gauges.items, resources->gauges.count, sizeof (Gauge), compare_gauges);
  return resources;
}

const Gauge *
resources_most_saturated (const Study *study, const MspIntervals *time, const char *limit,
                          int64_t *overlap_ns)
{
  const Gauge *most = NULL;

  *overlap_ns = 0;
  for (size_t i = 0; i < study->resources->gauges.count; i++)
    {
      const Gauge *gauge = &study->resources->gauges.items[i];
      int64_t gauge_ns = msp_intervals_overlap_ns (&gauge->saturated, time);

      if (gauge_ns > *overlap_ns && (limit == NULL || msp_equals (limit, gauge->limit)))
        {
          most = gauge;
          *overlap_ns = gauge_ns;
        }
    }
  return most;
}
