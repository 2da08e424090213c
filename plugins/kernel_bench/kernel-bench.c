/* Times the candidates of a kernel micro-benchmark, which ran one after another. */
#include "candidates.h"

#include <math.h>

static bool
is_count (double value, double least)
{
  return value >= least && value <= INT32_MAX;
}

/* The names whose records make whole runs; NULL if that leaves none out, or none in. */
static const char *
suggest_filter (MspRun *run, const NameCounts *names, int64_t run_length)
{
  MspBuffer filter = { 0 };
  size_t count = 0;

  for (size_t i = 0; i < names->count; i++)
    if (names->items[i].count % run_length == 0)
      {
        msp_append_item (run, &filter, ",", names->items[i].name);
        count++;
      }
  return count < names->count ? filter.text : NULL;
}

static const char *
advise (MspRun *run, const Records *records, const NameCounts *names, int64_t run_length)
{
  const char *filter = suggest_filter (run, names, run_length);
  const char *streams =
      describe_streams (run, &records->kernels, records->rows.items, records->rows.count);
  const char *id = "kernel_bench.advice.any";

  if (names->count > 1 && msp_contains_nocase (names->items[0].name, CLEARING_MARK))
    id = "kernel_bench.advice.clear";
  else if (filter != NULL)
    id = "kernel_bench.advice.filter";
  else if (streams != NULL)
    id = "kernel_bench.advice.stream";
  return run->host->text (
      run, id, MSP_FIELDS ({ "filter", msp_text (filter) }, { "streams", msp_text (streams) }));
}

/* @candidates is 0 if any number will do. */
static MspStatus
fail_on_count (MspRun *run, const Records *records, Schedule schedule, size_t candidates)
{
  NameCounts names = count_names (run, &records->kernels, records->rows.items, records->rows.count);
  int64_t run_length = (int64_t)(schedule.warmup + schedule.active);

  return msp_fail (run, candidates > 0 ? "kernel_bench.wrong-count" : "kernel_bench.uneven-count",
                   MSP_FIELDS ({ "count", msp_int ((int64_t)records->rows.count) },
                               { "expected", msp_int ((int64_t)candidates * run_length) },
                               { "candidates", msp_int ((int64_t)candidates) },
                               { "warmup", msp_int ((int64_t)schedule.warmup) },
                               { "active", msp_int ((int64_t)schedule.active) },
                               { "counts", msp_text (describe_counts (run, &names)) },
                               { "advice", msp_text (advise (run, records, &names, run_length)) }));
}

static MspStatus
fail_on_nothing_left (MspRun *run, const MspKernelView *kernels)
{
  MSP_VEC (int32_t) rows = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == MSP_KERNEL_COMPUTE)
      MSP_PUSH (run, &rows, i);

  NameCounts names = count_names (run, kernels, rows.items, rows.count);
  return msp_fail (run, "kernel_bench.nothing-left",
                   MSP_FIELDS ({ "counts", msp_text (describe_counts (run, &names)) }));
}

static MspStatus
map (MspRun *run, const MspProfile *profile)
{
  double warmup = msp_number_at (msp_settings (run), "warmup");
  double active = msp_number_at (msp_settings (run), "active");
  double asked = msp_number_at (msp_settings (run), "candidates");
  size_t label_count = option_items (run, "labels").count;

  if (!is_count (warmup, 0) || !is_count (active, 1) || !(isnan (asked) || is_count (asked, 1)))
    return msp_fail (run, "kernel_bench.bad-counts", NULL, 0);

  size_t candidates = isnan (asked) ? label_count : (size_t)asked;
  if (label_count > 0 && label_count != candidates)
    return msp_fail (run, "kernel_bench.bad-labels", NULL, 0);

  Schedule schedule = { (size_t)warmup, (size_t)active };
  size_t run_length = schedule.warmup + schedule.active;
  Records records = records_select (run, profile);
  if (records.rows.count == 0)
    return records.dropped_count > 0 ? fail_on_nothing_left (run, &records.kernels)
                                     : msp_skip (run, "kernel_bench.skip.no-compute", NULL, 0);
  if (records.rows.count % run_length != 0
      || (candidates > 0 && records.rows.count / run_length != candidates))
    return fail_on_count (run, &records, schedule, candidates);

  candidates_report (run, profile, &records, schedule);
  return MSP_OK;
}

#define OPTION(type, name, default_value, help)                                                    \
  &(const MspOption) { sizeof (MspOption), MSP_OPTION_##type, name, default_value, help }

static const MspOption *const options[] = {
  OPTION (INTEGER, "warmup", "5", "Runs of each candidate that are not measured"),
  OPTION (INTEGER, "active", "30", "Measured runs of each candidate, after its warm-up"),
  OPTION (INTEGER, "candidates", NULL,
          "How many candidates ran; unset, as many as the records make"),
  OPTION (TEXT, "labels", NULL, "The candidates' names in the order run, separated by commas"),
  OPTION (TEXT, "filter", NULL,
          "Keep kernels whose name contains one of these, separated by commas"),
  OPTION (BOOL, "clear_l2", "false",
          "The cache was cleared between runs: drop kernels named *zero*"),
  OPTION (INTEGER, "stream", NULL, "Keep only the kernels of this stream"),
  NULL,
};

static const MspAnalyzer analyzer = {
  .struct_size = sizeof analyzer,
  .name = "kernel_bench",
  .version = PLUGIN_VERSION,
  .summary = "Times and ranks the candidates of a kernel micro-benchmark",
  .options = options,
  .needed_tables = (const char *const[]){ "kernels", NULL },
  .map = map,
};

MSP_DEFINE_PLUGIN (&analyzer);
