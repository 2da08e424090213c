#include "core/base/temp-file.h"

#include <fcntl.h>
#include <unistd.h>

const char *
msp_temp_dir (void)
{
  const char *chosen = g_getenv ("TMPDIR");

  if (chosen != NULL && *chosen != '\0')
    return chosen;
  return access ("/var/tmp", W_OK | X_OK) == 0 ? "/var/tmp" : g_get_tmp_dir ();
}

int
msp_temp_file_open (void)
{
  int descriptor = open (msp_temp_dir (), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

  if (descriptor >= 0)
    return descriptor;

  /* Not every file system has O_TMPFILE. */
  g_autofree char *path = g_build_filename (msp_temp_dir (), "msprof-XXXXXX", NULL);
  descriptor = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  if (descriptor >= 0)
    unlink (path);
  return descriptor;
}

char *
msp_temp_file_path (int descriptor)
{
  return g_strdup_printf ("/proc/self/fd/%d", descriptor);
}
