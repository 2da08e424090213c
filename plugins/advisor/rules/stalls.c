/* Long gaps that no named cause explains. Those in which the host falls silent are conjectured to
 * be garbage collection; the others are stalls, named by what the host was in. */
#include "gain.h"
#include "host/blame.h"
#include "host/occupants.h"
#include "host/roles.h"
#include "rules.h"
#include "source.h"

typedef struct {
  MspInterval gap;
  int64_t lost_ns; /* its part that is a stall */
} Stall;

typedef MSP_VEC (Stall) Stalls;

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },          { "step", MSP_TYPE_I64 },   { "start_ns", MSP_TYPE_I64, "ns" },
  { "idle_us", MSP_TYPE_F64, "us" }, { "event", MSP_TYPE_TEXT }, { "source", MSP_TYPE_TEXT },
};

static int64_t
count_runtime_calls (const Study *study, MspInterval gap)
{
  const MspHostEventView *events = &study->events;
  int64_t count = 0;

  for (int32_t i = 0; i < events->count && events->start_ns[i] < gap.end_ns; i++)
    count += events->kind[i] == MSP_HOST_RUNTIME && events->start_ns[i] >= gap.start_ns;
  return count;
}

/* Only a host whose calls are recorded can be seen to fall silent, and recorded collections need
 * no guess. MindSpore runs its steps outside Python. */
static bool
can_conjecture (const Study *study)
{
  const MspIntervals *time = study->roles->time;

  return time[ROLE_GC].count == 0 && !study_is_of_mindspore (study)
         && (time[ROLE_LAUNCHING].count > 0 || time[ROLE_OPERATOR].count > 0);
}

static bool
is_silent (const Study *study, const Stall *stall)
{
  const MspValue *limits = msp_value_at (study->settings, "conjectured-gc");
  int64_t gap_ns = stall->gap.end_ns - stall->gap.start_ns;
  double lost_ns = (double)stall->lost_ns;
  int64_t busy_ns =
      msp_intervals_cover_ns (&study->idleness->time[CAUSE_LAUNCHING], stall->gap.start_ns, gap_ns);

  return lost_ns > 1e3 * msp_number_at (limits, "min_gap_us")
         && (double)busy_ns < lost_ns * msp_number_at (limits, "max_call_share")
         && (double)count_runtime_calls (study, stall->gap)
                < lost_ns / 1e3 * msp_number_at (limits, "max_calls_per_us");
}

static int
compare_stalls (const void *a, const void *b)
{
  return MSP_COMPARE (((const Stall *)b)->lost_ns, ((const Stall *)a)->lost_ns);
}

/* The longest comes first. */
static Stalls
find_stalls (const Study *study, bool wants_silent, MspIntervals *lost)
{
  const MspIntervals *stalled = &study->idleness->stalls;
  bool conjectures = rule_is_wanted (study->settings, "conjectured-gc") && can_conjecture (study);
  MspIntervals gaps = { 0 };
  Stalls stalls = { 0 };

  for (size_t i = 0; i < study->idle.count && stalled->count > 0; i++)
    {
      MspInterval gap = study->idle.items[i];
      int64_t gap_ns = gap.end_ns - gap.start_ns;
      Stall stall = { gap, msp_intervals_cover_ns (stalled, gap.start_ns, gap_ns) };

      if (stall.lost_ns == 0 || (conjectures && is_silent (study, &stall)) != wants_silent)
        continue;
      MSP_PUSH (study->run, &stalls, stall);
      msp_intervals_add (study->run, &gaps, gap.start_ns, gap_ns);
    }
  msp_sort (study->run, stalls.items, stalls.count, sizeof (Stall), compare_stalls);
  *lost = msp_intervals_intersect (study->run, &gaps, stalled);
  return stalls;
}

/* A gap may also hold named causes, whose events must not take the blame for the rest. */
static int32_t
event_behind (const Study *study, const Stall *stall)
{
  const MspIntervals *stalled = &study->idleness->stalls;
  MspInterval longest = { 0, 0 };

  for (size_t i = msp_intervals_seek (stalled, stall->gap.start_ns);
       i < stalled->count && stalled->items[i].start_ns < stall->gap.end_ns; i++)
    if (stalled->items[i].end_ns - stalled->items[i].start_ns > longest.end_ns - longest.start_ns)
      longest = stalled->items[i];
  return occupant_of_span (study, longest);
}

static MspCell
name_of (const Study *study, int32_t event)
{
  return event != MSP_NO_ROW ? msp_pooled_text (study->events.strings, study->events.name[event])
                             : msp_null ();
}

static MspCell
step_at (const Study *study, int64_t time_ns)
{
  const MspStepView *steps = &study->steps;

  for (int32_t i = 0; i < steps->count; i++)
    if (steps->start_ns[i] != MSP_NULL_I64 && time_ns >= steps->start_ns[i]
        && time_ns - steps->start_ns[i] < steps->dur_ns[i])
      return msp_int32 (steps->step[i]);
  return msp_null ();
}

static void
emit_stalls (Check *check, const Stalls *stalls, const char *table_name)
{
  const Study *study = check->study;
  MspTableWriter *table = MSP_ADD_TABLE (study->run, table_name, MSP_TABLE_IN_REPORT, columns);

  for (size_t i = 0; i < check_row_limit (check, stalls->count); i++)
    {
      const Stall *stall = &stalls->items[i];
      int32_t event = event_behind (study, stall);

      MSP_ADD_ROW (study->run, table, study_rank (study),
                   step_at (study, stall->gap.start_ns + stall->lost_ns / 2),
                   msp_int (stall->gap.start_ns), msp_us (stall->lost_ns), name_of (study, event),
                   msp_text (source_of_event (study, event)));
    }
}

static const char *
choose_variant (const Study *study, int32_t event)
{
  if (event == MSP_NO_ROW)
    return "unseen";
  return study->roles->of_event[event] == ROLE_COPYING ? "copy" : NULL;
}

/* One stall shows no rhythm, and its share of each step is only arithmetic. */
static bool
is_one_off (const Study *study, const Stalls *stalls)
{
  return stalls->count == 1 && study->steps.count > 1;
}

/* Starting the profiler, and a device's first call under it, hold up the first step alone. */
static bool
is_start_up (const Study *study, const Stalls *stalls)
{
  return is_one_off (study, stalls) && study->compute.count > 0
         && stalls->items[0].gap.end_ns <= study->compute.items[0].start_ns;
}

static void
report_start_up (Check *check, const Stalls *stalls, const MspIntervals *lost)
{
  const Study *study = check->study;
  Advice advice = {
    .variant = "start-up",
    .gain_ns = MSP_NULL_I64,
    .severity = MSP_SEVERITY_INFO,
    .table = "stalls",
  };

  emit_stalls (check, stalls, advice.table);
  blame_mark_steps (check, lost);
  check_report (check, advice,
                MSP_FIELDS ({ "count", msp_int (1) },
                            { "longest_us", msp_us (stalls->items[0].lost_ns) },
                            { "step_count", msp_int (study->steps.count) },
                            { "event", name_of (study, event_behind (study, stalls->items)) }));
}

static void
report_stalls (Check *check, const Stalls *stalls, const MspIntervals *lost, const char *table)
{
  const Study *study = check->study;
  int32_t event = event_behind (study, &stalls->items[0]);
  Advice advice = {
    .variant = choose_variant (study, event),
    .source = source_of_event (study, event),
    .table = table,
  };

  if (is_one_off (study, stalls))
    advice.more_advice = study->run->host->text (
        study->run, "advisor.one-off", MSP_FIELDS ({ "step_count", msp_int (study->steps.count) }));
  emit_stalls (check, stalls, table);
  blame_mark_steps (check, lost);
  blame_report (check, advice, lost,
                MSP_FIELDS ({ "count", msp_int ((int64_t)stalls->count) },
                            { "time_us", msp_us (msp_intervals_length_ns (lost)) },
                            { "longest_us", msp_us (stalls->items[0].lost_ns) },
                            { "event", name_of (study, event) }));
}

void
check_conjectured_gc (Check *check)
{
  MspIntervals lost;

  check_number (check, "min_gap_us");
  check_number (check, "max_call_share");
  check_number (check, "max_calls_per_us");

  Stalls stalls = find_stalls (check->study, true, &lost);
  if (stalls.count > 0)
    report_stalls (check, &stalls, &lost, "silent_gaps");
}

void
check_host_stall (Check *check)
{
  const Study *study = check->study;
  MspIntervals lost;
  Stalls stalls = find_stalls (study, false, &lost);
  double share = study_share (study, gain_within_ns (study, &lost, PART_IDLE));

  if (!(share >= check_number (check, "min_share")) || stalls.count == 0)
    return;
  if (is_start_up (study, &stalls))
    report_start_up (check, &stalls, &lost);
  else
    report_stalls (check, &stalls, &lost, "stalls");
}
