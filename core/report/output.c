#include "core/report/output.h"

#include "core/base/error-text.h"
#include "core/base/paths.h"
#include "core/base/temp-file.h"
#include "core/report/commit.h"
#include "core/report/output-folder.h"
#include "core/report/scratch.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WRITE_BUFFER_BYTES (1 << 16)

/* All paths are absolute and free of links. */
struct MspOutput {
  MspOutputFolder folder;
  GHashTable *inputs; /* this and the files may be one for each of thousands of ranks */
  GPtrArray *files;   /* MspStagedFile */
  GHashTable *files_by_path;
  GPtrArray *stale_files;
  GHashTable *renewed_dirs;
};

gboolean
msp_output_fail (const char *path, const char *cause, GError **error)
{
  msp_error_say (error, MSP_ERROR_OUTPUT, "fatal.unwritable",
                 MSP_FIELDS ({ "path", msp_text (path) }, { "cause", msp_text (cause) }));
  return FALSE;
}

static void
staged_file_free (gpointer data)
{
  MspStagedFile *file = data;

  if (file->descriptor >= 0)
    close (file->descriptor);
  else
    unlink (file->temporary_path);
  g_free (file->temporary_path);
  g_free (file->path);
  g_free (file);
}

MspOutput *
msp_output_new (const char *dir, const char *const *inputs, GError **error)
{
  g_autoptr (MspOutput) self = g_new0 (MspOutput, 1);

  (void)signal (SIGPIPE, SIG_IGN);
  msp_output_folder_init (&self->folder, dir);
  self->stale_files = g_ptr_array_new_with_free_func (g_free);
  self->inputs = g_hash_table_new_full (g_str_hash, g_str_equal, free, NULL);
  self->files_by_path = g_hash_table_new (g_str_hash, g_str_equal);
  self->files = g_ptr_array_new_with_free_func (staged_file_free);
  self->renewed_dirs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; inputs[i] != NULL; i++)
    {
      char *input = realpath (inputs[i], NULL);

      if (input != NULL)
        g_hash_table_add (self->inputs, input);
    }

  const char *input = msp_path_find_holder (self->inputs, self->folder.path);
  int problem = msp_output_folder_probe (&self->folder);

  if (input != NULL)
    msp_error_say (error, MSP_ERROR_USAGE, "fatal.output-in-input",
                   MSP_FIELDS ({ "output", msp_text (dir) }, { "input", msp_text (input) }));
  else if (problem != 0)
    msp_output_fail (dir, g_strerror (problem), error);
  else
    return g_steal_pointer (&self);
  return NULL;
}

void
msp_output_free (MspOutput *self)
{
  g_hash_table_unref (self->files_by_path);
  g_ptr_array_unref (self->files);
  msp_output_folder_clear (&self->folder);
  g_ptr_array_unref (self->stale_files);
  g_hash_table_unref (self->renewed_dirs);
  g_hash_table_unref (self->inputs);
  g_free (self);
}

const MspStagedFile *
msp_output_find (const MspOutput *self, const char *relative_path)
{
  g_autofree char *named = g_build_filename (self->folder.path, relative_path, NULL);
  g_autofree char *path = msp_path_resolve (named);

  return g_hash_table_lookup (self->files_by_path, path);
}

static const char *
find_objection (const MspOutput *self, const char *path)
{
  if (!msp_path_is_within (path, self->folder.path))
    return "it leads out of the output folder";
  if (msp_path_find_holder (self->inputs, path) != NULL)
    return "it is part of an input";
  if (g_hash_table_contains (self->files_by_path, path))
    return "two outputs have this name";
  return g_file_test (path, G_FILE_TEST_IS_DIR) ? g_strerror (EISDIR) : NULL;
}

/* The folders that are still missing will lie on the file system of the nearest one above. */
static int
open_nameless (const char *dir)
{
  g_autofree char *parent = g_path_get_dirname (dir);

  return access (dir, F_OK) != 0 && errno == ENOENT ? open_nameless (parent)
                                                    : msp_scratch_open_nameless (dir);
}

const MspStagedFile *
msp_output_stage (MspOutput *self, const char *relative_path, GError **error)
{
  g_autofree char *named = g_build_filename (self->folder.path, relative_path, NULL);
  g_autofree char *path = msp_path_resolve (named);
  g_autofree char *parent = g_path_get_dirname (path);
  const char *objection = find_objection (self, path);

  if (objection != NULL)
    {
      msp_output_fail (named, objection, error);
      return NULL;
    }

  int descriptor = open_nameless (parent);

  if (descriptor < 0 && !msp_output_folder_prepare (&self->folder, parent, error))
    return NULL;

  char *temporary_path =
      descriptor >= 0 ? msp_temp_file_path (descriptor) : msp_scratch_create (parent);

  if (temporary_path == NULL)
    {
      msp_output_fail (named, g_strerror (errno), error);
      return NULL;
    }

  MspStagedFile *file = g_new0 (MspStagedFile, 1);

  file->is_fresh = msp_path_find_holder (self->renewed_dirs, path) != NULL;
  file->path = g_steal_pointer (&path);
  file->temporary_path = temporary_path;
  file->descriptor = descriptor;
  g_ptr_array_add (self->files, file);
  g_hash_table_insert (self->files_by_path, file->path, file);
  return file;
}

gboolean
msp_output_write (MspOutput *self, const char *relative_path, MspWriteFunc write,
                  gconstpointer data, GError **error)
{
  const MspStagedFile *file = msp_output_stage (self, relative_path, error);

  if (file == NULL)
    return FALSE;

  g_autofree char *buffer = g_malloc (WRITE_BUFFER_BYTES);
  FILE *stream = fopen (file->temporary_path, "we");

  if (stream == NULL)
    return msp_output_fail (file->path, g_strerror (errno), error);

  setvbuf (stream, buffer, _IOFBF, WRITE_BUFFER_BYTES);
  write (stream, data);

  gboolean has_failed = ferror (stream);

  if (fclose (stream) != 0 || has_failed)
    return msp_output_fail (file->path, g_strerror (errno != 0 ? errno : EIO), error);
  return TRUE;
}

gboolean
msp_output_renew_dir (MspOutput *self, const char *relative_path, GError **error)
{
  g_autofree char *named = g_build_filename (self->folder.path, relative_path, NULL);
  g_autofree char *path = msp_path_resolve (named);

  if (!g_str_equal (named, path))
    return msp_output_fail (named, "it would be emptied, but is reached through a link", error);
  if (msp_path_find_holder (self->inputs, path) != NULL)
    return msp_output_fail (named, "it is part of an input", error);

  GHashTableIter iter;
  gpointer input = NULL;

  for (g_hash_table_iter_init (&iter, self->inputs); g_hash_table_iter_next (&iter, &input, NULL);)
    if (msp_path_is_within (input, path))
      return msp_output_fail (named, "it would be emptied, but holds an input", error);
  g_hash_table_add (self->renewed_dirs, g_steal_pointer (&path));
  return TRUE;
}

void
msp_output_retire (MspOutput *self, const char *relative_path)
{
  g_autofree char *named = g_build_filename (self->folder.path, relative_path, NULL);
  g_autofree char *path = msp_path_resolve (named);

  if (g_str_equal (named, path) && find_objection (self, path) == NULL)
    g_ptr_array_add (self->stale_files, g_steal_pointer (&path));
}

char *
msp_output_hold (MspOutput *self, const char *relative_path, GError **error)
{
  return msp_output_folder_lock (&self->folder, error)
             ? g_build_filename (self->folder.path, relative_path, NULL)
             : NULL;
}

/* Links are removed, never followed. A hidden file may be another run's, on its way. */
static void
list_stale (MspOutput *self, const char *path, GPtrArray *dirs)
{
  g_autoptr (GDir) dir =
      g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open (path, 0, NULL);

  if (dir == NULL)
    {
      g_ptr_array_add (self->stale_files, g_strdup (path));
      return;
    }
  msp_scratch_sweep (path);
  for (const char *name; (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      if (!msp_scratch_owns_name (name))
        list_stale (self, child, dirs);
    }
  g_ptr_array_add (dirs, g_strdup (path));
}

/* The path belongs to @paths. */
static const char *
invent_path_beside (const char *path, GPtrArray *paths)
{
  g_autofree char *parent = g_path_get_dirname (path);

  g_ptr_array_add (paths, msp_scratch_invent_path (parent));
  return paths->pdata[paths->len - 1];
}

static GArray *
plan_moves (const MspOutput *self, GPtrArray *paths)
{
  GArray *moves = g_array_new (FALSE, FALSE, sizeof (MspMove));

  for (guint i = 0; i < self->files->len; i++)
    {
      const MspStagedFile *file = self->files->pdata[i];
      MspMove move = { file->path, .hidden_path = file->temporary_path,
                       .backup_path = invent_path_beside (file->path, paths) };

      if (file->descriptor >= 0)
        {
          move.nameless_path = file->temporary_path;
          move.hidden_path = invent_path_beside (file->path, paths);
        }
      g_array_append_val (moves, move);
    }
  for (guint i = 0; i < self->stale_files->len; i++)
    {
      const char *path = self->stale_files->pdata[i];
      MspMove move = { path, .backup_path = invent_path_beside (path, paths) };

      if (!g_hash_table_contains (self->files_by_path, path))
        g_array_append_val (moves, move);
    }
  return moves;
}

gboolean
msp_output_commit (MspOutput *self, GError **error)
{
  g_autoptr (GPtrArray) stale_dirs = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  const char *failed_path = self->folder.path;

  /* One file alone cannot be a mix, and its folder may be one that many share. */
  if ((self->files->len > 1 || g_hash_table_size (self->renewed_dirs) > 0)
      && !msp_output_folder_lock (&self->folder, error))
    return FALSE;
  for (guint i = 0; i < self->files->len; i++)
    {
      const MspStagedFile *file = self->files->pdata[i];
      g_autofree char *parent = g_path_get_dirname (file->path);

      if (!msp_output_folder_prepare (&self->folder, parent, error))
        return FALSE;
    }

  GHashTableIter iter;
  gpointer dir = NULL;

  for (g_hash_table_iter_init (&iter, self->renewed_dirs);
       g_hash_table_iter_next (&iter, &dir, NULL);)
    list_stale (self, dir, stale_dirs);

  g_autoptr (GArray) moves = plan_moves (self, paths);
  int problem = msp_commit ((MspMove *)moves->data, moves->len, stale_dirs, &failed_path);

  if (problem != 0)
    return msp_output_fail (failed_path, g_strerror (problem), error);
  g_hash_table_remove_all (self->files_by_path);
  g_ptr_array_set_size (self->files, 0);
  g_ptr_array_set_size (self->stale_files, 0);
  msp_output_folder_keep (&self->folder);
  return TRUE;
}
