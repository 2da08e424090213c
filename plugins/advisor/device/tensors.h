/* The tensors in a kernel's texts of shapes and data types. */
#pragma once

#include "study.h"

#define TENSOR_MAX_AXES 8

typedef struct {
  int axis_count; /* 0 for a scalar or an absent tensor; further axes count only in @elements */
  int64_t axes[TENSOR_MAX_AXES];
  double elements;   /* 0 if it is absent or its shape is not known */
  double size_bytes; /* 0 if its type is not known either */
} Tensor;

/* Those that are still to be read. */
typedef struct {
  const char *shapes;
  const char *types;
  const MspValue *element_bytes;
} Tensors;

/* @types may be MSP_NULL_TEXT. */
Tensors tensors_open (const Study *study, MspTextId shapes, MspTextId types);

/* False, with an absent @tensor, after the last. */
bool tensors_next (Tensors *tensors, Tensor *tensor);

/* Such as `4096,1,1024`. */
const char *tensor_describe (MspRun *run, const Tensor *tensor);

/* The first few shapes that are not empty, short enough for a title. */
const char *tensors_abridge (const Study *study, MspTextId shapes);
