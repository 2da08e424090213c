#include "core/bundle/walk.h"

#include "core/base/error.h"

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

void
msp_walk_visit (MspWalk *self, const MspEntry *entry)
{
  GError *error = NULL;

  if (!self->visitor->visit (entry, self->data, &error))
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
