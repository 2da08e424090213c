#include "records.h"

#include <math.h>
#include <string.h>

#define MAX_NAMES_SHOWN 12

Items
option_items (MspRun *run, const char *name)
{
  const char *text = msp_text_at (msp_settings (run), name);
  Items items = { 0 };

  while (text != NULL && *text != '\0')
    {
      text += strspn (text, ", ");

      size_t length = strcspn (text, ",");
      if (length > 0)
        MSP_PUSH (run, &items, msp_format (run, "%.*s", (int)length, text));
      text += length;
    }
  return items;
}

static bool
passes_filter (const Items *filter, const char *name)
{
  for (size_t i = 0; i < filter->count; i++)
    if (strstr (name, filter->items[i]) != NULL)
      return true;
  return filter->count == 0;
}

Records
records_select (MspRun *run, const MspProfile *profile)
{
  Records self = { msp_view_kernels (run, profile) };
  const MspKernelView *kernels = &self.kernels;
  Items filter = option_items (run, "filter");
  bool clears_cache = msp_flag_at (msp_settings (run), "clear_l2");
  double stream = msp_number_at (msp_settings (run), "stream");

  for (int32_t i = 0; i < kernels->count; i++)
    {
      const char *name = msp_string (kernels->strings, kernels->name[i]);

      if (kernels->kind[i] != MSP_KERNEL_COMPUTE || kernels->dur_ns[i] == MSP_NULL_I64)
        continue;
      if ((clears_cache && msp_contains_nocase (name, CLEARING_MARK))
          || !passes_filter (&filter, name) || (!isnan (stream) && kernels->stream[i] != stream))
        self.dropped_count++;
      else
        MSP_PUSH (run, &self.rows, i);
    }
  return self;
}

static int
more_frequent_first (const void *left, const void *right)
{
  return MSP_COMPARE (((const NameCount *)right)->count, ((const NameCount *)left)->count);
}

NameCounts
count_names (MspRun *run, const MspKernelView *kernels, const int32_t *rows, size_t count)
{
  NameCounts counts = { 0 };
  MspIndex index = { 0 };

  for (size_t i = 0; i < count; i++)
    {
      MspTextId name = kernels->name[rows[i]];
      size_t number = msp_index_add (run, &index, &name, sizeof name);

      if (number >= counts.count)
        MSP_PUSH (run, &counts, (NameCount){ msp_string (kernels->strings, name) });
      counts.items[number].count++;
    }
  msp_index_clear (run, &index);
  msp_sort (run, counts.items, counts.count, sizeof (NameCount), more_frequent_first);
  return counts;
}

const char *
describe_counts (MspRun *run, const NameCounts *counts)
{
  MspBuffer text = { 0 };

  for (size_t i = 0; i < MSP_MIN (counts->count, MAX_NAMES_SHOWN); i++)
    msp_append (run, &text, "%s%s × %lld", i > 0 ? ", " : "", counts->items[i].name,
                (long long)counts->items[i].count);
  if (counts->count > MAX_NAMES_SHOWN)
    msp_append (run, &text, ", … (+%zu)", counts->count - MAX_NAMES_SHOWN);
  return text.text;
}

const char *
describe_streams (MspRun *run, const MspKernelView *kernels, const int32_t *rows, size_t count)
{
  NameCounts counts = { 0 };
  MspIndex index = { 0 };

  for (size_t i = 0; i < count; i++)
    {
      int32_t stream = kernels->stream[rows[i]];

      if (stream == MSP_NULL_I32)
        continue;

      size_t number = msp_index_add (run, &index, &stream, sizeof stream);
      if (number >= counts.count)
        MSP_PUSH (run, &counts, (NameCount){ msp_format (run, "%d", stream) });
      counts.items[number].count++;
    }
  msp_index_clear (run, &index);
  return counts.count > 1 ? describe_counts (run, &counts) : NULL;
}
