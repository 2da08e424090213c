#include "core/report/output-folder.h"

#include "core/base/error-text.h"
#include "core/base/paths.h"
#include "core/report/output.h"
#include "core/report/scratch.h"
#include "core/report/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void
msp_output_folder_init (MspOutputFolder *self, const char *path)
{
  *self = (MspOutputFolder){ msp_path_resolve (path), g_ptr_array_new_with_free_func (g_free),
                             g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL), -1 };
}

static int
probe_dir (const char *dir)
{
  struct stat status;

  if (stat (dir, &status) == 0)
    {
      if (!S_ISDIR (status.st_mode))
        return ENOTDIR;
      return access (dir, W_OK | X_OK) == 0 ? 0 : errno;
    }
  if (errno != ENOENT)
    return errno;

  g_autofree char *parent = g_path_get_dirname (dir);

  return probe_dir (parent);
}

int
msp_output_folder_probe (const MspOutputFolder *self)
{
  return probe_dir (self->path);
}

static gboolean
make_dirs (MspOutputFolder *self, const char *dir, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (dir);

  if (g_file_test (dir, G_FILE_TEST_IS_DIR))
    return TRUE;
  if (!make_dirs (self, parent, error))
    return FALSE;
  if (mkdir (dir, 0777) != 0)
    return errno == EEXIST || msp_output_fail (dir, g_strerror (errno), error);
  msp_scratch_adopt (dir);
  g_ptr_array_add (self->made_dirs, g_strdup (dir));
  return TRUE;
}

gboolean
msp_output_folder_prepare (MspOutputFolder *self, const char *dir, GError **error)
{
  if (g_hash_table_add (self->swept_dirs, g_strdup (dir)))
    msp_scratch_sweep (dir);
  return make_dirs (self, dir, error);
}

static void
unlock (MspOutputFolder *self)
{
  if (self->lock >= 0)
    close (self->lock);
  self->lock = -1;
}

static void
wait_for_lock (const MspOutputFolder *self)
{
  g_autofree char *dir = msp_text_neutralize (self->path);
  g_autofree char *name = g_path_get_basename (dir);
  g_autofree char *text =
      msp_error_text ("cli.output-busy", MSP_FIELDS ({ "name", msp_text (name) }));

  fprintf (stderr, "msprof-host: %s\n", text);
  TEMP_FAILURE_RETRY (flock (self->lock, LOCK_EX));
}

/* The folder itself is locked, so there is no lock file to leave behind. A file system without
 * locks is written all the same. */
gboolean
msp_output_folder_lock (MspOutputFolder *self, GError **error)
{
  struct stat status;

  while (self->lock < 0)
    {
      if (!make_dirs (self, self->path, error))
        return FALSE;
      self->lock = open (self->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
      if (self->lock < 0 || flock (self->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        break;
      wait_for_lock (self);
      /* The other run made the folder, failed, and removed it. */
      if (fstat (self->lock, &status) == 0 && status.st_nlink == 0)
        unlock (self);
    }
  return TRUE;
}

void
msp_output_folder_keep (MspOutputFolder *self)
{
  g_ptr_array_set_size (self->made_dirs, 0);
  unlock (self);
}

void
msp_output_folder_clear (MspOutputFolder *self)
{
  for (guint i = self->made_dirs->len; i > 0; i--)
    rmdir (self->made_dirs->pdata[i - 1]);
  unlock (self);
  g_ptr_array_unref (self->made_dirs);
  g_hash_table_unref (self->swept_dirs);
  g_free (self->path);
}
