/* What the rules about kernels share: each kernel's pipe ratios, and groups of like kernels. */
#pragma once

#include "study.h"

/* X (ID, name) */
#define PIPES(X)                                                                                   \
  X (MAC, aic_mac)                                                                                 \
  X (CUBE_SCALAR, aic_scalar)                                                                      \
  X (CUBE_MTE1, aic_mte1)                                                                          \
  X (CUBE_MTE2, aic_mte2)                                                                          \
  X (CUBE_MTE3, aic_mte3)                                                                          \
  X (FIXPIPE, aic_fixpipe)                                                                         \
  X (VEC, aiv_vec)                                                                                 \
  X (VECTOR_SCALAR, aiv_scalar)                                                                    \
  X (VECTOR_MTE2, aiv_mte2)                                                                        \
  X (VECTOR_MTE3, aiv_mte3)

#define PIPE_ID(ID, name) PIPE_##ID,
typedef enum {
  PIPES (PIPE_ID) PIPE_COUNT
} Pipe;
#undef PIPE_ID

/* The share of its core's time for which each pipe was busy. All are 0 if they were not recorded.
 */
typedef struct {
  double ratio[PIPE_COUNT];
} Pipes;

/* Compute kernels that agree in all of this. On a GPU the inputs are those of the operator. */
typedef struct {
  MspTextId name;
  MspTextId type; /* the name, where no type is recorded */
  MspTextId core;
  MspTextId input_shapes;
  MspTextId input_types;
  MspTextId output_shapes;
  MspTextId output_types;
  int32_t block_dim;
  int32_t mix_block_dim;
} KernelKind;

typedef struct {
  KernelKind kind;
  bool is_on_cpu;
  bool communicates; /* it exchanges data with other ranks, so its pipes idle while it waits */
  MspTally tally;
  int32_t longest;        /* a row of `kernels` */
  int64_t measured_count; /* of the kernels that have pipe ratios */
  Pipes pipes;            /* their mean */
} KernelGroup;

struct Device {
  bool is_ready;
  Pipes *pipes;      /* for each row of `kernels`; NULL if none has any */
  int32_t *group_of; /* likewise; MSP_NO_ROW for other work, and kernels without a duration */
  MSP_VEC (KernelGroup) groups;
  int64_t all_kernels_ns; /* summed, with communication */
};

/* Measured at the first call. */
const Device *device_of (const Study *study);

/* The group of a kernel that computes on the accelerator's cores, and does nothing else; or NULL.
 */
static inline const KernelGroup *
device_core_work (const Device *device, int32_t kernel)
{
  int32_t number = device->group_of[kernel];
  const KernelGroup *group = number != MSP_NO_ROW ? &device->groups.items[number] : NULL;

  return group != NULL && !group->is_on_cpu && !group->communicates ? group : NULL;
}

const char *pipe_name (Pipe pipe);

/* PIPE_COUNT if there is none of that name. */
Pipe pipe_by_name (const char *name);

Pipe pipes_busiest (const Pipes *pipes);

/* For titles: `aclnnMul_MulAiCore_Mul` reads as its last part, and a C++ signature as its name. */
const char *kernel_short_name (MspRun *run, const char *name);

static inline const char *
study_text (const Study *study, MspTextId id)
{
  return msp_string (study->kernels.strings, id);
}
