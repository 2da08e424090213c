/* Floating-point operations from shapes; a multiply-add is two. */
#pragma once

#include <msprof/lib/views.h>

#include <stdbool.h>

/* The backward pass of attention has five matrix products, one of them redone, to the forward two.
 */
#define ATTENTION_BACKWARD_FACTOR 2.5

typedef struct {
  double flops;       /* NaN if the shapes do not tell */
  bool is_estimate;   /* it rests on something that the profile does not record, such as a mask */
  int typed_input;    /* the input whose type is that of the arithmetic */
  const char *family; /* NULL if this is no matmul, convolution or attention */
} Flops;

/* For an Ascend kernel. */
Flops flops_of_kernel (const MspKernelView *kernels, int32_t kernel);

/* For a PyTorch operator. */
Flops flops_of_operator (const MspHostEventView *events, int32_t event);
