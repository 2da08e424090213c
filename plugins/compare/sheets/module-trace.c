#include "module-trace.h"

#include <math.h>

/* For each operator within a module, the outermost one around it in the same call. The operator
 * that is the call itself, as the optimizer's step is, does not count. */
static int32_t *
find_outermost_operators (const ModuleTrace *self)
{
  const Trace *trace = self->trace;
  const int32_t *calls = self->tree.call_of_event;
  int32_t *outermost = MSP_NEW (trace->run, int32_t, (size_t)trace->events.count);

  for (int32_t node = 0; node < trace->events.count; node++)
    {
      int32_t parent = trace->tree.parent[node];

      if (parent == MSP_NOT_LISTED || calls[node] == MSP_NO_ROW
          || self->tree.calls[calls[node]].event == node)
        outermost[node] = MSP_NOT_LISTED;
      else if (parent != MSP_NO_ROW && calls[parent] == calls[node] && outermost[parent] >= 0)
        outermost[node] = outermost[parent];
      else
        outermost[node] = node;
    }
  return outermost;
}

static void
list_members (ModuleTrace *self)
{
  const Trace *trace = self->trace;
  int32_t *outermost = find_outermost_operators (self);
  int32_t *owners = MSP_NEW (trace->run, int32_t, (size_t)trace->kernels.count);

  for (int32_t i = 0; i < trace->kernels.count; i++)
    {
      int32_t node = trace->node_of_kernel[i];

      owners[i] = node != MSP_NO_ROW ? outermost[node] : MSP_NOT_LISTED;
    }
  self->kernels = msp_list_rows (trace->run, owners, trace->kernels.count, trace->events.count);

  for (int32_t node = 0; node < trace->events.count; node++)
    outermost[node] = outermost[node] == node ? self->tree.call_of_event[node] : MSP_NOT_LISTED;
  self->operators =
      msp_list_rows (trace->run, outermost, trace->events.count, self->tree.call_count);
  msp_free (trace->run, outermost);
  msp_free (trace->run, owners);
}

static void
sum_times (ModuleTrace *self)
{
  const Trace *trace = self->trace;

  self->self_ns = MSP_NEW (trace->run, int64_t, (size_t)self->tree.call_count);
  self->total_ns = MSP_NEW (trace->run, int64_t, (size_t)self->tree.call_count);
  for (int32_t i = 0; i < trace->kernels.count; i++)
    if (trace->node_of_kernel[i] != MSP_NO_ROW && self->tree.call_of_kernel[i] != MSP_NO_ROW)
      self->self_ns[self->tree.call_of_kernel[i]] += kernel_ns (trace, i);

  for (int32_t call = self->tree.call_count - 1; call >= 0; call--)
    {
      self->total_ns[call] += self->self_ns[call];
      if (self->tree.calls[call].parent != MSP_NO_ROW)
        self->total_ns[self->tree.calls[call].parent] += self->total_ns[call];
    }
}

bool
read_module_traces (Traces *traces, ModuleTraces *self)
{
  MspRun *run = traces->book->run;
  MspIndex paths = { 0 };

  self->traces = traces;
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      ModuleTrace *modules = &self->sides[side];

      *modules =
          (ModuleTrace){ &traces->sides[side], find_modules (run, traces->book->profiles[side]) };
      if (modules->tree.call_count == 0)
        return false;

      modules->names = name_modules (run, &modules->tree);
      modules->path_keys = MSP_NEW (run, uint32_t, (size_t)modules->tree.path_count);
      for (int32_t i = 0; i < modules->tree.path_count; i++)
        modules->path_keys[i] = (uint32_t)msp_index_add_text (run, &paths, modules->names[i].path);
      list_members (modules);
      sum_times (modules);
    }
  for (Side side = BASE; side < SIDE_COUNT; side++)
    if (traces->sides[side].kernels.count == 0)
      warn_of_zeros (traces->book, side, "operators");
  return true;
}

void
put_module_name (Sheet *sheet, const ModuleName *name)
{
  put (sheet, msp_text (name->class_name));
  put (sheet, msp_int (name->level));
  put (sheet, msp_text (name->path));
}

/* The Python frames around a call, outermost first. A backward call has none, and shows those of
 * its forward call. */
static void
append_frames (ModuleTrace *self, MspBuffer *text, int32_t call)
{
  const MspHostEventView *events = &self->trace->events;
  int32_t forward = self->tree.calls[call].forward;
  int32_t event = self->tree.calls[forward != MSP_NO_ROW ? forward : call].event;

  self->frames.count = 0;
  for (int32_t frame = event != MSP_NO_ROW ? events->frame[event] : MSP_NO_ROW; frame != MSP_NO_ROW;
       frame = events->parent[frame])
    if (events->kind[frame] == MSP_HOST_PYTHON)
      MSP_PUSH (self->trace->run, &self->frames, frame);
  while (self->frames.count > 0)
    msp_append_item (
        self->trace->run, text, ";\n",
        msp_string (events->strings, events->name[self->frames.items[--self->frames.count]]));
}

void
end_module_row (ModuleTraces *self, Sheet *sheet, const ModuleRow *row)
{
  bool is_module = !isnan (row->total_times[BASE]);
  const double *times = is_module ? row->total_times : row->self_times;
  bool has_grown = rounded (times[NEW] - times[BASE], 2) > 0;

  put_diff (sheet, row->total_times[BASE], row->total_times[NEW]);
  put_diff (sheet, row->self_times[BASE], row->self_times[NEW]);
  put_ratio (sheet, times[BASE], times[NEW]);
  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      ModuleTrace *modules = &self->sides[side];
      const MspHostEventView *events = &modules->trace->events;
      int32_t origin = row->origins.nodes[side];

      if (origin != MSP_NO_ROW && is_module)
        append_frames (modules, &modules->stack, origin);
      else if (origin != MSP_NO_ROW && has_grown)
        append_lines (sheet->book->run, &modules->stack,
                      msp_string (events->strings, events->stack[origin]), '\n');
      put (sheet, take_text (&modules->stack));
    }
  end_row (sheet);
}
