#include "core/bundle/walk.h"

#include "core/base/error.h"
#include "core/bundle/decoder.h"

void
msp_walk_fail (MspWalk *self, GError *error)
{
  g_mutex_lock (&self->lock);
  if (self->error == NULL)
    self->error = error;
  else
    g_error_free (error);
  g_atomic_int_set (&self->has_failed, TRUE);
  g_mutex_unlock (&self->lock);
}

gboolean
msp_walk_wants (MspWalk *self, const char *path)
{
  return self->visitor->wants (path, self->data);
}

static gssize
pull_from_stream (gpointer data, void *buffer, gsize size_bytes, GError **error)
{
  return g_input_stream_read (data, buffer, size_bytes, NULL, error);
}

void
msp_walk_visit (MspWalk *self, const MspEntry *entry)
{
  g_auto (MspFlow) packed = { pull_from_stream, entry->stream };
  MspPacking packing = msp_sniff_packing (&packed, entry->path);
  g_autoptr (MspDecoder) decoder =
      msp_packing_is_compression (packing) ? msp_decoder_new (packing, &packed) : NULL;
  g_auto (MspFlow) decoded = { msp_decoder_pull, decoder };
  g_autoptr (GInputStream) stream = msp_flow_open_stream (decoder != NULL ? &decoded : &packed);
  g_autofree char *unpacked_path = msp_path_without_compression (entry->path);
  MspEntry content = { entry->path, decoder == NULL ? entry->local_path : NULL, stream,
                       unpacked_path };
  GError *error = NULL;

  if (!self->visitor->visit (&content, self->data, &error))
    msp_walk_fail (self, error);
}

void
msp_walk_retire (MspWalk *self, const char *path)
{
  GError *error = NULL;

  if (!msp_walk_has_failed (self) && !self->visitor->retire (path, self->data, &error))
    msp_walk_fail (self, error);
}

void
msp_walk_advance (MspWalk *self, guint64 size_bytes)
{
  g_mutex_lock (&self->lock);
  self->done_bytes += size_bytes;
  self->visitor->progress (MIN (self->done_bytes, self->total_bytes), self->total_bytes,
                           self->data);
  g_mutex_unlock (&self->lock);
}

void
msp_walk_note_unreadable (MspWalk *self, const char *path, const char *cause)
{
  msp_diagnostics_add (self->options->diagnostics, MSP_DIAGNOSTIC_DAMAGE, "bundle.unreadable", path,
                       MSP_FIELDS ({ "cause", msp_text (cause) }));
}

gboolean
msp_walk_check_entry_count (MspWalk *self, const char *path, guint64 count, GError **error)
{
  if (count <= self->options->limits.entries)
    return TRUE;

  g_set_error (error, MSP_ERROR, MSP_ERROR_LIMIT,
               "%s: more than %" G_GUINT64_FORMAT " files; raise it with --limit entries=N", path,
               self->options->limits.entries);
  return FALSE;
}
