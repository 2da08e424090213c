/* Growth from step to step. The allocator's total at the end of each step says whether and how
 * fast memory grows; the blocks that are never released say who keeps it. Neither suffices alone:
 * the total also moves with the size of a batch, and the last gradients are never seen released. */
#include "rules.h"

enum {
  /* The first step builds lasting state, and one later rise may still be warm-up. */
  MIN_STEPS = 3,
  MIN_RISES = 2,
  /* Blocks kept in this many steps are a leak even if they are not most of the growth. */
  STEPS_OF_PROOF = 3,
  /* An operator that seems to keep this many times the growth is warming up, or lacks releases. */
  MAX_EXCESS = 4,
};

typedef struct {
  size_t first_rise; /* among the levels; 0 if there is none */
  size_t last_rise;
  size_t rise_count;
  bool is_steady; /* most steps since the first rise have one */
  int64_t step_bytes;
} Growth;

/* An operator's blocks that are never released. */
typedef struct {
  const Block *largest;
  MSP_VEC (double) kept_bytes; /* in each step that has any */
  int64_t total_bytes;
  int64_t block_count;
  int32_t last_step_row;
  int64_t step_bytes;
  int64_t misfit_bytes; /* against the growth of a step */
} Keeper;

typedef MSP_VEC (Keeper) Keepers;

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "operator", MSP_TYPE_TEXT },
  { "per_step_bytes", MSP_TYPE_I64, "bytes" },
  { "blocks", MSP_TYPE_I64 },
  { "steps", MSP_TYPE_I64 },
  { "module", MSP_TYPE_TEXT },
  { "source", MSP_TYPE_TEXT },
};

void
measure_step_levels (Study *study)
{
  size_t *level_of_step = MSP_NEW (study->run, size_t, (size_t)study->steps.count); /* plus one */

  for (size_t i = 0; i < study->curve.points.count; i++)
    {
      const Point *point = &study->curve.points.items[i];

      if (study_step_id (study, point->step_row) == MSP_NULL_I32)
        continue;
      if (level_of_step[point->step_row] == 0)
        {
          MSP_PUSH (study->run, &study->levels,
                    (StepLevel){ point->step_row, INT64_MAX, .reserved_bytes = MSP_NULL_I64 });
          level_of_step[point->step_row] = study->levels.count;
        }

      StepLevel *level = &study->levels.items[level_of_step[point->step_row] - 1];
      level->lowest_bytes = MSP_MIN (level->lowest_bytes, point->allocated_bytes);
      level->highest_bytes = MSP_MAX (level->highest_bytes, point->allocated_bytes);
      level->reserved_bytes = MSP_MAX (level->reserved_bytes, point->reserved_bytes);
      level->end_bytes = point->allocated_bytes;
    }
}

static double
setting (const Study *study, const char *name)
{
  return msp_number_at (msp_value_at (study->settings, "leak"), name);
}

/* From the level @first to the level @last, counting the steps that were not recorded. */
static double
steps_between (const Study *study, size_t first, size_t last)
{
  double ids = (double)study_step_id (study, study->levels.items[last].step_row)
               - (double)study_step_id (study, study->levels.items[first].step_row);

  return MSP_MAX (ids, (double)(last - first));
}

static bool
is_most (size_t part, size_t whole)
{
  return part * 4 > whole * 3;
}

static int64_t
lower_median (double *values, size_t count)
{
  msp_quantile (values, count, 0.5);
  return (int64_t)values[(count - 1) / 2];
}

/* Between the lowest ends of the first and the last third of the growing steps, since batches of
 * varying size only add to what is kept. */
static int64_t
lowest_slope_bytes (const Study *study, const Growth *growth)
{
  const StepLevel *levels = study->levels.items;
  size_t last = study->levels.count - 1;
  size_t third = (last - growth->first_rise + 3) / 3;
  size_t early = growth->first_rise;
  size_t late = last + 1 - third;

  for (size_t i = 1; i < third; i++)
    {
      if (levels[growth->first_rise + i].end_bytes < levels[early].end_bytes)
        early = growth->first_rise + i;
      if (levels[last + 1 - third + i].end_bytes < levels[late].end_bytes)
        late = last + 1 - third + i;
    }
  return (int64_t)((double)(levels[late].end_bytes - levels[early].end_bytes)
                   / steps_between (study, early, late));
}

/* The median passes over a warm-up, but serves only when most steps grow. */
static int64_t
typical_growth_bytes (const Study *study, const Growth *growth)
{
  const StepLevel *levels = study->levels.items;
  size_t last = study->levels.count - 1;
  size_t count = last + 1 - growth->first_rise;
  double *changes = MSP_NEW (study->run, double, count);

  for (size_t i = growth->first_rise; i <= last; i++)
    changes[i - growth->first_rise] =
        (double)(levels[i].end_bytes - levels[i - 1].end_bytes) / steps_between (study, i - 1, i);

  if (growth->is_steady)
    return lower_median (changes, count);
  return lowest_slope_bytes (study, growth);
}

/* A rise counts if the total never falls back. */
static Growth
measure_growth (const Study *study)
{
  const StepLevel *levels = study->levels.items;
  int64_t floor_bytes = levels[study->levels.count - 1].end_bytes;
  Growth growth = { 0 };

  for (size_t i = study->levels.count - 1; i > 0; i--)
    {
      if ((double)(floor_bytes - levels[i - 1].end_bytes) >= setting (study, "min_step_bytes"))
        {
          growth.first_rise = i;
          growth.last_rise = MSP_MAX (growth.last_rise, i);
          growth.rise_count++;
        }
      floor_bytes = MSP_MIN (floor_bytes, levels[i - 1].end_bytes);
    }
  growth.is_steady = is_most (growth.rise_count, study->levels.count - growth.first_rise);
  if (growth.rise_count >= MIN_RISES)
    growth.step_bytes = typical_growth_bytes (study, &growth);
  return growth;
}

static int
better_fit_first (const void *left, const void *right)
{
  return MSP_COMPARE (((const Keeper *)left)->misfit_bytes, ((const Keeper *)right)->misfit_bytes);
}

/* Of the growing steps but the last, whose blocks the next step may yet release. */
static Keeper *
tally_kept_blocks (const Study *study, const Growth *growth)
{
  Keeper *by_operator = MSP_NEW (study->run, Keeper, study->operator_names.keys.count);
  bool *is_counted = MSP_NEW (study->run, bool, (size_t)study->steps.count);

  for (size_t i = growth->first_rise; i + 1 < study->levels.count; i++)
    is_counted[study->levels.items[i].step_row] = true;
  for (size_t i = 0; i < study->blocks.count; i++)
    {
      const Block *block = &study->blocks.items[i];
      int32_t step_row = study->allocations.step_row[block->row];
      Keeper *keeper = &by_operator[study->operator_of_block[block->row]];

      if (block->lifetime_ns != MSP_NULL_I64 || step_row == MSP_NO_ROW || !is_counted[step_row])
        continue;
      if (keeper->largest == NULL || keeper->last_step_row != step_row)
        MSP_PUSH (study->run, &keeper->kept_bytes, 0);
      if (keeper->largest == NULL || block->size_bytes > keeper->largest->size_bytes)
        keeper->largest = block;
      keeper->last_step_row = step_row;
      keeper->kept_bytes.items[keeper->kept_bytes.count - 1] += (double)block->size_bytes;
      keeper->total_bytes += block->size_bytes;
      keeper->block_count++;
    }
  return by_operator;
}

/* The operator that best accounts for the growth comes first. That is the largest, unless the
 * records lack some releases. */
static Keepers
find_keepers (const Study *study, const Growth *growth)
{
  Keeper *by_operator = tally_kept_blocks (study, growth);
  size_t step_count = study->levels.count - 1 - growth->first_rise;
  Keepers keepers = { 0 };

  for (size_t i = 0; i < study->operator_names.keys.count; i++)
    {
      Keeper keeper = by_operator[i];
      size_t count = keeper.kept_bytes.count;

      if (count < MSP_MIN (step_count, MIN_RISES))
        continue;
      keeper.step_bytes = is_most (count, step_count)
                              ? lower_median (keeper.kept_bytes.items, count)
                              : keeper.total_bytes / (int64_t)step_count;
      keeper.misfit_bytes = MSP_MAX (keeper.step_bytes, growth->step_bytes)
                            - MSP_MIN (keeper.step_bytes, growth->step_bytes);
      if (keeper.step_bytes / MAX_EXCESS <= growth->step_bytes)
        MSP_PUSH (study->run, &keepers, keeper);
    }
  msp_sort (study->run, keepers.items, keepers.count, sizeof (Keeper), better_fit_first);
  return keepers;
}

static int64_t
kept_step_bytes (const Keepers *keepers)
{
  int64_t kept_bytes = 0;

  for (size_t i = 0; i < keepers->count; i++)
    kept_bytes += keepers->items[i].step_bytes;
  return kept_bytes;
}

static bool
keepers_prove_leak (const Study *study, const Keepers *keepers, const Growth *growth)
{
  int64_t kept_bytes = kept_step_bytes (keepers);

  if (keepers->count == 0 || (double)kept_bytes < MSP_MAX (setting (study, "min_step_bytes"), 1))
    return false;
  return kept_bytes >= growth->step_bytes / 2
         || keepers->items[0].kept_bytes.count >= STEPS_OF_PROOF;
}

static MspCell
steps_until_full (const Study *study, const Growth *growth)
{
  if (study->device.capacity_bytes == MSP_NULL_I64)
    return msp_null ();

  int64_t free_bytes = study->device.capacity_bytes - study_needed_bytes (study);
  return msp_int (MSP_MAX (free_bytes, 0) / growth->step_bytes);
}

static void
report_keepers (Study *study, const Keepers *keepers)
{
  MspTableWriter *table = MSP_ADD_TABLE (study->run, "leaks", MSP_TABLE_IN_REPORT, columns);

  for (size_t i = 0; i < MSP_MIN (keepers->count, listed_rows (study->run)); i++)
    {
      const Keeper *keeper = &keepers->items[i];

      MSP_ADD_ROW (study->run, table, msp_int32 (study->profile->rank),
                   msp_text (operator_of (study, keeper->largest)), msp_int (keeper->step_bytes),
                   msp_int (keeper->block_count), msp_int ((int64_t)keeper->kept_bytes.count),
                   msp_text (module_of (study, keeper->largest)),
                   msp_text (source_of (study, keeper->largest)));
    }
}

/* @keeper is NULL where no blocks account for the growth. */
static void
add_growth_verdict (Study *study, const Growth *growth, Verdict verdict, const Keeper *keeper)
{
  const Block *block = keeper != NULL ? keeper->largest : NULL;
  const StepLevel *levels = study->levels.items;

  verdict.weight_bytes = growth->step_bytes;
  verdict_add (
      study, verdict,
      MSP_FIELDS ({ "per_step_bytes", msp_int (growth->step_bytes) },
                  { "first_step",
                    msp_int32 (study_step_id (study, levels[growth->first_rise - 1].step_row)) },
                  { "last_step",
                    msp_int32 (study_step_id (study, levels[study->levels.count - 1].step_row)) },
                  { "operator", msp_text (block != NULL ? operator_of (study, block) : NULL) },
                  { "operator_per_step_bytes",
                    keeper != NULL ? msp_int (keeper->step_bytes) : msp_null () },
                  { "module", msp_text (block != NULL ? module_of (study, block) : NULL) },
                  { "source", msp_text (block != NULL ? source_of (study, block) : NULL) },
                  { "steps_until_full", steps_until_full (study, growth) }));
}

static void
report_leak (Study *study, const Growth *growth, const Keepers *keepers)
{
  MspCell steps_left = steps_until_full (study, growth);
  bool is_urgent = steps_left.type != MSP_TYPE_NULL
                   && (double)steps_left.as.integer <= setting (study, "urgent_steps");

  report_keepers (study, keepers);
  add_growth_verdict (study, growth,
                      (Verdict){ .id = "memory.leak",
                                 .severity = is_urgent ? MSP_SEVERITY_HIGH : MSP_SEVERITY_MEDIUM,
                                 .table = "leaks" },
                      &keepers->items[0]);
}

void
check_growth (Study *study)
{
  size_t count = study->levels.count;

  if (count < MIN_STEPS)
    {
      msp_add_note (study->run, MSP_NOTE_MISSING_DATA, "memory.few-steps",
                    MSP_FIELDS ({ "needed", msp_int (MIN_STEPS) }));
      return;
    }

  /* Growth that ended well before the capture did was a cache filling up. */
  Growth growth = measure_growth (study);
  if (growth.step_bytes <= 0 || growth.last_rise * 3 < (count - 1) * 2)
    return;

  Keepers keepers = find_keepers (study, &growth);
  if (keepers_prove_leak (study, &keepers, &growth))
    {
      /* The blocks are exact where the totals also move with the batch. */
      if (!growth.is_steady)
        growth.step_bytes = kept_step_bytes (&keepers);
      report_leak (study, &growth, &keepers);
    }
  else if ((double)growth.rise_count >= setting (study, "unexplained_min_rises")
           && (double)growth.rise_count
                  >= setting (study, "unexplained_min_share") * (double)(count - 1))
    add_growth_verdict (study, &growth,
                        (Verdict){ .id = "memory.growth",
                                   .variant = study->blocks.count == 0 ? "no-blocks" : NULL,
                                   .severity = MSP_SEVERITY_LOW,
                                   .table = "step_levels" },
                        NULL);
}
