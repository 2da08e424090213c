#include "core/host/job.h"

#include "core/host/call-results.h"
#include "core/host/findings-table.h"
#include "core/host/merge.h"
#include "core/host/relay.h"
#include "core/host/result-table.h"
#include "core/host/skip-notes.h"

typedef enum {
  STAGE_WAITING,
  STAGE_MAPPING,
  STAGE_REDUCING,
  STAGE_DONE,
} Stage;

struct MspJob {
  const MspSelected *selected;
  const MspAnalyzerInfo *analyzer;
  const MspModel *model;
  const MspRunOptions *options;
  GPtrArray *dependencies; /* MspJob */
  MspSpill *spill;
  guint n_readers; /* itself and its dependents, until each is done */
  Stage stage;
  guint n_profiles;
  guint next_profile;
  /* The lowest one is reported, so the cause does not depend on which worker was first. */
  guint32 failed_call;
  gboolean has_failed;
  guint n_running;
  MspOutcome **calls; /* those of the profiles and then reduce's; NULL for one not made */
  MspOutcome *outcome;
};

static guint
count_visible_profiles (const MspAnalyzerInfo *analyzer, const MspModel *model)
{
  guint count = msp_model_profile_count (model);

  if (!(analyzer->flags & MSP_ANALYZER_USES_BASELINE))
    while (count > 0 && msp_model_profile (model, count - 1)->role != MSP_ROLE_TARGET)
      count--;
  return count;
}

MspJob *
msp_job_new (const MspSelected *selected, const GPtrArray *earlier_jobs, const MspModel *model,
             const MspRunOptions *options, MspSpill *spill)
{
  MspJob *self = g_new (MspJob, 1);

  *self = (MspJob){ selected, selected->analyzer, model, options, g_ptr_array_new (), spill, 1 };
  for (guint i = 0; i < earlier_jobs->len && !msp_run_is_recording (options); i++)
    {
      MspJob *other = earlier_jobs->pdata[i];

      if (g_ptr_array_find (selected->dependencies, other->selected, NULL))
        {
          g_ptr_array_add (self->dependencies, other);
          other->n_readers++;
        }
    }
  self->n_profiles = count_visible_profiles (self->analyzer, model);
  self->calls = g_new0 (MspOutcome *, self->n_profiles + 1);
  self->outcome = msp_outcome_new (self->analyzer->name, self->analyzer->version);
  self->outcome->is_requested = selected->is_requested;
  return self;
}

static void
drop_calls (MspJob *self)
{
  for (guint i = 0; i <= self->n_profiles; i++)
    g_clear_pointer (&self->calls[i], msp_outcome_free);
}

void
msp_job_free (MspJob *self)
{
  drop_calls (self);
  g_free (self->calls);
  g_clear_pointer (&self->outcome, msp_outcome_free);
  g_ptr_array_unref (self->dependencies);
  g_free (self);
}

const MspAnalyzerInfo *
msp_job_analyzer (const MspJob *self)
{
  return self->analyzer;
}

guint
msp_job_profile_count (const MspJob *self)
{
  return self->n_profiles;
}

guint
msp_job_total_calls (const MspJob *self)
{
  return self->n_profiles + 1;
}

guint
msp_job_done_calls (const MspJob *self)
{
  if (self->stage == STAGE_DONE)
    return msp_job_total_calls (self);
  return self->stage == STAGE_MAPPING ? self->next_profile - self->n_running : self->next_profile;
}

guint
msp_job_running_calls (const MspJob *self)
{
  return self->n_running;
}

MspOutcome *
msp_job_take_outcome (MspJob *self)
{
  g_assert (self->stage == STAGE_DONE);
  return g_steal_pointer (&self->outcome);
}

static MspOutcome **
slot_of (const MspJob *self, guint32 call)
{
  return &self->calls[call == MSP_FROM_REDUCE ? self->n_profiles : call];
}

static void
stop_reading (MspJob *job)
{
  if (--job->n_readers == 0)
    drop_calls (job);
}

static void
end_job (MspJob *self, MspOutcomeStatus status, const char *id, const MspField *fields,
         guint32 n_fields)
{
  msp_outcome_end (self->outcome, status, id, fields, n_fields);
  if (status != MSP_OUTCOME_OK)
    drop_calls (self);
  stop_reading (self);
  for (guint i = 0; i < self->dependencies->len; i++)
    stop_reading (self->dependencies->pdata[i]);
  self->stage = STAGE_DONE;
}

static void
end_like_call (MspJob *self, const MspOutcome *call)
{
  msp_merge_items (self->outcome, self->calls, self->n_profiles + 1);
  end_job (self, call->status, call->reason.id, call->reason.fields, call->reason.n_fields);
}

static void
end_with_results (MspJob *self)
{
  g_autoptr (GError) error = NULL;
  MspReason reason = { 0 };

  msp_merge_items (self->outcome, self->calls, self->n_profiles + 1);
  if (!msp_merge_tables (self->outcome, self->calls, self->n_profiles + 1, self->spill, &error))
    msp_reason_set_fault (&reason, MSP_FAULT_MISUSE (error->message), "map");
  end_job (self, error == NULL ? MSP_OUTCOME_OK : MSP_OUTCOME_FAILED, reason.id, reason.fields,
           reason.n_fields);
  msp_reason_clear (&reason);
}

static const char *
find_unmet_need (const MspJob *self)
{
  for (guint i = 0; i < self->dependencies->len; i++)
    {
      const MspOutcome *other = ((const MspJob *)self->dependencies->pdata[i])->outcome;

      if (other->status != MSP_OUTCOME_OK
          && g_strv_contains ((const char *const *)self->analyzer->needed_analyzers, other->name))
        return other->name;
    }
  return NULL;
}

static gboolean
awaits_dependencies (const MspJob *self)
{
  for (guint i = 0; i < self->dependencies->len; i++)
    if (((const MspJob *)self->dependencies->pdata[i])->stage != STAGE_DONE)
      return TRUE;
  return FALSE;
}

/* Only reduce reads dependencies. Map waits for them only where their failure makes it useless. */
static void
advance_waiting (MspJob *self)
{
  if (self->analyzer->needed_analyzers[0] != NULL && awaits_dependencies (self))
    return;

  const MspReason *load_failure = &self->analyzer->load_failure;
  const char *unmet_name = find_unmet_need (self);

  if (load_failure->id != NULL)
    end_job (self, MSP_OUTCOME_FAILED, load_failure->id, load_failure->fields,
             load_failure->n_fields);
  else if (self->selected->cycle != NULL)
    end_job (self, MSP_OUTCOME_FAILED, "host.dependency-cycle",
             MSP_FIELDS ({ "cycle", msp_text (self->selected->cycle) }));
  else if (self->selected->missing_name != NULL)
    end_job (self, MSP_OUTCOME_SKIPPED, "host.dependency-missing",
             MSP_FIELDS ({ "dependency", msp_text (self->selected->missing_name) }));
  else if (unmet_name != NULL)
    end_job (self, MSP_OUTCOME_SKIPPED, "host.dependency-without-results",
             MSP_FIELDS ({ "dependency", msp_text (unmet_name) }));
  else
    self->stage = STAGE_MAPPING;
}

static gboolean
was_skipped (const MspOutcome *call)
{
  return call != NULL && call->status == MSP_OUTCOME_SKIPPED;
}

static void
end_mapping (MspJob *self)
{
  guint n_skipped = 0;

  for (guint i = 0; i < self->n_profiles; i++)
    n_skipped += was_skipped (self->calls[i]);
  if (n_skipped > 0 && n_skipped == self->n_profiles)
    {
      end_like_call (self, self->calls[0]);
      return;
    }
  for (guint i = 0; i < self->n_profiles; i++)
    if (!self->analyzer->has_map) /* reduce may still open a profile that lacks something */
      g_clear_pointer (&self->calls[i], msp_outcome_free);
    else if (was_skipped (self->calls[i]))
      msp_note_skipped_profile (self->calls[i], msp_model_profile (self->model, i),
                                self->options->catalogue);
  self->stage = STAGE_REDUCING;
}

static gboolean
advance_mapping (MspJob *self)
{
  for (; !self->has_failed && self->next_profile < self->n_profiles; self->next_profile++)
    {
      if (msp_run_is_recording (self->options)
          && msp_model_absent_tables (self->model, self->next_profile) != 0)
        continue;
      self->calls[self->next_profile] = msp_skip_for_missing_data (
          self->analyzer, self->model, self->next_profile, self->options->catalogue);
      if (self->calls[self->next_profile] == NULL && self->analyzer->has_map)
        return TRUE;
    }
  if (self->n_running == 0 && msp_run_is_recording (self->options))
    end_job (self, MSP_OUTCOME_SKIPPED, NULL, NULL, 0);
  else if (self->n_running == 0 && self->has_failed)
    end_like_call (self, self->calls[self->failed_call]);
  else if (self->n_running == 0)
    end_mapping (self);
  return FALSE;
}

static gboolean
advance_reducing (MspJob *self)
{
  const MspOutcome *reduce = *slot_of (self, MSP_FROM_REDUCE);

  if (self->n_running > 0 || awaits_dependencies (self))
    return FALSE;
  if (reduce == NULL && self->analyzer->has_reduce)
    return TRUE;
  if (reduce != NULL && reduce->status != MSP_OUTCOME_OK)
    end_like_call (self, reduce);
  else
    end_with_results (self);
  return FALSE;
}

gboolean
msp_job_advance (MspJob *self, guint32 *call)
{
  if (self->stage == STAGE_WAITING)
    advance_waiting (self);
  if (self->stage == STAGE_MAPPING && advance_mapping (self))
    {
      *call = self->next_profile;
      return TRUE;
    }
  *call = MSP_FROM_REDUCE;
  return self->stage == STAGE_REDUCING && advance_reducing (self);
}

MspTableSet
msp_job_tables (const MspJob *self)
{
  return self->selected->tables;
}

guint64
msp_job_count_readable_rows (const MspJob *self, guint32 call)
{
  MspTableSet tables = msp_job_tables (self);
  guint end = call == MSP_FROM_REDUCE ? self->n_profiles : call + 1;
  guint64 n_rows = 0;

  /* What dependencies hand to reduce grows with what they read. */
  for (guint i = 0; call == MSP_FROM_REDUCE && i < self->dependencies->len; i++)
    tables |= msp_job_tables (self->dependencies->pdata[i]);
  for (guint i = call == MSP_FROM_REDUCE ? 0 : call; i < end; i++)
    for (MspTableId table = 0; table < MSP_N_TABLES; table++)
      if (tables & MSP_TABLE_BIT (table))
        n_rows += msp_block_row_count (msp_model_outline (self->model, i), table);
  return n_rows;
}

MspOutcome *
msp_job_start_call (MspJob *self, guint32 call, MspBudget *budget)
{
  *budget = msp_budget_for (self->options->config, self->analyzer->name,
                            msp_job_count_readable_rows (self, call));
  if (call != MSP_FROM_REDUCE)
    self->next_profile++;
  self->n_running++;
  *slot_of (self, call) = msp_outcome_new (self->analyzer->name, NULL);
  return *slot_of (self, call);
}

gboolean
msp_job_needs_call (const MspJob *self, guint32 call)
{
  return !self->has_failed || call < self->failed_call;
}

void
msp_job_abandon_call (MspJob *self)
{
  self->n_running--;
}

static void
end_call (MspJob *self, guint32 call)
{
  if ((*slot_of (self, call))->status == MSP_OUTCOME_FAILED && msp_job_needs_call (self, call))
    {
      self->has_failed = TRUE;
      self->failed_call = call;
    }
  if (msp_run_is_recording (self->options))
    g_clear_pointer (slot_of (self, call), msp_outcome_free);
  self->n_running--;
}

static char *
describe_call (const MspJob *self, guint32 call)
{
  if (call == MSP_FROM_REDUCE)
    return g_strdup ("reduce");

  const MspProfile *profile = msp_model_profile (self->model, call);

  if (profile->rank == MSP_NULL_I32)
    return g_strdup_printf ("map (%s)", profile->source);
  return g_strdup_printf ("map (rank %d, %s)", profile->rank, profile->source);
}

static void
blame_call (MspJob *self, guint32 call, MspFault fault)
{
  g_autofree char *description = describe_call (self, call);

  msp_reason_set_fault (&(*slot_of (self, call))->reason, fault, description);
}

void
msp_job_fail_call (MspJob *self, guint32 call, MspFault fault)
{
  msp_outcome_end (*slot_of (self, call), MSP_OUTCOME_FAILED, NULL, NULL, 0);
  blame_call (self, call, fault);
  end_call (self, call);
}

void
msp_job_finish_call (MspJob *self, guint32 call, GVariant *done)
{
  MspOutcome *results = *slot_of (self, call);
  gboolean is_map = call != MSP_FROM_REDUCE;
  gint32 rank = is_map ? msp_model_profile (self->model, call)->rank : MSP_NULL_I32;
  g_autoptr (GError) error = NULL;

  if (!msp_call_results_finish (results, done, rank, &error))
    msp_job_fail_call (self, call, MSP_FAULT_MISUSE (error->message));
  else if (is_map && results->exports->len > 0)
    msp_job_fail_call (self, call, MSP_FAULT_MISUSE ("only reduce may add exports"));
  else if (results->status == MSP_OUTCOME_FAILED && results->reason.id == NULL)
    msp_job_fail_call (self, call, (MspFault){ "host.failed" });
  else
    {
      if (was_skipped (results) && results->reason.id == NULL)
        msp_reason_set (&results->reason, "host.skipped", NULL, 0);
      end_call (self, call);
    }
}

static GVariant *
fetch_from (const MspOutcome *results, const char *name)
{
  const MspResultTable *table = results != NULL ? msp_outcome_find_table (results, name) : NULL;

  return table != NULL ? g_variant_ref (msp_result_table_message (table)) : NULL;
}

GVariant *
msp_job_fetch_table (const MspJob *self, const char *analyzer_name, guint32 call, const char *name)
{
  gboolean is_own = *analyzer_name == '\0' || g_str_equal (analyzer_name, self->analyzer->name);
  const MspJob *owner = is_own && call < MSP_FROM_REPORT ? self : NULL;

  for (guint i = 0; i < self->dependencies->len; i++)
    if (g_str_equal (((const MspJob *)self->dependencies->pdata[i])->analyzer->name, analyzer_name))
      owner = self->dependencies->pdata[i];
  if (owner == NULL
      || (call < MSP_FROM_REPORT && call >= MIN (owner->n_profiles, self->n_profiles)))
    return NULL;
  if (call != MSP_FROM_REPORT)
    return fetch_from (*slot_of (owner, call), name);
  if (owner->outcome->status != MSP_OUTCOME_OK) /* no findings would read as no problem */
    return NULL;

  GVariant *findings = msp_findings_table (owner->outcome, name, self->options->catalogue);
  return findings != NULL ? findings : fetch_from (owner->outcome, name);
}
