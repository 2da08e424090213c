#include "core/bundle/walk.h"

#include "core/base/error-text.h"
#include "core/bundle/ending.h"

/* A small file counts as this large, since a few kilobytes of honest text can pack very well. */
#define LEAST_PACKED_BYTES ((guint64)512 << 10)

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
  g_autofree char *plain = msp_path_without_compression (path);

  return self->visitor->wants (plain, self->data);
}

void
msp_walk_retire (MspWalk *self, const char *path)
{
  g_autofree char *plain = msp_path_without_compression (path);
  GError *error = NULL;

  if (!msp_walk_has_failed (self) && !self->visitor->retire (plain, self->data, &error))
    msp_walk_fail (self, error);
}

/* The lock also keeps the progress bar off a prompt. */
const char *
msp_walk_get_passphrase (MspWalk *self, const char *path)
{
  const MspBundleOptions *options = self->options;

  g_mutex_lock (&self->lock);
  const char *passphrase =
      options->passphrase != NULL ? options->passphrase (path, options->passphrase_data) : NULL;
  g_mutex_unlock (&self->lock);
  return passphrase;
}

void
msp_walk_advance (MspWalk *self, const MspItem *item, guint64 size_bytes)
{
  guint64 total_bytes = self->is_total_unknown ? 0 : self->total_bytes;

  g_mutex_lock (&self->lock);
  item->meter->packed_bytes += size_bytes;
  /* The entries of a zip can overlap, and bytes that are read again must not count again. */
  if (item->meter->packed_bytes > item->meter->file_bytes && item->descriptor >= 0)
    {
      item->meter->file_bytes = msp_descriptor_size_bytes (item->descriptor);
      item->meter->packed_bytes = MIN (item->meter->packed_bytes, item->meter->file_bytes);
    }
  self->done_bytes += size_bytes;
  self->visitor->progress (MIN (self->done_bytes, total_bytes), total_bytes, self->data);
  g_mutex_unlock (&self->lock);
}

static void
refuse (MspWalk *self, const MspItem *item, const char *what, const char *name, guint64 limit)
{
  GError *error = NULL;

  msp_error_say_limit (&error, what, name, limit);
  g_prefix_error (&error, "%s: ", item->path);
  msp_walk_fail (self, error);
}

/* The ratio is of the bytes read so far, so that a bomb is refused at its start. */
gboolean
msp_walk_count_unpacked (MspWalk *self, const MspItem *item, guint64 size_bytes, GError **error)
{
  const MspLimits *limits = &self->options->limits;
  MspMeter *meter = item->meter;

  g_mutex_lock (&self->lock);
  self->unpacked_bytes += size_bytes;
  meter->unpacked_bytes += size_bytes;

  gboolean is_too_large = self->unpacked_bytes > limits->unpacked_bytes;
  gboolean is_too_dense =
      (double)meter->unpacked_bytes
      > (double)limits->expansion_ratio * (double)MAX (meter->packed_bytes, LEAST_PACKED_BYTES);
  g_mutex_unlock (&self->lock);

  if (is_too_large)
    refuse (self, item, "the unpacked size", "unpacked-bytes", limits->unpacked_bytes);
  else if (is_too_dense)
    refuse (self, item, "its expansion", "expansion-ratio", limits->expansion_ratio);
  if (!msp_walk_has_failed (self))
    return TRUE;

  g_set_error_literal (error, MSP_ERROR, MSP_ERROR_LIMIT, "reading was stopped");
  return FALSE;
}

void
msp_walk_charge (MspWalk *self, const MspItem *item, guint64 size_bytes)
{
  g_mutex_lock (&self->lock);
  item->meter->unpacked_bytes += size_bytes;
  g_mutex_unlock (&self->lock);
}

gboolean
msp_walk_check_entries (MspWalk *self, const MspItem *item, guint64 count)
{
  if (count > self->options->limits.entries)
    refuse (self, item, "the number of files", "entries", self->options->limits.entries);
  return !msp_walk_has_failed (self);
}

gboolean
msp_walk_count_entries (MspWalk *self, const MspItem *item, guint64 count)
{
  g_mutex_lock (&self->lock);
  guint64 total = *item->entry_count += count;
  g_mutex_unlock (&self->lock);
  return msp_walk_check_entries (self, item, total);
}

gboolean
msp_walk_check_depth (MspWalk *self, const MspItem *item)
{
  if (item->depth >= self->options->limits.archive_depth)
    refuse (self, item, "archive nesting", "archive-depth", self->options->limits.archive_depth);
  return !msp_walk_has_failed (self);
}

static gboolean
is_news (MspWalk *self, const char *code, const char *path)
{
  g_mutex_lock (&self->lock);
  gboolean is_new = g_hash_table_add (self->reported, g_strconcat (code, " ", path, NULL));
  g_mutex_unlock (&self->lock);
  return is_new;
}

void
msp_walk_report (MspWalk *self, const MspItem *item, const GError *harm, guint64 offset,
                 const char *last_name)
{
  /* For a file, and for an archive. */
  static const char *const codes[][2] = {
    [MSP_HARM_CUT] = { "bundle.file-cut-short", "bundle.cut-short" },
    [MSP_HARM_CORRUPT] = { "bundle.file-corrupt", "bundle.corrupt" },
    [MSP_HARM_UNREADABLE] = { "bundle.unreadable", "bundle.unreadable" },
    [MSP_HARM_UNSUPPORTED] = { "bundle.unsupported", "bundle.unsupported" },
    [MSP_HARM_LOCKED] = { "bundle.encrypted", "bundle.encrypted" },
  };

  if (harm->domain != MSP_HARM || (harm->code == MSP_HARM_CUT && item->is_cut_upstream))
    return;

  const char *code = codes[harm->code][last_name != NULL];
  if (harm->code == MSP_HARM_LOCKED && item->is_input)
    msp_walk_fail (self,
                   g_error_new (MSP_ERROR, MSP_ERROR_INPUT, "%s: %s", item->path, harm->message));
  else if (is_news (self, code, item->path))
    msp_diagnostics_add (
        self->options->diagnostics, MSP_DIAGNOSTIC_DAMAGE, code, item->path,
        MSP_FIELDS ({ "offset", msp_int ((gint64)offset) }, { "cause", msp_text (harm->message) },
                    { "entry", msp_text (last_name != NULL && *last_name ? last_name : "-") }));
}

void
msp_walk_report_unreadable (MspWalk *self, const char *path, const char *cause)
{
  msp_diagnostics_add (self->options->diagnostics, MSP_DIAGNOSTIC_DAMAGE, "bundle.unreadable", path,
                       MSP_FIELDS ({ "cause", msp_text (cause) }));
}

void
msp_walk_report_change (MspWalk *self, const MspItem *item)
{
  if (is_news (self, "bundle.changed", item->path))
    msp_diagnostics_add (self->options->diagnostics, MSP_DIAGNOSTIC_DAMAGE, "bundle.changed",
                         item->path, NULL, 0);
}

void
msp_walk_report_links (MspWalk *self, const MspItem *item, guint64 count)
{
  if (count > 0)
    msp_diagnostics_add (self->options->diagnostics, MSP_DIAGNOSTIC_WARNING, "bundle.links",
                         item->path, MSP_FIELDS ({ "count", msp_int ((gint64)count) }));
}
