#include "figures.h"

#include <math.h>
#include <string.h>

static const Figure no_calls = { 0, 0, NAN, NAN, 0 };
static const Figure unknown = { NAN, NAN, NAN, NAN, NAN };

/* Equal keys of different profiles are spelt alike: the section, the name, a NUL and the detail. */
static void
spell (Figures *self, Key key)
{
  MspBuffer *spelling = &self->spelling;
  size_t name_bytes = strlen (key.name) + 1;
  size_t detail_bytes = key.detail != NULL ? strlen (key.detail) : 0;

  spelling->length = 1 + name_bytes + detail_bytes;
  spelling->text =
      msp_reserve (self->run, spelling->text, spelling->length, &spelling->capacity, 1);
  spelling->text[0] = (char)key.section;
  memcpy (spelling->text + 1, key.name, name_bytes);
  if (detail_bytes > 0)
    memcpy (spelling->text + 1 + name_bytes, key.detail, detail_bytes);
}

static size_t
add_entry (Figures *self, Key key)
{
  spell (self, key);

  size_t position =
      msp_index_add (self->run, &self->index, self->spelling.text, self->spelling.length);

  if (position == self->entries.count)
    MSP_PUSH (self->run, &self->entries, (Entry){ key, { no_calls, no_calls } });
  return position;
}

/* One key's totals over the steps of one profile. A step without the key counts as 0. */
typedef struct {
  size_t entry; /* its position plus one; 0 until the key is met */
  double sum_ns;
  double squares;
} Spread;

static double
standard_error_ns (Spread spread, double step_count)
{
  double squares = spread.squares - spread.sum_ns * spread.sum_ns / step_count;

  return step_count > 1 ? sqrt (fmax (squares, 0) / (step_count - 1) / step_count) : NAN;
}

/* Ranks move together, since they wait for each other, so more of them are no more evidence: the
 * error of their mean is taken as the mean of their errors, which it cannot exceed. */
static void
add_tallies (Figures *self, Side side, Tallies tallies, Member member, uint32_t sections)
{
  Spread *spreads = MSP_NEW (self->run, Spread, tallies.key_count);
  bool *is_wanted = MSP_NEW (self->run, bool, tallies.key_count);
  double step_count = (double)member.step_count;

  for (size_t section = 0; section < SECTION_COUNT; section++)
    self->profile_count[section][side] += (sections & SECTION_BIT (section)) != 0;
  for (size_t key = 0; key < tallies.key_count; key++)
    is_wanted[key] =
        (sections & ~self->unlisted_sections & SECTION_BIT (tallies.keys[key].section)) != 0;

  for (size_t i = 0; i < tallies.count; i++)
    {
      StepTally item = tally_at (&tallies, i);
      Spread *spread = &spreads[item.key];
      double total_ns = (double)item.tally.total_ns;

      if (!is_wanted[item.key] || item.slot < member.steps[0].row
          || item.slot > member.steps[member.step_count - 1].row)
        continue;

      if (spread->entry == 0)
        spread->entry = add_entry (self, tallies.keys[item.key]) + 1;
      spread->sum_ns += total_ns;
      spread->squares += total_ns * total_ns;

      Figure *figure = &self->entries.items[spread->entry - 1].sides[side];
      figure->calls += (double)item.tally.count / step_count;
      figure->total_ns += total_ns / step_count;
      figure->min_ns = fmin (figure->min_ns, (double)item.tally.min_ns);
      figure->max_ns = fmax (figure->max_ns, (double)item.tally.max_ns);
    }
  for (size_t key = 0; key < tallies.key_count; key++)
    if (spreads[key].entry > 0)
      self->entries.items[spreads[key].entry - 1].sides[side].error_ns +=
          standard_error_ns (spreads[key], step_count);

  msp_free (self->run, spreads);
  msp_free (self->run, is_wanted);
  msp_free (self->run, tallies.keys);
}

static uint32_t
shared_sections (const Pair *pair)
{
  return pair->sides[BASE].summary->traits.sections & pair->sides[NEW].summary->traits.sections;
}

/* Sums of fractions leave dust, which would show as a difference between equal sides. */
static double
round_off (double value)
{
  return round (value * 1e3) / 1e3;
}

static void
take_means (const Figures *self, Entry *entry)
{
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      double count = (double)self->profile_count[entry->key.section][side];
      Figure *figure = &entry->sides[side];

      if (count == 0)
        *figure = unknown;
      else
        {
          figure->calls = round_off (figure->calls / count * 1e6) / 1e6;
          figure->total_ns = round_off (figure->total_ns / count);
          figure->error_ns /= count;
        }
    }
}

Figures
gather_figures (MspRun *run, const Sides *sides)
{
  Figures self = { run, sides };
  uint32_t shared_by_any = 0;

  for (size_t i = 0; i < sides->pairs.count; i++)
    shared_by_any |= shared_sections (&sides->pairs.items[i]);
  /* Names only stand in for types, and there can be a thousand times as many. */
  if ((shared_by_any & SECTION_BIT (SECTION_KERNEL_TYPES)) != 0)
    self.unlisted_sections = SECTION_BIT (SECTION_KERNEL_NAMES);

  for (Side side = BASE; side < SIDE_COUNT; side++)
    for (size_t i = 0; i < sides->pairs.count; i++)
      {
        const Pair *pair = &sides->pairs.items[i];
        uint32_t one_sided = pair->sides[side].summary->traits.sections & ~shared_by_any;

        add_tallies (&self, side, read_tallies (run, pair->sides[side].summary->profile),
                     pair->sides[side], shared_sections (pair) | one_sided);
      }

  for (size_t i = 0; i < self.entries.count; i++)
    take_means (&self, &self.entries.items[i]);
  return self;
}

Figures
gather_sums (MspRun *run, Recorder recorders[SIDE_COUNT])
{
  static const StepSummary only_slot = { .row = 0 };
  Figures self = { run };

  for (Side side = BASE; side < SIDE_COUNT; side++)
    add_tallies (&self, side, take_tallies (&recorders[side]), (Member){ NULL, &only_slot, 1 },
                 recorders[side].traits.sections);
  for (size_t i = 0; i < self.entries.count; i++)
    take_means (&self, &self.entries.items[i]);
  return self;
}

Entries
list_section (const Figures *figures, Section section)
{
  Entries list = { 0 };

  for (size_t i = 0; i < figures->entries.count; i++)
    if (figures->entries.items[i].key.section == section)
      MSP_PUSH (figures->run, &list, figures->entries.items[i]);
  return list;
}

Entry
find_entry (Figures *figures, Key key)
{
  spell (figures, key);

  size_t position =
      msp_index_find (&figures->index, figures->spelling.text, figures->spelling.length);
  Entry absent = { key, { no_calls, no_calls } };

  if (position != MSP_NOT_FOUND)
    return figures->entries.items[position];
  take_means (figures, &absent);
  return absent;
}

bool
both_record (const Figures *figures, Section section)
{
  return figures->profile_count[section][BASE] > 0 && figures->profile_count[section][NEW] > 0;
}

double
change_ns (const Entry *entry)
{
  return entry->sides[NEW].total_ns - entry->sides[BASE].total_ns;
}

double
average_ns (const Figure *figure)
{
  return figure->calls > 0 ? figure->total_ns / figure->calls : NAN;
}

double
ratio (double base, double target)
{
  return base == 0 && target == 0 ? 1 : target / base;
}

StepTime
find_step_time (Figures *figures)
{
  bool uses_span = figures->sides->uses_device_span;
  Section parts = uses_span ? SECTION_SPAN : SECTION_STEP_PARTS;
  Section total = both_record (figures, parts) ? parts : SECTION_STEP;
  StepTime time = {
    .total = find_entry (figures, (Key){ total, FIGURE_TOTAL }),
    .compute = find_entry (figures, (Key){ parts, FIGURE_COMPUTE }),
    .communication = find_entry (figures, (Key){ parts, FIGURE_COMMUNICATION }),
    .idle = find_entry (figures, (Key){ parts, FIGURE_IDLE }),
    .own_work = find_entry (figures, (Key){ parts, FIGURE_OWN_WORK }),
    .peer_wait = find_entry (figures, (Key){ SECTION_PEER_WAIT, FIGURE_WAIT }),
  };

  /* It is a part of the communication only if it covers the same time on the same ranks. */
  for (Side side = BASE; side < SIDE_COUNT; side++)
    if (uses_span
        || figures->profile_count[SECTION_PEER_WAIT][side] != figures->profile_count[parts][side])
      time.peer_wait.sides[side] = unknown;
  return time;
}

Section
kernel_section (const Figures *figures, Section finest)
{
  for (Section section = finest; section <= SECTION_KERNEL_NAMES; section++)
    if (both_record (figures, section))
      return section;
  return SECTION_COUNT;
}
