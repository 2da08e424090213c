#include "core/host/worker/link.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void
transfer (char *data, gsize size_bytes, gboolean is_sending)
{
  while (size_bytes > 0)
    {
      gssize count = is_sending ? write (MSP_WORKER_SOCKET_FD, data, size_bytes)
                                : read (MSP_WORKER_SOCKET_FD, data, size_bytes);

      if (count < 0 && errno == EINTR)
        continue;
      if (count <= 0)
        _exit (EXIT_FAILURE);
      data += count;
      size_bytes -= (gsize)count;
    }
}

void
msp_link_send (MspMessageKind kind, GVariant *body)
{
  g_autoptr (GVariant) owned = body != NULL ? g_variant_ref_sink (body) : NULL;
  MspFrame frame = { kind, owned != NULL ? g_variant_get_size (owned) : 0 };

  transfer ((char *)&frame, sizeof frame, TRUE);
  if (owned != NULL)
    transfer ((char *)g_variant_get_data (owned), frame.size_bytes, TRUE);
}

GVariant *
msp_link_receive (MspMessageKind *kind)
{
  MspFrame frame;

  transfer ((char *)&frame, sizeof frame, FALSE);

  char *data = g_malloc (frame.size_bytes);

  transfer (data, frame.size_bytes, FALSE);

  g_autoptr (GBytes) body = g_bytes_new_take (data, frame.size_bytes);

  *kind = (MspMessageKind)frame.kind;
  return msp_message_decode (frame.kind, body);
}

void
msp_link_quit (MspMessageKind kind, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  msp_link_send (kind, msp_wire_text (g_strdup_vprintf (format, arguments)));
  va_end (arguments);
  _exit (EXIT_FAILURE);
}
