#include "core/model/saved/format.h"

#ifdef MSP_HAVE_ISAL
#include <isa-l/crc64.h>
#else
#include <lzma.h>
#endif

/* Both compute CRC-64/XZ, and ISA-L several times as fast. */
guint64
msp_saved_checksum (guint64 so_far, const void *data, gsize size_bytes)
{
#ifdef MSP_HAVE_ISAL
  return crc64_ecma_refl (so_far, data, size_bytes);
#else
  return lzma_crc64 (data, size_bytes, so_far);
#endif
}
