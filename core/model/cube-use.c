/* Databases leave out the text export's `cube_utilization(%)`: the share of all cube cores' cycles
 * during a kernel that the kernel used. */
#include "core/model/resolve.h"

#define NAME "cube_utilization(%)"

static double
metadata_number (const MspDraft *self, const char *name)
{
  const char *text = msp_draft_get_metadata (self, name);

  return text != NULL ? g_ascii_strtod (text, NULL) : 0;
}

void
msp_resolve_cube_use (MspDraft *self)
{
  MspTextId cycles = msp_string_pool_find (self->strings, "aic_total_cycles");
  double cycles_per_ns = metadata_number (self, "device.ai_core_num")
                         * metadata_number (self, "device.aic_frequency") / 1e3;

  if (cycles == MSP_NULL_TEXT || !(cycles_per_ns > 0)
      || msp_string_pool_find (self->strings, NAME) != MSP_NULL_TEXT)
    return;

  MspTextId name = msp_draft_intern (self, NAME);
  gint32 count = self->kernel_counters.count;
  g_autofree MspKernelCounterRow *rows =
      g_memdup2 (self->kernel_counters.rows, (gsize)count * sizeof *rows);

  /* A kernel's counters stay together. */
  self->kernel_counters.count = 0;
  for (gint32 i = 0; i < count; i++)
    {
      gint64 dur_ns = self->kernels.rows[rows[i].kernel].dur_ns;

      *msp_draft_add_to_kernel_counters (self) = rows[i];
      if (rows[i].name == cycles && dur_ns > 0)
        *msp_draft_add_to_kernel_counters (self) =
            (MspKernelCounterRow){ rows[i].kernel, name,
                                   100 * rows[i].value / cycles_per_ns / (double)dur_ns };
    }
}
