#include "holders.h"

static const MspColumnSpec holder_columns[] = {
  { "rank", MSP_TYPE_I64 },
  { "by", MSP_TYPE_TEXT },
  { "holder", MSP_TYPE_TEXT },
  { "size_bytes", MSP_TYPE_I64, "bytes" },
  { "peak_share", MSP_TYPE_F64, .style = MSP_STYLE_PERCENT },
  { "blocks", MSP_TYPE_I64 },
  { "largest_bytes", MSP_TYPE_I64, "bytes" },
  { "saving_bytes", MSP_TYPE_I64, "bytes" },
};

static const MspColumnSpec block_columns[] = {
  { "rank", MSP_TYPE_I64 },      { "size_bytes", MSP_TYPE_I64, "bytes" },
  { "operator", MSP_TYPE_TEXT }, { "phase", MSP_TYPE_TEXT },
  { "step", MSP_TYPE_I64 },      { "lifetime_us", MSP_TYPE_F64, "us" },
  { "module", MSP_TYPE_TEXT },   { "source", MSP_TYPE_TEXT },
};

static const struct {
  const char *by;
  Labeller label;
} groupings[] = {
  { "operator", operator_of },
  { "module", module_class_of },
  { "source", source_of },
  { "phase", phase_of },
};

static int
larger_first (const void *left, const void *right)
{
  return MSP_COMPARE (((const Holder *)right)->size_bytes, ((const Holder *)left)->size_bytes);
}

Holders
holders_group (Study *study, const Blocks *blocks, Labeller label)
{
  Holders holders = { 0 };
  MspIndex names = { 0 };

  for (size_t i = 0; i < blocks->count; i++)
    {
      const Block *block = &blocks->items[i];
      const char *name = label (study, block);
      size_t number = msp_index_add_text (study->run, &names, name != NULL ? name : "");

      if (number >= holders.count)
        MSP_PUSH (study->run, &holders, (Holder){ name, .largest = block });

      Holder *holder = &holders.items[number];
      holder->size_bytes += block->size_bytes;
      holder->block_count++;
      if (block->size_bytes > holder->largest->size_bytes)
        holder->largest = block;
    }
  msp_index_clear (study->run, &names);
  msp_sort (study->run, holders.items, holders.count, sizeof (Holder), larger_first);
  return holders;
}

int64_t
holders_older_bytes (const Study *study)
{
  int64_t bytes = curve_peak (&study->curve)->allocated_bytes - blocks_total_bytes (&study->alive);

  return study->blocks.count > 0 && !study->curve.is_summed && bytes >= 0 ? bytes : MSP_NULL_I64;
}

/* An operator that allocated nothing would do so in every step, not only at the peak. */
static int64_t
saving_of_operator (const Study *study, const Block *example)
{
  size_t number = study->operator_of_block[example->row];
  Blocks removed = { 0 };

  for (size_t i = 0; i < study->blocks.count; i++)
    if (study->operator_of_block[study->blocks.items[i].row] == number)
      MSP_PUSH (study->run, &removed, study->blocks.items[i]);

  Relief relief = relief_without (study->run, &study->curve, &removed);
  msp_free (study->run, removed.items);
  return relief.saving_bytes;
}

static const char *
word (MspRun *run, const char *id)
{
  return run->host->text (run, id, NULL, 0);
}

static void
add_holder (const Study *study, MspTableWriter *table, const char *by, const Holder *holder,
            int64_t saving_bytes)
{
  double peak_bytes = (double)MSP_MAX (curve_peak (&study->curve)->allocated_bytes, 1);

  MSP_ADD_ROW (study->run, table, msp_int32 (study->profile->rank), msp_text (by),
               msp_text (holder->name != NULL ? holder->name : word (study->run, "memory.unknown")),
               msp_int (holder->size_bytes), msp_real ((double)holder->size_bytes / peak_bytes),
               msp_int (holder->block_count),
               holder->largest != NULL ? msp_int (holder->largest->size_bytes) : msp_null (),
               msp_int (saving_bytes));
}

/* The rows of one grouping add up to the peak. */
static void
report_grouping (Study *study, MspTableWriter *table, const char *by, Labeller label)
{
  Holders holders = holders_group (study, &study->alive, label);
  Holder rest = { word (study->run, "memory.others") };
  Holder older = { word (study->run, "memory.older"), holders_older_bytes (study), MSP_NULL_I64 };
  size_t listed = listed_rows (study->run);

  if (label != operator_of && holders.count <= 1
      && (holders.count == 0 || holders.items[0].name == NULL))
    return;
  for (size_t i = 0; i < holders.count; i++)
    {
      const Holder *holder = &holders.items[i];

      if (i < listed)
        add_holder (study, table, by, holder,
                    label == operator_of ? saving_of_operator (study, holder->largest)
                                         : MSP_NULL_I64);
      else
        {
          rest.size_bytes += holder->size_bytes;
          rest.block_count += holder->block_count;
        }
    }
  if (rest.block_count > 0)
    add_holder (study, table, by, &rest, MSP_NULL_I64);
  if (older.size_bytes > 0)
    add_holder (study, table, by, &older, MSP_NULL_I64);
}

void
holders_report (Study *study)
{
  MspRun *run = study->run;
  MspTableWriter *holders = MSP_ADD_TABLE (run, "holders", MSP_TABLE_IN_REPORT, holder_columns);
  MspTableWriter *blocks = MSP_ADD_TABLE (run, "blocks", MSP_TABLE_IN_REPORT, block_columns);

  for (size_t i = 0; i < MSP_N_ELEMENTS (groupings); i++)
    report_grouping (study, holders, groupings[i].by, groupings[i].label);

  for (size_t i = 0; i < MSP_MIN (study->alive.count, listed_rows (run)); i++)
    {
      const Block *block = &study->alive.items[i];

      MSP_ADD_ROW (run, blocks, msp_int32 (study->profile->rank), msp_int (block->size_bytes),
                   msp_text (operator_of (study, block)), msp_text (phase_of (study, block)),
                   msp_int32 (study->allocations.step[block->row]), msp_us (block->lifetime_ns),
                   msp_text (module_of (study, block)), msp_text (source_of (study, block)));
    }
}
