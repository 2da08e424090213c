/* Each rank's bandwidth in each step, by transport. */
#include "device/traffic.h"
#include "job.h"

#include <math.h>

typedef struct {
  const Member *member;
  Traffic sum;
  double gbps;
} Rate;

typedef MSP_VEC (Rate) Rates;

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "step", MSP_TYPE_I64 },
  { "transport", MSP_TYPE_TEXT },
  { "size_bytes", MSP_TYPE_I64, "bytes" },
  { "transit_us", MSP_TYPE_F64, "us" },
  { "bandwidth_gbps", MSP_TYPE_F64, "GB/s" },
};

static Rate
measure_member (MspRun *run, const Member *member, const char *transport, MspTableWriter **table)
{
  MspCollectiveView collectives = msp_view_collectives (run, member->profile);
  Movements movements = movements_find (run, member->profile, transport);
  Traffic *of_step = MSP_NEW (run, Traffic, member->steps.count);
  Rate rate = { member };

  for (size_t i = 0; i < movements.count; i++)
    {
      const Movement *movement = &movements.items[i];
      int32_t step_row = collectives.step_row[movement->collective];

      if (step_row != MSP_NO_ROW)
        traffic_add (&of_step[step_row], (Traffic){ movement->size_bytes, movement->transit_ns });
    }
  for (int32_t i = 0; i < member->steps.count; i++)
    {
      if (of_step[i].size_bytes == 0)
        continue;
      if (*table == NULL)
        *table = MSP_ADD_TABLE (run, "rank_bandwidth", MSP_TABLE_IN_REPORT, columns);
      MSP_ADD_ROW (run, *table, msp_int32 (member->profile->rank),
                   msp_int32 (member->steps.step[i]), msp_text (transport),
                   msp_int (of_step[i].size_bytes), msp_us (of_step[i].time_ns),
                   msp_real (traffic_gbps (of_step[i])));
      traffic_add (&rate.sum, of_step[i]);
    }
  msp_free (run, of_step);
  msp_free (run, movements.items);
  rate.gbps = traffic_gbps (rate.sum);
  return rate;
}

/* The matrix names the link, and every link but RDMA's is driven by SDMA. */
static bool
has_slow_link (const Job *job, const char *transport)
{
  const MspTable *table = job_cluster_table (job, "slow_links");
  const MspTextId *links = msp_column_values (job->run, table, "transport", MSP_TYPE_TEXT);

  for (size_t i = 0; links != NULL && i < msp_row_count (job->run, table); i++)
    if (msp_equals (msp_string (job->run->host->strings (table), links[i]), "RDMA")
        == msp_equals (transport, "RDMA"))
      return true;
  return false;
}

static int
compare_rates (const void *a, const void *b)
{
  return MSP_COMPARE (((const Rate *)a)->gbps, ((const Rate *)b)->gbps);
}

static void
report (const Job *job, Check *check, const char *transport, const Rates *rates)
{
  const Rate *slowest = rates->items;
  double highest_gbps = rates->items[rates->count - 1].gbps;
  double excess_ns = (double)slowest->sum.time_ns
                     - (double)slowest->sum.size_bytes / rates->items[rates->count / 2].gbps;
  double mean_gbps = 0;
  Ids ranks = { 0 };
  MspFinding finding = {
    .subject = transport,
    .variant = has_slow_link (job, transport) ? "slow" : NULL,
    .table = "rank_bandwidth",
  };

  for (size_t i = 0; i < rates->count; i++)
    {
      mean_gbps += rates->items[i].gbps / (double)rates->count;
      ids_add (job->run, &ranks, rates->items[i].member->profile->rank);
    }
  job_report (check, finding, &ranks, NULL,
              MSP_FIELDS ({ "transport", msp_text (transport) },
                          { "mean_gbps", rounded_gbps (mean_gbps) },
                          { "lowest_gbps", rounded_gbps (slowest->gbps) },
                          { "highest_gbps", rounded_gbps (highest_gbps) },
                          { "gap_gbps", rounded_gbps (highest_gbps - slowest->gbps) },
                          { "lowest_rank", member_label (slowest->member) },
                          { "excess_transit_us",
                            msp_us (llround (excess_ns / slowest->member->steps.count)) }));
}

bool
check_slow_link (const Job *job, Check *check)
{
  static const char *const transports[] = { "SDMA", "RDMA" };
  MspTableWriter *table = NULL;

  for (size_t k = 0; k < MSP_N_ELEMENTS (transports); k++)
    {
      Rates rates = { 0 };

      for (size_t i = 0; i < job->members.count; i++)
        {
          Rate rate = measure_member (job->run, &job->members.items[i], transports[k], &table);

          if (rate.gbps > 0)
            MSP_PUSH (job->run, &rates, rate);
        }
      msp_sort (job->run, rates.items, rates.count, sizeof (Rate), compare_rates);
      if (rates.count > 0)
        report (job, check, transports[k], &rates);
    }
  return table != NULL;
}
