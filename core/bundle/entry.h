/* One file of an input, wherever it lies. */
#pragma once

#include "core/bundle/flow.h"

typedef struct {
  const char *path;       /* as shown to the user: `bundle.zip/rank0/trace_view.json` */
  const char *local_path; /* NULL inside an archive, or if it is compressed */
  GInputStream *stream;   /* from its first byte; belongs to the walk */
  /* Where it would lie once unpacked, without its `.gz`. This tells its reader and its profile. */
  const char *unpacked_path;
  MspFlow *flow; /* what is behind the stream; may be NULL. The walk reports its failure. */
} MspEntry;
