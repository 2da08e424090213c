/* Summarises the sampled resources and the system calls, and names a resource that is saturated
 * while the device is idle. Coinciding is not causing, so it claims no time. */
#include "host/blame.h"
#include "host/occupants.h"
#include "host/resources.h"
#include "rules.h"

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "resource", MSP_TYPE_TEXT },
  { "series", MSP_TYPE_TEXT },
  { "measure", MSP_TYPE_TEXT },
  { "samples", MSP_TYPE_I64 },
  { "mean", MSP_TYPE_F64 },
  { "peak", MSP_TYPE_F64 },
  { "mean_while_idle", MSP_TYPE_F64 },
  { "saturated_idle_us", MSP_TYPE_F64, "us" },
};

static void
emit_gauges (const Study *study)
{
  const Resources *resources = study->resources;

  if (resources->gauges.count == 0)
    return;

  MspTableWriter *table = MSP_ADD_TABLE (study->run, "resources", MSP_TABLE_IN_REPORT, columns);
  for (size_t i = 0; i < resources->gauges.count; i++)
    {
      const Gauge *gauge = &resources->gauges.items[i];
      int64_t saturated_ns = gauge->limit != NULL && gauge->sample_count > 1 && study->has_timeline
                                 ? msp_intervals_overlap_ns (&gauge->saturated, &study->idle)
                                 : MSP_NULL_I64;

      MSP_ADD_ROW (study->run, table, study_rank (study), msp_text (gauge->resource),
                   msp_text (gauge->name), msp_text (gauge->measure), msp_int (gauge->sample_count),
                   msp_real (gauge->mean), msp_real (gauge->peak), msp_real (gauge->idle_mean),
                   study_per_step_us (study, saturated_ns));
    }
}

static bool
is_system_call (const Study *study, int32_t row)
{
  return study->events.kind[row] == MSP_HOST_OS;
}

void
summarize_resources (Check *check)
{
  const Study *study = check->study;
  Occupants calls = occupants_of (study, &study->idle, is_system_call);

  emit_gauges (study);
  occupants_emit (check, &calls, "system_calls", "idle_us");
}

static void
check_limit (Check *check, const char *limit)
{
  const Study *study = check->study;
  int64_t idle_ns;
  const Gauge *gauge = resources_most_saturated (study, &study->idle, limit, &idle_ns);
  double share = study_share (study, idle_ns);

  if (!(share >= check_number (check, "min_share")) || gauge == NULL)
    return;

  Advice advice = {
    .subject = limit,
    .variant = limit,
    .gain_ns = MSP_NULL_I64,
    .severity = check_severity (check, share),
    .table = "resources",
  };

  blame_mark_steps (check, &gauge->saturated);
  check_report (check, advice,
                MSP_FIELDS ({ "resource", msp_text (gauge->resource) },
                            { "measure", msp_text (gauge->measure) },
                            { "peak", msp_real (gauge->peak) },
                            { "mean_while_idle", msp_real (gauge->idle_mean) },
                            { "idle_us", study_per_step_us (study, idle_ns) }));
}

void
check_saturated_resource (Check *check)
{
  const MspValue *limits = check_map (check, "limits");

  for (uint32_t i = 0; i < limits->n_items; i++)
    check_limit (check, limits->items[i]->key);
}
