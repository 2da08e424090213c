/* communication.json and communication_matrix.json: the profiler's analysis of each collective. */
#include "core/model/groups.h"
#include "core/parse/json.h"
#include "core/parse/number.h"
#include "core/readers/ascend/ascend.h"
#include "core/readers/ascend/values.h"

/* Here a megabyte is decimal. */
enum {
  MB_EXPONENT = 6,
  MS_EXPONENT = 6,
  US_EXPONENT = 3,
  MAX_SECTION_DEPTH = 2,
};

/* One entry, with what the levels above it say. */
typedef struct Entry Entry;
struct Entry {
  MspJson *json;
  MspDraft *draft;
  void (*add) (const Entry *entry, const MspJsonNode *record);
  gint32 step;
  guint8 scope;
  MspTextId name;
  gint32 group;
};

static gint64
scaled_member (const Entry *entry, const MspJsonNode *object, const char *key, int exponent)
{
  return msp_parse_scaled (msp_json_text (entry->json, msp_json_member (object, key)), exponent);
}

static double
real_member (const Entry *entry, const MspJsonNode *object, const char *key)
{
  return msp_parse_real (msp_json_text (entry->json, msp_json_member (object, key)));
}

static MspTextId
text_member (const Entry *entry, const MspJsonNode *object, const char *key)
{
  return msp_ascend_text (entry->draft, msp_json_text (entry->json, msp_json_member (object, key)));
}

/* A map from size to `[count, time]`. */
static void
add_packets (const Entry *entry, const MspJsonNode *distribution)
{
  MSP_JSON_FOREACH (size, distribution)
    if (size->type == MSP_JSON_ARRAY && size->node_count == 3)
      *msp_draft_add_to_packets (entry->draft) = (MspPacketRow){
        .transfer = entry->draft->transfers.count - 1,
        .size_bytes = msp_parse_scaled (size->key, MB_EXPONENT),
        .packet_count = msp_parse_integer (size[1].text),
        .transit_ns = msp_parse_scaled (size[2].text, MS_EXPONENT),
      };
}

/* Every transport is listed for every operation; those that moved nothing get no row. */
static void
add_transfer (const Entry *entry, const MspJsonNode *transport)
{
  const MspJsonNode *distribution = msp_json_member (transport, "Size Distribution");
  MspTransferRow row = {
    .collective = entry->draft->collectives.count - 1,
    .transport = msp_ascend_text (entry->draft, transport->key),
    .size_bytes = scaled_member (entry, transport, "Transit Size(MB)", MB_EXPONENT),
    .transit_ns = scaled_member (entry, transport, "Transit Time(ms)", MS_EXPONENT),
    .bandwidth_gbps = real_member (entry, transport, "Bandwidth(GB/s)"),
    .large_packet_ratio = real_member (entry, transport, "Large Packet Ratio"),
  };

  if (row.size_bytes <= 0 && row.transit_ns <= 0)
    return;
  *msp_draft_add_to_transfers (entry->draft) = row;
  if (distribution != NULL)
    add_packets (entry, distribution);
}

/* Releases differ in which they list. */
static void
note_transports (const Entry *entry, const MspJsonNode *transports)
{
  g_autoptr (GString) names = g_string_new (NULL);

  MSP_JSON_FOREACH (transport, transports)
    g_string_append_printf (names, "%s%.*s", names->len > 0 ? "," : "", (int)transport->key.length,
                            transport->key.data);
  msp_draft_set_metadata (entry->draft, "communication.transports", names->str);
}

static void
add_operation (const Entry *entry, const MspJsonNode *record)
{
  const MspJsonNode *times = msp_json_member (record, "Communication Time Info");
  const MspJsonNode *transports = msp_json_member (record, "Communication Bandwidth Info");

  if (times == NULL)
    return;

  MspCollectiveRow *row = msp_draft_add_to_collectives (entry->draft);
  row->name = entry->name;
  row->step = entry->step;
  row->scope = entry->scope;
  row->comm_group = entry->group;
  row->recorded_start_ns = scaled_member (entry, times, "Start Timestamp(us)", US_EXPONENT);
  row->recorded_elapsed_ns = scaled_member (entry, times, "Elapse Time(ms)", MS_EXPONENT);
  row->recorded_transit_ns = scaled_member (entry, times, "Transit Time(ms)", MS_EXPONENT);
  row->recorded_wait_ns = scaled_member (entry, times, "Wait Time(ms)", MS_EXPONENT);
  row->recorded_sync_ns = scaled_member (entry, times, "Synchronization Time(ms)", MS_EXPONENT);
  row->recorded_idle_ns = scaled_member (entry, times, "Idle Time(ms)", MS_EXPONENT);

  if (transports == NULL)
    return;
  if (entry->draft->collectives.count == 1)
    note_transports (entry, transports);
  MSP_JSON_FOREACH (transport, transports)
    add_transfer (entry, transport);
}

/* Each key is `<src>-<dst>`. */
static void
add_links (const Entry *entry, const MspJsonNode *record)
{
  MSP_JSON_FOREACH (link, record)
    {
      const char *dash =
          link->key.length > 0 ? memchr (link->key.data, '-', link->key.length) : NULL;

      if (dash == NULL)
        continue;

      MspSlice src = { link->key.data, (gsize)(dash - link->key.data) };
      MspSlice dst = { dash + 1, link->key.length - src.length - 1 };
      *msp_draft_add_to_links (entry->draft) = (MspLinkRow){
        .step = entry->step,
        .comm_group = entry->group,
        .scope = entry->scope,
        .name = entry->name,
        .op_name = text_member (entry, link, "Op Name"),
        .src_rank = msp_ascend_small_id (msp_parse_integer (src)),
        .dst_rank = msp_ascend_small_id (msp_parse_integer (dst)),
        .transport = text_member (entry, link, "Transport Type"),
        .size_bytes = scaled_member (entry, link, "Transit Size(MB)", MB_EXPONENT),
        .transit_ns = scaled_member (entry, link, "Transit Time(ms)", MS_EXPONENT),
        .bandwidth_gbps = real_member (entry, link, "Bandwidth(GB/s)"),
      };
    }
}

/* The key is `<name>@<group hash>`. */
static void
read_entry (Entry entry, MspSlice key)
{
  g_assert (entry.draft != NULL);

  g_autofree char *name = msp_slice_dup (key);
  char *mark = strrchr (name, '@');
  const MspJsonNode *record = msp_json_take (entry.json);

  if (record == NULL || record->type != MSP_JSON_OBJECT || g_str_has_prefix (name, "Total"))
    return;
  if (mark != NULL)
    *mark = '\0';
  entry.name = msp_draft_intern (entry.draft, name);
  entry.group = mark != NULL ? msp_draft_group_by_hash (entry.draft, mark + 1) : MSP_NO_ROW;
  entry.add (&entry, record);
}

/* Notes what a key above the entries says; FALSE if it is an entry's. */
static gboolean
enter_section (Entry *entry, MspSlice key)
{
  if (msp_slice_is (key, "p2p"))
    entry->scope = MSP_SCOPE_P2P;
  else if (msp_slice_is (key, "collective"))
    entry->scope = MSP_SCOPE_COLLECTIVE;
  else if (msp_slice_has_prefix (key, "step"))
    entry->step = msp_ascend_small_id (
        msp_parse_integer ((MspSlice){ key.data + strlen ("step"), key.length - strlen ("step") }));
  else
    return FALSE;
  return TRUE;
}

/* Frameworks nest entries by step and scope; msprof lists them at the top. */
static void
read_sections (Entry outermost)
{
  Entry levels[MAX_SECTION_DEPTH + 1] = { outermost };
  int depth = msp_json_enter (outermost.json) == MSP_JSON_OBJECT ? 0 : -1;
  MspSlice key;

  while (depth >= 0)
    {
      Entry inner = levels[depth];

      if (!msp_json_next (inner.json, &key))
        depth--;
      else if (depth == MAX_SECTION_DEPTH || !enter_section (&inner, key))
        read_entry (inner, key);
      else if (msp_json_peek (inner.json) == MSP_JSON_OBJECT)
        {
          msp_json_enter (inner.json);
          levels[++depth] = inner;
        }
    }
}

static gboolean
read_file (MspReading *reading, MspTopic topic,
           void (*add) (const Entry *entry, const MspJsonNode *record), GError **error)
{
  g_autoptr (MspJson) json = msp_json_new (reading->stream, reading->limits);
  MspDraft *draft = msp_ascend_text_fragment (reading, topic, MSP_NULL_I32)->draft;

  if (msp_json_peek (json) != MSP_JSON_OBJECT)
    {
      msp_reading_note_damage (reading, "file.foreign", NULL, 0);
      return TRUE;
    }
  read_sections ((Entry){ .json = json, .draft = draft, .add = add, .step = MSP_NULL_I32 });
  return msp_json_finish (json, reading->diagnostics, reading->entry->path, error);
}

static gboolean
read_communication (MspReading *reading, GError **error)
{
  return read_file (reading, MSP_TOPIC_COMM_TIMES, add_operation, error);
}

static gboolean
read_matrix (MspReading *reading, GError **error)
{
  return read_file (reading, MSP_TOPIC_COMM_MATRIX, add_links, error);
}

/* An earlier cluster analysis has the same records, under sets of ranks such as `"(0, 1)"`. */
static gboolean
sniff_communication (MspSlice head)
{
  return msp_slice_contains (head, "\"Communication Time Info\"")
         && !msp_slice_contains (head, "\"(");
}

static gboolean
sniff_matrix (MspSlice head)
{
  return msp_slice_contains (head, "\"Transport Type\"")
         && msp_slice_contains (head, "\"Transit Size(MB)\"") && !msp_slice_contains (head, "\"(");
}

const MspReader msp_ascend_communication_reader = {
  .file_names = "communication.json",
  .sniff = sniff_communication,
  .read = read_communication,
};

const MspReader msp_ascend_matrix_reader = {
  .file_names = "communication_matrix.json",
  /* The matrix can tell a profile its rank within a group. */
  .tables = MSP_TABLE_BIT (MSP_TABLE_LINKS) | MSP_TABLE_BIT (MSP_TABLE_COMM_GROUPS)
            | MSP_TABLE_BIT (MSP_TABLE_GROUP_MEMBERS),
  .sniff = sniff_matrix,
  .read = read_matrix,
};
