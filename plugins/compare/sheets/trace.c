#include "trace.h"

#include "names.h"

#include <string.h>

/* Rows that belong to no node are listed nowhere. */
static MspRowLists
list_by_node (const Trace *self, const int32_t *nodes, int32_t count)
{
  int32_t *owners = MSP_NEW (self->run, int32_t, (size_t)count);

  for (int32_t i = 0; i < count; i++)
    owners[i] = nodes[i] != MSP_NO_ROW && nodes[i] < self->events.count
                        && self->tree.parent[nodes[i]] != MSP_NOT_LISTED
                    ? nodes[i]
                    : MSP_NOT_LISTED;
  return msp_list_rows (self->run, owners, count, self->events.count);
}

static void
add_own_load (const Trace *self, int32_t node, Load *load)
{
  const MspAllocationView *blocks = &self->allocations;

  MSP_FOREACH_ROW (kernel, self->kernels_of_node, node)
    {
      load->kernel_count++;
      load->device_ns += (double)kernel_ns (self, kernel);
    }
  MSP_FOREACH_ROW (block, self->allocations_of_node, node)
    {
      load->size_bytes += (double)MSP_MAX (blocks->size_bytes[block], 0);
      if (blocks->release_ns[block] != MSP_NULL_I64 && blocks->start_ns[block] != MSP_NULL_I64)
        load->held_ns += (double)(blocks->release_ns[block] - blocks->start_ns[block]);
    }
}

static void
sum_loads (Trace *self)
{
  self->loads = MSP_NEW (self->run, Load, (size_t)self->events.count);
  for (int32_t node = self->events.count - 1; node >= 0; node--)
    {
      int32_t parent = self->tree.parent[node];
      Load *load = &self->loads[node];

      if (parent != MSP_NOT_LISTED)
        add_own_load (self, node, load);
      if (parent < 0)
        continue;
      self->loads[parent].kernel_count += load->kernel_count;
      self->loads[parent].device_ns += load->device_ns;
      self->loads[parent].size_bytes += load->size_bytes;
      self->loads[parent].held_ns += load->held_ns;
    }
}

static Trace
read_trace (MspRun *run, const MspProfile *profile)
{
  Trace self = {
    .run = run,
    .on_ascend = is_on_ascend (profile),
    .is_database = is_database (profile),
    .events = msp_view_host_events (run, profile),
    .kernels = msp_view_kernels (run, profile),
    .allocations = msp_view_allocations (run, profile),
    .tree = msp_operator_tree (run, profile),
  };

  self.node_of_kernel = MSP_NEW (run, int32_t, (size_t)self.kernels.count);
  for (int32_t i = 0; i < self.kernels.count; i++)
    self.node_of_kernel[i] =
        is_memset (&self.kernels, i) ? MSP_NO_ROW : self.tree.node_of_kernel[i];
  self.kernels_of_node = list_by_node (&self, self.node_of_kernel, self.kernels.count);
  self.allocations_of_node = list_by_node (&self, self.allocations.op, self.allocations.count);
  self.name_keys = MSP_NEW (run, uint32_t, self.events.strings->count);
  sum_loads (&self);
  return self;
}

Traces
read_traces (Book *book)
{
  return (Traces){ book,
                   { read_trace (book->run, book->profiles[BASE]),
                     read_trace (book->run, book->profiles[NEW]) } };
}

uint32_t
name_key (Traces *self, Side side, int32_t node)
{
  const Trace *trace = &self->sides[side];
  MspTextId name = trace->events.name[node];

  if (trace->name_keys[name] == 0)
    trace->name_keys[name] = 1
                             + (uint32_t)msp_index_add_text (
                                 trace->run, &self->names,
                                 map_name (trace->run, msp_string (trace->events.strings, name)));
  return trace->name_keys[name] - 1;
}

int32_t
marked_step_row (const Book *book, Side side, int32_t step_row)
{
  return book->has_step_marks[side] ? step_row : MSP_NO_ROW;
}

typedef struct {
  Traces *traces;
  MspIndex *shaped_keys; /* NULL unless shapes must agree too */
  MspBuffer *spelling;
  double max_kernel_count; /* NaN if there is no limit */
} Matcher;

static uint32_t
find_key (const Matcher *self, Side side, int32_t node)
{
  const Trace *trace = &self->traces->sides[side];
  uint32_t name = name_key (self->traces, side, node);

  if (self->shaped_keys == NULL)
    return name;
  self->spelling->length = 0;
  msp_append (trace->run, self->spelling, "%u %s", name,
              msp_string (trace->events.strings, trace->events.input_shapes[node]));
  return (uint32_t)msp_index_add_text (trace->run, self->shaped_keys, self->spelling->text);
}

static bool
list_children (const void *data, Match parents, Calls children[SIDE_COUNT])
{
  const Matcher *self = data;
  bool is_large = false;

  for (Side side = BASE; side < SIDE_COUNT; side++)
    {
      const Trace *trace = &self->traces->sides[side];
      int32_t node = parents.nodes[side];

      if (node == MSP_NO_ROW || trace->tree.children.first[node] == MSP_NO_ROW)
        return false;
      is_large |= (double)trace->loads[node].kernel_count > self->max_kernel_count;
    }
  for (Side side = BASE; side < SIDE_COUNT && is_large; side++)
    MSP_FOREACH_ROW (child, self->traces->sides[side].tree.children, parents.nodes[side])
      MSP_PUSH (self->traces->book->run, &children[side],
                (Call){ child, find_key (self, side, child), MSP_NO_ROW });
  return is_large;
}

static int64_t
find_backward_thread (const MspHostEventView *events)
{
  for (int32_t i = 0; i < events->count; i++)
    if (events->kind[i] == MSP_HOST_OP && events->cause[i] != MSP_NO_ROW
        && events->thread[i] != events->thread[events->cause[i]])
      return events->thread[i];
  return MSP_NULL_I64;
}

static Calls
list_roots (const Matcher *self, Side side)
{
  const Book *book = self->traces->book;
  const Trace *trace = &self->traces->sides[side];
  int64_t backward_thread = find_backward_thread (&trace->events);
  Calls roots = { 0 };

  MSP_FOREACH_ROW (node, trace->tree.children, MSP_NO_ROW)
    if (is_in_scope (book, side, trace->events.step_row[node]))
      MSP_PUSH (book->run, &roots,
                (Call){ node, find_key (self, side, node),
                        marked_step_row (book, side, trace->events.step_row[node]),
                        backward_thread != MSP_NULL_I64
                            && trace->events.thread[node] == backward_thread });
  return roots;
}

const Matches *
match_operators (Traces *self)
{
  const Book *book = self->book;
  MspIndex shaped_keys = { 0 };
  MspBuffer spelling = { 0 };
  Matcher matcher = { self, msp_flag_at (book->options, "use-input-shape") ? &shaped_keys : NULL,
                      &spelling, msp_number_at (book->options, "max-kernel-num") };

  if (self->operators.count > 0)
    return &self->operators;

  Calls roots[] = { list_roots (&matcher, BASE), list_roots (&matcher, NEW) };
  if (book->has_details)
    self->operators = match_trees (book->run, roots, list_children, &matcher, false);
  else
    {
      match_calls (book->run, (Calls[]){ roots[BASE], { 0 } }, &self->operators);
      match_calls (book->run, (Calls[]){ { 0 }, roots[NEW] }, &self->operators);
    }
  return &self->operators;
}

void
append_number (MspRun *run, MspBuffer *text, double value, int decimals)
{
  msp_append (run, text, "%.*f", decimals, value);
  for (; decimals > 1 && text->text[text->length - 1] == '0'; decimals--)
    text->text[--text->length] = '\0';
}

void
append_lines (MspRun *run, MspBuffer *text, const char *list, char separator)
{
  for (const char *end; (end = strchr (list, separator)) != NULL; list = end + 1)
    msp_append (run, text, "%.*s;\r\n", (int)(end - list), list);
  msp_append (run, text, "%s", list);
}

void
append_kernel_line (const Trace *trace, MspBuffer *text, int32_t kernel)
{
  const MspKernelView *kernels = &trace->kernels;
  const char *shapes = msp_string (kernels->strings, kernels->input_shapes[kernel]);
  MspTextId core = trace->is_database ? kernels->core[kernel] : MSP_NULL_TEXT;
  const char *task_type =
      msp_string (kernels->strings, core != MSP_NULL_TEXT ? core : kernels->task_type[kernel]);

  msp_append (trace->run, text, "%s", msp_string (kernels->strings, kernels->name[kernel]));
  if (trace->on_ascend && kernels->task_id[kernel] != MSP_NULL_I64)
    msp_append (trace->run, text, ", %lld, %s", (long long)kernels->task_id[kernel], task_type);
  else if (trace->on_ascend)
    msp_append (trace->run, text, ", None, None");
  if (shapes[0] != '\0')
    msp_append (trace->run, text, ", [input shapes: \"%s\"]", shapes);
  else if (kernels->type[kernel] != MSP_NULL_TEXT && kernels->kind[kernel] == MSP_KERNEL_COMPUTE
           && trace->on_ascend)
    msp_append (trace->run, text, ", [input shapes: N/A]");
  msp_append (trace->run, text, " [duration: ");
  append_number (trace->run, text, (double)kernel_ns (trace, kernel) / 1e3, 3);
  msp_append (trace->run, text, "]\n");
}
