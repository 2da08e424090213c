/* The frameworks, msprof and msMonitor write one schema, each a part of it. */
#include "core/readers/ascend-db/ascend-db.h"
#include "core/readers/ascend-db/source.h"

#include "core/parse/number.h"
#include "core/readers/msmonitor/msmonitor.h"

#define FRAMEWORK_NAMES "ascend_pytorch_profiler*.db|ascend_mindspore_profiler*.db"

/* The text export beside a database has more: copy sizes, cube utilisation. At Level 0 it has
 * less, as the frameworks then leave CANN's calls out of it. */
static const MspFormat framework_format = { "ascend-db", "ascend", 35 };
static const MspFormat msprof_format = { "msprof-db", "ascend", 15 };
static const MspFormat monitor_format = { "msmonitor-db", "ascend", 10, msp_monitor_complete };

enum {
  LEVEL0_BONUS = 10,
  API_TYPE_OP = 50001,
};

static gboolean
probe (MspDatabase *database)
{
  static const char *const tables[] = { "TASK",        "CANN_API",         "PYTORCH_API",
                                        "MSTX_EVENTS", "COMMUNICATION_OP", "OSRT_API" };

  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++)
    if (msp_database_has_column (database, tables[i], "startNs"))
      return TRUE;
  return msp_database_has_column (database, "SESSION_TIME_INFO", "startTimeNs");
}

static const MspFormat *
format_by_content (const MspDbSource *source)
{
  g_autoptr (MspNames) api_types = msp_db_read_enum (source, "ENUM_API_TYPE");
  g_autoptr (MspNames) chips = msp_db_read_enum (source, "NPU_INFO");

  if (msp_database_has_table (source->database, "PYTORCH_API")
      || msp_database_has_table (source->database, "STEP_TIME"))
    return &framework_format;
  if (!msp_database_has_table (source->database, "STRING_IDS")
      || (msp_names_count (chips) > 0 && msp_slice_is (msp_names_at (chips, 0), "UNKNOWN")))
    return &monitor_format;
  return msp_names_find (api_types, API_TYPE_OP) != MSP_NO_ROW ? &framework_format : &msprof_format;
}

static const MspFormat *
find_format (const MspDbSource *source)
{
  const char *name = source->reading->place->name;

  if (msp_name_matches (name, FRAMEWORK_NAMES))
    return &framework_format;
  return msp_name_matches (name, "msmonitor_*.db") ? &monitor_format : format_by_content (source);
}

static gint64
rank_in_name (const char *name)
{
  if (!msp_name_matches (name, "ascend_*_profiler_*.db|msmonitor_*_*_*.db"))
    return MSP_NULL_I64;

  const char *digits = strrchr (name, '_') + 1;
  gsize length = strlen (digits) - strlen (".db");
  /* A longer number is a date that someone added. */
  return length < 7 ? msp_parse_integer ((MspSlice){ digits, length }) : MSP_NULL_I64;
}

static void
find_ranks (MspDbSource *source)
{
  g_auto (MspScan) scan = MSP_SCAN (source->database, "RANK_DEVICE_MAP", "rankId", "deviceId");
  MspRankOrigin origin =
      source->format == &msprof_format ? MSP_RANK_FROM_RUNTIME : MSP_RANK_FROM_PROFILER;
  gboolean is_one_device = source->devices->len == 1;

  while (msp_scan_next (&scan))
    {
      MspFragment *fragment = msp_db_timeline (source, msp_scan_integer (&scan, 1))->fragment;

      if (fragment->device == msp_scan_integer (&scan, 1)
          || (is_one_device && fragment->rank == MSP_NULL_I32))
        msp_fragment_set_rank (fragment, msp_scan_integer (&scan, 0), origin);
    }
  if (is_one_device)
    msp_fragment_set_rank (msp_db_timeline (source, MSP_NULL_I64)->fragment,
                           rank_in_name (source->reading->place->name), MSP_RANK_FROM_PROFILER);
}

static void
describe_fragment (const MspDbSource *source, MspFragment *fragment)
{
  /* Databases of several ranks are often gathered in one folder under their own names. */
  fragment->is_renamed = !source->reading->place->is_msprof;
  fragment->is_standalone = source->format == &monitor_format;
  if (fragment->topics != MSP_DB_TIMELINE_TOPICS)
    return;

  if (fragment->draft->host_events.count == 0)
    fragment->topics &= ~MSP_TOPIC_HOST_TIMELINE;
  else if (source->format == &framework_format && !source->has_typed_kernels)
    fragment->preference_bonus = LEVEL0_BONUS;
  if (fragment->draft->kernels.count == 0)
    fragment->topics &= ~(MSP_TOPIC_DEVICE_TIMELINE | MSP_TOPIC_KERNEL_TABLE);
}

static gboolean
read_profiler_database (MspReading *reading, MspDatabase *database, G_GNUC_UNUSED GError **error)
{
  g_auto (MspDbSource) source;

  msp_db_source_init (&source, reading, database);
  source.format = find_format (&source);
  /* Damage is the better explanation, where there is any. */
  if (msp_names_count (source.strings) == 0
      && msp_diagnostics_count (reading->diagnostics, MSP_DIAGNOSTIC_DAMAGE) == 0)
    msp_reading_note_damage (reading, "database.names-missing", NULL, 0);

  msp_db_read_tasks (&source);
  msp_db_read_host (&source);
  msp_db_read_memory (&source);
  msp_db_read_series (&source);
  find_ranks (&source);
  msp_db_read_metadata (&source);
  for (guint i = 0; i < source.parts->len; i++)
    describe_fragment (&source, ((MspDbPart *)source.parts->pdata[i])->fragment);
  return TRUE;
}

const MspDatabaseKind msp_ascend_profiler_database = { probe, read_profiler_database };
