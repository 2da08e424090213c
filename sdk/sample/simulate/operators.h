/* The operators of the simulated model, and what their kernels cost. */
#pragma once

#include "sdk/sample/sample.h"

enum {
  CUBE_CORES = 24,
  VECTOR_CORES = 48,
  NOMINAL_MHZ = 1800,
  MICROBATCH_SIZE = 2
};

typedef enum {
  CORE_CUBE,
  CORE_VECTOR,
  CORE_MIXED,
  CORE_CPU
} Core;

typedef enum {
  OP_NONE,
  OP_EMBEDDING,
  OP_EMBEDDING_GRAD,
  OP_NORM,
  OP_NORM_GRAD,
  OP_QKV,
  OP_QKV_GRAD,
  OP_QKV_WEIGHT_GRAD,
  OP_ATTENTION,
  OP_ATTENTION_GRAD,
  OP_PROJECT,
  OP_PROJECT_GRAD,
  OP_PROJECT_WEIGHT_GRAD,
  OP_UP,
  OP_UP_GRAD,
  OP_UP_WEIGHT_GRAD,
  OP_SWIGLU,
  OP_SWIGLU_GRAD,
  OP_DOWN,
  OP_DOWN_GRAD,
  OP_DOWN_WEIGHT_GRAD,
  OP_ADD,
  OP_HEAD,
  OP_HEAD_GRAD,
  OP_HEAD_WEIGHT_GRAD,
  OP_SOFTMAX,
  OP_SOFTMAX_GRAD,
  OP_GRADIENT_NORM,
  OP_ADAM,
  OP_POW,
  OP_MEAN,
  OP_ADD_EPSILON,
  OP_RSQRT,
  OP_MUL,
  OP_CAST,
  OP_INDEX_PUT,
  N_OPERATORS,
} OperatorId;

typedef struct {
  const char *name; /* in the framework */
  const char *api;  /* in CANN */
  const char *type; /* of its kernel */
  Core core;
  const char *inputs; /* shapes, with a letter for each dimension */
  const char *output;
} Operator;

/* An operator at given dimensions. */
typedef struct {
  const Operator *op;
  char *name;
  char *input_shapes; /* "8192,2048;2048" */
  char *output_shape;
  int n_inputs;
  int64_t input_bytes;
  int64_t output_bytes;
  int64_t duration_ns; /* at the nominal clock, without jitter */
} Kernel;

typedef struct {
  Kernel kernels[N_OPERATORS];
  int64_t activation_bytes;   /* what passes from layer to layer */
  int64_t layer_weight_bytes; /* on one rank */
} KernelSet;

KernelSet *kernel_set_new (const MspSampleOptions *options, int sequence_length);
void kernel_set_free (KernelSet *self);

bool operator_type_exists (const char *type);
