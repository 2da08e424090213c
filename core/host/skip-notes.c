#include "core/host/skip-notes.h"

#include "core/host/call-results.h"

static char *
word (const MspCatalogue *catalogue, const char *id, const MspField *fields, guint32 n_fields)
{
  char *text = msp_catalogue_format (catalogue, id, fields, n_fields);

  return text != NULL ? text : g_strdup (id);
}

/* Ascend's switches are of no use to other profilers. */
static char *
advise (const char *table, const MspProfile *profile, const MspCatalogue *catalogue)
{
  g_autofree char *id = g_str_equal (profile->platform, "ascend")
                            ? g_strconcat ("collect.", table, NULL)
                            : g_strconcat ("collect.", profile->format, ".", table, NULL);

  return word (catalogue, msp_catalogue_lookup (catalogue, id) != NULL ? id : "collect.other", NULL,
               0);
}

static void
note_missing_table (MspOutcome *call, MspTableId table, const MspProfile *profile,
                    const MspCatalogue *catalogue)
{
  const char *name = msp_table_schema (table)->name;
  g_autofree char *advice = advise (name, profile, catalogue);
  const char *code =
      profile->role == MSP_ROLE_TARGET ? "host.missing-data" : "host.missing-baseline-data";
  const MspField fields[] = {
    { "analyzer", msp_text (call->name) },
    { "table", msp_text (name) },
    { "collect", msp_text (advice) },
  };

  msp_call_results_add_note (call, MSP_NOTE_MISSING_DATA, code, fields, G_N_ELEMENTS (fields),
                             profile->rank);
  if (call->status == MSP_OUTCOME_OK)
    msp_outcome_end (call, MSP_OUTCOME_SKIPPED, "host.missing-data", fields, G_N_ELEMENTS (fields));
}

MspOutcome *
msp_skip_for_missing_data (const MspAnalyzerInfo *analyzer, const MspModel *model,
                           guint profile_index, const MspCatalogue *catalogue)
{
  const MspBlock *block = msp_model_outline (model, profile_index);
  MspOutcome *call = NULL;

  for (MspTableId table = 0; table < MSP_N_TABLES; table++)
    if ((analyzer->needed_tables & MSP_TABLE_BIT (table))
        && msp_block_row_count (block, table) == 0)
      {
        if (call == NULL)
          call = msp_outcome_new (analyzer->name, NULL);
        note_missing_table (call, table, msp_model_profile (model, profile_index), catalogue);
      }
  return call;
}

void
msp_note_skipped_profile (MspOutcome *call, const MspProfile *profile,
                          const MspCatalogue *catalogue)
{
  if (call->notes->len > 0)
    return;

  g_autofree char *reason =
      word (catalogue, call->reason.id, call->reason.fields, call->reason.n_fields);

  msp_call_results_add_note (
      call, MSP_NOTE_INFO, "host.profile-skipped",
      MSP_FIELDS ({ "analyzer", msp_text (call->name) }, { "reason", msp_text (reason) }),
      profile->rank);
}
