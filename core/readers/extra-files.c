#include "core/readers/extra-files.h"

#include "core/base/error.h"
#include "core/readers/damage.h"
#include "core/readers/folders.h"
#include "core/readers/registry.h"

#include <fnmatch.h>
#include <string.h>

/* So that the total bounds the number of files too. */
#define LEAST_CHARGE_BYTES 4096
#define CHUNK_BYTES (64 << 10)

typedef struct {
  char *path;
  char *text; /* as in the table `files`, like the next */
  char *base64;
} File;

struct MspExtraFiles {
  const char *const *patterns;
  MspLimits limits;
  GMutex lock;
  GPtrArray *files;
  guint64 charged_bytes;
  MspDiagnostics *remarks;
};

static void
file_free (gpointer data)
{
  File *file = data;

  g_free (file->path);
  g_free (file->text);
  g_free (file->base64);
  g_free (file);
}

void
msp_extra_files_free (MspExtraFiles *self)
{
  g_ptr_array_unref (self->files);
  g_mutex_clear (&self->lock);
  msp_diagnostics_free (self->remarks);
  g_free (self);
}

/* Where the end of @path that fits @pattern starts, or NULL. */
static const char *
find_tail (const char *path, const char *pattern)
{
  for (const char *tail = path; tail != NULL;)
    {
      if (fnmatch (pattern, tail, FNM_PATHNAME | FNM_PERIOD) == 0)
        return tail;
      tail = strchr (tail, '/');
      tail = tail != NULL ? tail + 1 : NULL;
    }
  return NULL;
}

static gboolean
is_asked_for (const MspExtraFiles *self, const char *path)
{
  for (const char *const *pattern = self->patterns; *pattern != NULL; pattern++)
    if (find_tail (path, *pattern) != NULL)
      return TRUE;
  return FALSE;
}

/* Only its first bytes tell an archive, so those of other files are looked at too. */
static gboolean
wants_file (const char *path, gpointer data)
{
  return is_asked_for (data, path) || msp_registry_wants (path, 0);
}

/* NULL, with a warning, unless it is whole. */
static GString *
read_contents (MspExtraFiles *self, const MspEntry *entry)
{
  g_autoptr (GString) contents = g_string_new (NULL);
  g_autofree char *chunk = g_malloc (CHUNK_BYTES);
  g_autoptr (GError) error = NULL;

  for (gssize count;
       contents->len <= self->limits.extra_file_bytes
       && (count = g_input_stream_read (entry->stream, chunk, CHUNK_BYTES, NULL, &error)) > 0;)
    g_string_append_len (contents, chunk, count);
  if (error == NULL && entry->flow != NULL)
    msp_flow_pass_error (entry->flow, &error);
  if (contents->len > self->limits.extra_file_bytes)
    msp_diagnostics_add (
        self->remarks, MSP_DIAGNOSTIC_WARNING, "extra.too-large", entry->path,
        MSP_FIELDS ({ "limit_bytes", msp_int ((gint64)self->limits.extra_file_bytes) }));
  else if (error != NULL)
    msp_diagnostics_add (self->remarks, MSP_DIAGNOSTIC_WARNING, "extra.unreadable", entry->path,
                         MSP_FIELDS ({ "cause", msp_text (error->message) }));
  else
    return g_steal_pointer (&contents);
  return NULL;
}

static gboolean
keep_file (const MspEntry *entry, gpointer data, GError **error)
{
  MspExtraFiles *self = data;

  if (!is_asked_for (self, entry->unpacked_path))
    return TRUE;

  g_autoptr (GString) contents = read_contents (self, entry);
  File *file = g_new0 (File, 1);

  file->path = g_strdup (entry->unpacked_path);
  if (contents != NULL && g_utf8_validate_len (contents->str, contents->len, NULL))
    file->text = g_strdup (contents->str);
  else if (contents != NULL)
    file->base64 = g_base64_encode ((const guchar *)contents->str, contents->len);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_ptr_array_add (self->files, file);
  self->charged_bytes += MAX (contents != NULL ? contents->len : 0, LEAST_CHARGE_BYTES);
  if (self->charged_bytes <= self->limits.extra_total_bytes)
    return TRUE;
  g_set_error_literal (error, MSP_ERROR, MSP_ERROR_LIMIT, "too many extra files");
  return FALSE;
}

static void
ignore_listing (G_GNUC_UNUSED const GPtrArray *paths, G_GNUC_UNUSED gpointer data)
{
}

static gboolean
ignore_retirement (G_GNUC_UNUSED const char *path, G_GNUC_UNUSED gpointer data,
                   G_GNUC_UNUSED GError **error)
{
  return TRUE;
}

static void
ignore_progress (G_GNUC_UNUSED guint64 done_bytes, G_GNUC_UNUSED guint64 total_bytes,
                 G_GNUC_UNUSED gpointer data)
{
}

/* What is wrong with the inputs themselves is reported by the walk that reads the profiles, but
 * that cannot see a change made during this one. */
static void
walk (MspExtraFiles *self, const char *const *inputs, const MspLoadOptions *options,
      MspDiagnostics *diagnostics, GError **error)
{
  static const MspBundleVisitor visitor = { .announce = ignore_listing,
                                            .wants = wants_file,
                                            .visit = keep_file,
                                            .retire = ignore_retirement,
                                            .progress = ignore_progress,
                                            .nesting = msp_folders_nesting };
  g_autoptr (MspDiagnostics) ignored = msp_diagnostics_new ();
  MspBundleOptions bundle_options = { options->jobs, options->limits, ignored, options->passphrase,
                                      options->passphrase_data };

  msp_bundle_walk (inputs, &bundle_options, &visitor, self, error);
  msp_damage_keep_changes (diagnostics, ignored);
}

/* A bad input ends the run in any case. A limit need not: the profiles alone may stay within it. */
static void
report_stop (const MspExtraFiles *self, const GError *cause, const char *input,
             MspDiagnostics *diagnostics)
{
  if (self->charged_bytes > self->limits.extra_total_bytes)
    msp_diagnostics_add (
        diagnostics, MSP_DIAGNOSTIC_WARNING, "extra.too-many", input,
        MSP_FIELDS ({ "limit_bytes", msp_int ((gint64)self->limits.extra_total_bytes) }));
  else if (!g_error_matches (cause, MSP_ERROR, MSP_ERROR_INPUT))
    msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "extra.stopped", input,
                         MSP_FIELDS ({ "cause", msp_text (cause->message) }));
}

/* Ends in NULL. A pipe must be left for the profiles. */
static GPtrArray *
list_inputs_to_walk (const char *const *inputs, MspDiagnostics *diagnostics)
{
  GPtrArray *list = g_ptr_array_new ();

  for (; *inputs != NULL; inputs++)
    if (!g_str_equal (*inputs, "-")
        && g_file_test (*inputs, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
      g_ptr_array_add (list, (gpointer)*inputs);
    else if (g_str_equal (*inputs, "-") || g_file_test (*inputs, G_FILE_TEST_EXISTS))
      msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "extra.pipe", *inputs, NULL, 0);
  g_ptr_array_add (list, NULL);
  return list;
}

static int
compare_paths (gconstpointer left, gconstpointer right)
{
  return strcmp ((*(File *const *)left)->path, (*(File *const *)right)->path);
}

MspExtraFiles *
msp_extra_files_gather (const char *const *inputs, const MspLoadOptions *options,
                        MspDiagnostics *diagnostics)
{
  static const char *const none[] = { NULL };
  MspExtraFiles *self = g_new0 (MspExtraFiles, 1);

  self->patterns = options->file_patterns != NULL ? options->file_patterns : none;
  self->limits = options->limits;
  self->files = g_ptr_array_new_with_free_func (file_free);
  self->remarks = msp_diagnostics_new ();
  g_mutex_init (&self->lock);
  if (self->patterns[0] == NULL)
    return self;

  g_autoptr (GPtrArray) list = list_inputs_to_walk (inputs, diagnostics);
  g_autoptr (GError) error = NULL;

  if (list->pdata[0] != NULL)
    walk (self, (const char *const *)list->pdata, options, diagnostics, &error);
  /* Which files came first depends on the threads, so none is kept. */
  if (error != NULL)
    {
      g_ptr_array_set_size (self->files, 0);
      report_stop (self, error, inputs[0], diagnostics);
    }
  else
    msp_diagnostics_take (diagnostics, self->remarks);
  g_ptr_array_sort (self->files, compare_paths);
  return self;
}

/* Whether one of the folders holds the other. Both end in `/`, or are empty for the current one. */
static gboolean
are_in_line (const char *folder, gsize length, const char *other)
{
  return strncmp (folder, other, MIN (length, strlen (other))) == 0;
}

void
msp_extra_files_add_to (const MspExtraFiles *self, const char *source, MspDraft *draft)
{
  g_autofree char *own =
      g_str_equal (source, ".") ? g_strdup ("") : g_strconcat (source, "/", NULL);

  /* A row with an empty path shows, also in a saved model, that the pattern was looked for. */
  for (const char *const *pattern = self->patterns; *pattern != NULL; pattern++)
    *msp_draft_add_to_files (draft) =
        (MspFileRow){ msp_draft_intern (draft, *pattern), msp_draft_intern (draft, "") };
  for (guint i = 0; i < self->files->len; i++)
    for (const char *const *pattern = self->patterns; *pattern != NULL; pattern++)
      {
        const File *file = self->files->pdata[i];
        const char *tail = find_tail (file->path, *pattern);

        if (tail != NULL && are_in_line (file->path, (gsize)(tail - file->path), own))
          *msp_draft_add_to_files (draft) =
              (MspFileRow){ .pattern = msp_draft_intern (draft, *pattern),
                            .path = msp_draft_intern (draft, file->path),
                            .text = msp_draft_intern (draft, file->text),
                            .base64 = msp_draft_intern (draft, file->base64) };
      }
}
