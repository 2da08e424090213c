#include "study.h"

#include <math.h>

static MspIntervals
kernel_time (const Study *study, uint8_t kind)
{
  const MspKernelView *kernels = &study->kernels;
  MspIntervals set = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == kind)
      msp_intervals_add (study->run, &set, kernels->start_ns[i], kernels->dur_ns[i]);
  msp_intervals_merge (&set);
  return set;
}

static void
measure_device (Study *study)
{
  MspRun *run = study->run;
  MspIntervals copies = kernel_time (study, MSP_KERNEL_COPY);
  MspIntervals windows = { 0 };

  study->compute = kernel_time (study, MSP_KERNEL_COMPUTE);
  study->communication = kernel_time (study, MSP_KERNEL_COMMUNICATION);
  study->uncovered = msp_intervals_subtract (run, &study->communication, &study->compute);

  MspIntervals work = msp_intervals_union (run, &study->compute, &study->communication);
  MspIntervals busy = msp_intervals_union (run, &work, &copies);

  study->has_timeline = busy.count > 0 || msp_equals (study->profile->platform, "cpu");
  if (!study->has_timeline)
    return;

  for (int32_t i = 0; i < study->steps.count; i++)
    msp_intervals_add (run, &windows, study->steps.start_ns[i], study->steps.dur_ns[i]);
  msp_intervals_merge (&windows);
  study->idle = msp_intervals_subtract (run, &windows, &busy);
}

Study
study_open (MspRun *run, const MspProfile *profile)
{
  Study study = {
    .run = run,
    .profile = profile,
    .settings = msp_settings (run),
    .steps = msp_view_steps (run, profile),
    .kernels = msp_view_kernels (run, profile),
    .collectives = msp_view_collectives (run, profile),
    .collective_tasks = msp_view_collective_tasks (run, profile),
    .events = msp_view_host_events (run, profile),
  };

  for (int32_t i = 0; i < study.steps.count; i++)
    study.steps_ns += known_ns (study.steps.dur_ns[i]);
  if (study.steps_ns <= 0)
    study.steps_ns = MSP_NULL_I64;
  measure_device (&study);
  return study;
}

int64_t
study_part_ns (const Study *study, int32_t step_row, Part part)
{
  const MspStepView *steps = &study->steps;
  int64_t communication_ns = steps->ledger_communication_ns[step_row];
  int64_t wait_ns = communication_ns == 0 ? 0 : steps->ledger_wait_ns[step_row];

  switch (part)
    {
    case PART_COMPUTE:
      return steps->ledger_compute_ns[step_row];
    case PART_TRANSFER:
      return communication_ns - known_ns (communication_ns == MSP_NULL_I64 ? 0 : wait_ns);
    case PART_WAIT:
      return wait_ns;
    case PART_COPY:
      return steps->ledger_copy_ns[step_row];
    default:
      return steps->ledger_idle_ns[step_row];
    }
}

double
study_share (const Study *study, int64_t total_ns)
{
  if (total_ns == MSP_NULL_I64 || study->steps_ns == MSP_NULL_I64)
    return NAN;
  return (double)total_ns / (double)study->steps_ns;
}

MspCell
study_per_step_us (const Study *study, int64_t total_ns)
{
  if (total_ns == MSP_NULL_I64 || study->steps.count == 0)
    return msp_null ();
  return msp_us (total_ns / study->steps.count);
}
