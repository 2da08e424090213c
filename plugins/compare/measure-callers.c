/* Compute time by the operator and the module that launched it. */
#include "measure.h"
#include "names.h"

#include <string.h>

#define NO_OPERATOR "(no operator)"
#define NO_MODULE "(no module)"

typedef struct {
  const char *name; /* mapped; NULL until the text is met */
  bool is_users_call;
  KeyHandle handle;
} OperatorName;

typedef struct {
  MspRun *run;
  MspHostEventView events;
  OperatorName *by_text;
} OperatorNames;

/* Operators have a namespace, as in `aten::linear`; labels and the runtime's own calls have none.
 * Autograd's wrappers have one, but say less than the operator within. */
static OperatorName *
name_of (const OperatorNames *self, int32_t event)
{
  OperatorName *known = &self->by_text[self->events.name[event]];

  if (known->name == NULL)
    {
      const char *name = msp_string (self->events.strings, self->events.name[event]);

      *known = (OperatorName){ map_name (self->run, name),
                               strstr (name, "::") != NULL && strstr (name, "autograd::") == NULL };
    }
  return known;
}

/* The outermost operator around a launch: the call as the model's code spells it. */
static OperatorName *
find_operator (const OperatorNames *self, int32_t innermost)
{
  int32_t found = innermost;

  for (int32_t row = innermost; row != MSP_NO_ROW; row = self->events.parent[row])
    if (self->events.kind[row] == MSP_HOST_OP && name_of (self, row)->is_users_call)
      found = row;
  return name_of (self, found);
}

static void
record_operators (Recorder *recorder, const MspKernelView *kernels)
{
  MspRun *run = recorder->run;
  OperatorNames names = { run, msp_view_host_events (run, recorder->profile) };
  OperatorName none = { NO_OPERATOR };

  if (names.events.count == 0 || !msp_column_has_values (run, kernels->table, "op"))
    return;

  names.by_text = MSP_NEW (run, OperatorName, kernels->strings->count);
  recorder->traits.sections |= SECTION_BIT (SECTION_OPERATORS);
  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == MSP_KERNEL_COMPUTE)
      {
        OperatorName *op =
            kernels->op[i] != MSP_NO_ROW ? find_operator (&names, kernels->op[i]) : &none;

        record_by_handle (recorder, kernels->step_row[i], (Key){ SECTION_OPERATORS, op->name },
                          &op->handle, kernels->dur_ns[i]);
      }
  msp_free (run, names.by_text);
}

/* The target's profiles come first. */
static bool
has_another_run (MspRun *run)
{
  return run->host->profile (run, run->host->profile_count (run) - 1)->role != MSP_ROLE_TARGET;
}

/* One text for each class, since a recorder tells keys apart by their address. */
static const char **
list_classes (MspRun *run, const MspModuleTree *tree, const ModuleName *names)
{
  const char **classes = MSP_NEW (run, const char *, (size_t)tree->path_count);
  MspIndex index = { 0 };

  for (int32_t i = 0; i < tree->path_count; i++)
    {
      const char *label =
          msp_format (run, "%s%s", tree->paths[i].is_backward ? "[ BACKWARD ] " : "",
                      bare_class_name (names[i].class_name));
      size_t position = msp_index_add_text (run, &index, label);

      classes[i] = index.keys.items[position].bytes;
    }
  return classes;
}

static void
record_modules (Recorder *recorder, const MspKernelView *kernels)
{
  MspRun *run = recorder->run;
  MspModuleTree tree = find_modules (run, recorder->profile);

  if (tree.call_count == 0)
    return;

  const ModuleName *names = name_modules (run, &tree);
  const char **classes = list_classes (run, &tree, names);
  /* A large model has thousands of paths, too many to keep for each step of every job's ranks. */
  bool keeps_paths = has_another_run (run);

  recorder->traits.sections |=
      SECTION_BIT (SECTION_MODULE_CLASSES) | (keeps_paths ? SECTION_BIT (SECTION_MODULES) : 0);
  for (int32_t i = 0; i < kernels->count; i++)
    {
      int32_t call = tree.call_of_kernel[i];
      int32_t path = call != MSP_NO_ROW ? tree.calls[call].path : MSP_NO_ROW;

      if (kernels->kind[i] != MSP_KERNEL_COMPUTE)
        continue;
      record (recorder, kernels->step_row[i],
              (Key){ SECTION_MODULE_CLASSES, path != MSP_NO_ROW ? classes[path] : NO_MODULE },
              kernels->dur_ns[i]);
      if (keeps_paths)
        record (recorder, kernels->step_row[i],
                (Key){ SECTION_MODULES, path != MSP_NO_ROW ? names[path].path : NO_MODULE },
                kernels->dur_ns[i]);
    }
}

void
measure_callers (Recorder *recorder)
{
  MspKernelView kernels = msp_view_kernels (recorder->run, recorder->profile);

  if (!has_all_kernels (recorder))
    return;
  record_operators (recorder, &kernels);
  record_modules (recorder, &kernels);
}
