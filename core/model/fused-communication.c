/* Some kernels exchange data with other ranks on the AI cores. The profiler counts them as
 * compute, and so do we, but their time includes waiting for peers. */
#include "core/model/resolve.h"

#include <string.h>

typedef enum {
  VERDICT_UNSEEN,
  VERDICT_PLAIN,
  VERDICT_FUSED,
} Verdict;

static gboolean
is_fused_type (const char *type)
{
  static const char *const parts[] = {
    "MoeDistribute",   "DistributeBarrier",   "DispatchFFNCombine", "AllGatherMatmul",
    "MatmulAllReduce", "MatmulReduceScatter", "AlltoAll",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    if (strcasestr (type, parts[i]) != NULL)
      return TRUE;
  return FALSE;
}

void
msp_note_fused_communication (const MspDraft *self, const MspResolveContext *context)
{
  g_autofree guint8 *verdicts = g_new0 (guint8, msp_string_pool_view (self->strings).count + 1);
  MspTextId longest_type = MSP_NULL_TEXT;
  gint64 longest_ns = 0;
  double compute_ns = 0;
  double fused_ns = 0;

  for (gint32 i = 0; i < self->kernels.count; i++)
    {
      const MspKernelRow *kernel = &self->kernels.rows[i];
      MspTextId type = kernel->type != MSP_NULL_TEXT ? kernel->type : kernel->name;

      if (kernel->kind != MSP_KERNEL_COMPUTE || kernel->dur_ns <= 0)
        continue;
      if (verdicts[type] == VERDICT_UNSEEN)
        verdicts[type] =
            is_fused_type (msp_draft_text (self, type)) ? VERDICT_FUSED : VERDICT_PLAIN;
      compute_ns += (double)kernel->dur_ns;
      if (verdicts[type] != VERDICT_FUSED)
        continue;
      fused_ns += (double)kernel->dur_ns;
      longest_type = kernel->dur_ns > longest_ns ? type : longest_type;
      longest_ns = MAX (longest_ns, kernel->dur_ns);
    }

  if (fused_ns > 0)
    msp_diagnostics_add (context->diagnostics, MSP_DIAGNOSTIC_WARNING, "model.fused-communication",
                         context->source,
                         MSP_FIELDS ({ "type", msp_text (msp_draft_text (self, longest_type)) },
                                     { "time_us", msp_real (fused_ns / 1e3) },
                                     { "share", msp_real (fused_ns / compute_ns) }));
}
