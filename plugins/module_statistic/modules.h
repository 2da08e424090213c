/* Finds a profile's modules, and the module call behind each kernel. */
#pragma once

#include <msprof/lib/trees.h>
#include <msprof/lib/views.h>

/* A *visit* is a stay in a module: a forward call, or consecutive backward calls of one forward
 * call together with what their thread does between them. It goes by its first call's row. */
typedef struct {
  MspRun *run;
  const MspProfile *profile;
  MspKernelView kernels;
  MspHostEventView events;
  MspModuleTree tree;   /* has no calls if nothing marks modules */
  bool names_instances; /* false for markers, which may give all layers one name */
  int32_t *visit_of_kernel;
  int32_t *origin_of_kernel; /* its operator; lacking one within the visit, its runtime call */
  bool *counts_kernel;       /* it has a duration and lies in a step */
  int32_t step_count;        /* those with such a kernel; at least 1 */
} Modules;

Modules modules_find (MspRun *run, const MspProfile *profile);

/* Skips the profile, saying what to collect. */
MspStatus modules_skip (const Modules *self);

static inline bool
visit_is_backward (const Modules *self, int32_t visit)
{
  return self->tree.calls[visit].forward != MSP_NO_ROW;
}

static inline int32_t
visit_forward_call (const Modules *self, int32_t visit)
{
  return visit_is_backward (self, visit) ? self->tree.calls[visit].forward : visit;
}

/* The tree's forward calls include the optimizer's, which is no module of the model. */
static inline bool
call_is_module (const Modules *self, int32_t call)
{
  int32_t event = self->tree.calls[call].event;

  return event == MSP_NO_ROW || self->events.kind[event] == MSP_HOST_MODULE;
}

/* Without the `nn.Module: ` of a frame. */
const char *module_name (const Modules *self, int32_t call);

/* The length of @name less a final `_<digits>`. */
size_t module_class_length (const char *name);

/* `Linear_3` gives `Linear`, and `layers.12.mlp` gives `layers.*.mlp`. */
const char *module_class (MspRun *run, const char *name);
