/* A device that runs out of work again and again, because the host issues it too slowly. */
#include "gain.h"
#include "host/blame.h"
#include "host/occupants.h"
#include "host/roles.h"
#include "rules.h"
#include "source.h"

typedef struct {
  int64_t count;
  int64_t total_ns;
} Work;

static Work
sum_kernels_of_steps (const MspKernelView *kernels)
{
  Work work = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == MSP_KERNEL_COMPUTE && kernels->step_row[i] != MSP_NO_ROW)
      {
        work.count++;
        work.total_ns += known_ns (kernels->dur_ns[i]);
      }
  return work;
}

static const char *
choose_variant (const Study *study, const Occupants *calls, const char *variable)
{
  if (study_is_of_cpu (study))
    return "on-cpu";
  if (variable != NULL)
    return "variable";
  return calls->count == 0 ? "inferred" : NULL;
}

static MspCell
part_per_step_us (const Study *study, const MspIntervals *lost, Cause cause)
{
  if (study->events.count == 0)
    return msp_null ();
  return study_per_step_us (study, msp_intervals_overlap_ns (lost, &study->idleness->time[cause]));
}

void
check_launch_bound (Check *check)
{
  const Study *study = check->study;
  const MspIntervals *lost = &study->idleness->short_gaps;

  if (!(study_share (study, gain_within_ns (study, lost, PART_IDLE))
        >= check_number (check, "min_share")))
    return;

  Occupants calls = occupants_of (study, lost, occupant_is_call);
  Work work = sum_kernels_of_steps (&study->kernels);
  int64_t mean_kernel_ns = work.count > 0 ? work.total_ns / work.count : MSP_NULL_I64;
  const char *variable = find_variable_slowing_launches (study);
  MspBuffer more = { 0 };

  if (study->roles->time[ROLE_PYTHON].count > 0)
    check_append_text (check, &more, "stacks", NULL, 0);

  Advice advice = {
    .variant = choose_variant (study, &calls, variable),
    .source = calls.count > 0 ? source_of_event (study, calls.items[0].costliest) : NULL,
    .table = calls.count > 0 ? "launch_calls" : NULL,
    .more_advice = more.text,
  };

  occupants_emit (check, &calls, "launch_calls", "idle_us");
  blame_mark_steps (check, lost);
  blame_report (check, advice, lost,
                MSP_FIELDS ({ "kernels_per_step", msp_int (work.count / study->steps.count) },
                            { "mean_kernel_us", msp_us (mean_kernel_ns) },
                            { "launching_us", part_per_step_us (study, lost, CAUSE_LAUNCHING) },
                            { "python_us", part_per_step_us (study, lost, CAUSE_PYTHON) },
                            { "variable", msp_text (variable) },
                            { "calls", msp_text (occupants_name (study, &calls)) }));
}
