#include "core/bundle/pull-stream.h"

G_DECLARE_FINAL_TYPE (MspPullStream, msp_pull_stream, MSP, PULL_STREAM, GInputStream)

struct _MspPullStream {
  GInputStream parent;
  MspPullFunc pull;
  gpointer data;
};

G_DEFINE_TYPE (MspPullStream, msp_pull_stream, G_TYPE_INPUT_STREAM)

static gssize
read_by_pulling (GInputStream *stream, void *buffer, gsize size_bytes,
                 G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
  MspPullStream *self = MSP_PULL_STREAM (stream);

  return self->pull (self->data, buffer, size_bytes, error);
}

static void
msp_pull_stream_class_init (MspPullStreamClass *class)
{
  G_INPUT_STREAM_CLASS (class)->read_fn = read_by_pulling;
}

static void
msp_pull_stream_init (G_GNUC_UNUSED MspPullStream *self)
{
}

GInputStream *
msp_pull_stream_new (MspPullFunc pull, gpointer data)
{
  MspPullStream *self = g_object_new (msp_pull_stream_get_type (), NULL);

  self->pull = pull;
  self->data = data;
  return G_INPUT_STREAM (self);
}
