/* A whole capture as msprof-analyze measures it: one span, gaps between steps and all, whose ends
 * and copies are defined by the format. */
#include "measure.h"
#include "sheets.h"

typedef struct {
  Recorder *recorder;
  MspKernelView kernels;
  MspControlTaskView tasks;
  bool on_gpu;
  bool is_database;
  MspInterval span;
  MspIntervals compute;
  MspIntervals communication;
  MspIntervals lccl;
} Capture;

static bool
is_included (const Capture *self, int32_t step_row)
{
  return slot_of_step (self->recorder, step_row) != MSP_NO_ROW;
}

static void
stretch_span (Capture *self, int64_t start_ns, int64_t dur_ns)
{
  if (start_ns == MSP_NULL_I64 || dur_ns == MSP_NULL_I64)
    return;
  self->span.start_ns = MSP_MIN (self->span.start_ns, start_ns);
  self->span.end_ns = MSP_MAX (self->span.end_ns, start_ns + dur_ns);
}

/* The low-latency collectives run as vector kernels that carry only their task type as a name. */
static void
add_if_lccl (Capture *self, const char *name, int64_t start_ns, int64_t dur_ns)
{
  if (!msp_equals_nocase (name, "kernel_aivec"))
    return;
  msp_intervals_add (self->recorder->run, &self->lccl, start_ns, dur_ns);
  record_in_slot (self->recorder, 0, (Key){ SECTION_LCCL, FIGURE_TOTAL }, dur_ns);
}

static void
add_kernel (Capture *self, int32_t row)
{
  const MspKernelView *kernels = &self->kernels;
  const char *name = msp_string (kernels->strings, kernels->name[row]);
  int64_t start_ns = kernels->start_ns[row];
  int64_t dur_ns = kernels->dur_ns[row];
  bool is_copy = kernels->kind[row] == MSP_KERNEL_COPY;

  if (!is_copy)
    msp_intervals_add (self->recorder->run,
                       kernels->kind[row] == MSP_KERNEL_COMPUTE ? &self->compute
                                                                : &self->communication,
                       start_ns, dur_ns);
  if (!is_copy || self->is_database || (self->on_gpu && !is_memset (kernels, row)))
    stretch_span (self, start_ns, dur_ns);
  add_if_lccl (self, name, start_ns, dur_ns);
}

static void
add_control_task (Capture *self, int32_t row)
{
  const MspControlTaskView *tasks = &self->tasks;
  const char *type = msp_string (tasks->strings, tasks->task_type[row]);

  if (self->is_database && !msp_starts_with (type, "PROFILING_"))
    stretch_span (self, tasks->start_ns[row], tasks->dur_ns[row]);
  add_if_lccl (self, msp_string (tasks->strings, tasks->name[row]), tasks->start_ns[row],
               tasks->dur_ns[row]);
}

/* As find_main_streams (): on a GPU, the one with most compute kernels. */
static MspIndex
find_busiest_stream (const Capture *self)
{
  MspRun *run = self->recorder->run;
  MspIndex streams = { 0 };
  MspIndex busiest = { 0 };
  MSP_VEC (size_t) counts = { 0 };
  size_t most = 0;

  for (int32_t i = 0; i < self->kernels.count; i++)
    if (self->kernels.kind[i] == MSP_KERNEL_COMPUTE)
      {
        size_t stream = msp_index_add (run, &streams, &self->kernels.stream[i], sizeof (int32_t));

        while (counts.count <= stream)
          MSP_PUSH (run, &counts, 0);
        most = ++counts.items[stream] > counts.items[most] ? stream : most;
      }
  if (counts.count > 0)
    msp_index_add (run, &busiest, streams.keys.items[most].bytes, sizeof (int32_t));
  return busiest;
}

/* A database does not say which engine made a copy. */
static bool
is_dma_copy (const Capture *self, int32_t row)
{
  const char *type = msp_string (self->kernels.strings, self->kernels.task_type[row]);

  return self->kernels.kind[row] == MSP_KERNEL_COPY && !is_memset (&self->kernels, row)
         && (self->on_gpu || msp_equals (type, "SDMA_SQE") || msp_equals (type, "PCIE_DMA_SQE"));
}

static void
record_free_parts (const Capture *self, int64_t free_ns)
{
  const MspKernelView *kernels = &self->kernels;
  MspIndex streams =
      self->on_gpu ? find_busiest_stream (self) : find_main_streams (self->recorder, kernels);
  MspInterval span = self->span;

  for (int32_t i = 0; i < kernels->count; i++)
    if (is_dma_copy (self, i) && is_included (self, kernels->step_row[i])
        && msp_index_find (&streams, &kernels->stream[i], sizeof (int32_t)) != MSP_NOT_FOUND)
      {
        int64_t copy_ns = msp_intervals_cover_ns (&(MspIntervals){ &span, 1, 1 },
                                                  kernels->start_ns[i], kernels->dur_ns[i]);

        copy_ns = MSP_MIN (copy_ns, free_ns);
        free_ns -= copy_ns;
        if (copy_ns > 0)
          record_in_slot (self->recorder, 0, (Key){ SECTION_FREE_PARTS, FIGURE_COPY }, copy_ns);
      }
  record_in_slot (self->recorder, 0, (Key){ SECTION_FREE_PARTS, FIGURE_IDLE }, free_ns);
}

static void
record_span (Capture *self)
{
  Recorder *recorder = self->recorder;

  msp_intervals_merge (&self->compute);
  msp_intervals_merge (&self->communication);
  msp_intervals_merge (&self->lccl);

  MspIntervals work = msp_intervals_union (recorder->run, &self->compute, &self->communication);
  MspIntervals busy = msp_intervals_union (recorder->run, &work, &self->lccl);
  int64_t span_ns = self->span.end_ns - self->span.start_ns;
  int64_t compute_ns = msp_intervals_length_ns (&self->compute);
  int64_t free_ns = span_ns - msp_intervals_cover_ns (&busy, self->span.start_ns, span_ns);

  recorder->traits.sections |=
      SECTION_BIT (SECTION_SPAN) | SECTION_BIT (SECTION_FREE_PARTS) | SECTION_BIT (SECTION_LCCL);
  record_in_slot (recorder, 0, (Key){ SECTION_SPAN, FIGURE_TOTAL }, span_ns);
  record_in_slot (recorder, 0, (Key){ SECTION_SPAN, FIGURE_COMPUTE }, compute_ns);
  record_in_slot (recorder, 0, (Key){ SECTION_SPAN, FIGURE_COMMUNICATION },
                  msp_intervals_length_ns (&work) - compute_ns);
  record_in_slot (recorder, 0, (Key){ SECTION_SPAN, FIGURE_IDLE }, free_ns);
  record_free_parts (self, free_ns);
}

static void
measure_span (Recorder *recorder)
{
  Capture self = {
    .recorder = recorder,
    .kernels = msp_view_kernels (recorder->run, recorder->profile),
    .tasks = msp_view_control_tasks (recorder->run, recorder->profile),
    .on_gpu = !is_on_ascend (recorder->profile),
    .is_database = is_database (recorder->profile),
    .span = { INT64_MAX, INT64_MIN },
  };

  for (int32_t i = 0; i < self.kernels.count; i++)
    if (is_included (&self, self.kernels.step_row[i]))
      add_kernel (&self, i);
  for (int32_t i = 0; i < self.tasks.count; i++)
    if (is_included (&self, self.tasks.step_row[i]))
      add_control_task (&self, i);
  if (self.span.start_ns < self.span.end_ns)
    record_span (&self);
}

/* Without all its kernels, a profile's span is the sum of those in its step table. */
static Recorder
measure_capture (const Book *book, Side side)
{
  Recorder by_steps = new_sum_recorder (book->run, book->profiles[side], book->step_rows[side]);
  Recorder recorder = by_steps;

  measure_steps (&by_steps);
  if (has_all_kernels (&by_steps))
    {
      recorder.leaves_out_collective_kernels =
          is_database (book->profiles[BASE]) || is_database (book->profiles[NEW]);
      recorder.summaries = by_steps.summaries;
      measure_span (&recorder);
      measure_kernels (&recorder);
    }
  else
    recorder = by_steps;
  measure_communication (&recorder);
  /* Without the tasks, all of a group's time stands under `Transmit`. */
  if (is_on_ascend (recorder.profile)
      && (recorder.traits.sections & SECTION_BIT (SECTION_GROUPS)) != 0)
    recorder.traits.sections |= SECTION_BIT (SECTION_GROUP_PARTS);
  return recorder;
}

Figures
measure_captures (const Book *book)
{
  Recorder recorders[] = { measure_capture (book, BASE), measure_capture (book, NEW) };

  return gather_sums (book->run, recorders);
}
