#include "bill.h"

#include "gain.h"
#include "source.h"
#include "tensors.h"

#include <math.h>

Bill
bill_open (Check *check)
{
  return (Bill){ check, device_of (check->study) };
}

void
bill_add (Bill *self, int32_t kernel, double lost_share)
{
  const Study *study = self->check->study;
  const MspKernelView *kernels = &study->kernels;
  int32_t number = self->device->group_of[kernel];

  if (self->charges == NULL)
    {
      self->lost_share = MSP_NEW (study->run, double, kernels->count);
      self->charges = MSP_NEW (study->run, Charge, self->device->groups.count);
    }

  Charge *charge = &self->charges[number];

  self->lost_share[kernel] = fmin (fmax (lost_share, 0), 1);
  charge->lost_ns += self->lost_share[kernel] * (double)kernels->dur_ns[kernel];
  msp_tally_add (&charge->tally, kernels->dur_ns[kernel]);
  msp_tally_add (&self->tally, kernels->dur_ns[kernel]);
  check_mark_step (self->check, kernels->step_row[kernel]);
}

static int
compare_charges (const void *left, const void *right)
{
  const Charge *a = left;
  const Charge *b = right;

  return a->lost_ns != b->lost_ns ? MSP_COMPARE (b->lost_ns, a->lost_ns)
                                  : MSP_COMPARE (b->tally.total_ns, a->tally.total_ns);
}

void
bill_close (Bill *self)
{
  for (size_t i = 0; i < self->device->groups.count && self->charges != NULL; i++)
    if (self->charges[i].tally.count > 0)
      {
        self->charges[i].number = (int32_t)i;
        self->charges[i].group = &self->device->groups.items[i];
        self->charges[self->charge_count++] = self->charges[i];
      }
  msp_sort (self->check->study->run, self->charges, self->charge_count, sizeof (Charge),
            compare_charges);
}

void
bill_clear (Bill *self)
{
  msp_free (self->check->study->run, self->lost_share);
  msp_free (self->check->study->run, self->charges);
  *self = (Bill){ 0 };
}

void
bill_add_row (const Bill *self, MspTableWriter *table, const Charge *charge, const MspCell *more,
              uint32_t n_more)
{
  const Study *study = self->check->study;
  const MspStrings *strings = study->kernels.strings;
  const KernelKind *kind = &charge->group->kind;
  const MspCell own[] = {
    study_rank (study),
    msp_pooled_text (strings, kind->name),
    msp_pooled_text (strings, kind->type),
    msp_pooled_text (strings, kind->input_shapes),
    msp_pooled_text (strings, kind->input_types),
    msp_int (charge->tally.count),
    msp_us (charge->tally.total_ns),
    msp_us (llround (charge->lost_ns)),
  };
  uint32_t n_own = MSP_N_ELEMENTS (own);
  MspCell *cells = MSP_NEW (study->run, MspCell, n_own + n_more);

  for (uint32_t i = 0; i < n_own + n_more; i++)
    cells[i] = i < n_own ? own[i] : more[i - n_own];
  study->run->host->add_row (table, cells, n_own + n_more);
}

Advice
bill_advise (const Bill *self, const char *table)
{
  const Study *study = self->check->study;

  return (Advice){
    .gain_ns = gain_of_kernel_shares_ns (study, self->lost_share),
    .severity = MSP_SEVERITY_LOW,
    .source = source_of_kernel (study, self->charges[0].group->longest),
    .table = table,
  };
}

void
bill_report (const Bill *self, Advice advice, const MspField *evidence, uint32_t n_evidence)
{
  const Study *study = self->check->study;
  const Charge *worst = &self->charges[0];
  const KernelKind *kind = &worst->group->kind;
  const MspField own[] = {
    { "kernels", msp_int (self->tally.count) },
    { "time_us", msp_us (self->tally.total_ns) },
    { "per_step_us", study_per_step_us (study, self->tally.total_ns) },
    { "kernel_share",
      msp_real ((double)self->tally.total_ns / (double)self->device->all_kernels_ns) },
    { "worst", msp_text (study_text (study, kind->type)) },
    { "worst_shapes", msp_text (tensors_abridge (study, kind->input_shapes)) },
    { "worst_per_step_us", study_per_step_us (study, worst->tally.total_ns) },
  };
  uint32_t n_own = MSP_N_ELEMENTS (own);
  MspField *fields = MSP_NEW (study->run, MspField, n_own + n_evidence);

  for (uint32_t i = 0; i < n_own + n_evidence; i++)
    fields[i] = i < n_own ? own[i] : evidence[i - n_own];
  check_report (self->check, advice, fields, n_own + n_evidence);
}
