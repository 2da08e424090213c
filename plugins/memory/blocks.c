#include "blocks.h"

/* Several points can share a time, as with a clock of whole microseconds. The total that was noted
 * with the block then tells which of them is its own. */
static size_t
find_point (const Curve *curve, int64_t time_ns, int64_t total_bytes)
{
  enum {
    MAX_TIES = 64
  };
  size_t first = curve_seek (curve, time_ns);
  size_t end = MSP_MIN (first + MAX_TIES, curve->points.count);

  for (size_t i = first; i < end && curve->points.items[i].time_ns == time_ns; i++)
    if (curve->points.items[i].allocated_bytes == total_bytes)
      return i;
  return first;
}

Blocks
blocks_read (MspRun *run, const Curve *curve, const MspAllocationView *allocations)
{
  Blocks blocks = { 0 };

  for (int32_t i = 0; i < allocations->count; i++)
    {
      int64_t start_ns = allocations->start_ns[i];
      int64_t release_ns = allocations->release_ns[i];

      if (start_ns < 0 || !curve_owns (curve, allocations, i))
        continue;

      Block block = { i, allocations->size_bytes[i], MSP_NULL_I64,
                      find_point (curve, start_ns, allocations->allocated_bytes[i]),
                      curve->points.count };
      if (release_ns >= start_ns)
        {
          size_t end = find_point (curve, release_ns, allocations->release_allocated_bytes[i]);

          block.lifetime_ns = release_ns - start_ns;
          block.end_point = MSP_MAX (end, block.first_point);
        }
      MSP_PUSH (run, &blocks, block);
    }
  return blocks;
}

static int
larger_first (const void *left, const void *right)
{
  return MSP_COMPARE (((const Block *)right)->size_bytes, ((const Block *)left)->size_bytes);
}

Blocks
blocks_alive_at (MspRun *run, const Blocks *blocks, size_t point)
{
  Blocks alive = { 0 };

  for (size_t i = 0; i < blocks->count; i++)
    if (blocks->items[i].first_point <= point && point < blocks->items[i].end_point)
      MSP_PUSH (run, &alive, blocks->items[i]);
  msp_sort (run, alive.items, alive.count, sizeof (Block), larger_first);
  return alive;
}

int64_t
blocks_total_bytes (const Blocks *blocks)
{
  int64_t total_bytes = 0;

  for (size_t i = 0; i < blocks->count; i++)
    total_bytes += blocks->items[i].size_bytes;
  return total_bytes;
}

Relief
relief_without (MspRun *run, const Curve *curve, const Blocks *removed)
{
  int64_t *changes = MSP_NEW (run, int64_t, curve->points.count + 1);
  int64_t removed_bytes = 0;
  int64_t highest_bytes = 0;
  size_t highest = 0;

  for (size_t i = 0; i < removed->count; i++)
    {
      changes[removed->items[i].first_point] += removed->items[i].size_bytes;
      changes[removed->items[i].end_point] -= removed->items[i].size_bytes;
    }
  for (size_t i = 0; i < curve->points.count; i++)
    {
      removed_bytes += changes[i];
      if (curve->points.items[i].allocated_bytes - removed_bytes > highest_bytes)
        {
          highest_bytes = curve->points.items[i].allocated_bytes - removed_bytes;
          highest = i;
        }
    }
  msp_free (run, changes);
  return (Relief){ curve_peak (curve)->allocated_bytes - highest_bytes, highest };
}
