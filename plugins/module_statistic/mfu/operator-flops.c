#include "flops.h"
#include "shapes.h"

#include <msprof/lib/text.h>

#include <math.h>

/* How many events after a convolution the user of its result is looked for. */
#define USER_REACH 64

/* @first is the position of the first input that a formula reads. */
typedef struct {
  const MspHostEventView *events;
  int32_t row;
  int first;
} Operator;

static Shape
input_of (Operator op, int offset)
{
  return shape_at (msp_string (op.events->strings, op.events->input_shapes[op.row]),
                   op.first + offset);
}

static Flops
count_matmul (Operator op)
{
  Shape left = input_of (op, 0);
  Shape right = input_of (op, 1);

  if (shape_dim (&left, -1) != shape_dim (&right, -2))
    return (Flops){ NAN };
  return (Flops){ 2 * shape_elements (&left) * shape_dim (&right, -1) };
}

static double
convolution_flops (const Shape *result, const Shape *filter)
{
  return 2 * shape_elements (result) / shape_dim (result, 1) * shape_elements (filter);
}

/* Strides are not recorded, so the result's size is taken from the next operator that fits. */
static Flops
count_convolution (Operator op)
{
  const MspHostEventView *events = op.events;
  Shape image = input_of (op, 0);
  Shape filter = input_of (op, 1);

  for (int32_t row = op.row + 1; row < events->count && row <= op.row + USER_REACH; row++)
    {
      Shape result = input_of ((Operator){ events, row }, 0);

      if (events->thread[row] == events->thread[op.row] && events->start_ns[row] != MSP_NULL_I64
          && events->start_ns[row] - events->start_ns[op.row] >= events->dur_ns[op.row]
          && result.rank == image.rank && shape_dim (&result, 0) == shape_dim (&image, 0)
          && shape_dim (&result, 1) == shape_dim (&filter, 0))
        return (Flops){ convolution_flops (&result, &filter), true };
    }
  return (Flops){ NAN };
}

/* Which gradients are wanted is not recorded; all but a model's first layer want both. */
static Flops
count_convolution_backward (Operator op)
{
  Shape gradient = input_of (op, 0);
  Shape filter = input_of (op, 2);

  return (Flops){ 2 * convolution_flops (&gradient, &filter), true };
}

/* Older versions of PyTorch have an operator for each gradient, under one that has all shapes. */
static Flops
count_convolution_gradient (Operator op)
{
  Operator parent = { op.events, op.events->parent[op.row] };

  if (parent.row == MSP_NO_ROW)
    return (Flops){ NAN };

  Shape gradient = input_of (parent, 1);
  Shape filter = input_of (parent, 2);

  return (Flops){ convolution_flops (&gradient, &filter) };
}

/* Whether it is causal is not recorded, so every pair of query and key counts. */
static Flops
count_attention_along (Operator op, int sequence_axis)
{
  Shape queries = input_of (op, 0);
  Shape keys = input_of (op, 1);
  double flops = 4 * shape_elements (&queries) * shape_dim (&keys, sequence_axis);

  if (queries.rank != 4)
    return (Flops){ NAN };
  return (Flops){ op.first > 0 ? ATTENTION_BACKWARD_FACTOR * flops : flops, true };
}

static Flops
count_attention (Operator op)
{
  return count_attention_along (op, 1);
}

static Flops
count_attention_by_head (Operator op)
{
  return count_attention_along (op, 2);
}

static const struct {
  const char *name;
  const char *family;
  Flops (*count) (Operator op);
  int first;
} formulas[] = {
  { "aten::mm", "matmul", count_matmul, 0 },
  { "aten::bmm", "matmul", count_matmul, 0 },
  { "aten::_scaled_mm", "matmul", count_matmul, 0 },
  { "aten::_int_mm", "matmul", count_matmul, 0 },
  { "aten::addmm", "matmul", count_matmul, 1 },
  { "aten::_addmm_activation", "matmul", count_matmul, 1 },
  { "aten::baddbmm", "matmul", count_matmul, 1 },
  { "aten::cudnn_convolution", "convolution", count_convolution, 0 },
  { "aten::miopen_convolution", "convolution", count_convolution, 0 },
  { "aten::convolution_overrideable", "convolution", count_convolution, 0 },
  { "aten::convolution_backward", "convolution", count_convolution_backward, 0 },
  { "aten::cudnn_convolution_backward_input", "convolution", count_convolution_gradient, 1 },
  { "aten::cudnn_convolution_backward_weight", "convolution", count_convolution_gradient, 1 },
  { "aten::_flash_attention_forward", "attention", count_attention, 0 },
  { "aten::_flash_attention_backward", "attention", count_attention, 1 },
  { "aten::_efficient_attention_forward", "attention", count_attention, 0 },
  { "aten::_efficient_attention_backward", "attention", count_attention, 1 },
  { "aten::_scaled_dot_product_cudnn_attention", "attention", count_attention_by_head, 0 },
  { "aten::_scaled_dot_product_cudnn_attention_backward", "attention", count_attention_by_head, 1 },
};

Flops
flops_of_operator (const MspHostEventView *events, int32_t event)
{
  const char *name = msp_string (events->strings, events->name[event]);
  Flops flops = { NAN };

  for (size_t i = 0; i < MSP_N_ELEMENTS (formulas) && flops.family == NULL; i++)
    if (msp_equals (name, formulas[i].name))
      {
        flops = formulas[i].count ((Operator){ events, event, formulas[i].first });
        flops.family = formulas[i].family;
        flops.typed_input = formulas[i].first;
      }
  return flops;
}
