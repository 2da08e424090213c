#include "device.h"

#include <string.h>

#define PROCESS "APP"
#define ALLOCATOR_AS_CANN_SEES_IT "APP_POOL"
#define BYTES_PER_GIB 1073741824.0

static int
larger_first (const void *left, const void *right)
{
  const Component *a = left;
  const Component *b = right;
  int by_size = MSP_COMPARE (b->most_bytes, a->most_bytes);

  return by_size != 0 ? by_size : strcmp (a->name_text, b->name_text);
}

/* By the id of their name. A sample holds until the next, and the first also before it. */
static Component *
tally_components (MspRun *run, const MspMemorySampleView *samples, const Curve *curve)
{
  Component *by_name = MSP_NEW (run, Component, samples->strings->count);
  int64_t peak_ns = curve->points.count > 0 ? curve_peak (curve)->time_ns : MSP_NULL_I64;

  for (int32_t i = 0; i < samples->count; i++)
    {
      Component *component = &by_name[samples->component[i]];
      int64_t bytes = samples->reserved_bytes[i];

      if (!is_plausible_size (bytes))
        continue;
      if (component->name == MSP_NULL_TEXT
          || (samples->start_ns[i] >= 0 && samples->start_ns[i] <= peak_ns))
        component->at_peak_bytes = peak_ns != MSP_NULL_I64 ? bytes : MSP_NULL_I64;
      component->name = samples->component[i];
      component->most_bytes = MSP_MAX (component->most_bytes, bytes);
    }
  return by_name;
}

static void
read_components (MspRun *run, Device *self, const MspMemorySampleView *samples, const Curve *curve)
{
  Component *by_name = tally_components (run, samples, curve);

  for (MspTextId id = 1; id < samples->strings->count; id++)
    {
      if (by_name[id].most_bytes == 0)
        continue;

      const char *name = msp_string (samples->strings, id);

      by_name[id].name_text = name;
      if (msp_equals (name, PROCESS) && id != curve->component)
        {
          self->process = id;
          self->process_bytes = by_name[id].most_bytes;
        }
      else if (id != curve->component && strchr (name, '+') == NULL
               && !msp_equals (name, ALLOCATOR_AS_CANN_SEES_IT))
        MSP_PUSH (run, &self->components, by_name[id]);
    }
  msp_sort (run, self->components.items, self->components.count, sizeof (Component), larger_first);
  msp_free (run, by_name);
}

/* The process is sampled now and then, so it can miss a rise that the components show. */
static int64_t
find_outside_bytes (const Device *self, const Curve *curve)
{
  int64_t bytes = self->components.count > 0 ? 0 : MSP_NULL_I64;

  for (size_t i = 0; i < self->components.count; i++)
    bytes += self->components.items[i].most_bytes;
  if (curve->most_reserved_bytes != MSP_NULL_I64
      && self->process_bytes >= curve->most_reserved_bytes)
    return MSP_MAX (bytes, self->process_bytes - curve->most_reserved_bytes);
  return bytes;
}

/* A capacity below what was in use is that of some other device. */
static int64_t
find_capacity_bytes (MspRun *run, const MspProfile *profile, int64_t used_bytes)
{
  double bytes = BYTES_PER_GIB * msp_number_at (msp_settings (run), "capacity_gib");

  if (msp_equals (profile->platform, "cpu"))
    return MSP_NULL_I64;
  if (!(bytes > 0))
    bytes = msp_chip_fact (run, profile, NULL, "memory_bytes");
  if (!(bytes >= 1 && bytes < (double)INT64_MAX))
    return MSP_NULL_I64;
  if (bytes >= (double)used_bytes)
    return (int64_t)bytes;
  msp_add_note (run, MSP_NOTE_WARNING, "memory.capacity-too-small",
                MSP_FIELDS ({ "capacity_bytes", msp_int ((int64_t)bytes) }));
  return MSP_NULL_I64;
}

Device
device_read (MspRun *run, const MspProfile *profile, const Curve *curve)
{
  MspMemorySampleView samples = msp_view_memory_samples (run, profile);
  Device self = { .process_bytes = MSP_NULL_I64 };
  int64_t used_bytes = curve->most_reserved_bytes;

  if (samples.count > 0)
    read_components (run, &self, &samples, curve);
  if (curve->points.count > 0)
    used_bytes = MSP_MAX (used_bytes, curve_peak (curve)->allocated_bytes);
  self.outside_bytes = find_outside_bytes (&self, curve);
  self.capacity_bytes =
      find_capacity_bytes (run, profile, MSP_MAX (used_bytes, self.process_bytes));
  return self;
}
