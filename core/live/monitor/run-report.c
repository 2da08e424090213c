#include "core/live/monitor/run-report.h"

#include "core/live/monitor/profiles.h"
#include "core/live/monitor/run-tables.h"

#include <math.h>

#define N_HISTORY_FIELDS 4

/* Fields that an outcome only points to. A finding's end with those of its history. */
typedef struct {
  MspField *fields;
  guint32 n_fields;
} Evidence;

static void
evidence_free (gpointer data)
{
  Evidence *self = data;

  msp_fields_free (self->fields, self->n_fields);
  g_free (self);
}

void
msp_run_report_free (MspRunReport *self)
{
  g_clear_pointer (&self->report, msp_report_free);
  g_ptr_array_unref (self->outcomes);
  g_ptr_array_unref (self->evidence);
  msp_diagnostics_free (self->diagnostics);
  msp_model_free (self->model);
  g_free (self);
}

static gint64
mean_ns (double total_ns, gint64 count)
{
  return isnan (total_ns) ? MSP_NULL_I64 : llround (total_ns / (double)count);
}

static gboolean
add_profile (MspModel *model, const MspSender *sender, guint lane, GError **error)
{
  const MspStepSums *sums = &g_array_index (sender->lanes, MspLane, lane).whole;
  g_autoptr (MspDraft) draft = msp_draft_new ();
  MspProfile profile = msp_sender_profile (sender, lane);

  profile.damage_count = (sender->late_count > 0) + (sender->dropped_count > 0);
  if (sums->step_count > 0)
    {
      MspStepRow *step = msp_draft_add_to_steps (draft);

      /* The report would count the rows, so their number travels here. */
      step->step = (gint32)MIN (sums->step_count, G_MAXINT32);
      step->dur_ns = mean_ns (sums->step_ns, sums->step_count);
      step->ledger_compute_ns = mean_ns (sums->part_ns[MSP_PART_COMPUTE], sums->step_count);
      step->ledger_communication_ns =
          mean_ns (sums->part_ns[MSP_PART_COMMUNICATION], sums->step_count);
      step->ledger_copy_ns = mean_ns (sums->part_ns[MSP_PART_COPY], sums->step_count);
      step->ledger_idle_ns = mean_ns (sums->part_ns[MSP_PART_IDLE], sums->step_count);
    }
  return msp_model_add (model, &profile, draft, error) != NULL;
}

static gboolean
fill_model (MspModel *model, const MspFollowedJob *job, GError **error)
{
  for (guint i = 0; i < job->senders->len; i++)
    {
      const MspSender *sender = job->senders->pdata[i];

      for (guint lane = 0; lane < sender->lanes->len; lane++)
        if (!add_profile (model, sender, lane, error))
          return FALSE;
    }
  return msp_model_freeze (model, error);
}

static void
copy_diagnostics (MspDiagnostics *self, MspDiagnostics *other)
{
  const GPtrArray *items = msp_diagnostics_list (other);

  for (guint i = 0; i < items->len; i++)
    {
      const MspDiagnostic *item = items->pdata[i];

      msp_diagnostics_add (self, item->level, item->code, item->file, item->fields, item->n_fields);
    }
}

static void
add_diagnostics (MspDiagnostics *self, const MspFollowedJob *job, const MspRunHistory *history)
{
  static const char *const codes[MSP_N_LOSSES] = {
    "monitor.late",    "monitor.stray",        "monitor.bad-lines",
    "monitor.dropped", "monitor.lost-clients", "monitor.lost-files",
  };
  gboolean has_steps = FALSE;

  copy_diagnostics (self, job->diagnostics);
  for (MspLoss loss = 0; loss < MSP_N_LOSSES; loss++)
    {
      g_autofree char *first =
          job->first_losses[loss] != NULL ? g_utf8_make_valid (job->first_losses[loss], -1) : NULL;

      if (job->losses[loss] > 0)
        msp_diagnostics_add (
            self, MSP_DIAGNOSTIC_DAMAGE, codes[loss], NULL,
            MSP_FIELDS ({ "count", msp_int (job->losses[loss]) }, { "first", msp_text (first) }));
    }
  if (history->incomplete_count > 0)
    msp_diagnostics_add (self, MSP_DIAGNOSTIC_WARNING, "monitor.incomplete-windows", NULL,
                         MSP_FIELDS ({ "count", msp_int (history->incomplete_count) },
                                     { "total", msp_int (history->analysed_count) }));

  for (guint i = 0; i < job->senders->len; i++)
    {
      const MspSender *sender = job->senders->pdata[i];

      has_steps |= g_array_index (sender->lanes, MspLane, 0).whole.step_count > 0;
      if (sender->silent_count > 1)
        msp_diagnostics_add (self, MSP_DIAGNOSTIC_WARNING, "monitor.silent", sender->name,
                             MSP_FIELDS ({ "count", msp_int (sender->silent_count) }));
    }
  if (!has_steps && history->window_count > 0)
    msp_diagnostics_add (self, MSP_DIAGNOSTIC_WARNING, "monitor.no-steps", NULL, NULL, 0);
}

/* One that was first seen in the last window has had no chance to be seen again. */
static gboolean
is_reported (const MspTracker *tracker, const MspTracked *tracked)
{
  return tracked->appearance_count > 0 || tracked->last_update == tracker->update_count;
}

static void
add_finding (MspRunReport *self, MspOutcome *outcome, const MspRunHistory *history,
             const MspTracked *tracked)
{
  MspFinding *finding = g_memdup2 (&tracked->worst->finding, sizeof *finding);
  g_autoptr (GArray) fields = g_array_new (FALSE, FALSE, sizeof (MspField));
  g_autofree char *first = msp_time_to_text (tracked->first_ns);
  g_autofree char *last = msp_time_to_text (tracked->last_ns);
  const MspField own[N_HISTORY_FIELDS] = {
    { "monitor_windows", msp_int (tracked->window_count) },
    { "monitor_first", msp_text (first) },
    { "monitor_last", msp_text (last) },
    { "monitor_is_active",
      msp_bool (tracked->told != NULL || tracked->last_update == history->tracker->update_count) },
  };
  Evidence *evidence = g_new (Evidence, 1);

  g_array_append_vals (fields, finding->evidence, finding->n_evidence);
  g_array_append_vals (fields, own, N_HISTORY_FIELDS);
  *evidence = (Evidence){ msp_fields_copy ((const MspField *)(gpointer)fields->data, fields->len),
                          fields->len };
  finding->evidence = evidence->fields;
  finding->n_evidence = evidence->n_fields;
  g_ptr_array_add (self->evidence, evidence);
  g_ptr_array_add (outcome->findings, finding);
}

/* An analyzer that ran in some windows keeps its findings, and a note tells of the failures. */
static void
note_failures (MspRunReport *self, const MspCatalogue *catalogue, MspOutcome *outcome,
               const MspPluginHistory *plugin)
{
  g_autofree char *reason = msp_reason_to_text (&plugin->reasons[MSP_OUTCOME_FAILED], catalogue);
  Evidence *evidence = g_new0 (Evidence, 1);
  MspResultNote *item = g_new (MspResultNote, 1);

  evidence->n_fields = 3;
  evidence->fields = msp_fields_copy (
      MSP_FIELDS ({ "name", msp_text (plugin->name) }, { "reason", msp_text (reason) },
                  { "count", msp_int (plugin->counts[MSP_OUTCOME_FAILED]) }));
  *item = (MspResultNote){ { sizeof (MspNote), MSP_NOTE_FAILURE, "monitor.analyzer-failed",
                             evidence->fields, evidence->n_fields },
                           MSP_NULL_I32 };
  g_ptr_array_add (self->evidence, evidence);
  g_ptr_array_add (outcome->notes, item);
}

static MspOutcome *
join_outcomes (MspRunReport *self, const MspCatalogue *catalogue, const MspRunHistory *history,
               const MspPluginHistory *plugin)
{
  MspOutcome *outcome = msp_outcome_new (plugin->name, plugin->version);
  const GPtrArray *items = history->tracker->items;
  gboolean has_failed = plugin->counts[MSP_OUTCOME_FAILED] > 0;

  outcome->is_requested = plugin->is_requested;
  for (guint i = 0; i < plugin->notes->len; i++)
    g_ptr_array_add (outcome->notes, g_memdup2 (plugin->notes->pdata[i], sizeof (MspResultNote)));
  if (plugin->counts[MSP_OUTCOME_OK] == 0)
    {
      MspOutcomeStatus status = has_failed ? MSP_OUTCOME_FAILED : MSP_OUTCOME_SKIPPED;
      const MspReason *reason = &plugin->reasons[status];

      msp_outcome_end (outcome, status, reason->id, reason->fields, reason->n_fields);
      return outcome;
    }
  if (has_failed)
    note_failures (self, catalogue, outcome, plugin);
  for (guint i = 0; i < items->len; i++)
    {
      const MspTracked *tracked = items->pdata[i];

      if (g_str_equal (tracked->plugin, plugin->name) && is_reported (history->tracker, tracked))
        add_finding (self, outcome, history, tracked);
    }
  return outcome;
}

static void
tell_history (const MspRunReport *self, MspReportFinding *finding, gint64 analysed_count)
{
  const MspField *own = finding->leader->evidence + finding->leader->n_evidence - N_HISTORY_FIELDS;
  char *title = msp_catalogue_format (
      self->report->catalogue,
      own[3].value.as.integer ? "monitor.history.active" : "monitor.history.cleared",
      MSP_FIELDS ({ "title", msp_text (finding->leader->title) }, { "count", own[0].value },
                  { "total", msp_int (analysed_count) }, { "first", own[1].value },
                  { "last", own[2].value }));

  if (title == NULL)
    return;
  g_free (finding->title);
  finding->title = title;
}

static void
add_outcomes (MspRunReport *self, const MspCatalogue *catalogue, const MspFollowedJob *job,
              const MspRunHistory *history)
{
  for (guint i = 0; i < history->plugins->len; i++)
    g_ptr_array_add (self->outcomes,
                     join_outcomes (self, catalogue, history, history->plugins->pdata[i]));
  /* The monitor's own outcome comes last in each window. */
  if (self->outcomes->len == 0)
    g_ptr_array_add (self->outcomes, msp_outcome_new ("monitor", MSP_VERSION));
  msp_add_run_tables (self->outcomes->pdata[self->outcomes->len - 1], job, history);
}

MspRunReport *
msp_run_report_new (const MspCatalogue *catalogue, const MspFollowedJob *job,
                    const MspRunHistory *history, MspDiagnostics *of_start, GError **error)
{
  g_autoptr (MspRunReport) self = g_new0 (MspRunReport, 1);

  self->model = msp_model_new (G_MAXUINT32);
  self->diagnostics = msp_diagnostics_new ();
  self->outcomes = g_ptr_array_new_with_free_func ((GDestroyNotify)msp_outcome_free);
  self->evidence = g_ptr_array_new_with_free_func (evidence_free);
  if (!fill_model (self->model, job, error))
    return NULL;
  copy_diagnostics (self->diagnostics, of_start);
  add_diagnostics (self->diagnostics, job, history);
  add_outcomes (self, catalogue, job, history);

  self->report = msp_report_new (catalogue, self->model, self->diagnostics, self->outcomes);
  for (guint i = 0; i < self->report->profiles->len; i++)
    {
      MspReportProfile *item = self->report->profiles->pdata[i];
      const gint32 *counts =
          msp_block_values (msp_model_block (self->model, i), MSP_TABLE_STEPS, "step");

      if (item->n_marked_steps > 0)
        item->n_marked_steps = (guint)counts[0];
    }
  for (guint i = 0; i < self->report->findings->len; i++)
    tell_history (self, self->report->findings->pdata[i], history->analysed_count);
  return g_steal_pointer (&self);
}
