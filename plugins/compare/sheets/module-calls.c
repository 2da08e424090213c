/* ModuleCompare: each call of a module beside its counterpart, then their operators. */
#include "module-trace.h"

#include <math.h>

static const SheetLayout layout = {
  .name = "ModuleCompare",
  .counter = "Order Id",
  .leading = SHEET_COLUMNS (MODULE_COLUMNS),
  .of_each_side = SHEET_COLUMNS (
      { "Operator Name", MSP_TYPE_TEXT }, { "Kernel Details", MSP_TYPE_TEXT },
      { "Device Self Time(us)", MSP_TYPE_F64 }, { "Device Total Time(us)", MSP_TYPE_F64 }),
  .trailing = MODULE_DIFF_COLUMNS ("us"),
};

typedef struct {
  ModuleTraces *modules;
  Sheet sheet;
  Calls operators[SIDE_COUNT];
  Matches matches;
  MspBuffer details[SIDE_COUNT];
} Writer;

static void
list_calls (const ModuleTraces *self, Side side, int32_t parent, Calls *calls)
{
  const Book *book = self->traces->book;
  const ModuleTrace *modules = &self->sides[side];

  MSP_FOREACH_ROW (node, modules->tree.children, parent)
    {
      const MspModuleCall *call = &modules->tree.calls[node];

      if (is_in_scope (book, side, call->step_row))
        MSP_PUSH (book->run, calls,
                  (Call){ node, modules->path_keys[call->path],
                          marked_step_row (book, side, call->step_row),
                          call->forward != MSP_NO_ROW });
    }
}

static bool
list_children (const void *modules, Match parents, Calls children[SIDE_COUNT])
{
  for (Side side = BASE; side < SIDE_COUNT; side++)
    if (parents.nodes[side] != MSP_NO_ROW)
      list_calls (modules, side, parents.nodes[side], &children[side]);
  return children[BASE].count + children[NEW].count > 0;
}

static void
add_module_row (Writer *self, const ModuleName *name, Match calls)
{
  ModuleRow row = { .origins = calls };

  put_module_name (&self->sheet, name);
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      const ModuleTrace *modules = &self->modules->sides[side];
      int32_t call = calls.nodes[side];

      if (call != MSP_NO_ROW)
        {
          row.self_times[side] = (double)modules->self_ns[call] / 1e3;
          row.total_times[side] = (double)modules->total_ns[call] / 1e3;
        }
      put (&self->sheet, msp_text ("TOTAL"));
      put_blanks (&self->sheet, 1);
      put_real (&self->sheet, row.self_times[side]);
      put_real (&self->sheet, row.total_times[side]);
    }
  end_module_row (self->modules, &self->sheet, &row);
}

static void
add_operator_row (Writer *self, const ModuleName *name, Match operators)
{
  ModuleRow row = { .total_times = { NAN, NAN }, .origins = operators };

  put_module_name (&self->sheet, name);
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      const ModuleTrace *modules = &self->modules->sides[side];
      const Trace *trace = modules->trace;
      int32_t node = operators.nodes[side];
      int64_t self_ns = 0;

      /* No kernel is listed under MSP_NO_ROW. */
      MSP_FOREACH_ROW (kernel, modules->kernels, node)
        {
          self_ns += kernel_ns (trace, kernel);
          append_kernel_line (trace, &self->details[side], kernel);
        }
      row.self_times[side] = (double)self_ns / 1e3;
      put (&self->sheet, node != MSP_NO_ROW
                             ? msp_pooled_text (trace->events.strings, trace->events.name[node])
                             : msp_null ());
      put (&self->sheet, take_text (&self->details[side]));
      put_real (&self->sheet, row.self_times[side]);
      put_blanks (&self->sheet, 1);
    }
  end_module_row (self->modules, &self->sheet, &row);
}

static void
add_rows (Writer *self, Match calls)
{
  Traces *traces = self->modules->traces;
  MspRun *run = traces->book->run;
  Side named = calls.nodes[BASE] != MSP_NO_ROW ? BASE : NEW;
  const ModuleTrace *modules = &self->modules->sides[named];
  const ModuleName *name = &modules->names[modules->tree.calls[calls.nodes[named]].path];

  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      self->operators[side].count = 0;
      MSP_FOREACH_ROW (node, self->modules->sides[side].operators, calls.nodes[side])
        MSP_PUSH (run, &self->operators[side],
                  (Call){ node, name_key (traces, side, node), MSP_NO_ROW });
    }
  self->matches.count = 0;
  match_calls (run, self->operators, &self->matches);

  add_module_row (self, name, calls);
  for (size_t i = 0; i < self->matches.count; i++)
    add_operator_row (self, name, self->matches.items[i]);
}

void
add_module_calls_sheet (ModuleTraces *self)
{
  Writer writer = { self, { self->traces->book, &layout } };
  Calls roots[SIDE_COUNT] = { 0 };

  for (Side side = BASE; side < SIDE_COUNT; side++)
    list_calls (self, side, MSP_NO_ROW, &roots[side]);

  Matches matches = match_trees (self->traces->book->run, roots, list_children, self, true);
  for (size_t i = 0; i < matches.count; i++)
    add_rows (&writer, matches.items[i]);
}
