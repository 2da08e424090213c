/* freq_analysis: the ranks whose AI Core clock left its rated frequency. */
#include "module.h"

#include <math.h>

#define MAX_MHZ 1e6

static const MspColumnSpec columns[] = { { "rankId", MSP_TYPE_I64 },
                                         { "aicoreFrequency", MSP_TYPE_TEXT } };

typedef enum {
  CLOCK_NORMAL,
  CLOCK_RESTING, /* it fell only to the idle frequency */
  CLOCK_ABNORMAL,
  N_CLOCK_STATES,
} ClockState;

static const RecipeTableSpec specs[N_CLOCK_STATES] = {
  [CLOCK_RESTING] = { "FreeFrequencyRanks", "resting_ranks", "free_frequency_ranks.csv",
                      RECIPE_COLUMNS (columns) },
  [CLOCK_ABNORMAL] = { "AbnormalFrequencyRanks", "abnormal_ranks", "abnormal_frequency_ranks.csv",
                       RECIPE_COLUMNS (columns) },
};

static const char *const finding_ids[N_CLOCK_STATES] = {
  "freq_analysis.normal",
  "freq_analysis.resting",
  "freq_analysis.abnormal",
};

typedef struct {
  int32_t rank;
  double rated_mhz; /* NaN if not recorded */
  RankSet seen_mhz; /* any ascending set of numbers fits in one */
} CoreClock;

typedef struct {
  MspRun *run;
  MSP_VEC (CoreClock) clocks;
  int32_t highest_mhz;
} Survey;

static bool
read_clock (void *data, const MspProfile *profile, int32_t rank)
{
  Survey *self = data;
  MspRun *run = self->run;
  MspCounterSeriesView series = msp_view_counter_series (run, profile);
  MspSystemCounterView samples = msp_view_system_counters (run, profile);
  MspTextId resource = series.count > 0 ? msp_find_text (series.strings, "AI Core Freq") : 0;
  CoreClock clock = { rank, msp_metadata_number (run, profile, "device.aic_frequency") };

  for (int32_t i = 0; resource != MSP_NULL_TEXT && i < samples.count; i++)
    if (samples.series[i] != MSP_NO_ROW && series.resource[samples.series[i]] == resource
        && samples.value[i] > 0 && samples.value[i] < MAX_MHZ)
      rank_set_add (run, &clock.seen_mhz, (int32_t)lround (samples.value[i]));
  if (clock.seen_mhz.count == 0)
    return false;
  self->highest_mhz = MSP_MAX (self->highest_mhz, clock.seen_mhz.items[clock.seen_mhz.count - 1]);
  MSP_PUSH (run, &self->clocks, clock);
  return true;
}

/* NaN if neither the user nor the profile gives it. */
static double
known_rating_mhz (const Survey *self, const CoreClock *clock)
{
  double option_mhz = msp_number_at (msp_settings (self->run), "rated_mhz");

  if (option_mhz > 0)
    return option_mhz;
  return clock->rated_mhz > 0 ? clock->rated_mhz : NAN;
}

static bool
lacks_a_rating (const Survey *self)
{
  for (size_t i = 0; i < self->clocks.count; i++)
    if (isnan (known_rating_mhz (self, &self->clocks.items[i])))
      return true;
  return false;
}

static ClockState
judge (const Survey *self, const CoreClock *clock)
{
  double idle_mhz = msp_number_at (msp_settings (self->run), "idle_mhz");
  double rated_mhz = known_rating_mhz (self, clock);
  const RankSet *seen = &clock->seen_mhz;

  if (isnan (rated_mhz))
    rated_mhz = MSP_MAX (self->highest_mhz, idle_mhz + 1);
  if (seen->items[0] >= rated_mhz)
    return CLOCK_NORMAL;
  return seen->items[0] == idle_mhz && seen->count > 1 && seen->items[1] >= rated_mhz
             ? CLOCK_RESTING
             : CLOCK_ABNORMAL;
}

static void
report_state (Recipe *recipe, const Survey *self, ClockState state)
{
  MspRun *run = self->run;
  RecipeTable *table = state != CLOCK_NORMAL ? recipe_add_table (recipe, &specs[state]) : NULL;
  RankSet ranks = { 0 };
  int32_t lowest_mhz = INT32_MAX;

  for (size_t i = 0; i < self->clocks.count; i++)
    {
      const CoreClock *clock = &self->clocks.items[i];

      if (judge (self, clock) != state)
        continue;
      rank_set_add (run, &ranks, clock->rank);
      lowest_mhz = MSP_MIN (lowest_mhz, clock->seen_mhz.items[0]);
      if (table != NULL)
        RECIPE_ADD_ROW (
            table, msp_int (clock->rank),
            msp_text (msp_format (run, "[%s]", rank_set_join (run, &clock->seen_mhz, ", "))));
    }
  if (ranks.count > 0)
    msp_add_finding (
        run,
        (MspFinding){ .id = finding_ids[state],
                      .severity = state == CLOCK_ABNORMAL ? MSP_SEVERITY_MEDIUM : MSP_SEVERITY_INFO,
                      .ranks = ranks.items,
                      .n_ranks = (uint32_t)ranks.count,
                      .table = specs[state].report_name },
        MSP_FIELDS ({ "ranks", msp_text (rank_set_abridge (run, &ranks)) },
                    { "lowest_mhz", msp_int (lowest_mhz) }));
}

static MspStatus
reduce (MspRun *run)
{
  Survey self = { run };

  if (!recipe_visit (run, read_clock, &self, "freq_analysis.no-samples", NULL))
    return MSP_SKIPPED;

  Recipe *recipe = recipe_begin (run, "FreqAnalysis");

  if (lacks_a_rating (&self))
    msp_add_note (run, MSP_NOTE_INFO, "recipes.rating-assumed",
                  MSP_FIELDS ({ "mhz", msp_int (self.highest_mhz) }));
  report_state (recipe, &self, CLOCK_ABNORMAL);
  report_state (recipe, &self, CLOCK_RESTING);
  report_state (recipe, &self, CLOCK_NORMAL);
  return recipe_finish (recipe);
}

const MspAnalyzer freq_analysis_analyzer = {
  .struct_size = sizeof (MspAnalyzer),
  .flags = MSP_ANALYZER_SKIMS,
  .name = "freq_analysis",
  .version = PLUGIN_VERSION,
  .summary = "Lists the ranks whose AI Core clock fell below its rated frequency",
  .options =
      (const MspOption *const[]){
          RECIPE_COMMON_OPTIONS,
          RECIPE_OPTION (INTEGER, "rated_mhz", "0",
                         "The rated frequency; 0 takes the recorded one, else the highest seen"),
          RECIPE_OPTION (INTEGER, "idle_mhz", "800", "The frequency of an idle core"), NULL },
  .optional_tables = (const char *const[]){ "system_counters", "counter_series", NULL },
  .reduce = reduce,
};
