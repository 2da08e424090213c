/* How full the device is, and how much of the allocator's reserve is never put to use. */
#include "rules.h"

/* With what the allocator has reserved but does not need. */
static int64_t
held_bytes (const Study *study)
{
  return MSP_MAX (study->curve.most_reserved_bytes, curve_peak (&study->curve)->allocated_bytes)
         + MSP_MAX (study->device.outside_bytes, 0);
}

static bool
fills_device (const Study *study)
{
  return study->device.capacity_bytes != MSP_NULL_I64
         && (double)held_bytes (study) >= msp_number_at (study->settings, "capacity.tight_share")
                                              * (double)study->device.capacity_bytes;
}

void
check_capacity (Study *study)
{
  const Device *device = &study->device;
  int64_t needed_bytes = study_needed_bytes (study);

  if (device->capacity_bytes == MSP_NULL_I64 && !msp_equals (study->profile->platform, "cpu"))
    msp_add_note (study->run, MSP_NOTE_MISSING_DATA, "memory.capacity-unknown", NULL, 0);
  if (!fills_device (study))
    return;

  double share = (double)needed_bytes / (double)device->capacity_bytes;
  Verdict verdict = { "memory.capacity", NULL, MSP_SEVERITY_LOW, needed_bytes,
                      study->blocks.count > 0 ? "holders" : "peaks" };
  if (!study_is_tight (study))
    verdict = (Verdict){ verdict.id, "cached", MSP_SEVERITY_INFO, needed_bytes, "peaks" };
  else if (share >= msp_number_at (study->settings, "capacity.critical_share"))
    verdict.severity = MSP_SEVERITY_MEDIUM;
  verdict_add (study, verdict,
               MSP_FIELDS ({ "needed_bytes", msp_int (needed_bytes) },
                           { "held_bytes", msp_int (held_bytes (study)) },
                           { "capacity_bytes", msp_int (device->capacity_bytes) },
                           { "capacity_share", msp_real (share) },
                           { "outside_bytes", msp_int (device->outside_bytes) }));
}

/* The allocator asked the device for more although it had that much free: its free blocks were too
 * small. That proves fragmentation, where an unused reserve may be left from an earlier peak. */
static int64_t
count_needless_growths (const Curve *curve)
{
  int64_t count = 0;

  for (size_t i = 1; i < curve->points.count; i++)
    {
      const Point *before = &curve->points.items[i - 1];
      const Point *after = &curve->points.items[i];

      if (before->reserved_bytes != MSP_NULL_I64 && after->reserved_bytes > before->reserved_bytes)
        count += before->reserved_bytes - before->allocated_bytes
                 >= after->reserved_bytes - before->reserved_bytes;
    }
  return count;
}

/* NULL if its segments are expandable already. */
static const char *
allocator_variable (const Study *study)
{
  const char *name =
      msp_text_at (msp_value_at (study->settings, "fragmentation.variables"),
                   msp_equals (study->profile->platform, "ascend") ? "ascend" : "gpu");
  const char *value = name != NULL ? msp_metadata (study->run, study->profile,
                                                   msp_format (study->run, "env.%s", name))
                                   : NULL;

  return value != NULL && msp_contains_nocase (value, "expandable_segments:true") ? NULL : name;
}

static MspSeverity
fragmentation_severity (const Study *study, int64_t growth_count)
{
  if (growth_count > 0)
    return fills_device (study) ? MSP_SEVERITY_MEDIUM : MSP_SEVERITY_LOW;
  return fills_device (study) ? MSP_SEVERITY_LOW : MSP_SEVERITY_INFO;
}

void
check_fragmentation (Study *study)
{
  const MspValue *limits = msp_value_at (study->settings, "fragmentation");
  const Curve *curve = &study->curve;

  if (curve->most_reserved_bytes <= 0)
    return;

  int64_t unused_bytes = curve->most_reserved_bytes - curve_peak (curve)->allocated_bytes;
  double share = (double)unused_bytes / (double)curve->most_reserved_bytes;
  if (!(share >= msp_number_at (limits, "min_share")
        && (double)unused_bytes >= msp_number_at (limits, "min_bytes")))
    return;

  int64_t growth_count = count_needless_growths (curve);
  verdict_add (study,
               (Verdict){ .id = "memory.fragmentation",
                          .variant = growth_count > 0 ? "growing" : NULL,
                          .severity = fragmentation_severity (study, growth_count),
                          .weight_bytes = unused_bytes,
                          .table = "peaks" },
               MSP_FIELDS ({ "saving_bytes", msp_int (unused_bytes) },
                           { "reserved_bytes", msp_int (curve->most_reserved_bytes) },
                           { "unused_share", msp_real (share) },
                           { "needless_growths", msp_int (growth_count) },
                           { "variable", msp_text (allocator_variable (study)) }));
}
