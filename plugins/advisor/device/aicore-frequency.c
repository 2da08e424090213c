/* Kernels that ran while the AI Core's clock was below its nominal rate. */
#include "bill.h"
#include "chip.h"
#include "device/rules.h"

#include <math.h>

typedef struct {
  double sum_mhz;
  double lowest_mhz;
  double highest_mhz;
  int64_t count;
} Rates;

static const MspColumnSpec columns[] = {
  CHARGE_COLUMNS,
  { "drop_share", MSP_TYPE_F64 },
  { "mean_mhz", MSP_TYPE_F64, "MHz" },
  { "highest_mhz", MSP_TYPE_F64, "MHz" },
  { "lowest_mhz", MSP_TYPE_F64, "MHz" },
};

static void
add_rate (Rates *rates, double mhz)
{
  rates->lowest_mhz = rates->count > 0 ? fmin (rates->lowest_mhz, mhz) : mhz;
  rates->highest_mhz = fmax (rates->highest_mhz, mhz);
  rates->sum_mhz += mhz;
  rates->count++;
}

static double
mean_mhz (const Rates *rates)
{
  return rates->sum_mhz / (double)rates->count;
}

/* The lowest rate that each kernel saw; 0 before the first sample and off the AI Core. */
static double *
measure_kernels (const Study *study, const Clock *clock)
{
  const MspKernelView *kernels = &study->kernels;
  const Device *device = device_of (study);
  const ClockSample *sample = clock->samples.items;
  const ClockSample *end = sample + clock->samples.count;
  double *mhz = MSP_NEW (study->run, double, kernels->count);

  for (int32_t i = 0; i < kernels->count && kernels->start_ns[i] != MSP_NULL_I64; i++)
    {
      if (device_core_work (device, i) == NULL || kernels->start_ns[i] < sample->start_ns)
        continue;
      while (sample + 1 < end && sample[1].start_ns <= kernels->start_ns[i])
        sample++;
      mhz[i] = sample->mhz;
      for (const ClockSample *next = sample + 1;
           next < end && next->start_ns - kernels->start_ns[i] < kernels->dur_ns[i]; next++)
        mhz[i] = fmin (mhz[i], next->mhz);
    }
  return mhz;
}

/* A call is judged by itself, since a mean over many steps would hide a few slow ones. */
void
check_aicore_frequency (Check *check)
{
  const Study *study = check->study;
  Clock clock = chip_clock (study);
  double max_mhz = clock.nominal_mhz * (1 - check_number (check, "min_drop_share"));

  if (!(clock.lowest_mhz <= max_mhz))
    return;

  const double *mhz = measure_kernels (study, &clock);
  Bill bill = bill_open (check);
  Rates *of_group = MSP_NEW (study->run, Rates, bill.device->groups.count);
  Rates all = { 0 };

  for (int32_t i = 0; i < study->kernels.count; i++)
    if (mhz[i] > 0 && mhz[i] <= max_mhz)
      {
        bill_add (&bill, i, 1 - mhz[i] / clock.nominal_mhz);
        add_rate (&of_group[bill.device->group_of[i]], mhz[i]);
        add_rate (&all, mhz[i]);
      }
  if (all.count == 0)
    return;
  bill_close (&bill);

  MspTableWriter *table =
      MSP_ADD_TABLE (study->run, "slowed_kernels", MSP_TABLE_IN_REPORT, columns);
  const Charge *end = bill.charges + check_row_limit (check, bill.charge_count);
  for (const Charge *charge = bill.charges; charge < end; charge++)
    {
      const Rates *rates = &of_group[charge->number];

      BILL_ADD_ROW (&bill, table, charge, msp_real (1 - mean_mhz (rates) / clock.nominal_mhz),
                    msp_real (mean_mhz (rates)), msp_real (rates->highest_mhz),
                    msp_real (rates->lowest_mhz));
    }

  Advice advice = bill_advise (&bill, "slowed_kernels");
  advice.source = NULL; /* the card is at fault, not the code */
  bill_report (&bill, advice,
               MSP_FIELDS ({ "nominal_mhz", msp_int (llround (clock.nominal_mhz)) },
                           { "mean_mhz", msp_int (llround (mean_mhz (&all))) },
                           { "lowest_mhz", msp_int (llround (all.lowest_mhz)) },
                           { "drop_share", msp_real (1 - mean_mhz (&all) / clock.nominal_mhz) }));
}
