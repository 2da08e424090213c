/* Where each side's time goes. */
#include "report.h"

#include <math.h>

static const MspColumnSpec step_time_columns[] = {
  { "part", MSP_TYPE_TEXT },
  { "base_us", MSP_TYPE_F64, "us" },
  { "new_us", MSP_TYPE_F64, "us" },
  { "diff_us", MSP_TYPE_F64, "us" },
  { "ratio", MSP_TYPE_F64, .style = MSP_STYLE_RATIO },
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
    MSP_ADD_ROW (run, table, msp_text (rows[i].part), us_cell (rows[i].entry->sides[BASE].total_ns),
                 us_cell (rows[i].entry->sides[NEW].total_ns), us_cell (change_ns (rows[i].entry)),
                 ratio_cell (rows[i].entry));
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

typedef struct {
  Figures *figures;
  MspTableWriter *table;
  Entry span;
} Overall;

static void
add_row (const Overall *self, int depth, const char *name, Entry entry)
{
  const Figure *base = &entry.sides[BASE];
  const Figure *target = &entry.sides[NEW];

  if (!(base->total_ns > 0) && !(target->total_ns > 0))
    return;
  MSP_ADD_ROW (
      self->figures->run, self->table, msp_text (name), msp_int (depth), us_cell (base->total_ns),
      msp_real (base->total_ns / self->span.sides[BASE].total_ns), msp_real (base->calls),
      us_cell (target->total_ns), msp_real (target->total_ns / self->span.sides[NEW].total_ns),
      msp_real (target->calls), us_cell (change_ns (&entry)), ratio_cell (&entry));
}

/* For time that is not a sum of kernels. */
static void
add_uncounted_row (const Overall *self, int depth, const char *name, Key key)
{
  Entry entry = find_entry (self->figures, key);

  entry.sides[BASE].calls = entry.sides[NEW].calls = NAN;
  add_row (self, depth, name, entry);
}

static void
add_to (Entry *sum, Entry entry)
{
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      sum->sides[side].calls += entry.sides[side].calls;
      sum->sides[side].total_ns += entry.sides[side].total_ns;
    }
}

/* A row for each key of @section that has no detail, and below it the two named parts. */
static void
add_split_rows (const Overall *self, Section section, Section parts_section, const char *first,
                const char *second)
{
  for (size_t i = 0; i < self->figures->entries.count; i++)
    {
      Entry entry = self->figures->entries.items[i];

      if (entry.key.section != section || entry.key.detail != NULL)
        continue;
      if (section == SECTION_MC2)
        add_row (self, 1, entry.key.name, entry);
      else
        add_uncounted_row (self, 1, entry.key.name, entry.key);
      add_uncounted_row (self, 2, first, (Key){ parts_section, entry.key.name, first });
      add_uncounted_row (self, 2, second, (Key){ parts_section, entry.key.name, second });
    }
}

static Entry
find_class (const Overall *self, MspKernelClass kernel_class)
{
  return find_entry (self->figures, (Key){ SECTION_CLASSES, msp_kernel_class_name (kernel_class) });
}

static void
add_class_rows (const Overall *self)
{
  MspKernelClass end = MSP_CLASS_MC2 + 1;

  for (MspKernelClass first = end; first < MSP_CLASS_COUNT; first = end)
    {
      const char *family = msp_kernel_class_family (first);
      Entry sum = { 0 };

      for (; end < MSP_CLASS_COUNT && msp_equals (msp_kernel_class_family (end), family); end++)
        add_to (&sum, find_class (self, end));

      add_row (self, 1, family, sum);
      for (MspKernelClass member = first; end - first > 1 && member < end; member++)
        add_row (self, 2, msp_kernel_class_name (member), find_class (self, member));
    }
}

static void
add_compute_rows (const Overall *self)
{
  Entry compute = find_entry (self->figures, (Key){ SECTION_SPAN, FIGURE_COMPUTE });
  Entry kernels = find_entry (self->figures, (Key){ SECTION_COMPUTE_CALLS, FIGURE_COMPUTE });

  for (Side side = BASE; side < SIDE_COUNT; side++)
    compute.sides[side].calls = kernels.sides[side].calls;
  add_row (self, 0, "Computing Time", compute);
  add_split_rows (self, SECTION_MC2, SECTION_MC2, FIGURE_COMPUTE, FIGURE_COMMUNICATION);
  add_class_rows (self);
}

static void
add_group_overlap_rows (const Overall *self)
{
  const Figures *figures = self->figures;
  Entry sum = { .sides = { { .calls = NAN }, { .calls = NAN } } };

  for (size_t i = 0; i < figures->entries.count; i++)
    if (figures->entries.items[i].key.section == SECTION_GROUP_OVERLAPS)
      add_to (&sum, figures->entries.items[i]);
  add_row (self, 1, "Uncovered Communication Overlapped", sum);

  for (size_t i = 0; i < figures->entries.count; i++)
    {
      Key key = figures->entries.items[i].key;

      if (key.section == SECTION_GROUP_OVERLAPS)
        add_uncounted_row (self, 2, msp_format (figures->run, "%s & %s", key.name, key.detail),
                           key);
    }
}

static void
report_overall (Figures *figures)
{
  Overall self = {
    .figures = figures,
    .table = MSP_ADD_TABLE (figures->run, "overall", MSP_TABLE_IN_REPORT, overall_columns),
    .span = find_entry (figures, (Key){ SECTION_SPAN, FIGURE_TOTAL }),
  };

  add_compute_rows (&self);

  add_uncounted_row (&self, 0, "Uncovered Communication Time",
                     (Key){ SECTION_SPAN, FIGURE_COMMUNICATION });
  add_split_rows (&self, SECTION_GROUPS, SECTION_GROUP_PARTS, FIGURE_WAIT, FIGURE_TRANSMIT);
  add_group_overlap_rows (&self);

  add_uncounted_row (&self, 0, "Free Time", (Key){ SECTION_SPAN, FIGURE_IDLE });
  add_uncounted_row (&self, 1, FIGURE_COPY, (Key){ SECTION_FREE_PARTS, FIGURE_COPY });
  add_uncounted_row (&self, 1, FIGURE_IDLE, (Key){ SECTION_FREE_PARTS, FIGURE_IDLE });

  add_uncounted_row (&self, 0, "E2E Time", self.span.key);
}

void
report_breakdown (Figures *figures)
{
  report_step_time (figures);
  report_pairs (figures->run, figures->sides);
  if (both_record (figures, SECTION_SPAN))
    report_overall (figures);
}
