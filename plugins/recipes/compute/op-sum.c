/* compute_op_sum: the durations of compute kernels by type, and by name and shapes. */
#include "common/pools.h"
#include "module.h"

#define TEXT_COLUMN(name)                                                                          \
  {                                                                                                \
    (name), MSP_TYPE_TEXT                                                                          \
  }

static const MspColumnSpec job_columns[] = { TEXT_COLUMN ("OpType"), TEXT_COLUMN ("TaskType"),
                                             SPREAD_COLUMNS };
static const MspColumnSpec type_columns[] = {
  TEXT_COLUMN ("OpType"), TEXT_COLUMN ("TaskType"), SPREAD_COLUMNS, { "Rank", MSP_TYPE_I64 }
};
static const MspColumnSpec name_columns[] = { TEXT_COLUMN ("OpName"),   TEXT_COLUMN ("OpType"),
                                              TEXT_COLUMN ("TaskType"), TEXT_COLUMN ("InputShapes"),
                                              SPREAD_COLUMNS,           { "Rank", MSP_TYPE_I64 } };

static const RecipeTableSpec job_spec = { "ComputeOpAllRankStats", "types",
                                          "all_stats.csv",         RECIPE_COLUMNS (job_columns),
                                          .chart_label = "OpType", .chart_value = "SumNs" };
static const RecipeTableSpec type_spec = { "ComputeOpPerRankStatsByOpType", "types_by_rank",
                                           "rank_stats_by_optype.csv",
                                           RECIPE_COLUMNS (type_columns) };
static const RecipeTableSpec name_spec = { "ComputeOpPerRankStatsByOpName", "names_by_rank",
                                           "rank_stats_by_opname.csv",
                                           RECIPE_COLUMNS (name_columns) };

/* The kernels of one profile that agree in all that the tables tell apart. */
typedef struct {
  int32_t kernel; /* one of them */
  Durations durations;
} Variant;

typedef MSP_VEC (Variant) Variants;

typedef struct {
  MspRun *run;
  bool has_names;
  Pools of_job;
  Pools by_type;
  Pools by_name;
  Variants variants; /* of the profile at hand; their memory serves the next */
} Sums;

static void
add_variant (Sums *self, const MspKernelView *kernels, const Variant *variant, int32_t rank)
{
  int32_t row = variant->kernel;
  const char *name = recipe_text_or_na (kernels->strings, kernels->name[row]);
  /* GPU kernels have no type, nor have Ascend's at level 0. */
  const char *type = kernels->type[row] != MSP_NULL_TEXT
                         ? msp_string (kernels->strings, kernels->type[row])
                         : name;
  const char *core = recipe_text_or_na (kernels->strings, kernels->core[row]);
  const double *values_ns = variant->durations.items;
  size_t count = variant->durations.count;

  pools_add (&self->of_job, (PoolKey){ { type, core } }, MSP_NULL_I32, values_ns, count);
  pools_add (&self->by_type, (PoolKey){ { type, core }, rank }, MSP_NULL_I32, values_ns, count);
  if (self->has_names)
    pools_add (&self->by_name,
               (PoolKey){ { name, type, core,
                            recipe_quoted_shapes (self->run, kernels->strings,
                                                  kernels->input_shapes[row]) },
                          rank },
               MSP_NULL_I32, values_ns, count);
}

static bool
gather (void *data, const MspProfile *profile, int32_t rank)
{
  Sums *self = data;
  MspRun *run = self->run;
  MspKernelView kernels = msp_view_kernels (run, profile);
  Variants *variants = &self->variants;
  MspIndex keys = { 0 };

  for (int32_t i = 0; i < kernels.count; i++)
    {
      if (kernels.kind[i] != MSP_KERNEL_COMPUTE || kernels.dur_ns[i] < 0)
        continue;

      MspTextId key[] = { kernels.name[i], kernels.type[i], kernels.core[i],
                          kernels.input_shapes[i] };
      size_t number = msp_index_add (run, &keys, key, sizeof key);

      if (number == variants->count)
        MSP_PUSH (run, variants, (Variant){ 0 });
      variants->items[number].kernel = i;
      MSP_PUSH (run, &variants->items[number].durations, (double)kernels.dur_ns[i]);
    }
  for (size_t i = 0; i < keys.keys.count; i++)
    {
      add_variant (self, &kernels, &variants->items[i], rank);
      variants->items[i].durations.count = 0;
    }

  bool has_kernels = keys.keys.count > 0;

  msp_index_clear (run, &keys);
  return has_kernels;
}

/* A row is the key's texts, the spread and, if there is a column left, the rank. */
static void
add_table (Recipe *recipe, const RecipeTableSpec *spec, Pools *pools)
{
  RecipeTable *table = recipe_add_table (recipe, spec);

  pools_finish (pools);
  for (size_t i = 0; i < pools->list.count; i++)
    {
      const Pool *pool = &pools->list.items[i];
      MspCell rest[] = { SPREAD_CELLS (pool->spread), msp_int (pool->key.number) };
      MspCell cells[MAX_POOL_TEXTS + MSP_N_ELEMENTS (rest)];
      size_t count = 0;

      for (; count < MAX_POOL_TEXTS && pool->key.texts[count] != NULL; count++)
        cells[count] = msp_text (pool->key.texts[count]);
      for (size_t k = 0; k < MSP_N_ELEMENTS (rest); k++)
        cells[count + k] = rest[k];
      recipe_add_row (table, cells, spec->n_columns);
    }
}

static MspStatus
reduce (MspRun *run)
{
  Sums self = {
    run, !msp_flag_at (msp_settings (run), "exclude_op_name"), { run }, { run }, { run }
  };

  if (!recipe_visit (run, gather, &self, "recipes.no-kernels", "kernels"))
    return MSP_SKIPPED;

  Recipe *recipe = recipe_begin (run, "ComputeOpSum");

  add_table (recipe, &job_spec, &self.of_job);
  add_table (recipe, &type_spec, &self.by_type);
  if (self.has_names)
    add_table (recipe, &name_spec, &self.by_name);
  pools_report_largest (&self.of_job, "compute_op_sum.largest", job_spec.report_name);
  return recipe_finish (recipe);
}

const MspAnalyzer compute_op_sum_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_SKIMS,
  .name = "compute_op_sum",
  .version = PLUGIN_VERSION,
  .summary = "Sums up compute kernels by type, and by name and shapes",
  .options =
      (const MspOption *const[]){
          RECIPE_COMMON_OPTIONS,
          RECIPE_OPTION (BOOL, "exclude_op_name", "false", "Leave out the table by name"), NULL },
  .needed_tables = (const char *const[]){ "kernels", NULL },
  .reduce = reduce,
};
