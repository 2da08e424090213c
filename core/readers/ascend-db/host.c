/* The host's events: the framework's, CANN's, Python's collector's and the operating system's. */
#include "core/readers/ascend-db/source.h"

#include "core/readers/trace-event.h"

/* All of these tables begin alike. */
enum {
  START,
  END,
  THREAD,
  NAME,
  TYPE,
  CONNECTION,
  SEQUENCE,
  SHAPES,
  TYPES,
  CHAIN,
};
#define SPAN_COLUMNS [START] = "startNs", [END] = "endNs", [THREAD] = "globalTid"
#define CALL_COLUMNS SPAN_COLUMNS, [NAME] = "name", [TYPE] = "type", [CONNECTION] = "connectionId"

typedef struct {
  MspDbSource *source;
  MspDbPart *part;
  MspNames *api_types;
  MspRowMap *stacks;
  MspRowMap *events_by_link; /* by the `id` of CONNECTION_IDS */
} Host;

/* The numbers are for a database that was never given its enums. */
static const char *
api_type (const Host *self, gint64 id)
{
  static const struct {
    gint64 id;
    const char *word;
  } usual[] = {
    { 5000, "runtime" }, { 5500, "hccl" },   { 10000, "node" },  { 15000, "model" },
    { 20000, "acl" },    { 50002, "queue" }, { 50003, "trace" },
  };
  const char *word = msp_names_get (self->api_types, id).data;

  for (gsize i = 0; word == NULL && i < G_N_ELEMENTS (usual); i++)
    if (usual[i].id == id)
      word = usual[i].word;
  return word != NULL ? word : "";
}

static MspHostEventRow *
add_event (const Host *self, const MspScan *scan, guint8 kind)
{
  MspHostEventRow *event = msp_draft_add_to_host_events (self->part->draft);

  event->kind = kind;
  event->start_ns = msp_scan_integer (scan, START);
  event->dur_ns = msp_db_duration (event->start_ns, msp_scan_integer (scan, END));
  event->thread = msp_db_thread (msp_scan_integer (scan, THREAD));
  return event;
}

static gboolean
has_letter (const char *text)
{
  while (*text != '\0' && !g_ascii_isalpha (*text))
    text++;
  return *text != '\0';
}

static void
fill_op (const Host *self, const MspScan *scan, MspHostEventRow *op)
{
  const MspDraft *draft = self->part->draft;
  MspTextId shapes = msp_db_text (self->part, msp_scan_integer (scan, SHAPES), MSP_DB_LIST);
  MspTextId types = msp_db_text (self->part, msp_scan_integer (scan, TYPES), MSP_DB_LIST);
  gint32 stack = msp_row_map_get (self->stacks, msp_scan_integer (scan, CHAIN));
  /* Some versions write each into the other's column. */
  gboolean is_swapped =
      has_letter (msp_draft_text (draft, shapes)) && !has_letter (msp_draft_text (draft, types));

  op->input_shapes = is_swapped ? types : shapes;
  op->input_types = is_swapped ? shapes : types;
  op->sequence = msp_ascend_small_id (msp_scan_integer (scan, SEQUENCE));
  op->stack = stack != MSP_NO_ROW ? (MspTextId)stack : MSP_NULL_TEXT;
}

static guint8
framework_kind (const char *type, MspSlice name)
{
  if (g_str_equal (type, "trace"))
    return MSP_HOST_PYTHON;
  if (!g_str_equal (type, "queue"))
    return MSP_HOST_OP;
  return msp_slice_has_prefix (name, "Dequeue") ? MSP_HOST_DEQUEUE : MSP_HOST_ENQUEUE;
}

static void
read_framework_calls (const Host *self)
{
  g_auto (MspScan) scan =
      MSP_SCAN (self->source->database, "PYTORCH_API", CALL_COLUMNS, [SEQUENCE] = "sequenceNumber",
                [SHAPES] = "inputShapes", [TYPES] = "inputDtypes", [CHAIN] = "callchainId");

  while (msp_scan_next (&scan))
    {
      gint64 name_id = msp_scan_integer (&scan, NAME);
      gint64 link = msp_scan_integer (&scan, CONNECTION);
      MspSlice name = msp_names_get (self->source->strings, name_id);
      MspHostEventRow *event = add_event (
          self, &scan, framework_kind (api_type (self, msp_scan_integer (&scan, TYPE)), name));

      event->name = msp_db_text (self->part, name_id, MSP_DB_NAME);
      if (event->kind == MSP_HOST_OP)
        fill_op (self, &scan, event);
      msp_host_event_refine_kind (event, name);
      if (link != MSP_NULL_I64)
        msp_row_map_set (self->events_by_link, link, self->part->draft->host_events.count - 1);
    }
}

/* Two operators that share an id are a forward one and, later, its backward one. */
static void
pair_ops (MspHostEventRow *events, gint32 a, gint32 b)
{
  gint32 forward = events[a].start_ns <= events[b].start_ns ? a : b;
  gint32 backward = forward == a ? b : a;

  if (msp_db_duration (events[forward].start_ns, events[backward].start_ns)
      >= events[forward].dur_ns)
    events[backward].cause = forward;
}

static void
read_connections (const Host *self)
{
  g_auto (MspScan) scan = MSP_SCAN (self->source->database, "CONNECTION_IDS", "id", "connectionId");
  MspHostEventRow *events = self->part->draft->host_events.rows;

  while (msp_scan_next (&scan))
    {
      gint32 row = msp_row_map_get (self->events_by_link, msp_scan_integer (&scan, 0));
      gint64 connection = msp_ascend_id (msp_scan_integer (&scan, 1));

      if (row == MSP_NO_ROW)
        continue;
      if (events[row].kind == MSP_HOST_ENQUEUE || events[row].kind == MSP_HOST_DEQUEUE)
        events[row].connection_id = connection;
      if (events[row].kind != MSP_HOST_OP)
        continue;

      gint32 other = msp_row_map_get (self->source->ops_by_connection, connection);
      if (other != MSP_NO_ROW && other != row)
        pair_ops (events, other, row);
      msp_row_map_set (self->source->ops_by_connection, connection, row);
    }
}

/* As the text export spells it: `AscendCL@aclrtFree`, `Node@launch`. */
static MspTextId
name_with_layer (const Host *self, MspTextId name_id, const char *type)
{
  const char *name = msp_draft_text (self->part->draft, name_id);

  if (*type == '\0' || *name == '\0' || strchr (name, '@') != NULL)
    return name_id;

  g_autofree char *full =
      g_strconcat (g_str_equal (type, "acl") ? "AscendCL" : type, "@", name, NULL);
  full[0] = g_ascii_toupper (full[0]);
  return msp_draft_intern (self->part->draft, full);
}

static void
read_cann_calls (const Host *self)
{
  g_auto (MspScan) scan = MSP_SCAN (self->source->database, "CANN_API", CALL_COLUMNS);
  g_autoptr (MspRowMap) full_names = msp_row_map_new ();

  while (msp_scan_next (&scan))
    {
      MspHostEventRow *event = add_event (self, &scan, MSP_HOST_RUNTIME);
      MspTextId name = msp_db_text (self->part, msp_scan_integer (&scan, NAME), MSP_DB_NAME);
      gint32 type = msp_ascend_small_id (msp_scan_integer (&scan, TYPE));
      gint64 key = msp_pair_key ((gint32)name, type);
      gint32 full_name = msp_row_map_get (full_names, key);

      if (full_name == MSP_NO_ROW)
        {
          full_name = (gint32)name_with_layer (self, name, api_type (self, type));
          msp_row_map_set (full_names, key, full_name);
          self->source->has_runtime_layer |= g_str_equal (api_type (self, type), "runtime");
        }
      event->name = (MspTextId)full_name;
      event->connection_id = msp_ascend_id (msp_scan_integer (&scan, CONNECTION));
    }
}

static void
read_system_events (const Host *self)
{
  g_auto (MspScan) collections = MSP_SCAN (self->source->database, "GC_RECORD", SPAN_COLUMNS);
  g_auto (MspScan) calls =
      MSP_SCAN (self->source->database, "OSRT_API", SPAN_COLUMNS, [NAME] = "name");

  while (msp_scan_next (&collections))
    add_event (self, &collections, MSP_HOST_GC)->name = msp_draft_intern (self->part->draft, "GC");
  while (msp_scan_next (&calls))
    add_event (self, &calls, MSP_HOST_OS)->name =
        msp_db_text (self->part, msp_scan_integer (&calls, NAME), MSP_DB_NAME);
}

/* Without the CPU activity no operator marks a step, and only this table does. */
static void
read_unmarked_steps (const Host *self)
{
  g_auto (MspScan) scan =
      MSP_SCAN (self->source->database, "STEP_TIME", SPAN_COLUMNS, [NAME] = "id");
  g_autoptr (MspRowMap) marks = msp_row_map_new ();
  MspDraft *draft = self->part->draft;

  for (gint32 i = 0; i < draft->host_events.count; i++)
    if (draft->host_events.rows[i].kind == MSP_HOST_STEP)
      msp_row_map_set (marks, draft->host_events.rows[i].step, i);

  while (msp_scan_next (&scan))
    {
      gint32 step = msp_ascend_small_id (msp_scan_integer (&scan, NAME));

      if (step == MSP_NULL_I32 || msp_row_map_get (marks, step) != MSP_NO_ROW)
        continue;

      g_autofree char *name = g_strdup_printf ("ProfilerStep#%d", step);
      MspHostEventRow *mark = add_event (self, &scan, MSP_HOST_STEP);
      mark->name = msp_draft_intern (draft, name);
      mark->step = step;
    }
}

/* The steps, and what ties kernels to them. Leaves nothing behind if that will not do. */
static gboolean
read_outline (const Host *self)
{
  const MspReading *reading = self->source->reading;
  MspDraft *draft = self->part->draft;

  if (msp_reading_needs (reading, MSP_TABLE_HOST_EVENTS)
      || msp_reading_needs (reading, MSP_TABLE_ALLOCATIONS) || self->source->devices->len > 1)
    return FALSE;

  read_unmarked_steps (self);
  if (draft->host_events.count > 0 && msp_db_read_launch_times (self->source, draft))
    return TRUE;
  draft->host_events.count = 0;
  msp_row_map_remove_all (self->source->ops_by_connection);
  return FALSE;
}

static void
read_events (MspDbSource *source, MspDbPart *part)
{
  g_autoptr (MspNames) api_types = msp_db_read_enum (source, "ENUM_API_TYPE");
  g_autoptr (MspRowMap) events_by_link = msp_row_map_new ();
  g_autoptr (MspRowMap) stacks = msp_reading_needs (source->reading, MSP_TABLE_HOST_EVENTS)
                                     ? msp_db_read_stacks (source, part)
                                     : msp_row_map_new ();
  Host host = { source, part, api_types, stacks, events_by_link };

  if (read_outline (&host))
    return;
  read_framework_calls (&host);
  read_connections (&host);
  read_unmarked_steps (&host);
  read_cann_calls (&host);
  read_system_events (&host);
}

void
msp_db_read_host (MspDbSource *self)
{
  g_autoptr (MspDraft) shared = msp_draft_new ();
  g_autoptr (MspDbPart) shared_part = g_new0 (MspDbPart, 1);
  gboolean is_shared = self->devices->len > 1;

  shared_part->draft = shared;
  shared_part->strings = self->strings;
  read_events (self, is_shared ? shared_part : msp_db_timeline (self, MSP_NULL_I64));

  for (guint i = 0; i < self->devices->len; i++)
    {
      MspDraft *draft = msp_db_timeline (self, g_array_index (self->devices, gint32, i))->draft;

      /* Calls name no device, so each device's profile gets them all. */
      if (is_shared)
        {
          g_autoptr (MspDraft) copy = msp_draft_copy (shared);

          msp_draft_absorb (draft, copy);
        }
      for (gint32 row = 0; row < draft->kernels.count; row++)
        draft->kernels.rows[row].op =
            msp_row_map_get (self->ops_by_connection, draft->kernels.rows[row].connection_id);
    }
}
