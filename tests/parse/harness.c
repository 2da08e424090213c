#include "tests/parse/harness.h"

#include "core/base/error.h"

G_DECLARE_FINAL_TYPE (TestStream, test_stream, TEST, STREAM, GInputStream)

struct _TestStream { /* NOLINT(bugprone-reserved-identifier): GObject's macros spell it so */
  GInputStream parent;
  MspSlice unread;
  gsize next_bytes;
  gsize later_bytes;
  const GError *failure;
};

G_DEFINE_TYPE (TestStream, test_stream, G_TYPE_INPUT_STREAM)

static gssize
read_chunk (GInputStream *stream, void *buffer, gsize room, G_GNUC_UNUSED GCancellable *cancellable,
            GError **error)
{
  TestStream *self = TEST_STREAM (stream);
  gsize length = MIN (MIN (room, self->next_bytes), self->unread.length);

  if (length == 0 && self->failure != NULL)
    {
      g_propagate_error (error, g_error_copy (self->failure));
      return -1;
    }
  memcpy (buffer, self->unread.data, length);
  self->unread = (MspSlice){ self->unread.data + length, self->unread.length - length };
  self->next_bytes = self->later_bytes;
  return (gssize)length;
}

static void
test_stream_class_init (TestStreamClass *klass)
{
  G_INPUT_STREAM_CLASS (klass)->read_fn = read_chunk;
}

static void
test_stream_init (G_GNUC_UNUSED TestStream *self)
{
}

GInputStream *
test_stream_new (MspSlice bytes, gsize first_bytes, gsize later_bytes, const GError *failure)
{
  TestStream *self = g_object_new (test_stream_get_type (), NULL);

  self->unread = bytes;
  self->next_bytes = first_bytes;
  self->later_bytes = later_bytes;
  self->failure = failure;
  return G_INPUT_STREAM (self);
}

GInputStream *
test_stream_new_whole (MspSlice bytes)
{
  return test_stream_new (bytes, G_MAXSIZE, G_MAXSIZE, NULL);
}

MspSlice
test_encode (const char *text, const char *encoding)
{
  MspSlice encoded = { NULL, 0 };

  encoded.data = g_convert (text, -1, encoding, "UTF-8", NULL, &encoded.length, NULL);
  g_assert_nonnull (encoded.data);
  return encoded;
}

static void
append_slice (GString *out, const char *before, MspSlice text, const char *after)
{
  g_string_append (out, before);
  g_string_append_len (out, text.data, (gssize)text.length);
  g_string_append (out, after);
}

void
test_append_node (GString *out, MspJson *json, const MspJsonNode *node)
{
  gboolean is_object = node->type == MSP_JSON_OBJECT;

  if (node->type == MSP_JSON_NULL)
    g_string_append (out, "null");
  else if (node->type == MSP_JSON_STRING)
    append_slice (out, "<", msp_json_text (json, node), ">");
  else if (node->type != MSP_JSON_ARRAY && !is_object)
    append_slice (out, "", msp_json_text (json, node), "");
  else
    {
      g_string_append_c (out, is_object ? '{' : '[');
      MSP_JSON_FOREACH (child, node)
        {
          append_slice (out, child > node + 1 ? "," : "", child->key, is_object ? ":" : "");
          test_append_node (out, json, child);
        }
      g_string_append_c (out, is_object ? '}' : ']');
    }
}

/* A value inside which the input ends shows as `~`. */
static void
append_value (GString *out, MspJson *json, guint levels)
{
  MspJsonType type = msp_json_peek (json);
  gboolean is_object = type == MSP_JSON_OBJECT;
  const MspJsonNode *node;
  MspSlice key;

  if (levels > 0 && (type == MSP_JSON_ARRAY || is_object))
    {
      msp_json_enter (json);
      g_string_append_c (out, is_object ? '{' : '[');
      for (const char *comma = ""; msp_json_next (json, &key); comma = ",")
        {
          append_slice (out, comma, key, is_object ? ":" : "");
          append_value (out, json, levels - 1);
        }
      g_string_append_c (out, is_object ? '}' : ']');
    }
  else if ((node = msp_json_take (json)) != NULL)
    test_append_node (out, json, node);
  else
    g_string_append_c (out, '~');
}

static char *
finish (GString *out, MspDiagnostics *diagnostics, gboolean is_ok, const GError *error)
{
  const GPtrArray *list = msp_diagnostics_list (diagnostics);

  g_assert_true (is_ok ? error == NULL : g_error_matches (error, MSP_ERROR, MSP_ERROR_LIMIT));
  if (error != NULL)
    g_string_append_printf (out, " !!%s", error->message);
  for (guint i = 0; i < list->len; i++)
    {
      const MspDiagnostic *diagnostic = list->pdata[i];

      g_string_append_printf (out, " !%s", diagnostic->code);
      for (guint32 j = 0; j < diagnostic->n_fields; j++)
        if (diagnostic->fields[j].value.type == MSP_TYPE_I64)
          g_string_append_printf (out, "%c%" G_GINT64_FORMAT,
                                  g_str_equal (diagnostic->fields[j].name, "count") ? '*' : '@',
                                  diagnostic->fields[j].value.as.integer);
    }
  return g_string_free (out, FALSE);
}

char *
test_finish_json (GString *out, MspJson *json)
{
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();
  g_autoptr (GError) error = NULL;
  gboolean is_ok = msp_json_finish (json, diagnostics, "f", &error);

  return finish (out, diagnostics, is_ok, error);
}

char *
test_read_json (GInputStream *stream, guint levels, const MspLimits *limits)
{
  g_autoptr (MspJson) json = msp_json_new (stream, limits);
  GString *out = g_string_new (NULL);

  while (msp_json_peek (json) != MSP_JSON_NONE)
    append_value (out, json, levels);
  return test_finish_json (out, json);
}

char *
test_read_csv (GInputStream *stream, const MspLimits *limits)
{
  g_autoptr (MspCsv) csv = msp_csv_new (stream, (const char *[]){ "Name", NULL }, limits);
  g_autoptr (MspDiagnostics) diagnostics = msp_diagnostics_new ();
  g_autoptr (GError) error = NULL;
  GString *out = g_string_new (NULL);
  int name = msp_csv_find_column (csv, "Name");
  int time = msp_csv_find_column (csv, "Start|Time(us)");
  gboolean is_ok;

  while (msp_csv_next (csv))
    {
      gint64 time_ns = msp_csv_scaled (csv, time, 3);

      g_string_append_printf (out, "%" G_GUINT64_FORMAT, msp_csv_line (csv));
      append_slice (out, ":", msp_csv_cell (csv, name), "=");
      if (time_ns != MSP_NULL_I64)
        g_string_append_printf (out, "%" G_GINT64_FORMAT, time_ns);
      g_string_append (out, msp_csv_cell_count (csv) == msp_csv_column_count (csv) ? ";" : "?;");
    }
  is_ok = msp_csv_finish (csv, diagnostics, "f", &error);
  return finish (out, diagnostics, is_ok, error);
}

int
test_rounds (int usual)
{
  if (g_test_thorough ())
    return 100 * usual;
  return g_getenv ("MSPROF_EMULATED") != NULL ? (usual + 7) / 8 : usual;
}
