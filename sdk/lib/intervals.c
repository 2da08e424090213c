#include <msprof/lib/intervals.h>

#include <msprof/lib/memory.h>
#include <stdbool.h>
#include <stdlib.h>

void
msp_intervals_add (MspRun *run, MspIntervals *set, int64_t start_ns, int64_t dur_ns)
{
  if (start_ns != MSP_NULL_I64 && dur_ns > 0)
    MSP_PUSH (run, set, (MspInterval){ start_ns, start_ns + dur_ns });
}

static int
compare_starts (const void *a, const void *b)
{
  return MSP_COMPARE (((const MspInterval *)a)->start_ns, ((const MspInterval *)b)->start_ns);
}

static bool
is_sorted (const MspIntervals *set)
{
  for (size_t i = 1; i < set->count; i++)
    if (set->items[i].start_ns < set->items[i - 1].start_ns)
      return false;
  return true;
}

void
msp_intervals_merge (MspIntervals *set)
{
  size_t kept = 0;

  if (!is_sorted (set))
    qsort (set->items, set->count, sizeof *set->items, compare_starts);

  for (size_t i = 0; i < set->count; i++)
    {
      MspInterval next = set->items[i];

      if (kept > 0 && next.start_ns <= set->items[kept - 1].end_ns)
        set->items[kept - 1].end_ns = MSP_MAX (set->items[kept - 1].end_ns, next.end_ns);
      else if (next.end_ns > next.start_ns)
        set->items[kept++] = next;
    }
  set->count = kept;
}

int64_t
msp_intervals_length_ns (const MspIntervals *set)
{
  int64_t length_ns = 0;

  for (size_t i = 0; i < set->count; i++)
    length_ns += set->items[i].end_ns - set->items[i].start_ns;
  return length_ns;
}

static size_t
seek_between (const MspIntervals *set, size_t low, size_t high, int64_t time_ns)
{
  while (low < high)
    {
      size_t middle = low + (high - low) / 2;

      if (set->items[middle].end_ns <= time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

size_t
msp_intervals_seek (const MspIntervals *set, int64_t time_ns)
{
  return seek_between (set, 0, set->count, time_ns);
}

/* The same for times that ascend: it costs by the distance from @last, the previous result. */
static size_t
seek_on (const MspIntervals *set, size_t last, int64_t time_ns)
{
  size_t stride = 1;

  for (; last + stride <= set->count && set->items[last + stride - 1].end_ns <= time_ns;
       stride *= 2)
    last += stride;
  return seek_between (set, last, MSP_MIN (last + stride - 1, set->count), time_ns);
}

int64_t
msp_intervals_cover_ns (const MspIntervals *set, int64_t start_ns, int64_t dur_ns)
{
  if (start_ns == MSP_NULL_I64 || dur_ns <= 0)
    return 0;

  int64_t end_ns = start_ns + dur_ns;
  int64_t covered_ns = 0;

  for (size_t i = msp_intervals_seek (set, start_ns);
       i < set->count && set->items[i].start_ns < end_ns; i++)
    covered_ns +=
        MSP_MIN (set->items[i].end_ns, end_ns) - MSP_MAX (set->items[i].start_ns, start_ns);
  return covered_ns;
}

int64_t
msp_intervals_overlap_ns (const MspIntervals *a, const MspIntervals *b)
{
  int64_t overlap_ns = 0;

  for (size_t i = 0; i < a->count; i++)
    overlap_ns +=
        msp_intervals_cover_ns (b, a->items[i].start_ns, a->items[i].end_ns - a->items[i].start_ns);
  return overlap_ns;
}

MspIntervals
msp_intervals_union (MspRun *run, const MspIntervals *a, const MspIntervals *b)
{
  MspIntervals result = { 0 };
  size_t i = 0;
  size_t j = 0;

  while (i < a->count || j < b->count)
    if (j == b->count || (i < a->count && a->items[i].start_ns <= b->items[j].start_ns))
      MSP_PUSH (run, &result, a->items[i++]);
    else
      MSP_PUSH (run, &result, b->items[j++]);
  msp_intervals_merge (&result);
  return result;
}

MspIntervals
msp_intervals_intersect (MspRun *run, const MspIntervals *a, const MspIntervals *b)
{
  MspIntervals result = { 0 };

  for (size_t i = 0, first = 0; i < a->count; i++)
    {
      MspInterval span = a->items[i];

      first = seek_on (b, first, span.start_ns);
      for (size_t j = first; j < b->count && b->items[j].start_ns < span.end_ns; j++)
        MSP_PUSH (run, &result,
                  (MspInterval){ MSP_MAX (span.start_ns, b->items[j].start_ns),
                                 MSP_MIN (span.end_ns, b->items[j].end_ns) });
    }
  return result;
}

MspIntervals
msp_intervals_subtract (MspRun *run, const MspIntervals *a, const MspIntervals *b)
{
  MspIntervals result = { 0 };

  for (size_t i = 0, first = 0; i < a->count; i++)
    {
      MspInterval rest = a->items[i];

      first = seek_on (b, first, rest.start_ns);
      for (size_t j = first; j < b->count && b->items[j].start_ns < rest.end_ns; j++)
        {
          msp_intervals_add (run, &result, rest.start_ns, b->items[j].start_ns - rest.start_ns);
          rest.start_ns = b->items[j].end_ns;
        }
      msp_intervals_add (run, &result, rest.start_ns, rest.end_ns - rest.start_ns);
    }
  return result;
}
