#include "sdk/sample/simulate/operators.h"

#include <math.h>
#include <string.h>

enum {
  ELEMENT_BYTES = 2,
  HEAD_SIZE = 128,
  KERNEL_START_NS = 3000
};

static const double CUBE_FLOPS_PER_NS = 280e3;
static const double ATTENTION_FLOPS_PER_NS = 150e3;
static const double MEMORY_BYTES_PER_NS = 1100;

#define LINEAR "aten::linear", "aclnnMatmul", "MatMulV2", CORE_CUBE
#define INPUT_GRAD "aten::mm", "aclnnMm", "MatMulV2", CORE_CUBE
#define WEIGHT_GRAD "aten::mm", "aclnnMm", "MatMulV3", CORE_CUBE

/* The letters are explained in kernel_set_new (). */
static const Operator operators[N_OPERATORS] = {
  [OP_EMBEDDING] = { "aten::embedding", "aclnnEmbedding", "GatherV2", CORE_VECTOR, "V,H;T", "T,H" },
  [OP_EMBEDDING_GRAD] = { "aten::embedding_dense_backward", "aclnnEmbeddingDenseBackward",
                          "EmbeddingDenseGrad", CORE_VECTOR, "T,H;T", "V,H" },
  [OP_NORM] = { "npu::npu_rms_norm", "aclnnRmsNorm", "RmsNorm", CORE_VECTOR, "T,H;H", "T,H" },
  [OP_NORM_GRAD] = { "npu::npu_rms_norm_backward", "aclnnRmsNormGrad", "RmsNormGrad", CORE_VECTOR,
                     "T,H;T,H;H", "T,H" },
  [OP_QKV] = { LINEAR, "T,H;Q,H", "T,Q" },
  [OP_QKV_GRAD] = { INPUT_GRAD, "T,Q;Q,H", "T,H" },
  [OP_QKV_WEIGHT_GRAD] = { WEIGHT_GRAD, "T,Q;T,H", "Q,H" },
  [OP_ATTENTION] = { "npu::npu_fusion_attention", "aclnnFlashAttentionScore", "FlashAttentionScore",
                     CORE_MIXED, "B,N,S,D;B,N,S,D;B,N,S,D", "B,N,S,D" },
  [OP_ATTENTION_GRAD] = { "npu::npu_fusion_attention_grad", "aclnnFlashAttentionScoreGrad",
                          "FlashAttentionScoreGrad", CORE_MIXED,
                          "B,N,S,D;B,N,S,D;B,N,S,D;B,N,S,D;B,N,S,D", "B,N,S,D" },
  [OP_PROJECT] = { LINEAR, "T,A;H,A", "T,H" },
  [OP_PROJECT_GRAD] = { INPUT_GRAD, "T,H;H,A", "T,A" },
  [OP_PROJECT_WEIGHT_GRAD] = { WEIGHT_GRAD, "T,H;T,A", "H,A" },
  [OP_UP] = { LINEAR, "T,H;U,H", "T,U" },
  [OP_UP_GRAD] = { INPUT_GRAD, "T,U;U,H", "T,H" },
  [OP_UP_WEIGHT_GRAD] = { WEIGHT_GRAD, "T,U;T,H", "U,H" },
  [OP_SWIGLU] = { "npu::npu_swiglu", "aclnnSwiGlu", "SwiGlu", CORE_VECTOR, "T,U", "T,F" },
  [OP_SWIGLU_GRAD] = { "npu::npu_swiglu_backward", "aclnnSwiGluGrad", "SwiGluGrad", CORE_VECTOR,
                       "T,F;T,U", "T,U" },
  [OP_DOWN] = { LINEAR, "T,F;H,F", "T,H" },
  [OP_DOWN_GRAD] = { INPUT_GRAD, "T,H;H,F", "T,F" },
  [OP_DOWN_WEIGHT_GRAD] = { WEIGHT_GRAD, "T,H;T,F", "H,F" },
  [OP_ADD] = { "aten::add", "aclnnAdd", "Add", CORE_VECTOR, "T,H;T,H", "T,H" },
  [OP_HEAD] = { LINEAR, "T,H;V,H", "T,V" },
  [OP_HEAD_GRAD] = { INPUT_GRAD, "T,V;V,H", "T,H" },
  [OP_HEAD_WEIGHT_GRAD] = { WEIGHT_GRAD, "T,V;T,H", "V,H" },
  [OP_SOFTMAX] = { "aten::_log_softmax", "aclnnLogSoftmax", "LogSoftmaxV2", CORE_VECTOR, "T,V",
                   "T,V" },
  [OP_SOFTMAX_GRAD] = { "aten::_log_softmax_backward_data", "aclnnLogSoftmaxBackward",
                        "LogSoftmaxGrad", CORE_VECTOR, "T,V;T,V", "T,V" },
  [OP_GRADIENT_NORM] = { "aten::linalg_vector_norm", "aclnnLinalgVectorNorm", "LpNormV2",
                         CORE_VECTOR, "W", "1" },
  [OP_ADAM] = { "npu::npu_apply_adam_w", "aclnnApplyAdamW", "ApplyAdamW", CORE_VECTOR, "W;W;W;W",
                "W" },
  [OP_POW] = { "aten::pow", "aclnnPowTensorScalar", "Pow", CORE_VECTOR, "T,H", "T,H" },
  [OP_MEAN] = { "aten::mean", "aclnnMean", "ReduceMean", CORE_VECTOR, "T,H", "T,1" },
  [OP_ADD_EPSILON] = { "aten::add", "aclnnAdds", "Add", CORE_VECTOR, "T,1", "T,1" },
  [OP_RSQRT] = { "aten::rsqrt", "aclnnRsqrt", "Rsqrt", CORE_VECTOR, "T,1", "T,1" },
  [OP_MUL] = { "aten::mul", "aclnnMul", "Mul", CORE_VECTOR, "T,H;T,1", "T,H" },
  [OP_CAST] = { "aten::type_as", "aclnnCast", "Cast", CORE_VECTOR, "T,H", "T,H" },
  [OP_INDEX_PUT] = { "aten::index_put_", "aclnnIndexPutImpl", "IndexPut", CORE_CPU, "T,H;T",
                     "T,H" },
};

typedef struct {
  int64_t of[128];
} Dimensions;

typedef struct {
  char *text;
  int count;
  int64_t elements;
  double product; /* of the element counts of all tensors */
} Tensors;

static Tensors
resolve_shapes (const char *pattern, const Dimensions *dimensions)
{
  GString *text = g_string_new (NULL);
  Tensors tensors = { .product = 1 };
  int64_t elements = 1;

  /* Letters and separators alternate. */
  for (size_t i = 0; i < strlen (pattern); i += 2)
    {
      int64_t length = dimensions->of[(guchar)pattern[i]];
      char separator = pattern[i + 1];

      g_string_append_printf (text, "%" G_GINT64_FORMAT "%.1s", length, pattern + i + 1);
      elements *= length;
      if (separator == ',')
        continue;
      tensors.count++;
      tensors.elements += elements;
      tensors.product *= (double)elements;
      elements = 1;
    }
  tensors.text = g_string_free (text, FALSE);
  return tensors;
}

static double
work_ns (Core core, const Tensors *inputs, const Tensors *output, const Dimensions *dimensions)
{
  /* The three matrices of a product hold mk, kn and mn elements: together (mkn)^2. */
  if (core == CORE_CUBE)
    return 2 * sqrt (inputs->product * output->product) / CUBE_FLOPS_PER_NS;
  /* Causal attention: about one product of half the score matrix for each input. */
  if (core == CORE_MIXED)
    return (double)inputs->elements * (double)dimensions->of['S'] / ATTENTION_FLOPS_PER_NS;
  return (double)(inputs->elements + output->elements) * ELEMENT_BYTES / MEMORY_BYTES_PER_NS;
}

static Kernel
kernel_of (const Operator *op, const Dimensions *dimensions)
{
  Tensors inputs = resolve_shapes (op->inputs, dimensions);
  Tensors output = resolve_shapes (op->output, dimensions);

  return (Kernel){
    .op = op,
    .name = g_strdup_printf ("%s_%s_%s", op->api, op->type, op->type),
    .input_shapes = inputs.text,
    .output_shape = output.text,
    .n_inputs = inputs.count,
    .input_bytes = inputs.elements * ELEMENT_BYTES,
    .output_bytes = output.elements * ELEMENT_BYTES,
    .duration_ns = KERNEL_START_NS + (int64_t)work_ns (op->core, &inputs, &output, dimensions),
  };
}

KernelSet *
kernel_set_new (const MspSampleOptions *options, int sequence_length)
{
  KernelSet *self = g_new0 (KernelSet, 1);
  int64_t hidden = options->hidden_size;
  int64_t heads = MAX (1, hidden / HEAD_SIZE / options->tensor_parallel);
  int64_t shard = heads * HEAD_SIZE;
  const Dimensions dimensions = { {
      ['1'] = 1,
      ['B'] = MICROBATCH_SIZE,
      ['S'] = sequence_length,
      ['T'] = (int64_t)MICROBATCH_SIZE * sequence_length, /* tokens */
      ['H'] = hidden,
      ['V'] = options->vocabulary,
      ['N'] = heads,
      ['D'] = HEAD_SIZE,
      ['A'] = shard,               /* this rank's part of the attention's width */
      ['Q'] = 3 * shard,           /* queries, keys and values */
      ['F'] = 4 * shard,           /* the feed-forward width */
      ['U'] = 8 * shard,           /* the same with its gate */
      ['W'] = 16 * shard * hidden, /* a layer's weights */
  } };

  for (int id = OP_NONE + 1; id < N_OPERATORS; id++)
    self->kernels[id] = kernel_of (&operators[id], &dimensions);
  self->activation_bytes = dimensions.of['T'] * hidden * ELEMENT_BYTES;
  self->layer_weight_bytes = dimensions.of['W'] * ELEMENT_BYTES;
  return self;
}

void
kernel_set_free (KernelSet *self)
{
  for (int id = 0; id < N_OPERATORS; id++)
    {
      g_free (self->kernels[id].name);
      g_free (self->kernels[id].input_shapes);
      g_free (self->kernels[id].output_shape);
    }
  g_free (self);
}

bool
operator_type_exists (const char *type)
{
  /* The operators from OP_POW on run only under other faults. */
  for (int id = OP_NONE + 1; id < OP_POW; id++)
    if (g_str_equal (operators[id].type, type))
      return true;
  return false;
}
