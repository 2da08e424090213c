/* All times here are gains: how much earlier than recorded something happens. They need no common
 * clock, and with nothing changed they are all 0. */
#include "replay.h"

#include <math.h>

typedef struct {
  size_t next_event;
  double gain_ns;
  double cut_ns;       /* own time taken out so far */
  double step_gain_ns; /* at the end of its latest step */
  int32_t step_count;
  bool is_tied; /* it has met another rank */
} Runner;

typedef struct {
  const Inquiry *inquiry;
  const Change *change;
  Runner *runners;
  double *ready_ns; /* for each operation, with its slack; NaN until then, like the next */
  double *end_ns;
  double *slot_gain_ns;  /* for each node and step: what that step gained */
  double *group_best_ns; /* the largest gain of any meeting so far, in each group and in all */
  double best_ns;
  double *replica_best_ns; /* the same in each copy of the model; see replica_of () */
} Race;

Change
change_new (const Inquiry *inquiry)
{
  MspRun *run = inquiry->run;

  return (Change){ MSP_NEW (run, double, inquiry->slot_count),
                   MSP_NEW (run, double, inquiry->slot_count),
                   MSP_NEW (run, double, (size_t)inquiry->layout->node_count),
                   MSP_NEW (run, double, inquiry->matching->meetings.count),
                   MSP_NEW (run, Punctuality, inquiry->absentees.count) };
}

void
change_free (const Inquiry *inquiry, Change *self)
{
  msp_free (inquiry->run, self->compute_cut);
  msp_free (inquiry->run, self->idle_cut);
  msp_free (inquiry->run, self->head_start_ns);
  msp_free (inquiry->run, self->transfer_cut);
  msp_free (inquiry->run, self->punctuality);
}

static void
add_shares (double *shares, const double *more, size_t count)
{
  for (size_t i = 0; i < count; i++)
    shares[i] += more[i] * (1 - shares[i]);
}

void
change_add (const Inquiry *inquiry, Change *self, const Change *other)
{
  add_shares (self->compute_cut, other->compute_cut, inquiry->slot_count);
  add_shares (self->idle_cut, other->idle_cut, inquiry->slot_count);
  add_shares (self->transfer_cut, other->transfer_cut, inquiry->matching->meetings.count);
  for (int32_t i = 0; i < inquiry->layout->node_count; i++)
    self->head_start_ns[i] += other->head_start_ns[i];
  for (size_t i = 0; i < inquiry->absentees.count; i++)
    self->punctuality[i] = MSP_MAX (self->punctuality[i], other->punctuality[i]);
  self->has_runaway |= other->has_runaway;
}

static void
pass_event (Race *self, int32_t node)
{
  const Track *track = &self->inquiry->tracks[node];
  Runner *runner = &self->runners[node];
  const EventRecord *event = &track->events[runner->next_event++];
  int64_t operation = self->inquiry->matching->first_of_node[node] + event->operation;
  size_t slot = track->first_slot + (size_t)event->step_row;

  if (event->step_row != MSP_NO_ROW)
    {
      double cut_ns = (double)event->compute_ns * self->change->compute_cut[slot]
                      + (double)event->idle_ns * self->change->idle_cut[slot];

      runner->gain_ns += cut_ns;
      runner->cut_ns += cut_ns;
    }
  if (event->kind == EVENT_READY)
    self->ready_ns[operation] = runner->gain_ns + (double)event->slack_ns;
  else if (event->kind == EVENT_NEED && !isnan (self->end_ns[operation]))
    runner->gain_ns = fmin (runner->gain_ns + (double)event->blocked_ns,
                            self->end_ns[operation] + (double)event->slack_ns);
  else if (event->kind == EVENT_STEP_END)
    {
      self->slot_gain_ns[slot] = runner->gain_ns - runner->step_gain_ns;
      runner->step_gain_ns = runner->gain_ns;
      runner->step_count++;
    }
}

static double
start_gain_ns (Race *self, int32_t number)
{
  const Operation *op = &self->inquiry->matching->operations[number];
  const Track *track = &self->inquiry->tracks[op->node];
  const OperationRecord *record = &track->operations[op->row];

  while (isnan (self->ready_ns[number]) && self->runners[op->node].next_event < track->event_count)
    pass_event (self, op->node);
  if (record->previous == MSP_NO_ROW)
    return self->ready_ns[number];
  return fmin (self->ready_ns[number],
               self->end_ns[number - op->row + record->previous] + (double)record->gap_ns);
}

/* Where the layout is not recorded, all ranks pass for one copy of the model. */
static size_t
replica_of (const Layout *layout, int32_t node)
{
  return (size_t)MSP_MAX (layout->nodes[node].dp_index, 0);
}

static void
spread_gain (Race *self, int32_t node, double gain_ns)
{
  double *replica_ns = &self->replica_best_ns[replica_of (self->inquiry->layout, node)];

  *replica_ns = fmax (*replica_ns, gain_ns);
  self->best_ns = fmax (self->best_ns, gain_ns);
}

/* An absent rank may have been held up where we cannot see, so it is taken to gain as much as any
 * rank has; in a send or receive, as any of its own copy of the model, since the copies meet only
 * in collectives. A rank that nobody waits for takes its pipeline's bubble with it, and that gain
 * must not pass to other pipelines at all. */
static double
guest_gain_ns (const Race *self, const Operation *lead, const Guest *guest)
{
  const Change *change = self->change;
  Punctuality punctuality =
      guest->absentee != UNSEEN ? change->punctuality[guest->absentee] : PUNCTUAL_NOWHERE;

  /* Waiting to receive from it is the bubble, but it should have been ready for a send. */
  bool is_own_lateness = group_is_tensor (&self->inquiry->layout->groups.items[lead->group])
                         || msp_equals (lead->type, "send");

  if (punctuality == PUNCTUAL_EVERYWHERE
      || (punctuality == PUNCTUAL_IN_TENSOR_GROUP && is_own_lateness)
      || (guest->is_relayed && !lead->is_p2p && change->has_runaway))
    return INFINITY;
  if (!lead->is_p2p)
    return self->best_ns;
  if (!change->has_runaway)
    return self->replica_best_ns[replica_of (self->inquiry->layout, lead->node)];
  return fmax (self->group_best_ns[lead->group], self->runners[lead->node].step_gain_ns);
}

static void
hold_meeting (Race *self, int32_t number)
{
  const Inquiry *inquiry = self->inquiry;
  const Meeting *meeting = &inquiry->matching->meetings.items[number];
  const Attendance *attendance = &inquiry->attendance[number];
  const int32_t *members = &inquiry->matching->members.items[meeting->first];
  const Operation *lead = inquiry_lead (inquiry, (size_t)number);
  double transfer_ns = (double)attendance->transfer_ns * (1 - self->change->transfer_cut[number]);
  double gain_ns = INFINITY;
  /* Tensor-parallel peers do the same work, and a guest that nothing names is a mere guess. */
  bool shares_gain = attendance->guest_count > 0
                     && (group_is_tensor (&inquiry->layout->groups.items[lead->group])
                         || inquiry->guests.items[attendance->first_guest].absentee == UNSEEN);

  for (int32_t i = 0; i < meeting->count; i++)
    {
      double start_ns = start_gain_ns (self, members[i]);

      gain_ns = fmin (gain_ns, start_ns + (double)inquiry->early_ns[members[i]]);
      if (shares_gain)
        spread_gain (self, inquiry->matching->operations[members[i]].node, start_ns);
    }
  for (int32_t i = 0; i < attendance->guest_count; i++)
    {
      const Guest *guest = &inquiry->guests.items[attendance->first_guest + i];

      gain_ns = fmin (gain_ns, guest_gain_ns (self, lead, guest) + (double)guest->early_ns);
    }

  for (int32_t i = 0; i < meeting->count; i++)
    {
      const Operation *op = &inquiry->matching->operations[members[i]];
      double stay_ns = (double)(op->dur_ns - inquiry->early_ns[members[i]]);

      /* One that left before the last came, as a broadcast's root may, waited for nobody. */
      self->end_ns[members[i]] = stay_ns < 0 ? fmax (gain_ns, start_gain_ns (self, members[i]))
                                             : gain_ns + fmax (stay_ns - transfer_ns, 0);
      self->runners[op->node].is_tied |= meeting->count > 1 || attendance->guest_count > 0;
    }
  gain_ns += (double)attendance->transfer_ns - transfer_ns;
  self->group_best_ns[lead->group] = fmax (self->group_best_ns[lead->group], gain_ns);
  for (int32_t i = 0; i < meeting->count; i++)
    spread_gain (self, inquiry->matching->operations[members[i]].node, gain_ns);
}

static bool
counts (const Race *self, int32_t node)
{
  return self->inquiry->tracks[node].takes_part && self->runners[node].is_tied
         && self->runners[node].step_count > 0;
}

/* Ranks in step with each other gain alike. Without an absent rank's hold on them, some run free,
 * and only the least gain is the job's. */
static Outcome
sum_up (const Race *self)
{
  const Inquiry *inquiry = self->inquiry;
  Outcome outcome = { 0, MSP_NEW (inquiry->run, double, inquiry->step_ids.count) };
  double *gains_ns = MSP_NEW (inquiry->run, double, (size_t)inquiry->layout->node_count);
  int32_t typical = NO_NODE;
  size_t count = 0;

  for (int32_t i = 0; i < inquiry->layout->node_count; i++)
    if (counts (self, i))
      gains_ns[count++] = self->runners[i].step_gain_ns / self->runners[i].step_count;
  if (count > 0)
    outcome.gain_ns = msp_quantile (gains_ns, count, self->change->has_runaway ? 0 : 0.5);
  msp_free (inquiry->run, gains_ns);

  for (int32_t i = 0; i < inquiry->layout->node_count; i++)
    {
      const Runner *runner = &self->runners[i];

      if (!counts (self, i))
        continue;
      outcome.held_count +=
          runner->step_gain_ns - runner->cut_ns > outcome.gain_ns * runner->step_count / 2;
      if (runner->step_gain_ns / runner->step_count <= outcome.gain_ns)
        typical = i;
    }
  for (size_t i = 0; typical != NO_NODE && i < inquiry->tracks[typical].step_count; i++)
    outcome.step_gain_ns[inquiry->tracks[typical].job_step[i]] =
        self->slot_gain_ns[inquiry->tracks[typical].first_slot + i];
  return outcome;
}

Outcome
replay (const Inquiry *inquiry, const Change *change)
{
  MspRun *run = inquiry->run;
  size_t operation_count = (size_t)inquiry->matching->operation_count;
  Race race = { inquiry,
                change,
                MSP_NEW (run, Runner, (size_t)inquiry->layout->node_count),
                MSP_NEW (run, double, operation_count),
                MSP_NEW (run, double, operation_count),
                MSP_NEW (run, double, inquiry->slot_count),
                MSP_NEW (run, double, inquiry->layout->groups.count),
                .replica_best_ns =
                    MSP_NEW (run, double, (size_t)MSP_MAX (inquiry->layout->dp_size, 1)) };

  for (size_t i = 0; i < operation_count; i++)
    race.ready_ns[i] = race.end_ns[i] = NAN;
  for (int32_t i = 0; i < inquiry->layout->node_count; i++)
    race.runners[i].gain_ns = race.runners[i].cut_ns = change->head_start_ns[i];
  for (size_t i = 0; i < inquiry->matching->meetings.count; i++)
    hold_meeting (&race, inquiry->order[i]);
  for (int32_t i = 0; i < inquiry->layout->node_count; i++)
    while (race.runners[i].next_event < inquiry->tracks[i].event_count)
      pass_event (&race, i);

  Outcome outcome = sum_up (&race);
  msp_free (run, race.runners);
  msp_free (run, race.ready_ns);
  msp_free (run, race.end_ns);
  msp_free (run, race.slot_gain_ns);
  msp_free (run, race.group_best_ns);
  msp_free (run, race.replica_best_ns);
  return outcome;
}
