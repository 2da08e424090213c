/* Large blocks that live only for a moment, and set the peak in that moment. */
#include "rules.h"

static const MspColumnSpec columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "operator", MSP_TYPE_TEXT },
  { "size_bytes", MSP_TYPE_I64, "bytes" },
  { "blocks", MSP_TYPE_I64 },
  { "lifetime_us", MSP_TYPE_F64, "us" },
  { "module", MSP_TYPE_TEXT },
  { "source", MSP_TYPE_TEXT },
};

static double
setting (const Study *study, const char *name)
{
  return msp_number_at (msp_value_at (study->settings, "temporaries"), name);
}

/* The step of the peak or, without steps, all that was recorded. */
static int64_t
yardstick_ns (const Study *study)
{
  const Curve *curve = &study->curve;
  int32_t step_row = curve_peak (curve)->step_row;

  if (study_step_id (study, step_row) != MSP_NULL_I32 && study->steps.dur_ns[step_row] > 0)
    return study->steps.dur_ns[step_row];
  return curve->points.items[curve->points.count - 1].time_ns - curve->points.items[0].time_ns;
}

/* A host that runs far ahead of its device holds these only briefly, but they are needed. */
static bool
is_saved_for_backward (Study *study, const Block *block)
{
  return msp_equals (phase_of (study, block), "forward")
         && msp_equals (phase_at (study, block->end_point), "backward");
}

/* Without @operators, those of any operator that are no activations. */
static Blocks
pick_temporaries (Study *study, const Blocks *blocks, const bool *operators)
{
  double max_ns = setting (study, "max_step_share") * (double)yardstick_ns (study);
  double min_bytes =
      setting (study, "min_block_share") * (double)curve_peak (&study->curve)->allocated_bytes;
  Blocks picked = { 0 };

  for (size_t i = 0; i < blocks->count; i++)
    {
      const Block *block = &blocks->items[i];

      if (block->lifetime_ns != MSP_NULL_I64 && (double)block->lifetime_ns <= max_ns
          && (double)block->size_bytes >= min_bytes
          && (operators != NULL ? operators[study->operator_of_block[block->row]]
                                : !is_saved_for_backward (study, block)))
        MSP_PUSH (study->run, &picked, *block);
    }
  return picked;
}

/* The operators at the peak make their temporaries again in each step. */
static Relief
relief_without_their_like (Study *study, const Blocks *at_peak)
{
  bool *operators = MSP_NEW (study->run, bool, study->operator_names.keys.count);

  for (size_t i = 0; i < at_peak->count; i++)
    operators[study->operator_of_block[at_peak->items[i].row]] = true;

  Blocks all = pick_temporaries (study, &study->blocks, operators);
  Relief relief = relief_without (study->run, &study->curve, &all);

  relief.saving_bytes = MSP_MIN (relief.saving_bytes, blocks_total_bytes (at_peak));
  return relief;
}

static void
report_table (Study *study, const Holders *holders)
{
  MspTableWriter *table = MSP_ADD_TABLE (study->run, "temporaries", MSP_TABLE_IN_REPORT, columns);

  for (size_t i = 0; i < MSP_MIN (holders->count, listed_rows (study->run)); i++)
    {
      const Holder *holder = &holders->items[i];

      MSP_ADD_ROW (study->run, table, msp_int32 (study->profile->rank), msp_text (holder->name),
                   msp_int (holder->size_bytes), msp_int (holder->block_count),
                   msp_us (holder->largest->lifetime_ns),
                   msp_text (module_of (study, holder->largest)),
                   msp_text (source_of (study, holder->largest)));
    }
}

void
check_temporaries (Study *study)
{
  int64_t peak_bytes = curve_peak (&study->curve)->allocated_bytes;
  Blocks at_peak = pick_temporaries (study, &study->alive, NULL);

  if (at_peak.count == 0)
    return;

  Relief relief = relief_without_their_like (study, &at_peak);
  if (!((double)relief.saving_bytes >= setting (study, "min_saving_bytes")
        && (double)relief.saving_bytes >= setting (study, "min_saving_share") * (double)peak_bytes))
    return;

  Holders holders = holders_group (study, &at_peak, operator_of);
  const Holder *first = &holders.items[0];
  report_table (study, &holders);
  verdict_add (study,
               (Verdict){ .id = "memory.temporaries",
                          .severity = study_is_tight (study) ? MSP_SEVERITY_LOW : MSP_SEVERITY_INFO,
                          .weight_bytes = relief.saving_bytes,
                          .table = "temporaries" },
               MSP_FIELDS ({ "temporary_bytes", msp_int (blocks_total_bytes (&at_peak)) },
                           { "saving_bytes", msp_int (relief.saving_bytes) },
                           { "peak_bytes", msp_int (peak_bytes) },
                           { "next_peak_bytes", msp_int (peak_bytes - relief.saving_bytes) },
                           { "next_peak_phase", msp_text (phase_at (study, relief.next_peak)) },
                           { "operator", msp_text (first->name) },
                           { "operator_bytes", msp_int (first->size_bytes) },
                           { "phase", msp_text (phase_of (study, first->largest)) },
                           { "source", msp_text (source_of (study, first->largest)) }));
}
