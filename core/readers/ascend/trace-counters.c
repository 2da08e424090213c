/* Counter events: one series for each process, name and argument. */
#include "core/readers/ascend/trace.h"

#include <math.h>

static gint32
find_or_add_series (MspTrace *self, const MspTraceEvent *event, MspTextId name, MspSlice measure)
{
  MspTextId measure_id = msp_ascend_text (self->draft, measure);
  gint32 process = msp_row_map_get (self->processes_by_pid, msp_trace_process (self, event)->pid);
  gint64 key = msp_pair_key ((gint32)name, (gint32)(measure_id ^ (guint32)process << 24));
  gint32 series = msp_row_map_get (self->series_by_key, key);

  if (series == MSP_NO_ROW)
    {
      series = self->draft->counter_series.count;
      *msp_draft_add_to_counter_series (self->draft) =
          (MspCounterSeriesRow){ .name = name, .measure = measure_id };
      g_array_append_val (self->series_processes, process);
      msp_row_map_set (self->series_by_key, key, series);
      msp_trace_note_owner (self, msp_trace_process (self, event));
    }
  return series;
}

/* The accelerators' counters share their names, and an argument tells them apart. */
static MspTextId
name_of_counter (MspTrace *self, const MspTraceEvent *event)
{
  MspSlice unit = msp_trace_arg (event, "acc_id");
  char name[128];

  if (unit.length == 0 || event->name.length == 0
      || event->name.length + 1 + unit.length > sizeof name)
    return msp_ascend_text (self->draft, event->name);

  memcpy (name, event->name.data, event->name.length);
  name[event->name.length] = ' ';
  memcpy (name + event->name.length + 1, unit.data, unit.length);
  return msp_ascend_text (self->draft, (MspSlice){ name, event->name.length + 1 + unit.length });
}

void
msp_trace_add_counter (MspTrace *self, const MspTraceEvent *event)
{
  MspTextId name = name_of_counter (self, event);
  gint64 start_ns = msp_parse_us_as_ns (event->start_us);

  MSP_JSON_FOREACH (arg, event->args)
    {
      double value = msp_slice_is (arg->key, "acc_id") ? NAN : msp_parse_real (arg->text);

      if (isnan (value))
        continue;

      gint32 series = find_or_add_series (self, event, name, arg->key);
      *msp_draft_add_to_system_counters (self->draft) =
          (MspSystemCounterRow){ start_ns, series, value };
    }
}

/* Timelines write the cache's hit rate as a share under the name of a percentage. */
static void
scale_hit_rates (MspDraft *draft)
{
  MspTextId measure = msp_string_pool_find (draft->strings, "Hit Rate(%)");
  MspSystemCounterRow *rows = draft->system_counters.rows;
  const MspCounterSeriesRow *series = draft->counter_series.rows;

  if (measure == MSP_NULL_TEXT)
    return;
  for (gint32 i = 0; i < draft->system_counters.count; i++)
    if (series[rows[i].series].measure == measure && rows[i].value > 1)
      return;
  for (gint32 i = 0; i < draft->system_counters.count; i++)
    if (series[rows[i].series].measure == measure)
      rows[i].value *= 100;
}

void
msp_trace_name_series (MspTrace *self)
{
  scale_hit_rates (self->draft);
  for (guint i = 0; i < self->series_processes->len; i++)
    {
      gint32 process = g_array_index (self->series_processes, gint32, i);

      self->draft->counter_series.rows[i].resource =
          g_array_index (self->processes, MspTraceProcess, process).name;
    }
}
