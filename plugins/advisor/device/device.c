#include "device.h"

#include "names.h"

#include <math.h>
#include <string.h>

enum {
  MAX_NAME_BYTES = 60
};

#define PIPE_NAME(ID, name) #name,
static const char *const pipe_names[] = { PIPES (PIPE_NAME) };

const char *
pipe_name (Pipe pipe)
{
  return pipe_names[pipe];
}

Pipe
pipe_by_name (const char *name)
{
  Pipe pipe = 0;

  while (pipe < PIPE_COUNT && !msp_equals (pipe_names[pipe], name))
    pipe++;
  return pipe;
}

Pipe
pipes_busiest (const Pipes *pipes)
{
  Pipe busiest = 0;

  for (Pipe pipe = 1; pipe < PIPE_COUNT; pipe++)
    if (pipes->ratio[pipe] > pipes->ratio[busiest])
      busiest = pipe;
  return busiest;
}

const char *
kernel_short_name (MspRun *run, const char *name)
{
  const char *last_part = strrchr (name, '_');

  if (msp_starts_with (name, "aclnn") && last_part != NULL && last_part[1] != '\0')
    return last_part + 1;
  name += msp_starts_with (name, "void ") ? strlen ("void ") : 0;

  size_t length = MSP_MIN (strcspn (name, "<"), MAX_NAME_BYTES);
  while (length > 0 && (name[length] & 0xc0) == 0x80) /* within a character */
    length--;
  return msp_format (run, "%.*s", (int)length, name);
}

/* The pipe plus one, or PIPE_COUNT plus one for any other counter. */
static uint8_t
classify_counter (MspRun *run, const char *counter)
{
  Pipe pipe = 0;

  while (pipe < PIPE_COUNT && !msp_equals (msp_format (run, "%s_ratio", pipe_names[pipe]), counter))
    pipe++;
  return (uint8_t)(pipe + 1);
}

/* Where one core holds both units, its load and store pipes are recorded under the cube's names. */
static void
share_memory_pipes (Pipes *pipes, int32_t count)
{
  for (int32_t i = 0; i < count; i++)
    {
      pipes[i].ratio[PIPE_VECTOR_MTE2] = pipes[i].ratio[PIPE_CUBE_MTE2];
      pipes[i].ratio[PIPE_VECTOR_MTE3] = pipes[i].ratio[PIPE_CUBE_MTE3];
    }
}

/* One pass over the counters, where msp_kernel_counter () would take one for each pipe. */
static Pipes *
read_pipes (const Study *study)
{
  MspRun *run = study->run;
  MspKernelCounterView counters = msp_view_kernel_counters (run, study->profile);
  uint8_t *classes = MSP_NEW (run, uint8_t, counters.strings->count);
  Pipes *pipes = NULL;
  bool has_vector_cores = false;

  for (int32_t i = 0; i < counters.count; i++)
    {
      MspTextId name = counters.name[i];

      if (classes[name] == 0)
        classes[name] = classify_counter (run, msp_string (counters.strings, name));

      Pipe pipe = classes[name] - 1U;
      has_vector_cores |= pipe == PIPE_VECTOR_MTE2;
      if (pipe == PIPE_COUNT || !isfinite (counters.value[i]) || counters.value[i] <= 0)
        continue;
      if (pipes == NULL)
        pipes = MSP_NEW (run, Pipes, study->kernels.count);
      pipes[counters.kernel[i]].ratio[pipe] = counters.value[i];
    }
  if (pipes != NULL && !has_vector_cores)
    share_memory_pipes (pipes, study->kernels.count);
  return pipes;
}

static KernelKind
kind_of (const Study *study, int32_t row, bool is_gpu)
{
  const MspKernelView *kernels = &study->kernels;
  int32_t op = is_gpu && study->events.count > 0 ? kernels->op[row] : MSP_NO_ROW;

  return (KernelKind){
    .name = kernels->name[row],
    .type = op != MSP_NO_ROW                      ? study->events.name[op]
            : kernels->type[row] != MSP_NULL_TEXT ? kernels->type[row]
                                                  : kernels->name[row],
    .core = kernels->core[row] != MSP_NULL_TEXT ? kernels->core[row] : kernels->task_type[row],
    .input_shapes = op != MSP_NO_ROW ? study->events.input_shapes[op] : kernels->input_shapes[row],
    .input_types = op != MSP_NO_ROW ? study->events.input_types[op] : kernels->input_types[row],
    .output_shapes = kernels->output_shapes[row],
    .output_types = kernels->output_types[row],
    .block_dim = kernels->block_dim[row],
    .mix_block_dim = kernels->mix_block_dim[row],
  };
}

static void
add_pipes (KernelGroup *group, const Pipes *pipes)
{
  if (pipes->ratio[pipes_busiest (pipes)] == 0)
    return;

  double weight = 1 / (double)++group->measured_count;
  for (Pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
    group->pipes.ratio[pipe] += (pipes->ratio[pipe] - group->pipes.ratio[pipe]) * weight;
}

typedef struct {
  bool is_gpu;
  MspIndex index;
  int32_t *last_by_name;
} Grouping;

/* Most kernels are like the last of their name, which is much quicker to find than an index entry.
 */
static int32_t
find_group (const Study *study, Device *device, Grouping *grouping, int32_t row)
{
  KernelKind kind = kind_of (study, row, grouping->is_gpu);
  int32_t *last = &grouping->last_by_name[kind.name];

  if (*last < (int32_t)device->groups.count
      && memcmp (&device->groups.items[*last].kind, &kind, sizeof kind) == 0)
    return *last;

  *last = (int32_t)msp_index_add (study->run, &grouping->index, &kind, sizeof kind);
  if ((size_t)*last == device->groups.count)
    MSP_PUSH (study->run, &device->groups, (KernelGroup){ .kind = kind, .longest = row });
  return *last;
}

static void
group_kernels (const Study *study, Device *device)
{
  const MspKernelView *kernels = &study->kernels;
  Grouping grouping = { .is_gpu = !msp_equals (study->profile->platform, "ascend"),
                        .last_by_name = MSP_NEW (study->run, int32_t, kernels->strings->count) };

  device->group_of = MSP_NEW (study->run, int32_t, kernels->count);
  for (int32_t i = 0; i < kernels->count; i++)
    {
      device->group_of[i] = MSP_NO_ROW;
      if (kernels->kind[i] != MSP_KERNEL_COPY)
        device->all_kernels_ns += known_ns (kernels->dur_ns[i]);
      if (kernels->kind[i] != MSP_KERNEL_COMPUTE || kernels->dur_ns[i] <= 0)
        continue;

      device->group_of[i] = find_group (study, device, &grouping, i);

      KernelGroup *group = &device->groups.items[device->group_of[i]];
      if (kernels->dur_ns[i] > group->tally.max_ns)
        group->longest = i;
      msp_tally_add (&group->tally, kernels->dur_ns[i]);
      if (device->pipes != NULL)
        add_pipes (group, &device->pipes[i]);
    }
  msp_index_clear (study->run, &grouping.index);
  msp_free (study->run, grouping.last_by_name);
}

static void
label_groups (const Study *study, Device *device)
{
  NameFilter cpu_cores = name_filter_new (study, msp_value_at (study->settings, "aicpu.cores"));
  NameFilter communicating =
      name_filter_new (study, msp_value_at (study->settings, "communicating_kernels"));

  for (size_t i = 0; i < device->groups.count; i++)
    {
      KernelGroup *group = &device->groups.items[i];

      group->is_on_cpu = name_filter_accepts (&cpu_cores, group->kind.core);
      group->communicates = name_filter_accepts (&communicating, group->kind.type);
    }
}

const Device *
device_of (const Study *study)
{
  Device *device = study->device;

  if (!device->is_ready)
    {
      device->pipes = read_pipes (study);
      group_kernels (study, device);
      label_groups (study, device);
      device->is_ready = true;
    }
  return device;
}
