#include "tests/support/support.h"

#include <ftw.h>
#include <stdio.h>

char *
msp_test_shared_path (const char *relative_path)
{
  const char *shared = g_getenv ("MSPROF_SHARED");
  g_autofree char *path =
      shared != NULL ? g_build_filename (shared, relative_path, NULL)
                     : g_build_filename (MSP_SOURCE_ROOT, "..", "shared", relative_path, NULL);

  if (g_file_test (path, G_FILE_TEST_EXISTS))
    return g_canonicalize_filename (path, NULL);

  g_test_skip ("the reference profiles are not here");
  return NULL;
}

static int
remove_entry (const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
              G_GNUC_UNUSED struct FTW *position)
{
  return remove (path);
}

void
msp_test_remove_tree (const char *path)
{
  nftw (path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void
drop_scratch_dir (gpointer path)
{
  if (g_getenv ("MSPROF_KEEP_SCRATCH") == NULL)
    msp_test_remove_tree (path);
  g_free (path);
}

const char *
msp_test_scratch_dir (void)
{
  g_autoptr (GError) error = NULL;
  char *path = g_dir_make_tmp ("msprof-test-XXXXXX", &error);

  g_assert_no_error (error);
  g_test_queue_destroy (drop_scratch_dir, path);
  return path;
}

char *
msp_test_write_file (const char *dir, const char *relative_path, const char *contents)
{
  g_autoptr (GError) error = NULL;
  char *path = g_build_filename (dir, relative_path, NULL);
  g_autofree char *parent = g_path_get_dirname (path);

  g_assert_cmpint (g_mkdir_with_parents (parent, 0700), ==, 0);
  /* Without a flag, some versions of GLib do not truncate an existing file. */
  remove (path);
  g_file_set_contents_full (path, contents, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error);
  g_assert_no_error (error);
  return path;
}
