#include "workbook.h"

#include "module-trace.h"
#include "report.h"
#include "sheets.h"

static const char *const topics[] = { "profiling",     "operator", "memory",
                                      "communication", "api",      "kernel" };

static bool
is_asked_for (const Book *book, const char *topic)
{
  return msp_flag_at (book->options, msp_format (book->run, "enable-%s-compare", topic));
}

/* Asking for none is asking for all. */
static bool
wants (const Book *book, const char *topic)
{
  for (size_t i = 0; i < MSP_N_ELEMENTS (topics); i++)
    if (is_asked_for (book, topics[i]))
      return is_asked_for (book, topic);
  return true;
}

static Book
open_book (MspRun *run)
{
  const MspTable *focus = run->host->result_table (run, "compare", MSP_FROM_REDUCE, FOCUS_TABLE);
  const int64_t *profiles = msp_column_values (run, focus, "profile", MSP_TYPE_I64);
  const int64_t *step_rows = msp_column_values (run, focus, "step_row", MSP_TYPE_I64);
  const int64_t *pair_count = msp_column_values (run, focus, "pair_count", MSP_TYPE_I64);
  Book book = { run, msp_settings (run) };

  book.has_details = !msp_flag_at (book.options, "disable-details");
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      book.profiles[side] = run->host->profile (run, (uint32_t)profiles[side]);
      book.step_rows[side] = (int32_t)step_rows[side];
      book.has_step_marks[side] = msp_view_steps (run, book.profiles[side]).step[0] != MSP_NULL_I32;
    }
  if (*pair_count > 1)
    msp_add_note (run, MSP_NOTE_INFO, "compare.one-pair",
                  MSP_FIELDS ({ "pairs", msp_int (*pair_count) },
                              { "source", msp_text (book.profiles[NEW]->source) }));
  return book;
}

static void
warn_of_unequal_steps (const Book *book)
{
  int32_t base_count = msp_view_steps (book->run, book->profiles[BASE]).count;
  int32_t new_count = msp_view_steps (book->run, book->profiles[NEW]).count;

  if (base_count != new_count && book->step_rows[BASE] == MSP_NO_ROW)
    msp_add_note (book->run, MSP_NOTE_WARNING, "compare.unequal-steps",
                  MSP_FIELDS ({ "base", msp_int (base_count) }, { "new", msp_int (new_count) }));
}

static void
add_host_sheets (Book *book)
{
  Traces traces = read_traces (book);
  ModuleTraces modules = { 0 };

  if (wants (book, "operator") && !msp_flag_at (book->options, "disable-module")
      && read_module_traces (&traces, &modules))
    {
      add_module_totals_sheet (&modules);
      if (book->has_details)
        add_module_calls_sheet (&modules);
    }
  else if (wants (book, "operator"))
    add_operator_sheets (&traces);
  if (wants (book, "memory"))
    add_memory_sheets (&traces);
  if (wants (book, "api"))
    add_api_sheet (&traces);
}

static MspStatus
reduce (MspRun *run)
{
  Book book = open_book (run);
  Figures sums = measure_captures (&book);

  if (wants (&book, "profiling"))
    {
      add_overall_sheet (&book, &sums);
      add_distribution (&book, &sums);
    }
  if (wants (&book, "communication"))
    add_communication_sheet (&book, &sums);
  if (wants (&book, "operator") || wants (&book, "memory") || wants (&book, "api"))
    add_host_sheets (&book);
  if (wants (&book, "kernel"))
    add_kernel_sheet (&book, &sums);

  if (book.sheet_names.count == 0)
    {
      msp_add_note (run, MSP_NOTE_WARNING, "compare.no-sheets", NULL, 0);
      return MSP_OK;
    }
  warn_of_unequal_steps (&book);
  MSP_PUSH (run, &book.sheet_names, NULL);
  run->host->add_export (run, &(MspExport){ sizeof (MspExport), MSP_EXPORT_XLSX,
                                            msp_text_at (book.options, "file"),
                                            book.sheet_names.items });
  return MSP_OK;
}

#define SWITCH(name, help)                                                                         \
  &(const MspOption) { sizeof (MspOption), MSP_OPTION_BOOL, name, "false", help }

static const MspOption *const options[] = {
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_TEXT, "file",
                      "performance_comparison_result.xlsx", "The workbook's name" },
  SWITCH ("enable-profiling-compare",
          "Write the overall sheet; with no such switch, all are written"),
  SWITCH ("enable-operator-compare", "Write the module or operator sheets"),
  SWITCH ("enable-memory-compare", "Write the memory sheets"),
  SWITCH ("enable-communication-compare", "Write the communication sheet"),
  SWITCH ("enable-api-compare", "Write the sheet of host time"),
  SWITCH ("enable-kernel-compare", "Write the kernel sheet"),
  SWITCH ("disable-module", "Write operator sheets even where modules were recorded"),
  SWITCH ("disable-details", "Leave out the sheets that go call by call"),
  SWITCH ("use-input-shape", "Pair only operators of equal input shapes"),
  &(const MspOption){ sizeof (MspOption), MSP_OPTION_INTEGER, "max-kernel-num", NULL,
                      "Compare the children of operators that have more kernels than this" },
  NULL,
};

static const char *const optional_tables[] = {
  "kernels",          "kernel_counters", "control_tasks", "collectives",
  "collective_tasks", "transfers",       "comm_groups",   "host_events",
  "markers",          "memory_samples",  "allocations",   NULL,
};

const MspAnalyzer workbook_analyzer = {
  .struct_size = sizeof workbook_analyzer,
  .flags = MSP_ANALYZER_USES_BASELINE,
  .name = "compare-files",
  .version = PLUGIN_VERSION,
  .summary = "Writes msprof-analyze's comparison workbook, call by call",
  .options = options,
  .optional_tables = optional_tables,
  .needed_analyzers = (const char *const[]){ "compare", NULL },
  .reduce = reduce,
};
