#include "core/report/report.h"

#include "core/report/fold.h"
#include "core/report/remarks.h"

#include <math.h>

const char *
msp_severity_name (MspSeverity severity)
{
  static const char *const names[] = { "info", "low", "medium", "high" };

  return names[MIN (severity, MSP_SEVERITY_HIGH)];
}

const char *
msp_role_name (MspRole role)
{
  static const char *const names[] = { "none", "target", "baseline", "previous" };

  return names[role];
}

const char *
msp_status_name (MspOutcomeStatus status)
{
  static const char *const names[] = { "ok", "skipped", "failed" };

  return names[status];
}

const char *
msp_remark_kind_name (MspRemarkKind kind)
{
  static const char *const names[] = { "damage", "warning", "missing-data", "info" };

  return names[kind];
}

const char *
msp_step_part_name (MspStepPart part)
{
  static const char *const names[] = { "compute", "communication", "copy", "idle" };

  return names[part];
}

char *
msp_reason_to_text (const MspReason *reason, const MspCatalogue *catalogue)
{
  if (reason->id == NULL)
    return NULL;

  const char *pattern = msp_catalogue_lookup (catalogue, reason->id);

  return msp_catalogue_fill (catalogue, pattern != NULL ? pattern : reason->id, reason->fields,
                             reason->n_fields);
}

/* Over the steps that have a step time. Null if one of those lacks @column, since a mean over
 * other steps would not be a part of the mean step. */
static MspCell
mean_step_us (const MspBlock *block, const char *column)
{
  const gint64 *dur_ns = msp_block_values (block, MSP_TABLE_STEPS, "dur_ns");
  const gint64 *values_ns = msp_block_values (block, MSP_TABLE_STEPS, column);
  guint64 n_rows = msp_block_row_count (block, MSP_TABLE_STEPS);
  double total_ns = 0;
  double count = 0;

  for (guint64 row = 0; row < n_rows; row++)
    if (dur_ns[row] != MSP_NULL_I64)
      {
        if (values_ns[row] == MSP_NULL_I64)
          return msp_null ();
        total_ns += (double)values_ns[row];
        count++;
      }
  return count > 0 ? msp_real (round (total_ns / count) / 1e3) : msp_null ();
}

static MspReportProfile *
profile_new (const MspProfile *profile, const MspBlock *block)
{
  MspReportProfile *self = g_new0 (MspReportProfile, 1);
  const gint32 *steps = msp_block_values (block, MSP_TABLE_STEPS, "step");

  self->profile = profile;
  for (guint64 row = 0; row < msp_block_row_count (block, MSP_TABLE_STEPS); row++)
    self->n_marked_steps += steps[row] != MSP_NULL_I32;
  self->step_us = mean_step_us (block, "dur_ns");
  for (MspStepPart part = 0; part < MSP_N_PARTS; part++)
    {
      g_autofree char *column = g_strdup_printf ("ledger_%s_ns", msp_step_part_name (part));

      self->part_us[part] = mean_step_us (block, column);
    }
  return self;
}

static MspReportPlugin *
plugin_new (const MspOutcome *outcome, const MspCatalogue *catalogue)
{
  MspReportPlugin *self = g_new0 (MspReportPlugin, 1);

  self->outcome = outcome;
  self->reason = msp_reason_to_text (&outcome->reason, catalogue);
  return self;
}

static void
plugin_free (gpointer data)
{
  MspReportPlugin *self = data;

  g_free (self->reason);
  g_free (self);
}

static void
add_charts (MspReport *self, const MspOutcome *outcome)
{
  for (guint i = 0; i < outcome->charts->len; i++)
    {
      const MspChart *chart = outcome->charts->pdata[i];
      g_autofree char *title_id = g_strdup_printf ("chart.%s.title", chart->id);
      g_autofree char *caption_id = g_strdup_printf ("chart.%s.caption", chart->id);
      MspReportChart item = { outcome, chart, msp_catalogue_lookup (self->catalogue, title_id),
                              msp_catalogue_lookup (self->catalogue, caption_id) };

      if (item.title == NULL)
        item.title = chart->title != NULL ? chart->title : chart->id;
      g_ptr_array_add (self->charts, g_memdup2 (&item, sizeof item));
    }
}

MspReport *
msp_report_new (const MspCatalogue *catalogue, const MspModel *model, MspDiagnostics *diagnostics,
                const GPtrArray *outcomes)
{
  static const GPtrArray no_outcomes;
  MspReport *self = g_new0 (MspReport, 1);

  if (outcomes == NULL)
    outcomes = &no_outcomes;

  self->catalogue = catalogue;
  self->model = model;
  self->profiles = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; model != NULL && i < msp_model_profile_count (model); i++)
    g_ptr_array_add (self->profiles,
                     profile_new (msp_model_profile (model, i), msp_model_outline (model, i)));

  self->plugins = g_ptr_array_new_with_free_func (plugin_free);
  for (guint i = 0; i < outcomes->len; i++)
    g_ptr_array_add (self->plugins, plugin_new (outcomes->pdata[i], catalogue));

  self->charts = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < outcomes->len; i++)
    add_charts (self, outcomes->pdata[i]);

  self->findings = msp_fold_findings (outcomes, catalogue);
  self->remarks = msp_fold_remarks (diagnostics, outcomes, catalogue);
  return self;
}

void
msp_report_free (MspReport *self)
{
  g_ptr_array_unref (self->profiles);
  g_ptr_array_unref (self->plugins);
  g_ptr_array_unref (self->findings);
  g_ptr_array_unref (self->remarks);
  g_ptr_array_unref (self->charts);
  g_free (self);
}

guint
msp_report_count_plugins (const MspReport *self, MspOutcomeStatus status)
{
  guint count = 0;

  for (guint i = 0; i < self->plugins->len; i++)
    count += ((const MspReportPlugin *)self->plugins->pdata[i])->outcome->status == status;
  return count;
}

gboolean
msp_report_has_failure (const MspReport *self)
{
  for (guint i = 0; i < self->plugins->len; i++)
    {
      const GPtrArray *notes = ((const MspReportPlugin *)self->plugins->pdata[i])->outcome->notes;

      for (guint j = 0; j < notes->len; j++)
        if (((const MspResultNote *)notes->pdata[j])->note.level == MSP_NOTE_FAILURE)
          return TRUE;
    }
  return msp_report_count_plugins (self, MSP_OUTCOME_FAILED) > 0;
}

guint
msp_report_count_remarks (const MspReport *self, MspRemarkKind kind)
{
  guint count = 0;

  for (guint i = 0; i < self->remarks->len; i++)
    count += ((const MspRemark *)self->remarks->pdata[i])->kind == kind;
  return count;
}

guint
msp_report_count_findings (const MspReport *self, MspSeverity least_severity)
{
  guint count = 0;

  for (guint i = 0; i < self->findings->len; i++)
    count += ((const MspReportFinding *)self->findings->pdata[i])->severity >= least_severity;
  return count;
}
