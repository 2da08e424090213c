/* msmonitor_<pid>_<time>_<rank>.jsonl: one record a line, in no order. */
#include "core/parse/number.h"
#include "core/readers/ascend/metadata.h"
#include "core/readers/msmonitor/msmonitor.h"
#include "core/readers/msmonitor/record.h"
#include "core/readers/msmonitor/step-marks.h"

static void
complete (MspDraft *draft, const MspProfile *profile, MspDiagnostics *diagnostics)
{
  msp_steps_from_markers (draft);
  msp_monitor_complete (draft, profile, diagnostics);
}

/* A profiler's data of the same run is richer. */
static const MspFormat monitor_format = { "msmonitor", "ascend", 5, complete };

MspFragment *
msp_monitor_fragment (MspReading *reading, gint32 device)
{
  /* Any file may hold any kind of record, so they all cover the same topics. */
  MspTopic topics = device != MSP_NULL_I32 ? MSP_TOPIC_DEVICE_TIMELINE : MSP_TOPIC_HOST_TIMELINE;

  return msp_reading_fragment (reading, &monitor_format, topics, device);
}

static MspFragment *
metadata_of (MspReading *reading)
{
  return msp_reading_fragment (reading, NULL, 0, MSP_NULL_I32);
}

void
msp_monitor_add_groups (MspFragment *fragment, MspSlice value, const MspLimits *limits)
{
  g_autoptr (GInputStream) stream =
      g_memory_input_stream_new_from_data (value.data, (gssize)value.length, NULL);
  g_autoptr (MspJson) json = msp_json_new (stream, limits);
  const MspJsonNode *node = msp_json_take (json);

  if (node != NULL)
    msp_ascend_add_metadata (fragment, "parallel_group_info", json, node);
}

/* FALSE for a record of an unknown kind. */
static gboolean
add_line (MspReading *reading, MspJson *json, const MspJsonNode *line, gint64 *dropped_count)
{
  MspMonitorRecord record = msp_monitor_record_from_json (json, line);

  if (record.kind == MSP_RECORD_GROUPS)
    msp_monitor_add_groups (metadata_of (reading),
                            msp_json_text (json, msp_json_member (line, "value")), reading->limits);
  else if (record.kind == MSP_RECORD_RANK_MAP)
    msp_fragment_set_rank (metadata_of (reading),
                           msp_parse_integer (msp_json_text (json, msp_json_member (line, "rank"))),
                           MSP_RANK_FROM_PROFILER);
  else if (record.kind == MSP_RECORD_DROPPED)
    *dropped_count += CLAMP (record.element_count, 0, G_MAXUINT32);
  else
    return msp_monitor_record_add (&record, msp_monitor_fragment (reading, record.device)->draft);
  return TRUE;
}

static void
take_rank_from_name (MspReading *reading)
{
  if (!msp_name_matches (reading->place->name, MSP_MONITOR_FILE_NAMES))
    return;

  const char *digits = strrchr (reading->place->name, '_') + 1;
  msp_fragment_set_rank (metadata_of (reading),
                         msp_parse_integer ((MspSlice){ digits, strcspn (digits, ".") }),
                         MSP_RANK_FROM_RUNTIME);
}

static gboolean
read_lines (MspReading *reading, GError **error)
{
  g_autoptr (MspJson) json = msp_json_new (reading->stream, reading->limits);
  const MspJsonNode *line = NULL;
  gint64 unknown_count = 0;
  gint64 dropped_count = 0;

  take_rank_from_name (reading);
  while (msp_json_peek (json) != MSP_JSON_NONE && (line = msp_json_take (json)) != NULL)
    unknown_count += !add_line (reading, json, line, &dropped_count);

  if (dropped_count > 0)
    msp_reading_note_damage (reading, "monitor.dropped",
                             MSP_FIELDS ({ "count", msp_int (dropped_count) }));
  if (unknown_count > 0)
    msp_reading_note_damage (reading, "monitor.unknown-records",
                             MSP_FIELDS ({ "count", msp_int (unknown_count) }));
  return msp_json_finish (json, reading->diagnostics, reading->entry->path, error);
}

static gboolean
sniff_lines (MspSlice head)
{
  g_autoptr (GInputStream) stream =
      g_memory_input_stream_new_from_data (head.data, (gssize)head.length, NULL);
  g_autoptr (MspJson) json = msp_json_new (stream, &MSP_DEFAULT_LIMITS);
  const MspJsonNode *line = msp_json_peek (json) == MSP_JSON_OBJECT ? msp_json_take (json) : NULL;

  return msp_json_member (line, "kind") != NULL
         && (msp_json_member (line, "startNs") != NULL
             || msp_slice_is (msp_json_text (json, msp_json_member (line, "kind")),
                              "rank_device_map"));
}

const MspReader msp_monitor_lines_reader = {
  .file_names = MSP_MONITOR_FILE_NAMES,
  .sniff = sniff_lines,
  .read = read_lines,
};
