#include "core/live/replace.h"

#include "core/report/output.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

gboolean
msp_replace_file (const char *path, gboolean is_durable, MspContentFunc write, gconstpointer data,
                  GError **error)
{
  g_autofree char *temporary_path = g_strconcat (path, ".msprof-tmp", NULL);
  struct stat status;

  if (lstat (path, &status) == 0 && !S_ISREG (status.st_mode))
    return msp_output_fail (path, "it is not a regular file", error);
  unlink (temporary_path);

  FILE *stream = fopen (temporary_path, "wxe");

  if (stream == NULL)
    return msp_output_fail (path, g_strerror (errno), error);

  gboolean has_content = write (stream, data, error);
  gboolean is_written =
      fflush (stream) == 0 && !ferror (stream) && (!is_durable || fsync (fileno (stream)) == 0);

  if (fclose (stream) == 0 && has_content && is_written && rename (temporary_path, path) == 0)
    return TRUE;
  if (has_content)
    msp_output_fail (path, g_strerror (errno), error);
  unlink (temporary_path);
  return FALSE;
}
