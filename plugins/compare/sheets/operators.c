/* The operator sheets and the memory sheets: two views of the same aligned operators. */
#include "sheets.h"

#define OPERATOR_COLUMNS                                                                           \
  { "Operator Name", MSP_TYPE_TEXT }, { "Input Shape", MSP_TYPE_TEXT },                            \
  {                                                                                                \
    "Input Type", MSP_TYPE_TEXT                                                                    \
  }

/* What a pair of sheets measures. */
typedef struct {
  SheetLayout totals;
  SheetLayout calls;
  bool is_memory;
  double totals_unit; /* in nanoseconds or bytes */
  double calls_unit;
} View;

static const View device_view = {
  .totals = { "OperatorCompareStatistic", "Top", SHEET_COLUMNS ({ "Operator Name", MSP_TYPE_TEXT }),
              SHEET_COLUMNS ({ "Device Duration(ms)", MSP_TYPE_F64 },
                             { "Operator Number", MSP_TYPE_I64 }),
              SHEET_COLUMNS ({ "Diff Duration(ms)", MSP_TYPE_F64 }, { "Diff Ratio", RATIO }),
              true },
  .calls = { "OperatorCompare", "Order Id", NULL,
             SHEET_COLUMNS (OPERATOR_COLUMNS, { "Kernel Details", MSP_TYPE_TEXT },
                            { "Device Duration(us)", MSP_TYPE_F64 }),
             SHEET_COLUMNS ({ "Diff Duration(us)", MSP_TYPE_F64 }, { "Diff Ratio", RATIO }) },
  .totals_unit = 1e6,
  .calls_unit = 1e3,
};

static const View memory_view = {
  .totals = { "MemoryCompareStatistic", "Top", SHEET_COLUMNS ({ "Operator Name", MSP_TYPE_TEXT }),
              SHEET_COLUMNS ({ "Allocated Duration(ms)", MSP_TYPE_F64 },
                             { "Allocated Memory(MB)", MSP_TYPE_F64 },
                             { "Operator Number", MSP_TYPE_I64 }),
              SHEET_COLUMNS ({ "Diff Memory(MB)", MSP_TYPE_F64 }, { "Diff Ratio", RATIO }), true },
  .calls = { "MemoryCompare", "Order Id", NULL,
             SHEET_COLUMNS (OPERATOR_COLUMNS, { "Allocated Details", MSP_TYPE_TEXT },
                            { "Size(KB)", MSP_TYPE_F64 }),
             SHEET_COLUMNS ({ "Diff Size(KB)", MSP_TYPE_F64 }, { "Diff Ratio", RATIO }) },
  .is_memory = true,
  .totals_unit = 1 << 20,
  .calls_unit = 1 << 10,
};

static double
amount_of (const View *view, const Load *load)
{
  return view->is_memory ? load->size_bytes : load->device_ns;
}

typedef struct {
  uint32_t name;
  int64_t calls[SIDE_COUNT];
  double amounts[SIDE_COUNT];
  double held_ns[SIDE_COUNT];
  double diff; /* as the sheet shows it */
} Total;

typedef MSP_VEC (Total) Totals;

static int
compare_by_diff (const void *a, const void *b)
{
  return MSP_COMPARE (((const Total *)b)->diff, ((const Total *)a)->diff);
}

static Totals
sum_by_name (Traces *traces, const View *view)
{
  MspRun *run = traces->book->run;
  const Matches *matches = match_operators (traces);
  MspIndex index = { 0 };
  Totals totals = { 0 };

  for (Side side = BASE; side < SIDE_COUNT; side++)
    for (size_t i = 0; i < matches->count; i++)
      {
        int32_t node = matches->items[i].nodes[side];
        if (node == MSP_NO_ROW)
          continue;

        const Load *load = &traces->sides[side].loads[node];
        uint32_t name = name_key (traces, side, node);
        size_t position = msp_index_add (run, &index, &name, sizeof name);

        while (totals.count <= position)
          MSP_PUSH (run, &totals, (Total){ name });
        totals.items[position].calls[side]++;
        totals.items[position].amounts[side] += amount_of (view, load);
        totals.items[position].held_ns[side] += load->held_ns;
      }

  for (Total *total = totals.items; total < totals.items + totals.count; total++)
    total->diff = rounded ((total->amounts[NEW] - total->amounts[BASE]) / view->totals_unit, 2);
  msp_sort (run, totals.items, totals.count, sizeof (Total), compare_by_diff);
  return totals;
}

static void
add_totals_sheet (Traces *traces, const View *view)
{
  Sheet sheet = { traces->book, &view->totals };
  Totals totals = sum_by_name (traces, view);

  for (const Total *total = totals.items; total < totals.items + totals.count; total++)
    {
      put (&sheet, msp_text (name_of_key (traces, total->name)));
      for (Side side = BASE; side < SIDE_COUNT; side++)
        {
          if (view->is_memory)
            put_real (&sheet, total->held_ns[side] / 1e6);
          put_real (&sheet, total->amounts[side] / view->totals_unit);
          put (&sheet, msp_int (total->calls[side]));
        }
      put_real (&sheet, total->diff);
      put_ratio (&sheet, total->amounts[BASE], total->amounts[NEW]);
      end_row (&sheet);
    }
}

/* A double would round the digits of a time since the epoch. */
static void
append_time_us (MspRun *run, MspBuffer *text, int64_t time_ns)
{
  if (time_ns < 0)
    msp_append (run, text, "0");
  else
    msp_append (run, text, "%lld.%03d", (long long)(time_ns / 1000), (int)(time_ns % 1000));
}

static void
append_block_line (const Trace *trace, MspBuffer *text, int32_t block)
{
  MspRun *run = trace->run;
  const MspAllocationView *blocks = &trace->allocations;
  int64_t start_ns = blocks->start_ns[block];
  int64_t release_ns = blocks->release_ns[block];
  bool has_ended = start_ns != MSP_NULL_I64 && release_ns != MSP_NULL_I64;
  const char *name = msp_string (blocks->strings, blocks->name[block]);

  /* CANN's own blocks go by their kernel, the others by the innermost operator. */
  if (!msp_starts_with (name, "cann::"))
    name = msp_string (trace->events.strings, trace->events.name[blocks->op[block]]);
  msp_append (run, text, "%s, (", name);
  append_time_us (run, text, start_ns);
  msp_append (run, text, ", ");
  append_time_us (run, text, release_ns);
  msp_append (run, text, "), [duration: ");
  append_number (run, text, has_ended ? (double)(release_ns - start_ns) / 1e3 : 0, 3);
  msp_append (run, text, "], [size: ");
  append_number (run, text, (double)MSP_MAX (blocks->size_bytes[block], 0) / 1024, 3);
  msp_append (run, text, "]\n");
}

/* What the texts of one side's cells are written in. */
typedef struct {
  MspBuffer shapes;
  MspBuffer types;
  MspBuffer details;
  MSP_VEC (int32_t) queue;
} Scratch;

/* Breadth first. */
static void
append_details (const Trace *trace, const View *view, int32_t root, Scratch *scratch)
{
  scratch->queue.count = 0;
  MSP_PUSH (trace->run, &scratch->queue, root);
  for (size_t next = 0; next < scratch->queue.count; next++)
    {
      int32_t node = scratch->queue.items[next];

      if (view->is_memory)
        MSP_FOREACH_ROW (block, trace->allocations_of_node, node)
          append_block_line (trace, &scratch->details, block);
      else
        MSP_FOREACH_ROW (kernel, trace->kernels_of_node, node)
          append_kernel_line (trace, &scratch->details, kernel);
      MSP_FOREACH_ROW (child, trace->tree.children, node)
        MSP_PUSH (trace->run, &scratch->queue, child);
    }
}

static void
put_call (Sheet *sheet, const Trace *trace, const View *view, int32_t node, Scratch *scratch)
{
  const MspHostEventView *events = &trace->events;
  bool has_inputs =
      events->input_shapes[node] != MSP_NULL_TEXT || events->input_types[node] != MSP_NULL_TEXT;

  put (sheet, msp_pooled_text (events->strings, events->name[node]));
  append_lines (trace->run, &scratch->shapes,
                has_inputs ? msp_string (events->strings, events->input_shapes[node]) : "N/A", ';');
  append_lines (trace->run, &scratch->types,
                has_inputs ? msp_string (events->strings, events->input_types[node]) : "N/A", ';');
  put (sheet, take_text (&scratch->shapes));
  put (sheet, take_text (&scratch->types));
  append_details (trace, view, node, scratch);
  put (sheet, take_text (&scratch->details));
}

static void
add_calls_sheet (Traces *traces, const View *view)
{
  Sheet sheet = { traces->book, &view->calls };
  const Matches *matches = match_operators (traces);
  Scratch scratch[SIDE_COUNT] = { 0 };

  for (size_t i = 0; i < matches->count; i++)
    {
      double amounts[SIDE_COUNT] = { 0 };

      for (Side side = BASE; side < SIDE_COUNT; side++)
        {
          const Trace *trace = &traces->sides[side];
          int32_t node = matches->items[i].nodes[side];

          if (node == MSP_NO_ROW)
            put_blanks (&sheet, 4);
          else
            {
              put_call (&sheet, trace, view, node, &scratch[side]);
              amounts[side] = amount_of (view, &trace->loads[node]) / view->calls_unit;
            }
          put_real (&sheet, amounts[side]);
        }
      put_diff (&sheet, amounts[BASE], amounts[NEW]);
      put_ratio (&sheet, amounts[BASE], amounts[NEW]);
      end_row (&sheet);
    }
}

static void
add_sheets (Traces *traces, const View *view)
{
  add_totals_sheet (traces, view);
  if (traces->book->has_details)
    add_calls_sheet (traces, view);

  for (Side side = BASE; side < SIDE_COUNT && traces->operators.count > 0; side++)
    {
      const Trace *trace = &traces->sides[side];

      if (trace->events.count == 0
          || (view->is_memory ? trace->allocations.count : trace->kernels.count) == 0)
        warn_of_zeros (traces->book, side, view->is_memory ? "memory" : "operators");
    }
}

void
add_operator_sheets (Traces *traces)
{
  add_sheets (traces, &device_view);
}

void
add_memory_sheets (Traces *traces)
{
  add_sheets (traces, &memory_view);
}
