/* Where each side's time goes. */
#include "noise.h"
#include "overall.h"
#include "report.h"

static const MspColumnSpec step_time_columns[] = {
  { "part", MSP_TYPE_TEXT },
  { "base_us", MSP_TYPE_F64, "us" },
  { "new_us", MSP_TYPE_F64, "us" },
  { "diff_us", MSP_TYPE_F64, "us" },
  { "ratio", MSP_TYPE_F64, .style = MSP_STYLE_RATIO },
  NOISE_COLUMNS,
};

static const MspColumnSpec pair_columns[] = {
  { "base_rank", MSP_TYPE_I64 },          { "new_rank", MSP_TYPE_I64 },
  { "base_steps", MSP_TYPE_I64 },         { "new_steps", MSP_TYPE_I64 },
  { "base_step_us", MSP_TYPE_F64, "us" }, { "new_step_us", MSP_TYPE_F64, "us" },
  { "diff_us", MSP_TYPE_F64, "us" },      { "base_source", MSP_TYPE_TEXT },
  { "new_source", MSP_TYPE_TEXT },
};

static const MspColumnSpec overall_columns[] = {
  { "name", MSP_TYPE_TEXT },
  { "depth", MSP_TYPE_I64 },
  { "base_us", MSP_TYPE_F64, "us" },
  { "base_share", MSP_TYPE_F64, .style = MSP_STYLE_PERCENT },
  { "base_calls", MSP_TYPE_F64 },
  { "new_us", MSP_TYPE_F64, "us" },
  { "new_share", MSP_TYPE_F64, .style = MSP_STYLE_PERCENT },
  { "new_calls", MSP_TYPE_F64 },
  { "diff_us", MSP_TYPE_F64, "us" },
  { "ratio", MSP_TYPE_F64, .style = MSP_STYLE_RATIO },
};

static MspCell
ratio_cell (const Entry *entry)
{
  return msp_real (ratio (entry->sides[BASE].total_ns, entry->sides[NEW].total_ns));
}

static void
report_step_time (Figures *figures)
{
  MspRun *run = figures->run;
  MspTableWriter *table = MSP_ADD_TABLE (run, "step_time", MSP_TABLE_IN_REPORT, step_time_columns);
  StepTime time = find_step_time (figures);
  NoiseTest whole = new_noise_test (figures, 1);
  NoiseTest parts = new_noise_test (figures, STEP_PART_COUNT);
  const struct {
    const char *part;
    const Entry *entry;
  } rows[] = {
    { figures->sides->uses_device_span ? "device span" : "step", &time.total },
    { "compute", &time.compute },
    { "uncovered communication", &time.communication },
    { "of which waiting for peers", &time.peer_wait },
    { "no kernel running", &time.idle },
  };

  for (size_t i = 0; i < MSP_N_ELEMENTS (rows); i++)
    {
      Change change = test_change (i == 0 ? &whole : &parts, rows[i].entry);

      MSP_ADD_ROW (
          run, table, msp_text (rows[i].part), us_cell (rows[i].entry->sides[BASE].total_ns),
          us_cell (rows[i].entry->sides[NEW].total_ns), us_cell (change_ns (rows[i].entry)),
          ratio_cell (rows[i].entry), NOISE_CELLS (&change));
    }
}

static void
report_pairs (MspRun *run, const Sides *sides)
{
  MspTableWriter *table = MSP_ADD_TABLE (run, "pairs", MSP_TABLE_IN_REPORT, pair_columns);

  for (size_t i = 0; i < sides->pairs.count; i++)
    {
      Member base = sides->pairs.items[i].sides[BASE];
      Member target = sides->pairs.items[i].sides[NEW];
      double base_ns = mean_step_ns (sides, base);
      double new_ns = mean_step_ns (sides, target);

      MSP_ADD_ROW (run, table, msp_int32 (base.summary->profile->rank),
                   msp_int32 (target.summary->profile->rank), msp_int ((int64_t)base.step_count),
                   msp_int ((int64_t)target.step_count), us_cell (base_ns), us_cell (new_ns),
                   us_cell (new_ns - base_ns), msp_text (base.summary->profile->source),
                   msp_text (target.summary->profile->source));
    }
}

static void
report_overall (Figures *figures)
{
  MspRun *run = figures->run;
  MspTableWriter *table = MSP_ADD_TABLE (run, "overall", MSP_TABLE_IN_REPORT, overall_columns);
  Entry span = find_entry (figures, (Key){ SECTION_SPAN, FIGURE_TOTAL });
  OverallRows rows = list_overall_rows (figures);

  for (const OverallRow *row = rows.items; row < rows.items + rows.count; row++)
    {
      const Figure *base = &row->entry.sides[BASE];
      const Figure *target = &row->entry.sides[NEW];

      MSP_ADD_ROW (run, table, msp_text (row->name), msp_int (row->depth), us_cell (base->total_ns),
                   msp_real (base->total_ns / span.sides[BASE].total_ns), msp_real (base->calls),
                   us_cell (target->total_ns),
                   msp_real (target->total_ns / span.sides[NEW].total_ns), msp_real (target->calls),
                   us_cell (change_ns (&row->entry)), ratio_cell (&row->entry));
    }
}

static void
write_focus (MspRun *run, const Sides *sides)
{
  static const MspColumnSpec columns[] = {
    { "profile", MSP_TYPE_I64 },
    { "step_row", MSP_TYPE_I64 },
    { "pair_count", MSP_TYPE_I64 },
  };
  MspTableWriter *table = MSP_ADD_TABLE (run, FOCUS_TABLE, 0, columns);
  const Pair *focus = find_most_changed_pair (sides);
  bool is_one_step = sides->steps_are_given || sides->choice == CHOICE_STEPS;

  for (Side side = BASE; side < SIDE_COUNT; side++)
    MSP_ADD_ROW (run, table, msp_int (focus->sides[side].summary->profile->index),
                 msp_int (is_one_step ? focus->sides[side].steps->row : MSP_NO_ROW),
                 msp_int ((int64_t)sides->pairs.count));
}

void
report_breakdown (Figures *figures)
{
  report_step_time (figures);
  report_pairs (figures->run, figures->sides);
  write_focus (figures->run, figures->sides);
  if (both_record (figures, SECTION_SPAN))
    report_overall (figures);
}
