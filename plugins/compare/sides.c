#include "sides.h"

#include <math.h>

typedef MSP_VEC (ProfileSummary) Summaries;

static double
known_ns (int64_t value_ns)
{
  return value_ns != MSP_NULL_I64 ? (double)value_ns : NAN;
}

double
mean_step_ns (const Sides *sides, Member member)
{
  double total_ns = 0;

  for (const StepSummary *step = member.steps; step < member.steps + member.step_count; step++)
    total_ns += known_ns (sides->uses_device_span ? step->span_ns : step->step_ns);
  return total_ns / (double)member.step_count;
}

double
mean_outside_communication_ns (const Sides *sides, Member member)
{
  double total_ns = 0;

  for (const StepSummary *step = member.steps; step < member.steps + member.step_count; step++)
    total_ns += known_ns (sides->uses_device_span ? step->span_communication_ns
                                                  : step->step_communication_ns);
  return mean_step_ns (sides, member) - total_ns / (double)member.step_count;
}

static Member
whole_profile (const ProfileSummary *summary)
{
  return (Member){ summary, summary->steps, summary->step_count };
}

static void
add_pair (MspRun *run, Sides *sides, Member base, Member target)
{
  MSP_PUSH (run, &sides->pairs, (Pair){ { base, target } });
}

static bool
needs_device_span (const ProfileSummary *a, const ProfileSummary *b)
{
  return a->traits.basis != b->traits.basis
         && (a->traits.sections & b->traits.sections & SECTION_BIT (SECTION_SPAN)) != 0;
}

/* Both lists are in rank order. Profiles of equal rank, such as the devices of one process or
 * those without a rank, pair in order. */
static void
pair_equal_ranks (MspRun *run, Sides *sides, const Summaries *bases, const Summaries *targets)
{
  bool *is_taken = MSP_NEW (run, bool, bases->count);

  for (size_t i = 0; i < targets->count; i++)
    for (size_t j = 0; j < bases->count; j++)
      if (!is_taken[j] && bases->items[j].profile->rank == targets->items[i].profile->rank)
        {
          is_taken[j] = true;
          add_pair (run, sides, whole_profile (&bases->items[j]),
                    whole_profile (&targets->items[i]));
          break;
        }
}

static void
choose_runs (MspRun *run, Sides *sides, const Summaries *bases, const Summaries *targets)
{
  bool is_baseline = bases->items[0].profile->role == MSP_ROLE_BASELINE;

  sides->choice = is_baseline ? CHOICE_BASELINE : CHOICE_PREVIOUS_CAPTURE;
  pair_equal_ranks (run, sides, bases, targets);
  if (sides->pairs.count == 0)
    for (size_t i = 0; i < MSP_MIN (bases->count, targets->count); i++)
      add_pair (run, sides, whole_profile (&bases->items[i]), whole_profile (&targets->items[i]));

  sides->unpaired_count[BASE] = bases->count - sides->pairs.count;
  sides->unpaired_count[NEW] = targets->count - sides->pairs.count;
  for (size_t i = 0; i < sides->pairs.count; i++)
    sides->uses_device_span |= needs_device_span (sides->pairs.items[i].sides[BASE].summary,
                                                  sides->pairs.items[i].sides[NEW].summary);
}

/* One rank's record of the job's layout places the ranks that lack their own.
 * Returns whether any stage is known. */
static bool
fill_in_stages (Summaries *targets)
{
  int32_t ranks_per_stage = MSP_NULL_I32;
  bool any_is_known = false;

  for (size_t i = 0; i < targets->count; i++)
    ranks_per_stage = MSP_MAX (ranks_per_stage, targets->items[i].traits.ranks_per_stage);

  for (size_t i = 0; i < targets->count; i++)
    {
      ProfileSummary *target = &targets->items[i];

      if (target->traits.stage == MSP_NULL_I32 && ranks_per_stage > 0 && target->profile->rank >= 0)
        target->traits.stage = target->profile->rank / ranks_per_stage;
      any_is_known |= target->traits.stage != MSP_NULL_I32;
    }
  return any_is_known;
}

/* The members with the least and the most of some time. */
typedef struct {
  size_t count;
  Member least;
  Member most;
  double least_ns;
  double most_ns;
} Extremes;

static void
add_candidate (Extremes *extremes, Member member, double time_ns)
{
  if (isnan (time_ns))
    return;
  if (extremes->count == 0 || time_ns < extremes->least_ns)
    {
      extremes->least = member;
      extremes->least_ns = time_ns;
    }
  /* The last of equals, so that the two are never the same member. */
  if (extremes->count == 0 || time_ns >= extremes->most_ns)
    {
      extremes->most = member;
      extremes->most_ns = time_ns;
    }
  extremes->count++;
}

static bool
pair_widest (MspRun *run, Sides *sides, const Extremes *candidates, size_t count)
{
  const Extremes *widest = NULL;

  for (const Extremes *next = candidates; next < candidates + count; next++)
    if (next->count > 1
        && (widest == NULL || next->most_ns - next->least_ns > widest->most_ns - widest->least_ns))
      widest = next;

  if (widest != NULL)
    add_pair (run, sides, widest->least, widest->most);
  return widest != NULL;
}

static bool
choose_ranks (MspRun *run, Sides *sides, Summaries *targets)
{
  bool has_stages = fill_in_stages (targets);
  Extremes *stages = MSP_NEW (run, Extremes, targets->count);
  MspIndex index = { 0 };

  *sides = (Sides){ .choice = CHOICE_RANKS };
  for (size_t i = 0; i < targets->count; i++)
    {
      sides->uses_device_span |= needs_device_span (&targets->items[0], &targets->items[i]);
      sides->stages_are_unknown |= !has_stages && targets->items[i].traits.has_p2p;
    }

  for (size_t i = 0; i < targets->count; i++)
    {
      Member member = whole_profile (&targets->items[i]);
      int32_t stage = member.summary->traits.stage;

      if (!has_stages || stage != MSP_NULL_I32)
        add_candidate (&stages[msp_index_add (run, &index, &stage, sizeof stage)], member,
                       mean_outside_communication_ns (sides, member));
    }
  return pair_widest (run, sides, stages, index.keys.count);
}

static bool
choose_steps (MspRun *run, Sides *sides, const Summaries *targets)
{
  Extremes *profiles = MSP_NEW (run, Extremes, targets->count);

  *sides = (Sides){ .choice = CHOICE_STEPS };
  for (size_t i = 0; i < targets->count; i++)
    for (size_t step = 0; step < targets->items[i].step_count; step++)
      {
        Member member = { &targets->items[i], &targets->items[i].steps[step], 1 };

        add_candidate (&profiles[i], member, mean_step_ns (sides, member));
      }
  return pair_widest (run, sides, profiles, targets->count);
}

MspStatus
choose_sides (MspRun *run, Sides *sides)
{
  Summaries bases = { 0 };
  Summaries targets = { 0 };
  bool has_baseline = false;

  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      const MspProfile *profile = run->host->profile (run, i);
      Summaries *list = profile->role == MSP_ROLE_TARGET ? &targets : &bases;
      ProfileSummary summary;

      has_baseline |= profile->role == MSP_ROLE_BASELINE;
      if (read_summary (run, profile, &summary))
        MSP_PUSH (run, list, summary);
    }

  *sides = (Sides){ 0 };
  if (targets.count == 0)
    return msp_skip (run, "compare.skip.no-steps", NULL, 0);
  if (bases.count > 0)
    choose_runs (run, sides, &bases, &targets);
  else if (has_baseline)
    return msp_skip (run, "compare.skip.empty-baseline", NULL, 0);
  else if (!choose_ranks (run, sides, &targets) && !choose_steps (run, sides, &targets))
    return msp_skip (run, "compare.skip.no-base", NULL, 0);
  return MSP_OK;
}
