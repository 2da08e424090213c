#include "core/host/channel.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

static void
drop_outgoing (MspChannel *self)
{
  g_queue_clear_full (&self->outgoing, (GDestroyNotify)g_bytes_unref);
  self->sent_bytes = 0;
}

void
msp_channel_clear (MspChannel *self)
{
  if (self->fd >= 0)
    close (self->fd);
  drop_outgoing (self);
  g_free (self->body);
  *self = (MspChannel){ .fd = -1 };
}

void
msp_channel_flush (MspChannel *self)
{
  while (!g_queue_is_empty (&self->outgoing))
    {
      gsize size_bytes;
      const char *data = g_bytes_get_data (g_queue_peek_head (&self->outgoing), &size_bytes);
      gssize count = send (self->fd, data + self->sent_bytes, size_bytes - self->sent_bytes,
                           MSG_DONTWAIT | MSG_NOSIGNAL);

      if (count < 0)
        {
          /* If the worker is gone, reading tells why. */
          if (errno != EAGAIN && errno != EINTR)
            drop_outgoing (self);
          return;
        }
      self->sent_bytes += (gsize)count;
      if (self->sent_bytes == size_bytes)
        {
          g_bytes_unref (g_queue_pop_head (&self->outgoing));
          self->sent_bytes = 0;
        }
    }
}

void
msp_channel_send (MspChannel *self, MspMessageKind kind, GVariant *body)
{
  g_autoptr (GVariant) owned = body != NULL ? g_variant_ref_sink (body) : NULL;
  MspFrame frame = { kind, owned != NULL ? g_variant_get_size (owned) : 0 };

  g_queue_push_tail (&self->outgoing, g_bytes_new (&frame, sizeof frame));
  if (frame.size_bytes > 0)
    g_queue_push_tail (&self->outgoing, g_variant_get_data_as_bytes (owned));
  msp_channel_flush (self);
}

/* Fills @buffer, which stands for the message's bytes from @start to @end. */
static MspChannelState
receive_range (MspChannel *self, char *buffer, guint64 start, guint64 end)
{
  while (self->received_bytes < end)
    {
      gssize count = recv (self->fd, buffer + (self->received_bytes - start),
                           end - self->received_bytes, MSG_DONTWAIT);

      if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return MSP_CHANNEL_WAITING;
      if (count <= 0)
        return MSP_CHANNEL_CLOSED;
      self->received_bytes += (guint64)count;
    }
  return MSP_CHANNEL_MESSAGE;
}

MspChannelState
msp_channel_receive (MspChannel *self, MspMessageKind *kind, GVariant **body)
{
  MspChannelState state = receive_range (self, (char *)&self->frame, 0, sizeof (MspFrame));
  guint64 size_bytes = self->frame.size_bytes;

  if (state != MSP_CHANNEL_MESSAGE)
    return state;
  if (self->frame.kind < MSP_MESSAGE_TABLE || self->frame.kind > MSP_MESSAGE_WROTE_TO_MODEL)
    return MSP_CHANNEL_GARBLED;
  if (size_bytes > self->allowance_bytes
      || (self->body == NULL && (self->body = g_try_malloc (MAX (size_bytes, 1))) == NULL))
    return MSP_CHANNEL_OVER_ALLOWANCE;
  state = receive_range (self, self->body, sizeof (MspFrame), sizeof (MspFrame) + size_bytes);
  if (state != MSP_CHANNEL_MESSAGE)
    return state;

  g_autoptr (GBytes) bytes = g_bytes_new_take (g_steal_pointer (&self->body), size_bytes);

  self->allowance_bytes -= size_bytes;
  self->received_bytes = 0;
  *kind = (MspMessageKind)self->frame.kind;
  *body = msp_message_decode (self->frame.kind, bytes);
  return MSP_CHANNEL_MESSAGE;
}
