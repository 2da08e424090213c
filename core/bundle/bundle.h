/* The files in folders and archives, streamed to several threads with nothing unpacked first. */
#pragma once

#include "core/base/diagnostics.h"
#include "core/base/input-limits.h"
#include "core/bundle/entry.h"

/* How the files of an inner archive relate to the files beside it. */
typedef enum {
  MSP_NESTING_APART,    /* they make folders of their own */
  MSP_NESTING_REPLACES, /* the archive stands for the file or folder that it is named after */
  MSP_NESTING_MINGLES,  /* they belong in the archive's folder */
} MspNesting;

/* The paths given to announce, wants and retire lack a `.gz` or the like. */
typedef struct {
  /* Gets the paths of all files that can be listed cheaply, before any is visited. Files that
   * only show while reading, as in a tar.gz or an inner archive, come unannounced. */
  void (*announce) (const GPtrArray *paths, gpointer data);

  /* The rest are called from any thread. A file that is not wanted is not even inflated. */
  gboolean (*wants) (const char *path, gpointer data);
  /* A failure ends the walk. */
  gboolean (*visit) (const MspEntry *entry, gpointer data, GError **error);
  /* Follows each announced path, whether or not it was wanted or readable. For an archive that
   * is not apart, it follows the visits to its files. */
  gboolean (*retire) (const char *path, gpointer data, GError **error);
  /* One call at a time. @total_bytes is an estimate, and 0 while it is unknown. */
  void (*progress) (guint64 done_bytes, guint64 total_bytes, gpointer data);
  /* @stem is the inner archive's path less its ending. */
  MspNesting (*nesting) (const char *stem);
} MspBundleVisitor;

/* The passphrase for the zip at @path, borrowed until the walk ends, or NULL if there is none.
 * Called from any thread, one call at a time. */
typedef const char *(*MspPassphraseFunc) (const char *path, gpointer data);

typedef struct {
  guint jobs;
  MspLimits limits;
  MspDiagnostics *diagnostics;
  MspPassphraseFunc passphrase; /* may be NULL */
  gpointer passphrase_data;
} MspBundleOptions;

/* Fails if one of the NULL-terminated @inputs cannot be opened at all; `-` is standard input.
 * Damage further in is a diagnostic, and the walk goes on with what can still be read. */
gboolean msp_bundle_walk (const char *const *inputs, const MspBundleOptions *options,
                          const MspBundleVisitor *visitor, gpointer data, GError **error);

/* What the paths of the files in @input begin with. */
char *msp_bundle_display_path (const char *input);
