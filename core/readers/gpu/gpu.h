/* What the readers of GPU profiles share. */
#pragma once

#include "core/readers/reader.h"

/* The events of one process, which may drive several devices. */
typedef struct {
  MspDraft *draft;
  GArray *kernel_devices; /* the device of each row of `kernels` */
} MspGpuProcess;

MspGpuProcess msp_gpu_process_new (void);
void msp_gpu_process_clear (MspGpuProcess *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspGpuProcess, msp_gpu_process_clear)

/* Adds a row of `kernels` with nothing but its name. */
MspKernelRow *msp_gpu_process_add_task (MspGpuProcess *self, gint64 device, MspTextId name);

/* Moves the events into a standalone fragment for each device that ran a kernel, or into one
 * without a device if none did. Each gets all of the host's events. The fragments are added to the
 * reading in device order. Fails on an absurd number of devices. */
gboolean msp_gpu_process_split (MspGpuProcess *self, MspReading *reading, const MspFormat *format,
                                GError **error);

/* Reports the kernels and host events of @draft that lack a start or a duration. */
void msp_gpu_report_untimed (MspReading *reading, const MspDraft *draft);

/* Collective libraries, and some runtimes' copies, show as kernels and differ only in name. */
guint8 msp_gpu_kernel_kind (MspSlice name);

/* `host to device` for a copy named with `HtoD`; NULL if the name does not tell. */
const char *msp_gpu_copy_direction (MspSlice name);

/* Null for an id that is negative or beyond 32 bits. */
static inline gint32
msp_gpu_small_id (gint64 value)
{
  return value < 0 || value > G_MAXINT32 ? MSP_NULL_I32 : (gint32)value;
}

/* The product of two sizes, null if either is or if it overflows. */
static inline gint64
msp_gpu_multiply (gint64 a, gint64 b)
{
  gint64 product = 0;

  return a < 0 || b < 0 || __builtin_mul_overflow (a, b, &product) ? MSP_NULL_I64 : product;
}

/* A time that counts from @base_ns, since the epoch. One that overflows stays absurd. */
static inline gint64
msp_gpu_rebase_ns (gint64 time_ns, gint64 base_ns)
{
  gint64 sum_ns = 0;

  if (time_ns == MSP_NULL_I64)
    return MSP_NULL_I64;
  return __builtin_add_overflow (time_ns, base_ns, &sum_ns) ? G_MAXINT64 : sum_ns;
}
