/* RDMA transfers that last as long as the network card waits before it sends a lost packet again.
 */
#include "chip.h"
#include "device/rules.h"
#include "traffic.h"

/* The other ranks of the group wait for this one, so its own figures suffice. */
void
check_retransmission (Check *check)
{
  const Study *study = check->study;
  Movements all = movements_find (study->run, study->profile, "RDMA");
  double timeout_ns = check_number (check, "timeout_us") * 1e3;
  double usual_gbps = chip_link_gbps (study->run, "RDMA");
  Movements stalled = { 0 };

  for (const Movement *movement = all.items; movement < all.items + all.count; movement++)
    {
      /* A huge message takes that long on a sound link. */
      bool is_huge = (double)movement->size_bytes / usual_gbps > (double)movement->transit_ns / 2;

      if ((double)movement->transit_ns > timeout_ns && !is_huge
          && (double)study->collectives.dur_ns[movement->collective] >= timeout_ns)
        MSP_PUSH (study->run, &stalled, *movement);
    }
  if (stalled.count == 0)
    return;
  movements_list (check, &stalled, "retransmissions");

  Advice advice = {
    .gain_ns = movements_gain_ns (study, &stalled, usual_gbps),
    .severity = MSP_SEVERITY_HIGH,
    .table = "retransmissions",
  };

  check_report (check, advice,
                MSP_FIELDS ({ "operators", msp_int ((int64_t)stalled.count) },
                            { "worst", movements_worst (study, &stalled) },
                            { "worst_us", msp_us (stalled.items[0].transit_ns) },
                            { "worst_bytes", msp_int (stalled.items[0].size_bytes) },
                            { "bandwidth_gbps", msp_real (movements_gbps (&stalled)) }));
}
