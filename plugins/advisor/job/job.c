#include "job.h"

#include <math.h>
#include <string.h>

static double
mean_ns (const int64_t *times_ns, int32_t count)
{
  double total_ns = 0; /* a wrong timestamp can stretch steps past what an integer sums */
  int32_t known = 0;

  for (int32_t i = 0; i < count; i++)
    if (times_ns[i] != MSP_NULL_I64)
      {
        total_ns += (double)times_ns[i];
        known++;
      }
  return known > 0 ? total_ns / known : NAN;
}

static bool
is_in_pipeline (MspRun *run, const Member *member)
{
  MspCollectiveView collectives = msp_view_collectives (run, member->profile);

  return msp_metadata_number (run, member->profile, "distributed.pipeline_model_parallel_size") > 1
         || mean_ns (member->steps.bubble_ns, member->steps.count) > 0
         || (collectives.count > 0
             && memchr (collectives.scope, MSP_SCOPE_P2P, (size_t)collectives.count) != NULL);
}

const MspTable *
job_cluster_table (const Job *job, const char *name)
{
  return job->run->host->result_table (job->run, "cluster", MSP_FROM_REDUCE, name);
}

static void
add_to_stage (Job *job, const Member *member, int32_t number)
{
  size_t position = 0;

  while (position < job->stages.count && job->stages.items[position].number != number)
    position++;
  if (position == job->stages.count)
    MSP_PUSH (job->run, &job->stages, (Stage){ number });
  MSP_PUSH (job->run, &job->stages.items[position].members, member);
}

static int
compare_numbers (const void *a, const void *b)
{
  return MSP_COMPARE (((const Stage *)a)->number, ((const Stage *)b)->number);
}

/* Ranks of unknown stage pass for one if they compute about equally long. */
static void
pool_like_ranks (Job *job)
{
  double max_spread = msp_number_at (msp_settings (job->run), "pp-stage.min_spread");

  for (size_t i = 0; i < job->members.count; i++)
    if (job->members.items[i].compute_ns > 0)
      add_to_stage (job, &job->members.items[i], MSP_NULL_I32);
  if (job->stages.count > 0 && job->is_pipeline
      && !(stage_extremes (job->stages.items, member_compute_ns).spread < max_spread))
    job->stages.count = 0;
}

/* The table `step_times` has a row for each member, in order. */
static void
find_stages (Job *job)
{
  const MspTable *layout = job_cluster_table (job, "step_times");
  const int64_t *stages = msp_column_values (job->run, layout, "stage", MSP_TYPE_I64);

  job->has_verdict = stages != NULL && msp_row_count (job->run, layout) == job->members.count;
  for (size_t i = 0; i < job->members.count; i++)
    job->is_pipeline = job->is_pipeline || is_in_pipeline (job->run, &job->members.items[i]);
  for (size_t i = 0; i < job->members.count && job->is_pipeline && job->has_verdict; i++)
    if (job->members.items[i].compute_ns > 0 && stages[i] != MSP_NULL_I64)
      add_to_stage (job, &job->members.items[i], (int32_t)stages[i]);
  if (job->stages.count == 0)
    pool_like_ranks (job);
  msp_sort (job->run, job->stages.items, job->stages.count, sizeof (Stage), compare_numbers);
}

Job
job_open (MspRun *run)
{
  Job job = { run };

  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      const MspProfile *profile = run->host->profile (run, i);
      MspStepView steps = msp_view_steps (run, profile);

      if (profile->role == MSP_ROLE_TARGET)
        MSP_PUSH (run, &job.members,
                  (Member){ profile, steps, mean_ns (steps.computing_ns, steps.count),
                            mean_ns (steps.free_ns, steps.count) });
    }
  find_stages (&job);
  return job;
}

double
member_compute_ns (const Member *member)
{
  return member->compute_ns;
}

double
member_free_ns (const Member *member)
{
  return member->free_ns;
}

Extremes
stage_extremes (const Stage *stage, double (*time_ns) (const Member *member))
{
  Extremes extremes = { stage->members.items[0], stage->members.items[0] };

  for (size_t i = 0; i < stage->members.count; i++)
    {
      const Member *member = stage->members.items[i];

      extremes.most = time_ns (member) > time_ns (extremes.most) ? member : extremes.most;
      extremes.least = time_ns (member) < time_ns (extremes.least) ? member : extremes.least;
      extremes.mean_ns += time_ns (member) / (double)stage->members.count;
    }
  extremes.gap_ns = time_ns (extremes.most) - time_ns (extremes.least);
  extremes.spread = extremes.mean_ns > 0 ? extremes.gap_ns / extremes.mean_ns : 0;
  return extremes;
}

MspCell
member_label (const Member *member)
{
  const MspProfile *profile = member->profile;

  return profile->rank != MSP_NULL_I32 ? msp_int (profile->rank) : msp_text (profile->source);
}

void
ids_add (MspRun *run, Ids *ids, int32_t id)
{
  if (id != MSP_NULL_I32)
    MSP_PUSH (run, ids, id);
}

void
job_report (Check *check, MspFinding finding, const Ids *ranks, const Ids *steps,
            const MspField *evidence, uint32_t n_evidence)
{
  MspRun *run = check->study->run;

  finding.id = msp_format (run, "advisor.%s", check->rule_id);
  finding.ranks = ranks->items;
  finding.n_ranks = (uint32_t)ranks->count;
  finding.steps = steps != NULL ? steps->items : NULL;
  finding.n_steps = steps != NULL ? (uint32_t)steps->count : 0;
  msp_add_finding (run, finding, evidence, n_evidence);
  check->finding_count++;
}
