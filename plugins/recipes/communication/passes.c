#include "passes.h"

enum {
  NO_PASS = -1,
  FORWARD,
  BACKWARD,
};

static int
classify_message (const char *message)
{
  if (msp_contains_nocase (message, "forward"))
    return FORWARD;
  return msp_contains_nocase (message, "backward")
                 || msp_contains_nocase (message, "WeightGradStore_pop")
             ? BACKWARD
             : NO_PASS;
}

/* A GPU's ranges lie among PyTorch's own, such as `MmBackward0`, so the word must come first. */
static int
classify_range (const char *name)
{
  if (msp_starts_with_nocase (name, "forward"))
    return FORWARD;
  return msp_starts_with_nocase (name, "backward") ? BACKWARD : NO_PASS;
}

static void
add_pass (MspRun *run, Passes *passes, Pass pass)
{
  pass.name = pass.type == FORWARD ? "FP" : "BP";
  if (pass.type != NO_PASS && pass.start_ns != MSP_NULL_I64)
    MSP_PUSH (run, passes, pass);
}

static int
compare_starts (const void *a, const void *b)
{
  return MSP_COMPARE (((const Pass *)a)->start_ns, ((const Pass *)b)->start_ns);
}

static Passes
find_mstx_passes (MspRun *run, const MspProfile *profile)
{
  MspMarkerView view = msp_view_markers (run, profile);
  Passes passes = { 0 };

  for (int32_t i = 0; i < view.count; i++)
    if (view.device_dur_ns[i] >= 0)
      add_pass (run, &passes,
                (Pass){ NULL, classify_message (msp_string (view.strings, view.name[i])),
                        view.step[i], view.device_start_ns[i],
                        view.device_start_ns[i] + view.device_dur_ns[i] });
  return passes;
}

/* The outermost ranges on the host, in start order. */
static Passes
find_host_ranges (MspRun *run, const MspProfile *profile)
{
  MspMarkerView markers = msp_view_markers (run, profile);
  MspHostEventView events = msp_view_host_events (run, profile);
  Passes ranges = { 0 };
  size_t kept = 0;

  for (int32_t i = 0; i < markers.count; i++)
    if (markers.dur_ns[i] > 0)
      add_pass (run, &ranges,
                (Pass){ NULL, classify_range (msp_string (markers.strings, markers.name[i])),
                        markers.step[i], markers.start_ns[i],
                        markers.start_ns[i] + markers.dur_ns[i] });
  for (int32_t i = 0; i < events.count; i++)
    if (events.kind[i] == MSP_HOST_OP && events.dur_ns[i] > 0)
      add_pass (run, &ranges,
                (Pass){ NULL, classify_range (msp_string (events.strings, events.name[i])),
                        events.step[i], events.start_ns[i],
                        events.start_ns[i] + events.dur_ns[i] });
  msp_sort (run, ranges.items, ranges.count, sizeof (Pass), compare_starts);
  for (size_t i = 0; i < ranges.count; i++)
    if (kept == 0 || ranges.items[i].start_ns >= ranges.items[kept - 1].end_ns)
      ranges.items[kept++] = ranges.items[i];
  ranges.count = kept;
  return ranges;
}

/* The count of @ranges if none holds @time_ns. */
static size_t
find_range (const Passes *ranges, int64_t time_ns)
{
  size_t low = 0;

  for (size_t high = ranges->count; low < high;)
    {
      size_t middle = low + (high - low) / 2;

      if (ranges->items[middle].end_ns <= time_ns)
        low = middle + 1;
      else
        high = middle;
    }
  return low < ranges->count && ranges->items[low].start_ns <= time_ns ? low : ranges->count;
}

/* Each spans the compute kernels that were launched within its range. */
static Passes
find_launched_passes (MspRun *run, const MspProfile *profile)
{
  MspKernelView kernels = msp_view_kernels (run, profile);
  Passes ranges = find_host_ranges (run, profile);
  size_t *pass_of_range = MSP_NEW (run, size_t, ranges.count); /* its position plus one */
  Passes passes = { 0 };

  for (int32_t i = 0; i < kernels.count; i++)
    {
      size_t range = find_range (&ranges, kernels.launch_ns[i]);

      if (range == ranges.count || kernels.kind[i] != MSP_KERNEL_COMPUTE || kernels.dur_ns[i] < 0
          || kernels.start_ns[i] == MSP_NULL_I64)
        continue;
      if (pass_of_range[range] == 0)
        {
          add_pass (run, &passes,
                    (Pass){ NULL, ranges.items[range].type, ranges.items[range].step,
                            kernels.start_ns[i], kernels.start_ns[i] });
          pass_of_range[range] = passes.count;
        }

      Pass *pass = &passes.items[pass_of_range[range] - 1];

      pass->end_ns = MSP_MAX (pass->end_ns, kernels.start_ns[i] + kernels.dur_ns[i]);
    }
  return passes;
}

Passes
find_passes (MspRun *run, const MspProfile *profile)
{
  Passes passes = find_mstx_passes (run, profile);

  if (passes.count == 0)
    passes = find_launched_passes (run, profile);
  msp_sort (run, passes.items, passes.count, sizeof (Pass), compare_starts);
  return passes;
}
