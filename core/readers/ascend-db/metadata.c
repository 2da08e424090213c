/* What a database says about the machine, the job and the way that it was collected. */
#include "core/readers/ascend-db/source.h"

#include "core/readers/ascend/metadata.h"

static void
add_fact (const MspDbSource *self, MspDraft *draft, const char *name, const char *table,
          const char *column)
{
  g_auto (MspScan) scan = MSP_SCAN (self->database, table, column);
  MspSlice value = msp_scan_next (&scan) ? msp_scan_text (&scan, 0) : (MspSlice){ 0 };

  if (value.length > 0 && !msp_slice_is (value, "UNKNOWN") && !msp_slice_is (value, "0"))
    msp_draft_set_metadata (draft, name, value.data);
}

/* An object or an array as such, and anything else as text. */
static void
add_entry (const MspDbSource *self, MspFragment *fragment, const char *key, MspSlice text)
{
  g_autoptr (GInputStream) stream =
      g_memory_input_stream_new_from_data (text.data, (gssize)text.length, NULL);
  g_autoptr (MspJson) json = msp_json_new (stream, self->reading->limits);
  const MspJsonNode *node = msp_json_peek (json) >= MSP_JSON_ARRAY ? msp_json_take (json) : NULL;
  MspJsonNode as_text = { .text = text, .node_count = 1, .type = MSP_JSON_STRING };

  msp_ascend_add_metadata (fragment, key, json, node != NULL ? node : &as_text);
}

static void
add_entries (const MspDbSource *self, MspFragment *fragment)
{
  g_auto (MspScan) scan = MSP_SCAN (self->database, "META_DATA", "name", "value");

  while (msp_scan_next (&scan))
    {
      MspSlice key = msp_scan_text (&scan, 0);
      MspSlice text = msp_scan_text (&scan, 1);

      if (key.length == 0 || text.length == 0)
        continue;
      if (msp_slice_is (key, "SCHEMA_VERSION"))
        msp_draft_set_metadata (fragment->draft, "schema_version", text.data);
      else if (!msp_slice_has_prefix (key, "SCHEMA_VERSION"))
        add_entry (self, fragment, key.data, text);
    }
}

/* The level is not recorded, but each one adds something to the one below. */
static void
infer_level (const MspDbSource *self, MspDraft *draft)
{
  if (g_str_equal (self->format->name, "msmonitor-db")
      || !msp_database_is_whole (self->database, "STRING_IDS"))
    return;
  if (self->has_typed_kernels && self->reading->is_skimming)
    return;
  if (self->has_typed_kernels)
    msp_draft_set_metadata (draft, "level", self->has_runtime_layer ? "Level2" : "Level1");
  else if (self->has_untyped_kernels)
    msp_draft_set_metadata (draft, "level", "Level0");
}

void
msp_db_read_metadata (MspDbSource *self)
{
  MspFragment *fragment = msp_reading_fragment (self->reading, NULL, 0, MSP_NULL_I32);
  const char *name = self->reading->place->name;

  fragment->is_fallback = TRUE;
  /* For exports that edit a copy of it, which a damaged file would not bear. */
  if (msp_diagnostics_count (self->reading->diagnostics, MSP_DIAGNOSTIC_DAMAGE) == 0)
    msp_draft_set_metadata (fragment->draft, "database", self->reading->entry->path);
  add_entries (self, fragment);
  infer_level (self, fragment->draft);
  add_fact (self, fragment->draft, "chip", "NPU_INFO", "name");
  add_fact (self, fragment->draft, "host.name", "HOST_INFO", "hostName");
  add_fact (self, fragment->draft, "host.uid", "HOST_INFO", "hostUid");
  add_fact (self, fragment->draft, "collection.end_ns", "SESSION_TIME_INFO", "endTimeNs");
  if (g_str_has_prefix (name, "ascend_mindspore"))
    msp_draft_set_metadata (fragment->draft, "framework", "mindspore");
  else if (g_str_has_prefix (name, "ascend_pytorch")
           || msp_database_has_table (self->database, "PYTORCH_API"))
    msp_draft_set_metadata (fragment->draft, "framework", "pytorch");
}
