#include <msprof/lib/kernel-classes.h>

#include <math.h>
#include <msprof/lib/memory.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/text.h>
#include <msprof/lib/views.h>

static const struct {
  const char *name;
  const char *family;
} labels[MSP_CLASS_COUNT] = {
#define CUBE_AND_VECTOR(ID, family)                                                                \
  [ID##_CUBE] = { family " (Cube)", family }, [ID##_VECTOR] = { family " (Vector)", family }
  [MSP_CLASS_MC2] = { "MC2" },
  CUBE_AND_VECTOR (MSP_CLASS_ATTENTION_FORWARD, "Flash Attention (Forward)"),
  CUBE_AND_VECTOR (MSP_CLASS_ATTENTION_BACKWARD, "Flash Attention (Backward)"),
  CUBE_AND_VECTOR (MSP_CLASS_CONV_FORWARD, "Conv (Forward)"),
  CUBE_AND_VECTOR (MSP_CLASS_CONV_BACKWARD, "Conv (Backward)"),
  CUBE_AND_VECTOR (MSP_CLASS_MATMUL, "Matmul"),
  [MSP_CLASS_PAGE_ATTENTION] = { "Page Attention" },
  [MSP_CLASS_VECTOR_TRANS] = { "Vector (Trans)", "Vector" },
  [MSP_CLASS_VECTOR_NO_TRANS] = { "Vector (No Trans)", "Vector" },
  [MSP_CLASS_OTHER_CUBE] = { "Cube" },
  [MSP_CLASS_TENSOR_MOVE] = { "SDMA (Tensor Move)" },
  [MSP_CLASS_UNKNOWN] = { "Other" },
};

const char *
msp_kernel_class_name (MspKernelClass kernel_class)
{
  return labels[kernel_class].name;
}

const char *
msp_kernel_class_family (MspKernelClass kernel_class)
{
  const char *family = labels[kernel_class].family;

  return family != NULL ? family : labels[kernel_class].name;
}

typedef enum {
  ATTENTION_OP,
  CONV_OP,
  MATMUL_OP,
  BACKWARD,
  PAGE_ATTENTION_TYPE,
  ATTENTION_TYPE,
  CONV_TYPE,
  MATMUL_TYPE,
  MC2_NAME,
  COPY_NAME,
  TENSOR_MOVE_NAME,
  TRANS_NAME,
  ASCEND_CUBE_NAME,
  GPU_CUBE_NAME,
  CUBE_CORE,
  CUBE_TASK,
  CUBE_OR_MIXED_TASK,
  VECTOR_TASK,
  KEYWORDS_COUNT,
} Keywords;

static const struct {
  const char *path;
  bool (*matches) (const char *text, const char *keyword);
} keyword_lists[KEYWORDS_COUNT] = {
  [ATTENTION_OP] = { "operators.attention", msp_contains_nocase },
  [CONV_OP] = { "operators.conv", msp_contains_nocase },
  [MATMUL_OP] = { "operators.matmul", msp_contains_nocase },
  [BACKWARD] = { "backward", msp_contains_nocase },
  [PAGE_ATTENTION_TYPE] = { "types.page_attention", msp_contains_nocase },
  [ATTENTION_TYPE] = { "types.attention", msp_contains_nocase },
  [CONV_TYPE] = { "types.conv_prefixes", msp_starts_with_nocase },
  [MATMUL_TYPE] = { "types.matmul", msp_contains_nocase },
  [MC2_NAME] = { "names.mc2", msp_equals_nocase },
  [COPY_NAME] = { "names.copy_prefixes", msp_starts_with_nocase },
  [TENSOR_MOVE_NAME] = { "names.tensor_move", msp_contains_nocase },
  [TRANS_NAME] = { "names.trans", msp_contains_nocase },
  [ASCEND_CUBE_NAME] = { "names.ascend_cube", msp_contains_nocase },
  [GPU_CUBE_NAME] = { "names.gpu_cube", msp_contains_nocase },
  [CUBE_CORE] = { "cores.cube", msp_equals_nocase },
  [CUBE_TASK] = { "task_types.cube", msp_equals_nocase },
  [CUBE_OR_MIXED_TASK] = { "task_types.cube_or_mixed", msp_equals_nocase },
  [VECTOR_TASK] = { "task_types.vector", msp_equals_nocase },
};

/* One bit for each list of keywords. */
typedef struct {
  uint32_t tested;
  uint32_t matched;
} TextMatches;

typedef enum {
  UNIT_UNKNOWN,
  UNIT_CUBE,
  UNIT_VECTOR
} Unit;

typedef struct {
  MspKernelView kernels;
  MspHostEventView events;
  const MspValue *lists[KEYWORDS_COUNT];
  TextMatches *matches_by_text;
  const double *cube_time_us; /* NULL without counters */
  bool on_ascend;
  bool task_types_tell_units;
} Classifier;

static void
test_text (const Classifier *self, MspTextId text, Keywords keywords)
{
  TextMatches *matches = &self->matches_by_text[text];

  if (msp_matches_any (self->lists[keywords], msp_string (self->kernels.strings, text),
                       keyword_lists[keywords].matches))
    matches->matched |= 1u << keywords;
  matches->tested |= 1u << keywords;
}

static inline bool
has (const Classifier *self, MspTextId text, Keywords keywords)
{
  const TextMatches *matches = &self->matches_by_text[text];

  if ((matches->tested & 1u << keywords) == 0)
    test_text (self, text, keywords);
  return (matches->matched & 1u << keywords) != 0;
}

static Unit
cube_if (bool is_cube)
{
  return is_cube ? UNIT_CUBE : UNIT_VECTOR;
}

static Unit
find_unit (const Classifier *self, int32_t kernel)
{
  MspTextId name = self->kernels.name[kernel];
  MspTextId task_type = self->kernels.task_type[kernel];

  if (!self->on_ascend)
    return cube_if (has (self, name, GPU_CUBE_NAME));
  if (self->cube_time_us != NULL && !isnan (self->cube_time_us[kernel]))
    return cube_if (self->cube_time_us[kernel] > 0);
  if (self->kernels.core[kernel] != MSP_NULL_TEXT)
    return cube_if (has (self, self->kernels.core[kernel], CUBE_CORE));
  if (!self->task_types_tell_units || task_type == MSP_NULL_TEXT)
    return UNIT_UNKNOWN;

  /* Mixed kernels that use only vector cores share a task type with cube kernels. */
  if (has (self, task_type, CUBE_OR_MIXED_TASK))
    return cube_if (has (self, name, ASCEND_CUBE_NAME));
  return cube_if (has (self, task_type, CUBE_TASK));
}

/* The cube class that the operators around the launch call for, or MSP_CLASS_NONE. */
static MspKernelClass
class_by_operator (const Classifier *self, int32_t kernel)
{
  const MspHostEventView *events = &self->events;
  MspTextId attention = MSP_NULL_TEXT;
  MspTextId conv = MSP_NULL_TEXT;
  bool in_matmul = false;
  bool in_backward_pass = false;

  for (int32_t op = events->count > 0 ? self->kernels.op[kernel] : MSP_NO_ROW; op != MSP_NO_ROW;
       op = events->parent[op])
    {
      if (events->kind[op] != MSP_HOST_OP)
        continue;
      attention = has (self, events->name[op], ATTENTION_OP) ? events->name[op] : attention;
      conv = has (self, events->name[op], CONV_OP) ? events->name[op] : conv;
      in_matmul |= has (self, events->name[op], MATMUL_OP);
      in_backward_pass |= events->cause[op] != MSP_NO_ROW;
    }

  if (attention != MSP_NULL_TEXT)
    return has (self, attention, BACKWARD) ? MSP_CLASS_ATTENTION_BACKWARD_CUBE
                                           : MSP_CLASS_ATTENTION_FORWARD_CUBE;
  if (conv != MSP_NULL_TEXT)
    return in_backward_pass || has (self, conv, BACKWARD) ? MSP_CLASS_CONV_BACKWARD_CUBE
                                                          : MSP_CLASS_CONV_FORWARD_CUBE;
  return in_matmul ? MSP_CLASS_MATMUL_CUBE : MSP_CLASS_NONE;
}

static MspKernelClass
class_by_type (const Classifier *self, MspTextId type)
{
  if (has (self, type, ATTENTION_TYPE))
    return has (self, type, BACKWARD) ? MSP_CLASS_ATTENTION_BACKWARD_CUBE
                                      : MSP_CLASS_ATTENTION_FORWARD_CUBE;
  if (has (self, type, CONV_TYPE))
    return has (self, type, BACKWARD) ? MSP_CLASS_CONV_BACKWARD_CUBE : MSP_CLASS_CONV_FORWARD_CUBE;
  return has (self, type, MATMUL_TYPE) ? MSP_CLASS_MATMUL_CUBE : MSP_CLASS_NONE;
}

static MspKernelClass
classify (const Classifier *self, int32_t kernel)
{
  MspTextId name = self->kernels.name[kernel];
  MspTextId type = self->on_ascend ? self->kernels.type[kernel] : MSP_NULL_TEXT;
  Unit unit = find_unit (self, kernel);

  if (unit == UNIT_UNKNOWN)
    return MSP_CLASS_UNKNOWN;
  if (has (self, type, PAGE_ATTENTION_TYPE))
    return MSP_CLASS_PAGE_ATTENTION;
  if (has (self, name, COPY_NAME) && has (self, name, TENSOR_MOVE_NAME))
    return MSP_CLASS_TENSOR_MOVE;
  if (has (self, name, MC2_NAME) || has (self, type, MC2_NAME))
    return MSP_CLASS_MC2;

  MspKernelClass found = class_by_operator (self, kernel);
  if (found != MSP_CLASS_NONE)
    return unit == UNIT_CUBE ? found : found + 1;

  found = class_by_type (self, type);
  if (found != MSP_CLASS_NONE)
    return found;
  if (unit == UNIT_CUBE)
    return MSP_CLASS_OTHER_CUBE;
  return self->on_ascend && has (self, name, TRANS_NAME) ? MSP_CLASS_VECTOR_TRANS
                                                         : MSP_CLASS_VECTOR_NO_TRANS;
}

/* Older timelines call every task `AI_CORE`, which then says nothing. */
static bool
has_vector_task (const Classifier *self)
{
  for (int32_t i = 0; i < self->kernels.count; i++)
    if (has (self, self->kernels.task_type[i], VECTOR_TASK))
      return true;
  return false;
}

static bool
has_counter (MspRun *run, const MspProfile *profile, const char *name)
{
  MspKernelCounterView counters = msp_view_kernel_counters (run, profile);
  MspTextId wanted = msp_find_text (counters.strings, name);

  for (int32_t i = 0; i < counters.count && wanted != MSP_NULL_TEXT; i++)
    if (counters.name[i] == wanted)
      return true;
  return false;
}

/* On chips whose one core holds both units, every kernel has core time: only the time of the
 * multiplier tells them apart. */
static const double *
read_cube_time_us (MspRun *run, const MspProfile *profile)
{
  bool has_vector_cores = has_counter (run, profile, "aiv_time(us)");
  const double *time_us =
      has_vector_cores ? NULL : msp_kernel_counter (run, profile, "aic_mac_time(us)");

  return time_us != NULL ? time_us : msp_kernel_counter (run, profile, "aicore_time(us)");
}

MspKernelClasses
msp_classify_kernels (MspRun *run, const MspProfile *profile)
{
  const MspValue *config = run->host->config (run, "kernel-classes");
  Classifier self = {
    .kernels = msp_view_kernels (run, profile),
    .events = msp_view_host_events (run, profile),
    .cube_time_us = read_cube_time_us (run, profile),
    .on_ascend = msp_equals (profile->platform, "ascend"),
  };
  uint8_t *of_kernel = MSP_NEW (run, uint8_t, (size_t)self.kernels.count);
  bool recorded = false;

  for (size_t i = 0; i < KEYWORDS_COUNT; i++)
    self.lists[i] = msp_value_at (config, keyword_lists[i].path);
  self.matches_by_text = MSP_NEW (run, TextMatches, self.kernels.strings->count);
  self.task_types_tell_units = has_vector_task (&self);

  for (int32_t i = 0; i < self.kernels.count; i++)
    if (self.kernels.kind[i] == MSP_KERNEL_COMPUTE)
      {
        of_kernel[i] = (uint8_t)classify (&self, i);
        recorded |= of_kernel[i] != MSP_CLASS_UNKNOWN;
      }

  msp_free (run, self.matches_by_text);
  msp_free (run, (void *)self.cube_time_us);
  return (MspKernelClasses){ of_kernel, recorded };
}
