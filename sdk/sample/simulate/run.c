#include "sdk/sample/simulate/run.h"

#include "sdk/sample/simulate/overlap.h"
#include "sdk/sample/simulate/rank.h"

static void
add_wait (MspSampleStep *step, const Task *task)
{
  const Meeting *meeting = task->meeting;
  int peer = channel_rank (meeting->channel, meeting->last_member);
  int64_t wait_ns = meeting->arrival_ns[meeting->last_member] - task->start_ns;

  if (wait_ns == 0)
    return;
  for (int i = 0; i < step->n_waits; i++)
    if (step->waits[i].peer == peer)
      {
        step->waits[i].wait_ns += wait_ns;
        return;
      }
  step->waits = g_renew (MspSampleWait, step->waits, step->n_waits + 1);
  step->waits[step->n_waits++] = (MspSampleWait){ peer, wait_ns };
}

static MspSampleStep
measure_step (const Rank *rank)
{
  g_autoptr (GArray) slices = overlap_slices (rank->tasks);
  int64_t lane_ns[N_LANES] = { 0 };
  MspSampleStep step = {
    .step_ns = rank->span.end_ns - rank->span.start_ns,
    .preparing_ns = g_array_index (slices, OverlapSlice, 0).start_ns - rank->span.start_ns,
  };

  SAMPLE_FOREACH (OverlapSlice, slice, slices)
    lane_ns[slice->lane] += slice->end_ns - slice->start_ns;
  step.computing_ns = lane_ns[LANE_COMPUTING];
  step.communication_ns = lane_ns[LANE_COMMUNICATION];
  step.overlapped_ns = lane_ns[LANE_COMMUNICATION] - lane_ns[LANE_UNCOVERED];
  step.free_ns = lane_ns[LANE_FREE];

  SAMPLE_FOREACH (Task, task, rank->tasks)
    {
      step.kernels += task->kind == TASK_KERNEL;
      step.communication_ops += task_communicates (task);
      if (task->kind == TASK_RECEIVE)
        step.bubble_ns += task->end_ns - task->start_ns;
      if (task_communicates (task))
        add_wait (&step, task);
    }
  return step;
}

/* All ranks enter their operations in one global order, so each sweep settles at least one. */
static void
run_step (Rank *ranks, int n_ranks, int step)
{
  int n_finished = 0;

  for (int i = 0; i < n_ranks; i++)
    rank_begin_step (&ranks[i], step);
  while (n_finished < n_ranks)
    {
      n_finished = 0;
      for (int i = 0; i < n_ranks; i++)
        n_finished += rank_advance (&ranks[i]);
    }
}

static void
clear_step (gpointer step)
{
  g_free (((MspSampleStep *)step)->waits);
}

GArray *
run_job (Job *job)
{
  int n_ranks = job->options.ranks;
  int n_steps = job->options.steps;
  g_autofree Rank *ranks = g_new (Rank, n_ranks);
  GArray *steps = g_array_new (FALSE, TRUE, sizeof (MspSampleStep));

  g_array_set_clear_func (steps, clear_step);
  g_array_set_size (steps, n_ranks * n_steps);
  for (int i = 0; i < n_ranks; i++)
    rank_init (&ranks[i], job, i, NULL);
  for (int step = 1; step <= n_steps; step++)
    {
      run_step (ranks, n_ranks, step);
      for (int i = 0; i < n_ranks; i++)
        g_array_index (steps, MspSampleStep, i * n_steps + step - 1) = measure_step (&ranks[i]);
    }
  for (int i = 0; i < n_ranks; i++)
    rank_clear (&ranks[i]);
  return steps;
}
