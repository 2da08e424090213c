/* The JSON scanner's life, its texts and its report; json-walk.c moves it through the input. */
#include "core/parse/json-private.h"

/* Bounds a value's nodes to a few times the memory that its text may take. */
#define LIMIT_BYTES_PER_NODE 8

static const char *const damage_codes[MSP_JSON_N_DAMAGES] = {
  [MSP_JSON_CUT_SHORT] = "json.cut-short",
  [MSP_JSON_BAD_RECORD] = "json.bad-record",
  [MSP_JSON_GARBAGE] = "json.garbage",
  [MSP_JSON_RAW_QUOTE] = "json.raw-quote",
  [MSP_JSON_RAW_CONTROL] = "json.raw-control",
  [MSP_JSON_BAD_ESCAPE] = "json.bad-escape",
  [MSP_JSON_NON_FINITE] = "json.non-finite",
  [MSP_JSON_TRAILING_COMMA] = "json.trailing-comma",
  [MSP_JSON_MISSING_COMMA] = "json.missing-comma",
  [MSP_JSON_UNREAD] = "json.unread",
};

MspJson *
msp_json_new (GInputStream *stream, const MspLimits *limits)
{
  MspJson *self = g_new0 (MspJson, 1);

  msp_window_init (&self->window, stream);
  self->limits = *limits;
  self->parser.window = &self->window;
  self->parser.max_nodes = MIN (limits->string_bytes / LIMIT_BYTES_PER_NODE, G_MAXINT32);
  self->closers = g_string_new (NULL);
  self->key = g_string_new (NULL);
  return self;
}

void
msp_json_free (MspJson *self)
{
  if (self == NULL)
    return;
  msp_window_clear (&self->window);
  g_free (self->parser.nodes);
  g_string_free (self->closers, TRUE);
  g_string_free (self->key, TRUE);
  g_free (self->unescaped);
  g_free (self);
}

MspSlice
msp_json_unescape_in_record (MspJson *self, MspSlice text)
{
  char *out;

  if (self->unescaped_capacity < self->record.length)
    {
      g_free (self->unescaped);
      self->unescaped_capacity = 2 * self->record.length;
      self->unescaped = g_malloc (self->unescaped_capacity);
    }
  out = self->unescaped + (text.data - self->record.data);
  return (MspSlice){ out, msp_json_unescape (text, out) };
}

MspSlice
msp_json_text (MspJson *self, const MspJsonNode *node)
{
  if (node == NULL || node->type == MSP_JSON_NULL)
    return msp_slice ("");
  return node->has_escapes ? msp_json_unescape_in_record (self, node->text) : node->text;
}

const MspJsonNode *
msp_json_member (const MspJsonNode *object, const char *key)
{
  MspSlice wanted = msp_slice (key);

  if (object != NULL && object->type == MSP_JSON_OBJECT)
    MSP_JSON_FOREACH (member, object)
      if (msp_slice_equal (member->key, wanted))
        return member;
  return NULL;
}

gboolean
msp_json_finish (MspJson *self, MspDiagnostics *diagnostics, const char *path, GError **error)
{
  /* Reading to the end also lets the stream check its own trailer. */
  if (self->closers->len == 0 && self->has_read_value && msp_json_peek (self) != MSP_JSON_NONE)
    msp_tally_add (&self->damage[MSP_JSON_UNREAD], 1,
                   msp_window_offset (&self->window, self->window.next));
  /* A failure further on is then met whether or not other threads had come that far. */
  if (self->may_read_ahead)
    do
      self->window.next = self->window.end;
    while (msp_window_extend (&self->window));
  if (!msp_window_finish (&self->window, diagnostics, path, error))
    return FALSE;
  for (int i = 0; i < MSP_JSON_N_DAMAGES; i++)
    if (self->damage[i].count > 0)
      msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_DAMAGE, damage_codes[i], path,
                           MSP_FIELDS ({ "count", msp_int ((gint64)self->damage[i].count) },
                                       { "offset", msp_int ((gint64)self->damage[i].first) }));
  return TRUE;
}
