/* SDMA transfers that are slow while a matmul competes with them for memory bandwidth. */
#include "chip.h"
#include "device/rules.h"
#include "names.h"
#include "traffic.h"

static MspIntervals
find_rival_time (Check *check)
{
  const Study *study = check->study;
  const MspKernelView *kernels = &study->kernels;
  NameFilter names = name_filter_new (study, check_list (check, "kernels"));
  MspIntervals time = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == MSP_KERNEL_COMPUTE && name_filter_accepts (&names, kernels->name[i]))
      msp_intervals_add (study->run, &time, kernels->start_ns[i], kernels->dur_ns[i]);
  msp_intervals_merge (&time);
  return time;
}

/* Small messages are slow by themselves. So is everything on a slow link, which is why transfers
 * that run alone and are as slow clear the matmuls. */
void
check_bandwidth_contention (Check *check)
{
  const Study *study = check->study;
  Movements all = movements_find (study->run, study->profile, "SDMA");
  MspIntervals rivals = find_rival_time (check);
  double min_bytes = check_number (check, "min_size_bytes");
  double min_gbps = check_number (check, "min_link_share") * chip_link_gbps (study->run, "SDMA");
  Movements contended = { 0 };
  Movements alone = { 0 };

  for (Movement *movement = all.items; movement < all.items + all.count; movement++)
    {
      MspInterval tail = movement_tail (study, movement, movement->transit_ns);

      if ((double)movement->size_bytes < min_bytes)
        continue;
      if (msp_intervals_cover_ns (&rivals, tail.start_ns, tail.end_ns - tail.start_ns) == 0)
        MSP_PUSH (study->run, &alone, *movement);
      else if (movements_gbps (&(Movements){ movement, 1 }) < min_gbps)
        MSP_PUSH (study->run, &contended, *movement);
    }
  if (contended.count == 0 || movements_gbps (&alone) < min_gbps)
    return;
  movements_list (check, &contended, "contended_collectives");

  Advice advice = movements_advise (study, &contended, "contended_collectives");
  advice.severity = MSP_SEVERITY_LOW;
  check_report (check, advice,
                MSP_FIELDS ({ "operators", msp_int ((int64_t)contended.count) },
                            { "worst", movements_worst (study, &contended) },
                            { "transit_us", msp_us (movements_sum (&contended).time_ns) },
                            { "bandwidth_gbps", rounded_gbps (movements_gbps (&contended)) },
                            { "alone_gbps", rounded_gbps (movements_gbps (&alone)) },
                            { "expected_gbps", rounded_gbps (min_gbps) }));
}
