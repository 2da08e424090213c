#include "core/report/remarks.h"

#include "core/report/fold.h"

static void
remark_free (gpointer data)
{
  MspRemark *remark = data;

  g_free (remark->message);
  g_array_unref (remark->ranks);
  g_free (remark);
}

static char *
spell_out (const MspCatalogue *catalogue, const char *code, const MspField *fields,
           guint32 n_fields)
{
  GString *text = g_string_new (code);

  for (guint32 i = 0; i < n_fields; i++)
    {
      g_string_append_printf (text, " %s=", fields[i].name);
      msp_catalogue_append_value (catalogue, text, fields[i].value, "");
    }
  return g_string_free (text, FALSE);
}

static MspRemark *
remark_new (const MspCatalogue *catalogue, MspRemark facts, const char *fallback)
{
  MspRemark *remark = g_memdup2 (&facts, sizeof facts);
  g_autofree char *id = g_strconcat ("diagnostic.", facts.code, NULL);
  const char *pattern = msp_catalogue_lookup (catalogue, id);

  if (pattern == NULL)
    pattern = fallback;
  remark->message = pattern != NULL
                        ? msp_catalogue_fill (catalogue, pattern, facts.fields, facts.n_fields)
                        : spell_out (catalogue, facts.code, facts.fields, facts.n_fields);
  remark->ranks = g_array_new (FALSE, FALSE, sizeof (gint32));
  return remark;
}

static void
add_diagnostics (GPtrArray *remarks, const GPtrArray *diagnostics, const MspCatalogue *catalogue)
{
  static const MspRemarkKind kinds[] = { [MSP_DIAGNOSTIC_INFO] = MSP_REMARK_INFO,
                                         [MSP_DIAGNOSTIC_WARNING] = MSP_REMARK_WARNING,
                                         [MSP_DIAGNOSTIC_DAMAGE] = MSP_REMARK_DAMAGE };

  for (guint i = 0; i < diagnostics->len; i++)
    {
      const MspDiagnostic *diagnostic = diagnostics->pdata[i];
      MspRemark facts = { .kind = kinds[diagnostic->level],
                          .code = diagnostic->code,
                          .file = diagnostic->file,
                          .fields = diagnostic->fields,
                          .n_fields = diagnostic->n_fields };

      g_ptr_array_add (remarks, remark_new (catalogue, facts, NULL));
    }
}

static MspRemarkKind
kind_of_note (const MspNote *note)
{
  if (note->level == MSP_NOTE_INFO)
    return MSP_REMARK_INFO;
  return note->level == MSP_NOTE_MISSING_DATA ? MSP_REMARK_MISSING_DATA : MSP_REMARK_WARNING;
}

static void
fold_outcome_notes (GPtrArray *remarks, const MspOutcome *outcome, const MspCatalogue *catalogue)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < outcome->notes->len; i++)
    {
      const MspResultNote *item = outcome->notes->pdata[i];
      const MspNote *note = &item->note;
      g_autofree char *values = spell_out (catalogue, note->code, note->fields, note->n_fields);
      g_autofree char *key = g_strdup_printf ("%u %s\xff%s", note->level, values,
                                              note->message != NULL ? note->message : "");
      MspRemark *remark = g_hash_table_lookup (by_key, key);

      if (remark == NULL)
        {
          MspRemark facts = { .kind = kind_of_note (note),
                              .code = note->code,
                              .plugin = outcome->name,
                              .fields = note->fields,
                              .n_fields = note->n_fields };

          remark = remark_new (catalogue, facts, note->message);
          g_ptr_array_add (remarks, remark);
          g_hash_table_insert (by_key, g_steal_pointer (&key), remark);
        }
      g_array_append_val (remark->ranks, item->rank);
    }
}

static int
compare_remarks (gconstpointer left, gconstpointer right)
{
  return (int)(*(MspRemark *const *)left)->kind - (int)(*(MspRemark *const *)right)->kind;
}

GPtrArray *
msp_fold_remarks (MspDiagnostics *diagnostics, const GPtrArray *outcomes,
                  const MspCatalogue *catalogue)
{
  GPtrArray *remarks = g_ptr_array_new_with_free_func (remark_free);

  if (diagnostics != NULL)
    add_diagnostics (remarks, msp_diagnostics_list (diagnostics), catalogue);
  for (guint i = 0; i < outcomes->len; i++)
    fold_outcome_notes (remarks, outcomes->pdata[i], catalogue);
  for (guint i = 0; i < remarks->len; i++)
    msp_ids_normalize (((MspRemark *)remarks->pdata[i])->ranks);

  /* The sort is stable, which keeps the order within a kind. */
  g_ptr_array_sort (remarks, compare_remarks);
  return remarks;
}
