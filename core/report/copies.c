#include "core/report/copies.h"

#include "core/base/error-text.h"
#include "core/bundle/spool.h"
#include "core/report/tabular.h"

#include <sys/stat.h>
#include <unistd.h>

#define LOG_SUFFIX "-wal"

typedef struct {
  const MspStagedFile *file;
  MspSpool *log; /* may be NULL */
  gint is_found;
} Copy;

static void
copy_free (gpointer data)
{
  Copy *self = data;

  g_clear_pointer (&self->log, msp_spool_free);
  g_free (self);
}

static gboolean
plan_copy (const MspResultExport *export, MspOutput *output, GHashTable *by_source, GError **error)
{
  const MspStagedFile *file = msp_output_stage (output, export->path, error);

  if (file == NULL)
    return FALSE;
  if (!g_hash_table_contains (by_source, export->source))
    g_hash_table_insert (by_source, (char *)export->source,
                         g_ptr_array_new_with_free_func (copy_free));

  Copy copy = { file };

  g_ptr_array_add (g_hash_table_lookup (by_source, export->source), g_memdup2 (&copy, sizeof copy));
  return TRUE;
}

static gboolean
pour (GInputStream *from, const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileOutputStream) to = g_file_append_to (file, G_FILE_CREATE_NONE, NULL, error);

  return to != NULL
         && g_output_stream_splice (G_OUTPUT_STREAM (to), from, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
                                    NULL, error)
                >= 0;
}

static gboolean
fill_copy (Copy *copy, GInputStream *from, gboolean is_log, GError **error)
{
  if (!is_log)
    return pour (from, copy->file->temporary_path, error);

  g_autoptr (GError) failure = NULL;
  MspSpool *log = msp_spool_new (from, &failure);

  /* An archive can hold one name twice. */
  if (log != NULL && !g_atomic_pointer_compare_and_exchange (&copy->log, NULL, log))
    msp_spool_free (log);
  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* An entry can be read once, so further copies are made from the first. */
static gboolean
fill_copies (GPtrArray *copies, GInputStream *stream, gboolean is_log, GError **error)
{
  g_autoptr (GFile) first = NULL;

  for (guint i = 0; i < copies->len; i++)
    {
      Copy *copy = copies->pdata[i];
      g_autoptr (GError) failure = NULL;
      g_autoptr (GFileInputStream) again = i > 0 ? g_file_read (first, NULL, &failure) : NULL;

      if (failure != NULL
          || !fill_copy (copy, i > 0 ? G_INPUT_STREAM (again) : stream, is_log, &failure))
        return msp_output_fail (copy->file->path, failure->message, error);
      if (i == 0)
        first = g_file_new_for_path (is_log ? copy->log->path : copy->file->temporary_path);
    }
  return TRUE;
}

static GPtrArray *
find_copies (GHashTable *by_source, const char *path, gboolean is_log)
{
  g_autofree char *source = g_strndup (path, strlen (path) - (is_log ? strlen (LOG_SUFFIX) : 0));

  return g_hash_table_lookup (by_source, source);
}

static gboolean
visit (const MspEntry *entry, gpointer by_source, GError **error)
{
  gboolean is_log = g_str_has_suffix (entry->path, LOG_SUFFIX);
  GPtrArray *copies = find_copies (by_source, entry->path, is_log);

  /* The log of a file on disk may be no input itself, so it is looked for below. */
  if (copies == NULL || (is_log && entry->local_path != NULL))
    return TRUE;
  if (is_log)
    return fill_copies (copies, entry->stream, TRUE, error);
  /* An archive can hold one name twice. */
  if (!g_atomic_int_compare_and_exchange (&((Copy *)copies->pdata[0])->is_found, FALSE, TRUE))
    return TRUE;

  g_autofree char *log_path = g_strconcat (entry->local_path, LOG_SUFFIX, NULL);
  g_autoptr (GFile) log_file = log_path != NULL && g_file_test (log_path, G_FILE_TEST_IS_REGULAR)
                                   ? g_file_new_for_path (log_path)
                                   : NULL;
  g_autoptr (GFileInputStream) log = log_file != NULL ? g_file_read (log_file, NULL, NULL) : NULL;

  return fill_copies (copies, entry->stream, FALSE, error)
         && (log == NULL || fill_copies (copies, G_INPUT_STREAM (log), TRUE, error));
}

/* Any file may be an archive that holds a wanted one. */
static gboolean
wants (G_GNUC_UNUSED const char *path, G_GNUC_UNUSED gpointer data)
{
  return TRUE;
}

static void
announce (G_GNUC_UNUSED const GPtrArray *paths, G_GNUC_UNUSED gpointer data)
{
}

static gboolean
retire (G_GNUC_UNUSED const char *path, G_GNUC_UNUSED gpointer data, G_GNUC_UNUSED GError **error)
{
  return TRUE;
}

static void
progress (G_GNUC_UNUSED guint64 done_bytes, G_GNUC_UNUSED guint64 total_bytes,
          G_GNUC_UNUSED gpointer data)
{
}

static MspNesting
nesting (G_GNUC_UNUSED const char *stem)
{
  return MSP_NESTING_APART;
}

static GPtrArray *
list_lasting_inputs (const char *const *inputs)
{
  GPtrArray *lasting = g_ptr_array_new ();
  struct stat status;

  for (gsize i = 0; inputs[i] != NULL; i++)
    if (!g_str_equal (inputs[i], "-") && stat (inputs[i], &status) == 0
        && !S_ISFIFO (status.st_mode))
      g_ptr_array_add (lasting, (char *)inputs[i]);
  g_ptr_array_add (lasting, NULL);
  return lasting;
}

static gboolean
finish_copies (const char *source, const GPtrArray *copies, GError **error)
{
  const Copy *first = copies->pdata[0];

  if (!first->is_found)
    {
      g_autofree char *cause =
          msp_error_text ("fatal.copy-unavailable", MSP_FIELDS ({ "source", msp_text (source) }));

      return msp_output_fail (first->file->path, cause, error);
    }
  for (guint i = 0; i < copies->len; i++)
    {
      const Copy *copy = copies->pdata[i];

      if (!msp_fold_sqlite_log (copy->file, copy->log != NULL ? copy->log->path : "", error))
        return FALSE;
    }
  return TRUE;
}

/* A database that was copied while it changed can be torn. */
static gboolean
check_unchanged (MspDiagnostics *echoes, const char *source, const Copy *copy, GError **error)
{
  const GPtrArray *all = msp_diagnostics_list (echoes);

  for (guint i = 0; i < all->len; i++)
    {
      const MspDiagnostic *echo = all->pdata[i];

      if (g_str_equal (echo->code, "bundle.changed") && g_str_has_prefix (source, echo->file))
        {
          g_autofree char *cause =
              msp_error_text ("fatal.copy-changed", MSP_FIELDS ({ "source", msp_text (source) }));

          return msp_output_fail (copy->file->path, cause, error);
        }
    }
  return TRUE;
}

gboolean
msp_stage_database_copies (const MspReport *report, const char *const *inputs,
                           const MspBundleOptions *options, MspOutput *output, GError **error)
{
  static const MspBundleVisitor visitor = { announce, wants, visit, retire, progress, nesting };
  g_autoptr (GHashTable) by_source =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);

  for (guint i = 0; i < report->plugins->len; i++)
    {
      const GPtrArray *exports =
          ((const MspReportPlugin *)report->plugins->pdata[i])->outcome->exports;

      for (guint k = 0; k < exports->len; k++)
        {
          const MspResultExport *export = exports->pdata[k];

          if (export->source != NULL && !plan_copy (export, output, by_source, error))
            return FALSE;
        }
    }
  if (g_hash_table_size (by_source) == 0)
    return TRUE;

  /* The first pass has reported all that is wrong with the inputs. */
  g_autoptr (MspDiagnostics) echoes = msp_diagnostics_new ();
  g_autoptr (GPtrArray) lasting = list_lasting_inputs (inputs);
  MspBundleOptions quiet = *options;
  GHashTableIter iter;
  gpointer source = NULL;
  gpointer copies = NULL;

  quiet.diagnostics = echoes;
  if (!msp_bundle_walk ((const char *const *)lasting->pdata, &quiet, &visitor, by_source, error))
    return FALSE;
  g_hash_table_iter_init (&iter, by_source);
  while (g_hash_table_iter_next (&iter, &source, &copies))
    if (!check_unchanged (echoes, source, ((GPtrArray *)copies)->pdata[0], error)
        || !finish_copies (source, copies, error))
      return FALSE;
  return TRUE;
}
