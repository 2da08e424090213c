/* mstx_sum: what the stretches that the user marked took in the framework, in CANN and on the
 * device. */
#include "common/pools.h"
#include "marked-spans.h"
#include "module.h"

#define LAYER_COLUMNS(layer)                                                                       \
  NS_COLUMN (layer "DurationNs"), { layer "DurationRatio(%)", MSP_TYPE_F64 }

static const MspColumnSpec span_columns[] = {
  { "index", MSP_TYPE_I64 },  { "Name", MSP_TYPE_TEXT }, LAYER_COLUMNS ("Framework"),
  LAYER_COLUMNS ("Cann"),     LAYER_COLUMNS ("Device"),  { "Rank", MSP_TYPE_I64 },
  { "StepId", MSP_TYPE_I64 },
};

static const MspColumnSpec layer_columns[] = {
  { "Name", MSP_TYPE_TEXT },
  { "Count", MSP_TYPE_I64 },
  NS_COLUMN ("MeanNs"),
  NS_COLUMN ("StdNs"),
  NS_COLUMN ("MinNs"),
  { "MinRank", MSP_TYPE_I64 },
  NS_COLUMN ("Q1Ns"),
  NS_COLUMN ("MedianNs"),
  NS_COLUMN ("Q3Ns"),
  NS_COLUMN ("MaxNs"),
  { "MaxRank", MSP_TYPE_I64 },
  NS_COLUMN ("SumNs"),
  { "Dispersion(%)", MSP_TYPE_F64 },
  { "StepId", MSP_TYPE_I64 },
};

static const RecipeTableSpec layer_specs[N_LAYERS] = {
  { "MSTXAllFrameworkStats", "framework", "all_fwk_stats.csv", RECIPE_COLUMNS (layer_columns),
    TEXT_IN_MS },
  { "MSTXAllCannStats", "runtime", "all_cann_stats.csv", RECIPE_COLUMNS (layer_columns), TEXT_IN_MS,
    "Name", "SumNs" },
  { "MSTXAllDeviceStats", "device", "all_device_stats.csv", RECIPE_COLUMNS (layer_columns),
    TEXT_IN_MS, "Name", "SumNs" },
};

typedef struct {
  MarkedSpan span;
  int32_t rank;
  double percents[N_LAYERS]; /* of the rank's sum */
} Row;

typedef struct {
  MspRun *run;
  MSP_VEC (Row) rows;
  Pools layers[N_LAYERS];
} Sums;

static double
percent (double part, double whole)
{
  return whole > 0 ? 100 * part / whole : 0;
}

static bool
gather (void *data, const MspProfile *profile, int32_t rank)
{
  Sums *self = data;
  MarkedSpans spans = find_marked_spans (self->run, profile);
  MspTally sums[N_LAYERS] = { 0 };

  for (size_t i = 0; i < spans.count; i++)
    for (int layer = 0; layer < N_LAYERS; layer++)
      msp_tally_add (&sums[layer], spans.items[i].dur_ns[layer]);
  for (size_t i = 0; i < spans.count; i++)
    {
      Row row = { spans.items[i], rank };

      for (int layer = 0; layer < N_LAYERS; layer++)
        {
          double dur_ns = (double)row.span.dur_ns[layer];

          if (row.span.dur_ns[layer] == MSP_NULL_I64)
            continue;
          row.percents[layer] = percent (dur_ns, (double)sums[layer].total_ns);
          pools_add (&self->layers[layer], (PoolKey){ { row.span.name }, row.span.step }, rank,
                     &dur_ns, 1);
        }
      MSP_PUSH (self->run, &self->rows, row);
    }
  msp_free (self->run, spans.items);
  return spans.count > 0;
}

static int
compare_shares (const void *a, const void *b)
{
  return MSP_COMPARE (((const Row *)b)->percents[LAYER_RUNTIME],
                      ((const Row *)a)->percents[LAYER_RUNTIME]);
}

#define LAYER_CELLS(row, layer)                                                                    \
  msp_int ((row)->span.dur_ns[layer]),                                                             \
      (row)->span.dur_ns[layer] != MSP_NULL_I64 ? msp_real ((row)->percents[layer]) : msp_null ()

static void
add_span_table (Recipe *recipe, Sums *self)
{
  /* Only the database has the first column. */
  size_t first = recipe->export_type != EXPORT_DATABASE;
  RecipeTable *table = recipe_add_table (
      recipe, &(RecipeTableSpec){ "MSTXMarkStats", "spans", "mark_stats.csv", span_columns + first,
                                  MSP_N_ELEMENTS (span_columns) - first, TEXT_IN_MS });

  msp_sort (self->run, self->rows.items, self->rows.count, sizeof (Row), compare_shares);
  for (size_t i = 0; i < self->rows.count; i++)
    {
      const Row *row = &self->rows.items[i];
      MspCell cells[] = { msp_int ((int64_t)i),
                          msp_text (row->span.name),
                          LAYER_CELLS (row, LAYER_FRAMEWORK),
                          LAYER_CELLS (row, LAYER_RUNTIME),
                          LAYER_CELLS (row, LAYER_DEVICE),
                          msp_int (row->rank),
                          msp_int (row->span.step) };

      recipe_add_row (table, cells + first, MSP_N_ELEMENTS (cells) - first);
    }
}

/* How far the slowest rank stands out. */
static double
dispersion (const Pool *pool)
{
  return percent (pool->spread.max_ns - pool->spread.q3_ns, pool->spread.sum_ns);
}

static int
compare_dispersions (const void *left, const void *right)
{
  const Pool *a = left;
  const Pool *b = right;

  return a->key.number != b->key.number ? MSP_COMPARE (a->key.number, b->key.number)
                                        : MSP_COMPARE (dispersion (b), dispersion (a));
}

static void
add_layer_table (Recipe *recipe, const RecipeTableSpec *spec, Pools *pools)
{
  RecipeTable *table = recipe_add_table (recipe, spec);

  pools_finish (pools);
  msp_sort (recipe->run, pools->list.items, pools->list.count, sizeof (Pool), compare_dispersions);
  for (size_t i = 0; i < pools->list.count; i++)
    {
      const Pool *pool = &pools->list.items[i];
      const Spread *spread = &pool->spread;

      RECIPE_ADD_ROW (table, msp_text (pool->key.texts[0]), msp_int (spread->count),
                      msp_real (spread->mean_ns), msp_real (spread->deviation_ns),
                      msp_real (spread->min_ns), msp_int (pool->min_ranks.items[0]),
                      msp_real (spread->q1_ns), msp_real (spread->median_ns),
                      msp_real (spread->q3_ns), msp_real (spread->max_ns),
                      msp_int (pool->max_ranks.items[0]), msp_real (spread->sum_ns),
                      msp_real (dispersion (pool)), msp_int (pool->key.number));
    }
}

static MspStatus
reduce (MspRun *run)
{
  Sums self = { run, .layers = { { run }, { run }, { run } } };

  if (!recipe_visit (run, gather, &self, "mstx_sum.no-spans", "markers"))
    return MSP_SKIPPED;

  Recipe *recipe = recipe_begin (run, "MstxSum");

  add_span_table (recipe, &self);
  for (int layer = 0; layer < N_LAYERS; layer++)
    add_layer_table (recipe, &layer_specs[layer], &self.layers[layer]);
  if (self.layers[LAYER_DEVICE].list.count == 0)
    msp_add_note (run, MSP_NOTE_MISSING_DATA, "recipes.host-only-markers", NULL, 0);

  const Row *first = self.rows.items;

  msp_add_finding (run, (MspFinding){ .id = "mstx_sum.largest", .table = "spans" },
                   MSP_FIELDS ({ "name", msp_text (first->span.name) },
                               { "rank", msp_int (first->rank) },
                               { "host_us", msp_us (first->span.dur_ns[LAYER_RUNTIME]) },
                               { "spans", msp_int ((int64_t)self.rows.count) }));
  return recipe_finish (recipe);
}

const MspAnalyzer mstx_sum_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "mstx_sum",
  .version = PLUGIN_VERSION,
  .summary = "Sums up mstx and NVTX ranges, and pairs of start and stop marks",
  .options = (const MspOption *const[]){ RECIPE_COMMON_OPTIONS, NULL },
  .needed_tables = (const char *const[]){ "markers", NULL },
  .reduce = reduce,
};
