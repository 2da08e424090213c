#include "core/bundle/stamp.h"

MspStamp
msp_stamp_take (int descriptor)
{
  MspStamp self;

  if (fstat (descriptor, &self.status) != 0 || !S_ISREG (self.status.st_mode))
    return (MspStamp){ 0 };
  return self;
}

static gboolean
differs (const struct stat *then, const struct stat *now)
{
  return now->st_ino != then->st_ino || now->st_size != then->st_size
         || now->st_mtim.tv_sec != then->st_mtim.tv_sec
         || now->st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

/* A file that was only removed is still whole behind its descriptor. */
gboolean
msp_stamp_is_stale (const MspStamp *self, int descriptor, const char *path)
{
  struct stat now;

  return S_ISREG (self->status.st_mode)
         && ((fstat (descriptor, &now) == 0 && differs (&self->status, &now))
             || (path != NULL && stat (path, &now) == 0 && differs (&self->status, &now)));
}
