#include "core/cli/plugin/subject.h"

#include "core/host/protocol.h"
#include "core/report/report.h"

#include <string.h>

/* Takes the worker's notes on undeclared tables and analyzers out of the results. */
static void
collect_undeclared (MspSubject *self, MspOutcome *outcome)
{
  for (guint i = outcome->notes->len; i-- > 0;)
    {
      const MspNote *note = &((const MspResultNote *)outcome->notes->pdata[i])->note;
      int table = note->message != NULL ? msp_table_find (note->message) : -1;

      if (g_str_equal (note->code, MSP_UNDECLARED_TABLE_NOTE))
        self->undeclared |= table >= 0 ? MSP_TABLE_BIT (table) : 0;
      else if (g_str_equal (note->code, MSP_UNDECLARED_ANALYZER_NOTE))
        self->undeclared_analyzer = g_intern_string (note->message);
      else
        continue;
      g_ptr_array_remove_index (outcome->notes, i);
    }
}

/* It returned MSP_FAILED with a reason of its own, and so knew what it was doing. */
static gboolean
has_given_up (const MspOutcome *outcome)
{
  return outcome->status == MSP_OUTCOME_FAILED && !g_str_has_prefix (outcome->reason.id, "host.");
}

MspOutcome *
msp_subject_run (MspSubject *self, const MspModel *model, guint jobs)
{
  guint position = 0;

  self->options.jobs = jobs;

  g_autoptr (GPtrArray) outcomes = msp_selection_run (self->selection, model, &self->options);

  while (!((const MspOutcome *)outcomes->pdata[position])->is_requested)
    position++;

  MspOutcome *outcome = g_ptr_array_steal_index (outcomes, position);

  collect_undeclared (self, outcome);
  /* One that runs only when asked for may well refuse data that is not meant for it. */
  if (has_given_up (outcome) && !(self->analyzer->flags & MSP_ANALYZER_DEFAULT))
    outcome->status = MSP_OUTCOME_SKIPPED;
  return outcome;
}

MspOutcome *
msp_subject_run_variant (MspSubject *self, const MspVariant *variant)
{
  if (self->error != NULL)
    return NULL;

  g_autoptr (MspModel) model =
      msp_variant_make (msp_scenes_model (self->scenes, self->base), variant, &self->error);

  return model != NULL ? msp_subject_run (self, model, 1) : NULL;
}

/* Advice follows, and neither a backtrace nor a plugin's own words need end in a stop. */
static char *
end_sentence (char *text)
{
  g_autofree char *taken = text;
  const char *last = *text != '\0' ? text + strlen (text) - 1 : text;

  return g_strconcat (taken, g_ascii_isalnum (*last) || *last == ')' ? "." : NULL, NULL);
}

char *
msp_subject_describe_failure (const MspSubject *self, const MspOutcome *outcome)
{
  if (outcome == NULL)
    return NULL;
  if (outcome->status == MSP_OUTCOME_FAILED)
    {
      g_autofree char *reason =
          end_sentence (msp_reason_to_text (&outcome->reason, self->options.catalogue));

      return has_given_up (outcome)
                 ? msp_catalogue_format (self->options.catalogue, "kit.check.gave-up",
                                         MSP_FIELDS ({ "reason", msp_text (reason) }))
                 : g_steal_pointer (&reason);
    }
  for (guint i = 0; i < outcome->notes->len; i++)
    {
      const MspNote *note = &((const MspResultNote *)outcome->notes->pdata[i])->note;

      if (note->level == MSP_NOTE_FAILURE)
        return msp_catalogue_format (self->options.catalogue, "kit.check.part-failed",
                                     MSP_FIELDS ({ "note", msp_text (note->code) }));
    }
  return NULL;
}
