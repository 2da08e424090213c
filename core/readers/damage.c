#include "core/readers/damage.h"

#include "core/base/error-text.h"
#include "core/bundle/bundle.h"

#define ECHOES "stream.failed|bundle.unreadable|file.empty|*.cut-short"

void
msp_damage_settle (MspReading *reading, MspDiagnostics *all)
{
  MspFlow *flow = reading->entry->flow;

  /* A reader may stop before the checksum. */
  if (flow != NULL && reading->entry->local_path == NULL && reading->fragments->len > 0)
    msp_flow_drain (flow);
  if (flow == NULL || flow->error == NULL)
    {
      msp_diagnostics_take (all, reading->diagnostics);
      return;
    }

  /* Garbled bytes can still parse, and nothing shows where they begin. */
  if (!g_error_matches (flow->error, MSP_HARM, MSP_HARM_CUT)
      && !g_error_matches (flow->error, MSP_HARM, MSP_HARM_UNREADABLE))
    {
      g_ptr_array_set_size (reading->fragments, 0);
      return;
    }

  const GPtrArray *own = msp_diagnostics_list (reading->diagnostics);
  for (guint i = 0; i < own->len; i++)
    {
      const MspDiagnostic *item = own->pdata[i];

      if (!msp_name_matches (item->code, ECHOES))
        msp_diagnostics_add (all, item->level, item->code, item->file, item->fields,
                             item->n_fields);
    }
  for (guint i = 0; i < reading->fragments->len; i++)
    {
      MspFragment *fragment = reading->fragments->pdata[i];

      fragment->damage_count = MAX (fragment->damage_count, 1);
    }
}

static gboolean
input_holds (const char *input, const char *path)
{
  g_autofree char *prefix = msp_bundle_display_path (input);

  return g_str_has_prefix (path, prefix)
         && (path[strlen (prefix)] == '/' || path[strlen (prefix)] == '\0');
}

static gboolean
is_among (const char *const *inputs, const char *path)
{
  for (; path != NULL && *inputs != NULL; inputs++)
    if (input_holds (*inputs, path))
      return TRUE;
  return FALSE;
}

static const MspDiagnostic *
find_cause (MspDiagnostics *diagnostics, const char *const *inputs, const char *codes)
{
  const GPtrArray *all = msp_diagnostics_list (diagnostics);

  for (guint i = 0; i < all->len; i++)
    {
      const MspDiagnostic *item = all->pdata[i];

      if (item->level == MSP_DIAGNOSTIC_DAMAGE && msp_name_matches (item->code, codes)
          && is_among (inputs, item->file))
        return item;
    }
  return NULL;
}

gboolean
msp_damage_explain (MspDiagnostics *diagnostics, const char *const *inputs, const char *codes,
                    GError **error)
{
  const MspDiagnostic *cause = find_cause (diagnostics, inputs, codes);

  if (cause == NULL)
    return FALSE;

  g_autofree char *id = g_strconcat ("diagnostic.", cause->code, NULL);
  g_autofree char *text = msp_error_text (id, cause->fields, cause->n_fields);

  msp_error_say (error, MSP_ERROR_INPUT, "fatal.ruined",
                 MSP_FIELDS ({ "input", msp_text (cause->file) }, { "cause", msp_text (text) }));
  return TRUE;
}

void
msp_damage_keep_changes (MspDiagnostics *kept, MspDiagnostics *of_pass)
{
  const GPtrArray *all = msp_diagnostics_list (of_pass);

  for (guint i = 0; i < all->len; i++)
    {
      const MspDiagnostic *item = all->pdata[i];

      if (g_str_equal (item->code, "bundle.changed"))
        msp_diagnostics_add (kept, item->level, item->code, item->file, NULL, 0);
    }
}
