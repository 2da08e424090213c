#include "core/readers/gpu/gpu.h"

static gboolean
has_any_prefix (MspSlice name, const char *const *prefixes)
{
  for (; *prefixes != NULL; prefixes++)
    if (name.length > 0 && name.data[0] == **prefixes && msp_slice_has_prefix (name, *prefixes))
      return TRUE;
  return FALSE;
}

guint8
msp_gpu_kernel_kind (MspSlice name)
{
  static const char *const collectives[] = { "nccl", "rccl", "msccl", NULL };
  static const char *const copies[] = { "MEMORY_COPY_",
                                        "__amd_rocclr_copyBuffer",
                                        "__amd_rocclr_fillBuffer",
                                        "CopyHostTo",
                                        "CopyDeviceTo",
                                        "FillBuffer",
                                        NULL };

  /* A template's name starts with its return type. */
  if (msp_slice_has_prefix (name, "void "))
    name = (MspSlice){ name.data + strlen ("void "), name.length - strlen ("void ") };
  if (has_any_prefix (name, collectives))
    return MSP_KERNEL_COMMUNICATION;
  return has_any_prefix (name, copies) ? MSP_KERNEL_COPY : MSP_KERNEL_COMPUTE;
}

const char *
msp_gpu_copy_direction (MspSlice name)
{
  static const struct {
    const char *direction;
    const char *spellings[3];
  } rows[] = {
    { "host to device", { "HtoD", "HOST_TO_DEVICE", "HostToDevice" } },
    { "device to host", { "DtoH", "DEVICE_TO_HOST", "DeviceToHost" } },
    { "device to device", { "DtoD", "DEVICE_TO_DEVICE", "DeviceToDevice" } },
    { "host to host", { "HtoH", "HOST_TO_HOST", "HostToHost" } },
    { "peer to peer", { "PtoP", "PEER_TO_PEER", "PeerToPeer" } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (rows); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (rows[i].spellings); j++)
      if (msp_slice_contains (name, rows[i].spellings[j]))
        return rows[i].direction;
  return NULL;
}
