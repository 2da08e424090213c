#include "late-ranks.h"

#include <math.h>

/* Each replay takes time in proportion to the job, so only the likeliest are tried singly. */
enum {
  MOST_TRIED = 12,
  MOST_ABSENT_CHARGES = 4,
};

/* Its tensor-parallel peers, all absent too, were late with it. */
static void
set_free (const Inquiry *inquiry, const Suspect *suspect, Change *change)
{
  const Layout *layout = inquiry->layout;

  change->has_runaway = true;
  change->punctuality[suspect->absentee] = PUNCTUAL_EVERYWHERE;
  if (layout->pp_size == MSP_NULL_I32 || suspect->who.rank < 0
      || suspect->who.rank >= layout->world_size)
    return;
  for (int32_t i = 0; i < layout->tp_size; i++)
    {
      Absentee peer = { suspect->who.rank - suspect->who.rank % layout->tp_size + i };
      size_t number = msp_index_find (&inquiry->absentee_index, &peer, sizeof peer);

      if (number != MSP_NOT_FOUND)
        change->punctuality[number] = PUNCTUAL_EVERYWHERE;
    }
}

static Change
change_without (const Trial *trial, const Suspect *suspects, size_t count)
{
  Change change = change_new (trial->inquiry);

  for (size_t i = 0; i < count; i++)
    if (suspects[i].node != NO_NODE)
      excess_remove (trial->inquiry, trial->excesses, suspects[i].node, &change);
    else if (suspects[i].has_tensor_peer)
      change.punctuality[suspects[i].absentee] = PUNCTUAL_IN_TENSOR_GROUP;
    else
      set_free (trial->inquiry, &suspects[i], &change);
  return change;
}

static Outcome
weigh (const Trial *trial, const Suspect *suspects, size_t count)
{
  Change change = change_without (trial, suspects, count);
  Outcome outcome = trial_weigh (trial, &change);

  change_free (trial->inquiry, &change);
  return outcome;
}

static Charge
convict (Trial *trial, const Suspect *suspects, size_t count, Outcome outcome)
{
  Change change = change_without (trial, suspects, count);
  Charge charge = { .outcome = outcome };

  trial_accept (trial, &change);
  change_free (trial->inquiry, &change);
  for (size_t i = 0; i < count; i++)
    MSP_PUSH (trial->inquiry->run, &charge.ranks, suspects[i]);
  return charge;
}

static void
try_together (Trial *trial, const Suspect *suspects, size_t count, Charges *charges)
{
  Outcome outcome = count > 0 ? weigh (trial, suspects, count) : (Outcome){ 0 };

  if (outcome.gain_ns > 0)
    MSP_PUSH (trial->inquiry->run, charges, convict (trial, suspects, count, outcome));
}

/* Ranks that are about equally late hide each other: fixing one wins nothing. */
static void
try_steady (Trial *trial, const Suspects *suspects, Charges *charges)
{
  size_t equals = 1;

  if (suspects->count == 0)
    return;
  while (equals < suspects->count
         && suspects->items[equals].excess_ns > suspects->items[0].excess_ns / 2)
    equals++;
  if (equals > 1
      && weigh (trial, suspects->items, 1).gain_ns * 2
             < weigh (trial, suspects->items, equals).gain_ns)
    try_together (trial, suspects->items, equals, charges);
  else
    equals = 0;
  for (size_t i = equals; i < suspects->count && i < MOST_TRIED; i++)
    try_together (trial, &suspects->items[i], 1, charges);
}

static Suspects
pick (const Trial *trial, const Suspects *all, Cause cause, bool is_steady)
{
  Suspects picked = { 0 };

  for (size_t i = 0; i < all->count; i++)
    if (all->items[i].cause == cause
        && suspect_is_steady (trial->inquiry, &all->items[i]) == is_steady)
      MSP_PUSH (trial->inquiry->run, &picked, all->items[i]);
  return picked;
}

/* Ranks that are late now and then for one reason make one finding, without those that happen
 * to be a little late as well. */
static void
try_occasional (Trial *trial, const Suspects *suspects, Charges *charges)
{
  size_t count = 0;

  while (count < suspects->count
         && suspects->items[count].excess_ns / suspects->items[count].late_steps
                > suspects->items[0].excess_ns / suspects->items[0].late_steps / 4)
    count++;
  try_together (trial, suspects->items, count, charges);
}

void
late_ranks_try_present (Trial *trial, Charges *charges)
{
  Suspects all = suspects_find_present (trial);
  bool is_tried[CAUSE_COUNT] = { 0 };

  for (size_t i = 0; i < all.count; i++)
    {
      Cause cause = all.items[i].cause;

      if (is_tried[cause])
        continue;
      is_tried[cause] = true;

      Suspects steady = pick (trial, &all, cause, true);
      Suspects occasional = pick (trial, &all, cause, false);
      try_steady (trial, &steady, charges);
      try_occasional (trial, &occasional, charges);
    }
}

/* An absent rank was late in the steps that gain without it. */
static void
mark_late_steps (const Inquiry *inquiry, Suspect *suspect, const Outcome *outcome)
{
  suspect->is_late = MSP_NEW (inquiry->run, bool, inquiry->step_ids.count);
  suspect->late_steps = 0;
  for (size_t i = 0; i < inquiry->step_ids.count; i++)
    {
      suspect->is_late[i] = outcome->step_gain_ns[i] >= outcome->gain_ns / 4;
      suspect->late_steps += suspect->is_late[i];
    }
}

/* The replay takes a pipeline's bubble out with an absent rank, unless other ranks of that stage
 * keep it. Where they may, the estimate of the bubble only guards against gross errors, and
 * what those ranks wait for it in their collectives is no bubble at all. */
static double
limit_ns (const Inquiry *inquiry, const Suspect *suspect, double unexplained_ns)
{
  if (suspect->has_tensor_peer)
    return INFINITY;
  if (suspect_is_whole_stage (inquiry, suspect))
    return unexplained_ns;
  return fmax (2 * unexplained_ns, suspect->stage_wait_ns);
}

static bool
may_be_instead (const Inquiry *inquiry, const Suspect *other, double gain_ns, double best_ns)
{
  return gain_ns > best_ns / 2
         || (inquiry->layout->pp_size > 1 && gain_ns > 0 && other->stage_wait_ns > best_ns);
}

/* Where several absent ranks lie along the delay's path, the replay cannot tell them apart; the
 * one that kept the bundle waiting longest wins unless another gains clearly more. */
static bool
convict_best_absent (Trial *trial, Suspects *suspects, Charges *charges)
{
  const Inquiry *inquiry = trial->inquiry;
  Outcome best = { 0 };
  size_t culprit = 0;
  double gains_ns[MOST_TRIED] = { 0 };
  double unexplained_ns = suspects_beyond_bubble_ns (inquiry) - trial->proven_ns;

  for (size_t i = 0; i < suspects->count && i < MOST_TRIED; i++)
    {
      Outcome outcome = weigh (trial, &suspects->items[i], 1);

      outcome.gain_ns =
          fmin (outcome.gain_ns, limit_ns (inquiry, &suspects->items[i], unexplained_ns));
      gains_ns[i] = outcome.gain_ns;
      if (outcome.gain_ns > best.gain_ns * 1.1
          && outcome.gain_ns >= inquiry->settings.min_share * inquiry->step_ns)
        {
          best = outcome;
          culprit = i;
        }
    }
  if (best.step_gain_ns == NULL)
    return false;

  Suspect *suspect = &suspects->items[culprit];
  mark_late_steps (inquiry, suspect, &best);

  Charge charge = convict (trial, suspect, 1, best);
  charge.is_whole_stage = suspect_is_whole_stage (inquiry, suspect);
  for (size_t i = 0; i < suspects->count && i < MOST_TRIED; i++)
    if (i != culprit && may_be_instead (inquiry, &suspects->items[i], gains_ns[i], best.gain_ns))
      rank_set_add (inquiry->run, &charge.rivals, suspects->items[i].who.rank);
  MSP_PUSH (inquiry->run, charges, charge);
  return true;
}

/* As with ranks in the bundle; but a pipeline without all its absent ranks would lose its bubble.
 */
static void
try_absent_together (Trial *trial, Suspects *suspects, Charges *charges)
{
  const Inquiry *inquiry = trial->inquiry;
  size_t equals = 0;

  for (size_t i = 0; i < inquiry->layout->groups.count; i++)
    if (inquiry->layout->groups.items[i].has_p2p)
      return;
  while (equals < suspects->count
         && suspects->items[equals].excess_ns > suspects->items[0].excess_ns / 2)
    equals++;

  if (equals < 2)
    return;

  Outcome outcome = weigh (trial, suspects->items, equals);
  if (outcome.gain_ns < inquiry->settings.high_share * inquiry->step_ns
      || weigh (trial, suspects->items, 1).gain_ns * 4 > outcome.gain_ns)
    return;
  for (size_t i = 0; i < equals; i++)
    mark_late_steps (inquiry, &suspects->items[i], &outcome);
  MSP_PUSH (inquiry->run, charges, convict (trial, suspects->items, equals, outcome));
}

static bool
is_occasional (const Inquiry *inquiry, const Charge *charge)
{
  return !suspect_is_steady (inquiry, charge->ranks.items);
}

/* An absent rank that is late now and then most likely takes its turn with others that are. */
static void
join_occasional (const Trial *trial, Charges *charges, size_t first_absent)
{
  const Inquiry *inquiry = trial->inquiry;
  Charge *joint = NULL;
  size_t count = first_absent;
  bool has_grown = false;

  for (size_t i = 0; i < first_absent; i++)
    if (is_occasional (inquiry, &charges->items[i])
        && (joint == NULL || charges->items[i].outcome.gain_ns > joint->outcome.gain_ns))
      joint = &charges->items[i];
  for (size_t i = first_absent; i < charges->count; i++)
    if (joint != NULL && is_occasional (inquiry, &charges->items[i]))
      {
        for (size_t k = 0; k < charges->items[i].ranks.count; k++)
          MSP_PUSH (inquiry->run, &joint->ranks, charges->items[i].ranks.items[k]);
        has_grown = true;
      }
    else
      {
        charges->items[count] = charges->items[i];
        joint = is_occasional (inquiry, &charges->items[count]) ? &charges->items[count] : joint;
        count++;
      }
  charges->count = count;
  if (!has_grown)
    return;

  Change change = change_without (trial, joint->ranks.items, joint->ranks.count);
  joint->outcome = replay (inquiry, &change);
  change_free (inquiry, &change);
}

void
late_ranks_try_absent (Trial *trial, Charges *charges)
{
  Suspects suspects = suspects_find_absent (trial);
  size_t first = charges->count;

  try_absent_together (trial, &suspects, charges);
  for (int i = 0; i < MOST_ABSENT_CHARGES; i++)
    if (!convict_best_absent (trial, &suspects, charges))
      break;
  join_occasional (trial, charges, first);
}
