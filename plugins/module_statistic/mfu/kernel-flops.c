#include "flops.h"
#include "shapes.h"

#include <msprof/lib/memory.h>
#include <msprof/lib/text.h>

#include <math.h>

/* How many rows from a convolution its filter's change of layout is looked for. */
#define LAYOUT_REACH 6

/* Attention keeps its softmax statistics as [batch, heads, queries, 8]. */
#define STATISTICS_WIDTH 8
#define MAX_TENSORS 12

typedef struct {
  const char *shapes;
  const char *formats;
  int position;
} Tensor;

typedef struct {
  const MspKernelView *view;
  int32_t row;
} Kernel;

static Tensor
input_of (Kernel kernel, int position)
{
  const MspKernelView *view = kernel.view;

  return (Tensor){ msp_string (view->strings, view->input_shapes[kernel.row]),
                   msp_string (view->strings, view->input_formats[kernel.row]), position };
}

static Tensor
output_of (Kernel kernel, int position)
{
  const MspKernelView *view = kernel.view;

  return (Tensor){ msp_string (view->strings, view->output_shapes[kernel.row]),
                   msp_string (view->strings, view->output_formats[kernel.row]), position };
}

static Shape
shape_of (Tensor tensor)
{
  return shape_at (tensor.shapes, tensor.position);
}

static bool
has_format (Tensor tensor, const char *format)
{
  return list_item_is (tensor.formats, tensor.position, format);
}

static bool
is_tiled (Tensor matrix)
{
  return has_format (matrix, "FRACTAL_NZ");
}

static double
matrix_elements (Tensor matrix)
{
  Shape shape = shape_of (matrix);

  return shape_last_elements (&shape, is_tiled (matrix) ? 4 : 2);
}

/* Whether a factor is transposed is not recorded, so the inner size is what the left factor has
 * besides the result's rows. Tiles hide the rows, and are padded. */
static Flops
count_matmul (Kernel kernel)
{
  Tensor left = input_of (kernel, 0);
  Tensor result = output_of (kernel, 0);
  Shape a = shape_of (left);
  Shape c = shape_of (result);
  double rows = shape_dim (&c, -2);

  if (is_tiled (left) || is_tiled (result))
    {
      double inner = sqrt (matrix_elements (left) * matrix_elements (input_of (kernel, 1))
                           / matrix_elements (result));

      return (Flops){ 2 * shape_elements (&c) * inner, true };
    }
  if (shape_dim (&a, -2) != rows && shape_dim (&a, -1) != rows)
    return (Flops){ NAN };
  return (Flops){ 2 * shape_elements (&c) * matrix_elements (left) / rows };
}

/* The size of a tiled filter before padding, which a TransData nearby shows; else NaN. */
static double
unpadded_elements (Kernel kernel, const Shape *filter)
{
  const MspKernelView *view = kernel.view;

  for (int32_t step = 2; step < 2 * (LAYOUT_REACH + 1); step++)
    {
      Kernel other = { view, kernel.row + (step % 2 == 0 ? -step / 2 : step / 2) };

      if (other.row < 0 || other.row >= view->count
          || !msp_equals (msp_string (view->strings, view->type[other.row]), "TransData"))
        continue;

      Shape from = shape_of (input_of (other, 0));
      Shape to = shape_of (output_of (other, 0));

      if (shape_equals (&from, filter) || shape_equals (&to, filter))
        return fmin (shape_elements (&from), shape_elements (&to));
    }
  return NAN;
}

/* Each weight is used once at each position of the feature map that the forward pass makes. */
static Flops
count_convolution_of (Kernel kernel, Tensor filter, Tensor features)
{
  Shape weights = shape_of (filter);
  Shape map = shape_of (features);
  int height_axis = has_format (features, "NHWC") ? 1 : 2;
  double positions =
      shape_dim (&map, 0) * shape_dim (&map, height_axis) * shape_dim (&map, height_axis + 1);
  bool is_padded = msp_starts_with (list_item (filter.formats, filter.position), "FRACTAL");
  double count = is_padded ? unpadded_elements (kernel, &weights) : shape_elements (&weights);

  if (isnan (count))
    return (Flops){ 2 * positions * shape_elements (&weights), true };
  return (Flops){ 2 * positions * count };
}

static Flops
count_convolution (Kernel kernel)
{
  return count_convolution_of (kernel, input_of (kernel, 1), output_of (kernel, 0));
}

/* Its first input is the size of the result. */
static Flops
count_input_gradient (Kernel kernel)
{
  Flops flops = count_convolution_of (kernel, input_of (kernel, 1), input_of (kernel, 2));

  flops.typed_input = 1;
  return flops;
}

static Flops
count_filter_gradient (Kernel kernel)
{
  return count_convolution_of (kernel, output_of (kernel, 0), input_of (kernel, 2));
}

/* Packed sequences have statistics of three dimensions, and lengths that are not recorded. */
static double
count_queries (Tensor first)
{
  for (Tensor tensor = first; tensor.position < MAX_TENSORS; tensor.position++)
    {
      Shape shape = shape_of (tensor);

      if (shape.rank == 4 && shape.dims[3] == STATISTICS_WIDTH)
        return shape.dims[2];
    }
  return NAN;
}

static bool
has_mask (Kernel kernel)
{
  const char *types = msp_string (kernel.view->strings, kernel.view->input_types[kernel.row]);

  for (int i = 3; i < MAX_TENSORS; i++)
    if ((list_item_is (types, i, "BOOL") || list_item_is (types, i, "UINT8"))
        && shape_of (input_of (kernel, i)).rank >= 2)
      return true;
  return false;
}

/* The layout is not recorded: the keys lie along the axis that the queries do. A mask over a square
 * is taken to be causal, which halves the work. */
static Flops
count_attention_of (Kernel kernel, double query_count)
{
  Shape queries = shape_of (input_of (kernel, 0));
  Shape keys = shape_of (input_of (kernel, 1));
  double key_count = NAN;

  for (int axis = 0; axis < queries.rank - 1; axis++)
    if (queries.dims[axis] == query_count)
      key_count = fmax (key_count, shape_dim (&keys, axis));

  double flops = 4 * shape_elements (&queries) * key_count;
  bool is_masked = has_mask (kernel);

  return (Flops){ is_masked && key_count == query_count ? flops / 2 : flops, is_masked };
}

static Flops
count_attention (Kernel kernel)
{
  return count_attention_of (kernel, count_queries (output_of (kernel, 0)));
}

static Flops
count_attention_gradient (Kernel kernel)
{
  Flops flops = count_attention_of (kernel, count_queries (input_of (kernel, 4)));

  flops.flops *= ATTENTION_BACKWARD_FACTOR;
  return flops;
}

/* The first whose prefix fits decides. Without a function the work depends on the data, as with
 * the tokens of each expert or the length of a cache, or the time includes communication. */
static const struct {
  const char *type_prefix;
  const char *family;
  Flops (*count) (Kernel kernel);
} formulas[] = {
  { "MatmulAllReduce", "matmul", NULL },
  { "MatmulReduceScatter", "matmul", NULL },
  { "AllGatherMatmul", "matmul", NULL },
  { "GroupedMatmul", "matmul", NULL },
  { "MatMul", "matmul", count_matmul },
  { "BatchMatMul", "matmul", count_matmul },
  { "QuantBatchMatmul", "matmul", count_matmul },
  { "WeightQuantBatchMatmul", "matmul", count_matmul },
  { "Gemm", "matmul", count_matmul },
  { "Conv2DBackpropInput", "convolution", count_input_gradient },
  { "Conv2DBackpropFilter", "convolution", count_filter_gradient },
  { "Conv2DTranspose", "convolution", NULL },
  { "Conv2D", "convolution", count_convolution },
  { "Conv3D", "convolution", NULL },
  { "FlashAttentionScoreGrad", "attention", count_attention_gradient },
  { "FlashAttentionScore", "attention", count_attention },
  { "FusedInferAttention", "attention", NULL },
  { "PromptFlashAttention", "attention", NULL },
  { "IncreFlashAttention", "attention", NULL },
  { "PagedAttention", "attention", NULL },
};

Flops
flops_of_kernel (const MspKernelView *kernels, int32_t kernel)
{
  const char *type = msp_string (kernels->strings, kernels->type[kernel]);
  Flops flops = { NAN };

  for (size_t i = 0; i < MSP_N_ELEMENTS (formulas) && flops.family == NULL; i++)
    if (msp_starts_with_nocase (type, formulas[i].type_prefix))
      {
        if (formulas[i].count != NULL)
          flops = formulas[i].count ((Kernel){ kernels, kernel });
        flops.family = formulas[i].family;
      }
  return flops;
}
