/* Kernels and collectives, side by side. */
#include "changes.h"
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
    NOISE_COLUMNS,
    { "change", MSP_TYPE_TEXT },
  };

  return MSP_ADD_TABLE (run, table, MSP_TABLE_IN_REPORT, columns);
}

#define FIGURE_CELLS(figure)                                                                       \
  msp_real ((figure)->calls), us_cell ((figure)->total_ns), us_cell (average_ns (figure)),         \
      us_cell ((figure)->max_ns), us_cell ((figure)->min_ns)

static void
add_calls_row (MspRun *run, MspTableWriter *table, const Change *change)
{
  const Entry *entry = &change->entry;
  const Figure *base = &entry->sides[BASE];
  const Figure *target = &entry->sides[NEW];

  MSP_ADD_ROW (run, table, msp_text (entry->key.name), msp_text (entry->key.detail),
               FIGURE_CELLS (base), FIGURE_CELLS (target), us_cell (change_ns (entry)),
               msp_real (ratio (base->total_ns, target->total_ns)),
               msp_real (ratio (average_ns (base), average_ns (target))), NOISE_CELLS (change),
               msp_text (change_kind_name (change->kind)));
}

static void
report_kernels (const Figures *figures)
{
  MspRun *run = figures->run;
  bool by_type = msp_flag_at (msp_settings (run), "use-kernel-type");
  Section section =
      kernel_section (figures, by_type ? SECTION_KERNEL_TYPES : SECTION_KERNEL_SHAPES);

  if (section == SECTION_COUNT)
    return;

  Changes rows = list_changes (figures, section, 0);
  MspTableWriter *table = section == SECTION_KERNEL_TYPES
                              ? add_calls_table (run, "kernel_types", "kernel_type", "core")
                              : add_calls_table (run, "kernels", "kernel", "input_shapes");
  for (size_t i = 0; i < rows.count; i++)
    add_calls_row (run, table, &rows.items[i]);
}

static void
report_communication (const Figures *figures)
{
  MspRun *run = figures->run;
  Changes collectives = list_changes (figures, SECTION_COLLECTIVES, 0);
  Changes tasks = list_changes (figures, SECTION_COLLECTIVE_TASKS, 0);

  if (collectives.count == 0)
    return;

  MspTableWriter *table = add_calls_table (run, "communication", "collective", "task");
  for (size_t i = 0; i < collectives.count; i++)
    {
      add_calls_row (run, table, &collectives.items[i]);
      for (size_t k = 0; k < tasks.count; k++)
        if (msp_equals (tasks.items[k].entry.key.name, collectives.items[i].entry.key.name))
          add_calls_row (run, table, &tasks.items[k]);
    }
}

void
report_calls (Figures *figures)
{
  report_kernels (figures);
  report_communication (figures);
}
