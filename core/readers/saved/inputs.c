#include "core/readers/saved/inputs.h"

#include "core/base/threads.h"
#include "core/bundle/spool.h"
#include "core/readers/saved/facts.h"

#include <string.h>

typedef struct {
  MspSavedInputs *inputs;
  char *path;
  MspSaved *saved;
  MspSighting *sightings; /* of each profile */
  GError **errors;        /* the same */
  guint jobs_each;
  gint next;
  gint has_failed;
} SavedFile;

struct MspSavedInputs {
  const MspLoadOptions *options;
  MspModel *model;
  GMutex lock;
  GPtrArray *files;
  gint busy_count; /* of files being read */
};

static void
saved_file_free (gpointer file)
{
  SavedFile *self = file;

  for (guint i = 0; i < msp_saved_count (self->saved); i++)
    g_clear_error (&self->errors[i]);
  msp_saved_free (self->saved);
  g_free (self->errors);
  g_free (self->sightings);
  g_free (self->path);
  g_free (self);
}

MspSavedInputs *
msp_saved_inputs_new (const MspLoadOptions *options, MspModel *model)
{
  MspSavedInputs *self = g_new0 (MspSavedInputs, 1);

  self->options = options;
  self->model = model;
  self->files = g_ptr_array_new_with_free_func (saved_file_free);
  g_mutex_init (&self->lock);
  return self;
}

void
msp_saved_inputs_free (MspSavedInputs *self)
{
  g_ptr_array_unref (self->files);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static gboolean
load_profile (SavedFile *self, guint index, GError **error)
{
  const MspLoadOptions *options = self->inputs->options;
  MspSavedChoice choice = { options->tables, options->steps, self->jobs_each };
  MspSighting *sighting = &self->sightings[index];
  MspProfile profile;

  if (!msp_facts_read_profile (self->saved, index, &profile, sighting, error))
    return FALSE;
  if (profile.rank != MSP_NULL_I32 && !msp_id_set_contains (options->ranks, profile.rank))
    {
      sighting->profile = msp_model_add_left_out (self->inputs->model, &profile);
      return TRUE;
    }

  sighting->profile =
      msp_saved_copy (self->saved, index, &choice, self->inputs->model, &profile, error);
  if (sighting->profile == NULL)
    return FALSE;
  sighting->lacks_chosen_steps = sighting->profile->role == MSP_ROLE_LEFT_OUT;
  return TRUE;
}

static gpointer
load_some (gpointer file)
{
  SavedFile *self = file;

  while (!g_atomic_int_get (&self->has_failed))
    {
      guint index = (guint)g_atomic_int_add (&self->next, 1);

      if (index >= msp_saved_count (self->saved))
        break;
      if (!load_profile (self, index, &self->errors[index]))
        g_atomic_int_set (&self->has_failed, TRUE);
    }
  return NULL;
}

/* Takes @saved over. */
static gboolean
load_file (MspSavedInputs *self, MspSaved *saved, const char *path, GError **error)
{
  guint count = msp_saved_count (saved);
  guint busy_count = (guint)g_atomic_int_add (&self->busy_count, 1) + 1;
  guint jobs = self->options->jobs / busy_count;
  SavedFile *file = g_new (SavedFile, 1);

  *file = (SavedFile){ self,
                       g_utf8_make_valid (path, -1),
                       saved,
                       g_new0 (MspSighting, count),
                       g_new0 (GError *, count),
                       jobs / count };
  msp_run_on_threads (load_some, file, MIN (jobs, count));
  g_atomic_int_add (&self->busy_count, -1);
  /* There may be a file for each of thousands of ranks. */
  msp_saved_close (saved);

  g_mutex_lock (&self->lock);
  g_ptr_array_add (self->files, file);
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < count; i++)
    if (file->errors[i] != NULL)
      {
        g_propagate_error (error, g_steal_pointer (&file->errors[i]));
        return FALSE;
      }
  return TRUE;
}

static gboolean
is_saved (MspSlice head)
{
  return msp_saved_has_magic (head.data, head.length);
}

static gboolean
read_saved (MspReading *reading, GError **error)
{
  const MspEntry *entry = reading->entry;
  g_autoptr (MspSpool) spool = NULL;
  GError *cause = NULL;

  /* Its name alone must not cost the rest of a bundle. */
  if (!is_saved (reading->head))
    {
      msp_reading_note_damage (reading, "saved.unrecognised", NULL, 0);
      return TRUE;
    }
  if (entry->local_path == NULL)
    spool = msp_spool_new (reading->stream, &cause);
  if (cause != NULL)
    {
      g_propagate_prefixed_error (error, cause, "%s: ", entry->path);
      return FALSE;
    }

  MspSaved *saved =
      msp_saved_open (spool != NULL ? spool->path : entry->local_path, entry->path, error);
  reading->is_saved_model = TRUE;
  return saved != NULL && load_file (reading->saved_inputs, saved, entry->path, error);
}

const MspReader msp_saved_reader = { .file_names = "*.msprof",
                                     .sniff = is_saved,
                                     .read = read_saved };

/* The profiles and the sources of the files joined so far. */
typedef struct {
  GHashTable *identities;
  GHashTable *sources;
} Known;

/* No two profiles of one device begin and end in the same nanosecond. NULL without times. */
static char *
identity_of (const MspSighting *sighting)
{
  if (sighting->start_ns == MSP_NULL_I64)
    return NULL;
  return g_strdup_printf ("%d %d %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT,
                          sighting->profile->rank, sighting->profile->device,
                          sighting->profile->format, sighting->start_ns, sighting->end_ns);
}

static void
learn (Known *known, const GArray *sightings, guint first)
{
  for (guint i = first; i < sightings->len; i++)
    {
      const MspSighting *sighting = &g_array_index (sightings, MspSighting, i);
      char *identity = sighting->lacks_chosen_steps ? NULL : identity_of (sighting);

      if (identity != NULL)
        g_hash_table_add (known->identities, identity);
      g_hash_table_add (known->sources, (gpointer)sighting->profile->source);
    }
}

/* A repeat would pass for another capture. Returns how many there were. */
static guint
add_all_but_repeats (const SavedFile *file, const Known *known, GArray *sightings)
{
  guint repeat_count = 0;

  for (guint i = 0; i < msp_saved_count (file->saved); i++)
    {
      g_autofree char *identity = identity_of (&file->sightings[i]);

      if (identity != NULL && g_hash_table_contains (known->identities, identity))
        {
          file->sightings[i].profile->role = MSP_ROLE_LEFT_OUT;
          repeat_count++;
        }
      else
        g_array_append_val (sightings, file->sightings[i]);
    }
  return repeat_count;
}

/* Profiles of one source are taken for one run, but two hosts may each have imported a `prof`.
 * Returns what it put before the sources from @first on. */
static char *
keep_sources_apart (const SavedFile *file, const Known *known, const GArray *sightings, guint first)
{
  gboolean has_clash = FALSE;

  for (guint i = first; i < sightings->len; i++)
    has_clash |= g_hash_table_contains (known->sources,
                                        g_array_index (sightings, MspSighting, i).profile->source);

  char *prefix = has_clash ? g_strconcat (file->path, "/", NULL) : g_strdup ("");
  for (guint i = first; i < sightings->len && has_clash; i++)
    {
      MspProfile *profile = g_array_index (sightings, MspSighting, i).profile;
      g_autofree char *source = g_strconcat (prefix, profile->source, NULL);

      profile->source = g_intern_string (source);
    }
  return prefix;
}

static gboolean
join_file (const SavedFile *file, Known *known, GArray *sightings, MspDiagnostics *diagnostics,
           GError **error)
{
  guint first = sightings->len;
  guint repeat_count = add_all_but_repeats (file, known, sightings);
  g_autofree char *prefix = keep_sources_apart (file, known, sightings, first);
  g_autofree char *unknown = msp_saved_unknown_columns (file->saved);

  learn (known, sightings, first);
  if (repeat_count > 0)
    msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "saved.repeated", file->path,
                         MSP_FIELDS ({ "count", msp_int (repeat_count) }));
  if (unknown != NULL)
    msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_INFO, "saved.unknown-columns", file->path,
                         MSP_FIELDS ({ "columns", msp_text (unknown) }));
  return sightings->len == first
         || msp_facts_read_diagnostics (file->saved, prefix, diagnostics, error);
}

static int
compare_paths (gconstpointer left, gconstpointer right)
{
  return strcmp ((*(SavedFile *const *)left)->path, (*(SavedFile *const *)right)->path);
}

/* Otherwise an analyzer would take files that were never looked for to be absent. */
static void
warn_of_unsought_files (const SavedFile *file, const char *const *patterns,
                        MspDiagnostics *diagnostics)
{
  for (; patterns != NULL && *patterns != NULL; patterns++)
    if (!msp_facts_have_pattern (file->saved, *patterns))
      msp_diagnostics_add (diagnostics, MSP_DIAGNOSTIC_WARNING, "saved.files-not-kept", file->path,
                           MSP_FIELDS ({ "pattern", msp_text (*patterns) }));
}

static void
note_origins (const SavedFile *file, GPtrArray *origins)
{
  /* The inputs and the baseline are read at once. */
  static GMutex lock;

  g_mutex_lock (&lock);
  msp_facts_read_origins (file->saved, origins);
  g_mutex_unlock (&lock);
}

gboolean
msp_saved_inputs_join (MspSavedInputs *self, GArray *sightings, MspDiagnostics *diagnostics,
                       GError **error)
{
  if (self->files->len == 0)
    return TRUE;

  g_autoptr (GHashTable) identities = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) sources = g_hash_table_new (g_str_hash, g_str_equal);
  Known known = { identities, sources };

  learn (&known, sightings, 0);
  g_ptr_array_sort (self->files, compare_paths);
  for (guint i = 0; i < self->files->len; i++)
    {
      if (self->options->origins != NULL)
        note_origins (self->files->pdata[i], self->options->origins);
      warn_of_unsought_files (self->files->pdata[i], self->options->file_patterns, diagnostics);
      if (!join_file (self->files->pdata[i], &known, sightings, diagnostics, error))
        return FALSE;
    }
  return TRUE;
}
