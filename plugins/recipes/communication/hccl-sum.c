/* hccl_sum: how long communication operations last, by type, by rank and by name. */
#include "analyzers.h"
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
  const char *label;
  Durations durations;
  MspTally tally;
  int32_t min_rank;
  int32_t max_rank;
} Pile;

typedef struct {
  MspIndex index;
  MSP_VEC (Pile) piles;
} Piles;

static void
pile_up (MspRun *run, Piles *self, const char *label, int64_t dur_ns, int32_t rank)
{
  size_t number = msp_index_add_text (run, &self->index, label);

  if (number == self->piles.count)
    MSP_PUSH (run, &self->piles, (Pile){ label, .min_rank = rank, .max_rank = rank });

  Pile *pile = &self->piles.items[number];

  pile->min_rank = dur_ns < pile->tally.min_ns ? rank : pile->min_rank;
  pile->max_rank = dur_ns > pile->tally.max_ns ? rank : pile->max_rank;
  msp_tally_add (&pile->tally, dur_ns);
  MSP_PUSH (run, &pile->durations, (double)dur_ns);
}

static Spread
spread_of_pile (Pile *pile)
{
  return spread_of (pile->durations.items, pile->durations.count);
}

static int
compare_labels (const void *a, const void *b)
{
  return strcmp (((const Pile *)a)->label, ((const Pile *)b)->label);
}

static int
compare_means (const void *left, const void *right)
{
  const MspTally *a = &((const Pile *)left)->tally;
  const MspTally *b = &((const Pile *)right)->tally;

  return MSP_COMPARE ((double)b->total_ns / (double)b->count,
                      (double)a->total_ns / (double)a->count);
}

typedef struct {
  Job *job;
  Piles types;
  Piles names;
  RankSet *users; /* for each group */
  RecipeTable *by_rank;
} Sums;

static void
add_node (Sums *self, int32_t node)
{
  MspRun *run = self->job->run;
  MspCollectiveView view = msp_view_collectives (run, self->job->layout.nodes[node].profile);
  int32_t rank = self->job->ranks[node];
  Piles own = { 0 };

  for (int32_t i = 0; i < view.count; i++)
    {
      if (view.dur_ns[i] < 0)
        continue;

      const char *name = msp_string (view.strings, view.name[i]);
      const char *type = operation_type_name (run, name, msp_string (view.strings, view.type[i]));
      int32_t group = layout_group_of (&self->job->layout, node, view.comm_group[i]);

      pile_up (run, &own, type, view.dur_ns[i], rank);
      pile_up (run, &self->types, type, view.dur_ns[i], rank);
      pile_up (run, &self->names, name, view.dur_ns[i], rank);
      rank_set_add (run, &self->users[group], rank);
    }
  msp_sort (run, own.piles.items, own.piles.count, sizeof (Pile), compare_labels);
  for (size_t i = 0; i < own.piles.count; i++)
    {
      Spread spread = spread_of_pile (&own.piles.items[i]);

      RECIPE_ADD_ROW (self->by_rank, msp_text (own.piles.items[i].label), SPREAD_CELLS (spread),
                      msp_int (rank));
      msp_free (run, own.piles.items[i].durations.items);
    }
  msp_index_clear (run, &own.index);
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
  RecipeTable *by_type = recipe_add_table (recipe, &all_spec);
  Sums self = { job_read (run), .by_rank = recipe_add_table (recipe, &rank_spec) };
  RecipeTable *top = recipe_add_table (recipe, &top_spec);

  self.users = MSP_NEW (run, RankSet, self.job->layout.groups.count);
  for (int32_t node = 0; node < self.job->layout.node_count; node++)
    add_node (&self, node);
  if (self.types.piles.count == 0)
    return recipe_lack (run, "recipes.no-communication", "collectives");

  msp_sort (run, self.types.piles.items, self.types.piles.count, sizeof (Pile), compare_labels);
  for (size_t i = 0; i < self.types.piles.count; i++)
    {
      Spread spread = spread_of_pile (&self.types.piles.items[i]);

      RECIPE_ADD_ROW (by_type, msp_text (self.types.piles.items[i].label), SPREAD_CELLS (spread));
    }
  msp_sort (run, self.names.piles.items, self.names.piles.count, sizeof (Pile), compare_means);
  for (size_t i = 0; i < MSP_MIN (self.names.piles.count, recipe_top_num (run)); i++)
    {
      Pile *pile = &self.names.piles.items[i];
      Spread spread = spread_of_pile (pile);

      RECIPE_ADD_ROW (top, msp_text (pile->label), SPREAD_CELLS (spread), msp_int (pile->min_rank),
                      msp_int (pile->max_rank));
    }
  list_groups (&self, recipe_add_table (recipe, &group_spec));
  return recipe_finish (recipe);
}

const MspAnalyzer hccl_sum_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_SKIMS,
  .name = "hccl_sum",
  .version = RECIPE_VERSION,
  .summary = "Sums up the durations of communication operations",
  .options =
      (const MspOption *const[]){ RECIPE_COMMON_OPTIONS, RECIPE_TOP_NUM_OPTION ("15"), NULL },
  .optional_tables = (const char *const[]){ LAYOUT_TABLES, NULL },
  .reduce = reduce,
};
