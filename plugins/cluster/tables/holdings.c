#include "holdings.h"

static Holdings
find_holdings (MspRun *run, const User *user)
{
  MspCollectiveView collectives = msp_view_collectives (run, user->profile);
  MspStepView steps = msp_view_steps (run, user->profile);
  Holdings holdings = {
    .has_steps = msp_column_has_values (run, steps.table, "computing_ns"),
    .has_links = msp_view_links (run, user->profile).count > 0,
  };

  for (int32_t i = 0; i < collectives.count && !holdings.has_times; i++)
    holdings.has_times = is_listed (user, &collectives, i);
  return holdings;
}

static void
note_lack (MspRun *run, const char *code, const RankSet *ranks)
{
  if (ranks->count > 0)
    msp_add_note (run, MSP_NOTE_MISSING_DATA, code,
                  MSP_FIELDS ({ "ranks", msp_text (rank_set_abridge (run, ranks)) }));
}

bool
check_holdings (const Usage *usage, Holdings wanted)
{
  RankSet without_steps = { 0 };
  RankSet without_times = { 0 };
  RankSet without_links = { 0 };
  RankSet off_ascend = { 0 };
  bool has_any = false;

  for (size_t i = 0; i < usage->users.count; i++)
    {
      const User *user = &usage->users.items[i];
      Holdings own = find_holdings (usage->run, user);
      bool has_operations = msp_view_collectives (usage->run, user->profile).count > 0;
      bool is_ascend = msp_equals (user->profile->platform, "ascend");

      has_any |= (wanted.has_steps && own.has_steps) || (wanted.has_times && own.has_times)
                 || (wanted.has_links && own.has_links);
      if (wanted.has_steps && !own.has_steps)
        rank_set_add (usage->run, &without_steps, user->rank);
      if (wanted.has_times && has_operations && !own.has_times)
        rank_set_add (usage->run, &without_times, user->rank);
      if (wanted.has_links && has_operations && !own.has_links)
        rank_set_add (usage->run, is_ascend ? &without_links : &off_ascend, user->rank);
    }
  if (!has_any)
    return false;
  note_lack (usage->run, "cluster-files.no-steps", &without_steps);
  note_lack (usage->run, "cluster-files.no-times", &without_times);
  note_lack (usage->run, "cluster-files.no-links", &without_links);
  if (off_ascend.count > 0)
    msp_add_note (usage->run, MSP_NOTE_WARNING, "cluster-files.not-ascend", NULL, 0);
  return true;
}
