/* analysis.db and communication_analyzer.db: the step table and the analysis of communication. */
#include "core/readers/ascend-db/ascend-db.h"

#include "core/model/groups.h"
#include "core/model/row-map.h"
#include "core/parse/number.h"
#include "core/readers/ascend/values.h"

#include <math.h>

/* Any other format beside them holds the same, or more. But step_trace_time.csv rounds Stage and
 * Preparing to 0.25 us. */
static const MspFormat framework_format = { "ascend-db", "ascend", 2,
                                            .exact_topics = MSP_TOPIC_STEP_TABLE };
static const MspFormat msprof_format = { "msprof-db", "ascend", 1 };

/* Here a megabyte is decimal. */
#define MB 1e6
#define MS 1e6
#define US 1e3

/* The three communication tables begin alike. */
enum {
  NAME,
  GROUP,
  STEP,
  SCOPE,
  N_KEY_COLUMNS,
};
#define KEY_COLUMNS "hccl_op_name", "group_name", "step", "type"

static MspDraft *
draft_for (MspReading *reading, MspTopic topic, gint32 device)
{
  const MspFormat *format = reading->place->is_msprof ? &msprof_format : &framework_format;

  return msp_reading_fragment (reading, format, topic, device)->draft;
}

/* The whole part is scaled apart, since epoch nanoseconds do not fit a double. */
static gint64
scaled (const MspScan *scan, int column, double unit)
{
  double value = msp_scan_real (scan, column);

  if (!(fabs (value * unit) < 9e18))
    return MSP_NULL_I64;
  return (gint64)value * (gint64)unit + llround ((value - trunc (value)) * unit);
}

/* `50` or `step50`. */
static gint32
step_at (const MspScan *scan, int column)
{
  MspSlice text = msp_scan_text (scan, column);

  if (msp_slice_has_prefix (text, "step"))
    text = (MspSlice){ text.data + strlen ("step"), text.length - strlen ("step") };
  return msp_ascend_small_id (msp_parse_integer (text));
}

static void
read_steps (MspReading *reading, MspDatabase *database)
{
  g_auto (MspScan) scan =
      MSP_SCAN (database, "StepTraceTime", "deviceId", "step", "computing", "communication",
                "overlapped", "communication_not_overlapped", "free", "bubble", "stage",
                "preparing", "communication_not_overlapped_and_exclude_receive");

  while (msp_scan_next (&scan))
    {
      gint64 device = msp_scan_integer (&scan, 0);
      MspDraft *draft =
          draft_for (reading, MSP_TOPIC_STEP_TABLE,
                     device >= 0 && device <= G_MAXUINT8 ? (gint32)device : MSP_NULL_I32);

      *msp_draft_add_to_recorded_steps (draft) = (MspRecordedStepRow){
        .step = step_at (&scan, 1),
        .computing_ns = scaled (&scan, 2, US),
        .communication_ns = scaled (&scan, 3, US),
        .overlapped_ns = scaled (&scan, 4, US),
        .uncovered_ns = scaled (&scan, 5, US),
        .free_ns = scaled (&scan, 6, US),
        .bubble_ns = scaled (&scan, 7, US),
        .stage_ns = scaled (&scan, 8, US),
        .preparing_ns = scaled (&scan, 9, US),
        .uncovered_no_receive_ns = scaled (&scan, 10, US),
      };
    }
}

typedef struct {
  MspTextId name; /* null for a row of totals */
  gint32 group;
  gint32 step;
  guint8 scope;
} Key;

static Key
key_at (MspDraft *draft, const MspScan *scan)
{
  MspSlice name = msp_scan_text (scan, NAME);
  MspSlice hash = msp_scan_text (scan, GROUP);
  MspSlice scope = msp_scan_text (scan, SCOPE);
  Key key = { .group = MSP_NO_ROW, .step = step_at (scan, STEP) };

  if (name.length == 0 || msp_slice_has_prefix (name, "Total"))
    return key;

  key.name = msp_ascend_text (draft, (MspSlice){ name.data, strcspn (name.data, "@") });
  if (hash.length > 0)
    key.group = msp_draft_group_by_hash (draft, hash.data);
  if (msp_slice_is (scope, "p2p"))
    key.scope = MSP_SCOPE_P2P;
  else if (msp_slice_is (scope, "collective"))
    key.scope = MSP_SCOPE_COLLECTIVE;
  return key;
}

static char *
key_text (Key key)
{
  return g_strdup_printf ("%u %d %d", key.name, key.group, key.step);
}

/* Fills @rows with each operation's row, plus one, by the text of its key. */
static void
read_times (MspDraft *draft, MspDatabase *database, GHashTable *rows)
{
  g_auto (MspScan) scan =
      MSP_SCAN (database, "CommAnalyzerTime", KEY_COLUMNS, "start_timestamp", "elapse_time",
                "transit_time", "wait_time", "synchronization_time", "idle_time");

  while (msp_scan_next (&scan))
    {
      Key key = key_at (draft, &scan);

      if (key.name == MSP_NULL_TEXT)
        continue;

      MspCollectiveRow *row = msp_draft_add_to_collectives (draft);
      row->name = key.name;
      row->comm_group = key.group;
      row->step = key.step;
      row->scope = key.scope;
      row->recorded_start_ns = scaled (&scan, N_KEY_COLUMNS, US);
      row->recorded_elapsed_ns = scaled (&scan, N_KEY_COLUMNS + 1, MS);
      row->recorded_transit_ns = scaled (&scan, N_KEY_COLUMNS + 2, MS);
      row->recorded_wait_ns = scaled (&scan, N_KEY_COLUMNS + 3, MS);
      row->recorded_sync_ns = scaled (&scan, N_KEY_COLUMNS + 4, MS);
      row->recorded_idle_ns = scaled (&scan, N_KEY_COLUMNS + 5, MS);
      g_hash_table_insert (rows, key_text (key), GINT_TO_POINTER (draft->collectives.count));
    }
}

/* A transfer's figures are repeated for each size of packet. */
static void
read_transfers (MspDraft *draft, MspDatabase *database, GHashTable *rows)
{
  enum {
    TRANSPORT = N_KEY_COLUMNS,
    SIZE,
    TRANSIT,
    BANDWIDTH,
    LARGE_RATIO,
    PACKET_SIZE,
    PACKET_COUNT,
    PACKET_TRANSIT,
  };
  g_auto (MspScan) scan = MSP_SCAN (
      database, "CommAnalyzerBandwidth", KEY_COLUMNS, "transport_type", "transit_size",
      "transit_time", "bandwidth", "large_packet_ratio", "package_size", "count", "total_duration");
  g_autoptr (MspRowMap) transfers = msp_row_map_new ();

  while (msp_scan_next (&scan))
    {
      g_autofree char *operation = key_text (key_at (draft, &scan));
      MspTransferRow row = {
        .collective = GPOINTER_TO_INT (g_hash_table_lookup (rows, operation)) - 1,
        .transport = msp_ascend_text (draft, msp_scan_text (&scan, TRANSPORT)),
        .size_bytes = scaled (&scan, SIZE, MB),
        .transit_ns = scaled (&scan, TRANSIT, MS),
        .bandwidth_gbps = msp_scan_real (&scan, BANDWIDTH),
        .large_packet_ratio = msp_scan_real (&scan, LARGE_RATIO),
      };
      gint64 key = msp_pair_key (row.collective, (gint32)row.transport);

      if (row.collective == MSP_NO_ROW || (row.size_bytes <= 0 && row.transit_ns <= 0))
        continue;
      if (msp_row_map_get (transfers, key) == MSP_NO_ROW)
        {
          msp_row_map_set (transfers, key, draft->transfers.count);
          *msp_draft_add_to_transfers (draft) = row;
        }
      if (msp_scan_integer (&scan, PACKET_COUNT) > 0)
        *msp_draft_add_to_packets (draft) = (MspPacketRow){
          .transfer = msp_row_map_get (transfers, key),
          .size_bytes = scaled (&scan, PACKET_SIZE, MB),
          .packet_count = msp_scan_integer (&scan, PACKET_COUNT),
          .transit_ns = scaled (&scan, PACKET_TRANSIT, MS),
        };
    }
}

static void
read_links (MspDraft *draft, MspDatabase *database)
{
  g_auto (MspScan) scan =
      MSP_SCAN (database, "CommAnalyzerMatrix", KEY_COLUMNS, "op_name", "src_rank", "dst_rank",
                "transport_type", "transit_size", "transit_time", "bandwidth");

  while (msp_scan_next (&scan))
    {
      Key key = key_at (draft, &scan);

      if (key.name == MSP_NULL_TEXT)
        continue;

      MspLinkRow *link = msp_draft_add_to_links (draft);
      link->step = key.step;
      link->comm_group = key.group;
      link->scope = key.scope;
      link->name = key.name;
      link->op_name = msp_ascend_text (draft, msp_scan_text (&scan, N_KEY_COLUMNS));
      link->src_rank = msp_ascend_small_id (msp_scan_integer (&scan, N_KEY_COLUMNS + 1));
      link->dst_rank = msp_ascend_small_id (msp_scan_integer (&scan, N_KEY_COLUMNS + 2));
      link->transport = msp_ascend_text (draft, msp_scan_text (&scan, N_KEY_COLUMNS + 3));
      link->size_bytes = scaled (&scan, N_KEY_COLUMNS + 4, MB);
      link->transit_ns = scaled (&scan, N_KEY_COLUMNS + 5, MS);
      link->bandwidth_gbps = msp_scan_real (&scan, N_KEY_COLUMNS + 6);
    }
}

static gboolean
read_analysis (MspReading *reading, MspDatabase *database, G_GNUC_UNUSED GError **error)
{
  g_autoptr (GHashTable) rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  MspDraft *times = draft_for (reading, MSP_TOPIC_COMM_TIMES, MSP_NULL_I32);

  read_steps (reading, database);
  read_times (times, database, rows);
  if (msp_reading_needs (reading, MSP_TABLE_TRANSFERS)
      || msp_reading_needs (reading, MSP_TABLE_PACKETS))
    read_transfers (times, database, rows);
  if (msp_reading_needs (reading, MSP_TABLE_LINKS))
    read_links (draft_for (reading, MSP_TOPIC_COMM_MATRIX, MSP_NULL_I32), database);
  return TRUE;
}

static gboolean
probe (MspDatabase *database)
{
  return msp_database_has_table (database, "StepTraceTime")
         || msp_database_has_table (database, "CommAnalyzerTime")
         || msp_database_has_table (database, "CommAnalyzerMatrix");
}

const MspDatabaseKind msp_ascend_analysis_database = { probe, read_analysis };
