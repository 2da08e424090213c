/* The curve comes from the best that was recorded: samples of the totals, else the totals noted
 * with each block, else the sum of the blocks' sizes. */
#include "curve.h"

#include <string.h>

#define GRAPH_ENGINE "GE"
#define GRAPH_ENGINE_PREFIX "cann::"

static bool
is_usable_sample (const MspMemorySampleView *samples, int32_t row)
{
  return samples->start_ns[row] >= 0 && is_plausible_size (samples->allocated_bytes[row]);
}

/* The allocator that holds most. A sum such as `PTA+GE` serves only when nothing else does. */
static MspTextId
find_main_component (const MspMemorySampleView *samples)
{
  MspTextId best = MSP_NULL_TEXT;
  MspTextId sum = MSP_NULL_TEXT;
  int64_t most_bytes = -1;

  for (int32_t i = 0; i < samples->count; i++)
    {
      MspTextId component = samples->component[i];

      if (!is_usable_sample (samples, i) || component == sum
          || samples->allocated_bytes[i] <= most_bytes)
        continue;
      if (strchr (msp_string (samples->strings, component), '+') != NULL)
        sum = component;
      else
        {
          best = component;
          most_bytes = samples->allocated_bytes[i];
        }
    }
  return best != MSP_NULL_TEXT ? best : sum;
}

static bool
is_graph_engine_block (const MspAllocationView *allocations, int32_t row)
{
  return msp_starts_with (msp_string (allocations->strings, allocations->name[row]),
                          GRAPH_ENGINE_PREFIX);
}

/* Without a framework, CANN's blocks have no prefix. */
static int32_t
count_graph_engine_blocks (const MspAllocationView *allocations)
{
  int32_t count = 0;

  for (int32_t i = 0; i < allocations->count; i++)
    count += is_graph_engine_block (allocations, i);
  return count;
}

bool
curve_owns (const Curve *self, const MspAllocationView *allocations, int32_t row)
{
  return is_graph_engine_block (allocations, row) == self->is_graph_engine
         && is_plausible_size (allocations->size_bytes[row]);
}

static void
add_samples (MspRun *run, Curve *self, const MspMemorySampleView *samples)
{
  for (int32_t i = 0; i < samples->count; i++)
    if (samples->component[i] == self->component && is_usable_sample (samples, i))
      MSP_PUSH (run, &self->points,
                (Point){ samples->start_ns[i], samples->allocated_bytes[i],
                         plausible_or_null (samples->reserved_bytes[i]), samples->step_row[i] });
}

static void
add_total (MspRun *run, Curve *self, int64_t time_ns, int64_t allocated_bytes,
           int64_t reserved_bytes)
{
  if (time_ns >= 0 && is_plausible_size (allocated_bytes))
    MSP_PUSH (run, &self->points,
              (Point){ time_ns, allocated_bytes, plausible_or_null (reserved_bytes), MSP_NO_ROW });
}

static int
compare_times (const void *left, const void *right)
{
  return MSP_COMPARE (((const Point *)left)->time_ns, ((const Point *)right)->time_ns);
}

static void
add_totals_of_blocks (MspRun *run, Curve *self, const MspAllocationView *blocks)
{
  for (int32_t i = 0; i < blocks->count; i++)
    if (curve_owns (self, blocks, i))
      {
        add_total (run, self, blocks->start_ns[i], blocks->allocated_bytes[i],
                   blocks->reserved_bytes[i]);
        add_total (run, self, blocks->release_ns[i], blocks->release_allocated_bytes[i],
                   blocks->release_reserved_bytes[i]);
      }
  msp_sort (run, self->points.items, self->points.count, sizeof (Point), compare_times);
}

/* Each point is first a change, and then the sum of the changes so far. */
static void
add_sums_of_blocks (MspRun *run, Curve *self, const MspAllocationView *blocks)
{
  int64_t total_bytes = 0;

  for (int32_t i = 0; i < blocks->count; i++)
    {
      int64_t size_bytes = blocks->size_bytes[i];

      if (!curve_owns (self, blocks, i) || blocks->start_ns[i] < 0)
        continue;
      MSP_PUSH (run, &self->points,
                (Point){ blocks->start_ns[i], size_bytes, MSP_NULL_I64, MSP_NO_ROW });
      if (blocks->release_ns[i] >= blocks->start_ns[i])
        MSP_PUSH (run, &self->points,
                  (Point){ blocks->release_ns[i], -size_bytes, MSP_NULL_I64, MSP_NO_ROW });
    }
  msp_sort (run, self->points.items, self->points.count, sizeof (Point), compare_times);
  for (size_t i = 0; i < self->points.count; i++)
    {
      total_bytes += self->points.items[i].allocated_bytes;
      self->points.items[i].allocated_bytes = total_bytes;
    }
  self->is_summed = true;
}

/* Blocks outlive --steps, which leaves those of other steps with an id and no row. */
static bool
has_unchosen_steps (const MspAllocationView *blocks)
{
  for (int32_t i = 0; i < blocks->count; i++)
    if (blocks->step[i] != MSP_NULL_I32 && blocks->step_row[i] == MSP_NO_ROW)
      return true;
  return false;
}

static void
place_in_steps (Curve *self, const MspStepView *steps, bool drops_others)
{
  size_t kept = 0;

  for (int32_t row = 0; row < steps->count; row++)
    if (steps->start_ns[row] >= 0 && steps->dur_ns[row] >= 0)
      for (size_t i = curve_seek (self, steps->start_ns[row]);
           i < self->points.count
           && self->points.items[i].time_ns - steps->start_ns[row] <= steps->dur_ns[row];
           i++)
        self->points.items[i].step_row = row;

  for (size_t i = 0; i < self->points.count; i++)
    if (!drops_others || self->points.items[i].step_row != MSP_NO_ROW)
      self->points.items[kept++] = self->points.items[i];
  self->points.count = kept;
}

Curve
curve_read (MspRun *run, const MspProfile *profile)
{
  MspMemorySampleView samples = msp_view_memory_samples (run, profile);
  MspAllocationView blocks = msp_view_allocations (run, profile);
  int32_t engine_blocks = count_graph_engine_blocks (&blocks);
  Curve self = { .component = find_main_component (&samples), .most_reserved_bytes = MSP_NULL_I64 };

  if (self.component != MSP_NULL_TEXT)
    {
      self.is_graph_engine =
          engine_blocks > 0
          && msp_equals (msp_string (samples.strings, self.component), GRAPH_ENGINE);
      add_samples (run, &self, &samples);
    }
  else
    {
      MspStepView steps = msp_view_steps (run, profile);

      self.is_graph_engine = engine_blocks == blocks.count;
      add_totals_of_blocks (run, &self, &blocks);
      if (self.points.count == 0)
        add_sums_of_blocks (run, &self, &blocks);
      place_in_steps (&self, &steps, has_unchosen_steps (&blocks));
    }

  for (size_t i = 0; i < self.points.count; i++)
    {
      const Point *point = &self.points.items[i];

      if (point->allocated_bytes > curve_peak (&self)->allocated_bytes)
        self.peak = i;
      self.most_reserved_bytes = MSP_MAX (self.most_reserved_bytes, point->reserved_bytes);
    }
  return self;
}

size_t
curve_seek (const Curve *self, int64_t time_ns)
{
  size_t low = 0;
  size_t high = self->points.count;

  while (low < high)
    {
      size_t middle = low + (high - low) / 2;

      if (self->points.items[middle].time_ns < time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}
