/* A host that waits for the device so often that it cannot work ahead. The waiting itself is a
 * symptom; the cost is the idle time from the end of the awaited work until the device has more. */
#include "calls.h"
#include "gain.h"
#include "host/blame.h"
#include "host/roles.h"
#include "rules.h"
#include "source.h"

typedef struct {
  int64_t launches;
  int64_t syncs;
  int64_t syncs_after_launch;
  int32_t costliest;
  int64_t costliest_ns;
} Counts;

static int64_t
refill_after_ns (const Study *study, int32_t row)
{
  const MspIntervals *refills = &study->idleness->refills;
  int64_t end_ns = study->events.start_ns[row] + known_ns (study->events.dur_ns[row]);
  size_t next = msp_intervals_seek (refills, end_ns);

  return next < refills->count && refills->items[next].start_ns <= end_ns
             ? refills->items[next].end_ns - end_ns
             : 0;
}

static Counts
count_calls (Check *check)
{
  const Study *study = check->study;
  const MspHostEventView *events = &study->events;
  const uint8_t *roles = study->roles->of_event;
  NameFilter launches = name_filter_new (study, check_list (check, "launch_calls"));
  Counts counts = { .costliest = MSP_NO_ROW, .costliest_ns = -1 };
  bool follows_launch = false;

  for (int32_t i = 0; i < events->count; i++)
    {
      int32_t parent = events->parent[i];

      if (events->step_row[i] == MSP_NO_ROW)
        continue;
      if (events->kind[i] == MSP_HOST_RUNTIME && name_filter_accepts (&launches, events->name[i]))
        {
          counts.launches++;
          follows_launch = true;
        }
      if (roles[i] != ROLE_BLOCKING || (parent != MSP_NO_ROW && roles[parent] == ROLE_BLOCKING))
        continue;

      int64_t refill_ns = refill_after_ns (study, i);
      counts.syncs++;
      counts.syncs_after_launch += follows_launch;
      follows_launch = false;
      if (refill_ns > counts.costliest_ns)
        {
          counts.costliest = i;
          counts.costliest_ns = refill_ns;
        }
    }
  return counts;
}

void
check_synchronize_stream (Check *check)
{
  const Study *study = check->study;
  const MspIntervals *lost = &study->idleness->blocking_cost;
  Counts counts = count_calls (check);
  MspCell ratio = counts.launches > 0
                      ? msp_real ((double)counts.syncs_after_launch / (double)counts.launches)
                      : msp_null ();
  bool blocks_always = (double)counts.launches >= check_number (check, "min_launches")
                       && ratio.as.real > check_number (check, "max_ratio");
  bool is_costly = study_share (study, gain_within_ns (study, lost, PART_IDLE))
                   >= check_number (check, "min_share");

  if (counts.syncs == 0 || !(blocks_always || is_costly))
    return;

  MspBuffer more = { 0 };
  if (msp_intervals_overlap_ns (&study->uncovered, &study->roles->time[ROLE_BLOCKING]) > 0)
    check_append_text (check, &more, "overlap", NULL, 0);

  Advice advice = {
    .more_advice = more.text,
    .variant = blocks_always ? "every-launch" : NULL,
    .source = source_of_event (study, counts.costliest),
  };

  blame_mark_steps (check, &study->roles->time[ROLE_BLOCKING]);
  blame_report (
      check, advice, lost,
      MSP_FIELDS ({ "syncs", msp_int (counts.syncs) },
                  { "syncs_per_step", msp_real ((double)counts.syncs / study->steps.count) },
                  { "syncs_after_launch", msp_int (counts.syncs_after_launch) },
                  { "launches", msp_int (counts.launches) }, { "ratio", ratio }));
}
