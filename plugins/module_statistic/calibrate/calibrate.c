/* calibrate_npu_gpu: which modules take longer on the NPU than on a GPU. */
#include "calibrate.h"

#include "analyzers.h"

#include <msprof/lib/index.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>

#include <stdlib.h>
#include <string.h>

static const MspColumnSpec gap_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "module", MSP_TYPE_TEXT },
  { "npu_us", MSP_TYPE_F64, "us" },
  { "gpu_us", MSP_TYPE_F64, "us" },
  { "ratio", MSP_TYPE_F64, .style = MSP_STYLE_RATIO },
  { "npu_calls", MSP_TYPE_I64 },
  { "gpu_calls", MSP_TYPE_I64 },
  { "excess_us", MSP_TYPE_F64, "us" },
  { "gpu_module", MSP_TYPE_TEXT },
};

/* Two captures rarely hold as many steps, so the report compares the time of one call. */
typedef struct {
  int32_t rank;
  Pair pair;
  double excess_us; /* over all the NPU's calls */
} Gap;

typedef struct {
  MspRun *run;
  MSP_VEC (Gap) gaps;
  double npu_us;
  double matched_us;
  double excess_us;
  bool calls_differ;
} Verdict;

static double
call_us (const ModuleSum *module)
{
  return module->total_us / (double)module->visit_count;
}

static void
add_gaps (Verdict *self, const Comparison *comparison)
{
  self->npu_us += comparison->npu->total_us;
  for (size_t i = 0; i < comparison->pairs.count; i++)
    {
      Pair pair = comparison->pairs.items[i];

      if (pair.npu == NULL || pair.gpu == NULL)
        continue;

      double excess_us = pair.npu->total_us - call_us (pair.gpu) * (double)pair.npu->visit_count;
      MSP_PUSH (self->run, &self->gaps, (Gap){ comparison->npu->rank, pair, excess_us });
      self->matched_us += pair.npu->total_us;
      self->excess_us += excess_us;
      self->calls_differ |= pair.npu->visit_count != pair.gpu->visit_count;
    }
}

static const char *
path_of (MspRun *run, const ModuleSum *module)
{
  return module->parent[0] != '\0' ? msp_format (run, "%s/%s", module->parent, module->name)
                                   : module->name;
}

static int
by_excess (const void *a, const void *b)
{
  return MSP_COMPARE (((const Gap *)b)->excess_us, ((const Gap *)a)->excess_us);
}

static void
report_gaps (const Verdict *self)
{
  MspRun *run = self->run;
  double limit = msp_number_at (msp_settings (run), "max_rows");
  MspTableWriter *table = MSP_ADD_TABLE (run, "gaps", MSP_TABLE_IN_REPORT, gap_columns);

  for (size_t i = 0; i < self->gaps.count && (double)i < limit; i++)
    {
      const Gap *gap = &self->gaps.items[i];
      const ModuleSum *npu = gap->pair.npu;
      const ModuleSum *gpu = gap->pair.gpu;

      MSP_ADD_ROW (run, table, msp_int (gap->rank), msp_text (path_of (run, npu)),
                   msp_real (rounded (call_us (npu), 3)), msp_real (rounded (call_us (gpu), 3)),
                   msp_real (rounded (call_us (npu) / call_us (gpu), 2)),
                   msp_int (npu->visit_count), msp_int (gpu->visit_count),
                   msp_real (rounded (gap->excess_us, 3)), msp_text (path_of (run, gpu)));
    }
}

/* The gaps of one class of module within one class of parent. */
typedef struct {
  const char *name;
  double call_count;
  double npu_us;
  double excess_us;
} ClassGap;

/* A small loss in every layer outweighs a larger one in a single module. */
static ClassGap
find_widest_class (const Verdict *self)
{
  MspRun *run = self->run;
  MspIndex names = { 0 };
  ClassGap *classes = MSP_NEW (run, ClassGap, self->gaps.count);
  size_t widest = 0;

  for (size_t i = 0; i < self->gaps.count; i++)
    {
      const ModuleSum *npu = self->gaps.items[i].pair.npu;
      const char *slash = strrchr (npu->parent, '/');
      const char *name =
          path_of (run, &(ModuleSum){ module_class (run, slash != NULL ? slash + 1 : npu->parent),
                                      module_class (run, npu->name) });
      ClassGap *sum = &classes[msp_index_add_text (run, &names, name)];

      sum->name = name;
      sum->call_count += (double)npu->visit_count;
      sum->npu_us += npu->total_us;
      sum->excess_us += self->gaps.items[i].excess_us;
    }
  for (size_t i = 1; i < names.keys.count; i++)
    if (classes[i].excess_us > classes[widest].excess_us)
      widest = i;
  return classes[widest];
}

static void
report_verdict (Verdict *self)
{
  MspRun *run = self->run;

  if (self->gaps.count == 0)
    {
      msp_add_note (run, MSP_NOTE_WARNING, "calibrate_npu_gpu.no-match", NULL, 0);
      return;
    }
  msp_sort (run, self->gaps.items, self->gaps.count, sizeof (Gap), by_excess);
  report_gaps (self);
  if (self->calls_differ && files_are_wanted (run))
    msp_add_note (run, MSP_NOTE_WARNING, "calibrate_npu_gpu.calls-differ", NULL, 0);

  ClassGap widest = find_widest_class (self);
  double ratio = self->matched_us / (self->matched_us - self->excess_us);

  msp_add_finding (
      run,
      (MspFinding){ .id = "calibrate_npu_gpu.gap",
                    .variant = widest.excess_us > 0 ? NULL : "none",
                    .table = "gaps" },
      MSP_FIELDS ({ "ratio", msp_real (rounded (ratio, 2)) },
                  { "matched_share", msp_real (self->matched_us / self->npu_us) },
                  { "module", msp_text (widest.name) },
                  { "npu_us", msp_real (widest.npu_us / widest.call_count) },
                  { "gpu_us", msp_real ((widest.npu_us - widest.excess_us) / widest.call_count) }));
}

typedef MSP_VEC (Side) Sides;

static Sides
read_sides (MspRun *run, MspRole role)
{
  const int32_t *ranks = file_ranks (run);
  Sides sides = { 0 };

  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    if (run->host->profile (run, i)->role == role)
      {
        Side side = side_read (run, run->host->profile (run, i), ranks[i]);

        if (side.modules.count > 0)
          MSP_PUSH (run, &sides, side);
      }
  return sides;
}

static int
by_rank (const void *a, const void *b)
{
  return MSP_COMPARE (((const Side *)a)->rank, ((const Side *)b)->rank);
}

/* The sides' ranks ascend. */
static const Side *
find_partner (MspRun *run, const Side *npu, const Sides *gpus)
{
  const Side *partner = bsearch (npu, gpus->items, gpus->count, sizeof (Side), by_rank);

  if (partner != NULL)
    return partner;
  msp_add_note (run, MSP_NOTE_INFO, "calibrate_npu_gpu.other-rank",
                MSP_FIELDS ({ "gpu_rank", msp_int (gpus->items[0].rank) }));
  return &gpus->items[0];
}

static bool
has_baseline (MspRun *run)
{
  return run->host->profile (run, run->host->profile_count (run) - 1)->role == MSP_ROLE_BASELINE;
}

static MspStatus
map (MspRun *run, const MspProfile *profile)
{
  double threshold = msp_number_at (msp_settings (run), "fuzzy_threshold");

  if (!(threshold >= 0 && threshold <= 1))
    return msp_fail (run, "calibrate_npu_gpu.wrong-threshold", NULL, 0);
  if (!has_baseline (run))
    return msp_skip (run, "calibrate_npu_gpu.no-baseline", NULL, 0);

  Modules modules = modules_find (run, profile);
  return side_write_partial (&modules) ? files_check_option (run) : modules_skip (&modules);
}

static MspStatus
reduce (MspRun *run)
{
  Sides npus = read_sides (run, MSP_ROLE_TARGET);
  Sides gpus = read_sides (run, MSP_ROLE_BASELINE);
  Files files = { run };
  Verdict verdict = { run };

  if (npus.count == 0 || gpus.count == 0)
    return msp_skip (run, npus.count == 0 ? "calibrate_npu_gpu.no-npu" : "calibrate_npu_gpu.no-gpu",
                     NULL, 0);

  for (size_t i = 0; i < npus.count; i++)
    {
      const Side *npu = &npus.items[i];
      Comparison comparison = match_modules (run, npu, find_partner (run, npu, &gpus));

      add_gaps (&verdict, &comparison);
      if (files_are_wanted (run))
        add_comparison_file (&files, &comparison);
    }
  if (files_are_wanted (run) && msp_flag_at (msp_settings (run), "dump_intermediate_results"))
    for (size_t i = 0; i < npus.count + gpus.count; i++)
      add_side_file (&files, i < npus.count ? &npus.items[i] : &gpus.items[i - npus.count]);
  files_finish (&files);
  report_verdict (&verdict);
  return MSP_OK;
}

static const MspOption *const options[] = {
  &export_type_option,
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_NUMBER, "fuzzy_threshold", "0.8",
                      "How similar, from 0 to 1, two names must be to count as one module" },
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_BOOL, "dump_intermediate_results", "false",
                      "Also write each side's own table" },
  NULL,
};

const MspAnalyzer calibrate_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_USES_BASELINE,
  .name = "calibrate_npu_gpu",
  .version = PLUGIN_VERSION,
  .summary = "Says which modules take longer on the NPU than on the baseline's GPU",
  .options = options,
  .needed_tables = (const char *const[]){ "kernels", NULL },
  .optional_tables = (const char *const[]){ "host_events", "markers", NULL },
  .map = map,
  .reduce = reduce,
};
