#include "core/live/monitor/save.h"

#include "core/report/output.h"
#include "sdk/monitor/workbook.h"

struct MspRecordSaver {
  char *path;
  MspmonWorkbook *workbook;
};

MspRecordSaver *
msp_record_saver_new (const char *path, GError **error)
{
  MspRecordSaver *self = g_new0 (MspRecordSaver, 1);
  const char *cause = NULL;

  self->path = g_strconcat (path, g_str_has_suffix (path, ".xlsx") ? "" : ".xlsx", NULL);
  self->workbook = mspmon_workbook_new (self->path, 0, MSPMON_SHEET_ROWS, &cause);
  if (self->workbook != NULL)
    return self;
  msp_output_fail (self->path, cause, error);
  msp_record_saver_free (self);
  return NULL;
}

void
msp_record_saver_free (MspRecordSaver *self)
{
  g_clear_pointer (&self->workbook, mspmon_workbook_discard);
  g_free (self->path);
  g_free (self);
}

/* Nulls are negative too. */
static gint64
number_of (gint64 value)
{
  return MAX (value, -1);
}

void
msp_record_saver_add (const MspMonitorRecord *record, gpointer saver)
{
  const char *kind = msp_record_kind_name (record->kind);
  g_autofree char *name = msp_slice_dup (record->name);
  g_autofree char *domain = msp_slice_dup (record->domain);
  g_autofree char *type =
      msp_slice_dup (record->kind == MSP_RECORD_KERNEL ? record->task_type : record->data_type);
  g_autofree char *group = msp_slice_dup (record->group);
  g_autofree char *algorithm = msp_slice_dup (record->algorithm);
  MspmonRecord row = {
    .struct_size = sizeof row,
    .kind = mspmon_kind_from_name (kind, strlen (kind)),
    .start_ns = record->start_ns,
    .end_ns = record->start_ns + record->dur_ns,
    .id = (guint64)MAX (record->id, 0),
    .process_id = number_of (record->process),
    .thread_id = number_of (record->thread),
    .device_id = number_of (record->device),
    .stream_id = number_of (record->stream),
    .element_count = number_of (record->element_count),
    .name = name,
    .domain = domain,
    .type = type,
    .group = group,
    .algorithm = algorithm,
  };

  mspmon_workbook_add (((MspRecordSaver *)saver)->workbook, &row);
}

gboolean
msp_record_saver_finish (MspRecordSaver *self, GError **error)
{
  const char *cause = NULL;

  return mspmon_workbook_finish (g_steal_pointer (&self->workbook), &cause)
         || msp_output_fail (self->path, cause, error);
}
