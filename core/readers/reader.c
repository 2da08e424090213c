#include "core/readers/reader.h"

#include "core/base/error.h"

MspFragment *
msp_reading_fragment (MspReading *self, const MspFormat *format, MspTopic topics, gint32 device)
{
  /* The file will be refused, so its devices need not be kept apart any more. */
  if (self->fragments->len > MSP_MAX_FILE_FRAGMENTS)
    device = MSP_NULL_I32;
  for (guint i = self->fragments->len; i-- > 0;)
    {
      MspFragment *fragment = self->fragments->pdata[i];

      if (fragment->format == format && fragment->topics == topics && fragment->device == device)
        return fragment;
    }
  return msp_reading_add_fragment (self, format, topics, device);
}

MspFragment *
msp_reading_add_fragment (MspReading *self, const MspFormat *format, MspTopic topics, gint32 device)
{
  MspFragment *fragment = g_new0 (MspFragment, 1);
  *fragment = (MspFragment){
    .draft = msp_draft_new (),
    .format = format,
    .topics = topics,
    .device = device,
    .process = MSP_NULL_I64,
    .rank = MSP_NULL_I32,
    .path = g_strdup (self->entry->path),
  };
  g_ptr_array_add (self->fragments, fragment);
  return fragment;
}

void
msp_reading_note_damage (MspReading *self, const char *code, const MspField *fields,
                         guint32 n_fields)
{
  msp_diagnostics_add (self->diagnostics, MSP_DIAGNOSTIC_DAMAGE, code, self->entry->path, fields,
                       n_fields);
}

void
msp_fragment_set_rank (MspFragment *self, gint64 rank, MspRankOrigin origin)
{
  if (rank < 0 || rank > G_MAXINT32 || origin < self->rank_origin)
    return;

  self->rank = (gint32)rank;
  self->rank_origin = origin;
}

gboolean
msp_fragment_is_empty (const MspFragment *self)
{
  for (int table = 0; table < MSP_N_TABLES; table++)
    if (table != MSP_TABLE_METADATA && self->draft->tables[table].count > 0)
      return FALSE;
  return TRUE;
}

void
msp_fragment_free (gpointer fragment)
{
  MspFragment *self = fragment;

  g_clear_pointer (&self->draft, msp_draft_free);
  g_clear_pointer (&self->parked, msp_spool_free);
  g_free (self->path);
  g_free (self);
}

gboolean
msp_slice_contains (MspSlice slice, const char *text)
{
  return slice.length > 0 && memmem (slice.data, slice.length, text, strlen (text)) != NULL;
}

gboolean
msp_reading_check_devices (const MspReading *self, guint count, GError **error)
{
  if (count <= MSP_MAX_PROCESS_DEVICES)
    return TRUE;
  g_set_error (error, MSP_ERROR, MSP_ERROR_LIMIT, "%s: one process uses more than %d devices",
               self->entry->path, MSP_MAX_PROCESS_DEVICES);
  return FALSE;
}
