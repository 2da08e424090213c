#include "core/readers/intake.h"

#include "core/base/error.h"
#include "core/base/threads.h"
#include "core/bundle/bundle.h"
#include "core/model/resolve.h"
#include "core/readers/assemble.h"
#include "core/readers/census.h"
#include "core/readers/damage.h"
#include "core/readers/database-reader.h"
#include "core/readers/extra-files.h"
#include "core/readers/folders.h"
#include "core/readers/registry.h"
#include "core/readers/saved/inputs.h"
#include "core/readers/unchosen.h"

/* Fragments that wait for the end of an archive get a quarter of the budget, and at most this. */
#define MAX_WAITING_BYTES ((guint64)128 << 20)

typedef struct {
  GHashTable *inputs_by_path; /* to a GArray of their positions */
  const MspLoadOptions *options;
  MspModel *model;
  MspDiagnostics *diagnostics;
  MspFolders *folders;
  MspCensus *census;
  MspExtraFiles *extra_files;
  MspSavedInputs *saved_inputs;
  GHashTable *unchosen;      /* NULL without --ranks */
  GHashTable *skipped_paths; /* may be NULL */

  GMutex lock;
  GArray *sightings;
  guint32 *yields;     /* MspYield of each input */
  GPtrArray *unsealed; /* the folders that came unannounced */
  GError *seal_error;
} Intake;

static gboolean
check_text_size (const MspProfile *profile, const MspDraft *draft, GError **error)
{
  if (!msp_string_pool_has_overflowed (draft->strings))
    return TRUE;

  g_set_error (error, MSP_ERROR, MSP_ERROR_LIMIT, "%s: more than 4 GiB of distinct text",
               profile->source);
  return FALSE;
}

static void
resolve (Intake *self, MspProfile *profile, MspDraft *draft)
{
  g_autoptr (MspDiagnostics) own = msp_diagnostics_new ();

  msp_draft_resolve (draft, &(MspResolveContext){ profile->rank, profile->source, own });
  if (draft->kernels.count == 0 && !g_str_equal (profile->platform, "cpu"))
    msp_diagnostics_add (own, MSP_DIAGNOSTIC_WARNING,
                         g_str_equal (profile->platform, "ascend") ? "profile.no-kernels"
                                                                   : "gpu.no-kernels",
                         profile->source, NULL, 0);
  profile->damage_count += msp_diagnostics_count (own, MSP_DIAGNOSTIC_DAMAGE);
  msp_diagnostics_take (self->diagnostics, own);
}

static gboolean
seal_profile (MspProfile *profile, MspDraft *draft, gpointer data, GError **error)
{
  Intake *self = data;

  /* Profiles that are not chosen still show which captures there are. */
  resolve (self, profile, draft);

  MspSighting sighting = msp_sighting_of (draft);
  if (self->options->steps != NULL)
    msp_draft_keep_steps (draft, self->options->steps);
  sighting.lacks_chosen_steps = draft->steps.count == 0;
  msp_extra_files_add_to (self->extra_files, profile->source, draft);

  /* A rank that is unknown may yet be told from the other profiles. */
  if (sighting.lacks_chosen_steps
      || (profile->rank != MSP_NULL_I32
          && !msp_id_set_contains (self->options->ranks, profile->rank)))
    sighting.profile = msp_model_add_left_out (self->model, profile);
  else if (check_text_size (profile, draft, error))
    sighting.profile = msp_model_add (self->model, profile, draft, error);
  if (sighting.profile == NULL)
    return FALSE;

  g_mutex_lock (&self->lock);
  g_array_append_val (self->sightings, sighting);
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static gboolean
holds_data (const GPtrArray *fragments)
{
  for (guint i = 0; i < fragments->len; i++)
    {
      const MspFragment *fragment = fragments->pdata[i];

      if (fragment->format != NULL && !msp_fragment_is_empty (fragment))
        return TRUE;
    }
  return FALSE;
}

static gboolean
holds_graph (const GPtrArray *fragments)
{
  for (guint i = 0; i < fragments->len; i++)
    {
      const MspFragment *fragment = fragments->pdata[i];

      if (fragment->draft != NULL && fragment->draft->graph_nodes.count > 0)
        return TRUE;
    }
  return FALSE;
}

static gboolean read_entry (const MspEntry *entry, const char *log_path, GPtrArray *gathered,
                            gpointer data, GError **error);

static gboolean
seal_folder (Intake *self, MspFolder *folder, GError **error)
{
  if (!msp_folders_restore (self->folders, folder, error)
      || !msp_database_unpark (folder->fragments, read_entry, self, error))
    return FALSE;
  if (holds_data (folder->fragments))
    return msp_assemble (folder->root, folder->fragments, self->diagnostics, seal_profile, self,
                         error);

  gboolean is_unchosen =
      self->unchosen != NULL && g_hash_table_contains (self->unchosen, folder->root);
  if (folder->fragments->len > 0 && !is_unchosen && !msp_census_is_raw (self->census, folder->root))
    msp_diagnostics_add (self->diagnostics, MSP_DIAGNOSTIC_WARNING,
                         holds_graph (folder->fragments) ? "graph.no-profile" : "profile.no-data",
                         folder->root, NULL, 0);
  return TRUE;
}

static void
announce_files (const GPtrArray *paths, gpointer data)
{
  Intake *self = data;

  msp_folders_announce (self->folders, paths);
  if (self->options->ranks != NULL && self->unchosen == NULL)
    self->unchosen = msp_unchosen_find (paths, self->options->ranks);
}

static void
note_yield (Intake *self, const char *path, MspYield yield)
{
  g_autofree char *holder = g_strdup (path);

  g_mutex_lock (&self->lock);
  for (char *end = strchr (holder, '\0'); end != NULL; end = strrchr (holder, '/'))
    {
      *end = '\0';

      const GArray *inputs = g_hash_table_lookup (self->inputs_by_path, holder);

      for (guint i = 0; inputs != NULL && i < inputs->len; i++)
        self->yields[g_array_index (inputs, guint, i)] |= yield;
    }
  g_mutex_unlock (&self->lock);
}

/* A shell's `*` makes an input of each rank. One path may be given more than once. */
static GHashTable *
index_inputs (const char *const *inputs)
{
  GHashTable *by_path =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);

  for (guint i = 0; inputs[i] != NULL; i++)
    {
      g_autofree char *path = msp_bundle_display_path (inputs[i]);
      GArray *positions = g_hash_table_lookup (by_path, path);

      if (positions == NULL)
        {
          positions = g_array_new (FALSE, FALSE, sizeof (guint));
          g_hash_table_insert (by_path, g_steal_pointer (&path), positions);
        }
      g_array_append_val (positions, i);
    }
  return by_path;
}

static gboolean
wants_file (const char *path, gpointer data)
{
  Intake *self = data;

  if (self->skipped_paths != NULL && g_hash_table_contains (self->skipped_paths, path))
    return FALSE;
  if (self->unchosen != NULL && msp_unchosen_holds (self->unchosen, path))
    {
      note_yield (self, path, MSP_YIELD_OTHER_RANKS);
      return FALSE;
    }
  msp_census_add (self->census, path, FALSE);
  if (msp_registry_wants (path, self->options->tables))
    return TRUE;
  if (msp_registry_wants (path, MSP_ALL_TABLES))
    note_yield (self, path, MSP_YIELD_OTHER_TABLES);
  return FALSE;
}

/* The fragments go to @gathered, or to the entry's folder if that is NULL. */
static gboolean
read_entry (const MspEntry *entry, const char *log_path, GPtrArray *gathered, gpointer data,
            GError **error)
{
  Intake *self = data;
  g_auto (MspPlace) place = msp_place_of (entry->unpacked_path);
  g_autoptr (MspDiagnostics) own = msp_diagnostics_new ();
  g_autoptr (GPtrArray) fragments = g_ptr_array_new_with_free_func (msp_fragment_free);
  MspReading reading = {
    .entry = entry,
    .place = &place,
    .tables = self->options->tables,
    .is_skimming = self->options->is_skimming,
    .limits = &self->options->limits,
    .diagnostics = own,
    .fragments = fragments,
    .log_path = log_path,
    .saved_inputs = self->saved_inputs,
  };
  gboolean is_read = msp_registry_read (&reading, error);

  msp_damage_settle (&reading, self->diagnostics);
  if (holds_data (fragments) || reading.is_saved_model)
    {
      note_yield (self, entry->path, MSP_YIELD_DATA);
      msp_census_add (self->census, entry->path, TRUE);
    }
  if (gathered != NULL)
    g_ptr_array_extend_and_steal (gathered, g_steal_pointer (&fragments));
  else
    msp_folders_add (self->folders, entry, &place, fragments);
  return is_read;
}

static gboolean
read_file (const MspEntry *entry, gpointer data, GError **error)
{
  return read_entry (entry, NULL, NULL, data, error);
}

static gboolean
retire_file (const char *path, gpointer data, GError **error)
{
  Intake *self = data;
  g_autoptr (MspFolder) folder = msp_folders_retire (self->folders, path);

  return folder == NULL || seal_folder (self, folder, error);
}

static void
show_progress (guint64 done_bytes, guint64 total_bytes, gpointer data)
{
  const MspLoadOptions *options = ((Intake *)data)->options;

  if (options->progress != NULL)
    options->progress (done_bytes, total_bytes, options->progress_data);
}

/* Takes @error over, and gives no more work once there is one. */
static MspFolder *
next_unsealed (Intake *self, GError *error)
{
  MspFolder *folder = NULL;

  g_mutex_lock (&self->lock);
  if (self->seal_error == NULL)
    self->seal_error = g_steal_pointer (&error);
  if (self->seal_error == NULL && self->unsealed->len > 0)
    folder = g_ptr_array_steal_index_fast (self->unsealed, self->unsealed->len - 1);
  g_mutex_unlock (&self->lock);
  g_clear_error (&error);
  return folder;
}

static gpointer
seal_some (gpointer data)
{
  for (MspFolder *folder = next_unsealed (data, NULL); folder != NULL;)
    {
      GError *error = NULL;

      seal_folder (data, folder, &error);
      msp_folder_free (folder);
      folder = next_unsealed (data, error);
    }
  return NULL;
}

static gboolean
seal_unannounced (Intake *self, GError **error)
{
  g_autoptr (GPtrArray) rest = msp_folders_take_rest (self->folders);
  guint thread_count = MIN (self->options->jobs, MAX (rest->len, 1));

  self->unsealed = rest;
  msp_cores_lend (self->options->jobs - thread_count);
  msp_run_on_threads (seal_some, self, thread_count);
  msp_cores_reclaim (self->options->jobs - thread_count);
  if (self->seal_error == NULL)
    return TRUE;
  g_propagate_error (error, self->seal_error);
  return FALSE;
}

gboolean
msp_intake_share (MspHarvest *harvest, const char *const *inputs, const MspLoadOptions *options,
                  const MspShare *share, MspModel *model, MspDiagnostics *diagnostics,
                  GError **error)
{
  static const MspBundleVisitor visitor = { announce_files, wants_file,    read_file,
                                            retire_file,    show_progress, msp_folders_nesting };
  g_autoptr (MspFolders) folders =
      msp_folders_new (MIN (options->memory_budget_bytes / 4, MAX_WAITING_BYTES), diagnostics);
  g_autoptr (MspExtraFiles) extra_files = msp_extra_files_gather (inputs, options, diagnostics);
  g_autoptr (MspSavedInputs) saved_inputs = msp_saved_inputs_new (options, model);
  MspBundleOptions bundle_options = { options->jobs, options->limits, diagnostics,
                                      options->passphrase, options->passphrase_data };
  g_autoptr (GHashTable) inputs_by_path = index_inputs (inputs);
  Intake intake = { inputs_by_path,
                    options,
                    model,
                    diagnostics,
                    folders,
                    harvest->census,
                    extra_files,
                    saved_inputs,
                    .sightings = harvest->sightings,
                    .yields = harvest->yields };

  if (share != NULL)
    {
      intake.skipped_paths = share->skipped_paths;
      intake.unchosen = share->unchosen != NULL ? g_hash_table_ref (share->unchosen) : NULL;
    }
  g_mutex_init (&intake.lock);
  gboolean is_read =
      msp_bundle_walk (inputs, &bundle_options, &visitor, &intake, error)
      && seal_unannounced (&intake, error)
      && msp_saved_inputs_join (saved_inputs, harvest->sightings, diagnostics, error);
  g_mutex_clear (&intake.lock);
  g_clear_pointer (&intake.unchosen, g_hash_table_unref);
  return is_read;
}

GArray *
msp_intake (const char *const *inputs, const MspLoadOptions *options, MspModel *model,
            MspDiagnostics *diagnostics, GError **error)
{
  g_autoptr (MspDiagnostics) first = msp_diagnostics_new ();
  g_auto (MspHarvest) harvest = msp_harvest_new (inputs);
  gboolean is_read = msp_intake_share (&harvest, inputs, options, NULL, model, first, error);

  if (is_read && msp_harvest_needs_all_tables (&harvest, inputs))
    {
      MspLoadOptions everything = *options;

      everything.tables = MSP_ALL_TABLES;
      msp_damage_keep_changes (diagnostics, first);
      msp_harvest_clear (&harvest);
      harvest = msp_harvest_new (inputs);
      is_read = msp_intake_share (&harvest, inputs, &everything, NULL, model, diagnostics, error);
    }
  else
    msp_diagnostics_take (diagnostics, first);
  return is_read && msp_harvest_check (&harvest, inputs, diagnostics, error)
             ? g_steal_pointer (&harvest.sightings)
             : NULL;
}
