#include "traffic.h"

#include "gain.h"
#include "source.h"

#include <math.h>

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "step", MSP_TYPE_I64 },
  { "name", MSP_TYPE_TEXT },
  { "transport", MSP_TYPE_TEXT },
  { "size_bytes", MSP_TYPE_I64, "bytes" },
  { "transit_us", MSP_TYPE_F64, "us" },
  { "elapsed_us", MSP_TYPE_F64, "us" },
  { "bandwidth_gbps", MSP_TYPE_F64, "GB/s" },
};

void
traffic_add (Traffic *sum, Traffic term)
{
  add_term (&sum->size_bytes, term.size_bytes);
  add_term (&sum->time_ns, term.time_ns);
}

double
traffic_gbps (Traffic traffic)
{
  return traffic.time_ns > 0 && traffic.size_bytes != MSP_NULL_I64
             ? (double)traffic.size_bytes / (double)traffic.time_ns
             : NAN;
}

Movements
movements_find (MspRun *run, const MspProfile *profile, const char *transport)
{
  MspTransferView transfers = msp_view_transfers (run, profile);
  Movements movements = { 0 };

  for (int32_t i = 0; i < transfers.count; i++)
    if (transfers.size_bytes[i] > 0 && transfers.transit_ns[i] >= 0
        && transfers.collective[i] != MSP_NO_ROW
        && msp_equals (msp_string (transfers.strings, transfers.transport[i]), transport))
      MSP_PUSH (run, &movements,
                (Movement){ transfers.collective[i], transport, transfers.size_bytes[i],
                            transfers.transit_ns[i] });
  return movements;
}

Traffic
movements_sum (const Movements *movements)
{
  Traffic sum = { 0 };

  for (size_t i = 0; i < movements->count; i++)
    traffic_add (&sum, (Traffic){ movements->items[i].size_bytes, movements->items[i].transit_ns });
  return sum;
}

double
movements_gbps (const Movements *movements)
{
  return traffic_gbps (movements_sum (movements));
}

MspCell
rounded_gbps (double gbps)
{
  return msp_real (round (gbps * 100) / 100);
}

MspInterval
movement_tail (const Study *study, const Movement *movement, int64_t dur_ns)
{
  int64_t start_ns = study->collectives.start_ns[movement->collective];
  int64_t elapsed_ns = study->collectives.dur_ns[movement->collective];

  if (start_ns == MSP_NULL_I64 || elapsed_ns == MSP_NULL_I64)
    return (MspInterval){ 0 };
  return (MspInterval){ start_ns + elapsed_ns - MSP_MIN (dur_ns, elapsed_ns),
                        start_ns + elapsed_ns };
}

int64_t
movements_gain_ns (const Study *study, const Movements *movements, double gbps)
{
  MspIntervals excess = { 0 };

  if (!(gbps > 0))
    return MSP_NULL_I64;
  for (size_t i = 0; i < movements->count; i++)
    {
      const Movement *movement = &movements->items[i];
      MspInterval transfer = movement_tail (study, movement, movement->transit_ns);
      double lost_share = 1 - (double)movement->size_bytes / gbps / (double)movement->transit_ns;

      if (lost_share > 0)
        msp_intervals_add (study->run, &excess, transfer.start_ns,
                           llround (lost_share * (double)(transfer.end_ns - transfer.start_ns)));
    }
  msp_intervals_merge (&excess);
  return gain_of_transfer_time_ns (study, &excess);
}

static int
compare_transits (const void *a, const void *b)
{
  return MSP_COMPARE (((const Movement *)b)->transit_ns, ((const Movement *)a)->transit_ns);
}

void
movements_list (Check *check, Movements *movements, const char *name)
{
  const Study *study = check->study;
  const MspCollectiveView *collectives = &study->collectives;
  MspTableWriter *table = MSP_ADD_TABLE (study->run, name, MSP_TABLE_IN_REPORT, columns);
  size_t limit = check_row_limit (check, movements->count);

  msp_sort (study->run, movements->items, movements->count, sizeof (Movement), compare_transits);
  for (size_t i = 0; i < movements->count; i++)
    {
      Movement *movement = &movements->items[i];
      int32_t row = movement->collective;

      check_mark_step (check, collectives->step_row[row]);
      if (i < limit)
        MSP_ADD_ROW (study->run, table, study_rank (study), msp_int32 (collectives->step[row]),
                     msp_pooled_text (collectives->strings, collectives->name[row]),
                     msp_text (movement->transport), msp_int (movement->size_bytes),
                     msp_us (movement->transit_ns), msp_us (collectives->dur_ns[row]),
                     msp_real (movements_gbps (&(Movements){ movement, 1 })));
    }
}

static int32_t
find_costliest_collective (const Movements *movements)
{
  const Movement *costliest = movements->items;

  for (size_t i = 1; i < movements->count; i++)
    if (movements->items[i].transit_ns > costliest->transit_ns)
      costliest = &movements->items[i];
  return costliest->collective;
}

MspCell
movements_worst (const Study *study, const Movements *movements)
{
  return msp_text (msp_string (study->collectives.strings,
                               study->collectives.name[find_costliest_collective (movements)]));
}

Advice
movements_advise (const Study *study, const Movements *movements, const char *table)
{
  int32_t kernel = study->collectives.kernel[find_costliest_collective (movements)];

  return (Advice){
    .gain_ns = MSP_NULL_I64,
    .source = kernel != MSP_NO_ROW ? source_of_kernel (study, kernel) : NULL,
    .table = table,
  };
}
