/* Many collectives whose messages are too small to reach the link's bandwidth. */
#include "chip.h"
#include "device/rules.h"
#include "traffic.h"

#include <math.h>

typedef struct {
  const char *transport;
  double small_bytes;
  Movements small;
  Movements large;
} Sizes;

static Sizes
sort_by_size (Check *check, const MspValue *limit)
{
  const Study *study = check->study;
  Movements all = movements_find (study->run, study->profile, limit->key);
  Sizes sizes = { limit->key, limit->number };

  for (size_t i = 0; i < all.count; i++)
    {
      Movements *side =
          (double)all.items[i].size_bytes < limit->number ? &sizes.small : &sizes.large;

      MSP_PUSH (study->run, side, all.items[i]);
    }
  return sizes;
}

static double
small_share (const Sizes *sizes)
{
  return (double)sizes->small.count / (double)(sizes->small.count + sizes->large.count);
}

static void
report (Check *check, const Sizes *sizes)
{
  const Study *study = check->study;
  double large_gbps = sizes->large.count > 0 ? movements_gbps (&sizes->large)
                                             : chip_link_gbps (study->run, sizes->transport);
  int64_t transit_ns = movements_sum (&sizes->small).time_ns;
  Advice advice = movements_advise (study, &sizes->small, "small_packets");

  for (size_t i = 0; i < sizes->small.count; i++)
    check_mark_step (check, study->collectives.step_row[sizes->small.items[i].collective]);
  advice.subject = sizes->transport;
  advice.gain_ns = movements_gain_ns (study, &sizes->small, large_gbps);
  advice.severity = MSP_MIN (check_severity (check, study_share (study, transit_ns)),
                             (MspSeverity)MSP_SEVERITY_LOW);
  check_report (
      check, advice,
      MSP_FIELDS ({ "transport", msp_text (sizes->transport) },
                  { "small", msp_int ((int64_t)sizes->small.count) },
                  { "total", msp_int ((int64_t)(sizes->small.count + sizes->large.count)) },
                  { "small_share", msp_real (small_share (sizes)) },
                  { "limit_bytes", msp_int (llround (sizes->small_bytes)) },
                  { "small_us", msp_us (transit_ns) },
                  { "per_step_us", study_per_step_us (study, transit_ns) }));
}

void
check_packet (Check *check)
{
  MspRun *run = check->study->run;
  const MspValue *limits = check_map (check, "small_bytes");
  double max_share = check_number (check, "max_small_share");
  Movements listed = { 0 };

  for (uint32_t i = 0; i < limits->n_items; i++)
    {
      Sizes sizes = sort_by_size (check, limits->items[i]);

      if (sizes.small.count == 0 || small_share (&sizes) <= max_share)
        continue;
      report (check, &sizes);
      for (size_t k = 0; k < sizes.small.count; k++)
        MSP_PUSH (run, &listed, sizes.small.items[k]);
    }
  if (listed.count > 0)
    movements_list (check, &listed, "small_packets");
}
