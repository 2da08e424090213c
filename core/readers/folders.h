/* Gathers fragments by the folder of their profile, and tells when a folder is complete, so that
 * it can be sealed and its memory freed while others are still being read. */
#pragma once

#include "core/readers/reader.h"

typedef struct {
  char *root;
  GPtrArray *fragments;
  guint pending_count;   /* announced files that are not yet retired */
  gboolean is_framework; /* any `PROF_*` directly inside belongs to it */
} MspFolder;

void msp_folder_free (gpointer folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspFolder, msp_folder_free)

/* Any thread may use it. */
typedef struct MspFolders MspFolders;

MspFolders *msp_folders_new (void);
void msp_folders_free (MspFolders *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MspFolders, msp_folders_free)

void msp_folders_announce (MspFolders *self, const GPtrArray *paths);

/* Takes the fragments of one file over. */
void msp_folders_add (MspFolders *self, const MspPlace *place, GPtrArray *fragments);

/* Hands over the folder of the announced @path if that was its last file, else NULL. */
MspFolder *msp_folders_retire (MspFolders *self, const char *path);

/* Hands over the folders whose files came unannounced. */
GPtrArray *msp_folders_take_rest (MspFolders *self);
