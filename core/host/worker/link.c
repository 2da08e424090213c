#include "core/host/worker/link.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static int socket_of_host = MSP_WORKER_SOCKET_FD;
static gboolean is_thread;

void
msp_link_run_on_thread (int socket_fd)
{
  socket_of_host = socket_fd;
  is_thread = TRUE;
}

void
msp_link_end (void)
{
  if (!is_thread)
    _exit (EXIT_FAILURE);
  close (socket_of_host);
  g_thread_exit (NULL);
  g_assert_not_reached ();
}

static void
transfer (char *data, gsize size_bytes, gboolean is_sending)
{
  while (size_bytes > 0)
    {
      gssize count = is_sending ? send (socket_of_host, data, size_bytes, MSG_NOSIGNAL)
                                : read (socket_of_host, data, size_bytes);

      if (count < 0 && errno == EINTR)
        continue;
      if (count <= 0)
        msp_link_end ();
      data += count;
      size_bytes -= (gsize)count;
    }
}

void
msp_link_send_bytes (MspMessageKind kind, const void *body, gsize size_bytes)
{
  MspFrame frame = { kind, size_bytes };

  transfer ((char *)&frame, sizeof frame, TRUE);
  transfer ((char *)body, size_bytes, TRUE);
}

void
msp_link_send (MspMessageKind kind, GVariant *body)
{
  g_autoptr (GVariant) owned = body != NULL ? g_variant_ref_sink (body) : NULL;

  msp_link_send_bytes (kind, owned != NULL ? g_variant_get_data (owned) : NULL,
                       owned != NULL ? g_variant_get_size (owned) : 0);
}

gboolean
msp_link_await (void)
{
  char first;

  return TEMP_FAILURE_RETRY (recv (socket_of_host, &first, 1, MSG_PEEK)) > 0;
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
  char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  msp_link_send (kind, msp_wire_text (text));
  g_free (text);
  msp_link_end ();
}
