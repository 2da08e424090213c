/* The slowest rank of a stage beside its fastest: kernels where compute time differs, and framework
 * operators where free time does. */
#include "device/device.h"
#include "job.h"

#include <math.h>
#include <string.h>

enum {
  SLOW,
  FAST,
  N_SIDES
};

typedef struct {
  MspTally tally;
  int64_t self_ns;
} Usage;

typedef struct {
  const char *name;
  const char *core;
  Usage sides[N_SIDES];
  double extra_ns; /* for one step */
} Entry;

typedef struct {
  MspRun *run;
  const Member *members[N_SIDES];
  MspIndex index;
  MSP_VEC (Entry) entries;
} Comparison;

typedef struct {
  const char *kind;
  const char *table;
  double (*time_ns) (const Member *member);
  void (*gather) (Comparison *comparison, int side);
} Subject;

/* Totals and calls are means for one step. */
#define SIDE_COLUMNS(side)                                                                         \
  { side "_rank", MSP_TYPE_I64 }, { side "_calls", MSP_TYPE_F64 },                                 \
      { side "_total_us", MSP_TYPE_F64, "us" }, { side "_self_us", MSP_TYPE_F64, "us" },           \
      { side "_mean_us", MSP_TYPE_F64, "us" }, { side "_max_us", MSP_TYPE_F64, "us" },             \
  {                                                                                                \
    side "_min_us", MSP_TYPE_F64, "us"                                                             \
  }

static const MspColumnSpec columns[] = {
  { "name", MSP_TYPE_TEXT }, { "core", MSP_TYPE_TEXT }, { "extra_us", MSP_TYPE_F64, "us" },
  SIDE_COLUMNS ("slow"),     SIDE_COLUMNS ("fast"),
};

/* Text ids differ between profiles, so entries are found by their texts. */
static size_t
find_entry (Comparison *self, const MspStrings *strings, MspTextId name, MspTextId core)
{
  Entry entry = { msp_string (strings, name), msp_pooled_text (strings, core).as.text };
  const char *key = msp_format (self->run, "%s\n%s", entry.name, msp_string (strings, core));
  size_t number = msp_index_add_text (self->run, &self->index, key);

  if (number == self->entries.count)
    MSP_PUSH (self->run, &self->entries, entry);
  return number;
}

static void
gather_kernels (Comparison *self, int side)
{
  MspKernelView kernels = msp_view_kernels (self->run, self->members[side]->profile);
  size_t *entry_of_key = MSP_NEW (self->run, size_t, kernels.count);
  MspIndex keys = { 0 };

  for (int32_t i = 0; i < kernels.count; i++)
    {
      MspTextId key[] = { kernels.type[i] != MSP_NULL_TEXT ? kernels.type[i] : kernels.name[i],
                          kernels.core[i] };

      if (kernels.kind[i] != MSP_KERNEL_COMPUTE || kernels.step_row[i] == MSP_NO_ROW)
        continue;

      size_t key_count = keys.keys.count;
      size_t number = msp_index_add (self->run, &keys, key, sizeof key);
      if (number == key_count)
        entry_of_key[number] = find_entry (self, kernels.strings, key[0], key[1]);

      Usage *usage = &self->entries.items[entry_of_key[number]].sides[side];
      msp_tally_add (&usage->tally, kernels.dur_ns[i]);
      usage->self_ns += known_ns (kernels.dur_ns[i]);
    }
}

static void
gather_calls (Comparison *self, int side)
{
  MspHostEventView events = msp_view_host_events (self->run, self->members[side]->profile);
  Usage *usages = MSP_NEW (self->run, Usage, events.strings->count);

  for (int32_t i = 0; i < events.count; i++)
    {
      if (events.kind[i] != MSP_HOST_OP || events.step_row[i] == MSP_NO_ROW)
        continue;

      int32_t parent = events.parent[i];
      msp_tally_add (&usages[events.name[i]].tally, events.dur_ns[i]);
      usages[events.name[i]].self_ns += known_ns (events.dur_ns[i]);
      if (parent != MSP_NO_ROW && events.kind[parent] == MSP_HOST_OP
          && events.step_row[parent] != MSP_NO_ROW)
        usages[events.name[parent]].self_ns -= known_ns (events.dur_ns[i]);
    }
  for (MspTextId name = 0; name < events.strings->count; name++)
    if (usages[name].tally.count > 0)
      {
        size_t number = find_entry (self, events.strings, name, MSP_NULL_TEXT);

        self->entries.items[number].sides[side] = usages[name];
      }
}

static double
per_step (const Comparison *self, int side, int64_t total)
{
  return (double)total / self->members[side]->steps.count;
}

/* Ties go by name, since the order of text ids is that of the events in the file. */
static int
compare_extras (const void *left, const void *right)
{
  const Entry *a = left;
  const Entry *b = right;
  int order = MSP_COMPARE (b->extra_ns, a->extra_ns);

  return order != 0 ? order : strcmp (a->name, b->name);
}

static void
add_row (const Comparison *self, MspTableWriter *table, const Entry *entry)
{
  MspCell cells[MSP_N_ELEMENTS (columns)] = { msp_text (entry->name), msp_text (entry->core),
                                              msp_us (llround (entry->extra_ns)) };
  MspCell *next = cells + 3;

  for (int side = 0; side < N_SIDES; side++)
    {
      const MspTally *tally = &entry->sides[side].tally;

      *next++ = msp_int32 (self->members[side]->profile->rank);
      *next++ = msp_real (per_step (self, side, tally->count));
      *next++ = msp_us (llround (per_step (self, side, tally->total_ns)));
      *next++ = msp_us (llround (per_step (self, side, entry->sides[side].self_ns)));
      *next++ = tally->count > 0 ? msp_us (tally->total_ns / tally->count) : msp_null ();
      *next++ = tally->count > 0 ? msp_us (tally->max_ns) : msp_null ();
      *next++ = tally->count > 0 ? msp_us (tally->min_ns) : msp_null ();
    }
  self->run->host->add_row (table, cells, MSP_N_ELEMENTS (cells));
}

/* False if a side lacks the events. */
static bool
gather (Comparison *self, const Subject *subject)
{
  int64_t counts[N_SIDES] = { 0 };

  for (int side = 0; side < N_SIDES; side++)
    subject->gather (self, side);
  for (Entry *entry = self->entries.items; entry < self->entries.items + self->entries.count;
       entry++)
    {
      entry->extra_ns = per_step (self, SLOW, entry->sides[SLOW].self_ns)
                        - per_step (self, FAST, entry->sides[FAST].self_ns);
      for (int side = 0; side < N_SIDES; side++)
        counts[side] += entry->sides[side].tally.count;
    }
  msp_sort (self->run, self->entries.items, self->entries.count, sizeof (Entry), compare_extras);
  return counts[SLOW] > 0 && counts[FAST] > 0;
}

static void
report (const Comparison *self, Check *check, const Subject *subject, const Extremes *extremes)
{
  MspTableWriter *table = MSP_ADD_TABLE (self->run, subject->table, MSP_TABLE_IN_REPORT, columns);
  size_t limit = check_row_limit (check, self->entries.count);
  MspFinding finding = { .subject = subject->kind,
                         .variant = subject->kind,
                         .table = subject->table };
  double extra_ns = 0;
  Ids ranks = { 0 };

  for (size_t i = 0; i < self->entries.count; i++)
    {
      extra_ns += fmax (self->entries.items[i].extra_ns, 0);
      if (i < limit)
        add_row (self, table, &self->entries.items[i]);
    }
  ids_add (self->run, &ranks, extremes->most->profile->rank);
  job_report (
      check, finding, &ranks, NULL,
      MSP_FIELDS (
          { "kind", msp_text (subject->kind) }, { "slow_rank", member_label (extremes->most) },
          { "fast_rank", member_label (extremes->least) },
          { "gap_us", msp_us (llround (extremes->gap_ns)) },
          { "extra_us", msp_us (llround (extra_ns)) },
          { "names", msp_int ((int64_t)self->entries.count) },
          { "worst", msp_text (kernel_short_name (self->run, self->entries.items[0].name)) }));
}

/* False if there is nothing to compare. A gap in a tiny free time has a large spread, so it must
 * also matter beside the compute time. */
static bool
compare (const Job *job, Check *check, const Subject *subject)
{
  double min_spread = check_number (check, "min_spread");
  double min_share = check_number (check, "min_gap_share");
  Extremes widest = { 0 };
  bool has_pair = false;

  for (size_t i = 0; i < job->stages.count; i++)
    {
      Extremes extremes = stage_extremes (&job->stages.items[i], subject->time_ns);

      has_pair |= job->stages.items[i].members.count > 1;
      if (extremes.spread >= min_spread && extremes.gap_ns > widest.gap_ns
          && extremes.gap_ns >= min_share * extremes.most->compute_ns)
        widest = extremes;
    }
  if (widest.most == NULL)
    return has_pair;

  Comparison comparison = { job->run, { widest.most, widest.least } };
  if (!gather (&comparison, subject))
    return false;
  report (&comparison, check, subject, &widest);
  return true;
}

bool
check_rank_comparison (const Job *job, Check *check)
{
  static const Subject kernels = { "kernels", "rank_kernels", member_compute_ns, gather_kernels };
  static const Subject calls = { "api", "rank_calls", member_free_ns, gather_calls };
  bool has_kernels = compare (job, check, &kernels);
  bool has_calls = compare (job, check, &calls);

  return check->finding_count > 0 || (has_kernels && has_calls);
}
