/* Kernels, copies, memsets and graphs. */
#include "core/readers/nsight/export.h"

enum {
  TASK_DEVICE = MSP_NSIGHT_OWN_COLUMNS,
  TASK_STREAM,
  TASK_CORRELATION,
  TASK_OWN_COLUMNS,
};

#define SCAN_TASKS(self, table, ...)                                                               \
  MSP_NSIGHT_SCAN (self, table, "deviceId", "streamId", "correlationId", __VA_ARGS__)

static MspKernelRow *
add_task (MspNsightExport *self, const MspScan *scan, MspSlice name, MspDraft **draft)
{
  MspGpuProcess *events =
      &msp_nsight_process (self, msp_scan_integer (scan, MSP_NSIGHT_OWNER))->events;
  MspKernelRow *task = msp_gpu_process_add_task (events, msp_scan_integer (scan, TASK_DEVICE),
                                                 msp_nsight_intern (events->draft, name));

  task->start_ns = msp_nsight_start_ns (self, scan);
  task->dur_ns = msp_nsight_dur_ns (scan);
  task->stream = msp_gpu_small_id (msp_scan_integer (scan, TASK_STREAM));
  task->connection_id = msp_scan_integer (scan, TASK_CORRELATION);
  *draft = events->draft;
  return task;
}

static void
read_kernels (MspNsightExport *self)
{
  enum {
    NAME = TASK_OWN_COLUMNS,
    SHORT_NAME,
    GRID_X,
    GRID_Y,
    GRID_Z,
  };
  g_auto (MspScan) scan = SCAN_TASKS (self, "CUPTI_ACTIVITY_KIND_KERNEL", "demangledName|shortName",
                                      "shortName", "gridX", "gridY", "gridZ");

  while (msp_scan_next (&scan))
    {
      MspSlice name = msp_names_get (self->strings, msp_scan_integer (&scan, NAME));
      MspDraft *draft = NULL;
      MspKernelRow *kernel = add_task (self, &scan, name, &draft);
      gint64 blocks = 1;

      for (int axis = GRID_X; axis <= GRID_Z; axis++)
        blocks = msp_gpu_multiply (blocks, msp_scan_integer (&scan, axis));
      kernel->kind = msp_gpu_kernel_kind (name);
      kernel->block_dim = msp_gpu_small_id (blocks);
      kernel->type = msp_nsight_intern (
          draft, msp_names_get (self->strings, msp_scan_integer (&scan, SHORT_NAME)));
    }
}

/* By CUPTI's kind of copy. An array is device memory; the last three are unified memory's. */
static const char *
copy_name (gint64 kind)
{
  static const char *const names[] = {
    "Memcpy",      "Memcpy HtoD", "Memcpy DtoH", "Memcpy HtoD", "Memcpy DtoH",
    "Memcpy DtoD", "Memcpy DtoD", "Memcpy DtoD", "Memcpy DtoD", "Memcpy HtoH",
    "Memcpy PtoP", "Memcpy HtoD", "Memcpy DtoH", "Memcpy DtoD",
  };

  return names[kind > 0 && kind < (gint64)G_N_ELEMENTS (names) ? kind : 0];
}

/* As Kineto words it, so that pageable memory shows in the same way. */
static void
name_copy (GString *name, gint64 kind, gint64 source, gint64 destination)
{
  static const char *const memories[] = { "Pageable", "Pinned", "Device", "Array", "Managed" };

  g_string_assign (name, copy_name (kind));
  if ((guint64)source < G_N_ELEMENTS (memories) && (guint64)destination < G_N_ELEMENTS (memories))
    g_string_append_printf (name, " (%s -> %s)", memories[source], memories[destination]);
}

/* @fixed_name is NULL where the rows tell what kind of copy they are. */
static void
read_copies (MspNsightExport *self, const char *table, const char *fixed_name)
{
  enum {
    BYTES = TASK_OWN_COLUMNS,
    KIND,
    SOURCE,
    DESTINATION,
  };
  g_auto (MspScan) scan = SCAN_TASKS (self, table, "bytes", "copyKind", "srcKind", "dstKind");
  g_autoptr (GString) name = g_string_new (fixed_name);

  while (msp_scan_next (&scan))
    {
      MspDraft *draft = NULL;

      if (fixed_name == NULL)
        name_copy (name, msp_scan_integer (&scan, KIND), msp_scan_integer (&scan, SOURCE),
                   msp_scan_integer (&scan, DESTINATION));

      MspKernelRow *copy = add_task (self, &scan, msp_slice (name->str), &draft);
      copy->kind = MSP_KERNEL_COPY;
      copy->size_bytes = msp_scan_integer (&scan, BYTES);
      copy->direction = msp_draft_intern (draft, msp_gpu_copy_direction (msp_slice (name->str)));
    }
}

/* By default a graph's run is recorded in place of its kernels. Left out, it would pass for idle
 * time. */
static void
read_graphs (MspNsightExport *self)
{
  g_auto (MspScan) scan = SCAN_TASKS (self, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "graphId");
  gint64 count = 0;

  for (; msp_scan_next (&scan); count++)
    {
      MspDraft *draft = NULL;
      MspKernelRow *graph = add_task (self, &scan, msp_slice ("CUDA graph"), &draft);

      graph->kind = MSP_KERNEL_COMPUTE;
      graph->model_id = msp_scan_integer (&scan, TASK_OWN_COLUMNS);
    }
  if (count > 0)
    msp_diagnostics_add (self->reading->diagnostics, MSP_DIAGNOSTIC_WARNING, "nsight.whole-graphs",
                         self->reading->entry->path, MSP_FIELDS ({ "count", msp_int (count) }));
}

void
msp_nsight_read_device_work (MspNsightExport *self)
{
  read_kernels (self);
  read_copies (self, "CUPTI_ACTIVITY_KIND_MEMCPY", NULL);
  read_copies (self, "CUPTI_ACTIVITY_KIND_MEMSET", "Memset (Device)");
  read_graphs (self);
}
