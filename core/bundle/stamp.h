/* Tells whether a file on disk has changed while it was read. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* All zeros for what is no regular file; that never counts as changed. */
typedef struct {
  struct stat status;
} MspStamp;

MspStamp msp_stamp_take (int descriptor);

/* Whether the file was written to since, or another now has its @path, which may be NULL. */
gboolean msp_stamp_is_stale (const MspStamp *self, int descriptor, const char *path);
