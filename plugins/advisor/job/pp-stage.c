/* Whether compute time differs within a pipeline stage, which points at a card or its data, or
 * between the stages, which points at the split of the model. */
#include "job.h"

#include <math.h>

static const MspColumnSpec columns[] = {
  { "stage", MSP_TYPE_I64 },
  { "ranks", MSP_TYPE_I64 },
  { "compute_us", MSP_TYPE_F64, "us" },
  { "spread", MSP_TYPE_F64 },
  { "slowest_rank", MSP_TYPE_I64 },
  { "fastest_rank", MSP_TYPE_I64 },
};

static void
report_uneven_stage (Check *check, const Stage *stage, const Extremes *extremes)
{
  MspRun *run = check->study->run;
  Ids ranks = { 0 };
  MspFinding finding = { .subject = msp_format (run, "stage %d", stage->number),
                         .variant = "within",
                         .table = "stage_spread" };

  ids_add (run, &ranks, extremes->most->profile->rank);
  job_report (check, finding, &ranks, NULL,
              MSP_FIELDS ({ "stage", msp_int (stage->number) },
                          { "slowest_rank", member_label (extremes->most) },
                          { "fastest_rank", member_label (extremes->least) },
                          { "gap_us", msp_us (llround (extremes->gap_ns)) },
                          { "spread_share", msp_real (extremes->spread) }));
}

/* A stage's work is taken from its fastest rank, so that a slow card does not count as work. */
static double
work_ns (const Stage *stage)
{
  return stage_extremes (stage, member_compute_ns).least->compute_ns;
}

static void
compare_stages (const Job *job, Check *check, double min_spread)
{
  const Stage *heaviest = job->stages.items;
  const Stage *lightest = job->stages.items;
  double mean_ns = 0;
  Ids ranks = { 0 };

  for (const Stage *stage = heaviest; stage < job->stages.items + job->stages.count; stage++)
    {
      heaviest = work_ns (stage) > work_ns (heaviest) ? stage : heaviest;
      lightest = work_ns (stage) < work_ns (lightest) ? stage : lightest;
      mean_ns += work_ns (stage) / (double)job->stages.count;
    }

  double gap_ns = work_ns (heaviest) - work_ns (lightest);
  if (heaviest == lightest || gap_ns < min_spread * mean_ns)
    return;
  for (size_t i = 0; i < heaviest->members.count; i++)
    ids_add (job->run, &ranks, heaviest->members.items[i]->profile->rank);
  job_report (check, (MspFinding){ .variant = "between", .table = "stage_spread" }, &ranks, NULL,
              MSP_FIELDS ({ "stage", msp_int (heaviest->number) },
                          { "lightest_stage", msp_int (lightest->number) },
                          { "compute_us", msp_us (llround (work_ns (heaviest))) },
                          { "lightest_compute_us", msp_us (llround (work_ns (lightest))) },
                          { "gap_us", msp_us (llround (gap_ns)) },
                          { "spread_share", msp_real (gap_ns / mean_ns) }));
}

bool
check_pp_stage (const Job *job, Check *check)
{
  double min_spread = check_number (check, "min_spread");

  if (job->stages.count == 0 || job->stages.items[0].number == MSP_NULL_I32)
    return false;

  MspTableWriter *table = MSP_ADD_TABLE (job->run, "stage_spread", MSP_TABLE_IN_REPORT, columns);
  for (const Stage *stage = job->stages.items; stage < job->stages.items + job->stages.count;
       stage++)
    {
      Extremes extremes = stage_extremes (stage, member_compute_ns);

      MSP_ADD_ROW (job->run, table, msp_int (stage->number),
                   msp_int ((int64_t)stage->members.count), msp_us (llround (extremes.mean_ns)),
                   msp_real (extremes.spread), msp_int32 (extremes.most->profile->rank),
                   msp_int32 (extremes.least->profile->rank));
      if (extremes.gap_ns > 0 && extremes.spread >= min_spread)
        report_uneven_stage (check, stage, &extremes);
    }
  compare_stages (job, check, min_spread);
  return true;
}
