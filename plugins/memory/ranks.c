/* Ranks side by side. Pipeline stages hold different parts of the model and different numbers of
 * microbatches, so a rank is first compared with those of its own stage. */
#include "rules.h"

#include <math.h>

typedef struct {
  int32_t rank;
  int32_t stage; /* null if the layout was not recorded */
  int64_t peak_bytes;
} RankPeak;

/* The highest rank of a set against the set's lower median. */
typedef struct {
  const RankPeak *highest;
  const RankPeak *typical;
  int64_t gap_bytes;
  int64_t saving_bytes; /* down to the next highest rank */
} Imbalance;

typedef MSP_VEC (RankPeak) RankPeaks;

/* Pipeline stages are the slowest-changing part of a rank, as in Megatron. */
static int32_t
stage_of (MspRun *run, const MspProfile *profile)
{
  double stages = msp_metadata_number (run, profile, "distributed.pipeline_model_parallel_size");
  double ranks = msp_metadata_number (run, profile, "distributed.world_size");

  if (stages == 1)
    return 0;
  if (!(stages > 1 && stages <= ranks && ranks <= INT32_MAX && profile->rank < ranks))
    return MSP_NULL_I32;
  return (int32_t)floor (profile->rank * stages / ranks);
}

static RankPeaks
read_peaks (MspRun *run)
{
  RankPeaks peaks = { 0 };

  for (uint32_t i = 0; i < run->host->profile_count (run); i++)
    {
      const MspProfile *profile = run->host->profile (run, i);
      const MspTable *table = run->host->result_table (run, NULL, i, "peaks");

      if (msp_row_count (run, table) == 0 || profile->rank < 0)
        continue;

      const int64_t *bytes = msp_column_values (run, table, "allocated_bytes", MSP_TYPE_I64);
      if (bytes[0] != MSP_NULL_I64)
        MSP_PUSH (run, &peaks, (RankPeak){ profile->rank, stage_of (run, profile), bytes[0] });
    }
  return peaks;
}

static int
higher_first (const void *left, const void *right)
{
  return MSP_COMPARE (((const RankPeak *)right)->peak_bytes, ((const RankPeak *)left)->peak_bytes);
}

static int
by_stage (const void *left, const void *right)
{
  return MSP_COMPARE (((const RankPeak *)left)->stage, ((const RankPeak *)right)->stage);
}

/* @peaks are highest first. The gap is 0 unless it is worth a finding. */
static Imbalance
measure_imbalance (MspRun *run, const RankPeak *peaks, size_t count)
{
  const MspValue *limits = msp_value_at (msp_settings (run), "imbalance");

  if (count < 2)
    return (Imbalance){ 0 };

  Imbalance found = { &peaks[0], &peaks[count / 2],
                      peaks[0].peak_bytes - peaks[count / 2].peak_bytes,
                      peaks[0].peak_bytes - peaks[1].peak_bytes };
  bool is_notable = (double)found.gap_bytes >= msp_number_at (limits, "min_bytes")
                    && (double)found.gap_bytes
                           >= msp_number_at (limits, "min_share") * (double)peaks[0].peak_bytes;
  return is_notable ? found : (Imbalance){ 0 };
}

static void
report_imbalance (MspRun *run, const Imbalance *found, const char *variant, MspSeverity severity)
{
  add_worded_finding (run,
                      (MspFinding){ .id = "memory.imbalance",
                                    .subject = variant,
                                    .variant = variant,
                                    .severity = severity,
                                    .ranks = &found->highest->rank,
                                    .n_ranks = 1,
                                    .table = "peaks" },
                      MSP_FIELDS ({ "highest_rank", msp_int32 (found->highest->rank) },
                                  { "highest_stage", msp_int32 (found->highest->stage) },
                                  { "highest_bytes", msp_int (found->highest->peak_bytes) },
                                  { "typical_rank", msp_int32 (found->typical->rank) },
                                  { "typical_stage", msp_int32 (found->typical->stage) },
                                  { "typical_bytes", msp_int (found->typical->peak_bytes) },
                                  { "gap_bytes", msp_int (found->gap_bytes) },
                                  { "saving_bytes", msp_int (found->saving_bytes) }));
}

void
check_balance (MspRun *run)
{
  RankPeaks peaks = read_peaks (run);
  RankPeaks stages = { 0 };
  Imbalance worst = { 0 };

  msp_sort (run, peaks.items, peaks.count, sizeof (RankPeak), higher_first);
  msp_sort (run, peaks.items, peaks.count, sizeof (RankPeak), by_stage);
  for (size_t first = 0, end = 0; first < peaks.count; first = end)
    {
      while (end < peaks.count && peaks.items[end].stage == peaks.items[first].stage)
        end++;

      Imbalance found = measure_imbalance (run, &peaks.items[first], end - first);
      if (found.gap_bytes > worst.gap_bytes)
        worst = found;
      if (peaks.items[first].stage != MSP_NULL_I32)
        MSP_PUSH (run, &stages, peaks.items[first + (end - first) / 2]);
    }
  if (worst.gap_bytes > 0 && worst.highest->stage != MSP_NULL_I32)
    report_imbalance (run, &worst, "same-stage", MSP_SEVERITY_LOW);
  else if (worst.gap_bytes > 0)
    report_imbalance (run, &worst, "any-stage", MSP_SEVERITY_INFO);

  msp_sort (run, stages.items, stages.count, sizeof (RankPeak), higher_first);
  worst = measure_imbalance (run, stages.items, stages.count);
  if (worst.gap_bytes > 0)
    report_imbalance (run, &worst, "stages", MSP_SEVERITY_INFO);
}

void
note_ranks_without_data (MspRun *run)
{
  uint32_t count = run->host->profile_count (run);
  int64_t missing = 0;

  for (uint32_t i = 0; i < count; i++)
    missing += run->host->result_table (run, NULL, i, "peaks") == NULL;
  if (missing > 0 && missing < count)
    msp_add_note (run, MSP_NOTE_MISSING_DATA, "memory.some-ranks",
                  MSP_FIELDS ({ "missing", msp_int (missing) }, { "count", msp_int (count) }));
}
