/* hccl_sum: how long communication operations last, by type, by rank and by name. */
#include "analyzers.h"
#include "common/pools.h"
#include "job.h"

#include <string.h>

static const MspColumnSpec all_columns[] = { { "OpType", MSP_TYPE_TEXT }, SPREAD_COLUMNS };

static const MspColumnSpec rank_columns[] = {
  { "OpType", MSP_TYPE_TEXT },
  SPREAD_COLUMNS,
  { "Rank", MSP_TYPE_I64 },
};

static const MspColumnSpec top_columns[] = {
  { "OpName", MSP_TYPE_TEXT },
  SPREAD_COLUMNS,
  { "MinRank", MSP_TYPE_I64 },
  { "MaxRank", MSP_TYPE_I64 },
};

static const MspColumnSpec group_columns[] = {
  { "GroupName", MSP_TYPE_TEXT },
  { "GroupId", MSP_TYPE_TEXT },
  { "Ranks", MSP_TYPE_TEXT },
};

static const RecipeTableSpec all_spec = { "HcclAllRankStats",      "types",
                                          "all_stats.csv",         RECIPE_COLUMNS (all_columns),
                                          .chart_label = "OpType", .chart_value = "SumNs" };
static const RecipeTableSpec rank_spec = { "HcclPerRankStats",    "ranks",
                                           "rank_stats.csv",      RECIPE_COLUMNS (rank_columns),
                                           .chart_label = "Rank", .chart_value = "SumNs" };
static const RecipeTableSpec top_spec = { "HcclTopOpStats",        "operations",
                                          "top_op_stats.csv",      RECIPE_COLUMNS (top_columns),
                                          .chart_label = "OpName", .chart_value = "MeanNs" };
static const RecipeTableSpec group_spec = { "HcclGroupNameMap", "groups", "group_name_map.csv",
                                            RECIPE_COLUMNS (group_columns) };

typedef struct {
  Job *job;
  Pools types;
  Pools types_by_rank;
  Pools names;
  RankSet *users; /* for each group */
} Sums;

static void
add_node (Sums *self, int32_t node)
{
  MspRun *run = self->job->run;
  MspCollectiveView view = msp_view_collectives (run, self->job->layout.nodes[node].profile);
  int32_t rank = self->job->ranks[node];

  for (int32_t i = 0; i < view.count; i++)
    {
      if (view.dur_ns[i] < 0)
        continue;

      const char *name = msp_string (view.strings, view.name[i]);
      const char *type = operation_type_name (run, name, msp_string (view.strings, view.type[i]));
      int32_t group = layout_group_of (&self->job->layout, node, view.comm_group[i]);
      double dur_ns = (double)view.dur_ns[i];

      pools_add (&self->types, (PoolKey){ { type } }, MSP_NULL_I32, &dur_ns, 1);
      pools_add (&self->types_by_rank, (PoolKey){ { type }, rank }, MSP_NULL_I32, &dur_ns, 1);
      pools_add (&self->names, (PoolKey){ { name } }, rank, &dur_ns, 1);
      rank_set_add (run, &self->users[group], rank);
    }
}

static int
compare_ranks (const void *a, const void *b)
{
  return MSP_COMPARE (((const Pool *)a)->key.number, ((const Pool *)b)->key.number);
}

static int
compare_means (const void *a, const void *b)
{
  return MSP_COMPARE (((const Pool *)b)->spread.mean_ns, ((const Pool *)a)->spread.mean_ns);
}

static void
list_types (Pools *pools, RecipeTable *table)
{
  pools_finish (pools);
  for (const Pool *pool = pools->list.items; pool < pools->list.items + pools->list.count; pool++)
    RECIPE_ADD_ROW (table, msp_text (pool->key.texts[0]), SPREAD_CELLS (pool->spread));
  pools_report_largest (pools, "hccl_sum.largest", all_spec.report_name);
}

static void
list_ranks (Pools *pools, RecipeTable *table)
{
  pools_finish (pools);
  msp_sort (pools->run, pools->list.items, pools->list.count, sizeof (Pool), compare_ranks);
  for (const Pool *pool = pools->list.items; pool < pools->list.items + pools->list.count; pool++)
    RECIPE_ADD_ROW (table, msp_text (pool->key.texts[0]), SPREAD_CELLS (pool->spread),
                    msp_int (pool->key.number));
}

static void
list_longest (Pools *pools, RecipeTable *table)
{
  size_t count = MSP_MIN (pools->list.count, recipe_top_num (pools->run));

  pools_finish (pools);
  msp_sort (pools->run, pools->list.items, pools->list.count, sizeof (Pool), compare_means);
  for (const Pool *pool = pools->list.items; pool < pools->list.items + count; pool++)
    RECIPE_ADD_ROW (table, msp_text (pool->key.texts[0]), SPREAD_CELLS (pool->spread),
                    msp_int (pool->min_ranks.items[0]), msp_int (pool->max_ranks.items[0]));
}

typedef struct {
  const char *digits;
  int32_t group;
} GroupRow;

static int
compare_digits (const void *a, const void *b)
{
  return strcmp (((const GroupRow *)a)->digits, ((const GroupRow *)b)->digits);
}

static void
list_groups (const Sums *self, RecipeTable *table)
{
  MspRun *run = self->job->run;
  MSP_VEC (GroupRow) rows = { 0 };

  for (int32_t i = 0; i < (int32_t)self->job->layout.groups.count; i++)
    if (self->users[i].count > 0 && job_group_digits (self->job, i) != NULL)
      MSP_PUSH (run, &rows, (GroupRow){ job_group_digits (self->job, i), i });
  msp_sort (run, rows.items, rows.count, sizeof (GroupRow), compare_digits);
  for (size_t i = 0; i < rows.count; i++)
    RECIPE_ADD_ROW (table, msp_text (job_group_name (self->job, rows.items[i].group)),
                    msp_text (rows.items[i].digits),
                    msp_text (rank_set_join (run, &self->users[rows.items[i].group], ";")));
}

static MspStatus
reduce (MspRun *run)
{
  Recipe *recipe = recipe_begin (run, "HcclSum");
  Sums self = { job_read (run), { run }, { run }, { run } };

  self.users = MSP_NEW (run, RankSet, self.job->layout.groups.count);
  for (int32_t node = 0; node < self.job->layout.node_count; node++)
    add_node (&self, node);
  if (self.types.list.count == 0)
    return recipe_lack (run, "recipes.no-communication", "collectives");

  list_types (&self.types, recipe_add_table (recipe, &all_spec));
  list_ranks (&self.types_by_rank, recipe_add_table (recipe, &rank_spec));
  list_longest (&self.names, recipe_add_table (recipe, &top_spec));
  list_groups (&self, recipe_add_table (recipe, &group_spec));
  return recipe_finish (recipe);
}

const MspAnalyzer hccl_sum_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_SKIMS,
  .name = "hccl_sum",
  .version = PLUGIN_VERSION,
  .summary = "Sums up the durations of communication operations",
  .options =
      (const MspOption *const[]){ RECIPE_COMMON_OPTIONS, RECIPE_TOP_NUM_OPTION ("15"), NULL },
  .optional_tables = (const char *const[]){ LAYOUT_TABLES, NULL },
  .reduce = reduce,
};
