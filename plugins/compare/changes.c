#include "changes.h"

const char *
change_kind_name (ChangeKind kind)
{
  static const char *const names[] = {
    [KIND_DURATION] = "duration", [KIND_CALLS] = "calls",       [KIND_RESHAPED] = "reshaped",
    [KIND_NEW] = "new",           [KIND_VANISHED] = "vanished",
  };

  return names[kind];
}

typedef struct {
  bool runs_on[SIDE_COUNT];
  bool has_unshared_shape;
} KernelType;

/* A type is reshaped if both sides run it, and one of them on shapes that the other lacks. */
static void
mark_reshaped (const Figures *figures, Changes *changes)
{
  MspRun *run = figures->run;
  Entries shapes = list_section (figures, SECTION_KERNEL_SHAPES);
  KernelType *types = MSP_NEW (run, KernelType, shapes.count);
  MspIndex index = { 0 };

  for (const Entry *shape = shapes.items; shape < shapes.items + shapes.count; shape++)
    {
      KernelType *type = &types[msp_index_add_text (run, &index, shape->key.name)];

      for (Side side = BASE; side < SIDE_COUNT; side++)
        {
          type->runs_on[side] |= shape->sides[side].calls > 0;
          type->has_unshared_shape |= shape->sides[side].calls == 0;
        }
    }

  for (Change *change = changes->items; change < changes->items + changes->count; change++)
    {
      size_t position = msp_index_find_text (&index, change->entry.key.name);
      bool is_one_sided = change->kind == KIND_NEW || change->kind == KIND_VANISHED;
      bool is_shape = change->entry.key.section == SECTION_KERNEL_SHAPES;

      if (position != MSP_NOT_FOUND && is_shape == is_one_sided && types[position].runs_on[BASE]
          && types[position].runs_on[NEW] && types[position].has_unshared_shape)
        change->kind = KIND_RESHAPED;
    }
}

static int
compare_by_weight (const void *left, const void *right)
{
  const Change *a = left;
  const Change *b = right;

  return a->is_real != b->is_real
             ? b->is_real - a->is_real
             : MSP_COMPARE (fabs (change_ns (&b->entry)), fabs (change_ns (&a->entry)));
}

static int
compare_growing_first (const void *a, const void *b)
{
  return (change_ns (&((const Change *)b)->entry) > 0)
         - (change_ns (&((const Change *)a)->entry) > 0);
}

static int
compare_shrinking_first (const void *a, const void *b)
{
  return (change_ns (&((const Change *)b)->entry) < 0)
         - (change_ns (&((const Change *)a)->entry) < 0);
}

Changes
list_changes (const Figures *figures, Section section, double direction)
{
  MspRun *run = figures->run;
  Entries entries = list_section (figures, section);
  NoiseTest test = new_noise_test (figures, entries.count);
  Changes changes = { 0 };

  for (size_t i = 0; i < entries.count; i++)
    MSP_PUSH (run, &changes, test_change (&test, &entries.items[i]));
  msp_free (run, entries.items);

  if ((section == SECTION_KERNEL_SHAPES || section == SECTION_KERNEL_TYPES)
      && both_record (figures, SECTION_KERNEL_SHAPES))
    mark_reshaped (figures, &changes);

  msp_sort (run, changes.items, changes.count, sizeof (Change), compare_by_weight);
  if (direction > 0 || direction < 0)
    msp_sort (run, changes.items, changes.count, sizeof (Change),
              direction > 0 ? compare_growing_first : compare_shrinking_first);
  return changes;
}
