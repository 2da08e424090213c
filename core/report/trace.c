#include "core/report/trace-choice.h"
#include "core/report/trace-lanes.h"
#include "core/report/wording.h"

#define LANE_NAME_SIZE 128

/* Lanes from top to bottom. */
enum {
  LANE_FINDINGS,
  LANE_STEPS,
  LANE_HOST,
  LANE_MARKERS,
  LANE_DEVICE,
  LANE_WAITS,
};

static gboolean
holds (const GArray *ids, gint32 id)
{
  for (guint i = 0; i < ids->len; i++)
    if (g_array_index (ids, gint32, i) == id)
      return TRUE;
  return FALSE;
}

/* A finding on ranks that are not in the bundle is marked on those that are. */
static gboolean
concerns (const MspReport *report, const MspReportFinding *finding, gint32 rank)
{
  if (holds (finding->ranks, rank))
    return TRUE;
  for (guint i = 0; i < report->profiles->len; i++)
    {
      const MspProfile *other = ((const MspReportProfile *)report->profiles->pdata[i])->profile;

      if (other->role == MSP_ROLE_TARGET && holds (finding->ranks, other->rank))
        return FALSE;
    }
  return TRUE;
}

static void
put_window (MspTraceWriter *writer, const MspReport *report, const Window *window,
            const GPtrArray *findings)
{
  g_autofree char *name =
      msp_say (report, window->step != MSP_NULL_I32 ? "trace.step" : "trace.span",
               MSP_FIELDS ({ "step", msp_int32 (window->step) }));
  MspTraceSlice slice = { msp_word (report, "trace", "findings"), LANE_FINDINGS, "finding",
                          .start_ns = window->start_ns,
                          .dur_ns = window->end_ns - window->start_ns };

  for (guint i = 0; i < findings->len; i++)
    {
      const MspReportFinding *finding = findings->pdata[i];

      slice.name = finding->title;
      if (finding->steps->len == 0 || holds (finding->steps, window->step))
        msp_trace_put_slice (
            writer, &slice,
            MSP_FIELDS ({ "id", msp_text (finding->leader->id) },
                        { "severity", msp_text (msp_severity_name (finding->severity)) },
                        { "recoverable_us", finding->recoverable_us },
                        { "remedy", msp_text (finding->remedy) }));
    }
  slice = (MspTraceSlice){
    msp_word (report, "trace", "steps"), LANE_STEPS, "step", name, slice.start_ns, slice.dur_ns
  };
  msp_trace_put_slice (writer, &slice, NULL, 0);
}

static void
put_windows (MspTraceWriter *writer, const MspReport *report, const Process *process)
{
  g_autoptr (GPtrArray) findings = g_ptr_array_new ();

  for (guint i = 0; i < report->findings->len; i++)
    {
      MspReportFinding *finding = report->findings->pdata[i];

      if (finding->severity > MSP_SEVERITY_INFO
          && concerns (report, finding, process->profile->rank))
        g_ptr_array_add (findings, finding);
    }
  for (guint i = 0; i < process->windows->len; i++)
    put_window (writer, report, &g_array_index (process->windows, Window, i), findings);
}

static MspCell
text_at (const Rows *rows, const MspTextId *ids, guint64 row)
{
  MspStrings strings = msp_block_strings (rows->process->block);

  return msp_pooled_text (&strings, ids[row]);
}

static MspTraceSlice
slice_at (const Rows *rows, const MspTextId *names, guint64 row)
{
  MspCell name = text_at (rows, names, row);

  return (MspTraceSlice){ .name = name.type == MSP_TYPE_TEXT ? name.as.text : "",
                          .start_ns = rows->start_ns[row],
                          .dur_ns = duration_of (rows, row) };
}

static const char *
name_lane (char name[LANE_NAME_SIZE], const char *word, MspCell number)
{
  if (number.type == MSP_TYPE_NULL)
    return word;
  g_snprintf (name, LANE_NAME_SIZE, "%s %" G_GINT64_FORMAT, word, (gint64)number.as.integer);
  return name;
}

/* Host events or markers. Returns where each row went. */
static MspTracePlace *
put_host_rows (MspTraceWriter *writer, const Rows *rows)
{
  gboolean are_markers = rows->table == MSP_TABLE_MARKERS;
  const char *own = msp_word (rows->trace->report, "trace", are_markers ? "markers" : "thread");
  const char *python = msp_word (rows->trace->report, "trace", "python");
  const MspTextId *names = values_of (rows, "name");
  const MspTextId *details = values_of (rows, are_markers ? "domain" : "input_shapes");
  const guint8 *kinds = values_of (rows, "kind");
  const gint64 *threads = values_of (rows, "thread");
  MspTracePlace *places = g_new0 (MspTracePlace, rows->count);
  char lane[LANE_NAME_SIZE];

  for (guint64 row = 0; row < rows->count; row++)
    if (msp_trace_has_row (rows, row))
      {
        gboolean is_frame =
            !are_markers && (kinds[row] == MSP_HOST_PYTHON || kinds[row] == MSP_HOST_MODULE);
        MspTraceSlice slice = slice_at (rows, names, row);

        slice.lane = name_lane (lane, is_frame ? python : own, msp_int (threads[row]));
        slice.lane_order = are_markers ? LANE_MARKERS : LANE_HOST;
        slice.category = are_markers ? "marker" : "host";
        places[row] = msp_trace_put_slice (
            writer, &slice,
            MSP_FIELDS ({ are_markers ? "domain" : "input_shapes", text_at (rows, details, row) }));
      }
  return places;
}

static void
put_kernels (MspTraceWriter *writer, const Rows *rows, const MspTracePlace *host_places)
{
  static const char *const categories[] = { "compute", "compute", "communication", "copy" };
  const char *words[G_N_ELEMENTS (categories)];
  const MspTextId *names = values_of (rows, "name");
  const MspTextId *types = values_of (rows, "type");
  const MspTextId *shapes = values_of (rows, "input_shapes");
  const guint8 *kinds = values_of (rows, "kind");
  const gint32 *streams = values_of (rows, "stream");
  const gint32 *launches = values_of (rows, "launch");
  const gint32 *ops = values_of (rows, "op");
  char lane[LANE_NAME_SIZE];

  for (guint i = 0; i < G_N_ELEMENTS (categories); i++)
    words[i] = msp_word (rows->trace->report, "trace", categories[i]);
  for (guint64 row = 0; row < rows->count; row++)
    if (msp_trace_has_row (rows, row))
      {
        MspTraceSlice slice = slice_at (rows, names, row);
        gint32 origin = ops[row] != MSP_NO_ROW ? ops[row] : launches[row];

        slice.lane = name_lane (lane, words[kinds[row]], msp_int32 (streams[row]));
        slice.lane_order = LANE_DEVICE;
        slice.category = categories[kinds[row]];

        MspTracePlace place =
            msp_trace_put_slice (writer, &slice,
                                 MSP_FIELDS ({ "type", text_at (rows, types, row) },
                                             { "input_shapes", text_at (rows, shapes, row) }));

        if (origin != MSP_NO_ROW)
          msp_trace_put_arrow (writer, host_places[origin], place);
      }
}

static void
put_waits (MspTraceWriter *writer, Rows *rows)
{
  const MspReport *report = rows->trace->report;
  const gint32 *peers = values_of (rows, "peer_rank");

  for (guint64 row = 0; row < rows->count; row++)
    if (msp_trace_has_row (rows, row))
      {
        g_autofree char *name =
            msp_say (report, peers[row] != MSP_NULL_I32 ? "trace.wait" : "trace.wait-unnamed",
                     MSP_FIELDS ({ "rank", msp_int32 (peers[row]) }));
        MspTraceSlice slice = { msp_word (report, "trace", "waits"),
                                LANE_WAITS,
                                "wait",
                                name,
                                rows->start_ns[row],
                                duration_of (rows, row) };

        msp_trace_put_slice (writer, &slice, NULL, 0);
      }
}

static void
put_process (MspTraceWriter *writer, const MspTrace *self, const Process *process)
{
  const MspProfile *profile = process->profile;
  g_autofree char *name =
      profile->rank != MSP_NULL_I32
          ? msp_say (self->report, "rank", MSP_FIELDS ({ "ranks", msp_int32 (profile->rank) }))
          : msp_say (self->report, "trace.device",
                     MSP_FIELDS ({ "device", msp_int32 (profile->device) }));
  Rows events = msp_trace_rows (self, process, MSP_TABLE_HOST_EVENTS);
  Rows markers = msp_trace_rows (self, process, MSP_TABLE_MARKERS);
  Rows kernels = msp_trace_rows (self, process, MSP_TABLE_KERNELS);
  Rows waits = msp_trace_rows (self, process, MSP_TABLE_PEER_WAITS);

  msp_trace_begin_process (writer, name, self->zero_ns + process->offset_ns);
  put_windows (writer, self->report, process);

  g_autofree MspTracePlace *host_places = put_host_rows (writer, &events);

  g_free (put_host_rows (writer, &markers));
  put_kernels (writer, &kernels, host_places);
  put_waits (writer, &waits);
  msp_trace_end_process (writer);
}

void
msp_write_trace (FILE *stream, gconstpointer trace)
{
  const MspTrace *self = trace;
  MspTraceWriter writer = { .stream = stream };
  /* As text, since a viewer would round the number. */
  g_autofree char *zero_ns = g_strdup_printf ("%" G_GINT64_FORMAT, self->zero_ns);

  fputs ("{\"traceEvents\":[", stream);
  for (guint i = 0; i < self->processes->len; i++)
    put_process (&writer, self, &g_array_index (self->processes, Process, i));
  fputs ("\n],\"displayTimeUnit\":\"ns\",\"otherData\":", stream);
  msp_trace_put_object (stream,
                        MSP_FIELDS ({ "zero_ns", msp_text (zero_ns) },
                                    { "clocks_aligned", msp_bool (msp_trace_is_aligned (self)) }));
  fputs ("}\n", stream);
}
