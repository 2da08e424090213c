#include "trial.h"

#include <math.h>

static double
replay_with_proven (const Trial *self, const Change *change)
{
  Change both = change_new (self->inquiry);

  change_add (self->inquiry, &both, &self->proven);
  change_add (self->inquiry, &both, change);

  double gain_ns = replay (self->inquiry, &both).gain_ns;
  change_free (self->inquiry, &both);
  return gain_ns;
}

Outcome
trial_weigh (const Trial *self, const Change *change)
{
  double least_ns = fmax (self->inquiry->settings.min_share * self->inquiry->step_ns, 1);
  Outcome outcome = replay (self->inquiry, change);

  if (outcome.gain_ns < least_ns
      || (self->proven_ns > 0
          && replay_with_proven (self, change) - self->proven_ns
                 < fmax (least_ns, outcome.gain_ns / 4)))
    outcome.gain_ns = 0;
  return outcome;
}

void
trial_accept (Trial *self, const Change *change)
{
  change_add (self->inquiry, &self->proven, change);
  self->proven_ns = replay (self->inquiry, &self->proven).gain_ns;
}

void
draft_add (const Trial *trial, Draft *self, const MspField *fields, uint32_t n_fields)
{
  for (uint32_t i = 0; i < n_fields; i++)
    MSP_PUSH (trial->inquiry->run, &self->evidence, fields[i]);
}

void
draft_say (const Trial *trial, Draft *self, const char *id)
{
  MspRun *run = trial->inquiry->run;
  const char *text =
      run->host->text (run, id, self->evidence.items, (uint32_t)self->evidence.count);

  msp_append_item (run, &self->remedy, " ", text != NULL ? text : id);
}

void
draft_report (const Trial *trial, Draft *self, double gain_ns)
{
  const Inquiry *inquiry = trial->inquiry;
  double share = gain_ns / inquiry->step_ns;

  draft_add (trial, self,
             MSP_FIELDS ({ "step_count", msp_int ((int64_t)inquiry->step_ids.count) },
                         { "step_share", msp_real (share) }));
  self->finding.severity =
      share >= inquiry->settings.medium_share ? MSP_SEVERITY_MEDIUM : MSP_SEVERITY_LOW;
  if (share >= inquiry->settings.high_share && !self->is_doubtful)
    self->finding.severity = MSP_SEVERITY_HIGH;
  self->finding.recoverable_us = msp_real (round (gain_ns) / 1e3);
  self->finding.remedy = self->remedy.text;
  msp_add_finding (inquiry->run, self->finding, self->evidence.items,
                   (uint32_t)self->evidence.count);
}
