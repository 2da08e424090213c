/* CommunicationCompare, KernelCompare and KernelTypeCompare. */
#include "sheets.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define DURATION_COLUMNS                                                                           \
  { "Total Duration(us)", MSP_TYPE_F64 }, { "Avg Duration(us)", MSP_TYPE_F64 },                    \
      { "Max Duration(us)", MSP_TYPE_F64 },                                                        \
  {                                                                                                \
    "Min Duration(us)", MSP_TYPE_F64                                                               \
  }

static const SheetLayout communication_layout = {
  .name = "CommunicationCompare",
  .counter = "Order Id",
  .of_each_side =
      SHEET_COLUMNS ({ "Communication OP Name", MSP_TYPE_TEXT }, { "Task Name", MSP_TYPE_TEXT },
                     { "Calls", MSP_TYPE_F64 }, DURATION_COLUMNS),
  .trailing = SHEET_COLUMNS ({ "Diff Duration(us)", MSP_TYPE_F64 }, { "Diff Ratio", RATIO }),
};

#define KERNEL_LAYOUT(sheet, first, second)                                                        \
  {                                                                                                \
    sheet, "Order Id",                                                                             \
        SHEET_COLUMNS ({ first, MSP_TYPE_TEXT }, { second, MSP_TYPE_TEXT, .null_text = "N/A" }),   \
        SHEET_COLUMNS (DURATION_COLUMNS, { "Calls", MSP_TYPE_F64 }),                               \
        SHEET_COLUMNS ({ "Diff Total Ratio", RATIO }, { "Diff Avg Ratio", RATIO })                 \
  }

static const SheetLayout kernel_layout = KERNEL_LAYOUT ("KernelCompare", "Kernel", "Input Shape");
static const SheetLayout type_layout =
    KERNEL_LAYOUT ("KernelTypeCompare", "Kernel Type", "Core Type");

static void
add_communication_row (Sheet *sheet, const Entry *entry)
{
  bool is_task = entry->key.detail != NULL;
  double total_us[SIDE_COUNT];

  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      const Figure *figure = &entry->sides[side];
      bool is_there = figure->calls > 0;

      total_us[side] = known_or_zero (figure->total_ns) / 1e3;
      put (sheet, is_there ? msp_text (is_task ? "|" : entry->key.name) : msp_null ());
      put (sheet, is_there ? msp_text (entry->key.detail) : msp_null ());
      put_real (sheet, is_there ? figure->calls : NAN);
      put_real (sheet, total_us[side]);
      put_real (sheet, average_ns (figure) / 1e3);
      put_real (sheet, figure->max_ns / 1e3);
      put_real (sheet, figure->min_ns / 1e3);
    }
  put_diff (sheet, is_task ? NAN : total_us[BASE], total_us[NEW]);
  put_ratio (sheet, is_task ? NAN : total_us[BASE], total_us[NEW]);
  end_row (sheet);
}

static void
add_gpu_kernels (const Book *book, Side side, Recorder *recorder)
{
  MspKernelView kernels = msp_view_kernels (book->run, book->profiles[side]);
  const char **keys = MSP_NEW (book->run, const char *, kernels.strings->count);

  for (int32_t i = 0; i < kernels.count; i++)
    {
      const char *name = msp_string (kernels.strings, kernels.name[i]);

      if (kernels.kind[i] != MSP_KERNEL_COMMUNICATION)
        continue;
      if (keys[kernels.name[i]] == NULL)
        {
          char *key = msp_format (book->run, "%.*s", (int)strcspn (name, "_("), name);

          for (char *letter = key; *letter != '\0'; letter++)
            *letter = (char)tolower ((unsigned char)*letter);
          keys[kernels.name[i]] = key;
        }
      record (recorder, kernels.step_row[i], (Key){ SECTION_COLLECTIVES, keys[kernels.name[i]] },
              kernels.dur_ns[i]);
    }
  recorder->traits.sections = SECTION_BIT (SECTION_COLLECTIVES);
}

/* Between GPUs the key is the first word of the kernel's name, such as `ncclkernel`. Against an
 * NPU that would match nothing, so there it is the kind of collective. */
static Figures
sum_gpu_kernels (const Book *book)
{
  Recorder recorders[SIDE_COUNT];

  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      recorders[side] = new_sum_recorder (book->run, book->profiles[side], book->step_rows[side]);
      add_gpu_kernels (book, side, &recorders[side]);
    }
  return gather_sums (book->run, recorders);
}

void
add_communication_sheet (Book *book, const Figures *sums)
{
  Sheet sheet = { book, &communication_layout };
  bool is_between_gpus = !is_on_ascend (book->profiles[BASE]) && !is_on_ascend (book->profiles[NEW])
                         && both_record (sums, SECTION_KERNEL_NAMES);
  Figures source = is_between_gpus ? sum_gpu_kernels (book) : *sums;
  Entries collectives = list_section (&source, SECTION_COLLECTIVES);
  Entries tasks = list_section (&source, SECTION_COLLECTIVE_TASKS);

  for (size_t i = 0; i < collectives.count; i++)
    {
      add_communication_row (&sheet, &collectives.items[i]);
      for (size_t k = 0; k < tasks.count; k++)
        if (msp_equals (tasks.items[k].key.name, collectives.items[i].key.name))
          add_communication_row (&sheet, &tasks.items[k]);
    }
  for (Side side = BASE; side < SIDE_COUNT; side++)
    if (collectives.count > 0 && source.profile_count[SECTION_COLLECTIVES][side] == 0)
      warn_of_zeros (book, side, "communication");
}

static void
add_kernel_row (Sheet *sheet, const Entry *entry)
{
  bool is_type = entry->key.section == SECTION_KERNEL_TYPES;
  int decimals = is_type ? 3 : 2;
  const Figure *figures = entry->sides;
  const char *detail = entry->key.detail;

  put (sheet, msp_text (entry->key.name));
  put (sheet,
       msp_text (is_type || detail == NULL ? detail
                                           : msp_format (sheet->book->run, "\"%s\"", detail)));
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      const Figure *figure = &figures[side];
      double absent = is_type ? 0 : NAN;

      put_real (sheet, rounded (figure->total_ns / 1e3, decimals));
      put_real (sheet, rounded (known_or_zero (average_ns (figure)) / 1e3, decimals));
      put_real (sheet, figure->calls > 0 ? rounded (figure->max_ns / 1e3, decimals) : absent);
      put_real (sheet, figure->calls > 0 ? rounded (figure->min_ns / 1e3, decimals) : absent);
      put_real (sheet, figure->calls > 0 ? figure->calls : absent);
    }
  put_ratio (sheet, figures[BASE].total_ns, figures[NEW].total_ns);
  put_ratio (sheet, known_or_zero (average_ns (&figures[BASE])),
             known_or_zero (average_ns (&figures[NEW])));
  end_row (sheet);
}

static int
compare_by_ratio (const void *left, const void *right)
{
  const Figure *a = ((const Entry *)left)->sides;
  const Figure *b = ((const Entry *)right)->sides;
  int order = MSP_COMPARE (rounded (ratio (b[BASE].total_ns, b[NEW].total_ns), 4),
                           rounded (ratio (a[BASE].total_ns, a[NEW].total_ns), 4));

  return order != 0 ? order : MSP_COMPARE (b[BASE].total_ns, a[BASE].total_ns);
}

static void
add_rows_by_name (Sheet *sheet, const Entries *rows)
{
  MspRun *run = sheet->book->run;
  int32_t *names = MSP_NEW (run, int32_t, rows->count);
  MspIndex index = { 0 };

  for (size_t i = 0; i < rows->count; i++)
    names[i] = (int32_t)msp_index_add_text (run, &index, rows->items[i].key.name);

  MspRowLists by_name = msp_list_rows (run, names, (int32_t)rows->count, (int32_t)index.keys.count);
  for (size_t name = 0; name < index.keys.count; name++)
    MSP_FOREACH_ROW (row, by_name, name)
      add_kernel_row (sheet, &rows->items[row]);
}

void
add_kernel_sheet (Book *book, const Figures *sums)
{
  const size_t *typed = sums->profile_count[SECTION_KERNEL_TYPES];
  bool by_type = msp_flag_at (book->run->host->config (book->run, "compare"), "use-kernel-type");
  Section section = kernel_section (sums, by_type ? SECTION_KERNEL_TYPES : SECTION_KERNEL_SHAPES);
  Sheet sheet = { book, section == SECTION_KERNEL_TYPES ? &type_layout : &kernel_layout };

  if (!is_on_ascend (book->profiles[BASE]) || !is_on_ascend (book->profiles[NEW])
      || section == SECTION_COUNT || typed[BASE] != typed[NEW])
    return;

  Entries rows = list_section (sums, section);
  if (section != SECTION_KERNEL_TYPES)
    {
      add_rows_by_name (&sheet, &rows);
      return;
    }
  msp_sort (book->run, rows.items, rows.count, sizeof (Entry), compare_by_ratio);
  for (size_t i = 0; i < rows.count; i++)
    add_kernel_row (&sheet, &rows.items[i]);
}
