#include "marked-spans.h"

#include <string.h>

static int32_t
step_of (const MspMarkerView *markers, int32_t row)
{
  return markers->step[row] != MSP_NULL_I32 ? markers->step[row] : 0;
}

static int64_t
distance_ns (const int64_t *times_ns, int32_t from, int32_t to)
{
  return times_ns[from] != MSP_NULL_I64 && times_ns[to] != MSP_NULL_I64
             ? times_ns[to] - times_ns[from]
             : MSP_NULL_I64;
}

/* @name less @suffix, or NULL if it ends otherwise. */
static const char *
stem_of (MspRun *run, const char *name, const char *suffix)
{
  size_t length = strlen (name);

  if (length < strlen (suffix) || strcmp (name + length - strlen (suffix), suffix) != 0)
    return NULL;
  return msp_format (run, "%.*s", (int)(length - strlen (suffix)), name);
}

typedef MSP_VEC (int32_t) Rows;

static void
pair_marks (MspRun *run, const MspMarkerView *markers, MarkedSpans *spans)
{
  MSP_VEC (Rows) open = { 0 }; /* for each thread and stem */
  MspIndex keys = { 0 };

  for (int32_t i = 0; i < markers->count; i++)
    {
      const char *name = msp_string (markers->strings, markers->name[i]);
      const char *opened = stem_of (run, name, "_start");
      const char *stem = opened != NULL ? opened : stem_of (run, name, "_stop");

      if (markers->kind[i] != MSP_MARKER_INSTANT || markers->start_ns[i] == MSP_NULL_I64
          || stem == NULL)
        continue;

      size_t number = msp_index_add_text (
          run, &keys, msp_format (run, "%lld %s", (long long)markers->thread[i], stem));

      if (number >= open.count)
        MSP_PUSH (run, &open, (Rows){ 0 });

      Rows *starts = &open.items[number];

      if (opened != NULL)
        MSP_PUSH (run, starts, i);
      else if (starts->count > 0)
        {
          int32_t start = starts->items[--starts->count];

          MSP_PUSH (run, spans,
                    (MarkedSpan){ stem,
                                  step_of (markers, start),
                                  markers->start_ns[start],
                                  { distance_ns (markers->framework_start_ns, start, i),
                                    distance_ns (markers->start_ns, start, i),
                                    distance_ns (markers->device_start_ns, start, i) } });
        }
    }
}

static int64_t
end_ns (const MarkedSpan *span)
{
  return span->start_ns + span->dur_ns[LAYER_RUNTIME];
}

/* A span comes before those that it contains. */
static int
compare_spans (const void *left, const void *right)
{
  const MarkedSpan *a = left;
  const MarkedSpan *b = right;

  return a->start_ns != b->start_ns ? MSP_COMPARE (a->start_ns, b->start_ns)
                                    : MSP_COMPARE (end_ns (b), end_ns (a));
}

/* Each range is named after all that contain it, on any thread. */
static void
name_by_nesting (MspRun *run, MarkedSpans *ranges)
{
  MarkedSpans open = { 0 };

  for (size_t i = 0; i < ranges->count; i++)
    {
      MarkedSpan *range = &ranges->items[i];
      MspBuffer path = { 0 };
      size_t kept = 0;

      for (size_t k = 0; k < open.count; k++)
        {
          if (end_ns (&open.items[k]) >= end_ns (range))
            msp_append (run, &path, "%s::", open.items[k].name);
          if (end_ns (&open.items[k]) > range->start_ns)
            open.items[kept++] = open.items[k];
        }
      open.count = kept;
      MSP_PUSH (run, &open, *range);
      msp_append (run, &path, "%s", range->name);
      range->name = path.text;
    }
}

static void
number_repeats (MspRun *run, MarkedSpans *spans)
{
  size_t *key_of = MSP_NEW (run, size_t, spans->count);
  int *totals = MSP_NEW (run, int, spans->count);
  int *turns = MSP_NEW (run, int, spans->count);
  MspIndex keys = { 0 };

  for (size_t i = 0; i < spans->count; i++)
    {
      char *key = msp_format (run, "%d %s", spans->items[i].step, spans->items[i].name);

      key_of[i] = msp_index_add_text (run, &keys, key);
      totals[key_of[i]]++;
      msp_free (run, key);
    }
  for (size_t i = 0; i < spans->count; i++)
    if (totals[key_of[i]] > 1)
      spans->items[i].name = msp_format (run, "%s_%d", spans->items[i].name, turns[key_of[i]]++);
  msp_index_clear (run, &keys);
}

MarkedSpans
find_marked_spans (MspRun *run, const MspProfile *profile)
{
  MspMarkerView markers = msp_view_markers (run, profile);
  MarkedSpans spans = { 0 };

  /* A range spends no time in the framework: it is one call at each end. */
  for (int32_t i = 0; i < markers.count; i++)
    if (markers.kind[i] == MSP_MARKER_RANGE && markers.start_ns[i] != MSP_NULL_I64
        && markers.dur_ns[i] >= 0)
      MSP_PUSH (run, &spans,
                (MarkedSpan){ msp_string (markers.strings, markers.name[i]),
                              step_of (&markers, i),
                              markers.start_ns[i],
                              { 0, markers.dur_ns[i], markers.device_dur_ns[i] } });
  msp_sort (run, spans.items, spans.count, sizeof (MarkedSpan), compare_spans);
  name_by_nesting (run, &spans);
  pair_marks (run, &markers, &spans);
  msp_sort (run, spans.items, spans.count, sizeof (MarkedSpan), compare_spans);
  number_repeats (run, &spans);
  return spans;
}
