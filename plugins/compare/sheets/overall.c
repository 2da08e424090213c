/* OverallMetrics. */
#include "overall.h"
#include "sheets.h"

#include <math.h>

static const SheetLayout layout = {
  .name = "OverallMetrics",
  .leading = SHEET_COLUMNS ({ "Index", MSP_TYPE_TEXT }),
  .of_each_side = SHEET_COLUMNS ({ "Duration(ms)", MSP_TYPE_F64 },
                                 { "Duration Ratio", MSP_TYPE_F64, MSP_STYLE_PERCENT },
                                 { "Number", MSP_TYPE_F64, .null_text = "/" }),
  .trailing = SHEET_COLUMNS ({ "Diff Duration(ms)", MSP_TYPE_F64 }, { "Diff Ratio", RATIO }),
};

static bool
is_unknown_class (Key key)
{
  return key.section == SECTION_CLASSES
         && msp_equals (key.name, msp_kernel_class_name (MSP_CLASS_UNKNOWN));
}

/* Fused kernels count towards the time, and not towards the calls. */
static Figure
sum_classes (const Figures *sums, Side side)
{
  Figure sum = { 0 };

  for (size_t i = 0; i < sums->entries.count; i++)
    {
      const Entry *entry = &sums->entries.items[i];
      bool is_class = entry->key.section == SECTION_CLASSES && !is_unknown_class (entry->key);

      if (is_class || (entry->key.section == SECTION_MC2 && entry->key.detail == NULL))
        sum.total_ns += known_or_zero (entry->sides[side].total_ns);
      if (is_class)
        sum.calls += known_or_zero (entry->sides[side].calls);
    }
  return sum;
}

double
unclassified_ns (Figures *sums, Side side)
{
  Entry compute = find_entry (sums, (Key){ SECTION_SPAN, FIGURE_COMPUTE });
  Figure classes = sum_classes (sums, side);
  double rest_ns = compute.sides[side].total_ns - classes.total_ns;

  /* Each duration was rounded to a nanosecond. */
  return rest_ns > classes.calls ? rest_ns : 0;
}

static void
add_row (Sheet *sheet, const Entry *span, OverallRow row)
{
  const Figure *figures = row.entry.sides;
  bool is_counted = !isnan (figures[BASE].calls) || !isnan (figures[NEW].calls);
  double time_ms[SIDE_COUNT];

  put (sheet, msp_text (msp_format (sheet->book->run, "%.*s%s", row.depth, "\t\t", row.name)));
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      time_ms[side] = known_or_zero (figures[side].total_ns) / 1e6;
      put_real (sheet, time_ms[side]);
      put_real (sheet, known_or_zero (figures[side].total_ns) / span->sides[side].total_ns);
      put_real (sheet, is_counted ? known_or_zero (figures[side].calls) : NAN);
    }
  put_diff (sheet, time_ms[BASE], time_ms[NEW]);
  put_ratio (sheet, time_ms[BASE], time_ms[NEW]);
  end_row (sheet);
}

static void
add_other_row (Sheet *sheet, const Entry *span, Figures *sums)
{
  OverallRow row = { "Other", 1 };

  for (Side side = BASE; side < SIDE_COUNT; side++)
    row.entry.sides[side] = (Figure){ NAN, unclassified_ns (sums, side) };
  if (row.entry.sides[BASE].total_ns > 0 || row.entry.sides[NEW].total_ns > 0)
    add_row (sheet, span, row);
}

void
add_overall_sheet (Book *book, Figures *sums)
{
  Sheet sheet = { book, &layout };
  Entry span = find_entry (sums, (Key){ SECTION_SPAN, FIGURE_TOTAL });
  bool is_in_compute = false;

  if (!(span.sides[BASE].total_ns > 0 && span.sides[NEW].total_ns > 0))
    return;

  OverallRows rows = list_overall_rows (sums);
  for (OverallRow *row = rows.items; row < rows.items + rows.count; row++)
    {
      if (row->depth == 0 && is_in_compute)
        add_other_row (&sheet, &span, sums);
      if (row->depth == 0)
        is_in_compute = msp_equals (row->entry.key.name, FIGURE_COMPUTE);
      for (Side side = BASE; side < SIDE_COUNT && row->depth == 0 && is_in_compute; side++)
        row->entry.sides[side].calls = sum_classes (sums, side).calls;
      if (!is_in_compute || !msp_equals (row->name, msp_kernel_class_name (MSP_CLASS_UNKNOWN)))
        add_row (&sheet, &span, *row);
    }

  for (Side side = BASE; side < SIDE_COUNT; side++)
    if (sums->profile_count[SECTION_CLASSES][side] == 0
        || (is_on_ascend (book->profiles[side])
            && sums->profile_count[SECTION_COLLECTIVE_TASKS][side] == 0))
      warn_of_zeros (book, side, "parts");
}
