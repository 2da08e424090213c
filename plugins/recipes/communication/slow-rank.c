/* slow_rank: the rank that enters a collective last waits least, so an unusually short duration is
 * a vote against it. */
#include "analyzers.h"
#include "job.h"

#include <math.h>

enum {
  DIXON_LEAST = 4,
  DIXON_MOST = 100,
};

/* The critical values of Dixon's ratio in thousandths, from DIXON_LEAST values on. */
/* clang-format off */
static const short dixon_limits[DIXON_MOST - DIXON_LEAST + 1] = {
  920, 823, 744, 680, 723, 676, 638, 707, 675, 649, 672, 649, 629, 611, 595, 580, 568, 556, 545,
  536, 526, 519, 510, 503, 496, 489, 484, 478, 473, 468, 463, 458, 454, 450, 446, 442, 439, 435,
  432, 429, 425, 423, 420, 417, 414, 412, 409, 407, 405, 402, 400, 398, 396, 394, 392, 391, 388,
  387, 385, 383, 382, 380, 379, 377, 376, 374, 372, 371, 370, 368, 368, 366, 365, 364, 363, 361,
  360, 359, 358, 356, 356, 355, 353, 352, 352, 351, 350, 349, 348, 347, 346, 345, 344, 344, 343,
  341, 341,
};
/* clang-format on */

static const MspColumnSpec rank_columns[] = {
  { "rankId", MSP_TYPE_I64 },
  { "slowAffectCount", MSP_TYPE_I64 },
};

static const MspColumnSpec operation_columns[] = {
  { "SlowRank", MSP_TYPE_TEXT },
  { "OpName", MSP_TYPE_TEXT },
  { "GroupName", MSP_TYPE_TEXT },
  { "Timestamp", MSP_TYPE_I64, "ns" },
  SPREAD_COLUMNS,
};

static const RecipeTableSpec rank_spec = { "SlowRank",
                                           "votes",
                                           "rank_stats.csv",
                                           RECIPE_COLUMNS (rank_columns),
                                           .chart_label = "rankId",
                                           .chart_value = "slowAffectCount" };
static const RecipeTableSpec operation_spec = {
  "SlowOpStats",           "operations",
  "slow_op_stats.csv",     RECIPE_COLUMNS (operation_columns),
  .chart_label = "OpName", .chart_value = "MaxNs"
};

typedef struct {
  const Operation *operation;
  RankSet ranks;
  int64_t start_ns;
  Spread spread;
} Ballot;

typedef struct {
  int64_t votes;
  double lead_ns; /* over its votes within its stage: how much longer the median rank took */
} Score;

typedef struct {
  Job *job;
  double least_gap_ns;
  double least_gap_share;
  double *sorted_ns; /* room for the durations of one meeting */
  Score *scores;     /* for each node */
  MSP_VEC (Ballot) ballots;
  int64_t judged_count;
} Poll;

static bool
passes_dixon (const double *sorted, size_t count)
{
  size_t above = count <= 10 ? 1 : 2;
  size_t ignored = (size_t)(count > 7) + (size_t)(count > 13);

  return (sorted[above] - sorted[0]) / (sorted[count - 1 - ignored] - sorted[0])
         > dixon_limits[count - DIXON_LEAST] / 1e3;
}

/* Too few values tell nothing of their spread, so the gap itself must be large. */
static bool
stands_apart (const Poll *self, const double *sorted, size_t count)
{
  double gap_ns = sorted[1] - sorted[0];

  return gap_ns >= self->least_gap_ns && gap_ns >= self->least_gap_share * sorted[1]
         && gap_ns > sorted[count - 1] - sorted[1];
}

static size_t
count_distinct (const double *sorted, size_t count)
{
  size_t distinct = 1;

  for (size_t i = 1; i < count; i++)
    distinct += sorted[i] != sorted[i - 1];
  return distinct;
}

/* Pipeline stages end their work at different times by design. */
static bool
joins_stages (const Job *job, const Meeting *meeting)
{
  int32_t stage = job->layout.nodes[matching_member (&job->matching, meeting, 0)->node].stage;

  for (int32_t i = 1; i < meeting->count; i++)
    if (job->layout.nodes[matching_member (&job->matching, meeting, i)->node].stage != stage)
      return true;
  return false;
}

/* Durations below the result get a vote. */
static double
find_limit_ns (const Poll *self, const Spread *spread, bool is_across_stages)
{
  const double *sorted = self->sorted_ns;
  size_t count = (size_t)spread->count;
  double shortest_only_ns = sorted[0] + 1;

  if (count > DIXON_MOST)
    {
      double reach_ns = 3 * spread->deviation_ns * sqrt ((double)(count - 1) / (double)count);

      return fmax (spread->mean_ns - reach_ns,
                   spread->max_ns > spread->mean_ns + reach_ns && sorted[0] < sorted[1]
                       ? shortest_only_ns
                       : 0);
    }
  if (count >= DIXON_LEAST && count_distinct (sorted, count) >= DIXON_LEAST)
    return passes_dixon (sorted, count) ? shortest_only_ns : 0;
  return !is_across_stages && stands_apart (self, sorted, count) ? shortest_only_ns : 0;
}

static void
judge (Poll *self, const Meeting *meeting)
{
  const Matching *matching = &self->job->matching;

  for (int32_t i = 0; i < meeting->count; i++)
    self->sorted_ns[i] = (double)matching_member (matching, meeting, i)->dur_ns;

  Ballot ballot = { matching_member (matching, meeting, 0), .start_ns = INT64_MAX,
                    .spread = spread_of (self->sorted_ns, (size_t)meeting->count) };
  bool is_across_stages = joins_stages (self->job, meeting);
  double limit_ns = find_limit_ns (self, &ballot.spread, is_across_stages);
  double typical_ns = self->sorted_ns[meeting->count / 2];

  self->judged_count++;
  for (int32_t i = 0; i < meeting->count; i++)
    {
      const Operation *member = matching_member (matching, meeting, i);

      if ((double)member->dur_ns >= limit_ns)
        continue;
      self->scores[member->node].votes++;
      if (!is_across_stages)
        self->scores[member->node].lead_ns += typical_ns - (double)member->dur_ns;
      rank_set_add (self->job->run, &ballot.ranks, self->job->ranks[member->node]);
      ballot.start_ns = MSP_MIN (ballot.start_ns, member->start_ns);
    }
  if (ballot.ranks.count > 0)
    MSP_PUSH (self->job->run, &self->ballots, ballot);
}

static int
compare_starts (const void *a, const void *b)
{
  return MSP_COMPARE (((const Ballot *)a)->start_ns, ((const Ballot *)b)->start_ns);
}

/* A vote can be for microseconds, so the finding goes by time. */
static void
name_leader (const Poll *self)
{
  int32_t leader = 0;

  for (int32_t node = 1; node < self->job->layout.node_count; node++)
    if (self->scores[node].lead_ns > self->scores[leader].lead_ns)
      leader = node;
  if (self->scores[leader].votes == 0 || self->scores[leader].lead_ns < self->least_gap_ns)
    return;
  msp_add_finding (self->job->run,
                   (MspFinding){ .id = "slow_rank.late",
                                 .ranks = &self->job->ranks[leader],
                                 .n_ranks = 1,
                                 .table = operation_spec.report_name },
                   MSP_FIELDS ({ "rank", msp_int (self->job->ranks[leader]) },
                               { "votes", msp_int (self->scores[leader].votes) },
                               { "operations", msp_int (self->judged_count) },
                               { "lead_us", msp_real (self->scores[leader].lead_ns / 1e3) }));
}

static MspStatus
report (Poll *self)
{
  MspRun *run = self->job->run;
  Recipe *recipe = recipe_begin (run, "SlowRankAnalysis");
  RecipeTable *ranks = recipe_add_table (recipe, &rank_spec);
  RecipeTable *operations = recipe_add_table (recipe, &operation_spec);

  for (int32_t node = 0; node < self->job->layout.node_count; node++)
    if (self->scores[node].votes > 0)
      RECIPE_ADD_ROW (ranks, msp_int (self->job->ranks[node]), msp_int (self->scores[node].votes));
  msp_sort (run, self->ballots.items, self->ballots.count, sizeof (Ballot), compare_starts);
  for (size_t i = 0; i < self->ballots.count; i++)
    {
      const Ballot *ballot = &self->ballots.items[i];

      RECIPE_ADD_ROW (operations, msp_text (rank_set_join (run, &ballot->ranks, ",")),
                      msp_text (ballot->operation->name),
                      msp_text (job_group_name (self->job, ballot->operation->group)),
                      msp_int (ballot->start_ns), SPREAD_CELLS (ballot->spread));
    }
  name_leader (self);
  return recipe_finish (recipe);
}

static MspStatus
reduce (MspRun *run)
{
  Job *job = job_read (run);
  Poll self = {
    .job = job,
    .least_gap_ns = 1e3 * msp_number_at (msp_settings (run), "least_gap_us"),
    .least_gap_share = msp_number_at (msp_settings (run), "least_gap_share"),
    .sorted_ns = MSP_NEW (run, double, (size_t)job->layout.node_count),
    .scores = MSP_NEW (run, Score, (size_t)job->layout.node_count),
  };

  if (job_match (job) != MSP_OK)
    return MSP_SKIPPED;
  for (size_t i = 0; i < job->matching.meetings.count; i++)
    if (job_is_shared_collective (job, &job->matching.meetings.items[i]))
      judge (&self, &job->matching.meetings.items[i]);
  if (self.judged_count == 0)
    return recipe_lack (run, "recipes.nothing-shared", NULL);
  return report (&self);
}

static const MspOption *const options[] = {
  RECIPE_COMMON_OPTIONS,
  RECIPE_OPTION (NUMBER, "least_gap_us", "1000",
                 "Among under four durations, how far the shortest must lie below the next"),
  RECIPE_OPTION (SHARE, "least_gap_share", "20%", "The same, as a share of that next one"),
  NULL,
};

const MspAnalyzer slow_rank_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "slow_rank",
  .version = PLUGIN_VERSION,
  .summary = "Counts the collectives that each rank entered unusually late",
  .options = options,
  .optional_tables = (const char *const[]){ MATCHING_TABLES, NULL },
  .reduce = reduce,
};
