/* One process's events, and their split into a profile for each device. */
#include "core/readers/gpu/gpu.h"

#include "core/base/error.h"
#include "core/model/resolve.h"

MspGpuProcess
msp_gpu_process_new (void)
{
  return (MspGpuProcess){ msp_draft_new (), g_array_new (FALSE, FALSE, sizeof (gint32)) };
}

void
msp_gpu_process_clear (MspGpuProcess *self)
{
  g_clear_pointer (&self->draft, msp_draft_free);
  g_clear_pointer (&self->kernel_devices, g_array_unref);
}

MspKernelRow *
msp_gpu_process_add_task (MspGpuProcess *self, gint64 device, MspTextId name)
{
  MspKernelRow *kernel = msp_draft_add_to_kernels (self->draft);
  gint32 id = msp_gpu_small_id (device);

  g_array_append_val (self->kernel_devices, id);
  kernel->name = name;
  return kernel;
}

static int
compare_devices (gconstpointer left, gconstpointer right)
{
  gint32 a = *(const gint32 *)left;
  gint32 b = *(const gint32 *)right;

  return (a > b) - (a < b);
}

static gboolean
is_listed (GArray *devices, gint32 device)
{
  return g_array_binary_search (devices, &device, compare_devices, NULL);
}

static void
list_devices (const MspGpuProcess *self, gboolean counts_copies, GArray *devices)
{
  for (gint32 i = 0; i < self->draft->kernels.count && devices->len <= MSP_MAX_PROCESS_DEVICES; i++)
    {
      gint32 device = g_array_index (self->kernel_devices, gint32, i);
      guint8 kind = self->draft->kernels.rows[i].kind;

      if (device == MSP_NULL_I32 || kind == 0 || (kind == MSP_KERNEL_COPY && !counts_copies)
          || is_listed (devices, device))
        continue;
      g_array_append_val (devices, device);
      g_array_sort (devices, compare_devices);
    }
}

/* A rank often copies a few bytes through a device that is not its own. That makes no profile:
 * such tasks stay with the first device. */
static void
keep_device (MspDraft *draft, const GArray *kernel_devices, GArray *devices, guint position)
{
  g_autofree gint32 *targets = msp_draft_row_numbers (draft, MSP_TABLE_KERNELS);

  for (gint32 i = 0; i < draft->kernels.count; i++)
    {
      gint32 device = g_array_index (kernel_devices, gint32, i);

      if (is_listed (devices, device) ? device != g_array_index (devices, gint32, position)
                                      : position > 0)
        targets[i] = MSP_NO_ROW;
    }
  msp_draft_merge_rows (draft, MSP_TABLE_KERNELS, targets);
  msp_draft_drop_orphans (draft, MSP_TABLE_COLLECTIVES, "kernel");
}

static void
add_fragment (MspReading *reading, const MspFormat *format, gint32 device, MspDraft *draft)
{
  MspFragment *fragment = msp_reading_add_fragment (
      reading, format, MSP_TOPIC_DEVICE_TIMELINE | MSP_TOPIC_HOST_TIMELINE, device);

  msp_draft_free (fragment->draft);
  fragment->draft = draft;
  fragment->is_standalone = TRUE;
}

gboolean
msp_gpu_process_split (MspGpuProcess *self, MspReading *reading, const MspFormat *format,
                       GError **error)
{
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (gint32));

  list_devices (self, FALSE, devices);
  if (devices->len == 0)
    list_devices (self, TRUE, devices);
  if (!msp_reading_check_devices (reading, devices->len, error))
    return FALSE;

  if (devices->len == 0)
    add_fragment (reading, format, MSP_NULL_I32, g_steal_pointer (&self->draft));
  for (guint i = 0; i < devices->len; i++)
    {
      MspDraft *draft =
          i + 1 < devices->len ? msp_draft_copy (self->draft) : g_steal_pointer (&self->draft);

      if (devices->len > 1)
        keep_device (draft, self->kernel_devices, devices, i);
      add_fragment (reading, format, g_array_index (devices, gint32, i), draft);
    }
  return TRUE;
}

void
msp_gpu_report_untimed (MspReading *reading, const MspDraft *draft)
{
  gint64 count = 0;

  for (gint32 i = 0; i < draft->kernels.count; i++)
    count += !msp_span_is_known (draft->kernels.rows[i].start_ns, draft->kernels.rows[i].dur_ns);
  for (gint32 i = 0; i < draft->host_events.count; i++)
    count +=
        !msp_span_is_known (draft->host_events.rows[i].start_ns, draft->host_events.rows[i].dur_ns);
  if (count > 0)
    msp_reading_note_damage (reading, "gpu.untimed-events",
                             MSP_FIELDS ({ "count", msp_int (count) }));
}
