#include "host/blame.h"

#include "gain.h"
#include "host/resources.h"

MspIntervals
blame_time (const Study *study, const MspIntervals *host_time, Cause cause)
{
  return msp_intervals_intersect (study->run, host_time, &study->idleness->time[cause]);
}

void
blame_mark_steps (Check *check, const MspIntervals *time)
{
  const MspStepView *steps = &check->study->steps;

  for (int32_t row = 0; row < steps->count; row++)
    if (msp_intervals_cover_ns (time, steps->start_ns[row], steps->dur_ns[row]) > 0)
      check_mark_step (check, row);
}

static void
append_platform_advice (Check *check, MspBuffer *text, const char *variant)
{
  const Study *study = check->study;
  const char *platform = study->profile->platform;

  if (!msp_equals (platform, "ascend") && !study_is_of_cpu (study))
    platform = "gpu";
  if (variant == NULL
      || !check_append_text (check, text, msp_format (study->run, "%s.%s", variant, platform), NULL,
                             0))
    check_append_text (check, text, platform, NULL, 0);
}

void
blame_report (Check *check, Advice advice, const MspIntervals *lost, const MspField *evidence,
              uint32_t n_evidence)
{
  const Study *study = check->study;
  MspRun *run = study->run;
  MSP_VEC (MspField) fields = { 0 };
  MspBuffer more = { 0 };
  int64_t saturated_ns;
  const Gauge *gauge = resources_most_saturated (study, lost, NULL, &saturated_ns);

  advice.gain_ns = gain_within_ns (study, lost, PART_IDLE);
  advice.severity = MSP_SEVERITY_LOW;
  for (uint32_t i = 0; i < n_evidence; i++)
    MSP_PUSH (run, &fields, evidence[i]);
  MSP_PUSH (run, &fields, (MspField){ "idle_us", study_per_step_us (study, advice.gain_ns) });

  append_platform_advice (check, &more, advice.variant);
  if (advice.more_advice != NULL)
    msp_append_item (run, &more, " ", advice.more_advice);
  if (gauge != NULL && 2 * saturated_ns > msp_intervals_length_ns (lost))
    {
      MspField resource = { "saturated_resource", msp_text (gauge->resource) };
      const char *sentence = run->host->text (run, "advisor.saturated", &resource, 1);

      MSP_PUSH (run, &fields, resource);
      if (sentence != NULL)
        msp_append_item (run, &more, " ", sentence);
    }
  advice.more_advice = more.text;
  check_report (check, advice, fields.items, (uint32_t)fields.count);
}
