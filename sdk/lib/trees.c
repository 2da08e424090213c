#include <msprof/lib/trees.h>

#include <msprof/lib/index.h>
#include <msprof/lib/text.h>
#include <msprof/lib/views.h>

static int32_t *
new_rows (MspRun *run, int32_t count, int32_t value)
{
  int32_t *rows = MSP_NEW (run, int32_t, (size_t)count);

  for (int32_t i = 0; i < count; i++)
    rows[i] = value;
  return rows;
}

MspRowLists
msp_list_rows (MspRun *run, const int32_t *owners, int32_t row_count, int32_t owner_count)
{
  int32_t *first = new_rows (run, owner_count + 1, MSP_NO_ROW) + 1;
  int32_t *next = MSP_NEW (run, int32_t, (size_t)row_count);

  for (int32_t row = row_count - 1; row >= 0; row--)
    if (owners[row] != MSP_NOT_LISTED)
      {
        next[row] = first[owners[row]];
        first[owners[row]] = row;
      }
  return (MspRowLists){ first, next };
}

typedef struct {
  int32_t node;
  int64_t end_ns;
} OpenSpan;

typedef MSP_VEC (OpenSpan) OpenSpans;

/* The spans that are open on each thread, while events pass in start order. */
typedef struct {
  MspRun *run;
  MspIndex threads;
  MSP_VEC (OpenSpans) stacks; /* the main thread's is the first */
  int64_t last_thread;
  size_t last_stack;
} Nest;

static OpenSpans *
stack_of (Nest *self, int64_t thread)
{
  if (self->stacks.count == 0 || thread != self->last_thread)
    {
      self->last_thread = thread;
      self->last_stack = msp_index_add (self->run, &self->threads, &thread, sizeof thread);
    }
  while (self->stacks.count <= self->last_stack)
    MSP_PUSH (self->run, &self->stacks, (OpenSpans){ 0 });
  return &self->stacks.items[self->last_stack];
}

/* The thread that marks the steps, else that of the first operator, else that of the first event.
 */
static int64_t
find_main_thread (const MspHostEventView *events)
{
  int32_t first_op = MSP_NO_ROW;

  for (int32_t i = 0; i < events->count; i++)
    if (events->kind[i] == MSP_HOST_STEP)
      return events->thread[i];
    else if (events->kind[i] == MSP_HOST_OP && first_op == MSP_NO_ROW)
      first_op = i;
  return events->count > 0 ? events->thread[MSP_MAX (first_op, 0)] : 0;
}

static Nest
new_nest (MspRun *run, const MspHostEventView *events)
{
  Nest self = { run };

  stack_of (&self, find_main_thread (events));
  return self;
}

/* A span that starts as another ends is its successor. */
static void
close_ended (OpenSpans *stack, int64_t time_ns)
{
  while (stack->count > 0 && stack->items[stack->count - 1].end_ns <= time_ns)
    stack->count--;
}

static int32_t
find_holder (Nest *self, OpenSpans *stack, int64_t start_ns, int64_t dur_ns)
{
  OpenSpans *main_stack = &self->stacks.items[0];

  close_ended (stack, start_ns);
  if (stack->count > 0)
    return stack->items[stack->count - 1].node;

  close_ended (main_stack, start_ns);
  for (size_t i = main_stack->count; i > 0; i--)
    if (main_stack->items[i - 1].end_ns >= start_ns + MSP_MAX (dur_ns, 0))
      return main_stack->items[i - 1].node;
  return MSP_NO_ROW;
}

static void
open_span (Nest *self, OpenSpans *stack, int32_t node, int64_t start_ns, int64_t dur_ns)
{
  if (dur_ns > 0)
    MSP_PUSH (self->run, stack, (OpenSpan){ node, start_ns + dur_ns });
}

/* On Ascend a queue's thread makes the runtime calls, long after their operators. */
static bool
launches_in_place (const MspProfile *profile)
{
  return !msp_equals (profile->platform, "ascend");
}

static bool
is_operator (const MspHostEventView *events, int32_t row, bool counts_runtime_calls)
{
  return events->start_ns[row] != MSP_NULL_I64
         && (events->kind[row] == MSP_HOST_OP
             || (counts_runtime_calls && events->kind[row] == MSP_HOST_RUNTIME));
}

/* For each kernel, the event that launched it. */
static int32_t *
find_origins (MspRun *run, const MspProfile *profile, const MspHostEventView *events)
{
  MspKernelView kernels = msp_view_kernels (run, profile);
  int32_t *origins = new_rows (run, kernels.count, MSP_NO_ROW);
  bool in_place = launches_in_place (profile);

  for (int32_t i = 0; i < kernels.count && events->count > 0; i++)
    {
      int32_t origin =
          in_place && kernels.launch[i] != MSP_NO_ROW ? kernels.launch[i] : kernels.op[i];

      if (origin != MSP_NO_ROW && is_operator (events, origin, in_place))
        origins[i] = origin;
    }
  return origins;
}

MspOperatorTree
msp_operator_tree (MspRun *run, const MspProfile *profile)
{
  MspHostEventView events = msp_view_host_events (run, profile);
  int32_t *parent = new_rows (run, events.count, MSP_NOT_LISTED);
  bool in_place = launches_in_place (profile);
  Nest nest = new_nest (run, &events);

  for (int32_t i = 0; i < events.count; i++)
    if (is_operator (&events, i, in_place))
      {
        OpenSpans *stack = stack_of (&nest, events.thread[i]);

        parent[i] = find_holder (&nest, stack, events.start_ns[i], events.dur_ns[i]);
        open_span (&nest, stack, i, events.start_ns[i], events.dur_ns[i]);
      }
  return (MspOperatorTree){ parent, msp_list_rows (run, parent, events.count, events.count),
                            find_origins (run, profile, &events) };
}

typedef struct {
  MspRun *run;
  MspHostEventView events;
  MspMarkerView markers;
  const bool *marker_is_module;
  bool markers_have_threads;
  int32_t next_marker;
  Nest nest;
  MspIndex path_index;
  MSP_VEC (MspModulePath) paths;
  MSP_VEC (MspModuleCall) calls;
  int32_t *call_of_event;
  size_t module_count;
} ModuleBuilder;

/* A backward path has no name of its own, so @name is then null. */
static int32_t
add_path (ModuleBuilder *self, int32_t parent, MspTextId name, bool is_backward)
{
  uint32_t key[] = { (uint32_t)parent, name, is_backward };
  size_t position = msp_index_add (self->run, &self->path_index, key, sizeof key);
  const MspStrings *strings = self->events.count > 0 ? self->events.strings : self->markers.strings;
  MspModulePath path = { is_backward ? self->paths.items[parent].name : msp_string (strings, name),
                         parent, is_backward };

  if (position == self->paths.count)
    MSP_PUSH (self->run, &self->paths, path);
  return (int32_t)position;
}

static int32_t
add_call (ModuleBuilder *self, OpenSpans *stack, MspModuleCall call)
{
  int32_t position = (int32_t)self->calls.count;

  MSP_PUSH (self->run, &self->calls, call);
  open_span (&self->nest, stack, position, call.start_ns, call.dur_ns);
  return position;
}

static bool
is_forward_call (const ModuleBuilder *self, int32_t call)
{
  return call != MSP_NO_ROW && self->calls.items[call].forward == MSP_NO_ROW;
}

/* A module that runs again within the backward pass, to save memory, starts a path of its own. */
static int32_t
add_forward_call (ModuleBuilder *self, OpenSpans *stack, MspTextId name, MspModuleCall call)
{
  int32_t holder = find_holder (&self->nest, stack, call.start_ns, call.dur_ns);

  call.forward = MSP_NO_ROW;
  call.parent = is_forward_call (self, holder) ? holder : MSP_NO_ROW;
  call.path = add_path (
      self, call.parent != MSP_NO_ROW ? self->calls.items[holder].path : MSP_NO_ROW, name, false);
  return add_call (self, stack, call);
}

/* Not every Ascend format says which thread set a marker, so those count as the main thread's. */
static OpenSpans *
stack_of_marker (ModuleBuilder *self, int32_t row)
{
  return self->markers_have_threads && self->markers.thread[row] != MSP_NULL_I64
             ? stack_of (&self->nest, self->markers.thread[row])
             : &self->nest.stacks.items[0];
}

static void
add_markers_until (ModuleBuilder *self, int64_t time_ns)
{
  const MspMarkerView *markers = &self->markers;

  for (; self->next_marker < markers->count && markers->start_ns[self->next_marker] <= time_ns;
       self->next_marker++)
    {
      int32_t row = self->next_marker;

      if (!self->marker_is_module[row] || markers->kind[row] != MSP_MARKER_RANGE
          || markers->start_ns[row] == MSP_NULL_I64)
        continue;
      add_forward_call (self, stack_of_marker (self, row), markers->name[row],
                        (MspModuleCall){ .event = MSP_NO_ROW,
                                         .step_row = markers->step_row[row],
                                         .start_ns = markers->start_ns[row],
                                         .dur_ns = markers->dur_ns[row] });
      self->module_count++;
    }
}

static int32_t
place_event (ModuleBuilder *self, int32_t row)
{
  const MspHostEventView *events = &self->events;
  OpenSpans *stack = stack_of (&self->nest, events->thread[row]);
  int32_t cause = events->kind[row] == MSP_HOST_OP ? events->cause[row] : MSP_NO_ROW;
  MspModuleCall call = { .parent = MSP_NO_ROW,
                         .forward = cause != MSP_NO_ROW ? self->call_of_event[cause] : MSP_NO_ROW,
                         .event = row,
                         .step_row = events->step_row[row],
                         .start_ns = events->start_ns[row],
                         .dur_ns = events->dur_ns[row] };

  self->module_count += events->kind[row] == MSP_HOST_MODULE;
  if (events->kind[row] == MSP_HOST_MODULE
      || msp_starts_with (msp_string (events->strings, events->name[row]), "Optimizer"))
    return add_forward_call (self, stack, events->name[row], call);

  int32_t holder = find_holder (&self->nest, stack, call.start_ns, call.dur_ns);
  if (!is_forward_call (self, call.forward))
    return holder;

  call.path = add_path (self, self->calls.items[call.forward].path, MSP_NULL_TEXT, true);
  return add_call (self, stack, call);
}

static MspModuleTree
finish_module_tree (ModuleBuilder *self, const MspProfile *profile)
{
  int32_t kernel_count = msp_view_kernels (self->run, profile).count;
  int32_t *call_of_kernel = find_origins (self->run, profile, &self->events);
  int32_t call_count = self->module_count > 0 ? (int32_t)self->calls.count : 0;
  int32_t *parents = MSP_NEW (self->run, int32_t, (size_t)call_count);

  for (int32_t i = 0; i < self->events.count && call_count == 0; i++)
    self->call_of_event[i] = MSP_NO_ROW;
  for (int32_t i = 0; i < kernel_count; i++)
    if (call_of_kernel[i] != MSP_NO_ROW)
      call_of_kernel[i] = self->call_of_event[call_of_kernel[i]];
  for (int32_t i = 0; i < call_count; i++)
    parents[i] = self->calls.items[i].parent;

  return (MspModuleTree){
    .calls = self->calls.items,
    .call_count = call_count,
    .paths = self->paths.items,
    .path_count = call_count > 0 ? (int32_t)self->paths.count : 0,
    .children = msp_list_rows (self->run, parents, call_count, call_count),
    .call_of_event = self->call_of_event,
    .call_of_kernel = call_of_kernel,
  };
}

MspModuleTree
msp_module_tree_of_markers (MspRun *run, const MspProfile *profile, const bool *is_module)
{
  ModuleBuilder self = { run, msp_view_host_events (run, profile) };
  const MspHostEventView *events = &self.events;
  bool in_place = launches_in_place (profile);

  if (is_module != NULL)
    self.markers = msp_view_markers (run, profile);
  self.marker_is_module = is_module;
  self.markers_have_threads = in_place;
  self.nest = new_nest (run, events);
  self.call_of_event = new_rows (run, events->count, MSP_NO_ROW);

  for (int32_t i = 0; i < events->count && events->start_ns[i] != MSP_NULL_I64; i++)
    if (is_operator (events, i, in_place)
        || (is_module == NULL && events->kind[i] == MSP_HOST_MODULE))
      {
        add_markers_until (&self, events->start_ns[i]);
        self.call_of_event[i] = place_event (&self, i);
      }
  add_markers_until (&self, INT64_MAX);
  return finish_module_tree (&self, profile);
}

MspModuleTree
msp_module_tree (MspRun *run, const MspProfile *profile, const char *marker_domain)
{
  if (marker_domain == NULL)
    return msp_module_tree_of_markers (run, profile, NULL);

  MspMarkerView markers = msp_view_markers (run, profile);
  bool *is_module = MSP_NEW (run, bool, (size_t)markers.count);

  for (int32_t i = 0; i < markers.count; i++)
    is_module[i] = msp_equals (msp_string (markers.strings, markers.domain[i]), marker_domain);
  return msp_module_tree_of_markers (run, profile, is_module);
}
