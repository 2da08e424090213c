/* ModuleCompareStatistic: all calls of each module path, then of each of its operators. */
#include "module-trace.h"

#include <math.h>

#define WHOLE_MODULE UINT32_MAX

static const SheetLayout layout = {
  .name = "ModuleCompareStatistic",
  .counter = "Order Id",
  .leading = SHEET_COLUMNS (MODULE_COLUMNS, { "Operator Name", MSP_TYPE_TEXT }),
  .of_each_side =
      SHEET_COLUMNS ({ "Kernel Details", MSP_TYPE_TEXT }, { "Device Self Time(ms)", MSP_TYPE_F64 },
                     { "Number", MSP_TYPE_I64 }, { "Device Total Time(ms)", MSP_TYPE_F64 }),
  .trailing = MODULE_DIFF_COLUMNS ("ms"),
};

typedef struct {
  MspTextId name;
  MspTally tally;
} KernelTotal;

typedef struct {
  int64_t calls;
  int64_t self_ns;
  int64_t total_ns;
  int32_t first; /* call or operator, for its stack */
  MSP_VEC (KernelTotal) kernels;
} Share;

typedef struct {
  const ModuleName *module;
  size_t module_line; /* the position of its path's first line */
  uint32_t name;      /* an operator's key, or WHOLE_MODULE */
  Share sides[SIDE_COUNT];
} Line;

typedef struct {
  ModuleTraces *modules;
  MspRun *run;
  MspIndex line_index;
  MSP_VEC (Line) lines;
  MspIndex kernel_index;
  MSP_VEC (size_t) kernel_positions; /* within their shares */
} Totals;

/* Counts one call, and returns the position of its line. */
static size_t
count_call (Totals *self, Side side, int32_t path, uint32_t name, int32_t origin)
{
  const ModuleTrace *modules = &self->modules->sides[side];
  uint32_t key[] = { modules->path_keys[path], name };
  size_t position = msp_index_add (self->run, &self->line_index, key, sizeof key);

  while (self->lines.count <= position)
    {
      key[1] = WHOLE_MODULE;
      MSP_PUSH (self->run, &self->lines,
                (Line){ &modules->names[path], msp_index_find (&self->line_index, key, sizeof key),
                        name });
    }

  Share *share = &self->lines.items[position].sides[side];
  if (share->calls++ == 0)
    share->first = origin;
  return position;
}

static void
count_kernel (Totals *self, Side side, size_t line, int32_t kernel)
{
  const Trace *trace = self->modules->sides[side].trace;
  Share *share = &self->lines.items[line].sides[side];
  uint32_t key[] = { (uint32_t)line, side, trace->kernels.name[kernel] };
  size_t number = msp_index_add (self->run, &self->kernel_index, key, sizeof key);

  while (self->kernel_positions.count <= number)
    {
      MSP_PUSH (self->run, &self->kernel_positions, share->kernels.count);
      MSP_PUSH (self->run, &share->kernels, (KernelTotal){ trace->kernels.name[kernel] });
    }
  msp_tally_add (&share->kernels.items[self->kernel_positions.items[number]].tally,
                 kernel_ns (trace, kernel));
  share->self_ns += kernel_ns (trace, kernel);
}

static void
count_module_call (Totals *self, Side side, int32_t call)
{
  const ModuleTrace *modules = &self->modules->sides[side];
  int32_t path = modules->tree.calls[call].path;
  size_t line = count_call (self, side, path, WHOLE_MODULE, call);

  self->lines.items[line].sides[side].self_ns += modules->self_ns[call];
  self->lines.items[line].sides[side].total_ns += modules->total_ns[call];
  MSP_FOREACH_ROW (node, modules->operators, call)
    {
      line = count_call (self, side, path, name_key (self->modules->traces, side, node), node);
      MSP_FOREACH_ROW (kernel, modules->kernels, node)
        count_kernel (self, side, line, kernel);
    }
}

static int
compare_by_module (const void *a, const void *b)
{
  return MSP_COMPARE (((const Line *)a)->module_line, ((const Line *)b)->module_line);
}

static void
add_row (const Totals *self, Sheet *sheet, const Line *line, MspBuffer details[SIDE_COUNT])
{
  bool is_module = line->name == WHOLE_MODULE;
  ModuleRow row;

  put_module_name (sheet, line->module);
  put (sheet, msp_text (is_module ? "[ TOTAL ]" : name_of_key (self->modules->traces, line->name)));
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      const Share *share = &line->sides[side];
      const MspStrings *strings = self->modules->sides[side].trace->kernels.strings;

      for (size_t i = 0; i < share->kernels.count; i++)
        msp_append (self->run, &details[side], "%s, [number: %lld], [duration_ms: %.3f]\n",
                    msp_string (strings, share->kernels.items[i].name),
                    (long long)share->kernels.items[i].tally.count,
                    (double)share->kernels.items[i].tally.total_ns / 1e6);
      row.self_times[side] = (double)share->self_ns / 1e6;
      row.total_times[side] = is_module ? (double)share->total_ns / 1e6 : NAN;
      row.origins.nodes[side] = share->calls > 0 ? share->first : MSP_NO_ROW;
      put (sheet, take_text (&details[side]));
      put_real (sheet, row.self_times[side]);
      put (sheet, msp_int (share->calls));
      put_real (sheet, row.total_times[side]);
    }
  end_module_row (self->modules, sheet, &row);
}

void
add_module_totals_sheet (ModuleTraces *self)
{
  Book *book = self->traces->book;
  Totals totals = { self, book->run };
  Sheet sheet = { book, &layout };
  MspBuffer details[SIDE_COUNT] = { 0 };

  for (Side side = BASE; side < SIDE_COUNT; side++)
    for (int32_t call = 0; call < self->sides[side].tree.call_count; call++)
      if (is_in_scope (book, side, self->sides[side].tree.calls[call].step_row))
        count_module_call (&totals, side, call);

  msp_sort (book->run, totals.lines.items, totals.lines.count, sizeof (Line), compare_by_module);
  for (size_t i = 0; i < totals.lines.count; i++)
    add_row (&totals, &sheet, &totals.lines.items[i], details);
}
