#include "core/bundle/spool.h"

#include "core/base/temp-file.h"

#include <errno.h>
#include <unistd.h>

enum {
  BLOCK_BYTES = 256 << 10
};

static MspSpool *
fail (GError **error)
{
  msp_temp_fail (g_strerror (errno), error);
  return NULL;
}

static gboolean
write_all (int descriptor, const char *bytes, gssize length)
{
  for (gssize done = 0, count = 0; done < length; done += count)
    if ((count = TEMP_FAILURE_RETRY (write (descriptor, bytes + done, (gsize)(length - done)))) < 0)
      return FALSE;
  return TRUE;
}

MspSpool *
msp_spool_new (GInputStream *stream, GError **error)
{
  int descriptor = msp_temp_file_open ();

  if (descriptor < 0)
    return fail (error);

  g_autoptr (MspSpool) self = g_new (MspSpool, 1);
  g_autofree char *block = g_malloc (BLOCK_BYTES);
  gssize length = 0;

  *self = (MspSpool){ descriptor, msp_temp_file_path (descriptor) };
  while ((length = g_input_stream_read (stream, block, BLOCK_BYTES, NULL, error)) > 0)
    if (!write_all (descriptor, block, length))
      return fail (error);
  return g_steal_pointer (&self);
}

void
msp_spool_free (MspSpool *self)
{
  close (self->descriptor);
  g_free (self->path);
  g_free (self);
}
