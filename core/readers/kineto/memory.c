/* `[memory]` events: each is an allocation or a release, with the allocator's totals after it. */
#include "core/readers/kineto/trace.h"

enum {
  TORCH_DEVICE_CPU = 0
};

/* The model's name for the framework's allocator. */
#define ALLOCATOR_COMPONENT "PTA"

void
msp_kineto_add_memory_event (MspKinetoTrace *self, const MspTraceEvent *event)
{
  MspKinetoMemoryEvent change = {
    .time_ns = msp_parse_us_as_ns (event->start_us),
    .bytes = msp_trace_integer_arg (event, "Bytes"),
    .address = msp_trace_integer_arg (event, "Addr"),
    .allocated_bytes = msp_trace_integer_arg (event, "Total Allocated"),
    .reserved_bytes = msp_trace_integer_arg (event, "Total Reserved"),
    .device = msp_trace_integer_arg (event, "Device Type") > TORCH_DEVICE_CPU
                  ? MAX (msp_gpu_small_id (msp_trace_integer_arg (event, "Device Id")), 0)
                  : MSP_NULL_I32,
  };

  self->uses_device |= change.device != MSP_NULL_I32;
  if (change.time_ns != MSP_NULL_I64 && change.bytes != MSP_NULL_I64)
    g_array_append_val (self->memory_events, change);
}

static int
compare_by_device_and_time (gconstpointer left, gconstpointer right)
{
  const MspKinetoMemoryEvent *a = left;
  const MspKinetoMemoryEvent *b = right;

  if (a->device != b->device)
    return a->device < b->device ? -1 : 1;
  return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* The blocks that are still held. The earliest traces give no addresses; there a release is taken
 * to end the newest block of its size, which keeps the bytes held at any time right. */
typedef struct {
  MspRowMap *newest_by_key;
  GArray *older_rows; /* for each row of `allocations`, the one before it under the same key */
} HeldBlocks;

static void
add_change (MspDraft *draft, HeldBlocks *held, const MspKinetoMemoryEvent *change)
{
  gint64 key = change->address != MSP_NULL_I64 ? change->address : ABS (change->bytes);
  gint32 newest = msp_row_map_get (held->newest_by_key, key);
  gint32 row = change->bytes < 0 ? newest : MSP_NO_ROW;

  if (row == MSP_NO_ROW)
    {
      row = draft->allocations.count;
      msp_draft_add_to_allocations (draft)->size_bytes = ABS (change->bytes);
      g_array_append_val (held->older_rows, newest);
    }

  MspAllocationRow *block = &draft->allocations.rows[row];
  if (change->bytes > 0)
    {
      block->start_ns = change->time_ns;
      block->allocated_bytes = change->allocated_bytes;
      block->reserved_bytes = change->reserved_bytes;
      msp_row_map_set (held->newest_by_key, key, row);
      return;
    }
  block->release_ns = change->time_ns;
  block->release_allocated_bytes = change->allocated_bytes;
  block->release_reserved_bytes = change->reserved_bytes;
  msp_row_map_set (held->newest_by_key, key, g_array_index (held->older_rows, gint32, row));
}

static void
add_changes (MspDraft *draft, const MspKinetoMemoryEvent *changes, guint count)
{
  g_autoptr (MspRowMap) newest_by_key = msp_row_map_new ();
  g_autoptr (GArray) older_rows = g_array_new (FALSE, FALSE, sizeof (gint32));
  MspTextId component = msp_draft_intern (draft, ALLOCATOR_COMPONENT);

  for (guint i = 0; i < count; i++)
    {
      if (changes[i].bytes != 0)
        add_change (draft, &(HeldBlocks){ newest_by_key, older_rows }, &changes[i]);
      if (changes[i].allocated_bytes == MSP_NULL_I64)
        continue;

      MspMemorySampleRow *sample = msp_draft_add_to_memory_samples (draft);
      sample->start_ns = changes[i].time_ns;
      sample->component = component;
      sample->allocated_bytes = changes[i].allocated_bytes;
      /* The host's allocator keeps no reserve, and writes 0. */
      if (changes[i].device != MSP_NULL_I32)
        sample->reserved_bytes = changes[i].reserved_bytes;
    }
}

/* The events of one device, or of the host. */
typedef struct {
  const MspKinetoMemoryEvent *first;
  guint count;
} Run;

static GArray *
list_runs (const GArray *events, gboolean on_device)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (Run));

  for (guint i = 0; i < events->len; i++)
    {
      const MspKinetoMemoryEvent *event = &g_array_index (events, MspKinetoMemoryEvent, i);
      Run fresh = { event, 0 };

      if ((event->device != MSP_NULL_I32) != on_device)
        continue;
      if (runs->len == 0 || event[-1].device != event->device)
        g_array_append_val (runs, fresh);
      g_array_index (runs, Run, runs->len - 1).count++;
    }
  return runs;
}

void
msp_kineto_add_allocations (MspKinetoTrace *self, MspFragment **fragments, guint count)
{
  if (!msp_reading_needs (self->reading, MSP_TABLE_ALLOCATIONS)
      && !msp_reading_needs (self->reading, MSP_TABLE_MEMORY_SAMPLES))
    return;
  g_array_sort (self->memory_events, compare_by_device_and_time);

  /* ROCm numbers a device one way for kernels and another for memory, but in the same order. */
  g_autoptr (GArray) runs = list_runs (self->memory_events, self->uses_device);
  for (guint i = 0; i < runs->len; i++)
    for (guint j = 0; j < count; j++)
      {
        const Run *run = &g_array_index (runs, Run, i);

        if (runs->len == count ? i == j : run->first->device == fragments[j]->device)
          add_changes (fragments[j]->draft, run->first, run->count);
      }
}
