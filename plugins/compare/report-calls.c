/* Kernels and collectives, side by side. */
#include "report.h"

#include <math.h>

#define FIGURE_COLUMNS(side)                                                                       \
  { side "_calls", MSP_TYPE_F64 }, { side "_total_us", MSP_TYPE_F64, "us" },                       \
      { side "_avg_us", MSP_TYPE_F64, "us" }, { side "_max_us", MSP_TYPE_F64, "us" },              \
  {                                                                                                \
    side "_min_us", MSP_TYPE_F64, "us"                                                             \
  }

static MspTableWriter *
add_calls_table (MspRun *run, const char *table, const char *name, const char *detail)
{
  const MspColumnSpec columns[] = {
    { name, MSP_TYPE_TEXT },
    { detail, MSP_TYPE_TEXT },
    FIGURE_COLUMNS ("base"),
    FIGURE_COLUMNS ("new"),
    { "diff_us", MSP_TYPE_F64, "us" },
    { "total_ratio", MSP_TYPE_F64, .style = MSP_STYLE_RATIO },
    { "avg_ratio", MSP_TYPE_F64, .style = MSP_STYLE_RATIO },
  };

  return MSP_ADD_TABLE (run, table, MSP_TABLE_IN_REPORT, columns);
}

static double
average_ns (const Figure *figure)
{
  return figure->calls > 0 ? figure->total_ns / figure->calls : NAN;
}

#define FIGURE_CELLS(figure)                                                                       \
  msp_real ((figure)->calls), us_cell ((figure)->total_ns), us_cell (average_ns (figure)),         \
      us_cell ((figure)->max_ns), us_cell ((figure)->min_ns)

static void
add_calls_row (MspRun *run, MspTableWriter *table, const Entry *entry)
{
  const Figure *base = &entry->sides[BASE];
  const Figure *target = &entry->sides[NEW];

  MSP_ADD_ROW (run, table, msp_text (entry->key.name), msp_text (entry->key.detail),
               FIGURE_CELLS (base), FIGURE_CELLS (target), us_cell (change_ns (entry)),
               msp_real (ratio (base->total_ns, target->total_ns)),
               msp_real (ratio (average_ns (base), average_ns (target))));
}

static int
compare_by_size_of_change (const void *a, const void *b)
{
  return MSP_COMPARE (fabs (change_ns (b)), fabs (change_ns (a)));
}

static void
report_kernels (const Figures *figures)
{
  MspRun *run = figures->run;
  bool by_type = msp_flag_at (msp_settings (run), "use-kernel-type");
  Section section =
      kernel_section (figures, by_type ? SECTION_KERNEL_TYPES : SECTION_KERNEL_SHAPES);
  MSP_VEC (Entry) rows = { 0 };

  if (section == SECTION_COUNT)
    return;

  for (size_t i = 0; i < figures->entries.count; i++)
    if (figures->entries.items[i].key.section == section)
      MSP_PUSH (run, &rows, figures->entries.items[i]);
  msp_sort (run, rows.items, rows.count, sizeof *rows.items, compare_by_size_of_change);

  MspTableWriter *table = section == SECTION_KERNEL_TYPES
                              ? add_calls_table (run, "kernel_types", "kernel_type", "core")
                              : add_calls_table (run, "kernels", "kernel", "input_shapes");
  for (size_t i = 0; i < rows.count; i++)
    add_calls_row (run, table, &rows.items[i]);
}

static void
report_communication (const Figures *figures)
{
  const Entry *first = figures->entries.items;
  const Entry *end = first + figures->entries.count;
  MspTableWriter *table = NULL;

  for (const Entry *collective = first; collective < end; collective++)
    {
      if (collective->key.section != SECTION_COLLECTIVES)
        continue;
      if (table == NULL)
        table = add_calls_table (figures->run, "communication", "collective", "task");

      add_calls_row (figures->run, table, collective);
      for (const Entry *task = first; task < end; task++)
        if (task->key.section == SECTION_COLLECTIVE_TASKS
            && msp_equals (task->key.name, collective->key.name))
          add_calls_row (figures->run, table, task);
    }
}

void
report_calls (Figures *figures)
{
  report_kernels (figures);
  report_communication (figures);
}
