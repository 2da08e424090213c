#include "partials.h"

static const MspColumnSpec trait_columns[] = {
  { "sections", MSP_TYPE_I64 },        { "basis", MSP_TYPE_I64 },    { "stage", MSP_TYPE_I64 },
  { "ranks_per_stage", MSP_TYPE_I64 }, { "has_p2p", MSP_TYPE_BOOL },
};

static const MspColumnSpec step_columns[] = {
  { "step_row", MSP_TYPE_I64 },
  { "step", MSP_TYPE_I64 },
  { "step_ns", MSP_TYPE_I64, "ns" },
  { "span_ns", MSP_TYPE_I64, "ns" },
  { "step_communication_ns", MSP_TYPE_I64, "ns" },
  { "span_communication_ns", MSP_TYPE_I64, "ns" },
};

static const MspColumnSpec key_columns[] = {
  { "section", MSP_TYPE_I64 },
  { "name", MSP_TYPE_TEXT },
  { "detail", MSP_TYPE_TEXT },
};

static const MspColumnSpec tally_columns[TALLY_COLUMN_COUNT] = {
  { "step_row", MSP_TYPE_I64 },     { "key", MSP_TYPE_I64 },
  { "calls", MSP_TYPE_I64 },        { "total_ns", MSP_TYPE_I64, "ns" },
  { "min_ns", MSP_TYPE_I64, "ns" }, { "max_ns", MSP_TYPE_I64, "ns" },
};

Recorder
new_step_recorder (MspRun *run, const MspProfile *profile)
{
  Recorder self = { run, profile, msp_view_steps (run, profile), .only_step_row = MSP_NO_ROW };

  self.step_is_used = MSP_NEW (run, bool, (size_t)self.steps.count);
  return self;
}

Recorder
new_sum_recorder (MspRun *run, const MspProfile *profile, int32_t only_step_row)
{
  Recorder self = new_step_recorder (run, profile);

  self.sums_steps = true;
  self.only_step_row = only_step_row;
  return self;
}

int32_t
slot_of_step (const Recorder *self, int32_t step_row)
{
  if (self->sums_steps)
    return self->only_step_row == MSP_NO_ROW || self->only_step_row == step_row ? 0 : MSP_NO_ROW;
  return step_row != MSP_NO_ROW && self->step_is_used[step_row] ? step_row : MSP_NO_ROW;
}

/* While each key meets its slots in order, as nearly always, a later slot is sure to be new, and
 * the index is not built. */
static size_t
find_tally (Recorder *self, int32_t slot, uint32_t key_number)
{
  MspIndex *index = &self->tally_index;
  uint32_t place[] = { (uint32_t)slot, key_number };

  if (index->keys.count == 0 && self->latest_tallies.items[key_number].slot < slot)
    return self->tallies.count;

  for (size_t i = index->keys.count; i < self->tallies.count; i++)
    {
      uint32_t known[] = { self->tallies.items[i].slot, self->tallies.items[i].key };

      msp_index_add (self->run, index, known, sizeof known);
    }
  return msp_index_add (self->run, index, place, sizeof place);
}

static void
add_duration (Recorder *self, int32_t slot, Key key, KeyHandle *handle, int64_t dur_ns)
{
  if (slot == MSP_NO_ROW || dur_ns == MSP_NULL_I64)
    return;

  if (*handle == 0)
    {
      MSP_PUSH (self->run, &self->keys, key);
      MSP_PUSH (self->run, &self->latest_tallies, (LatestTally){ MSP_NO_ROW });
      *handle = (KeyHandle)self->keys.count;
    }

  uint32_t key_number = *handle - 1;
  LatestTally *latest = &self->latest_tallies.items[key_number];

  if (latest->slot != slot)
    {
      *latest = (LatestTally){ slot, (uint32_t)find_tally (self, slot, key_number) };
      if (latest->position == self->tallies.count)
        MSP_PUSH (self->run, &self->tallies, (StepTally){ (uint32_t)slot, key_number });
    }
  msp_tally_add (&self->tallies.items[latest->position].tally, dur_ns);
}

void
record_in_slot (Recorder *self, int32_t slot, Key key, int64_t dur_ns)
{
  /* Keys are told apart by their pointers, which is exact for a profile's pooled texts.
   * Reduce joins any others that read the same. */
  size_t position = msp_index_add (self->run, &self->key_index, &key, sizeof key);

  while (self->handles.count <= position)
    MSP_PUSH (self->run, &self->handles, 0);
  add_duration (self, slot, key, &self->handles.items[position], dur_ns);
}

void
record (Recorder *self, int32_t step_row, Key key, int64_t dur_ns)
{
  record_in_slot (self, slot_of_step (self, step_row), key, dur_ns);
}

void
record_by_handle (Recorder *self, int32_t step_row, Key key, KeyHandle *handle, int64_t dur_ns)
{
  add_duration (self, slot_of_step (self, step_row), key, handle, dur_ns);
}

void
write_partials (const Recorder *self)
{
  MspRun *run = self->run;
  MspTableWriter *traits = MSP_ADD_TABLE (run, "partial_traits", 0, trait_columns);
  MspTableWriter *steps = MSP_ADD_TABLE (run, "partial_steps", 0, step_columns);
  MspTableWriter *keys = MSP_ADD_TABLE (run, "partial_keys", 0, key_columns);
  MspTableWriter *tallies = MSP_ADD_TABLE (run, "partial_tallies", 0, tally_columns);

  MSP_ADD_ROW (run, traits, msp_int (self->traits.sections), msp_int (self->traits.basis),
               msp_int32 (self->traits.stage), msp_int32 (self->traits.ranks_per_stage),
               msp_bool (self->traits.has_p2p));

  for (size_t i = 0; i < self->summaries.count; i++)
    {
      const StepSummary *step = &self->summaries.items[i];

      MSP_ADD_ROW (run, steps, msp_int (step->row), msp_int32 (step->id), msp_int (step->step_ns),
                   msp_int (step->span_ns), msp_int (step->step_communication_ns),
                   msp_int (step->span_communication_ns));
    }
  for (size_t i = 0; i < self->keys.count; i++)
    {
      const Key *key = &self->keys.items[i];

      MSP_ADD_ROW (run, keys, msp_int ((int64_t)key->section), msp_text (key->name),
                   msp_text (key->detail));
    }
  for (size_t i = 0; i < self->tallies.count; i++)
    {
      const StepTally *row = &self->tallies.items[i];

      MSP_ADD_ROW (run, tallies, msp_int (row->slot), msp_int (row->key),
                   msp_int (row->tally.count), msp_int (row->tally.total_ns),
                   msp_int (row->tally.min_ns), msp_int (row->tally.max_ns));
    }
}

static const MspTable *
partial_table (MspRun *run, const MspProfile *profile, const char *name)
{
  return run->host->result_table (run, NULL, profile->index, name);
}

static const int64_t *
integers (MspRun *run, const MspTable *table, const char *name)
{
  return msp_column_values (run, table, name, MSP_TYPE_I64);
}

static int32_t
narrow (int64_t value)
{
  return value == MSP_NULL_I64 ? MSP_NULL_I32 : (int32_t)value;
}

bool
read_summary (MspRun *run, const MspProfile *profile, ProfileSummary *summary)
{
  const MspTable *traits = partial_table (run, profile, "partial_traits");
  const MspTable *steps = partial_table (run, profile, "partial_steps");
  size_t step_count = msp_row_count (run, steps);

  if (step_count == 0)
    return false;

  *summary = (ProfileSummary){
    .profile = profile,
    .traits.sections = (uint32_t)*integers (run, traits, "sections"),
    .traits.basis = narrow (*integers (run, traits, "basis")),
    .traits.stage = narrow (*integers (run, traits, "stage")),
    .traits.ranks_per_stage = narrow (*integers (run, traits, "ranks_per_stage")),
    .traits.has_p2p = *integers (run, traits, "has_p2p") != 0,
    .steps = MSP_NEW (run, StepSummary, step_count),
    .step_count = step_count,
  };

  const int64_t *rows = integers (run, steps, "step_row");
  const int64_t *ids = integers (run, steps, "step");
  const int64_t *step_ns = integers (run, steps, "step_ns");
  const int64_t *span_ns = integers (run, steps, "span_ns");
  const int64_t *step_communication_ns = integers (run, steps, "step_communication_ns");
  const int64_t *span_communication_ns = integers (run, steps, "span_communication_ns");

  for (size_t i = 0; i < step_count; i++)
    summary->steps[i] =
        (StepSummary){ rows[i],    narrow (ids[i]),          step_ns[i],
                       span_ns[i], step_communication_ns[i], span_communication_ns[i] };
  return true;
}

static Key *
read_keys (MspRun *run, const MspTable *table)
{
  size_t count = msp_row_count (run, table);
  const MspStrings *strings = run->host->strings (table);
  const int64_t *sections = integers (run, table, "section");
  const MspTextId *names = msp_column_values (run, table, "name", MSP_TYPE_TEXT);
  const MspTextId *details = msp_column_values (run, table, "detail", MSP_TYPE_TEXT);
  Key *keys = MSP_NEW (run, Key, count);

  for (size_t i = 0; i < count; i++)
    keys[i] = (Key){ (uint64_t)sections[i], msp_string (strings, names[i]),
                     details[i] != MSP_NULL_TEXT ? msp_string (strings, details[i]) : NULL };
  return keys;
}

Tallies
read_tallies (MspRun *run, const MspProfile *profile)
{
  const MspTable *keys = partial_table (run, profile, "partial_keys");
  const MspTable *table = partial_table (run, profile, "partial_tallies");
  Tallies tallies = { read_keys (run, keys), msp_row_count (run, keys),
                      msp_row_count (run, table) };

  for (size_t i = 0; i < TALLY_COLUMN_COUNT; i++)
    tallies.columns[i] = integers (run, table, tally_columns[i].name);
  return tallies;
}

Tallies
take_tallies (Recorder *self)
{
  return (Tallies){ self->keys.items, self->keys.count, self->tallies.count, self->tallies.items };
}
