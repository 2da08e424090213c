/* One file of an input, wherever it lies. */
#pragma once

#include <gio/gio.h>

typedef struct {
  const char *path;       /* as shown to the user: `bundle.zip/rank0/trace_view.json` */
  const char *local_path; /* NULL inside an archive */
  GInputStream *stream;   /* from its first byte; belongs to the walk */
  /* Where it would lie once unpacked, without its `.gz`. This tells its reader and its profile. */
  const char *unpacked_path;
} MspEntry;
