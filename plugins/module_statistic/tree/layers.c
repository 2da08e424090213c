#include "layers.h"

#include <msprof/lib/index.h>
#include <msprof/lib/text.h>

TimeKind
time_kind_of_kernel (const Modules *modules, int32_t kernel)
{
  int32_t visit = modules->visit_of_kernel[kernel];

  if (modules->kernels.kind[kernel] == MSP_KERNEL_COMMUNICATION)
    return TIME_COMMUNICATION;
  if (modules->kernels.kind[kernel] == MSP_KERNEL_COPY)
    return TIME_COPY;
  if (visit != MSP_NO_ROW && visit_is_backward (modules, visit))
    return TIME_BACKWARD;
  return visit != MSP_NO_ROW && call_is_module (modules, visit) ? TIME_FORWARD : TIME_OTHER;
}

int32_t
fold_of_kernel (const Layers *self, int32_t kernel)
{
  int32_t visit = self->modules->visit_of_kernel[kernel];

  if (visit == MSP_NO_ROW)
    return MSP_NO_ROW;
  return self->layers.items[self->layer_of_call[visit_forward_call (self->modules, visit)]].fold;
}

static uint64_t
mix (uint64_t hash, uint64_t value)
{
  hash = (hash + value + 1) * UINT64_C (0x9e3779b97f4a7c15);
  return hash ^ (hash >> 29);
}

/* Tells apart the calls that one call makes to modules of one name. */
typedef struct {
  const char *class_name;
  bool names_one_instance;
  int32_t last_parent;
  int32_t next_place;
} PathState;

static int32_t
take_place (const Modules *modules, PathState *state, int32_t call)
{
  int32_t parent = modules->tree.calls[call].parent;

  if (state->class_name == NULL)
    {
      const char *name = module_name (modules, call);

      state->class_name = module_class (modules->run, name);
      state->names_one_instance = modules->names_instances || !msp_equals (state->class_name, name);
    }
  if (state->names_one_instance || parent == MSP_NO_ROW || parent != state->last_parent)
    state->next_place = 0;
  state->last_parent = parent;
  return state->next_place++;
}

static void
find_layers (Layers *self)
{
  const Modules *modules = self->modules;
  MspRun *run = modules->run;
  PathState *states = MSP_NEW (run, PathState, (size_t)modules->tree.path_count);
  MspIndex index = { 0 };

  for (int32_t i = 0; i < modules->tree.call_count; i++)
    {
      const MspModuleCall *call = &modules->tree.calls[i];

      if (visit_is_backward (modules, i))
        continue;

      int32_t parent = call->parent != MSP_NO_ROW ? self->layer_of_call[call->parent] : MSP_NO_ROW;
      int32_t place = take_place (modules, &states[call->path], i);
      int32_t key[] = { parent, call->path, place };
      size_t position = msp_index_add (run, &index, key, sizeof key);

      if (position >= self->layers.count)
        {
          const char *name = module_name (modules, i);

          MSP_PUSH (run, &self->layers,
                    (Layer){ place > 0 ? msp_format (run, "%s[%d]", name, place) : name,
                             states[call->path].class_name, parent });
        }
      self->layer_of_call[i] = (int32_t)position;
      self->layers.items[position].call_count += call->step_row != MSP_NO_ROW;
    }
}

typedef struct {
  MspTextId shapes;
  MspTextId types;
} Inputs;

/* Those of the kernel; on a GPU or at Level0, those of the nearest operator of its visit. */
static Inputs
inputs_of (const Modules *modules, int32_t kernel)
{
  const MspHostEventView *events = &modules->events;
  int64_t visit_ns = modules->tree.calls[modules->visit_of_kernel[kernel]].start_ns;
  Inputs inputs = { modules->kernels.input_shapes[kernel], modules->kernels.input_types[kernel] };

  for (int32_t op = modules->origin_of_kernel[kernel];
       inputs.shapes == MSP_NULL_TEXT && op != MSP_NO_ROW && events->start_ns[op] >= visit_ns;
       op = events->parent[op])
    inputs = (Inputs){ events->input_shapes[op], events->input_types[op] };
  return inputs;
}

/* A few kernels have no inputs, or come from no operator. */
static bool
most_have_shapes (const Modules *modules)
{
  int64_t balance = 0;

  for (int32_t i = 0; i < modules->kernels.count; i++)
    if (time_kind_of_kernel (modules, i) == TIME_FORWARD)
      balance += inputs_of (modules, i).shapes != MSP_NULL_TEXT ? 1 : -1;
  return balance > 0;
}

/* The grid tells the size of a GPU kernel that has no shapes. */
static uint64_t
kernel_signature (const Modules *modules, int32_t kernel)
{
  const MspKernelView *kernels = &modules->kernels;
  Inputs inputs = inputs_of (modules, kernel);
  MspTextId type = kernels->type[kernel];
  uint64_t hash = mix (0, type != MSP_NULL_TEXT ? type : kernels->name[kernel]);

  return mix (mix (mix (hash, inputs.shapes), inputs.types), (uint32_t)kernels->block_dim[kernel]);
}

static void
add_work (PassWork *sum, uint64_t signature, int64_t dur_ns)
{
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each forward call has a layer. */
  sum->signature += signature;
  sum->total_ns += dur_ns;
  sum->slowest_call_ns = MSP_MAX (sum->slowest_call_ns, dur_ns);
}

static void
measure_pass (Layers *self, TimeKind pass)
{
  const Modules *modules = self->modules;
  PassWork *of_call = MSP_NEW (modules->run, PassWork, (size_t)modules->tree.call_count);

  for (int32_t i = 0; i < modules->kernels.count; i++)
    if (modules->counts_kernel[i] && time_kind_of_kernel (modules, i) == pass)
      add_work (&of_call[visit_forward_call (modules, modules->visit_of_kernel[i])],
                kernel_signature (modules, i), modules->kernels.dur_ns[i]);

  for (int32_t i = modules->tree.call_count - 1; i >= 0; i--)
    if (!visit_is_backward (modules, i))
      {
        int32_t parent = modules->tree.calls[i].parent;

        add_work (&self->layers.items[self->layer_of_call[i]].work[pass], of_call[i].signature,
                  of_call[i].total_ns);
        if (parent != MSP_NO_ROW)
          add_work (&of_call[parent], of_call[i].signature, of_call[i].total_ns);
      }
  msp_free (modules->run, of_call);
}

/* Numbers the layers without children, within their parent and class. Those that do the same work
 * share a number, so the Linears of an attention block fold and the convolutions of a CNN do not.
 */
typedef struct {
  MspIndex classes;
  MSP_VEC (uint64_t) counts;
  MspIndex works;
  MSP_VEC (uint64_t) numbers;
} LeafNumbers;

static uint64_t
number_leaf (const Layers *self, LeafNumbers *leaves, size_t position, uint64_t class_id)
{
  MspRun *run = self->modules->run;
  const Layer *layer = &self->layers.items[position];
  uint64_t key[] = { (uint64_t)layer->parent, class_id,
                     self->knows_shapes ? layer->work[TIME_FORWARD].signature : position };
  size_t group = msp_index_add (run, &leaves->classes, key, 2 * sizeof *key);
  size_t work = msp_index_add (run, &leaves->works, key, sizeof key);

  if (group == leaves->counts.count)
    MSP_PUSH (run, &leaves->counts, 0);
  if (work == leaves->numbers.count)
    MSP_PUSH (run, &leaves->numbers, leaves->counts.items[group]++);
  return leaves->numbers.items[work];
}

/* Layers with children fold if the classes of those agree, whatever their shapes: the experts of
 * two layers never get the same tokens. */
static void
fold_layers (Layers *self)
{
  MspRun *run = self->modules->run;
  uint64_t *class_ids = MSP_NEW (run, uint64_t, self->layers.count);
  uint64_t *makeup = MSP_NEW (run, uint64_t, self->layers.count);
  MspIndex classes = { 0 };
  MspIndex folds = { 0 };
  LeafNumbers leaves = { 0 };

  for (size_t i = 0; i < self->layers.count; i++)
    {
      const Layer *layer = &self->layers.items[i];

      class_ids[i] = msp_index_add_text (run, &classes, layer->class_name);
      if (layer->parent != MSP_NO_ROW)
        makeup[layer->parent] = mix (makeup[layer->parent], class_ids[i]);
    }
  for (size_t i = 0; i < self->layers.count; i++)
    {
      Layer *layer = &self->layers.items[i];
      int32_t parent =
          layer->parent != MSP_NO_ROW ? self->layers.items[layer->parent].fold : MSP_NO_ROW;
      uint64_t key[] = { (uint64_t)parent, class_ids[i], makeup[i],
                         makeup[i] == 0 ? number_leaf (self, &leaves, i, class_ids[i]) : 0 };
      size_t fold = msp_index_add (run, &folds, key, sizeof key);

      if (fold == self->folds.count)
        MSP_PUSH (run, &self->folds, (Fold){ (int32_t)i, parent });
      layer->fold = (int32_t)fold;
      self->folds.items[fold].layer_count++;
      self->folds.items[fold].call_count += layer->call_count;
    }
}

Layers
layers_find (const Modules *modules)
{
  MspRun *run = modules->run;
  Layers self = {
    .modules = modules,
    .knows_shapes = most_have_shapes (modules),
    .layer_of_call = MSP_NEW (run, int32_t, (size_t)modules->tree.call_count),
  };

  find_layers (&self);
  measure_pass (&self, TIME_FORWARD);
  measure_pass (&self, TIME_BACKWARD);
  fold_layers (&self);
  return self;
}
