/* MSTX_EVENTS: the marks and ranges of the user's code, some with a task as their device side. */
#include "core/readers/ascend-db/tasks.h"

enum {
  START,
  END,
  EVENT_TYPE,
  MESSAGE,
  THREAD,
  DOMAIN,
  CONNECTION,
  N_COLUMNS,
};

/* Of ENUM_MSTX_EVENT_TYPE. */
enum {
  PUSH_POP = 1,
  START_END = 2,
};

typedef struct {
  gint64 cells[N_COLUMNS];
  gint32 device;
  gint32 stream;
  gint64 device_start_ns;
  gint64 device_end_ns;
  gint64 framework_start_ns;
} Marker;

struct MspDbMarkers {
  MspDbSource *source;
  GArray *markers;
  MspRowMap *by_connection;
};

MspDbMarkers *
msp_db_markers_read (MspDbSource *source)
{
  MspDbMarkers *self = g_new (MspDbMarkers, 1);
  g_auto (MspScan) scan =
      MSP_SCAN (source->database, "MSTX_EVENTS", [START] = "startNs", [END] = "endNs",
                [EVENT_TYPE] = "eventType", [MESSAGE] = "message", [THREAD] = "globalTid",
                [DOMAIN] = "domainId", [CONNECTION] = "connectionId");

  *self = (MspDbMarkers){ source, g_array_new (FALSE, FALSE, sizeof (Marker)), msp_row_map_new () };
  while (msp_scan_next (&scan))
    {
      Marker marker = {
        { 0 }, MSP_NULL_I32, MSP_NULL_I32, MSP_NULL_I64, MSP_NULL_I64, MSP_NULL_I64
      };

      for (int i = 0; i < N_COLUMNS; i++)
        marker.cells[i] = msp_scan_integer (&scan, i);
      msp_row_map_set (self->by_connection, marker.cells[CONNECTION], (gint32)self->markers->len);
      g_array_append_val (self->markers, marker);
    }
  return self;
}

/* A range is one task, or one at each of its ends. */
gboolean
msp_db_markers_claim (MspDbMarkers *self, const MspDbTask *task)
{
  gint32 row = msp_row_map_get (self->by_connection, task->connection_id);
  gint64 end_ns = 0;

  if (row == MSP_NO_ROW)
    return FALSE;
  if (task->start_ns < 0 || task->dur_ns < 0
      || __builtin_add_overflow (task->start_ns, task->dur_ns, &end_ns))
    return TRUE;

  Marker *marker = &g_array_index (self->markers, Marker, row);
  if (marker->device_start_ns == MSP_NULL_I64 || task->start_ns < marker->device_start_ns)
    marker->device_start_ns = task->start_ns;
  marker->device_end_ns = MAX (marker->device_end_ns, end_ns);
  marker->device = task->part->fragment->device;
  marker->stream = task->stream;
  return TRUE;
}

static gboolean
is_range (const Marker *marker)
{
  const gint64 *cells = marker->cells;

  return cells[EVENT_TYPE] == PUSH_POP || cells[EVENT_TYPE] == START_END
         || cells[END] > cells[START];
}

/* The framework's queue can hold a mark back, so its own call has a time of its own. */
static void
read_framework_starts (MspDbMarkers *self)
{
  MspDatabase *database = self->source->database;
  g_auto (MspScan) links = MSP_SCAN (database, "CONNECTION_IDS", "id", "connectionId");
  g_auto (MspScan) calls = MSP_SCAN (database, "PYTORCH_API", "connectionId", "startNs");
  g_autoptr (MspRowMap) by_link = msp_row_map_new ();
  gboolean has_marks = FALSE;

  while (msp_scan_next (&links))
    {
      gint32 row = msp_row_map_get (self->by_connection, msp_scan_integer (&links, 1));

      if (row == MSP_NO_ROW || is_range (&g_array_index (self->markers, Marker, row)))
        continue;
      msp_row_map_set (by_link, msp_scan_integer (&links, 0), row);
      has_marks = TRUE;
    }
  while (has_marks && msp_scan_next (&calls))
    {
      gint32 row = msp_row_map_get (by_link, msp_scan_integer (&calls, 0));

      if (row != MSP_NO_ROW && msp_scan_integer (&calls, 1) >= 0)
        g_array_index (self->markers, Marker, row).framework_start_ns =
            msp_scan_integer (&calls, 1);
    }
}

static void
add_marker (MspDbSource *source, const Marker *marker)
{
  const gint64 *cells = marker->cells;
  MspDbPart *part = msp_db_part (source, MSP_TOPIC_MARKERS,
                                 source->devices->len > 1 ? marker->device : MSP_NULL_I32);
  MspMarkerRow *row = msp_draft_add_to_markers (part->draft);

  row->kind = is_range (marker) ? MSP_MARKER_RANGE : MSP_MARKER_INSTANT;
  row->start_ns = cells[START];
  row->dur_ns = row->kind == MSP_MARKER_RANGE ? msp_db_duration (cells[START], cells[END]) : 0;
  row->name = msp_db_text (part, cells[MESSAGE], MSP_DB_NAME);
  row->domain = msp_db_text (part, cells[DOMAIN], MSP_DB_PLAIN);
  row->thread = msp_db_thread (cells[THREAD]);
  row->connection_id = msp_ascend_id (cells[CONNECTION]);
  row->stream = marker->stream;
  row->framework_start_ns = marker->framework_start_ns;
  row->device_start_ns = marker->device_start_ns;
  row->device_dur_ns = msp_db_duration (marker->device_start_ns, marker->device_end_ns);
}

void
msp_db_markers_finish (MspDbMarkers *self)
{
  if (self->markers->len > 0 && msp_reading_needs (self->source->reading, MSP_TABLE_MARKERS))
    read_framework_starts (self);
  /* They may be all that the database holds, so they are kept whatever is needed. */
  for (guint i = 0; i < self->markers->len; i++)
    add_marker (self->source, &g_array_index (self->markers, Marker, i));
  g_array_unref (self->markers);
  msp_row_map_free (self->by_connection);
  g_free (self);
}
