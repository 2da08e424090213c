#include "operator-rows.h"

#include <msprof/lib/index.h>
#include <msprof/lib/text.h>

/* A call of an operator that launched kernels. */
typedef struct {
  int32_t event;
  int32_t visit;
  uint32_t place; /* among those of its visit */
} Launch;

typedef struct {
  const char *parent;
  const char *module;
} Label;

typedef struct {
  const Modules *modules;
  MspRun *run;
  MspRowLists kernels_of_event;
  MSP_VEC (Launch) launches;
  uint32_t *sequence_of_visit;
  Label *label_of_path;
  MspIndex row_index;
  MSP_VEC (uint32_t) key;
  OperatorRows result;
} Builder;

static int32_t
nearest_module (const Modules *modules, int32_t call)
{
  while (call != MSP_NO_ROW && !call_is_module (modules, call))
    call = modules->tree.calls[call].parent;
  return call;
}

static int32_t
listed_visit (const Modules *modules, int32_t kernel)
{
  int32_t visit = modules->visit_of_kernel[kernel];

  if (visit == MSP_NO_ROW || modules->kernels.kind[kernel] == MSP_KERNEL_COPY
      || modules->kernels.dur_ns[kernel] < 0)
    return MSP_NO_ROW;

  int32_t module = nearest_module (modules, visit_forward_call (modules, visit));
  return module != MSP_NO_ROW && visit_is_backward (modules, visit) ? visit : module;
}

/* A sequence's number is that of the pair of the sequence before and its last operator. */
static void
find_launches (Builder *self)
{
  const Modules *modules = self->modules;
  int32_t *owners = MSP_NEW (self->run, int32_t, (size_t)modules->kernels.count);
  uint32_t *launch_count = MSP_NEW (self->run, uint32_t, (size_t)modules->tree.call_count);
  MspIndex sequences = { 0 };

  for (int32_t i = 0; i < modules->kernels.count; i++)
    owners[i] =
        listed_visit (modules, i) != MSP_NO_ROW ? modules->origin_of_kernel[i] : MSP_NOT_LISTED;
  self->kernels_of_event =
      msp_list_rows (self->run, owners, modules->kernels.count, modules->events.count);

  for (int32_t event = 0; event < modules->events.count; event++)
    if (self->kernels_of_event.first[event] != MSP_NO_ROW)
      {
        int32_t visit = listed_visit (modules, self->kernels_of_event.first[event]);
        uint32_t key[] = { self->sequence_of_visit[visit], modules->events.name[event] };

        self->sequence_of_visit[visit] =
            1 + (uint32_t)msp_index_add (self->run, &sequences, key, sizeof key);
        MSP_PUSH (self->run, &self->launches, (Launch){ event, visit, launch_count[visit]++ });
      }
}

static const char *
join_parents (const Modules *modules, int32_t module)
{
  MSP_VEC (int32_t) parents = { 0 };
  MspBuffer path = { 0 };

  while ((module = nearest_module (modules, modules->tree.calls[module].parent)) != MSP_NO_ROW)
    MSP_PUSH (modules->run, &parents, module);
  while (parents.count > 0)
    msp_append_item (modules->run, &path, "/",
                     module_name (modules, parents.items[--parents.count]));
  msp_free (modules->run, parents.items);
  return path.text != NULL ? path.text : "";
}

static Label
label_of (Builder *self, int32_t visit)
{
  const Modules *modules = self->modules;
  Label *label = &self->label_of_path[modules->tree.calls[visit].path];

  if (label->module == NULL)
    {
      int32_t module = nearest_module (modules, visit_forward_call (modules, visit));

      label->parent = join_parents (modules, module);
      label->module =
          msp_format (self->run, "%s%s", visit_is_backward (modules, visit) ? "[Backward]" : "",
                      module_name (modules, module));
    }
  return *label;
}

/* A collective's own name has a serial number, which would give each call a row. */
static MspTextId
listed_name (const MspKernelView *kernels, int32_t kernel)
{
  return kernels->kind[kernel] == MSP_KERNEL_COMMUNICATION && kernels->type[kernel] != MSP_NULL_TEXT
             ? kernels->type[kernel]
             : kernels->name[kernel];
}

static OperatorRow
new_row (Builder *self, const Launch *launch)
{
  const Modules *modules = self->modules;
  const MspStrings *strings = modules->kernels.strings;
  Label label = label_of (self, launch->visit);
  MspBuffer list = { 0 };
  OperatorRow row = { label.parent,
                      label.module,
                      "",
                      msp_string (strings, modules->events.name[launch->event]),
                      .is_backward = visit_is_backward (modules, launch->visit),
                      .sequence = self->sequence_of_visit[launch->visit] };

  MSP_FOREACH_ROW (kernel, self->kernels_of_event, launch->event)
    {
      msp_append_item (self->run, &list, ", ",
                       msp_string (strings, listed_name (&modules->kernels, kernel)));
      row.kernel_count++;
    }
  row.kernel_list = list.text;
  return row;
}

static void
add_launch (Builder *self, const Launch *launch)
{
  const MspKernelView *kernels = &self->modules->kernels;
  int32_t place = 0;

  self->key.count = 0;
  MSP_PUSH (self->run, &self->key, (uint32_t)self->modules->tree.calls[launch->visit].path);
  MSP_PUSH (self->run, &self->key, self->sequence_of_visit[launch->visit]);
  MSP_PUSH (self->run, &self->key, launch->place);
  MSP_FOREACH_ROW (kernel, self->kernels_of_event, launch->event)
    MSP_PUSH (self->run, &self->key, listed_name (kernels, kernel));

  size_t position = msp_index_add (self->run, &self->row_index, self->key.items,
                                   self->key.count * sizeof *self->key.items);
  if (position == self->result.rows.count)
    MSP_PUSH (self->run, &self->result.rows, new_row (self, launch));

  OperatorRow *row = &self->result.rows.items[position];
  row->call_count++;
  row->visit_count += launch->place == 0;
  MSP_FOREACH_ROW (kernel, self->kernels_of_event, launch->event)
    {
      row->total_ns += kernels->dur_ns[kernel];
      self->result.row_of_kernel[kernel] = (int32_t)position;
      self->result.place_of_kernel[kernel] = place++;
    }
}

/* Numbers the sequences of @count neighbouring rows of one module, if there are several. */
static void
name_variants (MspRun *run, OperatorRow *rows, size_t count)
{
  MspIndex sequences = { 0 };

  for (size_t i = 0; i < count; i++)
    msp_index_add (run, &sequences, &rows[i].sequence, sizeof rows[i].sequence);
  for (size_t i = 0; i < count && sequences.keys.count > 1; i++)
    rows[i].variant = msp_format (
        run, "_%zu", msp_index_find (&sequences, &rows[i].sequence, sizeof rows[i].sequence));
  msp_index_clear (run, &sequences);
}

OperatorRows
operator_rows_find (const Modules *modules)
{
  MspRun *run = modules->run;
  size_t kernel_count = (size_t)modules->kernels.count;
  Builder self = {
    .modules = modules,
    .run = run,
    .sequence_of_visit = MSP_NEW (run, uint32_t, (size_t)modules->tree.call_count),
    .label_of_path = MSP_NEW (run, Label, (size_t)modules->tree.path_count),
    .result.row_of_kernel = MSP_NEW (run, int32_t, kernel_count),
    .result.place_of_kernel = MSP_NEW (run, int32_t, kernel_count),
  };

  for (size_t i = 0; i < kernel_count; i++)
    self.result.row_of_kernel[i] = MSP_NO_ROW;
  find_launches (&self);
  for (size_t i = 0; i < self.launches.count; i++)
    add_launch (&self, &self.launches.items[i]);

  OperatorRow *rows = self.result.rows.items;
  for (size_t first = 0, end = 1; end <= self.result.rows.count; end++)
    if (end == self.result.rows.count || rows[end].module != rows[first].module)
      {
        name_variants (run, rows + first, end - first);
        first = end;
      }
  return self.result;
}
