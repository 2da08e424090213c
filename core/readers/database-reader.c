#include "core/readers/database-reader.h"

#include "core/base/error.h"
#include "core/readers/ascend-db/ascend-db.h"
#include "core/readers/database.h"
#include "core/readers/nsight/nsight.h"

#include <gio/gunixinputstream.h>
#include <unistd.h>

#define LOG_SUFFIX "-wal"

enum {
  READ_VERSION_AT = 19,
  READ_VERSION_WITH_LOG = 2,
};

/* The first whose probe holds reads the file. */
static const MspDatabaseKind *const kinds[] = {
  &msp_ascend_profiler_database,
  &msp_ascend_analysis_database,
  &msp_nsight_database,
  NULL,
};

static gboolean
is_database (MspSlice head)
{
  return msp_slice_has_prefix (head, "SQLite format 3");
}

static gboolean
is_log (MspSlice head)
{
  return msp_slice_has_prefix (head, "\x37\x7f\x06\x82")
         || msp_slice_has_prefix (head, "\x37\x7f\x06\x83");
}

gboolean
msp_database_is_working_file (const char *path)
{
  return msp_name_matches (path, "*host/sqlite/*|*device_*/sqlite/*")
         && strchr (g_strrstr (path, "/sqlite/") + strlen ("/sqlite/"), '/') == NULL;
}

static gboolean
read_by_kind (MspReading *reading, const char *path, const char *log_path, GError **error)
{
  g_autoptr (MspDatabase) database = msp_database_open (reading, path, log_path);

  if (database == NULL)
    return TRUE;
  for (const MspDatabaseKind *const *kind = kinds; *kind != NULL; kind++)
    if ((*kind)->probe (database))
      return (*kind)->read (reading, database, error);

  if (msp_name_matches (reading->place->name, msp_database_reader.file_names))
    msp_diagnostics_add (reading->diagnostics, MSP_DIAGNOSTIC_WARNING, "database.no-tables",
                         reading->entry->path, NULL, 0);
  return TRUE;
}

/* Fails on a passed limit, and for want of room. */
static gboolean
spool_entry (MspReading *reading, MspSpool **spool, GError **error)
{
  g_autoptr (GError) failure = NULL;

  *spool = msp_spool_new (reading->stream, &failure);
  if (*spool == NULL || g_error_matches (failure, MSP_ERROR, MSP_ERROR_LIMIT))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (failure != NULL)
    msp_reading_note_damage (reading, "bundle.unreadable",
                             MSP_FIELDS ({ "cause", msp_text (failure->message) }));
  return TRUE;
}

static gboolean
park (MspReading *reading, GError **error)
{
  return spool_entry (reading, &msp_reading_fragment (reading, NULL, 0, MSP_NULL_I32)->parked,
                      error);
}

static gboolean
read_database (MspReading *reading, GError **error)
{
  const char *local_path = reading->entry->local_path;
  g_autoptr (MspSpool) spool = NULL;

  if (!is_database (reading->head))
    {
      msp_reading_note_damage (reading, "file.foreign", NULL, 0);
      return TRUE;
    }
  if (local_path != NULL)
    {
      g_autofree char *beside = g_strconcat (local_path, LOG_SUFFIX, NULL);

      return read_by_kind (reading, local_path,
                           reading->log_path != NULL ? reading->log_path : beside, error);
    }
  if (reading->head.length > READ_VERSION_AT
      && reading->head.data[READ_VERSION_AT] == READ_VERSION_WITH_LOG)
    return park (reading, error);
  return spool_entry (reading, &spool, error) && read_by_kind (reading, spool->path, "", error);
}

static gboolean
read_log (MspReading *reading, GError **error)
{
  return reading->entry->local_path != NULL || park (reading, error);
}

static const char *
find_parked_log (const GPtrArray *parked, const MspFragment *database)
{
  g_autofree char *path = g_strconcat (database->path, LOG_SUFFIX, NULL);

  for (guint i = 0; i < parked->len; i++)
    if (g_str_equal (((const MspFragment *)parked->pdata[i])->path, path))
      return ((const MspFragment *)parked->pdata[i])->parked->path;
  return "";
}

gboolean
msp_database_unpark (GPtrArray *fragments, MspUnparkFunc func, gpointer data, GError **error)
{
  g_autoptr (GPtrArray) parked = g_ptr_array_new_with_free_func (msp_fragment_free);

  for (guint i = fragments->len; i-- > 0;)
    if (((const MspFragment *)fragments->pdata[i])->parked != NULL)
      g_ptr_array_add (parked, g_ptr_array_steal_index (fragments, i));

  for (guint i = 0; i < parked->len; i++)
    {
      const MspFragment *file = parked->pdata[i];
      g_autoptr (GInputStream) stream = g_unix_input_stream_new (file->parked->descriptor, FALSE);
      MspEntry entry = { file->path, file->parked->path, stream, file->path };

      lseek (file->parked->descriptor, 0, SEEK_SET);
      if (!func (&entry, find_parked_log (parked, file), fragments, data, error))
        return FALSE;
    }
  return TRUE;
}

const MspReader msp_database_reader = {
  .file_names = "ascend_pytorch_profiler*.db|ascend_mindspore_profiler*.db|msprof_*.db|"
                "msmonitor_*.db|analysis.db|communication_analyzer.db",
  .sniff = is_database,
  .read = read_database,
};

/* It has no names, since an empty log is no damage. */
const MspReader msp_database_log_reader = {
  .sniff = is_log,
  .read = read_log,
};
