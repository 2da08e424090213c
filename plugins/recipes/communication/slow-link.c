/* slow_link: among collectives of one type, size and number of ranks, those whose transfer took
 * unusually long. The shortest duration on any rank holds no waiting, and stands for the transfer.
 */
#include "analyzers.h"
#include "job.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  LEAST_EXCESS_NS = 1000000,
  OUTLIER_DEVIATIONS = 3,
  /* Of n values none lies more than sqrt (n - 1) deviations from their mean. */
  LEAST_OPERATIONS = OUTLIER_DEVIATIONS * OUTLIER_DEVIATIONS + 2,
};

static const MspColumnSpec sum_columns[] = {
  { "opTypeRelatedRanksDataSize", MSP_TYPE_TEXT },
  SPREAD_COLUMNS,
  { "offsetRatio", MSP_TYPE_F64 },
  { "maxRank", MSP_TYPE_I64 },
  { "minRank", MSP_TYPE_I64 },
};

static const MspColumnSpec operation_columns[] = {
  { "rankId", MSP_TYPE_I64 },
  { "groupName", MSP_TYPE_TEXT },
  { "communicationTime", MSP_TYPE_I64, "ns" },
  { "opName", MSP_TYPE_TEXT },
  { "opType", MSP_TYPE_TEXT },
  { "dataType", MSP_TYPE_TEXT },
  { "dataSize", MSP_TYPE_I64, "bytes" },
  { "transmitTime", MSP_TYPE_I64, "ns" },
  { "relatedRanks", MSP_TYPE_I64 },
};

static const RecipeTableSpec sum_spec = { "SlowLinkSum",
                                          "outliers",
                                          "slow_link_sum.csv",
                                          RECIPE_COLUMNS (sum_columns),
                                          .chart_label = "opTypeRelatedRanksDataSize",
                                          .chart_value = "offsetRatio" };
static const RecipeTableSpec operation_spec = { "SlowLinkOps", "operations", "slow_link_ops.csv",
                                                RECIPE_COLUMNS (operation_columns) };

typedef struct {
  const Operation *operation;
  const Operation *shortest; /* of its meeting */
  const char *data_type;
} Row;

typedef struct {
  const char *type;
  int64_t size_bytes;
  int64_t rank_count;
  MSP_VEC (Row) rows;
  int64_t meeting_count;
  const Operation *fastest; /* of the meetings' shortest */
  const Operation *slowest;
  Spread spread;
  double offset_ratio; /* 0 without an outlier */
} Bucket;

typedef struct {
  Job *job;
  MspCollectiveView *views; /* for each node */
  MspIndex index;
  MSP_VEC (Bucket) buckets;
} Buckets;

/* `FP32` or `UINT8`; 0 for a type that does not end in its width. */
static int64_t
element_bytes (const char *data_type)
{
  static const char *const families[] = { "INT", "UINT", "FP", "BFP" };

  for (size_t i = 0; i < MSP_N_ELEMENTS (families); i++)
    if (msp_starts_with (data_type, families[i]))
      return strtol (data_type + strlen (families[i]), NULL, 10) / 8;
  return 0;
}

static Bucket *
find_bucket (Buckets *self, const Bucket *wanted)
{
  MspRun *run = self->job->run;
  char *key = msp_format (run, "%s/%" PRId64 "/%" PRId64, wanted->type, wanted->rank_count,
                          wanted->size_bytes);
  size_t number = msp_index_add_text (run, &self->index, key);

  msp_free (run, key);
  if (number == self->buckets.count)
    MSP_PUSH (run, &self->buckets, *wanted);
  return &self->buckets.items[number];
}

static void
add_meeting (Buckets *self, const Meeting *meeting)
{
  MspRun *run = self->job->run;
  const Operation *shortest = job_shortest (self->job, meeting);
  Bucket wanted = { operation_type_name (run, shortest->name, shortest->type),
                    .rank_count = meeting->count, .fastest = shortest, .slowest = shortest };

  for (int32_t i = 0; i < meeting->count; i++)
    {
      const Operation *member = matching_member (&self->job->matching, meeting, i);
      const MspCollectiveView *view = &self->views[member->node];
      const char *data_type = msp_string (view->strings, view->data_type[member->row]);
      int64_t width_bytes = element_bytes (data_type);

      if (width_bytes <= 0 || member->element_count < 0
          || __builtin_mul_overflow (member->element_count, width_bytes, &wanted.size_bytes))
        continue;

      Bucket *bucket = find_bucket (self, &wanted);

      bucket->meeting_count += bucket->rows.count == 0
                               || bucket->rows.items[bucket->rows.count - 1].shortest != shortest;
      bucket->fastest = shortest->dur_ns < bucket->fastest->dur_ns ? shortest : bucket->fastest;
      bucket->slowest = shortest->dur_ns > bucket->slowest->dur_ns ? shortest : bucket->slowest;
      MSP_PUSH (run, &bucket->rows, (Row){ member, shortest, data_type });
    }
}

static void
weigh (MspRun *run, Bucket *bucket)
{
  size_t count = bucket->rows.count;
  double *transmit_ns = MSP_NEW (run, double, count);

  for (size_t i = 0; i < count; i++)
    transmit_ns[i] = (double)bucket->rows.items[i].shortest->dur_ns;

  Spread spread = spread_of (transmit_ns, count);
  double offset_ns = fmax (spread.max_ns - spread.mean_ns, spread.mean_ns - spread.min_ns);
  double population_ns = spread.deviation_ns * sqrt ((double)(count - 1) / (double)count);

  bucket->spread = spread;
  if (spread.max_ns > spread.min_ns && offset_ns > OUTLIER_DEVIATIONS * population_ns)
    bucket->offset_ratio = offset_ns / spread.deviation_ns;
  msp_free (run, transmit_ns);
}

static int
compare_ratios (const void *a, const void *b)
{
  return MSP_COMPARE (((const Bucket *)b)->offset_ratio, ((const Bucket *)a)->offset_ratio);
}

static void
list_rows (const Job *job, const Bucket *bucket, RecipeTable *table)
{
  for (size_t i = 0; i < bucket->rows.count; i++)
    {
      const Row *row = &bucket->rows.items[i];

      RECIPE_ADD_ROW (table, msp_int (job->ranks[row->operation->node]),
                      msp_text (job_group_name (job, row->operation->group)),
                      msp_int (row->operation->dur_ns), msp_text (row->operation->name),
                      msp_text (bucket->type), msp_text (row->data_type),
                      msp_int (bucket->size_bytes), msp_int (row->shortest->dur_ns),
                      msp_int (bucket->rank_count));
    }
}

/* An outlier can also be a fast one, or slow by microseconds. */
static void
name_outlier (const Job *job, const Bucket *bucket)
{
  const Spread *spread = &bucket->spread;
  double excess_ns = spread->max_ns - spread->median_ns;

  if (excess_ns < fmax (LEAST_EXCESS_NS, spread->median_ns - spread->min_ns))
    return;
  msp_add_finding (job->run,
                   (MspFinding){ .id = "slow_link.outlier",
                                 .subject = bucket->slowest->name,
                                 .steps = &bucket->slowest->step,
                                 .n_steps = bucket->slowest->step != MSP_NULL_I32,
                                 .table = operation_spec.report_name },
                   MSP_FIELDS ({ "name", msp_text (bucket->slowest->name) },
                               { "size_bytes", msp_int (bucket->size_bytes) },
                               { "transmit_us", msp_real (spread->max_ns / 1e3) },
                               { "median_us", msp_real (spread->median_ns / 1e3) }));
}

static MspStatus
report (const Buckets *self)
{
  const Job *job = self->job;
  Recipe *recipe = recipe_begin (job->run, "SlowLink");
  RecipeTable *sums = recipe_add_table (recipe, &sum_spec);
  RecipeTable *operations = recipe_add_table (recipe, &operation_spec);

  for (size_t i = 0; i < self->buckets.count && self->buckets.items[i].offset_ratio > 0; i++)
    {
      const Bucket *bucket = &self->buckets.items[i];

      list_rows (job, bucket, operations);
      if (i >= recipe_top_num (job->run))
        continue;
      name_outlier (job, bucket);
      RECIPE_ADD_ROW (sums,
                      msp_text (msp_format (job->run, "%s%" PRId64 "_%" PRId64, bucket->type,
                                            bucket->rank_count, bucket->size_bytes)),
                      SPREAD_CELLS (bucket->spread), msp_real (bucket->offset_ratio),
                      msp_int (job->ranks[bucket->slowest->node]),
                      msp_int (job->ranks[bucket->fastest->node]));
    }
  if (self->buckets.items[0].offset_ratio == 0)
    msp_add_note (job->run, MSP_NOTE_INFO, "slow_link.steady", NULL, 0);
  return recipe_finish (recipe);
}

static MspStatus
reduce (MspRun *run)
{
  Job *job = job_read (run);
  Buckets self = { job, MSP_NEW (run, MspCollectiveView, (size_t)job->layout.node_count) };
  int64_t most_meetings = 0;

  if (job_match (job) != MSP_OK)
    return MSP_SKIPPED;
  for (int32_t node = 0; node < job->layout.node_count; node++)
    self.views[node] = msp_view_collectives (run, job->layout.nodes[node].profile);
  for (size_t i = 0; i < job->matching.meetings.count; i++)
    if (job_is_shared_collective (job, &job->matching.meetings.items[i]))
      add_meeting (&self, &job->matching.meetings.items[i]);
  if (self.buckets.count == 0)
    return recipe_lack (run, "slow_link.no-sizes", "collectives");

  for (size_t i = 0; i < self.buckets.count; i++)
    {
      weigh (run, &self.buckets.items[i]);
      most_meetings = MSP_MAX (most_meetings, self.buckets.items[i].meeting_count);
    }
  if (most_meetings < LEAST_OPERATIONS)
    return msp_skip (
        run, "slow_link.too-few",
        MSP_FIELDS ({ "count", msp_int (most_meetings) }, { "least", msp_int (LEAST_OPERATIONS) }));
  msp_sort (run, self.buckets.items, self.buckets.count, sizeof (Bucket), compare_ratios);
  return report (&self);
}

const MspAnalyzer slow_link_recipe = {
  .struct_size = sizeof (MspAnalyzer),
  .name = "slow_link",
  .version = PLUGIN_VERSION,
  .summary = "Finds collectives whose transfer took unusually long for their size",
  .options =
      (const MspOption *const[]){ RECIPE_COMMON_OPTIONS, RECIPE_TOP_NUM_OPTION ("15"), NULL },
  .optional_tables = (const char *const[]){ MATCHING_TABLES, NULL },
  .reduce = reduce,
};
