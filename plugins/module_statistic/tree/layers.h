/* The model's layers, each with its device time, and which of them repeat one another. */
#pragma once

#include "modules.h"

#include <msprof/lib/memory.h>

typedef enum {
  TIME_FORWARD,
  TIME_BACKWARD,
  TIME_OTHER, /* the rest of the compute kernels: the optimizer's, and those outside the modules */
  TIME_COMMUNICATION,
  TIME_COPY,
  TIME_KINDS,
} TimeKind;

#define PASSES (TIME_BACKWARD + 1)

/* What a layer and the layers in it compute in one pass, over all calls. */
typedef struct {
  uint64_t signature; /* of the kernels' types and shapes */
  int64_t total_ns;
  int64_t slowest_call_ns;
} PassWork;

/* One instance of a module. A parent precedes its children. */
typedef struct {
  const char *name;
  const char *class_name;
  int32_t parent;
  int32_t fold;
  int64_t call_count;
  PassWork work[PASSES];
} Layer;

/* Layers that repeat one another, which make one row of the tree. */
typedef struct {
  int32_t first_layer;
  int32_t parent;
  int64_t layer_count;
  int64_t call_count;
} Fold;

typedef struct {
  const Modules *modules;
  bool knows_shapes;
  MSP_VEC (Layer) layers;
  MSP_VEC (Fold) folds;
  int32_t *layer_of_call; /* for forward calls */
} Layers;

Layers layers_find (const Modules *modules);

TimeKind time_kind_of_kernel (const Modules *modules, int32_t kernel);

/* MSP_NO_ROW for a kernel outside the modules. */
int32_t fold_of_kernel (const Layers *self, int32_t kernel);
