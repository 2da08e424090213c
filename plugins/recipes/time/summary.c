/* cluster_time_summary, and its comparison with a baseline. */
#include "module.h"
#include "step-measures.h"

#include <time.h>

enum {
  N_KEYS = 2, /* rank and step */
  N_SIDES = 3 /* the value, the baseline's and their difference */
};

static const char *const text_headers[N_KEYS + N_MEASURES] = {
  "Rank",
  "Step",
  "Step Time(us)",
  "Computation(us)",
  "Communication Not Overlap Computation(us)",
  "Communication Overlap Computation(us)",
  "Communication(us)",
  "Free(us)",
  "Communication Wait Stage Time(us)",
  "Communication Transmit Stage Time(us)",
  "Memory(us)",
  "Memory Not Overlap Computation Communication(us)",
};

static const MspColumnSpec *
make_columns (MspRun *run, size_t side_count)
{
  static const char *const suffixes[N_SIDES] = { "", "Base", "Diff" };
  MspColumnSpec *columns = MSP_NEW (run, MspColumnSpec, N_KEYS + N_MEASURES * side_count);

  columns[0] = (MspColumnSpec){ "rank", MSP_TYPE_I64 };
  columns[1] = (MspColumnSpec){ "step", MSP_TYPE_I64 };
  for (size_t i = 0; i < N_MEASURES * side_count; i++)
    columns[N_KEYS + i] = (MspColumnSpec){ msp_format (run, "%s%s", measure_names[i / side_count],
                                                       suffixes[i % side_count]),
                                           MSP_TYPE_F64, "us" };
  return columns;
}

static const char *
stamped_file_name (MspRun *run)
{
  char stamp[sizeof "YYYYmmddHHMMSS"] = "";
  time_t now = time (NULL);
  const struct tm *utc = gmtime (&now);

  if (utc != NULL)
    strftime (stamp, sizeof stamp, "%Y%m%d%H%M%S", utc);
  return msp_format (run, "cluster_time_summary_%s.csv", stamp);
}

static MspCell
mean_us (const MspTally *tally)
{
  return tally->count > 0 ? msp_us (tally->total_ns / tally->count) : msp_null ();
}

static MspStatus
summarize (MspRun *run)
{
  MeasuredSteps steps = measure_steps (run, MSP_ROLE_TARGET);

  if (steps.count == 0)
    return recipe_lack (run, "recipes.no-kernels", "kernels");

  Recipe *recipe = recipe_begin (run, "ClusterTimeSummary");
  RecipeTable *table = recipe_add_table (
      recipe, &(RecipeTableSpec){ "ClusterTimeSummary", "step_times", stamped_file_name (run),
                                  make_columns (run, 1), N_KEYS + N_MEASURES,
                                  .text_headers = text_headers });
  MspTally tallies[N_MEASURES] = { 0 };

  for (const MeasuredStep *step = steps.items; step < steps.items + steps.count; step++)
    {
      MspCell cells[N_KEYS + N_MEASURES] = { msp_int (step->rank), msp_int (step->step) };

      for (int i = 0; i < N_MEASURES; i++)
        {
          cells[N_KEYS + i] = msp_us (step->values_ns[i]);
          msp_tally_add (&tallies[i], step->values_ns[i]);
        }
      recipe_add_row (table, cells, MSP_N_ELEMENTS (cells));
    }
  msp_add_finding (run, (MspFinding){ .id = "cluster_time_summary.means", .table = "step_times" },
                   MSP_FIELDS ({ "step_us", mean_us (&tallies[MEASURE_STEP]) },
                               { "computing_us", mean_us (&tallies[MEASURE_COMPUTATION]) },
                               { "uncovered_us", mean_us (&tallies[MEASURE_UNCOVERED]) },
                               { "free_us", mean_us (&tallies[MEASURE_FREE]) }));
  return recipe_finish (recipe);
}

static int64_t
difference_ns (const MeasuredStep *step, const MeasuredStep *base, int measure)
{
  int64_t own_ns = step->values_ns[measure];
  int64_t base_ns = base->values_ns[measure];

  return own_ns != MSP_NULL_I64 && base_ns != MSP_NULL_I64 ? own_ns - base_ns : MSP_NULL_I64;
}

static void
add_comparison (RecipeTable *table, const MeasuredStep *step, const MeasuredStep *base)
{
  MspCell cells[N_KEYS + N_MEASURES * N_SIDES] = { msp_int (step->rank), msp_int (step->step) };
  MspCell *cell = &cells[N_KEYS];

  for (int i = 0; i < N_MEASURES; i++)
    {
      *cell++ = msp_us (step->values_ns[i]);
      *cell++ = msp_us (base->values_ns[i]);
      *cell++ = msp_us (difference_ns (step, base, i));
    }
  recipe_add_row (table, cells, MSP_N_ELEMENTS (cells));
}

/* For each of @steps, the baseline's of the same rank and id, or NULL. */
static const MeasuredStep **
pair_steps (MspRun *run, const MeasuredSteps *steps, const MeasuredSteps *bases)
{
  const MeasuredStep **by_key = MSP_NEW (run, const MeasuredStep *, bases->count);
  const MeasuredStep **partners = MSP_NEW (run, const MeasuredStep *, steps->count);
  MspIndex keys = { 0 };

  for (size_t i = 0; i < bases->count; i++)
    {
      int32_t key[] = { bases->items[i].rank, bases->items[i].step };

      by_key[msp_index_add (run, &keys, key, sizeof key)] = &bases->items[i];
    }
  for (size_t i = 0; i < steps->count; i++)
    {
      int32_t key[] = { steps->items[i].rank, steps->items[i].step };
      size_t number = msp_index_find (&keys, key, sizeof key);

      partners[i] = number != MSP_NOT_FOUND ? by_key[number] : NULL;
    }
  return partners;
}

static MspStatus
compare (MspRun *run)
{
  MspRole base_role = run->host->profile (run, run->host->profile_count (run) - 1)->role;

  if (base_role == MSP_ROLE_TARGET)
    return recipe_lack (run, "cluster_time_compare_summary.no-baseline", NULL);

  MeasuredSteps steps = measure_steps (run, MSP_ROLE_TARGET);
  MeasuredSteps bases = measure_steps (run, base_role);

  if (steps.count == 0 || bases.count == 0)
    return recipe_lack (run, "cluster_time_compare_summary.no-kernels", "kernels");

  const MeasuredStep **partners = pair_steps (run, &steps, &bases);
  Recipe *recipe = recipe_begin (run, "ClusterTimeCompareSummary");
  RecipeTable *table = recipe_add_table (
      recipe, &(RecipeTableSpec){ "ClusterTimeCompareSummary", "step_changes",
                                  "cluster_time_compare_summary.csv", make_columns (run, N_SIDES),
                                  N_KEYS + N_MEASURES * N_SIDES });
  MspTally changes = { 0 };

  for (size_t i = 0; i < steps.count; i++)
    if (partners[i] != NULL)
      {
        add_comparison (table, &steps.items[i], partners[i]);
        msp_tally_add (&changes, difference_ns (&steps.items[i], partners[i], MEASURE_STEP));
      }
  if (changes.count == 0)
    return recipe_lack (run, "cluster_time_compare_summary.no-pairs", NULL);
  msp_add_finding (
      run, (MspFinding){ .id = "cluster_time_compare_summary.change", .table = "step_changes" },
      MSP_FIELDS ({ "change_us", mean_us (&changes) }, { "pairs", msp_int (changes.count) },
                  { "steps", msp_int ((int64_t)steps.count) }));
  return recipe_finish (recipe);
}

static const MspOption *const options[] = { RECIPE_COMMON_OPTIONS, NULL };

const MspAnalyzer cluster_time_summary_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_SKIMS,
  .name = "cluster_time_summary",
  .version = PLUGIN_VERSION,
  .summary = "Splits each rank's steps into computing, waiting, transmitting, copies and free time",
  .options = options,
  .optional_tables = step_measure_tables,
  .reduce = summarize,
};

const MspAnalyzer cluster_time_compare_summary_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_USES_BASELINE | MSP_ANALYZER_SKIMS,
  .name = "cluster_time_compare_summary",
  .version = PLUGIN_VERSION,
  .summary = "Sets cluster_time_summary beside a baseline's, rank by rank and step by step",
  .options = options,
  .optional_tables = step_measure_tables,
  .reduce = compare,
};
