#include "core/readers/ascend/task-kinds.h"

#include <msprof/schema.h>

static gboolean
is_one_of (MspSlice text, const char *const *names)
{
  for (; *names != NULL; names++)
    if (msp_slice_is (text, *names))
      return TRUE;
  return FALSE;
}

guint8
msp_ascend_task_kind (MspSlice name, MspSlice task_type)
{
  static const char *const compute_types[] = {
    "AI_CORE",        "AI_VECTOR_CORE", "MIX_AIC",       "MIX_AIV",
    "AI_CPU",         "DSA_SQE",        "KERNEL_AICORE", "KERNEL_AIVEC",
    "KERNEL_MIX_AIC", "KERNEL_MIX_AIV", "KERNEL_AICPU",  NULL,
  };
  static const char *const copy_types[] = { "SDMA_SQE", "PCIE_DMA_SQE", "MEMCPY_ASYNC", NULL };

  /* The runtime sets the AI CPU up with tasks that no operator launched, and so have no name. */
  if ((msp_slice_is (task_type, "KERNEL_AICPU") || msp_slice_is (task_type, "AI_CPU"))
      && (msp_slice_equal (name, task_type) || msp_slice_is (name, "N/A")))
    return 0;
  if (is_one_of (task_type, compute_types))
    return MSP_KERNEL_COMPUTE;
  if (msp_slice_is (name, "MEMCPY_ASYNC") || is_one_of (task_type, copy_types))
    return MSP_KERNEL_COPY;
  return 0;
}

gboolean
msp_ascend_task_is_plane_work (MspSlice name, MspSlice task_type)
{
  static const char *const plane_types[] = { "SDMA", "Notify Wait", "Notify Record", "Write Value",
                                             NULL };

  return is_one_of (task_type, plane_types) && !msp_slice_is (name, "MEMCPY_ASYNC");
}

gboolean
msp_ascend_is_communication (MspSlice name, MspSlice core)
{
  return msp_slice_is (core, "HCCL") || msp_slice_is (core, "COMMUNICATION")
         || msp_slice_has_prefix (name, "hcom_");
}
