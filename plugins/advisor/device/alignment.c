#include "alignment.h"

#include "tensors.h"

#include <math.h>

static bool
is_off (Check *check, double length)
{
  return fmod (length, check_number (check, "alignment")) > 0;
}

/* In the blocked NZ layout the inner length is spread over axes 1 and 2. */
static double
inner_length (const Tensor *tensor, bool may_be_blocked)
{
  if (tensor->axis_count == 4 && may_be_blocked)
    return (double)tensor->axes[1] * (double)tensor->axes[2];
  return tensor->axis_count > 0 ? (double)tensor->axes[tensor->axis_count - 1] : 0;
}

bool
matmul_is_misaligned (Check *check, const KernelGroup *group)
{
  const Study *study = check->study;
  const char *formats = study_text (study, study->kernels.input_formats[group->longest]);
  bool may_be_blocked = *formats == '\0' || msp_contains_nocase (formats, "NZ");
  Tensors inputs = tensors_open (study, group->kind.input_shapes, MSP_NULL_TEXT);
  Tensor left;
  Tensor right;

  tensors_next (&inputs, &left);
  tensors_next (&inputs, &right);
  return is_off (check, inner_length (&left, may_be_blocked))
         || is_off (check, inner_length (&right, may_be_blocked));
}

/* The first output is the softmax's maximum, [batch, heads, sequence, 8]; in the backward kernel
 * that tensor is an input, and the first output is shaped like the query. */
static Tensor
find_softmax_shape (Tensors inputs, Tensors outputs)
{
  enum {
    SOFTMAX_WIDTH = 8
  };
  Tensor first;

  tensors_next (&outputs, &first);

  Tensor tensor = first;
  do
    if (tensor.axis_count == 4 && tensor.axes[3] == SOFTMAX_WIDTH)
      return tensor;
  while (tensors_next (&inputs, &tensor));
  return first.axis_count == 4 ? first : (Tensor){ 0 };
}

bool
attention_is_misaligned (Check *check, const KernelGroup *group)
{
  const Study *study = check->study;
  Tensors inputs = tensors_open (study, group->kind.input_shapes, MSP_NULL_TEXT);
  Tensor softmax =
      find_softmax_shape (inputs, tensors_open (study, group->kind.output_shapes, MSP_NULL_TEXT));
  Tensor query;

  tensors_next (&inputs, &query);

  double sequence = (double)softmax.axes[2];
  double head_size = (double)query.axes[3];

  if (msp_contains_nocase (study_text (study, group->kind.name), "varlen"))
    return is_off (check, (double)query.axes[2]);
  if (query.axis_count == 3 && softmax.axes[1] > 0)
    head_size = (double)query.axes[2] / (double)softmax.axes[1];
  return is_off (check, head_size)
         || (sequence >= check_number (check, "min_sequence") && is_off (check, sequence));
}
