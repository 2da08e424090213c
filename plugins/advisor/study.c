#include "study.h"

#include "device/device.h"
#include "host/idleness.h"
#include "host/resources.h"
#include "host/roles.h"

#include <math.h>

MspIntervals
kernel_time (MspRun *run, const MspKernelView *kernels, uint8_t kind)
{
  MspIntervals set = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == kind)
      msp_intervals_add (run, &set, kernels->start_ns[i], kernels->dur_ns[i]);
  msp_intervals_merge (&set);
  return set;
}

/* The operators that prepare a batch are data loading, not compute. */
static void
take_host_for_device (Study *study)
{
  const MspIntervals *time = study->roles->time;
  const MspCollectiveView *collectives = &study->collectives;
  MspIntervals other = msp_intervals_union (study->run, &time[ROLE_LOADING], &time[ROLE_GC]);

  other = msp_intervals_union (study->run, &other, &time[ROLE_COMPILING]);
  study->compute = msp_intervals_subtract (study->run, &time[ROLE_OPERATOR], &other);
  for (int32_t i = 0; i < collectives->count; i++)
    msp_intervals_add (study->run, &study->communication, collectives->start_ns[i],
                       collectives->dur_ns[i]);
  msp_intervals_merge (&study->communication);
}

/* msMonitor may have been asked for kernels alone. Rank 0's own records do not show that it has
 * peers to wait for, so the reader cannot have noted that. */
static bool
lacks_work (const Study *study)
{
  MspRun *run = study->run;

  if (msp_metadata (run, study->profile, "timeline.lacks") != NULL)
    return true;
  if (!msp_starts_with (study->profile->format, "msmonitor") || study->compute.count == 0
      || study->communication.count > 0)
    return false;
  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    if (run->host->profile (run, i)->rank > 0)
      return true;
  return false;
}

static void
measure_device (Study *study)
{
  MspRun *run = study->run;
  MspIntervals copies = kernel_time (run, &study->kernels, MSP_KERNEL_COPY);

  study->compute = kernel_time (run, &study->kernels, MSP_KERNEL_COMPUTE);
  study->communication = kernel_time (run, &study->kernels, MSP_KERNEL_COMMUNICATION);
  if (study_is_of_cpu (study))
    take_host_for_device (study);
  study->uncovered = msp_intervals_subtract (run, &study->communication, &study->compute);

  MspIntervals work = msp_intervals_union (run, &study->compute, &study->communication);
  MspIntervals busy = msp_intervals_union (run, &work, &copies);

  study->copying = msp_intervals_subtract (run, &copies, &work);
  study->has_timeline = busy.count > 0 || (study_is_of_cpu (study) && study->events.count > 0);
  if (!study->has_timeline)
    return;

  for (int32_t i = 0; i < study->steps.count; i++)
    msp_intervals_add (run, &study->windows, study->steps.start_ns[i], study->steps.dur_ns[i]);
  msp_intervals_merge (&study->windows);
  study->lacks_work = lacks_work (study);
  if (!study->lacks_work)
    study->idle = msp_intervals_subtract (run, &study->windows, &busy);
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
    .device = MSP_NEW (run, Device, 1),
  };

  for (int32_t i = 0; i < study.steps.count; i++)
    add_term (&study.steps_ns, known_ns (study.steps.dur_ns[i]));
  if (study.steps_ns <= 0)
    study.steps_ns = MSP_NULL_I64;
  study.roles = roles_assign (&study);
  measure_device (&study);
  study.idleness = idleness_explain (&study);
  study.resources = resources_measure (&study);
  return study;
}

/* The model has no ledger for a job without a device. */
static int64_t
part_on_cpu_ns (const Study *study, int32_t step_row, Part part)
{
  const MspIntervals *const sets[PART_COUNT] = { &study->compute, &study->uncovered, NULL,
                                                 &study->copying, &study->idle };
  int64_t start_ns = study->steps.start_ns[step_row];
  int64_t dur_ns = study->steps.dur_ns[step_row];

  if (!study->has_timeline || start_ns == MSP_NULL_I64 || dur_ns == MSP_NULL_I64)
    return MSP_NULL_I64;
  if (part == PART_WAIT)
    return msp_intervals_cover_ns (&study->uncovered, start_ns, dur_ns) == 0 ? 0 : MSP_NULL_I64;
  return msp_intervals_cover_ns (sets[part], start_ns, dur_ns);
}

int64_t
study_communication_ns (const Study *study, int32_t step_row)
{
  return study_is_of_cpu (study) ? part_on_cpu_ns (study, step_row, PART_TRANSFER)
                                 : study->steps.ledger_communication_ns[step_row];
}

int64_t
study_part_ns (const Study *study, int32_t step_row, Part part)
{
  const MspStepView *steps = &study->steps;
  int64_t communication_ns = steps->ledger_communication_ns[step_row];
  int64_t wait_ns = communication_ns == 0 ? 0 : steps->ledger_wait_ns[step_row];

  if (study_is_of_cpu (study))
    return part_on_cpu_ns (study, step_row, part);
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

bool
study_is_of_mindspore (const Study *study)
{
  const char *framework = msp_metadata (study->run, study->profile, "framework");

  return msp_contains_nocase (framework != NULL ? framework : study->profile->format, "mindspore");
}
