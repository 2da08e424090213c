/* cann_api_sum: the durations of runtime calls by name, on each rank and over all of them. */
#include "calls.h"
#include "module.h"

#include <math.h>

static const MspColumnSpec rank_columns[] = {
  { "name", MSP_TYPE_TEXT },
  { "durationRatio", MSP_TYPE_F64, "%" },
  { "totalTimeNs", MSP_TYPE_I64, "ns" },
  { "totalCount", MSP_TYPE_I64 },
  NS_COLUMN ("averageNs"),
  NS_COLUMN ("minNs"),
  NS_COLUMN ("Q1Ns"),
  NS_COLUMN ("medNs"),
  NS_COLUMN ("Q3Ns"),
  NS_COLUMN ("maxNs"),
  NS_COLUMN ("stdev"),
  { "rank", MSP_TYPE_I64 },
};

static const MspColumnSpec job_columns[] = {
  { "name", MSP_TYPE_TEXT },
  { "timeRatio", MSP_TYPE_F64, "%" },
  { "totalTimeNs", MSP_TYPE_I64, "ns" },
  { "totalCount", MSP_TYPE_I64 },
  NS_COLUMN ("averageNs"),
  NS_COLUMN ("Q1Ns"),
  NS_COLUMN ("medNs"),
  NS_COLUMN ("Q3Ns"),
  NS_COLUMN ("minNs"),
  NS_COLUMN ("maxNs"),
  NS_COLUMN ("stdev"),
  { "minRank", MSP_TYPE_TEXT },
  { "maxRank", MSP_TYPE_TEXT },
};

static const RecipeTableSpec job_spec = { "CannApiSum",          "calls",
                                          "all_stats.csv",       RECIPE_COLUMNS (job_columns),
                                          .chart_label = "name", .chart_value = "totalTimeNs" };
static const RecipeTableSpec rank_spec = { "CannApiSumRank", "calls_by_rank", "rank_stats.csv",
                                           RECIPE_COLUMNS (rank_columns) };

typedef struct {
  MspRun *run;
  RecipeTable *rank_table;
  Pools of_job;
} Sums;

/* These two tables give the deviation of the calls themselves, not that of a sample. */
static MspCell
population_deviation (const Spread *spread)
{
  double count = (double)spread->count;

  return recipe_rounded (count > 1 ? spread->deviation_ns * sqrt ((count - 1) / count) : 0, 1);
}

static bool
sum_rank (void *data, const MspProfile *profile, int32_t rank)
{
  Sums *self = data;
  Pools calls = pool_runtime_calls (self->run, profile);
  double sum_ns = pools_sum_ns (&calls);

  for (size_t i = 0; i < calls.list.count; i++)
    {
      const Pool *pool = &calls.list.items[i];
      const Spread *spread = &pool->spread;

      RECIPE_ADD_ROW (self->rank_table, msp_text (pool->key.texts[0]),
                      recipe_rounded (100 * spread->sum_ns / sum_ns, 2),
                      msp_int ((int64_t)spread->sum_ns), msp_int (spread->count),
                      recipe_rounded (spread->mean_ns, 1), msp_real (spread->min_ns),
                      recipe_rounded (spread->q1_ns, 1), recipe_rounded (spread->median_ns, 1),
                      recipe_rounded (spread->q3_ns, 1), msp_real (spread->max_ns),
                      population_deviation (spread), msp_int (rank));
      pools_add (&self->of_job, pool->key, rank, pool->durations.items, pool->durations.count);
      msp_free (self->run, pool->durations.items);
    }
  return calls.list.count > 0;
}

/* Unlike its other figures, msprof-analyze rounds a half of this one to the even digit. */
static MspCell
job_mean (const Spread *spread)
{
  return msp_real (nearbyint (10 * spread->mean_ns) / 10);
}

static void
sum_job (Sums *self, RecipeTable *table)
{
  pools_finish (&self->of_job);

  double sum_ns = pools_sum_ns (&self->of_job);

  for (size_t i = 0; i < self->of_job.list.count; i++)
    {
      const Pool *pool = &self->of_job.list.items[i];
      const Spread *spread = &pool->spread;

      RECIPE_ADD_ROW (table, msp_text (pool->key.texts[0]),
                      recipe_rounded (100 * spread->sum_ns / sum_ns, 1),
                      msp_int ((int64_t)spread->sum_ns), msp_int (spread->count), job_mean (spread),
                      recipe_rounded (spread->q1_ns, 1), recipe_rounded (spread->median_ns, 1),
                      recipe_rounded (spread->q3_ns, 1), msp_real (spread->min_ns),
                      msp_real (spread->max_ns), population_deviation (spread),
                      msp_text (rank_set_join (self->run, &pool->min_ranks, ", ")),
                      msp_text (rank_set_join (self->run, &pool->max_ranks, ", ")));
    }
}

static MspStatus
reduce (MspRun *run)
{
  Recipe *recipe = recipe_begin (run, "CannApiSum");
  RecipeTable *job_table = recipe_add_table (recipe, &job_spec);
  Sums self = { run, recipe_add_table (recipe, &rank_spec), { run } };

  if (!recipe_visit (run, sum_rank, &self, "cann_api_sum.no-calls", NULL))
    return MSP_SKIPPED;
  sum_job (&self, job_table);
  pools_report_largest (&self.of_job, "cann_api_sum.largest", job_spec.report_name);
  return recipe_finish (recipe);
}

const MspAnalyzer cann_api_sum_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "cann_api_sum",
  .version = PLUGIN_VERSION,
  .summary = "Sums up the calls to the device runtime by name",
  .options = (const MspOption *const[]){ RECIPE_COMMON_OPTIONS, NULL },
  .optional_tables = (const char *const[]){ "host_events", NULL },
  .reduce = reduce,
};
