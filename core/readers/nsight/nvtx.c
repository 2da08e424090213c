/* NVTX marks and ranges. PyTorch's emit_nvtx () writes a range for each operator, with its details
 * behind the name: `aten::mm, seq = 7, op_id = 12, sizes = [[2, 3], [3, 4]]`. */
#include "core/readers/nsight/export.h"

#include "core/readers/trace-event.h"

enum {
  EVENT_MARK = 34,
  EVENT_PUSH_POP_RANGE = 59,
  EVENT_START_END_RANGE = 60,
  EVENT_DOMAIN_CREATE = 75,
};

enum {
  NVTX_TYPE = MSP_NSIGHT_OWN_COLUMNS,
  NVTX_TEXT,
  NVTX_TEXT_ID,
  NVTX_DOMAIN,
};

/* Where the details start in an operator's @text; NULL in any other range's. */
static const char *
find_details (const char *text)
{
  for (const char *comma = strstr (text, ", "); comma != NULL; comma = strstr (comma + 1, ", "))
    if (g_str_has_prefix (comma, ", op_id = ") || g_str_has_prefix (comma, ", seq = ")
        || g_str_has_prefix (comma, ", sizes = "))
      return comma;
  return NULL;
}

/* `[[2, 3], [], [4]]` gives `2,3;;4`. */
static MspTextId
intern_sizes (MspDraft *draft, const char *sizes)
{
  g_autoptr (GString) shapes = g_string_new (NULL);
  int depth = 0;

  for (const char *c = sizes; *c != '\0' && (depth > 0 || c == sizes); c++)
    if (*c == '[' || *c == ']')
      depth += *c == '[' ? 1 : -1;
    else if (*c == ',')
      g_string_append_c (shapes, c > sizes && c[-1] == ']' ? ';' : ',');
    else if (*c != ' ')
      g_string_append_c (shapes, *c);
  return msp_draft_intern (draft, shapes->str);
}

static void
add_details (MspDraft *draft, MspHostEventRow *op, const char *details)
{
  const char *sequence = strstr (details, ", seq = ");
  const char *sizes = strstr (details, ", sizes = ");

  msp_draft_set_metadata (draft, "framework", "pytorch");
  if (sequence != NULL)
    op->sequence = msp_gpu_small_id (g_ascii_strtoll (sequence + strlen (", seq = "), NULL, 10));
  if (sizes != NULL)
    {
      op->input_shapes = intern_sizes (draft, sizes + strlen (", sizes = "));
      msp_draft_set_metadata (draft, "config.record_shapes", "true");
    }
}

static MspSlice
text_of (const MspNsightExport *self, const MspScan *scan)
{
  MspSlice text = msp_scan_text (scan, NVTX_TEXT);

  if (text.data == NULL)
    text = msp_names_get (self->strings, msp_scan_integer (scan, NVTX_TEXT_ID));
  return text.data != NULL ? text : msp_slice ("");
}

/* Each process numbers its own domains. */
static gint64
domain_key (const MspNsightProcess *process, const MspScan *scan)
{
  return msp_pair_key ((gint32)process->id, (gint32)msp_scan_integer (scan, NVTX_DOMAIN));
}

static void
add_event (MspNsightExport *self, MspNsightProcess *process, const MspScan *scan,
           MspRowMap *domains)
{
  MspDraft *draft = process->events.draft;
  gint64 type = msp_scan_integer (scan, NVTX_TYPE);
  MspSlice name = text_of (self, scan);
  const char *details = find_details (name.data);
  gint32 domain = msp_row_map_get (domains, domain_key (process, scan));

  if (details != NULL)
    name.length = (gsize)(details - name.data);
  if (type != EVENT_MARK && details != NULL)
    add_details (draft, msp_nsight_add_host_event (self, draft, scan, MSP_HOST_OP, name), details);
  else if (type != EVENT_MARK && msp_slice_has_prefix (name, "ProfilerStep#"))
    msp_nsight_add_host_event (self, draft, scan, MSP_HOST_OP, name);

  MspMarkerRow *marker = msp_draft_add_to_markers (draft);
  marker->kind = type == EVENT_MARK ? MSP_MARKER_INSTANT : MSP_MARKER_RANGE;
  marker->name = msp_nsight_intern (draft, name);
  marker->domain = domain != MSP_NO_ROW ? (MspTextId)domain : MSP_NULL_TEXT;
  marker->thread = msp_nsight_thread (scan);
  marker->start_ns = msp_nsight_start_ns (self, scan);
  marker->dur_ns = type == EVENT_MARK ? 0 : msp_nsight_dur_ns (scan);
}

void
msp_nsight_read_nvtx (MspNsightExport *self)
{
  g_autoptr (MspRowMap) domains = msp_row_map_new ();
  g_auto (MspScan) scan =
      MSP_NSIGHT_SCAN (self, "NVTX_EVENTS", "eventType", "text", "textId", "domainId");

  while (msp_scan_next (&scan))
    {
      gint64 type = msp_scan_integer (&scan, NVTX_TYPE);
      gboolean is_event =
          type == EVENT_MARK || type == EVENT_PUSH_POP_RANGE || type == EVENT_START_END_RANGE;
      MspNsightProcess *process =
          is_event || type == EVENT_DOMAIN_CREATE
              ? msp_nsight_process (self, msp_scan_integer (&scan, MSP_NSIGHT_OWNER))
              : NULL;

      if (process != NULL && is_event)
        add_event (self, process, &scan, domains);
      else if (process != NULL)
        msp_row_map_set (domains, domain_key (process, &scan),
                         (gint32)msp_nsight_intern (process->events.draft, text_of (self, &scan)));
    }
}
