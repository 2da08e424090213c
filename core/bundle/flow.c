#include "core/bundle/flow.h"

G_DEFINE_QUARK (msp_harm, msp_harm)

enum {
  DRAIN_BLOCK_BYTES = 32 << 10
};

void
msp_flow_clear (MspFlow *self)
{
  g_clear_error (&self->error);
}

static gsize
pull (MspFlow *self, void *buffer, gsize size_bytes)
{
  gssize length = self->has_ended ? 0 : self->pull (self->data, buffer, size_bytes, &self->error);

  self->has_ended = length <= 0;
  return self->has_ended ? 0 : (gsize)length;
}

void
msp_flow_peek (MspFlow *self)
{
  while (!self->has_ended && self->head_length < sizeof self->head)
    self->head_length +=
        pull (self, self->head + self->head_length, sizeof self->head - self->head_length);
}

gsize
msp_flow_read (MspFlow *self, void *buffer, gsize size_bytes)
{
  gsize length = 0;

  if (self->position < self->head_length)
    {
      length = MIN (size_bytes, self->head_length - self->position);
      memcpy (buffer, self->head + self->position, length);
    }
  else
    length = pull (self, buffer, size_bytes);
  self->position += length;
  return length;
}

void
msp_flow_drain (MspFlow *self)
{
  char block[DRAIN_BLOCK_BYTES];

  while (msp_flow_read (self, block, sizeof block) > 0)
    continue;
}

gboolean
msp_flow_pass_error (const MspFlow *self, GError **error)
{
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error != NULL;
}

static gssize
pull_for_stream (gpointer data, void *buffer, gsize size_bytes, GError **error)
{
  gsize length = msp_flow_read (data, buffer, size_bytes);

  return length == 0 && msp_flow_pass_error (data, error) ? -1 : (gssize)length;
}

GInputStream *
msp_flow_open_stream (MspFlow *self)
{
  return msp_pull_stream_new (pull_for_stream, self);
}
