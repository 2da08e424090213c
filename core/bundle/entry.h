/* One file of an input, wherever it lies. */
#pragma once

#include <gio/gio.h>

typedef struct {
  const char *path;       /* as shown to the user: `bundle.zip/rank0/trace_view.json` */
  const char *local_path; /* NULL inside an archive */
  GInputStream *stream;   /* from its first byte; belongs to the walk */
} MspEntry;
