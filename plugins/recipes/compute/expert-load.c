/* ep_load_balance: how evenly the ranks of each expert-parallel group are fed with tokens. */
#include "module.h"

#include <stdlib.h>
#include <string.h>

enum {
  TRAILING_INPUTS = 2 /* a grouped product's weights and its list of group sizes */
};

static const MspColumnSpec rank_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "epRanks", MSP_TYPE_TEXT },
  { "inputShapesSummary", MSP_TYPE_I64 },
};
static const MspColumnSpec group_columns[] = { { "epRanks", MSP_TYPE_TEXT },
                                               { "tokensDiff", MSP_TYPE_I64 } };

static const RecipeTableSpec rank_spec = {
  "EPTokensSummary",       "tokens",
  "ep_tokens_summary.csv", RECIPE_COLUMNS (rank_columns),
  .chart_label = "rank",   .chart_value = "inputShapesSummary"
};
static const RecipeTableSpec group_spec = { "TopEPTokensInfo", "groups", "top_ep_tokens_info.csv",
                                            RECIPE_COLUMNS (group_columns) };

typedef struct {
  const char *members;
  int32_t count; /* of those that were measured */
  int32_t busiest_rank;
  int64_t most_tokens;
  int64_t fewest_tokens;
} ExpertGroup;

typedef struct {
  MspRun *run;
  RecipeTable *table;
  MspIndex index;
  MSP_VEC (ExpertGroup) groups;
} Loads;

/* The first dimensions of all inputs but the trailing ones, added up; null if there is no telling.
 */
static int64_t
count_tokens (const char *shapes)
{
  int64_t held_back[TRAILING_INPUTS] = { 0 };
  int64_t tokens = 0;
  size_t count = 0;

  for (shapes += strspn (shapes, ";"); *shapes != '\0'; shapes += strspn (shapes, ";"))
    {
      char *end = NULL;
      long long dimension = strtoll (shapes, &end, 10);
      int64_t *slot = &held_back[count++ % TRAILING_INPUTS];

      if (*slot < 0)
        return MSP_NULL_I64;
      tokens += *slot;
      *slot = end != shapes && dimension <= INT32_MAX ? dimension : -1;
      shapes += strcspn (shapes, ";");
    }
  return count > TRAILING_INPUTS ? tokens : MSP_NULL_I64;
}

static int64_t
sum_tokens (MspRun *run, const MspProfile *profile)
{
  MspKernelView kernels = msp_view_kernels (run, profile);
  MspTextId type = kernels.count > 0 ? msp_find_text (kernels.strings, "GroupedMatmul") : 0;
  int64_t sum = MSP_NULL_I64;

  for (int32_t i = 0; type != MSP_NULL_TEXT && i < kernels.count; i++)
    {
      int64_t tokens = kernels.type[i] == type
                           ? count_tokens (msp_string (kernels.strings, kernels.input_shapes[i]))
                           : MSP_NULL_I64;

      if (tokens != MSP_NULL_I64)
        sum = MSP_MAX (sum, 0) + tokens;
    }
  return sum;
}

/* Frameworks call the group `exp` or `ep`. NULL if the profile lists no such members. */
static const char *
list_members (MspRun *run, const MspProfile *profile)
{
  static const char *const roles[] = { "exp", "ep" };
  MspCommGroupView groups = msp_view_comm_groups (run, profile);
  MspGroupMemberView members = msp_view_group_members (run, profile);
  RankSet ranks = { 0 };

  for (size_t k = 0; k < MSP_N_ELEMENTS (roles) && ranks.count == 0; k++)
    {
      for (int32_t i = 0; i < groups.count; i++)
        if (msp_equals (msp_string (groups.strings, groups.role[i]), roles[k]))
          rank_set_add_series (run, &ranks, abridged_members (&groups, i));
      for (int32_t i = 0; i < members.count; i++)
        if (members.comm_group[i] != MSP_NO_ROW
            && msp_equals (msp_string (groups.strings, groups.role[members.comm_group[i]]),
                           roles[k]))
          rank_set_add (run, &ranks, members.global_rank[i]);
    }
  return ranks.count > 0 ? rank_set_join (run, &ranks, ",") : NULL;
}

static bool
measure_rank (void *data, const MspProfile *profile, int32_t rank)
{
  Loads *self = data;
  const char *members = list_members (self->run, profile);
  int64_t tokens = sum_tokens (self->run, profile);

  if (members == NULL || tokens == MSP_NULL_I64)
    return false;
  RECIPE_ADD_ROW (self->table, msp_int (rank), msp_text (members), msp_int (tokens));

  size_t number = msp_index_add_text (self->run, &self->index, members);

  if (number == self->groups.count)
    MSP_PUSH (self->run, &self->groups, (ExpertGroup){ members, 0, rank, tokens, tokens });

  ExpertGroup *group = &self->groups.items[number];

  group->count++;
  group->busiest_rank = tokens > group->most_tokens ? rank : group->busiest_rank;
  group->most_tokens = MSP_MAX (group->most_tokens, tokens);
  group->fewest_tokens = MSP_MIN (group->fewest_tokens, tokens);
  return true;
}

/* Null for a group of which only one rank was measured, so that it sorts last. */
static int64_t
difference (const ExpertGroup *group)
{
  return group->count > 1 ? group->most_tokens - group->fewest_tokens : MSP_NULL_I64;
}

static int
compare_differences (const void *a, const void *b)
{
  return MSP_COMPARE (difference (b), difference (a));
}

static void
report_groups (Recipe *recipe, Loads *self)
{
  RecipeTable *table = recipe_add_table (recipe, &group_spec);
  const ExpertGroup *groups = self->groups.items;
  size_t count = MSP_MIN (self->groups.count, recipe_top_num (self->run));

  msp_sort (self->run, self->groups.items, self->groups.count, sizeof *groups, compare_differences);
  for (size_t i = 0; i < count && groups[i].count > 1; i++)
    RECIPE_ADD_ROW (table, msp_text (groups[i].members), msp_int (difference (&groups[i])));

  const char *variant = difference (groups) == 0 ? "even" : NULL;

  msp_add_finding (self->run,
                   (MspFinding){ .id = "ep_load_balance.largest",
                                 .variant = groups->count > 1 ? variant : "alone",
                                 .table = rank_spec.report_name },
                   MSP_FIELDS ({ "members", msp_text (groups->members) },
                               { "rank", msp_int (groups->busiest_rank) },
                               { "most_tokens", msp_int (groups->most_tokens) },
                               { "fewest_tokens", msp_int (groups->fewest_tokens) }));
}

static MspStatus
reduce (MspRun *run)
{
  Recipe *recipe = recipe_begin (run, "EPLoadBalance");
  Loads self = { run, recipe_add_table (recipe, &rank_spec) };

  if (!recipe_visit (run, measure_rank, &self, "ep_load_balance.no-experts", NULL))
    return MSP_SKIPPED;
  report_groups (recipe, &self);
  return recipe_finish (recipe);
}

const MspAnalyzer ep_load_balance_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_SKIMS,
  .name = "ep_load_balance",
  .version = PLUGIN_VERSION,
  .summary = "Compares the tokens that the ranks of each expert-parallel group work on",
  .options =
      (const MspOption *const[]){ RECIPE_COMMON_OPTIONS, RECIPE_TOP_NUM_OPTION ("20"), NULL },
  .needed_tables = (const char *const[]){ "kernels", NULL },
  .optional_tables = (const char *const[]){ "comm_groups", "group_members", NULL },
  .reduce = reduce,
};
