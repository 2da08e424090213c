/* Private files on disk that have no name, so that nothing is left behind however we end. */
#pragma once

#include <glib.h>

/* TMPDIR, else /var/tmp: /tmp is often memory, which these files are meant to spare. */
const char *msp_temp_dir (void);

/* A descriptor for reading and writing, or -1 with errno set. */
int msp_temp_file_open (void);

/* Sets the MSP_ERROR_OUTPUT for one that could not be made or written, and returns FALSE. */
gboolean msp_temp_fail (const char *cause, GError **error);

/* A path by which this process can open the file again. */
char *msp_temp_file_path (int descriptor);
