#include "core/bundle/spool.h"

#include "core/base/error.h"
#include "core/base/temp-file.h"

#include <errno.h>
#include <gio/gunixoutputstream.h>
#include <unistd.h>

enum {
  BLOCK_BYTES = 256 << 10
};

static MspSpool *
fail (const char *cause, GError **error)
{
  g_set_error (error, MSP_ERROR, MSP_ERROR_INPUT,
               "no private copy can be made in %s (%s); set TMPDIR to a folder with room",
               msp_temp_dir (), cause);
  return NULL;
}

MspSpool *
msp_spool_new (GInputStream *stream, GError **error)
{
  int descriptor = msp_temp_file_open ();

  if (descriptor < 0)
    return fail (g_strerror (errno), error);

  g_autoptr (MspSpool) self = g_new (MspSpool, 1);
  g_autoptr (GOutputStream) output = g_unix_output_stream_new (descriptor, FALSE);
  g_autoptr (GError) failure = NULL;
  g_autofree char *block = g_malloc (BLOCK_BYTES);
  gssize length = 0;

  *self = (MspSpool){ descriptor, msp_temp_file_path (descriptor) };
  while ((length = g_input_stream_read (stream, block, BLOCK_BYTES, NULL, error)) > 0)
    if (!g_output_stream_write_all (output, block, (gsize)length, NULL, NULL, &failure))
      return fail (failure->message, error);
  return g_steal_pointer (&self);
}

void
msp_spool_free (MspSpool *self)
{
  close (self->descriptor);
  g_free (self->path);
  g_free (self);
}
