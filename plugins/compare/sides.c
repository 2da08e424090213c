#include "sides.h"

#include <math.h>

/* Ranks of one run record within this time of each other, whatever their hosts' clocks. */
#define SAME_RUN_GAP_NS 120e9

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

static double
mean_outside_communication_ns (const Sides *sides, Member member)
{
  double total_ns = 0;

  for (const StepSummary *step = member.steps; step < member.steps + member.step_count; step++)
    total_ns += known_ns (sides->uses_device_span ? step->span_communication_ns
                                                  : step->step_communication_ns);
  return mean_step_ns (sides, member) - total_ns / (double)member.step_count;
}

double
own_change_ns (const Sides *sides, const Pair *pair)
{
  double change_ns = mean_outside_communication_ns (sides, pair->sides[NEW])
                     - mean_outside_communication_ns (sides, pair->sides[BASE]);

  return !isnan (change_ns)
             ? change_ns
             : mean_step_ns (sides, pair->sides[NEW]) - mean_step_ns (sides, pair->sides[BASE]);
}

const Pair *
find_most_changed_pair (const Sides *sides)
{
  const Pair *most = sides->pairs.items;

  for (const Pair *pair = most; pair < sides->pairs.items + sides->pairs.count; pair++)
    if (fabs (own_change_ns (sides, pair)) > fabs (own_change_ns (sides, most)))
      most = pair;
  return most;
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

/* Whether each step of @part is one of @whole, to the nanosecond. */
static bool
is_excerpt (const MspStepView *part, const MspStepView *whole)
{
  int32_t found = 0;

  for (int32_t i = 0; i < whole->count && found < part->count; i++)
    found += whole->start_ns[i] != MSP_NULL_I64 && whole->start_ns[i] == part->start_ns[found]
             && whole->dur_ns[i] == part->dur_ns[found];
  return found == part->count;
}

static bool
shares_capture (MspRun *run, const Pair *pair)
{
  const MspProfile *base = pair->sides[BASE].summary->profile;
  const MspProfile *target = pair->sides[NEW].summary->profile;
  MspStepView base_steps = msp_view_steps (run, base);
  MspStepView new_steps = msp_view_steps (run, target);
  double apart_ns = fabs (known_ns (base_steps.start_ns[0]) - known_ns (new_steps.start_ns[0]));

  if (base->rank != target->rank)
    return base->rank != MSP_NULL_I32 && target->rank != MSP_NULL_I32
           && apart_ns <= SAME_RUN_GAP_NS;
  return is_excerpt (&new_steps, &base_steps);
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

  sides->is_one_capture = is_baseline && shares_capture (run, &sides->pairs.items[0]);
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

  *sides =
      (Sides){ .choice = CHOICE_RANKS, .candidate_count = targets->count, .is_one_capture = true };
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

  *sides = (Sides){ .choice = CHOICE_STEPS, .is_one_capture = true };
  for (size_t i = 0; i < targets->count; i++)
    for (size_t step = 0; step < targets->items[i].step_count; step++)
      {
        Member member = { &targets->items[i], &targets->items[i].steps[step], 1 };

        add_candidate (&profiles[i], member, mean_step_ns (sides, member));
      }
  return pair_widest (run, sides, profiles, targets->count);
}

static bool
narrow_to_step (Member *member, double id)
{
  for (size_t i = 0; i < member->step_count; i++)
    if (member->steps[i].id == id)
      {
        *member = (Member){ member->summary, &member->steps[i], 1 };
        return true;
      }
  return false;
}

/* A gate that could not be checked against its baseline must not pass for an open one. */
static MspStatus
give_up (MspRun *run, bool has_baseline, const char *reason, const MspField *fields,
         uint32_t n_fields)
{
  return has_baseline && !isnan (msp_number_at (msp_settings (run), "max-regression"))
             ? msp_fail (run, reason, fields, n_fields)
             : msp_skip (run, reason, fields, n_fields);
}

/* Without a baseline both steps are the input's own. */
static MspStatus
choose_given_steps (MspRun *run, Sides *sides, const Summaries *baselines, const Summaries *targets,
                    const double ids[SIDE_COUNT])
{
  if (isnan (ids[BASE]) || isnan (ids[NEW]))
    return give_up (run, baselines != NULL, "compare.skip.one-step-given", NULL, 0);

  choose_runs (run, sides, baselines != NULL ? baselines : targets, targets);
  sides->steps_are_given = true;
  if (baselines == NULL)
    {
      sides->choice = CHOICE_GIVEN_STEPS;
      sides->is_one_capture = true;
    }

  for (size_t i = 0; i < sides->pairs.count; i++)
    for (Side side = BASE; side < SIDE_COUNT; side++)
      {
        Member *member = &sides->pairs.items[i].sides[side];

        if (!narrow_to_step (member, ids[side]))
          return give_up (run, baselines != NULL, "compare.skip.no-such-step",
                          MSP_FIELDS ({ "source", msp_text (member->summary->profile->source) },
                                      { "step", msp_real (ids[side]) }));
      }
  return MSP_OK;
}

static bool
any_has_section (const Summaries *list, Section section)
{
  for (size_t i = 0; i < list->count; i++)
    if ((list->items[i].traits.sections & SECTION_BIT (section)) != 0)
      return true;
  return false;
}

static bool
has_marked_steps (const Summaries *list)
{
  return list->items[0].traits.basis == MSP_STEP_BASIS_HOST
         && list->items[0].steps->id != MSP_NULL_I32;
}

/* A run without device work shares no figure with one that has it, unless both mark their steps. */
static bool
shares_a_measure (const Summaries *bases, const Summaries *targets)
{
  return any_has_section (bases, SECTION_SPAN) == any_has_section (targets, SECTION_SPAN)
         || (has_marked_steps (bases) && has_marked_steps (targets));
}

MspStatus
choose_sides (MspRun *run, Sides *sides)
{
  Summaries bases = { 0 };
  Summaries targets = { 0 };
  bool has_baseline = false;
  const double step_ids[] = { msp_number_at (msp_settings (run), "base-step"),
                              msp_number_at (msp_settings (run), "new-step") };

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
    return give_up (run, has_baseline, "compare.skip.no-steps", NULL, 0);
  if (has_baseline && bases.count == 0)
    return give_up (run, has_baseline, "compare.skip.empty-baseline", NULL, 0);
  if (bases.count > 0 && !shares_a_measure (&bases, &targets))
    {
      if (has_baseline)
        return give_up (run, has_baseline, "compare.skip.one-sided", NULL, 0);
      msp_add_note (run, MSP_NOTE_INFO, "compare.previous-unused", NULL, 0);
      bases.count = 0;
    }
  if (!isnan (step_ids[BASE]) || !isnan (step_ids[NEW]))
    return choose_given_steps (run, sides, has_baseline ? &bases : NULL, &targets, step_ids);
  if (bases.count > 0)
    choose_runs (run, sides, &bases, &targets);
  else if (!choose_ranks (run, sides, &targets) && !choose_steps (run, sides, &targets))
    return msp_skip (run, "compare.skip.no-base", NULL, 0);
  return MSP_OK;
}
