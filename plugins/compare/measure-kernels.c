/* Kernels by class, type, shape and name, and the copies within free time. */
#include "measure.h"

#include <math.h>

static void
record_kernel_keys (Recorder *recorder, const MspKernelView *kernels)
{
  KeyHandle *names = MSP_NEW (recorder->run, KeyHandle, kernels->strings->count);
  KeyHandle calls = 0;
  bool has_types = false;
  bool has_shapes = false;

  for (int32_t i = 0; i < kernels->count; i++)
    {
      const char *name = msp_string (kernels->strings, kernels->name[i]);
      const char *type = text_or_null (kernels->strings, kernels->type[i]);
      const char *shapes = text_or_null (kernels->strings, kernels->input_shapes[i]);
      const char *core = text_or_null (kernels->strings, kernels->core[i]);
      int32_t step = kernels->step_row[i];
      int64_t dur_ns = kernels->dur_ns[i];
      bool is_listed = kernels->kind[i] == MSP_KERNEL_COMPUTE
                       || (kernels->kind[i] == MSP_KERNEL_COMMUNICATION
                           && !recorder->leaves_out_collective_kernels);

      if (type != NULL && is_listed)
        record (recorder, step, (Key){ SECTION_KERNEL_SHAPES, type, shapes }, dur_ns);
      if (kernels->kind[i] != MSP_KERNEL_COMPUTE)
        continue;

      if (type != NULL)
        record (recorder, step, (Key){ SECTION_KERNEL_TYPES, type, core }, dur_ns);
      record_by_handle (recorder, step, (Key){ SECTION_KERNEL_NAMES, name },
                        &names[kernels->name[i]], dur_ns);
      record_by_handle (recorder, step, (Key){ SECTION_COMPUTE_CALLS, FIGURE_COMPUTE }, &calls,
                        dur_ns);
      has_types |= type != NULL;
      has_shapes |= type != NULL && shapes != NULL;
    }

  recorder->traits.sections |= SECTION_BIT (SECTION_KERNEL_NAMES)
                               | SECTION_BIT (SECTION_COMPUTE_CALLS)
                               | (has_types ? SECTION_BIT (SECTION_KERNEL_TYPES) : 0)
                               | (has_shapes ? SECTION_BIT (SECTION_KERNEL_SHAPES) : 0);
  msp_free (recorder->run, names);
}

/* The control tasks that end within a fused kernel mark, in pairs, where its communication starts
 * and stops. @first is kept between calls, since kernels come in start order. */
static int64_t
mc2_communication_ns (const MspControlTaskView *tasks, int32_t *first, MspInterval kernel)
{
  int64_t total_ns = 0;
  int64_t opened_ns = MSP_NULL_I64;

  for (int32_t i = *first; i < tasks->count && tasks->start_ns[i] <= kernel.end_ns; i++)
    {
      if (tasks->start_ns[i] == MSP_NULL_I64 || tasks->dur_ns[i] == MSP_NULL_I64)
        continue;

      int64_t end_ns = tasks->start_ns[i] + tasks->dur_ns[i];
      if (end_ns < kernel.start_ns && i == *first)
        ++*first;
      if (end_ns < kernel.start_ns || end_ns > kernel.end_ns
          || !msp_equals (msp_string (tasks->strings, tasks->task_type[i]), "C_CORE_SQE"))
        continue;

      total_ns += opened_ns != MSP_NULL_I64 ? MSP_MAX (end_ns - opened_ns, 0) : 0;
      opened_ns = opened_ns != MSP_NULL_I64 ? MSP_NULL_I64 : end_ns;
    }
  return total_ns;
}

static void
record_mc2 (Recorder *recorder, const MspKernelView *kernels, const MspKernelClasses *classes)
{
  MspRun *run = recorder->run;
  MspControlTaskView tasks = msp_view_control_tasks (run, recorder->profile);
  const double *mac_us = msp_kernel_counter (run, recorder->profile, "aic_mac_time(us)");
  const double *load_us = msp_kernel_counter (run, recorder->profile, "aic_mte2_time(us)");
  const double *vector_us = msp_kernel_counter (run, recorder->profile, "aiv_time(us)");
  int32_t first_task = 0;

  for (int32_t i = 0; i < kernels->count; i++)
    {
      if (classes->of_kernel[i] != MSP_CLASS_MC2 || kernels->dur_ns[i] == MSP_NULL_I64)
        continue;

      const char *name = msp_string (kernels->strings, kernels->name[i]);
      int32_t step = kernels->step_row[i];
      double compute_us = mac_us != NULL && load_us != NULL && vector_us != NULL
                              ? fmax (mac_us[i], load_us[i]) + vector_us[i]
                              : NAN;

      record (recorder, step, (Key){ SECTION_MC2, name }, kernels->dur_ns[i]);
      if (isfinite (compute_us))
        record (recorder, step, (Key){ SECTION_MC2, name, FIGURE_COMPUTE },
                llround (compute_us * 1e3));
      if (tasks.count > 0 && kernels->start_ns[i] != MSP_NULL_I64)
        record (recorder, step, (Key){ SECTION_MC2, name, FIGURE_COMMUNICATION },
                mc2_communication_ns (&tasks, &first_task,
                                      (MspInterval){ kernels->start_ns[i],
                                                     kernels->start_ns[i] + kernels->dur_ns[i] }));
    }
}

static void
record_classes (Recorder *recorder, const MspKernelView *kernels)
{
  MspKernelClasses classes = msp_classify_kernels (recorder->run, recorder->profile);
  KeyHandle handles[MSP_CLASS_COUNT] = { 0 };
  bool has_mc2 = false;

  if (!classes.recorded)
    return;

  recorder->traits.sections |= SECTION_BIT (SECTION_CLASSES) | SECTION_BIT (SECTION_MC2);
  for (int32_t i = 0; i < kernels->count; i++)
    {
      MspKernelClass found = classes.of_kernel[i];

      has_mc2 |= found == MSP_CLASS_MC2;
      if (found != MSP_CLASS_NONE && found != MSP_CLASS_MC2)
        record_by_handle (recorder, kernels->step_row[i],
                          (Key){ SECTION_CLASSES, msp_kernel_class_name (found) }, &handles[found],
                          kernels->dur_ns[i]);
    }
  if (has_mc2)
    record_mc2 (recorder, kernels, &classes);
}

/* Copies count where they hold up compute: on the compute streams that wait for events, or on
 * all compute streams if none does. */
MspIndex
find_main_streams (Recorder *recorder, const MspKernelView *kernels)
{
  MspControlTaskView tasks = msp_view_control_tasks (recorder->run, recorder->profile);
  MspTextId event_wait = msp_find_text (tasks.strings, "EVENT_WAIT_SQE");
  MspIndex computing = { 0 };
  MspIndex waiting = { 0 };

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == MSP_KERNEL_COMPUTE)
      msp_index_add (recorder->run, &computing, &kernels->stream[i], sizeof *kernels->stream);

  for (int32_t i = 0; i < tasks.count && event_wait != MSP_NULL_TEXT; i++)
    if (tasks.task_type[i] == event_wait
        && msp_index_find (&computing, &tasks.stream[i], sizeof *tasks.stream) != MSP_NOT_FOUND)
      msp_index_add (recorder->run, &waiting, &tasks.stream[i], sizeof *tasks.stream);
  return waiting.keys.count > 0 ? waiting : computing;
}

/* A batch is often copied in before the step's first kernel, which is not within free time. */
static int64_t
time_in_span_ns (const MspStepView *steps, const MspKernelView *kernels, int32_t kernel)
{
  int32_t step = kernels->step_row[kernel];

  if (steps->device_start_ns[step] == MSP_NULL_I64 || steps->device_dur_ns[step] == MSP_NULL_I64)
    return 0;

  MspInterval span = { steps->device_start_ns[step],
                       steps->device_start_ns[step] + steps->device_dur_ns[step] };
  return msp_intervals_cover_ns (&(MspIntervals){ &span, 1, 1 }, kernels->start_ns[kernel],
                                 kernels->dur_ns[kernel]);
}

static void
record_free_parts (Recorder *recorder, const MspKernelView *kernels)
{
  MspIndex streams = find_main_streams (recorder, kernels);
  int64_t *copy_ns = MSP_NEW (recorder->run, int64_t, (size_t)recorder->steps.count);

  for (int32_t i = 0; i < kernels->count; i++)
    if (kernels->kind[i] == MSP_KERNEL_COPY && kernels->step_row[i] != MSP_NO_ROW
        && msp_index_find (&streams, &kernels->stream[i], sizeof *kernels->stream) != MSP_NOT_FOUND)
      copy_ns[kernels->step_row[i]] += time_in_span_ns (&recorder->steps, kernels, i);

  recorder->traits.sections |= SECTION_BIT (SECTION_FREE_PARTS);
  for (int32_t row = 0; row < recorder->steps.count; row++)
    {
      int64_t free_ns = MSP_MAX (recorder->steps.free_ns[row], 0);
      int64_t copied_ns = MSP_MIN (copy_ns[row], free_ns);

      record (recorder, row, (Key){ SECTION_FREE_PARTS, FIGURE_COPY }, copied_ns);
      record (recorder, row, (Key){ SECTION_FREE_PARTS, FIGURE_IDLE }, free_ns - copied_ns);
    }
}

/* Copies are only in a timeline; a kernel table alone does not show that there were none. */
static bool
has_timeline (const Recorder *recorder, const MspKernelView *kernels)
{
  return !msp_equals (recorder->profile->platform, "ascend")
         || msp_column_has_values (recorder->run, kernels->table, "task_type");
}

void
measure_kernels (Recorder *recorder)
{
  MspKernelView kernels = msp_view_kernels (recorder->run, recorder->profile);

  if (!has_all_kernels (recorder))
    return;

  record_kernel_keys (recorder, &kernels);
  record_classes (recorder, &kernels);
}

void
measure_free_time (Recorder *recorder)
{
  MspKernelView kernels = msp_view_kernels (recorder->run, recorder->profile);

  if (has_all_kernels (recorder) && has_timeline (recorder, &kernels))
    record_free_parts (recorder, &kernels);
}
