#include "gain.h"

#include "host/idleness.h"

#include <math.h>

int64_t
gain_within_ns (const Study *study, const MspIntervals *lost, Part part)
{
  const MspStepView *steps = &study->steps;
  int64_t gain_ns = MSP_NULL_I64;

  for (int32_t i = 0; i < steps->count && study->has_timeline; i++)
    {
      int64_t part_ns = study_part_ns (study, i, part);

      if (steps->start_ns[i] == MSP_NULL_I64 || part_ns == MSP_NULL_I64)
        continue;

      int64_t lost_ns = msp_intervals_cover_ns (lost, steps->start_ns[i], steps->dur_ns[i]);
      if (!add_known_ns (&gain_ns, MSP_MIN (lost_ns, part_ns)))
        break;
    }
  return gain_ns;
}

int64_t
gain_of_host_time_ns (const Study *study, const MspIntervals *host_time)
{
  MspIntervals lost = msp_intervals_intersect (study->run, host_time, &study->idle);

  return gain_within_ns (study, &lost, PART_IDLE);
}

int64_t
gain_of_transfer_time_ns (const Study *study, const MspIntervals *transfer_time)
{
  MspIntervals lost = msp_intervals_intersect (study->run, transfer_time, &study->uncovered);

  return gain_within_ns (study, &lost, PART_TRANSFER);
}

/* What a kernel would lose is taken from its start. */
static int64_t
gain_alone_ns (const Study *study, const double *lost_share, bool yields_to_communication)
{
  const MspKernelView *kernels = &study->kernels;
  MspIntervals blamed = { 0 };
  MspIntervals others = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    {
      if (kernels->kind[i] == MSP_KERNEL_COPY
          || (kernels->kind[i] == MSP_KERNEL_COMMUNICATION && !yields_to_communication)
          || kernels->start_ns[i] == MSP_NULL_I64 || kernels->dur_ns[i] <= 0)
        continue;

      int64_t lost_ns = llround (lost_share[i] * (double)kernels->dur_ns[i]);
      if (lost_ns > 0)
        msp_intervals_add (study->run, &blamed, kernels->start_ns[i], lost_ns);
      msp_intervals_add (study->run, &others, kernels->start_ns[i] + lost_ns,
                         kernels->dur_ns[i] - lost_ns);
    }
  msp_intervals_merge (&blamed);
  msp_intervals_merge (&others);

  MspIntervals lost = msp_intervals_subtract (study->run, &blamed, &others);
  int64_t gain_ns = gain_within_ns (study, &lost, PART_COMPUTE);

  msp_free (study->run, blamed.items);
  msp_free (study->run, others.items);
  msp_free (study->run, lost.items);
  return gain_ns;
}

int64_t
gain_of_kernels_ns (const Study *study, const bool *is_blamed)
{
  double *lost_share = MSP_NEW (study->run, double, study->kernels.count);

  for (int32_t i = 0; i < study->kernels.count; i++)
    lost_share[i] = is_blamed[i];
  return gain_alone_ns (study, lost_share, true);
}

int64_t
gain_of_kernel_shares_ns (const Study *study, const double *lost_share)
{
  return gain_alone_ns (study, lost_share, false);
}

static int64_t
gain_under_ns (const Study *study, const MspIntervals *spans, const MspIntervals *time, Part part)
{
  int64_t total_ns = MSP_NULL_I64;

  if (spans != NULL)
    {
      MspIntervals lost = msp_intervals_intersect (study->run, spans, time);

      return gain_within_ns (study, &lost, part);
    }
  for (int32_t i = 0; i < study->steps.count; i++)
    if (study_part_ns (study, i, part) != MSP_NULL_I64
        && !add_known_ns (&total_ns, study_part_ns (study, i, part)))
      break;
  return total_ns;
}

static int64_t
gain_of_communication_ns (const Study *study, const MspIntervals *spans)
{
  int64_t gain_ns = gain_under_ns (study, spans, &study->uncovered, PART_TRANSFER);
  int64_t wait_ns = known_ns (gain_under_ns (study, spans, &study->uncovered, PART_WAIT));

  if (gain_ns == MSP_NULL_I64)
    return gain_ns;
  if (spans == NULL)
    return gain_ns + wait_ns;
  return MSP_MIN (gain_ns + wait_ns, msp_intervals_overlap_ns (spans, &study->uncovered));
}

bool
gain_in_named_part (const Study *study, const char *name, const MspIntervals *spans,
                    int64_t *gain_ns)
{
  static const char *const names[PART_COUNT] = { "compute", "transfer", "wait", "copy", "idle" };
  const MspIntervals *const sets[PART_COUNT] = { &study->compute, &study->uncovered,
                                                 &study->uncovered, &study->copying, &study->idle };

  for (Part part = 0; part < PART_COUNT; part++)
    if (msp_equals (name, names[part]))
      {
        *gain_ns = gain_under_ns (study, spans, sets[part], part);
        return true;
      }
  for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
    if (msp_equals (name, msp_format (study->run, "idle_%s", cause_name (cause))))
      {
        *gain_ns = spans != NULL
                       ? gain_under_ns (study, spans, &study->idleness->time[cause], PART_IDLE)
                       : idleness_total_ns (study, cause);
        return true;
      }
  if (!msp_equals (name, "communication"))
    return false;
  *gain_ns = gain_of_communication_ns (study, spans);
  return true;
}
