#include "core/base/write-at.h"

#include <errno.h>
#include <unistd.h>

gboolean
msp_write_at (int descriptor, guint64 offset, const void *data, gsize size_bytes)
{
  for (gsize done = 0; done < size_bytes;)
    {
      gssize count =
          pwrite (descriptor, (const char *)data + done, size_bytes - done, (off_t)(offset + done));

      if (count < 0 && errno != EINTR)
        return FALSE;
      done += (gsize)MAX (count, 0);
    }
  return TRUE;
}
