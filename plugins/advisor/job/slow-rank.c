/* Ranks of one stage whose compute, communication or free time differ within a step. */
#include "job.h"

#include <math.h>

enum {
  TIME_COMPUTE,
  TIME_COMMUNICATION,
  TIME_FREE,
  N_TIMES
};

static const char *const time_names[N_TIMES] = { "compute", "communication", "free" };

typedef struct {
  int32_t step;
  const Member *member;
  int64_t ns[N_TIMES];
  int64_t own_ns; /* the step time outside uncovered communication */
} Row;

typedef MSP_VEC (Row) Rows;

typedef struct {
  int64_t gap_ns[N_TIMES];
  int64_t widest_ns;
  double threshold_ns;
  const char *flagged; /* NULL if no gap passes the threshold */
  const Member *slowest;
  int64_t excess_ns; /* its own time beyond the others' median, as far as they waited */
} Gaps;

typedef struct {
  MspTableWriter *table;
  Gaps worst;
  const Stage *worst_stage;
  double excess_ns; /* for one step, in the stage that has the most */
  Ids steps;
} Survey;

static const MspColumnSpec columns[] = {
  { "stage", MSP_TYPE_I64 },
  { "step", MSP_TYPE_I64 },
  { "compute_gap_us", MSP_TYPE_F64, "us" },
  { "communication_gap_us", MSP_TYPE_F64, "us" },
  { "free_gap_us", MSP_TYPE_F64, "us" },
  { "threshold_us", MSP_TYPE_F64, "us" },
  { "flagged", MSP_TYPE_TEXT },
  { "slowest_rank", MSP_TYPE_I64 },
  { "excess_us", MSP_TYPE_F64, "us" },
};

static int
compare_rows (const void *left, const void *right)
{
  const Row *a = left;
  const Row *b = right;

  return a->step != b->step ? MSP_COMPARE (a->step, b->step) : MSP_COMPARE (a->own_ns, b->own_ns);
}

/* By step, and within one from the fastest rank to the slowest. */
static Rows
gather_rows (MspRun *run, const Stage *stage)
{
  Rows rows = { 0 };

  for (size_t k = 0; k < stage->members.count; k++)
    {
      const Member *member = stage->members.items[k];
      const MspStepView *steps = &member->steps;

      for (int32_t i = 0; i < steps->count; i++)
        if (steps->computing_ns[i] > 0 && steps->uncovered_ns[i] >= 0 && steps->free_ns[i] >= 0
            && steps->dur_ns[i] > 0)
          MSP_PUSH (run, &rows,
                    (Row){ steps->step[i],
                           member,
                           { steps->computing_ns[i], steps->uncovered_ns[i], steps->free_ns[i] },
                           steps->dur_ns[i] - steps->uncovered_ns[i] });
    }
  msp_sort (run, rows.items, rows.count, sizeof (Row), compare_rows);
  return rows;
}

static Gaps
measure_step (Check *check, const Row *rows, size_t count)
{
  MspTally tallies[N_TIMES] = { 0 };
  MspBuffer flagged = { 0 };
  Gaps gaps = { .slowest = rows[count - 1].member };
  int64_t median_ns = (rows[(count - 2) / 2].own_ns + rows[(count - 1) / 2].own_ns) / 2;
  double total_ns = 0;

  for (size_t i = 0; i < count; i++)
    for (int time = 0; time < N_TIMES; time++)
      {
        msp_tally_add (&tallies[time], rows[i].ns[time]);
        total_ns += (double)rows[i].ns[time];
      }
  gaps.threshold_ns = check_number (check, "min_gap_share") * total_ns / (double)count;
  for (int time = 0; time < N_TIMES; time++)
    {
      gaps.gap_ns[time] = tallies[time].max_ns - tallies[time].min_ns;
      gaps.widest_ns = MSP_MAX (gaps.widest_ns, gaps.gap_ns[time]);
      if ((double)gaps.gap_ns[time] > gaps.threshold_ns)
        msp_append_item (check->study->run, &flagged, ", ", time_names[time]);
    }
  gaps.flagged = flagged.text;
  gaps.excess_ns = MSP_MIN (rows[count - 1].own_ns - median_ns, tallies[TIME_COMMUNICATION].max_ns);
  return gaps;
}

static void
add_step (Check *check, Survey *survey, const Stage *stage, int32_t step, const Gaps *gaps)
{
  MspRun *run = check->study->run;

  if (survey->table == NULL)
    survey->table = MSP_ADD_TABLE (run, "rank_times", MSP_TABLE_IN_REPORT, columns);
  MSP_ADD_ROW (run, survey->table, msp_int32 (stage->number), msp_int32 (step),
               msp_us (gaps->gap_ns[TIME_COMPUTE]), msp_us (gaps->gap_ns[TIME_COMMUNICATION]),
               msp_us (gaps->gap_ns[TIME_FREE]), msp_us (llround (gaps->threshold_ns)),
               msp_text (gaps->flagged), msp_int32 (gaps->slowest->profile->rank),
               msp_us (gaps->excess_ns));
  if (gaps->flagged == NULL)
    return;
  ids_add (run, &survey->steps, step);
  if (survey->worst_stage == NULL || gaps->widest_ns > survey->worst.widest_ns)
    {
      survey->worst = *gaps;
      survey->worst_stage = stage;
    }
}

static void
survey_stage (Check *check, Survey *survey, const Stage *stage)
{
  Rows rows = gather_rows (check->study->run, stage);
  double excess_ns = 0;
  double step_count = 0;

  for (size_t first = 0, count = 1; first < rows.count; first += count, count = 1)
    {
      while (first + count < rows.count && rows.items[first + count].step == rows.items[first].step)
        count++;
      if (count < 2)
        continue;

      Gaps gaps = measure_step (check, &rows.items[first], count);
      add_step (check, survey, stage, rows.items[first].step, &gaps);
      excess_ns += gaps.flagged != NULL ? (double)gaps.excess_ns : 0;
      step_count++;
    }
  if (step_count > 0)
    survey->excess_ns = fmax (survey->excess_ns, excess_ns / step_count);
  msp_free (check->study->run, rows.items);
}

bool
check_slow_rank (const Job *job, Check *check)
{
  Survey survey = { 0 };

  for (size_t i = 0; i < job->stages.count; i++)
    survey_stage (check, &survey, &job->stages.items[i]);
  if (survey.worst_stage == NULL)
    return survey.table != NULL;

  const Gaps *worst = &survey.worst;
  const MspStepView *steps = &worst->slowest->steps;
  bool is_blamed = msp_row_count (job->run, job_cluster_table (job, "late_ranks")) > 0;
  Ids ranks = { 0 };
  MspFinding finding = { .variant = is_blamed ? "blamed" : "harmless", .table = "rank_times" };

  for (size_t i = 0; i < survey.worst_stage->members.count && job->has_verdict; i++)
    ids_add (job->run, &ranks, survey.worst_stage->members.items[i]->profile->rank);
  if (!job->has_verdict)
    {
      double step_ns = 0;

      for (int32_t i = 0; i < steps->count; i++)
        step_ns += (double)known_ns (steps->dur_ns[i]) / steps->count;
      ids_add (job->run, &ranks, worst->slowest->profile->rank);
      finding.variant = "alone";
      finding.recoverable_us = msp_us (llround (survey.excess_ns));
      finding.severity = check_severity (check, survey.excess_ns / step_ns);
    }
  job_report (check, finding, &ranks, &survey.steps,
              MSP_FIELDS ({ "flagged", msp_text (worst->flagged) },
                          { "stage", msp_int32 (survey.worst_stage->number) },
                          { "compute_gap_us", msp_us (worst->gap_ns[TIME_COMPUTE]) },
                          { "communication_gap_us", msp_us (worst->gap_ns[TIME_COMMUNICATION]) },
                          { "free_gap_us", msp_us (worst->gap_ns[TIME_FREE]) },
                          { "threshold_us", msp_us (llround (worst->threshold_ns)) },
                          { "slowest_rank",
                            job->has_verdict ? msp_null () : member_label (worst->slowest) },
                          { "excess_us", msp_us (llround (survey.excess_ns)) }));
  return true;
}
