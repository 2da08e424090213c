#include "sdk/sample/simulate/program.h"

#include "sdk/sample/simulate/noise.h"

typedef enum {
  REDUCE_NEVER,
  REDUCE_FORWARD,
  REDUCE_BACKWARD
} TensorReduce;

/* One forward operator with its module and its gradient. */
typedef struct {
  const char *module; /* NULL if the layer calls it directly */
  const char *frame;
  OperatorId forward;
  const char *node;
  OperatorId backward[2];
  TensorReduce reduce;
} Block;

#define NORM                                                                                       \
  "RMSNorm", "model/norm.py(21): forward", OP_NORM, "NpuRmsNormBackward0", { OP_NORM_GRAD }
#define RESIDUAL                                                                                   \
  NULL, "model/layer.py(48): add_residual", OP_ADD, "AddBackward0", { OP_ADD }
#define LINEAR(op)                                                                                 \
  "Linear", "torch/nn/modules/linear.py(116): forward", op, "MmBackward0",                         \
  {                                                                                                \
    op##_GRAD, op##_WEIGHT_GRAD                                                                    \
  }

static const Block embedding_blocks[] = {
  { "Embedding",
    "torch/nn/modules/sparse.py(163): forward",
    OP_EMBEDDING,
    "EmbeddingBackward0",
    { OP_EMBEDDING_GRAD } },
};

static const Block layer_blocks[] = {
  { NORM },
  { LINEAR (OP_QKV), REDUCE_BACKWARD },
  { "Attention",
    "model/attention.py(64): forward",
    OP_ATTENTION,
    "NpuFusionAttentionBackward0",
    { OP_ATTENTION_GRAD } },
  { LINEAR (OP_PROJECT), REDUCE_FORWARD },
  { RESIDUAL },
  { NORM },
  { LINEAR (OP_UP), REDUCE_BACKWARD },
  { "SwiGLU", "model/mlp.py(17): forward", OP_SWIGLU, "NpuSwigluBackward0", { OP_SWIGLU_GRAD } },
  { LINEAR (OP_DOWN), REDUCE_FORWARD },
  { RESIDUAL },
};

static const Block head_blocks[] = {
  { LINEAR (OP_HEAD) },
  { "CrossEntropyLoss",
    "torch/nn/modules/loss.py(1179): forward",
    OP_SOFTMAX,
    "LogSoftmaxBackward0",
    { OP_SOFTMAX_GRAD } },
};

static const OperatorId unfused_norm[] = { OP_POW,   OP_MEAN, OP_ADD_EPSILON,
                                           OP_RSQRT, OP_MUL,  OP_CAST };

/* Layers are parts 0 and up. */
enum {
  PART_EMBEDDING = -1,
  PART_HEAD = -2,
  PART_EDGE = -3,
  PART_INPUT = -4,
  PART_UPDATE = -5
};

typedef struct {
  GArray *program;
  const Seat *seat;
  const Conditions *conditions;
  int layers;
  int microbatch;
  uint64_t place;
  int next_sequence;
  GArray *sequences; /* of the forward operators whose gradient is still to come */
  GData *instances;  /* how many modules of each class this pass has met */
} Builder;

/* Whatever a fault adds comes last in its place, or has its own, so the rest keeps its jitter. */
static void
move_to (Builder *self, int part, int item, bool backward)
{
  self->place = noise_key (noise_key (noise_key (self->microbatch, part), item), backward);
}

static void
emit (Builder *self, Action action, const char *name, int operand, int number)
{
  Instruction instruction = { name, self->place++, number, action, operand };

  g_array_append_val (self->program, instruction);
}

static void
act (Builder *self, Action action)
{
  emit (self, action, NULL, 0, 0);
}

static void
enter (Builder *self, Action action, const char *name)
{
  emit (self, action, name, 0, 0);
}

static void
leave (Builder *self, int scopes)
{
  for (int i = 0; i < scopes; i++)
    act (self, DO_LEAVE);
}

static void
enter_module (Builder *self, const char *class_name, const char *frame)
{
  GQuark key = g_quark_from_static_string (class_name);
  int instance = GPOINTER_TO_INT (g_datalist_id_get_data (&self->instances, key));

  g_datalist_id_set_data (&self->instances, key, GINT_TO_POINTER (instance + 1));
  emit (self, DO_MODULE, class_name, 0, instance);
  enter (self, DO_FRAME, frame);
}

static void
call (Builder *self, OperatorId op, int sequence)
{
  emit (self, DO_OPERATOR, NULL, op, sequence);
}

static void
communicate (Builder *self, Action action, ChannelRole role)
{
  if (self->seat->channels[role] != NULL)
    emit (self, action, NULL, role, 0);
}

static void
forward_block (Builder *self, const Block *block)
{
  int sequence = self->next_sequence++;

  g_array_append_val (self->sequences, sequence);
  if (block->module != NULL)
    enter_module (self, block->module, block->frame);
  else
    enter (self, DO_FRAME, block->frame);

  if (block->forward == OP_NORM && self->conditions->unfused_norm)
    for (size_t i = 0; i < G_N_ELEMENTS (unfused_norm); i++)
      call (self, unfused_norm[i], i == 0 ? sequence : self->next_sequence++);
  else
    call (self, block->forward, sequence);
  if (block->reduce == REDUCE_FORWARD)
    communicate (self, DO_REDUCE, CHANNEL_TENSOR);
  leave (self, block->module != NULL ? 2 : 1);
}

static void
forward_part (Builder *self, int part, const Block *blocks, int n_blocks)
{
  for (int i = 0; i < n_blocks; i++)
    {
      move_to (self, part, i, false);
      forward_block (self, &blocks[i]);
    }
}

static void
backward_part (Builder *self, int part, const Block *blocks, int n_blocks)
{
  for (int i = n_blocks - 1; i >= 0; i--)
    {
      guint last = self->sequences->len - 1;

      move_to (self, part, i, true);
      emit (self, DO_NODE, blocks[i].node, 0, g_array_index (self->sequences, int, last));
      g_array_set_size (self->sequences, last);
      for (size_t k = 0; k < G_N_ELEMENTS (blocks[i].backward); k++)
        if (blocks[i].backward[k] != OP_NONE)
          call (self, blocks[i].backward[k], NO_SEQUENCE);
      if (blocks[i].reduce == REDUCE_BACKWARD)
        communicate (self, DO_REDUCE, CHANNEL_TENSOR);
      leave (self, 1);
    }
}

static void
pass_between_stages (Builder *self, Action action, ChannelRole role)
{
  move_to (self, PART_EDGE, action, role == CHANNEL_NEXT_STAGE);
  communicate (self, action, role);
}

static void
forward_pass (Builder *self)
{
  pass_between_stages (self, DO_RECEIVE, CHANNEL_PREVIOUS_STAGE);
  enter_module (self, "Transformer", "model/transformer.py(88): forward");
  if (self->seat->channels[CHANNEL_PREVIOUS_STAGE] == NULL)
    forward_part (self, PART_EMBEDDING, embedding_blocks, G_N_ELEMENTS (embedding_blocks));
  for (int layer = 0; layer < self->layers; layer++)
    {
      enter_module (self, "TransformerLayer", "model/layer.py(35): forward");
      forward_part (self, layer, layer_blocks, G_N_ELEMENTS (layer_blocks));
      leave (self, 2);
    }
  if (self->conditions->aicpu_ns > 0)
    {
      enter (self, DO_FRAME, "model/transformer.py(112): mask_padding");
      call (self, OP_INDEX_PUT, NO_SEQUENCE);
      leave (self, 1);
    }
  if (self->seat->channels[CHANNEL_NEXT_STAGE] == NULL)
    forward_part (self, PART_HEAD, head_blocks, G_N_ELEMENTS (head_blocks));
  leave (self, 2);
  pass_between_stages (self, DO_SEND, CHANNEL_NEXT_STAGE);
  g_datalist_clear (&self->instances);
}

/* The last pass reduces each layer's gradients while the next layer computes. */
static void
backward_pass (Builder *self, bool is_last)
{
  pass_between_stages (self, DO_RECEIVE, CHANNEL_NEXT_STAGE);
  enter (self, DO_FRAME, "torch/_tensor.py(525): backward");
  act (self, DO_SWITCH_THREAD);
  if (self->seat->channels[CHANNEL_NEXT_STAGE] == NULL)
    backward_part (self, PART_HEAD, head_blocks, G_N_ELEMENTS (head_blocks));
  for (int layer = self->layers - 1; layer >= 0; layer--)
    {
      backward_part (self, layer, layer_blocks, G_N_ELEMENTS (layer_blocks));
      if (is_last)
        communicate (self, DO_REDUCE, CHANNEL_DATA);
    }
  if (self->seat->channels[CHANNEL_PREVIOUS_STAGE] == NULL)
    backward_part (self, PART_EMBEDDING, embedding_blocks, G_N_ELEMENTS (embedding_blocks));
  act (self, DO_SWITCH_THREAD);
  leave (self, 1);
  pass_between_stages (self, DO_SEND, CHANNEL_PREVIOUS_STAGE);
}

static void
prepare_input (Builder *self)
{
  move_to (self, PART_INPUT, 0, false);
  enter (self, DO_FRAME, "train.py(41): get_batch");
  enter (self, DO_FRAME, "torch/utils/data/dataloader.py(626): __next__");
  enter (self, DO_ANNOTATE, "enumerate(DataLoader)#_MultiProcessingDataLoaderIter.__next__");
  act (self, DO_LOAD_BATCH);
  leave (self, 2);
  act (self, DO_COPY_BATCH);
  leave (self, 1);
  if (self->conditions->gc_ns > 0)
    act (self, DO_COLLECT_GARBAGE);
  if (self->conditions->free_memory_ns > 0)
    {
      enter (self, DO_FRAME, "torch_npu/npu/memory.py(144): empty_cache");
      act (self, DO_FREE_MEMORY);
      leave (self, 1);
    }
}

static void
call_for_each_layer (Builder *self, OperatorId op)
{
  move_to (self, PART_UPDATE, op, false);
  for (int layer = 0; layer < self->layers; layer++)
    call (self, op, NO_SEQUENCE);
  move_to (self, PART_UPDATE, op, true);
}

static void
update_weights (Builder *self)
{
  act (self, DO_JOIN);
  enter (self, DO_FRAME, "train.py(58): gradient_norm");
  call_for_each_layer (self, OP_GRADIENT_NORM);
  communicate (self, DO_REDUCE, CHANNEL_MODEL);
  leave (self, 1);

  enter (self, DO_FRAME, "torch/optim/optimizer.py(374): wrapper");
  enter (self, DO_ANNOTATE, "Optimizer.step#NpuFusedAdamW.step");
  call_for_each_layer (self, OP_ADAM);
  leave (self, 2);

  enter (self, DO_FRAME, "train.py(66): log_loss");
  act (self, DO_SYNCHRONIZE);
  leave (self, 1);
}

/* The pipeline runs all forward passes, then all backward passes (GPipe). */
void
program_build (GArray *program, const Job *job, int rank, const Conditions *conditions,
               int *next_sequence)
{
  g_autoptr (GArray) sequences = g_array_new (FALSE, FALSE, sizeof (int));
  Builder builder = {
    .program = g_array_set_size (program, 0),
    .seat = &job->seats[rank],
    .conditions = conditions,
    .layers = job->options.layers + conditions->extra_layers,
    .next_sequence = *next_sequence,
    .sequences = sequences,
  };

  enter (&builder, DO_FRAME, "train.py(73): train_step");
  prepare_input (&builder);
  for (; builder.microbatch < job->options.microbatches; builder.microbatch++)
    forward_pass (&builder);
  while (builder.microbatch > 0)
    {
      builder.microbatch--;
      backward_pass (&builder, builder.microbatch == 0);
    }
  update_weights (&builder);
  leave (&builder, 1);
  *next_sequence = builder.next_sequence;
}
