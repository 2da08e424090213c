#include "sdk/monitor/staged-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* mkstemp () would ignore the umask, which a threaded process cannot read safely. */
int
mspmon_staged_file_create (MspmonStagedFile *self, const char *path)
{
  snprintf (self->path, sizeof self->path, "%s", path);
  for (unsigned attempt = 0; attempt < 1000; attempt++)
    {
      if (snprintf (self->temporary_path, sizeof self->temporary_path, "%s.%d-%u.tmp", path,
                    (int)getpid (), attempt)
          >= (int)sizeof self->temporary_path)
        return ENAMETOOLONG;

      int fd = open (self->temporary_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (fd >= 0)
        {
          close (fd);
          return 0;
        }
      if (errno != EEXIST)
        return errno;
    }
  return EEXIST;
}

int
mspmon_staged_file_commit (const MspmonStagedFile *self)
{
  int cause = rename (self->temporary_path, self->path) == 0 ? 0 : errno;

  if (cause != 0)
    mspmon_staged_file_discard (self);
  return cause;
}

void
mspmon_staged_file_discard (const MspmonStagedFile *self)
{
  unlink (self->temporary_path);
}
