#include <msprof/lib/memory.h>

#include <string.h>

/* An overflowing size becomes one that no host grants, which ends the analyzer cleanly. */
static size_t
size_of_items (size_t count, size_t item_size)
{
  size_t size_bytes = 0;

  if (__builtin_mul_overflow (count, item_size, &size_bytes))
    return SIZE_MAX / 2;
  return MSP_MAX (size_bytes, 1);
}

void *
msp_alloc (MspRun *run, size_t count, size_t item_size)
{
  size_t size_bytes = size_of_items (count, item_size);

  return memset (run->host->resize (run, NULL, size_bytes), 0, size_bytes);
}

void
msp_free (MspRun *run, void *memory)
{
  if (memory != NULL)
    run->host->resize (run, memory, 0);
}

void *
msp_reserve (MspRun *run, void *items, size_t count, size_t *capacity, size_t item_size)
{
  if (count <= *capacity)
    return items;

  *capacity = MSP_MAX (count, *capacity * 2 + 8);
  return run->host->resize (run, items, size_of_items (*capacity, item_size));
}

typedef struct {
  size_t item_size;
  int (*compare) (const void *, const void *);
  char *spare;
} Sorter;

static void
merge_runs (const Sorter *sorter, char *left, const char *middle, const char *end)
{
  size_t size = sorter->item_size;
  const char *right = middle;
  const char *held = memcpy (sorter->spare, left, (size_t)(middle - left));
  const char *held_end = held + (middle - left);

  for (; held < held_end; left += size)
    {
      const char **next = right < end && sorter->compare (right, held) < 0 ? &right : &held;

      memcpy (left, *next, size);
      *next += size;
    }
}

void
msp_sort (MspRun *run, void *items, size_t count, size_t item_size,
          int (*compare) (const void *, const void *))
{
  if (count < 2)
    return;

  Sorter sorter = { item_size, compare, run->host->resize (run, NULL, count * item_size) };
  char *bytes = items;

  for (size_t width = 1; width < count; width *= 2)
    for (size_t first = 0; first + width < count; first += 2 * width)
      {
        char *middle = bytes + (first + width) * item_size;

        if (compare (middle - item_size, middle) > 0)
          merge_runs (&sorter, bytes + first * item_size, middle,
                      bytes + MSP_MIN (first + 2 * width, count) * item_size);
      }
  msp_free (run, sorter.spare);
}
