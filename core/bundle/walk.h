/* What the sources of files share during one walk. Private to this folder. */
#pragma once

#include "core/bundle/bundle.h"

typedef struct {
  const MspBundleOptions *options;
  const MspBundleVisitor *visitor;
  gpointer data;

  GMutex lock;
  GError *error;
  gint has_failed;
  guint64 done_bytes;
  guint64 total_bytes;
} MspWalk;

/* One input. Every thread calls read (), and they share its files by claiming them. */
typedef struct MspSource MspSource;
struct MspSource {
  char *path;
  GPtrArray *listing; /* the paths of its files, or NULL if they only show while reading */
  gint next_claim;
  void (*read) (MspSource *self, MspWalk *walk);
};

/* These add the size of the wanted files to the walk's total. */
MspSource *msp_folder_source_new (const char *path, MspWalk *walk, GError **error);
MspSource *msp_archive_source_new (const char *path, MspWalk *walk, GError **error);

/* The next file that no other thread has taken. */
static inline guint
msp_source_claim (MspSource *self)
{
  return (guint)g_atomic_int_add (&self->next_claim, 1);
}

static inline gboolean
msp_walk_has_failed (MspWalk *self)
{
  return g_atomic_int_get (&self->has_failed);
}

/* Takes @error over. The first failure is the walk's. */
void msp_walk_fail (MspWalk *self, GError *error);

gboolean msp_walk_wants (MspWalk *self, const char *path);
void msp_walk_visit (MspWalk *self, const MspEntry *entry);
void msp_walk_retire (MspWalk *self, const char *path);
void msp_walk_advance (MspWalk *self, guint64 size_bytes);
void msp_walk_note_unreadable (MspWalk *self, const char *path, const char *cause);
gboolean msp_walk_check_entry_count (MspWalk *self, const char *path, guint64 count,
                                     GError **error);
