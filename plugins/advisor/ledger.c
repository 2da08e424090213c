#include "ledger.h"

#include "accounts.h"

#include <math.h>
#include <string.h>

/* Cluster's table `early_arrivals`, which is in profile order. */
typedef struct {
  size_t count;
  size_t next;
  const int64_t *profile;
  const int64_t *start_ns;
  const int64_t *dur_ns;
} Arrivals;

static Arrivals
read_arrivals (MspRun *run)
{
  const MspTable *table =
      run->host->result_table (run, "cluster", MSP_FROM_REDUCE, "early_arrivals");

  if (table == NULL)
    return (Arrivals){ 0 };
  return (Arrivals){ msp_row_count (run, table), 0,
                     msp_column_values (run, table, "profile", MSP_TYPE_I64),
                     msp_column_values (run, table, "start_ns", MSP_TYPE_I64),
                     msp_column_values (run, table, "dur_ns", MSP_TYPE_I64) };
}

/* False if none of the profile's operations was matched. */
static bool
take_uncovered_waits (MspRun *run, Arrivals *arrivals, const MspProfile *profile,
                      MspIntervals *uncovered)
{
  MspIntervals waits = { 0 };

  for (; arrivals->next < arrivals->count && arrivals->profile[arrivals->next] <= profile->index;
       arrivals->next++)
    if (arrivals->profile[arrivals->next] == profile->index)
      msp_intervals_add (run, &waits, arrivals->start_ns[arrivals->next],
                         arrivals->dur_ns[arrivals->next]);
  if (arrivals->next == 0 || arrivals->profile[arrivals->next - 1] != profile->index)
    return false;

  MspKernelView kernels = msp_view_kernels (run, profile);
  MspIntervals compute = kernel_time (run, &kernels, MSP_KERNEL_COMPUTE);

  msp_intervals_merge (&waits);
  *uncovered = msp_intervals_subtract (run, &waits, &compute);
  msp_free (run, compute.items);
  msp_free (run, waits.items);
  return compute.count > 0;
}

static size_t
position_of (const char *name)
{
  size_t position = 0;

  while (strcmp (ledger_columns[position].name, name) != 0)
    position++;
  return position;
}

static void
split_transfer (MspCell *cells, int64_t wait_ns)
{
  MspCell *transfer = &cells[position_of ("transfer_us")];
  MspCell *wait = &cells[position_of ("wait_us")];

  if (wait->type != MSP_TYPE_NULL || transfer->type == MSP_TYPE_NULL)
    return;

  int64_t communication_ns = llround (transfer->as.real * 1e3);
  *wait = msp_us (MSP_MIN (wait_ns, communication_ns));
  *transfer = msp_us (communication_ns - MSP_MIN (wait_ns, communication_ns));
}

static void
copy_rows (MspRun *run, const MspProfile *profile, const MspTable *rows, Arrivals *arrivals,
           MspTableWriter *ledger)
{
  MspStepView steps = msp_view_steps (run, profile);
  MspIntervals waits = { 0 };
  bool knows_waits = take_uncovered_waits (run, arrivals, profile, &waits);
  MspCell *cells = MSP_NEW (run, MspCell, ledger_column_count);
  const void **values = MSP_NEW (run, const void *, ledger_column_count);

  for (size_t i = 0; i < ledger_column_count; i++)
    values[i] = msp_column_values (run, rows, ledger_columns[i].name, ledger_columns[i].type);
  for (int32_t row = 0; row < steps.count; row++)
    {
      for (size_t i = 0; i < ledger_column_count; i++)
        cells[i] = ledger_columns[i].type == MSP_TYPE_F64
                       ? msp_real (((const double *)values[i])[row])
                       : msp_int (((const int64_t *)values[i])[row]);
      if (knows_waits && steps.origin[row] == MSP_ORIGIN_COMPUTED)
        split_transfer (cells,
                        msp_intervals_cover_ns (&waits, steps.start_ns[row], steps.dur_ns[row]));
      run->host->add_row (ledger, cells, (uint32_t)ledger_column_count);
    }
  msp_free (run, waits.items);
}

void
ledger_report (MspRun *run)
{
  Arrivals arrivals = read_arrivals (run);
  MspTableWriter *ledger = NULL;

  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      const MspTable *rows = run->host->result_table (run, NULL, i, OWN_LEDGER_TABLE);

      if (rows == NULL)
        continue;
      if (ledger == NULL)
        ledger =
            msp_add_table (run, "ledger", MSP_TABLE_IN_REPORT, ledger_columns, ledger_column_count);
      copy_rows (run, run->host->profile (run, i), rows, &arrivals, ledger);
    }
}
