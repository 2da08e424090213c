#include "sdk/sample/simulate/recording.h"

enum {
  BLOCK_BYTES = 512,
  SEGMENT_BYTES = 20 << 20,
  COPIES_OF_WEIGHTS = 8, /* weights, gradients and the optimizer's state in full precision */
};

Recording *
recording_new (const Job *job, int rank)
{
  const KernelSet *kernels = job_kernels (job, job->options.sequence_length);
  Recording *self = g_new0 (Recording, 1);

  *self = (Recording){
    .job = job,
    .rank = rank,
    .origin_ns = job->options.start_time_s * 1000000000 + job_clock_offset_ns (job, rank),
    .steps = g_array_new (FALSE, FALSE, sizeof (StepSpan)),
    .host_events = g_array_new (FALSE, FALSE, sizeof (HostEvent)),
    .tasks = g_array_new (FALSE, FALSE, sizeof (Task)),
    .plane_tasks = g_array_new (FALSE, FALSE, sizeof (PlaneTask)),
    .allocations = g_array_new (FALSE, FALSE, sizeof (Allocation)),
    .memory = g_array_new (FALSE, FALSE, sizeof (MemoryChange)),
    .strings = g_string_chunk_new (4096),
    .live = g_array_new (FALSE, FALSE, sizeof (guint)),
    .allocated_bytes = kernels->layer_weight_bytes * job->options.layers * COPIES_OF_WEIGHTS,
  };
  return self;
}

void
recording_free (Recording *self)
{
  g_array_unref (self->steps);
  g_array_unref (self->host_events);
  g_array_unref (self->tasks);
  g_array_unref (self->plane_tasks);
  g_array_unref (self->allocations);
  g_array_unref (self->memory);
  g_array_unref (self->live);
  g_string_chunk_free (self->strings);
  g_free (self);
}

const char *
recording_printf (Recording *self, const char *format, ...)
{
  char text[128];
  va_list arguments;

  va_start (arguments, format);
  g_vsnprintf (text, sizeof text, format, arguments);
  va_end (arguments);
  return g_string_chunk_insert_const (self->strings, text);
}

void
recording_allocate (Recording *self, Thread thread, Allocation allocation)
{
  MemoryChange change = { self->allocations->len, false, thread, allocation.start_ns };

  allocation.bytes = (allocation.bytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
  self->allocated_bytes += allocation.bytes;
  allocation.total_at_start = change.total_bytes = self->allocated_bytes;
  self->reserved_bytes =
      MAX (self->reserved_bytes, (self->allocated_bytes / SEGMENT_BYTES + 1) * SEGMENT_BYTES);
  if (!allocation.is_leaked)
    g_array_append_val (self->live, change.allocation);
  g_array_append_val (self->allocations, allocation);
  g_array_append_val (self->memory, change);
}

void
recording_release (Recording *self, Thread thread, int sequence, int64_t time_ns)
{
  while (self->live->len > 0)
    {
      guint index = g_array_index (self->live, guint, self->live->len - 1);
      Allocation *allocation = &g_array_index (self->allocations, Allocation, index);
      MemoryChange change = { index, true, thread, time_ns++,
                              self->allocated_bytes - allocation->bytes };

      if (allocation->sequence < sequence)
        return;
      allocation->end_ns = change.time_ns;
      allocation->total_at_end = self->allocated_bytes = change.total_bytes;
      g_array_append_val (self->memory, change);
      g_array_set_size (self->live, self->live->len - 1);
    }
}

const char *
task_verb (TaskKind kind)
{
  if (kind == TASK_REDUCE)
    return "allReduce";
  return kind == TASK_SEND ? "send" : "receive";
}
