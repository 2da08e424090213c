/* The device span, split by kernel class and communication group. */
#include "overall.h"

#include <math.h>

typedef struct {
  Figures *figures;
  OverallRows *rows;
} Overall;

static void
add_row (const Overall *self, int depth, const char *name, Entry entry)
{
  if (entry.sides[BASE].total_ns > 0 || entry.sides[NEW].total_ns > 0)
    MSP_PUSH (self->figures->run, self->rows, (OverallRow){ name, depth, entry });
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

OverallRows
list_overall_rows (Figures *figures)
{
  OverallRows rows = { 0 };
  Overall self = { figures, &rows };

  add_compute_rows (&self);

  add_uncounted_row (&self, 0, "Uncovered Communication Time",
                     (Key){ SECTION_SPAN, FIGURE_COMMUNICATION });
  add_split_rows (&self, SECTION_GROUPS, SECTION_GROUP_PARTS, FIGURE_WAIT, FIGURE_TRANSMIT);
  add_group_overlap_rows (&self);

  add_uncounted_row (&self, 0, "Free Time", (Key){ SECTION_SPAN, FIGURE_IDLE });
  add_uncounted_row (&self, 1, FIGURE_COPY, (Key){ SECTION_FREE_PARTS, FIGURE_COPY });
  add_uncounted_row (&self, 1, FIGURE_IDLE, (Key){ SECTION_FREE_PARTS, FIGURE_IDLE });

  add_uncounted_row (&self, 0, "E2E Time", (Key){ SECTION_SPAN, FIGURE_TOTAL });
  return rows;
}
