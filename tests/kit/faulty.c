/* For each check of `plugin check`, an analyzer that has just that fault. */
#include <msprof/sdk.h>

#include <signal.h>
#include <unistd.h>

/* The faults of the file itself: a second export, and a function of the worker's GLib. */
MSP_EXPORT int helper (void); /* NOLINT(misc-use-internal-linkage): the export is the fault */
int g_ascii_digit_value (char digit);

int
helper (void)
{
  return g_ascii_digit_value ('1');
}

static MspStatus
emit (MspRun *run, MspCell value)
{
  static const MspColumnSpec columns[] = { { "value", MSP_TYPE_F64 } };

  MSP_ADD_ROW (run, MSP_ADD_TABLE (run, "values", MSP_TABLE_IN_REPORT, columns), value);
  return MSP_OK;
}

static MspStatus
crash_if (int is_due)
{
  if (is_due)
    raise (SIGSEGV);
  return MSP_OK;
}

#define MAP(name)                                                                                  \
  static MspStatus name (MspRun *run, __attribute__ ((unused)) const MspProfile *profile)

MAP (sound)
{
  MspKernelView kernels = msp_view_kernels (run, profile);
  MspTally tally = { 0 };

  for (int32_t i = 0; i < kernels.count; i++)
    msp_tally_add (&tally, kernels.dur_ns[i]);
  return emit (run, msp_us (tally.total_ns));
}

MAP (crashes) { return crash_if (run != NULL); }

MAP (gives_up) { return msp_fail (run, "No licence", NULL, 0); }

MAP (silent) { return run != NULL ? MSP_SKIPPED : MSP_OK; }

MAP (picky) { return msp_skip (run, "It needs Acme's markers.", NULL, 0); }

MAP (text_only) { return crash_if (run != NULL && !msp_equals (profile->format, "ascend-text")); }

MAP (two_steps) { return crash_if (msp_view_steps (run, profile).count == 1); }

MAP (by_rank)
{
  return crash_if (profile->rank != MSP_NULL_I32
                   && profile->rank >= (int32_t)run->host->profile_count (run));
}

MAP (fixed_array) { return crash_if (run != NULL && profile->index >= 64); }

MAP (first_row) { return crash_if (msp_view_kernels (run, profile).count == 0); }

MAP (rank_as_index) { return crash_if (run != NULL && profile->rank < 0); }

static MspStatus
every_part (MspRun *run)
{
  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    run->host->row_count (run->host->result_table (run, NULL, i, "values"));
  return MSP_OK;
}

MAP (adds_nulls)
{
  MspStepView steps = msp_view_steps (run, profile);
  uint64_t total_ns = 0;

  for (int32_t i = 0; i < steps.count; i++)
    total_ns += (uint64_t)steps.free_ns[i];
  return emit (run, msp_real ((double)(int64_t)total_ns / 1e3));
}

/* Only the empty profile has no level, and that is another check's business. */
MAP (trusts_fallback)
{
  MspStepView steps = msp_view_steps (run, profile);

  return crash_if (steps.count > 0 && steps.dur_ns[0] == MSP_NULL_I64
                   && steps.device_dur_ns[0] == MSP_NULL_I64
                   && msp_metadata (run, profile, "level") != NULL);
}

MAP (fails_in_part)
{
  msp_add_note (run, MSP_NOTE_FAILURE, "fails-in-part.rule", NULL, 0);
  return MSP_OK;
}

MAP (unsteady) { return emit (run, msp_int (getpid ())); }

MAP (stateful)
{
  static int64_t calls;

  return emit (run, msp_int (calls++));
}

MAP (undeclared)
{
  msp_query (run, "SELECT count(*) FROM allocations", NULL, 0);
  return emit (run, msp_int (msp_view_markers (run, profile).count));
}

MAP (skims)
{
  return emit (run, msp_int (msp_column_has_values (run, msp_view_kernels (run, profile).table,
                                                    "input_formats")));
}

static MspStatus
findings (MspRun *run)
{
  const MspFinding all[] = {
    { .id = "findings.untitled" },
    { .id = "findings.unfilled", .title = "{count} kernels" },
    { .id = "findings.in-ns", .title = "Slow", .recoverable_us = msp_real (3e7) },
    { .id = "findings.lost", .title = "Slow", .table = "details" },
  };

  for (size_t i = 0; i < MSP_N_ELEMENTS (all); i++)
    msp_add_finding (run, all[i], NULL, 0);
  msp_add_note (run, MSP_NOTE_WARNING, "findings.unworded", NULL, 0);
  msp_add_chart (run, (MspChart){ .kind = MSP_CHART_BARS,
                                  .id = "findings.chart",
                                  .table = "details",
                                  .y = "name",
                                  .values = MSP_NAMES ("value") });
  run->host->result_table (run, "cluster", MSP_FROM_REPORT, "waits");
  return MSP_OK;
}

MAP (blames_baseline)
{
  msp_add_finding (run, (MspFinding){ .id = "blames-baseline.slow", .title = "Slow" }, NULL, 0);
  return MSP_OK;
}

#define ANALYZER(analyzer_name, ...)                                                               \
  &(const MspAnalyzer)                                                                             \
  {                                                                                                \
    .struct_size = sizeof (MspAnalyzer), .name = (analyzer_name), .version = "1",                  \
    .summary = "A fixture", __VA_ARGS__                                                            \
  }

static const MspOption bare_option = { sizeof bare_option, MSP_OPTION_BOOL, "fast" };
static const MspOption limit = { sizeof limit, MSP_OPTION_NUMBER, "limit_us", "500",
                                 "What is long" };

static const MspAnalyzer *const analyzers[] = {
  ANALYZER ("sound", .map = sound, .needed_tables = MSP_NAMES ("kernels"),
            .options = (const MspOption *const[]){ &limit, NULL }),
  &(const MspAnalyzer){ sizeof (MspAnalyzer), .name = "bare",
                        .options = (const MspOption *const[]){ &bare_option, &bare_option, NULL },
                        .needed_analyzers = MSP_NAMES ("clutser") },
  ANALYZER ("memory", .map = crashes),
  ANALYZER ("gives-up", .map = gives_up, .flags = MSP_ANALYZER_DEFAULT),
  ANALYZER ("silent", .map = silent),
  ANALYZER ("picky", .map = picky),
  ANALYZER ("text-only", .map = text_only),
  ANALYZER ("two-steps", .map = two_steps),
  ANALYZER ("by-rank", .map = by_rank),
  ANALYZER ("fixed-array", .map = fixed_array),
  ANALYZER ("first-row", .map = first_row, .optional_tables = MSP_NAMES ("kernels")),
  ANALYZER ("rank-as-index", .map = rank_as_index),
  ANALYZER ("every-part", .map = sound, .reduce = every_part,
            .needed_tables = MSP_NAMES ("kernels")),
  ANALYZER ("adds-nulls", .map = adds_nulls),
  ANALYZER ("trusts-fallback", .map = trusts_fallback),
  ANALYZER ("fails-in-part", .map = fails_in_part),
  ANALYZER ("unsteady", .map = unsteady),
  ANALYZER ("stateful", .map = stateful),
  ANALYZER ("undeclared", .map = undeclared),
  ANALYZER ("skims", .map = skims, .flags = MSP_ANALYZER_SKIMS,
            .needed_tables = MSP_NAMES ("kernels")),
  ANALYZER ("findings", .reduce = findings),
  ANALYZER ("blames-baseline", .map = blames_baseline, .flags = MSP_ANALYZER_USES_BASELINE),
  NULL,
};

const MspPlugin msp_plugin = { sizeof msp_plugin, MSP_API_LEVEL, analyzers };
