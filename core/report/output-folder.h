/* The folder of an MspOutput: it is made only once a file needs it, is locked against other runs,
 * and goes again if nothing is committed. Failures are MSP_ERROR_OUTPUT. */
#pragma once

#include <glib.h>

typedef struct {
  char *path;           /* absolute and free of links */
  GPtrArray *made_dirs; /* parents first */
  GHashTable *swept_dirs;
  int lock; /* the folder itself, or -1 */
} MspOutputFolder;

/* Touches no file. */
void msp_output_folder_init (MspOutputFolder *self, const char *path);

/* Unlocks it, and removes the folders that were made and not kept. */
void msp_output_folder_clear (MspOutputFolder *self);

/* 0, or the errno that making and filling it would meet. */
int msp_output_folder_probe (const MspOutputFolder *self);

/* Makes @dir, which is the folder or one within it, and sweeps what killed runs left there. */
gboolean msp_output_folder_prepare (MspOutputFolder *self, const char *dir, GError **error);

/* Makes it, and waits until no other run holds it. */
gboolean msp_output_folder_lock (MspOutputFolder *self, GError **error);

/* Unlocks it, and lets the folders that were made stay. */
void msp_output_folder_keep (MspOutputFolder *self);
