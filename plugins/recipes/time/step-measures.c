#include "step-measures.h"

#include "job/matching.h"

const char *const measure_names[N_MEASURES] = {
  [MEASURE_STEP] = "stepTime",
  [MEASURE_COMPUTATION] = "computation",
  [MEASURE_UNCOVERED] = "communicationNotOverlapComputation",
  [MEASURE_OVERLAPPED] = "communicationOverlapComputation",
  [MEASURE_COMMUNICATION] = "communication",
  [MEASURE_FREE] = "free",
  [MEASURE_WAIT] = "communicationWaitStageTime",
  [MEASURE_TRANSMIT] = "communicationTransmitStageTime",
  [MEASURE_COPIES] = "memory",
  [MEASURE_UNCOVERED_COPIES] = "memoryNotOverlapComputationCommunication",
};

const char *const step_measure_tables[] = {
  "kernels", "recorded_steps", "collectives", "peer_waits", "comm_groups", "group_members", NULL,
};

static void
add_to (int64_t *sum_ns, int64_t dur_ns)
{
  *sum_ns = (*sum_ns != MSP_NULL_I64 ? *sum_ns : 0) + dur_ns;
}

/* For each meeting, its shortest duration: that of the rank which waited for nobody. Null for an
 * operation that only one rank shows, whose waiting cannot be told from its transmitting. */
static int64_t *
find_transmit_times (const Matching *matching)
{
  int64_t *times_ns = MSP_NEW (matching->layout->run, int64_t, matching->meetings.count);

  for (size_t i = 0; i < matching->meetings.count; i++)
    {
      const Meeting *meeting = &matching->meetings.items[i];

      times_ns[i] = meeting->count > 1 ? INT64_MAX : MSP_NULL_I64;
      for (int32_t k = 0; k < meeting->count; k++)
        times_ns[i] = MSP_MIN (times_ns[i], matching_member (matching, meeting, k)->dur_ns);
    }
  return times_ns;
}

/* Returns how many of the node's operations could not be split. */
static int64_t
split_communication (const Matching *matching, const int64_t *transmit_ns, int32_t node,
                     MeasuredStep *steps)
{
  const Layout *layout = matching->layout;
  MspCollectiveView view = msp_view_collectives (layout->run, layout->nodes[node].profile);
  const Operation *operations = &matching->operations[matching->first_of_node[node]];
  int64_t unsplit_count = 0;

  for (int32_t i = 0; i < view.count; i++)
    {
      int32_t meeting = operations[i].meeting;

      if (view.step_row[i] == MSP_NO_ROW)
        continue;
      if (meeting == MSP_NO_ROW || transmit_ns[meeting] == MSP_NULL_I64)
        {
          unsplit_count++;
          continue;
        }

      int64_t *values_ns = steps[view.step_row[i]].values_ns;

      add_to (&values_ns[MEASURE_TRANSMIT], transmit_ns[meeting]);
      add_to (&values_ns[MEASURE_WAIT], view.dur_ns[i] - transmit_ns[meeting]);
    }
  return unsplit_count;
}

/* Ascend's kernel table has no copies; only the timeline, which also gives task types, does. */
static bool
shows_copies (MspRun *run, const MspProfile *profile, const MspKernelView *kernels)
{
  return msp_equals (profile->platform, "ascend")
             ? msp_column_has_values (run, kernels->table, "task_type")
             : kernels->count > 0;
}

static void
measure_copies (MspRun *run, const MspProfile *profile, MeasuredStep *steps)
{
  MspStepView view = msp_view_steps (run, profile);
  size_t step_count = (size_t)view.count;
  MspKernelView kernels = msp_view_kernels (run, profile);

  if (!shows_copies (run, profile, &kernels))
    return;

  MspIntervals *copies = MSP_NEW (run, MspIntervals, step_count);
  MspIntervals work = { 0 };

  for (size_t i = 0; i < step_count; i++)
    steps[i].values_ns[MEASURE_COPIES] = 0;
  for (int32_t i = 0; i < kernels.count; i++)
    if (kernels.kind[i] != MSP_KERNEL_COPY)
      msp_intervals_add (run, &work, kernels.start_ns[i], kernels.dur_ns[i]);
    else if (kernels.step_row[i] != MSP_NO_ROW && kernels.dur_ns[i] > 0)
      {
        msp_intervals_add (run, &copies[kernels.step_row[i]], kernels.start_ns[i],
                           kernels.dur_ns[i]);
        steps[kernels.step_row[i]].values_ns[MEASURE_COPIES] += kernels.dur_ns[i];
      }
  msp_intervals_merge (&work);
  for (size_t i = 0; i < step_count; i++)
    {
      int64_t *values_ns = steps[i].values_ns;

      msp_intervals_merge (&copies[i]);

      MspIntervals uncovered = msp_intervals_subtract (run, &copies[i], &work);
      int64_t uncovered_ns = msp_intervals_length_ns (&uncovered);
      /* Free time lies within the device span, but for Ascend msprof-analyze takes off the copies
       * around it too, and scripts expect its figure. */
      int64_t not_free_ns =
          msp_equals (profile->platform, "ascend")
              ? uncovered_ns
              : msp_intervals_cover_ns (&uncovered, view.device_start_ns[i], view.device_dur_ns[i]);

      values_ns[MEASURE_UNCOVERED_COPIES] = uncovered_ns;
      if (values_ns[MEASURE_FREE] != MSP_NULL_I64)
        values_ns[MEASURE_FREE] = MSP_MAX (0, values_ns[MEASURE_FREE] - not_free_ns);
      msp_free (run, uncovered.items);
      msp_free (run, copies[i].items);
    }
  msp_free (run, work.items);
}

static MeasuredStep
read_step (const MspStepView *view, int32_t row, int32_t rank)
{
  int64_t unsplit_ns = view->communication_ns[row] == 0 ? 0 : MSP_NULL_I64;

  return (MeasuredStep){
    rank,
    view->step[row] != MSP_NULL_I32 ? view->step[row] : -1,
    {
        [MEASURE_STEP] = view->dur_ns[row],
        [MEASURE_COMPUTATION] = view->computing_ns[row],
        [MEASURE_UNCOVERED] = view->uncovered_ns[row],
        [MEASURE_OVERLAPPED] = view->overlapped_ns[row],
        [MEASURE_COMMUNICATION] = view->communication_ns[row],
        [MEASURE_FREE] = view->free_ns[row],
        [MEASURE_WAIT] = unsplit_ns,
        [MEASURE_TRANSMIT] = unsplit_ns,
        [MEASURE_COPIES] = MSP_NULL_I64,
        [MEASURE_UNCOVERED_COPIES] = MSP_NULL_I64,
    },
  };
}

/* Where the profiler wrote a step's breakdown, that is the one which its users know. */
static void
prefer_recorded (const MspRecordedStepView *view, int32_t id, int64_t *values_ns)
{
  for (int32_t i = 0; i < view->count; i++)
    if (view->step[i] == id && view->computing_ns[i] != MSP_NULL_I64)
      {
        values_ns[MEASURE_COMPUTATION] = view->computing_ns[i];
        values_ns[MEASURE_UNCOVERED] = view->uncovered_ns[i];
        values_ns[MEASURE_OVERLAPPED] = view->overlapped_ns[i];
        values_ns[MEASURE_COMMUNICATION] = view->communication_ns[i];
        values_ns[MEASURE_FREE] = view->free_ns[i];
      }
}

MeasuredSteps
measure_steps (MspRun *run, MspRole role)
{
  Layout layout = layout_read_role (run, role);
  Matching matching = matching_find (&layout);
  const int64_t *transmit_ns = find_transmit_times (&matching);
  const int32_t *ranks = recipe_ranks (run);
  MeasuredSteps steps = { 0 };
  RankSet unmeasured = { 0 };
  int64_t unsplit_count = 0;

  for (int32_t node = 0; node < layout.node_count; node++)
    {
      const MspProfile *profile = layout.nodes[node].profile;
      MspStepView view = msp_view_steps (run, profile);
      MspRecordedStepView recorded = msp_view_recorded_steps (run, profile);
      int32_t rank = ranks[profile->index];
      size_t first = steps.count;

      if (view.count <= 0 || !msp_column_has_values (run, view.table, "computing_ns"))
        {
          rank_set_add (run, &unmeasured, rank);
          continue;
        }
      for (int32_t i = 0; i < view.count; i++)
        {
          MSP_PUSH (run, &steps, read_step (&view, i, rank));
          prefer_recorded (&recorded, view.step[i], steps.items[steps.count - 1].values_ns);
        }
      measure_copies (run, profile, &steps.items[first]);
      unsplit_count += split_communication (&matching, transmit_ns, node, &steps.items[first]);
    }
  if (steps.count > 0)
    recipe_note_lack (run, &unmeasured, "recipes.no-kernels", "kernels");
  if (unsplit_count > 0)
    msp_add_note (run, MSP_NOTE_WARNING, "recipes.unsplit-operations",
                  MSP_FIELDS ({ "count", msp_int (unsplit_count) }));
  return steps;
}
