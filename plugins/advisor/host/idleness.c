#include "host/idleness.h"

#include "host/roles.h"

#define CAUSE_NAME(ID, name) #name,

const char *
cause_name (Cause cause)
{
  static const char *const names[] = { CAUSES (CAUSE_NAME) };

  return names[cause];
}

static int64_t
length_ns (MspInterval interval)
{
  return interval.end_ns - interval.start_ns;
}

static double
setting_ns (const Study *study, const char *path_us)
{
  return 1e3 * msp_number_at (study->settings, path_us);
}

/* The first kernel whose launch was recorded; 0 if there is none. */
static int32_t
first_launched_kernel (const MspKernelView *kernels)
{
  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->launch[i] != MSP_NO_ROW || kernels->launch_ns[i] != MSP_NULL_I64)
      return i;
  return 0;
}

static bool
has_ended_by (const MspHostEventView *events, int32_t row, int64_t time_ns)
{
  return events->start_ns[row] != MSP_NULL_I64
         && events->start_ns[row] + known_ns (events->dur_ns[row]) <= time_ns;
}

/* The gaps that end in a kernel which the host had launched before they began. Kernels ahead of
 * the first recorded launch were launched before the capture. */
static MspIntervals
find_queued_gaps (const Study *study)
{
  const MspKernelView *kernels = &study->kernels;
  const MspHostEventView *events = &study->events;
  int32_t first_launched = first_launched_kernel (kernels);
  int64_t busy_until_ns = MSP_NULL_I64;
  MspIntervals gaps = { 0 };

  for (int32_t i = 0; i < kernels->count && kernels->start_ns[i] != MSP_NULL_I64; i++)
    {
      int32_t launch = kernels->launch[i];
      bool was_queued = launch == MSP_NO_ROW || launch >= events->count
                            ? i < first_launched && kernels->kind[i] == MSP_KERNEL_COMPUTE
                            : has_ended_by (events, launch, busy_until_ns);

      if (was_queued && i > 0 && kernels->start_ns[i] > busy_until_ns)
        msp_intervals_add (study->run, &gaps, busy_until_ns, kernels->start_ns[i] - busy_until_ns);
      busy_until_ns = MSP_MAX (busy_until_ns, kernels->start_ns[i] + known_ns (kernels->dur_ns[i]));
    }
  msp_intervals_merge (&gaps);
  return gaps;
}

/* A host that had not blocked would be ahead by the time that it has waited so far, so that lead
 * bounds what blocking costs. A long gap is the fault of what runs in it. */
static MspIntervals
find_refills (const Study *study)
{
  const MspIntervals *blocked = &study->roles->time[ROLE_BLOCKING];
  const MspIntervals *idle = &study->idle;
  double stall_ns = setting_ns (study, "ledger.stall_us");
  MspIntervals refills = { 0 };
  int64_t lead_ns = 0;

  for (size_t i = 0; i < blocked->count; i++)
    {
      int64_t start_ns = blocked->items[i].end_ns;
      size_t gap = msp_intervals_seek (idle, start_ns);

      lead_ns += length_ns (blocked->items[i]);
      if (gap == idle->count || idle->items[gap].start_ns > start_ns
          || (double)(idle->items[gap].end_ns - start_ns) >= stall_ns)
        continue;

      int64_t end_ns = idle->items[gap].end_ns;
      if (i + 1 < blocked->count)
        end_ns = MSP_MIN (end_ns, blocked->items[i + 1].start_ns);

      int64_t refill_ns = MSP_MIN (end_ns - start_ns, lead_ns);
      msp_intervals_add (study->run, &refills, start_ns, refill_ns);
      lead_ns -= refill_ns;
    }
  msp_intervals_merge (&refills);
  return refills;
}

/* Without stacks the interpreter shows only as short pauses between operators. */
static MspIntervals
find_pauses (const Study *study)
{
  const MspIntervals *operators = &study->roles->time[ROLE_OPERATOR];
  double longest_ns = setting_ns (study, "ledger.python_pause_us");
  MspIntervals pauses = { 0 };

  for (size_t i = 1; i < operators->count; i++)
    {
      MspInterval pause = { operators->items[i - 1].end_ns, operators->items[i].start_ns };

      if ((double)length_ns (pause) <= longest_ns)
        msp_intervals_add (study->run, &pauses, pause.start_ns, length_ns (pause));
    }
  return pauses;
}

/* A call returns a little after the device has finished. Over a longer idle time it must have
 * waited for something that the profile does not show, such as a copy. */
static MspIntervals
add_wake_ups (const Study *study, const MspIntervals *refills, const MspIntervals *idle_in_calls)
{
  double longest_ns = setting_ns (study, "ledger.wake_up_us");
  MspIntervals wake_ups = { 0 };

  for (size_t i = 0; i < idle_in_calls->count; i++)
    if ((double)length_ns (idle_in_calls->items[i]) <= longest_ns)
      MSP_PUSH (study->run, &wake_ups, idle_in_calls->items[i]);
  return msp_intervals_union (study->run, refills, &wake_ups);
}

typedef struct {
  MspRun *run;
  Idleness *idleness;
  MspIntervals rest;
} Division;

/* Gives @cause what is left of the idle time under @activity, and returns that. */
static MspIntervals
give (Division *division, Cause cause, const MspIntervals *activity)
{
  MspRun *run = division->run;
  MspIntervals *time = &division->idleness->time[cause];
  MspIntervals taken = msp_intervals_intersect (run, &division->rest, activity);

  if (taken.count == 0)
    return taken;

  MspIntervals joined = msp_intervals_union (run, time, &taken);
  MspIntervals rest = msp_intervals_subtract (run, &division->rest, &taken);

  msp_free (run, time->items);
  *time = joined;
  division->rest = rest;
  return taken;
}

static void
divide_by_cause (const Study *study, Idleness *idleness)
{
  const MspIntervals *time = study->roles->time;
  Division division = { study->run, idleness, study->idle };
  MspIntervals queued = find_queued_gaps (study);
  MspIntervals refills = find_refills (study);
  MspIntervals pauses = find_pauses (study);
  MspIntervals set_up =
      msp_intervals_subtract (study->run, &time[ROLE_SETTING_UP], &time[ROLE_BLOCKING]);

  give (&division, CAUSE_QUEUED, &queued);
  give (&division, CAUSE_GC, &time[ROLE_GC]);
  give (&division, CAUSE_LOADING, &time[ROLE_LOADING]);
  give (&division, CAUSE_COMPILING, &time[ROLE_COMPILING]);
  if (time[ROLE_COMPILING].count == 0)
    give (&division, CAUSE_COMPILING, &time[ROLE_DISPATCHING]);
  give (&division, CAUSE_ALLOCATING, &time[ROLE_ALLOCATING]);
  give (&division, CAUSE_COMPILING, &set_up);
  idleness->refills = give (&division, CAUSE_SYNCHRONIZING, &refills);

  /* One thread may block while the task queue's thread is the one that lags. */
  give (&division, CAUSE_LAUNCHING, &time[ROLE_LAUNCHING]);
  give (&division, CAUSE_LAUNCHING, &time[ROLE_DISPATCHING]);

  MspIntervals idle_in_calls = give (&division, CAUSE_SYNCHRONIZING, &time[ROLE_BLOCKING]);
  idleness->blocking_cost = add_wake_ups (study, &idleness->refills, &idle_in_calls);
  give (&division, CAUSE_LAUNCHING, &time[ROLE_COPYING]);
  give (&division, CAUSE_LAUNCHING, &time[ROLE_OPERATOR]);
  give (&division, CAUSE_PYTHON, &time[ROLE_PYTHON]);
  give (&division, CAUSE_PYTHON, &pauses);
  idleness->time[CAUSE_UNKNOWN] = division.rest;
}

/* Where the profiler's totals stand in for missing kernels, a gap among the others means nothing.
 */
static MspIntervals
idle_of_whole_steps (const Study *study)
{
  const MspStepView *steps = &study->steps;
  MspIntervals doubtful = { 0 };

  for (int32_t i = 0; i < steps->count; i++)
    if (steps->origin[i] == MSP_ORIGIN_RECORDED || study_part_ns (study, i, PART_COMPUTE) <= 0)
      msp_intervals_add (study->run, &doubtful, steps->start_ns[i], steps->dur_ns[i]);
  msp_intervals_merge (&doubtful);
  return msp_intervals_subtract (study->run, &study->idle, &doubtful);
}

/* With no call to show for it, a gap is taken for a slow launch only if it is as short as one. */
static double
shortest_stall_ns (const Study *study)
{
  const MspIntervals *time = study->roles->time;
  bool sees_host =
      time[ROLE_LAUNCHING].count + time[ROLE_OPERATOR].count + time[ROLE_PYTHON].count > 0;

  return setting_ns (study, sees_host ? "ledger.stall_us" : "ledger.unseen_stall_us");
}

static void
divide_by_length (const Study *study, Idleness *idleness)
{
  MspRun *run = study->run;
  MspIntervals code =
      msp_intervals_union (run, &idleness->time[CAUSE_LAUNCHING], &idleness->time[CAUSE_PYTHON]);
  MspIntervals unnamed = msp_intervals_union (run, &code, &idleness->time[CAUSE_UNKNOWN]);
  MspIntervals gaps = idle_of_whole_steps (study);
  MspIntervals long_gaps = { 0 };
  double stall_ns = shortest_stall_ns (study);

  for (size_t i = 0; i < gaps.count; i++)
    {
      MspInterval gap = gaps.items[i];

      if ((double)length_ns (gap) >= stall_ns
          && (double)msp_intervals_cover_ns (&unnamed, gap.start_ns, length_ns (gap)) >= stall_ns)
        msp_intervals_add (run, &long_gaps, gap.start_ns, length_ns (gap));
    }
  unnamed = msp_intervals_intersect (run, &unnamed, &gaps);
  idleness->stalls = msp_intervals_intersect (run, &unnamed, &long_gaps);
  idleness->short_gaps = msp_intervals_subtract (run, &unnamed, &long_gaps);
}

/* The cap matters only in a step whose idle part comes from the profiler's totals. */
static void
fill_step (const Study *study, Idleness *idleness, int32_t row)
{
  int64_t *cause_ns = idleness->step_ns[row];
  int64_t rest_ns = study_part_ns (study, row, PART_IDLE);

  for (Cause cause = 0; cause < CAUSE_UNKNOWN; cause++)
    {
      int64_t cover_ns = msp_intervals_cover_ns (&idleness->time[cause], study->steps.start_ns[row],
                                                 study->steps.dur_ns[row]);

      cause_ns[cause] = MSP_NULL_I64;
      if (rest_ns != MSP_NULL_I64 && study->events.count > 0 && study->has_timeline)
        {
          cause_ns[cause] = MSP_MIN (cover_ns, rest_ns);
          rest_ns -= cause_ns[cause];
        }
    }
  cause_ns[CAUSE_UNKNOWN] = rest_ns;
}

const Idleness *
idleness_explain (const Study *study)
{
  Idleness *idleness = MSP_NEW (study->run, Idleness, 1);

  divide_by_cause (study, idleness);
  divide_by_length (study, idleness);
  idleness->step_ns = msp_alloc (study->run, (size_t)study->steps.count, sizeof *idleness->step_ns);
  for (int32_t row = 0; row < study->steps.count; row++)
    fill_step (study, idleness, row);
  return idleness;
}

int64_t
idleness_total_ns (const Study *study, Cause cause)
{
  int64_t total_ns = MSP_NULL_I64;

  for (int32_t row = 0; row < study->steps.count; row++)
    if (study->idleness->step_ns[row][cause] != MSP_NULL_I64
        && !add_known_ns (&total_ns, study->idleness->step_ns[row][cause]))
      break;
  return total_ns;
}
