/* The files in folders and archives, streamed to several threads with nothing unpacked first. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/base/input-limits.h"
#include "core/bundle/entry.h"

typedef struct {
  /* Gets the paths of all files that can be listed cheaply, before any is visited. Files that
   * only show while reading, as in a tar.gz, come unannounced. */
  void (*announce) (const GPtrArray *paths, gpointer data);

  /* The rest are called from any thread. A file that is not wanted is not even inflated. */
  gboolean (*wants) (const char *path, gpointer data);
  /* A failure ends the walk. */
  gboolean (*visit) (const MspEntry *entry, gpointer data, GError **error);
  /* Follows each announced path, whether or not it was wanted or readable. */
  gboolean (*retire) (const char *path, gpointer data, GError **error);
  /* One call at a time. @total_bytes is an estimate, and 0 while it is unknown. */
  void (*progress) (guint64 done_bytes, guint64 total_bytes, gpointer data);
} MspBundleVisitor;

typedef struct {
  guint jobs;
  MspLimits limits;
  MspDiagnostics *diagnostics;
} MspBundleOptions;

/* Fails if one of the NULL-terminated @inputs cannot be opened at all. Damage further in is a
 * diagnostic, and the walk goes on with what can still be read. */
gboolean msp_bundle_walk (const char *const *inputs, const MspBundleOptions *options,
                          const MspBundleVisitor *visitor, gpointer data, GError **error);

/* What the paths of the files in @input begin with. */
char *msp_bundle_display_path (const char *input);
