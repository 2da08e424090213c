/* Each step's own time, and what the host did while the device was idle. */
#include "measure.h"

#include <math.h>
#include <string.h>

static void
widen (MspInterval *window, int64_t start_ns, int64_t dur_ns)
{
  if (start_ns == MSP_NULL_I64 || dur_ns < 0)
    return;
  window->start_ns = MSP_MIN (window->start_ns, start_ns);
  window->end_ns = MSP_MAX (window->end_ns, start_ns + dur_ns);
}

/* Steps follow each other without gaps. One that only its operations place ends with them. */
static void
place_steps (Measure *self)
{
  const MspStepView *steps = &self->steps;
  MspInterval *windows = MSP_NEW (self->run, MspInterval, (size_t)steps->count);
  int64_t previous_end_ns = MSP_NULL_I64;

  for (int32_t i = 0; i < steps->count; i++)
    {
      windows[i] = (MspInterval){ INT64_MAX, INT64_MIN };
      widen (&windows[i], steps->start_ns[i], steps->dur_ns[i]);
      widen (&windows[i], steps->device_start_ns[i], steps->device_dur_ns[i]);
    }
  for (int32_t i = 0; i < self->operations.count; i++)
    if (self->operations.step_row[i] != MSP_NO_ROW)
      widen (&windows[self->operations.step_row[i]], self->operations.start_ns[i],
             self->operations.dur_ns[i]);

  for (int32_t i = 0; i < steps->count; i++)
    {
      MspInterval window = windows[i];
      bool follows = i > 0 && (int64_t)steps->step[i] == (int64_t)steps->step[i - 1] + 1;

      self->records[i] = (StepRecord){ steps->step[i], MSP_NULL_I64, MSP_NULL_I64, MSP_NULL_I64,
                                       MSP_NULL_I64,   MSP_NULL_I64, MSP_NULL_I64, MSP_NULL_I64 };
      if (window.start_ns > window.end_ns || window.end_ns < previous_end_ns)
        continue;
      if (steps->start_ns[i] == MSP_NULL_I64 && steps->dur_ns[i] > 0)
        window.start_ns = MSP_MIN (window.start_ns, window.end_ns - steps->dur_ns[i]);
      if (previous_end_ns != MSP_NULL_I64 && (follows || window.start_ns < previous_end_ns))
        window.start_ns = previous_end_ns;
      self->records[i].start_ns = window.start_ns;
      self->records[i].dur_ns = window.end_ns - window.start_ns;
      previous_end_ns = window.end_ns;
    }
}

static void
measure_own_time (const Measure *self, int32_t row)
{
  StepRecord *step = &self->records[row];
  int64_t idle_ns =
      step->dur_ns - msp_intervals_cover_ns (&self->busy, step->start_ns, step->dur_ns);
  int64_t compute_ns = msp_intervals_cover_ns (&self->compute, step->start_ns, step->dur_ns);

  step->own_ns = idle_ns + compute_ns;
  if (self->steps.origin[row] == MSP_ORIGIN_RECORDED && self->steps.computing_ns[row] >= 0)
    {
      step->compute_ns = self->steps.computing_ns[row];
      if (self->steps.uncovered_ns[row] >= 0)
        step->own_ns = step->dur_ns - self->steps.uncovered_ns[row];
      step->own_ns = MSP_MAX (step->own_ns, step->compute_ns);
    }
  else if (self->compute.count > 0)
    step->compute_ns = compute_ns;
}

/* Whether each text of the pool is in @list: 0 not yet asked, 1 no, 2 yes. */
static bool
is_listed (const MspHostEventView *events, int32_t row, const MspValue *list, uint8_t *answers)
{
  MspTextId name = events->name[row];

  if (answers[name] == 0)
    answers[name] =
        1 + msp_matches_any (list, msp_string (events->strings, name), msp_contains_nocase);
  return answers[name] == 2;
}

void
measure_host_work (Measure *self)
{
  MspRun *run = self->run;
  MspHostEventView events = msp_view_host_events (run, self->profile);
  const MspValue *loader_names = msp_value_at (msp_settings (run), "loader_events");

  if (events.count == 0)
    return;

  uint8_t *answers = MSP_NEW (run, uint8_t, events.strings->count);
  for (int32_t i = 0; i < events.count; i++)
    if (events.kind[i] == MSP_HOST_GC)
      msp_intervals_add (run, &self->gc, events.start_ns[i], events.dur_ns[i]);
    else if (events.kind[i] == MSP_HOST_OP && is_listed (&events, i, loader_names, answers))
      msp_intervals_add (run, &self->loader, events.start_ns[i], events.dur_ns[i]);
  msp_intervals_merge (&self->loader);
  msp_intervals_merge (&self->gc);
}

static void
measure_idle_causes (const Measure *self)
{
  MspRun *run = self->run;
  MspHostEventView events = msp_view_host_events (run, self->profile);

  if (events.count == 0)
    return;

  /* Step marks and runtime calls alone do not show a data loader. */
  bool has_operators = memchr (events.kind, MSP_HOST_OP, (size_t)events.count) != NULL;
  MspIntervals gc = msp_intervals_subtract (run, &self->gc, &self->busy);
  MspIntervals loader = msp_intervals_subtract (run, &self->loader, &self->busy);

  loader = msp_intervals_subtract (run, &loader, &gc);

  for (int32_t i = 0; i < self->steps.count; i++)
    {
      StepRecord *step = &self->records[i];

      if (has_operators)
        step->loader_ns = msp_intervals_cover_ns (&loader, step->start_ns, step->dur_ns);
      step->gc_ns = msp_intervals_cover_ns (&gc, step->start_ns, step->dur_ns);
    }
}

typedef struct {
  int64_t start_ns;
  double mhz;
} ClockSample;

typedef MSP_VEC (ClockSample) ClockSamples;

static ClockSamples
read_clock (const Measure *self)
{
  MspCounterSeriesView series = msp_view_counter_series (self->run, self->profile);
  MspSystemCounterView samples = msp_view_system_counters (self->run, self->profile);
  ClockSamples clock = { 0 };
  int32_t wanted = 0;

  while (wanted < series.count
         && !msp_equals (msp_string (series.strings, series.resource[wanted]), "AI Core Freq"))
    wanted++;
  for (int32_t i = 0; i < samples.count && wanted < series.count; i++)
    if (samples.series[i] == wanted && samples.start_ns[i] != MSP_NULL_I64 && samples.value[i] > 0)
      MSP_PUSH (self->run, &clock, (ClockSample){ samples.start_ns[i], samples.value[i] });
  return clock;
}

/* An idle core slows its clock, so only the time under compute counts. */
static void
measure_clock (const Measure *self)
{
  ClockSamples clock = read_clock (self);
  size_t first = 0;

  for (int32_t row = 0; row < self->steps.count; row++)
    {
      StepRecord *step = &self->records[row];
      double cycles = 0;
      int64_t total_ns = 0;

      while (first + 1 < clock.count && clock.items[first + 1].start_ns <= step->start_ns)
        first++;
      for (size_t i = first; i < clock.count && step->dur_ns > 0; i++)
        {
          int64_t from_ns = MSP_MAX (clock.items[i].start_ns, step->start_ns);
          int64_t to_ns = MSP_MIN (i + 1 < clock.count ? clock.items[i + 1].start_ns : INT64_MAX,
                                   step->start_ns + step->dur_ns);

          if (to_ns < from_ns)
            break;

          int64_t compute_ns = msp_intervals_cover_ns (&self->compute, from_ns, to_ns - from_ns);
          cycles += clock.items[i].mhz * (double)compute_ns;
          total_ns += compute_ns;
        }
      if (total_ns > 0)
        step->clock_mhz = llround (cycles / (double)total_ns);
    }
}

void
measure_steps (Measure *self)
{
  self->records = MSP_NEW (self->run, StepRecord, (size_t)self->steps.count);
  place_steps (self);
  for (int32_t i = 0; i < self->steps.count; i++)
    if (self->records[i].dur_ns != MSP_NULL_I64)
      measure_own_time (self, i);
  measure_idle_causes (self);
  measure_clock (self);
  partial_write (self->run, PARTIAL_STEPS, self->records, (size_t)self->steps.count);
}
