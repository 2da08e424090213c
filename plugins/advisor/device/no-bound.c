/* Kernels that keep none of their pipes busy. */
#include "bill.h"
#include "device/rules.h"
#include "headroom.h"

static const MspColumnSpec columns[] = {
  CHARGE_COLUMNS,
  { "pipe", MSP_TYPE_TEXT },
  { "pipe_ratio", MSP_TYPE_F64 },
};

/* The fixpipe only drains the cube's results, so it does not count as a bound. */
static Pipes
bounding_pipes (const Pipes *all)
{
  Pipes pipes = *all;

  pipes.ratio[PIPE_FIXPIPE] = 0;
  return pipes;
}

static void
emit_table (const Bill *bill)
{
  MspRun *run = bill->check->study->run;
  MspTableWriter *table = MSP_ADD_TABLE (run, "unbound_kernels", MSP_TABLE_IN_REPORT, columns);
  const Charge *end = bill->charges + check_row_limit (bill->check, bill->charge_count);

  for (const Charge *charge = bill->charges; charge < end; charge++)
    {
      Pipes pipes = bounding_pipes (&charge->group->pipes);
      Pipe busiest = pipes_busiest (&pipes);

      BILL_ADD_ROW (bill, table, charge, msp_text (pipe_name (busiest)),
                    msp_real (pipes.ratio[busiest]));
    }
}

/* A short kernel is mostly start-up, which no tuning removes. The time of those that another rule
 * judges is claimed there, or their sum would lead the findings. */
void
check_no_bound (Check *check)
{
  const Study *study = check->study;
  const MspKernelView *kernels = &study->kernels;
  const bool *is_claimed = headroom_claims (check);
  double bound_ratio = check_number (check, "bound_ratio");
  double min_ns = check_number (check, "min_kernel_us") * 1e3;
  Bill bill = bill_open (check);

  for (int32_t i = 0; i < kernels->count; i++)
    {
      Pipes pipes = bounding_pipes (&bill.device->pipes[i]);
      double ratio = pipes.ratio[pipes_busiest (&pipes)];

      if (ratio == 0 || ratio > bound_ratio || device_core_work (bill.device, i) == NULL)
        continue;

      bool is_tunable =
          (double)kernels->dur_ns[i] > min_ns && !is_claimed[bill.device->group_of[i]];
      bill_add (&bill, i, is_tunable ? 1 - ratio / bound_ratio : 0);
    }
  if (bill.tally.count == 0 || !((double)bill.tally.max_ns > min_ns))
    return;
  bill_close (&bill);
  emit_table (&bill);

  Advice advice = bill_advise (&bill, "unbound_kernels");
  advice.variant = bill.charges[0].lost_ns == 0 ? "claimed" : NULL;
  bill_report (&bill, advice, MSP_FIELDS ({ "bound_share", msp_real (bound_ratio) }));
  bill_clear (&bill);
}
