#include "core/report/redact.h"

#include "core/model/thaw.h"
#include "core/readers/layout.h"

#include <string.h>

#define HOST_FACTS "host.name|host.uid|env.*HOSTNAME|env.*HOST_NAME|env.*_HOST|env.*_ADDR"
#define USER_FACTS "env.USER|env.LOGNAME|env.*USERNAME|env.*_USER"

/* Ranks repeat each other's texts, so each is worked out once. */
typedef struct {
  MspRedactor *redactor;
  GHashTable *results; /* its keys lie in the blocks */
} Pass;

static const char *
redact_once (gconstpointer data, const char *text)
{
  const Pass *pass = data;
  char *result = g_hash_table_lookup (pass->results, text);

  if (result == NULL)
    {
      result = msp_redact_text (pass->redactor, text);
      g_hash_table_insert (pass->results, (gpointer)text, result);
    }
  return result;
}

/* A trace handler's settings, as JSON, name its worker `HOST_PID`. */
static void
learn_worker (MspRedactor *redactor, const char *settings)
{
  g_auto (GStrv) parts =
      g_regex_split_simple ("worker_name\":\\s*\"([^\"]+?)(?:_\\d+)?\"", settings, 0, 0);

  if (g_strv_length (parts) > 1)
    msp_redactor_add_name (redactor, MSP_SECRET_HOST, parts[1]);
}

/* A version such as 8.2.0.1 looks like an address, and is kept. */
static void
study_metadata (const Pass *pass, const MspBlock *block)
{
  const MspTextId *names = msp_block_values (block, MSP_TABLE_METADATA, "name");
  const MspTextId *values = msp_block_values (block, MSP_TABLE_METADATA, "value");
  MspStrings strings = msp_block_strings (block);

  for (guint64 row = 0; row < msp_block_row_count (block, MSP_TABLE_METADATA); row++)
    {
      const char *name = msp_string (&strings, names[row]);
      const char *value = msp_string (&strings, values[row]);

      if (msp_name_matches (name, HOST_FACTS))
        msp_redactor_add_name (pass->redactor, MSP_SECRET_HOST, value);
      else if (msp_name_matches (name, USER_FACTS))
        msp_redactor_add_name (pass->redactor, MSP_SECRET_USER, value);
      else if (g_str_equal (name, "config.on_trace_ready"))
        learn_worker (pass->redactor, value);
      else if (g_str_has_suffix (name, "version")
               && strspn (value, "0123456789.") == strlen (value))
        g_hash_table_insert (pass->results, (gpointer)value, g_strdup (value));
    }
}

static void
settle_text (const Pass *pass, const MspBlock *block, const char *column, guint64 row,
             char *(*replace) (MspRedactor *, const char *))
{
  MspStrings strings = msp_block_strings (block);
  MspTextId id = ((const MspTextId *)msp_block_values (block, MSP_TABLE_FILES, column))[row];
  const char *text = msp_string (&strings, id);

  if (id != MSP_NULL_TEXT)
    g_hash_table_insert (pass->results, (gpointer)text, replace (pass->redactor, text));
}

static char *
keep (G_GNUC_UNUSED MspRedactor *redactor, const char *text)
{
  return g_strdup (text);
}

static char *
withhold (G_GNUC_UNUSED MspRedactor *redactor, G_GNUC_UNUSED const char *text)
{
  return g_strdup ("");
}

/* Names cannot be found in a binary file, and a pattern is the plugin's own text. */
static void
study_files (const Pass *pass, const MspBlock *block)
{
  for (guint64 row = 0; row < msp_block_row_count (block, MSP_TABLE_FILES); row++)
    {
      settle_text (pass, block, "path", row, msp_redact_path);
      settle_text (pass, block, "pattern", row, keep);
      settle_text (pass, block, "base64", row, withhold);
    }
}

/* A name learnt from one text must be replaced in all, so all are read before any is changed. */
static void
learn (const Pass *pass, const MspModel *model)
{
  for (guint i = 0; i < msp_model_total_count (model); i++)
    {
      const MspBlock *block = msp_model_block (model, i);
      MspStrings strings = msp_block_strings (block);

      study_metadata (pass, block);
      study_files (pass, block);
      g_free (msp_redact_path (pass->redactor, msp_model_profile (model, i)->source));
      for (MspTextId id = MSP_NULL_TEXT + 1; id < strings.count; id++)
        redact_once (pass, msp_string (&strings, id));
    }
  g_hash_table_remove_all (pass->results);
  msp_redactor_renumber (pass->redactor);
}

static MspDraft *
copy_block (const Pass *pass, const MspBlock *block)
{
  study_metadata (pass, block);
  study_files (pass, block);
  return msp_draft_from_block (block, redact_once, pass);
}

MspModel *
msp_redact_model (MspRedactor *redactor, const MspModel *model, guint64 memory_budget_bytes,
                  GError **error)
{
  g_autoptr (GHashTable) results = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autoptr (MspModel) copy = msp_model_new (memory_budget_bytes);
  const Pass pass = { redactor, results };

  learn (&pass, model);
  for (guint i = 0; i < msp_model_total_count (model); i++)
    {
      MspProfile profile = *msp_model_profile (model, i);
      g_autofree char *source = msp_redact_path (redactor, profile.source);
      g_autoptr (MspDraft) draft = copy_block (&pass, msp_model_block (model, i));

      profile.source = source;
      if (msp_model_add (copy, &profile, draft, error) == NULL)
        return NULL;
    }
  return msp_model_freeze (copy, error) ? g_steal_pointer (&copy) : NULL;
}

static void
add_redacted (MspRedactor *redactor, const MspDiagnostic *item, MspDiagnostics *to)
{
  g_autofree char *file = item->file != NULL ? msp_redact_path (redactor, item->file) : NULL;
  g_autofree MspField *fields = g_memdup2 (item->fields, item->n_fields * sizeof (MspField));
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);

  for (guint32 i = 0; i < item->n_fields; i++)
    if (fields[i].value.type == MSP_TYPE_TEXT)
      {
        char *text = msp_redact_text (redactor, fields[i].value.as.text);

        g_ptr_array_add (texts, text);
        fields[i].value = msp_text (text);
      }
  if (to != NULL)
    msp_diagnostics_add (to, item->level, item->code, file, fields, item->n_fields);
}

MspDiagnostics *
msp_redact_diagnostics (MspRedactor *redactor, MspDiagnostics *diagnostics)
{
  const GPtrArray *items = msp_diagnostics_list (diagnostics);
  MspDiagnostics *copy = msp_diagnostics_new ();

  /* The first round only learns names. */
  for (guint i = 0; i < items->len; i++)
    add_redacted (redactor, items->pdata[i], NULL);
  for (guint i = 0; i < items->len; i++)
    add_redacted (redactor, items->pdata[i], copy);
  return copy;
}
