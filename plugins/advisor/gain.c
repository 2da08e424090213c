#include "gain.h"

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
      gain_ns = known_ns (gain_ns) + MSP_MIN (lost_ns, part_ns);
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

int64_t
gain_of_kernels_ns (const Study *study, const bool *is_blamed)
{
  const MspKernelView *kernels = &study->kernels;
  MspIntervals blamed = { 0 };
  MspIntervals others = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] != MSP_KERNEL_COPY)
      msp_intervals_add (study->run, is_blamed[i] ? &blamed : &others, kernels->start_ns[i],
                         kernels->dur_ns[i]);
  msp_intervals_merge (&blamed);
  msp_intervals_merge (&others);

  MspIntervals lost = msp_intervals_subtract (study->run, &blamed, &others);
  return gain_within_ns (study, &lost, PART_COMPUTE);
}
