#include "core/host/results.h"

#include "core/base/diagnostics.h"
#include "core/host/charts.h"
#include "core/host/result-table.h"

void
msp_reason_clear (MspReason *self)
{
  g_free (self->id);
  msp_fields_free (self->fields, self->n_fields);
  *self = (MspReason){ 0 };
}

void
msp_reason_set (MspReason *self, const char *id, const MspField *fields, guint32 n_fields)
{
  MspReason copy = { g_strdup (id), msp_fields_copy (fields, n_fields), n_fields };

  msp_reason_clear (self);
  *self = copy;
}

static void
export_free (gpointer data)
{
  MspResultExport *file = data;

  g_clear_pointer (&file->tables, g_ptr_array_unref);
  g_clear_pointer (&file->bytes, g_bytes_unref);
  g_free (file);
}

MspOutcome *
msp_outcome_new (const char *name, const char *version)
{
  MspOutcome *self = g_new0 (MspOutcome, 1);

  self->name = g_strdup (name);
  self->version = g_strdup (version);
  self->is_requested = TRUE;
  self->findings = g_ptr_array_new_with_free_func (g_free);
  self->notes = g_ptr_array_new_with_free_func (g_free);
  self->tables = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_result_table_unref);
  self->exports = g_ptr_array_new_with_free_func (export_free);
  self->charts = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_chart_free);
  self->tableless_charts = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_chart_free);
  self->storage = g_ptr_array_new_with_free_func ((GDestroyNotify)g_variant_unref);
  return self;
}

void
msp_outcome_free (MspOutcome *self)
{
  g_free (self->name);
  g_free (self->version);
  msp_reason_clear (&self->reason);
  g_ptr_array_unref (self->findings);
  g_ptr_array_unref (self->notes);
  g_ptr_array_unref (self->tables);
  g_ptr_array_unref (self->exports);
  g_ptr_array_unref (self->charts);
  g_ptr_array_unref (self->tableless_charts);
  g_ptr_array_unref (self->storage);
  g_free (self);
}

void
msp_outcome_end (MspOutcome *self, MspOutcomeStatus status, const char *reason_id,
                 const MspField *fields, guint32 n_fields)
{
  self->status = status;
  msp_reason_set (&self->reason, reason_id, fields, n_fields);
  if (status == MSP_OUTCOME_OK)
    return;
  g_ptr_array_set_size (self->findings, 0);
  g_ptr_array_set_size (self->tables, 0);
  g_ptr_array_set_size (self->exports, 0);
  g_ptr_array_set_size (self->charts, 0);
  g_ptr_array_set_size (self->tableless_charts, 0);
  if (status == MSP_OUTCOME_FAILED)
    {
      g_ptr_array_set_size (self->notes, 0);
      g_ptr_array_set_size (self->storage, 0);
    }
}

const MspResultTable *
msp_outcome_find_table (const MspOutcome *self, const char *name)
{
  return msp_result_tables_find (self->tables, name);
}
