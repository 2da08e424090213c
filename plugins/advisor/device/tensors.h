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

typedef MSP_VEC (Tensor) Tensors;

/* @types may be MSP_NULL_TEXT. */
Tensors tensors_parse (const Study *study, MspTextId shapes, MspTextId types);
void tensors_clear (const Study *study, Tensors *tensors);

/* An absent tensor if there is none at @position. */
Tensor tensors_at (const Tensors *tensors, size_t position);

/* Such as `4096,1,1024`. */
const char *tensor_describe (MspRun *run, const Tensor *tensor);

/* The first few shapes that are not empty, short enough for a title. */
const char *tensors_abridge (const Study *study, MspTextId shapes);
