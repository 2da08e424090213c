#include "summary.h"

#include "files.h"
#include "partial.h"

#include <msprof/lib/index.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>

#include <math.h>

enum {
  PART_NAME,
  PART_SHAPES,
  PART_TYPE,
  PART_IS_ESTIMATE,
  PART_CALLS,
  PART_US,
  PART_FLOPS,
  PART_PEAK,
  PART_COLUMNS,
};

static const MspColumnSpec part_columns[PART_COLUMNS] = {
  { "name", MSP_TYPE_TEXT },        { "shapes", MSP_TYPE_TEXT }, { "data_type", MSP_TYPE_TEXT },
  { "is_estimate", MSP_TYPE_BOOL }, { "calls", MSP_TYPE_F64 },   { "time_us", MSP_TYPE_F64 },
  { "flops", MSP_TYPE_F64 },        { "peak", MSP_TYPE_F64 },
};

static const MspColumnSpec total_columns[] = {
  { "compute_us", MSP_TYPE_F64 },
  { "counted_us", MSP_TYPE_F64 },
};

static const MspColumnSpec rate_columns[] = {
  { "name", MSP_TYPE_TEXT },
  { "time_us", MSP_TYPE_F64, "us" },
  { "calls", MSP_TYPE_F64 },
  { "tflops", MSP_TYPE_F64, "TFLOP/s" },
  { "mfu", MSP_TYPE_F64, .style = MSP_STYLE_PERCENT },
  { "peak_tflops", MSP_TYPE_F64, "TFLOP/s" },
  { "flops_per_call", MSP_TYPE_F64 },
  { "is_estimate", MSP_TYPE_BOOL },
  { "data_type", MSP_TYPE_TEXT },
  { "input_shapes", MSP_TYPE_TEXT },
};

/* Figures are for one step. */
typedef struct {
  const char *name;
  const char *shapes;
  const char *data_type;
  bool is_estimate;
  double calls;
  double time_us;
  double flops;
  double peak_tflops;
} Rate;

typedef struct {
  MspRun *run;
  MspIndex index;
  MSP_VEC (Rate) rates;
  MspBuffer key;
} Rates;

static void
add_rate (Rates *self, const Rate *rate)
{
  self->key.length = 0;
  msp_append (self->run, &self->key, "%s\n%s\n%s\n%.0f %g", rate->name,
              rate->shapes != NULL ? rate->shapes : "", rate->data_type, rate->flops / rate->calls,
              rate->peak_tflops);

  size_t position = msp_index_add_text (self->run, &self->index, self->key.text);
  if (position == self->rates.count)
    {
      MSP_PUSH (self->run, &self->rates, *rate);
      return;
    }

  Rate *sum = &self->rates.items[position];
  sum->is_estimate |= rate->is_estimate;
  sum->calls += rate->calls;
  sum->time_us += rate->time_us;
  sum->flops += rate->flops;
}

static void
write_totals (const Modules *modules, const Works *works)
{
  const MspKernelView *kernels = &modules->kernels;
  double compute_ns = 0;
  double counted_ns = 0;

  for (int32_t i = 0; i < kernels->count; i++)
    if (modules->counts_kernel[i] && kernels->kind[i] == MSP_KERNEL_COMPUTE)
      {
        int32_t piece = works->piece_of_kernel[i];

        compute_ns += (double)kernels->dur_ns[i];
        if (piece != MSP_NO_ROW && !isnan (works->pieces.items[piece].count.flops))
          counted_ns += (double)kernels->dur_ns[i];
      }
  MSP_ADD_ROW (modules->run, MSP_ADD_TABLE (modules->run, "totals", 0, total_columns),
               msp_real (compute_ns / 1e3 / modules->step_count),
               msp_real (counted_ns / 1e3 / modules->step_count));
}

void
summary_write_partial (const Modules *modules, const Works *works)
{
  MspRun *run = modules->run;
  Rates rates = { run };
  MspTableWriter *table = MSP_ADD_TABLE (run, "parts", 0, part_columns);

  for (size_t i = 0; i < works->pieces.count; i++)
    {
      const Work *work = &works->pieces.items[i];

      if (work->is_in_step)
        add_rate (&rates,
                  &(Rate){ work->name, work->shapes, work->data_type, work->count.is_estimate, 1,
                           (double)work->dur_ns / 1e3, work->count.flops, work->peak_tflops });
    }
  for (size_t i = 0; i < rates.rates.count; i++)
    {
      const Rate *rate = &rates.rates.items[i];
      double steps = modules->step_count;

      MSP_ADD_ROW (run, table, msp_text (rate->name), msp_text (rate->shapes),
                   msp_text (rate->data_type), msp_bool (rate->is_estimate),
                   msp_real (rate->calls / steps), msp_real (rate->time_us / steps),
                   msp_real (rate->flops / steps), msp_real (rate->peak_tflops));
    }
  write_totals (modules, works);
}

static void
merge_part (Rates *rates, const Partial *part)
{
  for (size_t row = 0; row < part->row_count; row++)
    add_rate (rates,
              &(Rate){ partial_text (part, row, PART_NAME),
                       partial_cell (part, row, PART_SHAPES).as.text,
                       partial_text (part, row, PART_TYPE),
                       partial_cell (part, row, PART_IS_ESTIMATE).as.integer != 0,
                       partial_real (part, row, PART_CALLS), partial_real (part, row, PART_US),
                       partial_real (part, row, PART_FLOPS), partial_real (part, row, PART_PEAK) });
}

static double
tflops_of (const Rate *rate)
{
  return rate->flops / rate->time_us / 1e6;
}

static int
by_time (const void *a, const void *b)
{
  return MSP_COMPARE (((const Rate *)b)->time_us, ((const Rate *)a)->time_us);
}

static void
report_rates (const Rates *self, double profile_count)
{
  double limit = msp_number_at (msp_settings (self->run), "max_rows");
  MspTableWriter *table = MSP_ADD_TABLE (self->run, "rates", MSP_TABLE_IN_REPORT, rate_columns);

  for (size_t i = 0; i < self->rates.count && (double)i < limit; i++)
    {
      const Rate *rate = &self->rates.items[i];
      double mfu = tflops_of (rate) / rate->peak_tflops;

      MSP_ADD_ROW (
          self->run, table, msp_text (rate->name),
          msp_real (rounded (rate->time_us / profile_count, 3)),
          msp_real (rounded (rate->calls / profile_count, 3)),
          msp_real (rounded (tflops_of (rate), 3)), msp_real (mfu <= 1 ? rounded (mfu, 4) : NAN),
          msp_real (rounded (rate->peak_tflops, 2)), msp_real (round (rate->flops / rate->calls)),
          msp_bool (rate->is_estimate), msp_text (rate->data_type), msp_text (rate->shapes));
    }
}

/* What exceeds the peak is left out, since its count is wrong. */
static void
report_overall (const Rates *self, double counted_share)
{
  Rate sum = { 0 };
  double peak_flops = 0;
  const Rate *impossible = NULL;

  for (size_t i = 0; i < self->rates.count; i++)
    {
      const Rate *rate = &self->rates.items[i];

      if (tflops_of (rate) > rate->peak_tflops)
        impossible = impossible != NULL ? impossible : rate;
      else if (!isnan (rate->flops))
        {
          sum.flops += rate->flops;
          sum.time_us += rate->time_us;
          peak_flops += rate->peak_tflops * 1e6 * rate->time_us;
        }
    }
  if (impossible != NULL)
    msp_add_note (self->run, MSP_NOTE_WARNING, "operator_mfu.above-peak",
                  MSP_FIELDS ({ "name", msp_text (impossible->name) }));
  if (sum.time_us > 0)
    msp_add_finding (self->run,
                     (MspFinding){ .id = "operator_mfu.rate",
                                   .variant = isnan (peak_flops) ? "no-peak" : NULL,
                                   .table = "rates" },
                     MSP_FIELDS ({ "tflops", msp_real (rounded (tflops_of (&sum), 2)) },
                                 { "mfu", msp_real (sum.flops / peak_flops) },
                                 { "counted_share", msp_real (counted_share) }));
}

void
summary_report (MspRun *run)
{
  Rates rates = { run };
  double profile_count = 0;
  double compute_us = 0;
  double counted_us = 0;

  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      Partial part = partial_open (run, i, "parts", PART_COLUMNS);
      Partial totals = partial_open (run, i, "totals", MSP_N_ELEMENTS (total_columns));

      if (totals.row_count == 0)
        continue;
      merge_part (&rates, &part);
      profile_count++;
      compute_us += partial_real (&totals, 0, 0);
      counted_us += partial_real (&totals, 0, 1);
    }
  msp_sort (run, rates.rates.items, rates.rates.count, sizeof (Rate), by_time);
  report_rates (&rates, profile_count);
  report_overall (&rates, counted_us / compute_us);
}
