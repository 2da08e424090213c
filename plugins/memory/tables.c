#include "tables.h"

#include "rules.h"

#define BYTES(name)                                                                                \
  {                                                                                                \
    name, MSP_TYPE_I64, "bytes"                                                                    \
  }

static const MspColumnSpec peak_columns[] = {
  { "rank", MSP_TYPE_I64 },          BYTES ("allocated_bytes"),
  BYTES ("reserved_bytes"),          BYTES ("process_bytes"),
  BYTES ("capacity_bytes"),          { "step", MSP_TYPE_I64 },
  { "phase", MSP_TYPE_TEXT },        BYTES ("traced_bytes"),
  { "traced_blocks", MSP_TYPE_I64 }, BYTES ("older_bytes"),
  BYTES ("largest_block_bytes"),     BYTES ("most_reserved_bytes"),
  { "time_us", MSP_TYPE_F64, "us" }, { "device", MSP_TYPE_I64 },
  { "basis", MSP_TYPE_TEXT },
};

static const MspColumnSpec component_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "component", MSP_TYPE_TEXT },
  BYTES ("at_peak_bytes"),
  BYTES ("most_bytes"),
};

static const MspColumnSpec level_columns[] = {
  { "rank", MSP_TYPE_I64 }, { "step", MSP_TYPE_I64 }, BYTES ("lowest_bytes"),
  BYTES ("highest_bytes"),  BYTES ("end_bytes"),      BYTES ("reserved_bytes"),
};

static const MspColumnSpec timeline_columns[] = {
  { "rank", MSP_TYPE_I64 },  { "time_us", MSP_TYPE_F64, "us" }, { "step", MSP_TYPE_I64 },
  BYTES ("allocated_bytes"), BYTES ("reserved_bytes"),          BYTES ("process_bytes"),
};

/* What is known of the peak; the rest is null. */
typedef struct {
  Point point;
  const char *basis;
  const char *phase;
  int64_t offset_ns;
  int64_t traced_bytes;
  int64_t traced_blocks;
  int64_t older_bytes;
  int64_t largest_bytes;
} Peak;

static Peak
describe_peak (Study *study, int64_t planned_bytes)
{
  const Curve *curve = &study->curve;
  Peak peak = {
    .point = { MSP_NULL_I64, planned_bytes, MSP_NULL_I64, MSP_NO_ROW },
    .basis = planned_bytes != MSP_NULL_I64 ? "plan" : "process",
    .offset_ns = MSP_NULL_I64,
    .traced_bytes = MSP_NULL_I64,
    .traced_blocks = MSP_NULL_I64,
    .older_bytes = MSP_NULL_I64,
    .largest_bytes = MSP_NULL_I64,
  };

  if (curve->points.count == 0)
    return peak;
  peak.point = *curve_peak (curve);
  peak.basis = curve->is_summed ? "blocks" : "allocator";
  peak.phase = phase_at (study, curve->peak);
  peak.offset_ns = peak.point.time_ns - curve->points.items[0].time_ns;
  peak.older_bytes = holders_older_bytes (study);
  if (study->blocks.count > 0)
    {
      peak.traced_bytes = blocks_total_bytes (&study->alive);
      peak.traced_blocks = (int64_t)study->alive.count;
    }
  if (study->alive.count > 0)
    peak.largest_bytes = study->alive.items[0].size_bytes;
  return peak;
}

static void
add_peak_verdict (Study *study, const Peak *peak)
{
  const Device *device = &study->device;
  Holders holders = holders_group (study, &study->alive, operator_of);
  Holder first = holders.count > 0 ? holders.items[0] : (Holder){ .size_bytes = MSP_NULL_I64 };

  verdict_add (
      study,
      (Verdict){ .id = "memory.peak",
                 .variant = msp_equals (study->profile->platform, "cpu") ? "host" : peak->basis,
                 .weight_bytes = MSP_MAX (peak->point.allocated_bytes, 0),
                 .table = holders.count > 0 ? "holders" : "peaks" },
      MSP_FIELDS ({ "allocated_bytes", msp_int (peak->point.allocated_bytes) },
                  { "reserved_bytes", msp_int (peak->point.reserved_bytes) },
                  { "step", msp_int32 (study_step_id (study, peak->point.step_row)) },
                  { "phase", msp_text (peak->phase) }, { "operator", msp_text (first.name) },
                  { "operator_bytes", msp_int (first.size_bytes) },
                  { "older_bytes", msp_int (peak->older_bytes) },
                  { "process_bytes", msp_int (device->process_bytes) },
                  { "capacity_bytes", msp_int (device->capacity_bytes) }));
}

void
report_peak (Study *study, int64_t planned_bytes)
{
  MspTableWriter *table = MSP_ADD_TABLE (study->run, "peaks", MSP_TABLE_IN_REPORT, peak_columns);
  Peak peak = describe_peak (study, planned_bytes);

  MSP_ADD_ROW (study->run, table, msp_int32 (study->profile->rank),
               msp_int (peak.point.allocated_bytes), msp_int (peak.point.reserved_bytes),
               msp_int (study->device.process_bytes), msp_int (study->device.capacity_bytes),
               msp_int32 (study_step_id (study, peak.point.step_row)), msp_text (peak.phase),
               msp_int (peak.traced_bytes), msp_int (peak.traced_blocks),
               msp_int (peak.older_bytes), msp_int (peak.largest_bytes),
               msp_int (study->curve.most_reserved_bytes), msp_us (peak.offset_ns),
               msp_int32 (study->profile->device), msp_text (peak.basis));
  if (!msp_equals (peak.basis, "plan"))
    add_peak_verdict (study, &peak);
}

void
report_components (const Study *study)
{
  MspMemorySampleView samples = msp_view_memory_samples (study->run, study->profile);

  if (study->device.components.count == 0)
    return;

  MspTableWriter *table =
      MSP_ADD_TABLE (study->run, "components", MSP_TABLE_IN_REPORT, component_columns);
  for (size_t i = 0; i < study->device.components.count; i++)
    {
      const Component *component = &study->device.components.items[i];

      MSP_ADD_ROW (study->run, table, msp_int32 (study->profile->rank),
                   msp_pooled_text (samples.strings, component->name),
                   msp_int (component->at_peak_bytes), msp_int (component->most_bytes));
    }
}

void
report_step_levels (const Study *study)
{
  if (study->levels.count == 0)
    return;

  MspTableWriter *table =
      MSP_ADD_TABLE (study->run, "step_levels", MSP_TABLE_IN_REPORT, level_columns);
  for (size_t i = 0; i < study->levels.count; i++)
    {
      const StepLevel *level = &study->levels.items[i];

      MSP_ADD_ROW (study->run, table, msp_int32 (study->profile->rank),
                   msp_int32 (study_step_id (study, level->step_row)),
                   msp_int (level->lowest_bytes), msp_int (level->highest_bytes),
                   msp_int (level->end_bytes), msp_int (level->reserved_bytes));
    }
}

/* Follows the samples of the whole process forwards in time. */
typedef struct {
  MspMemorySampleView samples;
  MspTextId process;
  int32_t next;
  int64_t bytes;
} ProcessCursor;

static int64_t
process_bytes_at (ProcessCursor *self, int64_t time_ns)
{
  for (; self->process != MSP_NULL_TEXT && self->next < self->samples.count; self->next++)
    {
      if (self->samples.start_ns[self->next] < 0 || self->samples.start_ns[self->next] > time_ns)
        break;
      if (self->samples.component[self->next] == self->process)
        self->bytes = self->samples.reserved_bytes[self->next];
    }
  return self->bytes;
}

/* Two rows for each, so that the table does not grow with the capture or the number of ranks. */
static size_t
count_stretches (const Study *study)
{
  const MspValue *limits = msp_value_at (study->settings, "timeline");
  double share = msp_number_at (limits, "max_rows") / study->run->host->profile_count (study->run);
  double rows = MSP_MIN (share, msp_number_at (limits, "max_rank_rows"));

  return rows >= 2 ? (size_t)MSP_MIN (rows / 2, (double)study->curve.points.count) : 1;
}

static void
add_timeline_row (const Study *study, MspTableWriter *table, ProcessCursor *process,
                  const Point *point)
{
  MSP_ADD_ROW (study->run, table, msp_int32 (study->profile->rank),
               msp_us (point->time_ns - study->curve.points.items[0].time_ns),
               msp_int32 (study_step_id (study, point->step_row)), msp_int (point->allocated_bytes),
               msp_int (point->reserved_bytes),
               msp_int (process_bytes_at (process, point->time_ns)));
}

/* Keeps the lowest and the highest point of each stretch, and so the peak. */
void
report_timeline (const Study *study)
{
  MspTableWriter *table =
      MSP_ADD_TABLE (study->run, "timeline", MSP_TABLE_IN_REPORT, timeline_columns);
  ProcessCursor process = { msp_view_memory_samples (study->run, study->profile),
                            study->device.process, 0, MSP_NULL_I64 };
  const Point *points = study->curve.points.items;
  size_t count = study->curve.points.count;
  size_t stretches = count_stretches (study);

  for (size_t stretch = 0; stretch < stretches; stretch++)
    {
      size_t lowest = count * stretch / stretches;
      size_t highest = lowest;

      for (size_t i = lowest; i < count * (stretch + 1) / stretches; i++)
        {
          if (points[i].allocated_bytes < points[lowest].allocated_bytes)
            lowest = i;
          if (points[i].allocated_bytes > points[highest].allocated_bytes)
            highest = i;
        }
      add_timeline_row (study, table, &process, &points[MSP_MIN (lowest, highest)]);
      if (lowest != highest)
        add_timeline_row (study, table, &process, &points[MSP_MAX (lowest, highest)]);
    }
}
