/* An export holds every process of the session; each of their devices becomes a profile. */
#include "core/readers/nsight/export.h"

#include "core/readers/nsight/nsight.h"

/* A global id ends in a thread id of this width. */
#define THREAD_BITS 24

static const MspFormat nsight_format = { "nsight", "cuda", 0 };

static void
process_free (gpointer data)
{
  msp_gpu_process_clear (&((MspNsightProcess *)data)->events);
  g_free (data);
}

static void
export_clear (MspNsightExport *self)
{
  msp_names_free (self->strings);
  g_ptr_array_unref (self->processes);
  msp_row_map_free (self->processes_by_id);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MspNsightExport, export_clear)

static gint64
process_id (gint64 global_id)
{
  return global_id != MSP_NULL_I64 ? (gint64)((guint64)global_id >> THREAD_BITS) : 0;
}

MspNsightProcess *
msp_nsight_process (MspNsightExport *self, gint64 global_id)
{
  gint32 row = msp_row_map_get (self->processes_by_id, process_id (global_id));

  if (row != MSP_NO_ROW)
    return self->processes->pdata[row];
  if (!self->admits_processes)
    return NULL;

  MspNsightProcess *process = g_new0 (MspNsightProcess, 1);
  *process = (MspNsightProcess){ process_id (global_id), msp_gpu_process_new () };
  msp_row_map_set (self->processes_by_id, process->id, (gint32)self->processes->len);
  g_ptr_array_add (self->processes, process);
  return process;
}

gint64
msp_nsight_thread (const MspScan *scan)
{
  gint64 global_id = msp_scan_integer (scan, MSP_NSIGHT_OWNER);

  return global_id != MSP_NULL_I64 ? global_id & ((1 << THREAD_BITS) - 1) : MSP_NULL_I64;
}

gint64
msp_nsight_start_ns (const MspNsightExport *self, const MspScan *scan)
{
  return msp_gpu_rebase_ns (msp_scan_integer (scan, MSP_NSIGHT_START), self->base_ns);
}

gint64
msp_nsight_dur_ns (const MspScan *scan)
{
  gint64 start_ns = msp_scan_integer (scan, MSP_NSIGHT_START);

  return start_ns != MSP_NULL_I64
             ? msp_gpu_rebase_ns (msp_scan_integer (scan, MSP_NSIGHT_END), -start_ns)
             : MSP_NULL_I64;
}

static gint64
read_base_time_ns (MspDatabase *database)
{
  g_auto (MspScan) scan = MSP_SCAN (database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs");

  return msp_scan_next (&scan) ? MAX (msp_scan_integer (&scan, 0), 0) : 0;
}

static void
add_facts (MspDatabase *database, MspDraft *draft)
{
  static const struct {
    const char *table;
    const char *key;
    const char *name;
  } facts[] = {
    { "TARGET_INFO_SYSTEM_ENV", "Hostname", "host.name" },
    { "TARGET_INFO_SYSTEM_ENV", "Hostname", "host.uid" },
    { "META_DATA_EXPORT", "EXPORT_PRODUCT_VERSION", "nsight_version" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    {
      g_auto (MspScan) scan = MSP_SCAN (database, facts[i].table, "name", "value");

      while (msp_scan_next (&scan))
        if (msp_slice_is (msp_scan_text (&scan, 0), facts[i].key))
          msp_draft_set_metadata (draft, facts[i].name, msp_scan_text (&scan, 1).data);
    }
}

static void
describe_device (MspDatabase *database, MspFragment *fragment)
{
  static const char *const names[] = { "chip", "device.memory_bytes", "device.sm_count" };
  g_auto (MspScan) scan =
      MSP_SCAN (database, "TARGET_INFO_GPU", "name", "totalMemory", "smCount", "id");

  while (msp_scan_next (&scan))
    if (msp_scan_integer (&scan, G_N_ELEMENTS (names)) == fragment->device)
      for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
        msp_draft_set_metadata (fragment->draft, names[i], msp_scan_text (&scan, (int)i).data);
}

/* Only a session that traces MPI knows ranks. */
static gint64
find_rank (MspDatabase *database, const MspNsightProcess *process)
{
  g_auto (MspScan) scan = MSP_SCAN (database, "MPI_RANKS", "globalTid", "rank");

  while (msp_scan_next (&scan))
    if (process_id (msp_scan_integer (&scan, 0)) == process->id)
      return msp_scan_integer (&scan, 1);
  return MSP_NULL_I64;
}

static gboolean
add_profiles (MspNsightExport *self, MspNsightProcess *process, GError **error)
{
  GPtrArray *fragments = self->reading->fragments;
  guint first = fragments->len;
  gboolean uses_device = process->has_launches || process->events.draft->kernels.count > 0;

  msp_gpu_report_untimed (self->reading, process->events.draft);
  add_facts (self->database, process->events.draft);
  if (!msp_gpu_process_split (&process->events, self->reading, &nsight_format, error))
    return FALSE;

  for (guint i = first; i < fragments->len; i++)
    {
      MspFragment *fragment = fragments->pdata[i];

      fragment->process = process->id;
      fragment->platform = uses_device ? NULL : "cpu";
      msp_fragment_set_rank (fragment, find_rank (self->database, process), MSP_RANK_FROM_JOB);
      describe_device (self->database, fragment);
    }
  return TRUE;
}

static gboolean
read_export (MspReading *reading, MspDatabase *database, GError **error)
{
  g_auto (MspNsightExport) self = {
    .reading = reading,
    .database = database,
    .base_ns = read_base_time_ns (database),
    .strings = msp_names_read (database, "StringIds", "id", "value"),
    .processes = g_ptr_array_new_with_free_func (process_free),
    .processes_by_id = msp_row_map_new (),
    .admits_processes = TRUE,
  };

  msp_nsight_read_device_work (&self);
  self.admits_processes = self.processes->len == 0;
  msp_nsight_read_nvtx (&self);
  msp_nsight_read_calls (&self);

  if (self.processes->len == 0)
    msp_reading_note_damage (reading, "nsight.no-events", NULL, 0);
  for (guint i = 0; i < self.processes->len; i++)
    if (!add_profiles (&self, self.processes->pdata[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
is_export (MspDatabase *database)
{
  return msp_database_has_table (database, "StringIds")
         || msp_database_has_table (database, "CUPTI_ACTIVITY_KIND_KERNEL");
}

const MspDatabaseKind msp_nsight_database = { is_export, read_export };

static gboolean
ask_for_export (MspReading *reading, G_GNUC_UNUSED GError **error)
{
  msp_diagnostics_add (reading->diagnostics, MSP_DIAGNOSTIC_WARNING, "nsight.not-exported",
                       reading->entry->path,
                       MSP_FIELDS ({ "name", msp_text (reading->place->name) }));
  return TRUE;
}

const MspReader msp_nsight_report_reader = {
  .file_names = "*.nsys-rep|*.qdrep",
  .read = ask_for_export,
};
