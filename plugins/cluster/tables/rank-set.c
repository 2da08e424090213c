#include "rank-set.h"

#include <msprof/lib/text.h>
#include <string.h>

/* The position of the first rank that is not below @rank. */
static size_t
find_place (const RankSet *self, int32_t rank)
{
  size_t low = 0;

  for (size_t high = self->count; low < high;)
    {
      size_t middle = low + (high - low) / 2;

      if (self->items[middle] < rank)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

bool
rank_set_has (const RankSet *self, int32_t rank)
{
  size_t place = find_place (self, rank);

  return place < self->count && self->items[place] == rank;
}

void
rank_set_add (MspRun *run, RankSet *self, int32_t rank)
{
  if (rank == MSP_NULL_I32 || rank_set_has (self, rank))
    return;

  size_t place = find_place (self, rank);

  MSP_PUSH (run, self, rank);
  memmove (self->items + place + 1, self->items + place, (self->count - 1 - place) * sizeof rank);
  self->items[place] = rank;
}

void
rank_set_add_series (MspRun *run, RankSet *self, RankSeries series)
{
  for (int32_t i = 0; i < series.count; i++)
    rank_set_add (run, self, series.first + i * series.stride);
}

const char *
rank_set_join (MspRun *run, const RankSet *self, const char *separator)
{
  MspBuffer text = { 0 };

  for (size_t i = 0; i < self->count; i++)
    msp_append (run, &text, "%s%d", i > 0 ? separator : "", self->items[i]);
  return text.text != NULL ? text.text : "";
}

const char *
rank_set_abridge (MspRun *run, const RankSet *self)
{
  MspBuffer text = { 0 };

  for (size_t first = 0, last = 0; first < self->count; first = ++last)
    {
      while (last + 1 < self->count && self->items[last + 1] - 1 == self->items[last])
        last++;
      msp_append (run, &text, "%s%d", first > 0 ? ", " : "", self->items[first]);
      if (last > first)
        msp_append (run, &text, "-%d", self->items[last]);
    }
  return text.text;
}
