/* Gathers fragments by the folder of their profile, and tells when a folder is complete, so that
 * it can be sealed and its memory freed while others are still being read. */
#pragma once

#include "core/bundle/bundle.h"
#include "core/readers/reader.h"

typedef struct {
  char *root;
  GPtrArray *fragments;
  GHashTable *paths;     /* the path of each file that gave fragments, by its unpacked path */
  guint pending_count;   /* announced files that are not yet retired */
  gboolean is_framework; /* any `PROF_*` directly inside belongs to it */
} MspFolder;

void msp_folder_free (gpointer folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspFolder, msp_folder_free)

/* Any thread may use it. */
typedef struct MspFolders MspFolders;

/* Fragments of unannounced files wait on disk once they take more than @budget_bytes. */
MspFolders *msp_folders_new (guint64 budget_bytes, MspDiagnostics *diagnostics);
void msp_folders_free (MspFolders *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspFolders, msp_folders_free)

void msp_folders_announce (MspFolders *self, const GPtrArray *paths);

/* Takes the fragments of one file over. Of two files that unpack to one path, one is dropped. */
void msp_folders_add (MspFolders *self, const MspEntry *entry, const MspPlace *place,
                      GPtrArray *fragments);

/* Hands over the folder of the announced @path if that was its last file, else NULL. */
MspFolder *msp_folders_retire (MspFolders *self, const char *path);

/* Hands over the folders whose files came unannounced. */
GPtrArray *msp_folders_take_rest (MspFolders *self);

/* Brings back the fragments of a folder that was handed over, before they are used. */
gboolean msp_folders_restore (MspFolders *self, MspFolder *folder, GError **error);

/* Whether an inner archive, whose path less its ending is @stem, is a part of a profile. */
MspNesting msp_folders_nesting (const char *stem);
